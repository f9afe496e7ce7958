"""Both exams ask about the last cards of a shoe."""

from bisect import bisect
from itertools import accumulate

from feltbench.core import Chance
from feltbench.games.blackjack.engine.hands import ACE
from feltbench.games.blackjack.engine.observation import ShoeObservation
from feltbench.games.blackjack.engine.openings import full_shoe

DECKS = (1, 2, 4, 6, 8)

_CARDS_LEFT = (27, 45)
_FEWEST_POINTS = 120
"""This is well over what the longest round takes, so a depleted shoe never runs out."""


def depleted_shoe(decks: int, chance: Chance) -> list[int]:
    """Count the last cards of a shoe. Each value has its own tendency to be left, so lopsided shoes are common."""
    while True:
        tendencies = [0.1 + chance.fraction() for _ in range(10)]
        weights = [cards * tendency for cards, tendency in zip(full_shoe(decks), tendencies, strict=True)]
        shoe = [0] * 10
        for _ in range(chance.between(*_CARDS_LEFT)):
            ends = list(accumulate(weights))
            place = bisect(ends, chance.fraction() * ends[-1])
            shoe[place] += 1
            weights[place] = (full_shoe(decks)[place] - shoe[place]) * tendencies[place]
        if sum(value * cards for value, cards in enumerate(shoe, ACE)) >= _FEWEST_POINTS:
            return shoe


def table_before_a_round(seed: str) -> ShoeObservation:
    """Draw the rules and the shoe that a seed sets in the advanced exam."""
    chance = Chance(seed, "blackjack advanced exam")
    return ShoeObservation(
        hit_soft_17=bool(chance.below(2)),
        double_after_split=bool(chance.below(2)),
        surrender=bool(chance.below(2)),
        shoe=depleted_shoe(chance.choice(DECKS), chance),
    )
