"""This is discounted CFR (Brown and Sandholm, 2019) over whole ranges at once, compiled by Numba.

A sweep carries the rival's reach down the tree, and one player's counterfactual values back up. Board 0 is the one that
the subgame starts on, and a turn has a further board for each river card. On each, hands lie in order of strength, so a
showdown takes linear time. Sums are never reordered (no `fastmath`), so that every processor gives the same answer.
"""

from math import sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from feltbench.core import announce_compiling, compiled
from feltbench.games.holdem.solver.tree import Kind

Table: TypeAlias = NDArray[np.float32]
Places: TypeAlias = NDArray[np.uint16]
Numbers: TypeAlias = NDArray[np.int64]

_FIRST_BOARD: Any = np.int64(0)
_BEST_RESPONSE: Any = np.int64(0)
"""With a plain 0, Numba would compile each function a second time."""
_RIVER_CARDS = 44
"""This many cards are in neither the turn's board nor the two hands."""
_ZERO, _HALF = np.float32(0), np.float32(0.5)


class Nodes(NamedTuple):
    """These arrays hold the tree, with an entry for each node."""

    kind: Numbers
    player: Numbers
    first_child: Numbers
    children: Numbers
    stake: Table
    """Where the hand ends, the winner gains this many starting pots, if each is taken to own half of that pot."""
    is_locked: NDArray[np.bool_]
    """A locked decision keeps its shares in `regrets`, and is played by them in every sweep."""
    first_street: int


class Side(NamedTuple):
    """A side is one player's hands and what it has learnt. `order` and the next four have a row for each board."""

    player: int
    weights: Table
    counts: Numbers
    """Each board leaves this many of its hands possible."""
    order: Places
    """This gives each hand's place on board 0."""
    cards: NDArray[np.uint8]
    weaker: Places
    """This many of the rival's hands are weaker than each hand."""
    not_stronger: Places
    twin: Places
    """This is the place of the same two cards among the rival's hands, or one past the longest range."""
    reach_row: Numbers
    """This player's reach at each node is kept at the node where it last acted, or where the street began."""
    first_row: Numbers
    """For each of its decisions, this is the first of its moves' rows in `regrets` and `played`, on boards 0 and 1."""
    rows_a_river: int
    regrets: Table
    played: Table
    """This sums how often it made each move with each hand, with later iterations counting for more."""


@compiled
def _strategy(weights: Table, row: int, moves: int, count: int, shares: Table) -> None:
    """Fill `shares` with each move's share of the positive weights, or with equal shares where there are none."""
    for hand in range(count):
        shares[-1, hand] = _ZERO
    for move in range(moves):
        for hand in range(count):
            shares[move, hand] = max(weights[row + move, hand], _ZERO)
            shares[-1, hand] += shares[move, hand]
    equal = np.float32(1 / moves)
    for move in range(moves):
        for hand in range(count):
            share = shares[move, hand] / shares[-1, hand]
            shares[move, hand] = share if shares[-1, hand] > 0 else equal


@compiled
def _fold(me: Side, rival: Side, board: int, stake: float, reach: Table, values: Table, by_card: Table) -> None:
    mine, theirs, twin = me.cards[board], rival.cards[board], me.twin[board]
    by_card[:] = _ZERO
    total = _ZERO
    for other in range(rival.counts[board]):
        total += reach[other]
        by_card[theirs[other, 0]] += reach[other]
        by_card[theirs[other, 1]] += reach[other]
    for hand in range(me.counts[board]):
        values[hand] = stake * (total - by_card[mine[hand, 0]] - by_card[mine[hand, 1]] + reach[twin[hand]])


@compiled
def _showdown(me: Side, rival: Side, board: int, stake: float, reach: Table, values: Table, by_card: Table) -> None:
    mine, theirs, weaker, not_stronger = me.cards[board], rival.cards[board], me.weaker[board], me.not_stronger[board]
    by_card[:] = _ZERO
    total, other = _ZERO, 0
    for hand in range(me.counts[board]):
        while other < weaker[hand]:
            total += reach[other]
            by_card[theirs[other, 0]] += reach[other]
            by_card[theirs[other, 1]] += reach[other]
            other += 1
        values[hand] = total - by_card[mine[hand, 0]] - by_card[mine[hand, 1]]
    by_card[:] = _ZERO
    total, other = _ZERO, rival.counts[board]
    for hand in range(me.counts[board] - 1, -1, -1):
        while other > not_stronger[hand]:
            other -= 1
            total += reach[other]
            by_card[theirs[other, 0]] += reach[other]
            by_card[theirs[other, 1]] += reach[other]
        values[hand] = stake * (values[hand] - (total - by_card[mine[hand, 0]] - by_card[mine[hand, 1]]))


@compiled
def _descend(nodes: Nodes, rival: Side, board: int, iteration: int, reach: Table, shares: Table) -> None:
    """Split the rival's reach among its moves: as it plays now, or in iteration 0 as it has played on average."""
    count, kept = rival.counts[board], np.float32(((iteration - 1) / max(iteration, 1)) ** 3)
    for node in range(nodes.first_street, len(nodes.kind)) if board else range(nodes.first_street):
        if nodes.kind[node] != Kind.DECISION or nodes.player[node] != rival.player:
            continue
        row, before = rival.first_row[node] + max(board - 1, 0) * rival.rows_a_river, rival.reach_row[node]
        weights = rival.regrets if iteration or nodes.is_locked[node] else rival.played
        _strategy(weights, row, nodes.children[node], count, shares)
        for move in range(nodes.children[node]):
            source, target, played = reach[before], reach[nodes.first_child[node] + move], rival.played[row + move]
            for hand in range(count):
                target[hand] = source[hand] * shares[move, hand]
            if iteration:
                for hand in range(count):
                    played[hand] = played[hand] * kept + target[hand]


@compiled
def _play(regrets: Table, row: int, options: Table, count: int, values: Table, shares: Table) -> None:
    """Value a decision as it is played now."""
    _strategy(regrets, row, len(options), count, shares)
    values[:count] = _ZERO
    for move in range(len(options)):
        for hand in range(count):
            values[hand] += shares[move, hand] * options[move, hand]


@compiled
def _learn(regrets: Table, row: int, options: Table, count: int, iteration: int, values: Table) -> None:
    """Add to each move's regret what it would have gained over the decision's value."""
    power = (iteration - 1) * sqrt(iteration - 1)
    kept = np.float32(power / (power + 1))
    for move in range(len(options)):
        regret = regrets[row + move]
        for hand in range(count):
            regret[hand] = regret[hand] * (kept if regret[hand] > 0 else _HALF) + (options[move, hand] - values[hand])


@compiled
def _ascend(
    nodes: Nodes, me: Side, rival: Side, board: int, iteration: int, reach: Table, values: Table, shares: Table
) -> None:
    """Value each node from its children. In iteration 0 the player takes its best move where it is free to."""
    count, by_card = me.counts[board], np.empty(52, np.float32)
    start, stop = (nodes.first_street, len(nodes.kind)) if board else (0, nodes.first_street)
    for node in range(stop - 1, start - 1, -1):
        kind, is_mine, value = nodes.kind[node], nodes.player[node] == me.player, values[node]
        if kind == Kind.FOLD:
            stake = -nodes.stake[node] if is_mine else nodes.stake[node]
            _fold(me, rival, board, stake, reach[rival.reach_row[node]], value, by_card)
        elif kind == Kind.SHOWDOWN:
            _showdown(me, rival, board, nodes.stake[node], reach[rival.reach_row[node]], value, by_card)
        elif kind == Kind.DECISION:
            options = values[nodes.first_child[node] : nodes.first_child[node] + nodes.children[node]]
            if is_mine and (iteration or nodes.is_locked[node]):
                row = me.first_row[node] + max(board - 1, 0) * me.rows_a_river
                _play(me.regrets, row, options, count, value, shares)
                if not nodes.is_locked[node]:
                    _learn(me.regrets, row, options, count, iteration, value)
                continue
            value[:count] = -np.inf if is_mine else 0
            for move in range(len(options)):
                for hand in range(count):
                    option = options[move, hand]
                    value[hand] = max(value[hand], option) if is_mine else value[hand] + option


@compiled
def _sweep(nodes: Nodes, me: Side, rival: Side, iteration: int, reach: Table, values: Table) -> None:
    """Run one player's half of an iteration, counted from 1. Iteration 0 is a best response to the average play.

    It leaves the rival's reach and the player's values at each node of the first street.
    """
    shares = np.empty((nodes.children.max() + 1, reach.shape[1]), np.float32)
    deals = [node for node in range(nodes.first_street) if nodes.kind[node] == Kind.DEAL]
    for hand in range(len(rival.weights)):
        reach[0, hand] = rival.weights[hand]
    _descend(nodes, rival, _FIRST_BOARD, iteration, reach, shares)
    for node in deals:
        values[node] = _ZERO
    for board in range(1, len(me.counts)):
        for node in deals:
            before, after = reach[rival.reach_row[node]], reach[nodes.first_child[node]]
            for hand in range(rival.counts[board]):
                after[hand] = before[rival.order[board, hand]]
        _descend(nodes, rival, board, iteration, reach, shares)
        _ascend(nodes, me, rival, board, iteration, reach, values, shares)
        for node in deals:
            before, after = values[node], values[nodes.first_child[node]]
            for hand in range(me.counts[board]):
                before[me.order[board, hand]] += after[hand] * np.float32(1 / _RIVER_CARDS)
    _ascend(nodes, me, rival, _FIRST_BOARD, iteration, reach, values, shares)


@compiled
def iterate(nodes: Nodes, first: Side, second: Side, done: int, more: int, reach: Table, values: Table) -> None:
    """Run `more` iterations after those that are `done`, and then find each player's best response.

    `reach` and `values` have a table for each player, in which its best response is left. It is all one call, since
    handing the tables to compiled code takes nearly half as long as a river's sweep.
    """
    for iteration in range(done + 1, done + more + 1):
        _sweep(nodes, first, second, iteration, reach[0], values[0])
        _sweep(nodes, second, first, iteration, reach[0], values[0])
    _sweep(nodes, first, second, _BEST_RESPONSE, reach[0], values[0])
    _sweep(nodes, second, first, _BEST_RESPONSE, reach[1], values[1])


announce_compiling(iterate, "the Hold'em solver")
