"""These functions say where a strategy differs from the solver's, and how an opponent makes use of that."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from feltbench.games.holdem.engine.holdings import STARTING_HAND, Floats, Ints, share_of, weight_apart
from feltbench.games.holdem.solver.names import decision_name
from feltbench.games.holdem.solver.ranges import hand_name
from feltbench.games.holdem.solver.subgame import Strategy, Subgame
from feltbench.games.holdem.solver.tree import Node

WEAK, MIDDLING, STRONG = range(3)

_GROUP_NAMES = ("weak", "middling", "strong")
_GROUP_LIMITS = (0.35, 0.75)
"""A weak hand beats less than the first share of the opponent's range, and a strong one more than the second."""
_CLEAR_GAP = 0.05
_PASSIVE = ("fold", "check", "call")


class _Leak(NamedTuple):
    """A leak is a move that one group of hands makes too often at one decision."""

    cost: float
    number: int
    group: int
    move: int
    by_holding: Floats


def hand_groups(subgame: Subgame, player: int) -> Ints:
    """Sort each holding into `WEAK`, `MIDDLING` or `STRONG`, by how much of the opponent's whole range it beats now."""
    groups: Ints = np.searchsorted(_GROUP_LIMITS, subgame.shares_beaten(subgame.ranges[1 - player]))
    return groups


def frequencies(shares: Floats, weights: Floats) -> Floats:
    """Return how often each move is made by hands with these weights, or zeros if there are no such hands."""
    made: Floats = (shares * weights).sum(axis=1) / (weights.sum() or 1)
    return made


def remark_on(subgame: Subgame, strategy: Strategy, solved: Strategy, values: Mapping[int, Floats]) -> str:
    """Describe a strategy's costliest leak. `values` are those of the solver's moves against its exploiter.

    The solver's strategy would lose nothing to that opponent. So what it gains over this one with each hand, at each
    decision, shares out the loss.
    """
    player = subgame.tree.nodes[next(iter(strategy))].player
    groups, played, leaks = hand_groups(subgame, player), {**solved, **strategy}, []
    for number, shares in strategy.items():
        change = solved[number] - shares
        costs = subgame.reach(number, played) * (change * values[number]).sum(axis=0)
        excess = np.maximum(-change, 0)
        for move, row in enumerate(excess * share_of(costs, excess.sum(axis=0))):
            by_group = np.bincount(groups, row, len(_GROUP_NAMES))
            leaks.append(_Leak(by_group.max(), number, int(by_group.argmax()), move, row))
    leak = max(leaks, key=lambda leak: leak.cost)
    return _sentence(subgame, leak, groups, played, solved[leak.number])


def _sentence(subgame: Subgame, leak: _Leak, groups: Ints, played: Strategy, solved: Floats) -> str:
    node, moves, in_group = subgame.tree.nodes[leak.number], subgame.tree.moves(leak.number), groups == leak.group
    deals = subgame.reach(leak.number, played) * weight_apart(subgame.ranges[1 - node.player])
    own, solvers = (frequencies(shares, deals * in_group) for shares in (played[leak.number], solved))
    made, hands = moves[leak.move], f"its {_GROUP_NAMES[leak.group]} hands"
    where = f"After {decision_name(subgame.tree, leak.number)}" if leak.number else "At the start"
    opening = f"{where.replace('all_in', 'all-in')}, it {_verb(made)}"
    if own[leak.move] - solvers[leak.move] < _CLEAR_GAP:
        worst = hand_name(int(np.bincount(STARTING_HAND, leak.by_holding * in_group).argmax()))
        return f"{opening} {hands} no more than the solver does, but picks the wrong ones, such as {worst}."
    folded = frequencies(played[leak.number], deals)[0]
    if made.action == "fold" and folded > subgame.bluff_price(leak.number):
        result = f"and {folded:.0%} of all its hands, so any two cards can bluff"
    else:
        result = f"so {_consequence(made, moves[int((solvers - own).argmax())], leak.group)}"
    return f"{opening} {own[leak.move]:.0%} of {hands} (the solver {solvers[leak.move]:.0%}), {result}."


def _verb(move: Node) -> str:
    sized = {"bet": f"bets {move.level:.15g}", "raise": f"raises to {move.level:.15g}", "all_in": "goes all-in"}
    return "folds" if move.action == "fold" else f"{sized.get(move.action, move.action + 's')} with"


def _consequence(made: Node, missed: Node, group: int) -> str:
    if made.action not in _PASSIVE:
        return (
            "the opponent can call that with more hands",
            "it loses more to the better hands that go on",
            "its other moves are left too weak",
        )[group]
    if missed.action not in _PASSIVE:
        return (
            "it bluffs too little, and the opponent can fold more",
            "the opponent gets to a showdown too cheaply",
            "it misses value",
        )[group]
    return "the opponent's bluffs win too often" if made.action == "fold" else "it pays off the opponent's value bets"
