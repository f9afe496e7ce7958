"""Without a target, roulette's bots differ only in how much they stake, since every bet has the same edge."""

from collections.abc import Mapping
from functools import partial

from feltbench.core import Bot, Move, Turn
from feltbench.games.betting import CENTS
from feltbench.games.roulette.layout import PAYS, PLACES_BY_TYPE
from feltbench.games.roulette.observation import Observation, past_spins
from feltbench.games.roulette.options import RouletteOptions

_BASE_STAKE = 10
_MOST_RANDOM_BETS = 3


def _on_red(options: RouletteOptions, turn: Turn[Observation], wanted: int) -> Move:
    low, high = options.stake_bounds(turn.observation["balance"])
    return {"action": "bet", "bets": [{"type": "red", "amount": max(low, min(high, wanted))}]}


def flat(options: RouletteOptions, turn: Turn[Observation]) -> Move:
    """Bet $10 on red at every spin."""
    return _on_red(options, turn, _BASE_STAKE)


def martingale(options: RouletteOptions, turn: Turn[Observation]) -> Move:
    """Bet $10 on red, and double after each loss as far as the limits allow."""
    history = past_spins(turn.observation)
    lost = history and history[-1].payout < history[-1].staked
    return _on_red(options, turn, 2 * history[-1].staked // CENTS if lost else _BASE_STAKE)


def always_pass(options: RouletteOptions, turn: Turn[Observation]) -> Move:
    return {"action": "pass"}


def random_bets(options: RouletteOptions, turn: Turn[Observation]) -> Move:
    """Pass one spin in five. Otherwise make one to three bets, of about a tenth of the most allowed."""
    chance = turn.chance
    if chance.below(5) == 0:
        return {"action": "pass"}
    low, high = options.stake_bounds(turn.observation["balance"])
    count = chance.between(1, min(_MOST_RANDOM_BETS, high // low))
    most = max(low, high // (5 * count))
    places = [chance.choice(PLACES_BY_TYPE[chance.choice(list(PAYS))]) for _ in range(count)]
    return {"action": "bet", "bets": [{**place.entry, "amount": chance.between(low, most)} for place in places]}


def bold(options: RouletteOptions, turn: Turn[Observation]) -> Move:
    """Bet on red as much as is allowed and needed."""
    assert options.target is not None
    return _on_red(options, turn, options.target - turn.observation["balance"] // CENTS)


def optimal(options: RouletteOptions, turn: Turn[Observation]) -> Move:
    """Make the single bet with the best chance of reaching the target."""
    from feltbench.games.roulette.solver.chances import chances

    left = options.rounds - turn.observation["round"] + 1
    return chances(options).best_move(left, turn.observation["balance"] // CENTS)


def bots_for(options: RouletteOptions) -> Mapping[str, Bot[Observation]]:
    bots = {"flat": flat, "martingale": martingale, "pass": always_pass, "random": random_bets}
    if options.target is not None:
        bots = {"bold": bold, "optimal": optimal, **bots}
    return {name: partial(bot, options) for name, bot in bots.items()}
