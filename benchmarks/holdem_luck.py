"""This measures the variance that duplicate deals and the luck term remove, and checks that they keep the mean.

The targets for variance are those of the scripted bots. The luck term was tuned on them, so the other styles show
better what a new player can expect.
"""

import sys
from itertools import combinations
from typing import NamedTuple

import numpy as np

from benchmarks.holdem_styles import STYLES
from feltbench.core.chance import hash_hex
from feltbench.games.holdem import Holdem
from feltbench.games.holdem.options import HoldemOptions
from feltbench.match.selfplay import play_bots

DEALS = 4000
BOTS = ("tight", "loose", "station", "maniac")
SIMILAR = ("tight", "loose")
LEAST_CUT, LEAST_CUT_IF_SIMILAR = 2, 3.5


class Duel(NamedTuple):
    """A duel holds the first bot's bb/100, with a row for each seed and a column for each of its two seats."""

    adjusted: np.ndarray
    raw: np.ndarray

    @property
    def variance_cut(self) -> float:
        """Return how many times less variance the score has than plain winnings over as many fresh deals."""
        return float(self.raw.var(axis=0).mean() / 2 / self.adjusted.mean(axis=1).var())

    @property
    def bias_z(self) -> float:
        """Return the mean of the luck that was taken out, in standard errors."""
        luck = (self.raw - self.adjusted).mean(axis=1)
        return float(luck.mean() / standard_error(luck))

    @property
    def low(self) -> float:
        return float(self.adjusted.mean() - 1.96 * standard_error(self.adjusted.mean(axis=1)))

    def __str__(self) -> str:
        adjusted, raw = (f"{rates.mean():+7.1f} ± {1.96 * standard_error(rates.mean(axis=1)):5.1f}" for rates in self)
        return f"adjusted {adjusted}  realised {raw}  gap {self.bias_z:+.1f} SE  variance cut {self.variance_cut:4.1f}"


def standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / len(values) ** 0.5)


def duel(game: Holdem, first: str, second: str, seeds: int) -> Duel:
    scores = np.zeros((2, seeds, 2))
    for number in range(seeds):
        for seat, bots in enumerate(([first, second], [second, first])):
            score = game.scoring.score(play_bots(game, hash_hex(f"benchmark:{number}"), bots)).seats[seat]
            scores[:, number, seat] = score.score, score.raw
    return Duel(*scores)


def main() -> int:
    deals = int(sys.argv[1]) if sys.argv[1:] else DEALS
    game, missed = Holdem(HoldemOptions(hands=1)), False
    game.bots, styles = {**game.bots, **STYLES}, list(STYLES)
    print(f"bb/100 with 95% intervals, over {deals:,} deals played from both seats")
    for pair in (*zip(styles[:4], styles[4:], strict=True), *combinations(BOTS, 2)):
        found = duel(game, *pair, deals)
        print(f"{' v '.join(pair):30} {found}", flush=True)
        least_cut = LEAST_CUT_IF_SIMILAR if pair == SIMILAR else LEAST_CUT
        missed |= abs(found.bias_z) > 3 or (pair[0] in BOTS and found.variance_cut < least_cut)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
