"""The solver finds an equilibrium of a subgame, range against range, with any of its decisions locked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from feltbench.core import DECK, InputError
from feltbench.games.holdem.engine.holdings import HOLDINGS, HOLE_CARDS, Floats, Ints, one_set, share_of, weight_apart
from feltbench.games.holdem.solver.cfr import Nodes, Side, Table, iterate
from feltbench.games.holdem.solver.subgame import Strategy, Subgame
from feltbench.games.holdem.solver.tree import SMALLER_TREE, Kind, Tree

MOST_BYTES = 2 * 10**9
MOST_ITERATIONS = 10_000
TARGET = 0.0002
"""Solving stops at this exploitability, as a share of the pot."""

_ITERATIONS_A_CHECK = 10
_IMPOSSIBLE = 1 << 16
"""This sorts after the strength of any hand."""


class Spot(NamedTuple):
    """A spot is one decision of a solved subgame. Its arrays have a column for each of the 1,326 holdings."""

    reach: Floats
    """Each holding has this weight in the range of the player to act, once it has played as it has so far."""
    rival_reach: Floats
    mix: Floats
    """Each row says how often the solver makes one move."""
    values: Floats
    """Each row has the chips that one move brings in from here on, with the best play after it. A fold brings 0."""


class Solver:
    """A solver checks and takes its memory when it is made, and `solve` does the work."""

    def __init__(self, subgame: Subgame) -> None:
        board, self.betting, self.tree, self._ranges = subgame.board, subgame.betting, subgame.tree, subgame.ranges
        self._deals = subgame.deals
        rivers = [[*board, card] for card in DECK if card not in board] if len(board) == 4 else []
        held = [np.flatnonzero(weights) for weights in self._ranges]
        _check_memory(self.tree, [len(holdings) for holdings in held], len(rivers))
        ranked = [_ranked(holdings, [board, *rivers]) for holdings in held]
        self._holdings = [hands.holdings[0] for hands in ranked]
        self._nodes = _flattened(self.tree, self.betting.pot)
        self._sides = [_side(player, self.tree, self._ranges[player], ranked) for player in (0, 1)]
        # Each player's last best response stays in tables of its own, for `spot` to read.
        # One more column, always 0, stands for a hand that the rival cannot have.
        self._reach, self._values = np.zeros((2, 2, len(self.tree.nodes), max(map(len, held)) + 1), np.float32)
        self.iterations = 0
        self.value = self.betting.pot / 2
        """The first player expects these chips of the pot. The true value is within `exploitability` of it."""
        self.exploitability = np.inf
        """A best response gains this many chips against the solution, as the mean over the two seats."""

    def start_at_random(self, seed: int) -> None:
        """Begin from another strategy than equal shares. Where there are many equilibria, it finds another."""
        dice = np.random.RandomState(seed)
        for side in self._sides:
            side.regrets[:] = dice.random_sample(side.regrets.shape)

    def lock(self, strategy: Strategy) -> None:
        """Fix how these decisions of the first street are played, so that `solve` finds only the rest."""
        for number, shares in strategy.items():
            player = self.tree.nodes[number].player
            row = self._sides[player].first_row[number]
            self._sides[player].regrets[row : row + len(shares)] = shares[:, self._holdings[player]]
            self._nodes.is_locked[number] = True

    def solve(self, target: float = TARGET, on_progress: Callable[[float], None] = lambda _: None) -> None:
        """Go on until the exploitability is this share of the pot. `on_progress` gets a guess of the share done."""
        pot, nodes = self.betting.pot, self._nodes
        free = nodes.player[(nodes.kind == Kind.DECISION) & ~nodes.is_locked]
        if nodes.is_locked.any() and self.tree.first_street == len(nodes.kind) and len(set(free.tolist())) == 1:
            self._exploit(int(free[0]))
        while self.exploitability > target * pot and self.iterations < MOST_ITERATIONS:
            self._iterate(_ITERATIONS_A_CHECK)
            at_most, at_least = self._won(0), -self._won(1)
            self.value = pot * (1 + at_most + at_least) / 2
            self.exploitability = pot * max(at_most - at_least, 0) / 2
            # Exploitability falls about as the number of iterations to the power of 1.5.
            on_progress((target / max(self.exploitability / pot, target)) ** (2 / 3))

    def spot(self, number: int) -> Spot:
        """Read the solution at a decision of the first street."""
        node = self.tree.nodes[number]
        player, rival, moves = node.player, 1 - node.player, slice(node.children.start, node.children.stop)
        reach = self._spread(player, self._reach[rival, self._sides[player].reach_row[number]])
        mix = share_of(self._spread(player, self._reach[rival, moves]), reach)
        rival_reach = self._spread(rival, self._reach[player, self._sides[rival].reach_row[number]])
        gains = share_of(self._spread(player, self._values[player, moves]), weight_apart(rival_reach))
        return Spot(reach, rival_reach, mix, self.betting.pot * (gains + 0.5) + node.paid[player])

    def switch_to(self, strategy: Strategy) -> dict[int, Floats]:
        """Lock a player to another strategy while its rival keeps its own, and value each move of those decisions.

        The values are counterfactual: each is weighed by how much of the rival's range gets to the decision.
        """
        self.lock(strategy)
        player = self.tree.nodes[next(iter(strategy))].player
        self._iterate(0)
        moves = {number: self.tree.nodes[number].children for number in strategy}
        return {at: self._spread(player, self._values[player, rows.start : rows.stop]) for at, rows in moves.items()}

    def _exploit(self, player: int) -> None:
        """Solve a river exactly by one best response, since every decision of the player's rival is locked."""
        self._iterate(0)
        won, side = self._won(player), self._sides[player]
        self.value, self.exploitability = self.betting.pot * (0.5 - won if player else 0.5 + won), 0.0
        for number in self.tree.decisions(player):
            moves, row = self.tree.nodes[number].children, side.first_row[number]
            values = self._values[player, moves.start : moves.stop, : len(side.weights)]
            side.played[row : row + len(moves)] = values == values.max(axis=0)

    def _iterate(self, more: int) -> None:
        first, second = self._sides
        iterate(self._nodes, first, second, self.iterations, more, self._reach, self._values)
        self.iterations += more

    def _won(self, player: int) -> float:
        """Return what the player's last best response wins beyond half the pot, in pots."""
        side, values = self._sides[player], self._values[player]
        return float((values[0, : len(side.weights)] * side.weights).sum(dtype=np.float64)) / self._deals

    def _spread(self, player: int, rows: Table) -> Floats:
        holdings = self._holdings[player]
        spread = np.zeros((*rows.shape[:-1], len(HOLE_CARDS)))
        spread[..., holdings] = rows[..., : len(holdings)]
        return spread


def _rows(tree: Tree, player: int) -> Ints:
    """Count the rows of regrets that each node needs."""
    return np.array(
        [len(node.children) * (node.kind == Kind.DECISION and node.player == player) for node in tree.nodes]
    )


def _check_memory(tree: Tree, hands: Sequence[int], rivers: int) -> None:
    cells = 2 * len(tree.nodes) * max(hands)
    for player in (0, 1):
        first_street, river = np.split(_rows(tree, player), [tree.first_street])
        cells += int(first_street.sum() + rivers * river.sum()) * hands[player]
    if (needed := 2 * cells * np.dtype(np.float32).itemsize) > MOST_BYTES:
        raise InputError(
            f"The tree is too large: it needs {needed / 1e9:.1f} GB of memory, and the limit is "
            f"{MOST_BYTES / 1e9:g} GB. {SMALLER_TREE}"
        )


def _flattened(tree: Tree, pot: float) -> Nodes:
    fields = np.array([(node.kind, node.player, node.children.start, len(node.children)) for node in tree.nodes])
    kind, player, first_child, children = np.ascontiguousarray(fields.T, np.int64)
    stake = np.array([0.5 + min(node.paid) / pot for node in tree.nodes], np.float32)
    return Nodes(kind, player, first_child, children, stake, np.zeros(len(kind), np.bool_), tree.first_street)


class _Ranked(NamedTuple):
    """These arrays hold a range from its weakest hand to its strongest, with a row for each board."""

    holdings: Ints
    strengths: Ints
    order: Ints


def _ranked(holdings: Ints, boards: Sequence[Sequence[str]]) -> _Ranked:
    cards = HOLDINGS.pick(holdings)
    strengths = np.zeros((len(boards), len(holdings)), np.int64)
    for row, board in zip(strengths, boards, strict=True):
        if len(board) == 5:
            shared = one_set(board)
            row[:] = cards.join(shared).values()
            row[~cards.apart_from(shared)] = _IMPOSSIBLE
    order = strengths.argsort(axis=1, kind="stable")
    return _Ranked(holdings[order], np.take_along_axis(strengths, order, axis=1), order[0].argsort()[order])


def _side(player: int, tree: Tree, weights: Floats, ranked: Sequence[_Ranked]) -> Side:
    mine, theirs = ranked[player], ranked[1 - player]
    boards, hands = mine.holdings.shape
    places = np.full((boards, len(HOLE_CARDS)), max(hands, theirs.holdings.shape[1]), np.uint16)
    np.put_along_axis(places, theirs.holdings, np.arange(theirs.holdings.shape[1]), axis=1)
    by_board = list(zip(mine.strengths, theirs.strengths, strict=True))
    reach_row = list(range(len(tree.nodes)))
    for number, node in enumerate(tree.nodes):
        if node.action and tree.nodes[node.parent].player != player:
            reach_row[number] = reach_row[node.parent]
    rows = _rows(tree, player)
    rows_a_river = int(rows[tree.first_street :].sum())
    regrets, played = np.zeros((2, rows[: tree.first_street].sum() + (boards - 1) * rows_a_river, hands), np.float32)
    return Side(
        player=player,
        weights=weights[mine.holdings[0]].astype(np.float32),
        counts=(mine.strengths < _IMPOSSIBLE).sum(axis=1),
        order=mine.order.astype(np.uint16),
        cards=HOLE_CARDS[mine.holdings].astype(np.uint8),
        weaker=np.array([rivals.searchsorted(own, "left") for own, rivals in by_board], np.uint16),
        not_stronger=np.array([rivals.searchsorted(own, "right") for own, rivals in by_board], np.uint16),
        twin=np.take_along_axis(places, mine.holdings, axis=1),
        reach_row=np.array(reach_row),
        first_row=rows.cumsum() - rows,
        rows_a_river=rows_a_river,
        regrets=regrets,
        played=played,
    )
