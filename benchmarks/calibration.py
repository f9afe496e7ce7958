"""Do 95% intervals cover the truth, and does playing until decided crown equals? 1,000 experiments a game.

Each experiment draws seeds, with replacement, from a population of real matches, whose own value is then the truth.
"""

import random
import sys
from dataclasses import replace

from benchmarks.populations import add_careless_bot, as_fresh_seeds, estimator_of, key_of, population
from feltbench import load_game
from feltbench.analysis.boards.pools import ScoredMatch
from feltbench.analysis.boards.ranks import open_places, rank_players
from feltbench.analysis.comparisons.gate import judge
from feltbench.analysis.statistics.ratings import CENTRE, Contest, Ratings
from feltbench.runner.run import next_look

EXPERIMENTS = 1000
CAP = 100
# The game and its options; the bot that "a" and "b" copy, and how often they slip; an opponent; the population's seeds.
SETUPS = [
    ("blackjack", {}, "basic", 0.02, None, 2000),
    ("roulette", {"target": 2000}, "bold", 0.1, None, 2000),
    ("holdem", {}, "tight", 0.05, "loose", 400),
    ("deal", {}, "greedy", 0.3, "greedy", 500),
]


def populations(name, options, bot, rate, opponent, seeds):
    """Return the game, a population with an unequal pair, and one with two equal players."""
    game = load_game(name, options)
    for copy in "ab":
        add_careless_bot(game, copy, bot, rate)
    if opponent:
        return game, population(game, [["a", opponent]], seeds), population(game, [["a", "b"]], seeds)
    return game, *[population(game, [["a"], ["b"]], seeds)] * 2


def coverage(game, blocks, seeds, experiments):
    """Return how often intervals cover a's score and its gap to the other player, and how often a gate errs."""
    whole = estimator_of(game, blocks)
    player = key_of(whole, "a")
    (other,) = set(whole.players) - {player}
    truths = whole.score(player).value, whole.difference(player, other).value
    dice, covered = random.Random(seeds), [0, 0, 0]
    for _ in range(experiments):
        drawn = estimator_of(game, as_fresh_seeds(dice.choices(blocks, k=seeds)))
        for place, estimate in enumerate([drawn.score(player), drawn.difference(player, other)]):
            low, high = estimate.interval()
            covered[place] += low <= truths[place] <= high
        # With the truth as the margin, the player is as little worse as one that the gate must stop can be.
        covered[2] += judge(estimate, -truths[1], -truths[1], boards=1).passed
    return [count / experiments for count in covered]


def false_winners(game, blocks, cap, experiments):
    """Return the share of runs that end with one of two equals ranked above the other, at a margin of 0."""
    first, second = estimator_of(game, blocks).pool.players.values()
    swap = {first.key: second, second.key: first}
    # With every block also there with the names swapped, the two are exactly equal.
    mirrored = [
        [ScoredMatch(replace(spec, players=tuple(swap[p.key] for p in spec.players)), seats) for spec, seats in block]
        for block in blocks
    ]
    dice, crowned = random.Random(cap), 0
    for _ in range(experiments):
        drawn, seeds = as_fresh_seeds(dice.choices(blocks + mirrored, k=cap)), 0
        while seeds < cap:
            seeds = next_look(seeds)
            estimator = estimator_of(game, drawn[:seeds], watched=True)
            if not open_places(estimator, list(swap), margin=0):
                break
        crowned += any(rank.best > 1 for rank in rank_players(estimator, list(swap)).places.values())
    return crowned / experiments


def rating_coverage(seats, seeds, experiments):
    """Simulate five players of known strength. Half of the games go to whichever seat the seed favours."""
    strengths = dict(zip("abcde", (-300, -100, 0, 100, 300), strict=True))
    dice, covered = random.Random(seats * seeds), 0
    for _ in range(experiments):
        contests = []
        for seed in range(seeds):
            ring, deal = dice.sample(list(strengths), 5) * 2, dice.random()
            for table in (ring[start : start + seats] for start in range(5)):
                for seated in (table[shift:] + table[:shift] for shift in range(seats)):
                    weights = [10 ** (strengths[player] / 400) for player in seated]
                    point = (deal if dice.random() < 0.5 else dice.random()) * sum(weights)
                    winner = next(seat for seat in range(seats) if point <= sum(weights[: seat + 1]))
                    contests.append(Contest(str(seed), seated, [float(seat == winner) for seat in range(seats)]))
        ratings = Ratings(contests, (0, 3000))
        for player, strength in strengths.items():
            low, high = ratings.rating(player).interval()
            covered += low <= CENTRE + strength <= high
    return covered / experiments / len(strengths)


def main():
    met = True
    print("game       coverage of score / of difference / false passes, at 5, 20 and 100 seeds; false winners")
    for setup in SETUPS:
        game, unequal, equal = populations(*setup)
        shares = [coverage(game, unequal, seeds, EXPERIMENTS) for seeds in (5, 20, 100)]
        wrong = false_winners(game, equal, CAP, EXPERIMENTS)
        print(
            f"{game.name:10}",
            *(" /".join(f"{x:7.1%}" for x in each) + "  " for each in shares),
            f"{wrong:7.1%}",
            flush=True,
        )
        met &= all(min(score, gap) >= 0.93 and passed <= 0.05 for score, gap, passed in shares) and wrong <= 0.05
    for seats in (2, 4):
        shares = [rating_coverage(seats, seeds, EXPERIMENTS) for seeds in (10, 40)]
        print(f"simulated ratings, {seats} seats: {shares[0]:.1%} at 10 seeds, {shares[1]:.1%} at 40", flush=True)
        met &= min(shares) >= 0.93
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
