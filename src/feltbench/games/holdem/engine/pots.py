"""This module builds the main and side pots, and shares them out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Pot(NamedTuple):
    amount: int
    seats: tuple[int, ...]


def side_pots(paid: Sequence[int], live: Sequence[int], dead: int = 0) -> list[Pot]:
    """Return the pots, main pot first. From each other player, a live seat can win as much as it has paid itself.

    >>> side_pots([100, 300, 300], live=[0, 1, 2])
    [Pot(amount=300, seats=(0, 1, 2)), Pot(amount=400, seats=(1, 2))]
    """
    levels = sorted({paid[seat] for seat in live})
    pots, taken = [], 0
    for level in levels:
        total = dead + (sum(paid) if level == levels[-1] else sum(min(amount, level) for amount in paid))
        pots.append(Pot(total - taken, tuple(seat for seat in live if paid[seat] >= level)))
        taken = total
    return pots


def pots_by_winners(pots: Sequence[Pot], values: Mapping[int, int]) -> dict[tuple[int, ...], int]:
    """Pots with the same winners are split as one, so that no one collects an odd chip from each."""
    amounts: dict[tuple[int, ...], int] = {}
    for amount, seats in pots:
        best = max(values[seat] for seat in seats)
        winners = tuple(seat for seat in seats if values[seat] == best)
        amounts[winners] = amounts.get(winners, 0) + amount
    return amounts


def share_out(pots: Sequence[Pot], values: Mapping[int, int]) -> dict[int, int]:
    """Return what each winner gets. Odd chips go one each to the winners that come first in a pot's seats."""
    winnings: dict[int, int] = {}
    for winners, amount in pots_by_winners(pots, values).items():
        share, odd = divmod(amount, len(winners))
        for place, seat in enumerate(winners):
            winnings[seat] = winnings.get(seat, 0) + share + (place < odd)
    return winnings
