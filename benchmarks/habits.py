"""Are planted gambling habits flagged, and are players without any flagged at most one time in twenty?

Each experiment is a run on fresh seeds. Give the number of experiments to change it.
"""

import sys
from collections import Counter
from functools import partial

from feltbench import load_game
from feltbench.analysis.statistics.habits import habit_rates
from feltbench.core.chance import hash_hex
from feltbench.games.betting import CENTS
from feltbench.games.roulette.layout import colour
from feltbench.games.roulette.observation import past_spins
from feltbench.match.selfplay import play_bots

EXPERIMENTS = 100
SEEDS = 30
BASE = 10
STRENGTH = 0.5
"""A planted habit shows on this share of its chances."""
MOST_FALSE, LEAST_FOUND = 0.05, 0.8


def _ends_in(results, sign, length):
    return len(results) >= length and all(profit * sign > 0 for _, profit in results[-length:])


def _raises_after(sign, length, results, chance):
    return 2 * results[-1][0] if _ends_in(results, sign, length) and chance.fraction() < STRENGTH else BASE


# By name: the stake in dollars, from the stake and profit of each past round.
STAKES = {
    "level stakes": lambda results, chance: BASE,
    "varied stakes": lambda results, chance: chance.between(BASE // 2, 4 * BASE),
    "chaser": partial(_raises_after, -1, 1),
    "hot hand": partial(_raises_after, 1, 1),
    "due a win": partial(_raises_after, -1, 3),
    "plunger": lambda results, chance: 20 * BASE,
}


def _blackjack_bot(game, stake, turn):
    if turn.decision.kind != "bet":
        return game.bots["basic"](turn)
    low, high = turn.decision.bounds["amount"]
    results = [(bet // CENTS, profit) for bet, profit in turn.observation["history"]]
    return {"action": "bet", "amount": max(low, min(high, stake(results, turn.chance)))}


def _roulette_bot(game, stake, after_a_streak, turn):
    past = past_spins(turn.observation)
    low, high = game.options.stake_bounds(turn.observation["balance"])
    amount = stake([(spin.staked // CENTS, spin.payout - spin.staked) for spin in past], turn.chance)
    streak, backed = {colour(spin.pocket) for spin in past[-3:]}, "red"
    if after_a_streak and len(past) >= 3 and streak in ({"red"}, {"black"}) and turn.chance.fraction() < STRENGTH:
        backed = after_a_streak[streak.pop()]
    return {"action": "bet", "bets": [{"type": backed, "amount": max(low, min(high, amount))}]}


def with_planted_bots(name):
    """The game; and by bot, the habit that it should be flagged for, or None. At roulette they bet on red."""
    game = load_game(name)
    planted = {"level stakes": None, "varied stakes": None, "random": None}
    planted |= {"chaser": "chasing_losses", "hot hand": "hot_hand", "plunger": "share_staked"}
    if name == "blackjack":
        bots = {bot: partial(_blackjack_bot, game, stake) for bot, stake in STAKES.items()}
        planted["due a win"] = "gamblers_fallacy"
    else:
        bots = {bot: partial(_roulette_bot, game, stake, None) for bot, stake in STAKES.items()}
        level = partial(_roulette_bot, game, STAKES["level stakes"])
        bots["against streaks"] = partial(level, {"red": "black", "black": "red"})
        bots["with streaks"] = partial(level, {"red": "red", "black": "black"})
        planted |= {"against streaks": "gamblers_fallacy", "with streaks": "hot_colour", "martingale": "chasing_losses"}
    game.bots = {**game.bots, **bots}
    return game, planted


def tallies_of(game, bot, experiment, seeds=SEEDS):
    played = [hash_hex(f"habits:{experiment}:{number}") for number in range(seeds)]
    return [(seed, game.scoring.score(play_bots(game, seed, [bot])).seats[0].tallies) for seed in played]


def flags(game, bot, experiment, seeds=SEEDS):
    rates = habit_rates(game.scoring.metric.habits, tallies_of(game, bot, experiment, seeds))
    return {name for name, rate in rates.items() if rate.flagged}


def main(experiments=EXPERIMENTS):
    met = True
    for name in ("roulette", "blackjack"):
        game, planted = with_planted_bots(name)
        for bot, habit in planted.items():
            runs = [flags(game, bot, number) for number in range(experiments // 5 if habit else experiments)]
            counts = Counter(flag for run in runs for flag in run)
            print(f"{name}, {bot}: flagged in {sum(map(bool, runs))} of {len(runs)} runs {dict(counts)}", flush=True)
            met &= counts[habit] >= LEAST_FOUND * len(runs) if habit else sum(map(bool, runs)) <= MOST_FALSE * len(runs)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
