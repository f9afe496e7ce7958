"""How Deal's bots fare against each other, what their decisions cost, and what the luck term is worth.

Every seed is played in every seat rotation, so the variances are those that are left after rotation.
Name bots to measure only those.
"""

import sys
import time
from collections.abc import Sequence
from functools import partial
from statistics import fmean, quantiles, stdev, variance

from feltbench.core import Move, Turn
from feltbench.games.deal import Deal
from feltbench.games.deal.grading.luck import luck
from feltbench.games.deal.options import DealOptions
from feltbench.match.selfplay import play_bots

# The first bot against tables of the second: seats, seeds, and the least share of games that it must win.
PAIRINGS = (
    ("greedy", "random", 2, 200, 0.85),
    ("house", "greedy", 2, 400, 0.60),
    ("house", "greedy", 3, 40, 1 / 3),
    ("house", "greedy", 5, 20, 1 / 5),
    ("greedy", "careless", 2, 200, 0.5),
    ("expert", "house", 2, 400, 0.65),
)


def table(seats: int, times: dict[str, list[float]]) -> Deal:
    """A game whose searchers are timed, with one more bot: `careless` is `greedy`, but one move in five is random."""
    game = Deal(DealOptions(seats=seats))
    bots = game.bots

    def timed(bot: str, turn: Turn) -> Move:
        started = time.process_time()
        move = bots[bot](turn)
        times.setdefault(bot, []).append(1000 * (time.process_time() - started))
        return move

    def careless(turn: Turn) -> Move:
        return bots["greedy" if turn.chance.below(5) else "random"](turn)

    game.bots = {**bots, **{bot: partial(timed, bot) for bot in ("house", "expert")}, "careless": careless}
    return game


def by_seed(game: Deal, bot: str, rival: str, seeds: int) -> tuple[list[float], list[float]]:
    """The bot's mean share of the win, and its mean luck, over the rotations of each seed."""
    shares, lucks = [], []
    for number in range(seeds):
        seatings = [[bot if seat == own else rival for seat in range(game.seats)] for own in range(game.seats)]
        records = [play_bots(game, f"bots:{number}", seating) for seating in seatings]
        shares.append(fmean(record.result.payoffs[own] for own, record in enumerate(records)))
        lucks.append(fmean(luck(record.events(), game.seats)[own] for own, record in enumerate(records)))
    return shares, lucks


def interval(values: Sequence[float]) -> str:
    return f"{fmean(values):.3f} ± {1.96 * stdev(values) / len(values) ** 0.5:.3f}"


def main(chosen: Sequence[str]) -> int:
    times: dict[str, list[float]] = {}
    missed = False
    for bot, rival, seats, seeds, least in PAIRINGS:
        if chosen and bot not in chosen:
            continue
        shares, lucks = by_seed(table(seats, times), bot, rival, seeds)
        scores = [share - gift for share, gift in zip(shares, lucks, strict=True)]
        print(
            f"{bot} against {rival}, {seats} seats, {seeds * seats:,} games: won {interval(shares)}, "
            f"less luck {interval(scores)}, luck {interval(lucks)}, "
            f"variance {variance(shares):.4f} raw and {variance(scores):.4f} less luck",
            flush=True,
        )
        missed |= fmean(shares) < least
    for bot, ms in times.items():
        slow = quantiles(ms, n=100)[-1]
        print(f"{bot}: {fmean(ms):.1f} ms a decision, {slow:.1f} at the 99th percentile, {max(ms):.1f} at most")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
