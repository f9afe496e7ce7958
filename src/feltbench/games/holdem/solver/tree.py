"""The betting of a subgame is a tree, built from a menu of sizes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from feltbench.core import InputError

MOST_NODES = 50_000
SMALLER_TREE = "Give fewer or larger sizes, or a smaller stack."

_DECIMALS = 4


class Kind(IntEnum):
    DECISION = 0
    FOLD = 1
    SHOWDOWN = 2
    DEAL = 3


class Betting(NamedTuple):
    pot: float
    stack: float
    """Each player has this much behind."""
    bets: tuple[float, ...]
    raises: tuple[float, ...]
    """These are shares of the pot, as `bets` are. A raise is by its share of the pot once the bet is called."""
    multiples: tuple[float, ...] = ()
    """These are further raises, each to so many times the bet that it raises."""


@dataclass
class Node:
    """A node is a point in the betting. Nodes name each other by their places in the tree's list."""

    kind: Kind
    player: int
    """This player is to act, or has folded."""
    paid: tuple[float, float]
    """Each player has put in this much during the subgame."""
    parent: int = -1
    action: str = ""
    """The move that led here is check, fold, call, bet, raise or all_in."""
    level: float = 0
    """This is the bet to match on this street."""
    children: range = field(default=range(0))

    @cached_property
    def label(self) -> str:
        verb = {"bet": "bet", "raise": "raise to"}.get(self.action)
        return f"{verb} {round(self.level, _DECIMALS):.15g}" if verb else self.action


class Tree(NamedTuple):
    """A parent comes before its children, which lie together."""

    nodes: list[Node]
    first_street: int
    """This many of the nodes come before a river card is dealt."""

    def moves(self, number: int) -> list[Node]:
        """Return the nodes that the moves of a decision lead to, from the meekest to the all-in."""
        return [self.nodes[child] for child in self.nodes[number].children]

    def path(self, number: int) -> list[int]:
        """Return the nodes on the way to this one, without the root and with this one."""
        return [*self.path(self.nodes[number].parent), number] if number else []

    def decisions(self, player: int) -> list[int]:
        """Return a player's decisions on the first street."""
        street = self.nodes[: self.first_street]
        return [number for number, node in enumerate(street) if node.kind == Kind.DECISION and node.player == player]


def build_tree(betting: Betting, card_to_come: bool) -> Tree:
    nodes = [Node(Kind.DECISION, 0, (0, 0))]
    _grow(nodes, 0, betting, Kind.DEAL if card_to_come else Kind.SHOWDOWN)
    first_street = len(nodes)
    for number, node in enumerate(nodes[:first_street]):
        if node.kind == Kind.DEAL:
            node.children = range(len(nodes), len(nodes) + 1)
            nodes.append(Node(Kind.DECISION if node.paid[0] < betting.stack else Kind.SHOWDOWN, 0, node.paid, number))
    _grow(nodes, first_street, betting, Kind.SHOWDOWN)
    return Tree(nodes, first_street)


def _grow(nodes: list[Node], number: int, betting: Betting, ending: Kind) -> None:
    while number < len(nodes):
        if nodes[number].kind == Kind.DECISION:
            start = len(nodes)
            nodes += _children(nodes[number], number, betting, ending)
            nodes[number].children = range(start, len(nodes))
            if len(nodes) > MOST_NODES:
                raise InputError(f"The betting tree is too large: it has over {MOST_NODES:,} nodes. {SMALLER_TREE}")
        number += 1


def _children(node: Node, number: int, betting: Betting, ending: Kind) -> Iterator[Node]:
    player, rival = node.player, 1 - node.player
    matched = node.paid[rival]
    owed = round(matched - node.paid[player], _DECIMALS)
    if owed:
        yield Node(Kind.FOLD, player, node.paid, number, "fold")
        yield Node(ending, rival, (matched, matched), number, "call")
    else:
        yield Node(ending if player else Kind.DECISION, rival, node.paid, number, "check")
    pot, behind = betting.pot + 2 * matched, round(betting.stack - matched, _DECIMALS)
    wanted = [share * pot for share in (betting.raises if owed else betting.bets)]
    wanted += [(times - 1) * node.level for times in betting.multiples if owed]
    # A raise is at least as large as the bet that it raises.
    sizes = {min(max(round(size, _DECIMALS), owed), behind) for size in wanted}
    for size in sorted({*sizes, behind} - {0}):
        total = betting.stack if size == behind else matched + size
        action = "all_in" if size == behind else "raise" if owed else "bet"
        paid = (matched, total) if player else (total, matched)
        yield Node(Kind.DECISION, rival, paid, number, action, node.level + size)
