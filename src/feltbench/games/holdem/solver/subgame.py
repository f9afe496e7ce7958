"""A subgame is a river or a turn between two known ranges. Nothing here needs the compiled solver."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from feltbench.core import InputError
from feltbench.games.holdem.engine.holdings import HOLDINGS, Floats, Ints, one_set, weight_apart
from feltbench.games.holdem.solver.tree import Betting, build_tree

Strategy: TypeAlias = Mapping[int, Floats]
"""A strategy maps decisions, by their places in the tree, to each move's share (a row) for each holding (a column)."""


class Solution(NamedTuple):
    """A solution is what a strategy is measured against. Amounts are in chips."""

    value: float
    """The first player expects this much of the pot."""
    error: float
    strategy: Strategy
    """This is the solver's play at the decisions that are judged, and at the player's decisions before them."""


class Subgame:
    """The first of the `ranges` belongs to the player who acts first on each street."""

    def __init__(self, board: Sequence[str], ranges: Sequence[Floats], betting: Betting) -> None:
        self.board, self.betting = board, betting
        self.tree = build_tree(betting, card_to_come=len(board) == 4)
        self.possible = HOLDINGS.apart_from(one_set(board))
        """These holdings share no card with the board."""
        self.ranges = _scaled([weights * self.possible for weights in ranges])
        """These leave out what the board rules out, and are scaled so that the likeliest hand weighs 1."""
        self.deals = float((self.ranges[0] * weight_apart(self.ranges[1])).sum())
        """This is the total weight of the pairs of hands that can be dealt together."""

    @cached_property
    def _strengths(self) -> tuple[Ints, Ints, Ints]:
        strengths = HOLDINGS.join(one_set(self.board)).values(len(self.board) + 2)
        order = strengths.argsort(kind="stable")
        return (
            order,
            strengths[order].searchsorted(strengths, "left"),
            strengths[order].searchsorted(strengths, "right"),
        )

    def shares_beaten(self, rival: Floats) -> Floats:
        """Return the share of a range that each holding beats as the cards lie, without allowing for shared cards."""
        order, weaker, not_stronger = self._strengths
        below = np.concatenate([[0], rival[order].cumsum()])
        shares: Floats = (below[weaker] + below[not_stronger]) / (2 * below[-1])
        return shares

    def bluff_price(self, number: int) -> float:
        """Return how often the bet that this decision faces must win at once, for a bluff with it to break even."""
        node = self.tree.nodes[number]
        risked = max(node.paid) - self.tree.nodes[node.parent].paid[1 - node.player]
        return risked / (self.betting.pot + sum(node.paid))

    def reach(self, number: int, strategy: Strategy) -> Floats:
        """Return the range of the player to act at a decision, if it has played its earlier ones by this strategy."""
        nodes = self.tree.nodes
        reach = self.ranges[nodes[number].player]
        for step in self.tree.path(number):
            parent = nodes[step].parent
            if nodes[parent].player == nodes[number].player:
                reach = reach * strategy[parent][step - nodes[parent].children.start]
        return reach


def _scaled(ranges: Sequence[Floats]) -> list[Floats]:
    for name, weights in zip(("first", "second"), ranges, strict=True):
        if not weights.any():
            raise InputError(f"Every hand of the {name} range uses a card that is on the board.")
    if not weight_apart(np.sign(ranges[1]))[ranges[0] > 0].any():
        raise InputError("The ranges cannot both be dealt: each hand of one shares a card with each hand of the other.")
    return [weights / weights.max() for weights in ranges]
