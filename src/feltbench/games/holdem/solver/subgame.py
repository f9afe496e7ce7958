"""Solves a river or turn subgame, range against range, and reads the solution."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from feltbench.core import DECK, InputError
from feltbench.games.holdem.engine.holdings import HOLDINGS, HOLE_CARDS, Floats, Ints, one_set, share_of, weight_apart
from feltbench.games.holdem.solver.cfr import Nodes, Side, Table, sweep
from feltbench.games.holdem.solver.tree import SMALLER_TREE, Betting, Kind, Tree, build_tree

MOST_BYTES = 2 * 10**9
MOST_ITERATIONS = 10_000
TARGET = 0.0002
"""The exploitability to solve to, as a share of the pot."""

_ITERATIONS_A_CHECK = 10
_IMPOSSIBLE = 1 << 16
"""Sorts after the strength of any hand."""


class Subgame(NamedTuple):
    board: Sequence[str]
    ranges: tuple[Floats, Floats]
    """Those of the player who acts first on each street, and of the other."""
    betting: Betting


class Spot(NamedTuple):
    """One decision of a solved subgame. Arrays have a column for each of the 1,326 holdings."""

    reach: Floats
    """The weight of each holding in the range of the player to act, once it has played as it has so far."""
    rival_reach: Floats
    mix: Floats
    """A row for each move: how often the solver makes it."""
    values: Floats
    """A row for each move: the chips that it brings in from here on, with the best play after it. A fold brings 0."""


class Solver:
    """Memory is checked and taken when it is made. `solve` does the work."""

    def __init__(self, subgame: Subgame) -> None:
        board, ranges, self.betting = subgame
        self.tree = build_tree(self.betting, card_to_come=len(board) == 4)
        self._ranges = _possible(ranges, board)
        self._pairs = float((self._ranges[0] * weight_apart(self._ranges[1])).sum())
        rivers = [[*board, card] for card in DECK if card not in board] if len(board) == 4 else []
        held = [np.flatnonzero(weights) for weights in self._ranges]
        _check_memory(self.tree, [len(holdings) for holdings in held], len(rivers))
        ranked = [_ranked(holdings, [board, *rivers]) for holdings in held]
        self._holdings = [hands.holdings[0] for hands in ranked]
        self._nodes = _flattened(self.tree, self.betting.pot)
        self._sides = [_side(player, self.tree, self._ranges[player], ranked) for player in (0, 1)]
        # One more column, always 0, stands for a hand that the rival cannot have.
        self._reach, self._values = np.zeros((2, len(self.tree.nodes), max(map(len, held)) + 1), np.float32)
        self.iterations = 0
        self.value = self.betting.pot / 2
        """The chips of the pot that the first player expects. The true value is within `exploitability` of it."""
        self.exploitability = np.inf
        """What a best response gains against the solution, in chips, as the mean over the two seats."""

    def start_at_random(self, seed: int) -> None:
        """Begin from another strategy than equal shares. Where there are many equilibria, it finds another."""
        dice = np.random.RandomState(seed)
        for side in self._sides:
            side.regrets[:] = dice.random_sample(side.regrets.shape)

    def solve(self, target: float = TARGET, on_progress: Callable[[float], None] = lambda _: None) -> None:
        """Go on until the exploitability is this share of the pot. `on_progress` gets a guess of the share done."""
        pot, (first, second) = self.betting.pot, self._sides
        while self.exploitability > target * pot and self.iterations < MOST_ITERATIONS:
            for _ in range(_ITERATIONS_A_CHECK):
                self.iterations += 1
                sweep(self._nodes, first, second, self.iterations, self._reach, self._values)
                sweep(self._nodes, second, first, self.iterations, self._reach, self._values)
            at_most, at_least = self._best_response(0), -self._best_response(1)
            self.value = pot * (1 + at_most + at_least) / 2
            self.exploitability = pot * max(at_most - at_least, 0) / 2
            # Exploitability falls about as the number of iterations to the power of 1.5.
            on_progress((target / max(self.exploitability / pot, target)) ** (2 / 3))

    def spot(self, number: int) -> Spot:
        """The decision at this node, which is on the first street."""
        node = self.tree.nodes[number]
        player, rival, moves = node.player, 1 - node.player, node.children
        self._best_response(rival)
        reach = self._spread(player, self._reach[self._sides[player].reach_row[number]])
        mix = share_of(self._spread(player, self._reach[moves.start : moves.stop]), reach)
        self._best_response(player)
        rival_reach = self._spread(rival, self._reach[self._sides[rival].reach_row[number]])
        gains = share_of(self._spread(player, self._values[moves.start : moves.stop]), weight_apart(rival_reach))
        return Spot(reach, rival_reach, mix, self.betting.pot * (gains + 0.5) + node.paid[player])

    def _best_response(self, player: int) -> float:
        """What it wins beyond half the pot, in pots."""
        sweep(self._nodes, self._sides[player], self._sides[1 - player], 0, self._reach, self._values)
        return float((self._spread(player, self._values[0]) * self._ranges[player]).sum()) / self._pairs

    def _spread(self, player: int, rows: Table) -> Floats:
        holdings = self._holdings[player]
        spread = np.zeros((*rows.shape[:-1], len(HOLE_CARDS)))
        spread[..., holdings] = rows[..., : len(holdings)]
        return spread


def _possible(ranges: Sequence[Floats], board: Sequence[str]) -> list[Floats]:
    """The ranges without the hands that the board rules out, scaled so that the likeliest hand weighs 1."""
    first, second = possible = [weights * HOLDINGS.apart_from(one_set(board)) for weights in ranges]
    for name, weights in zip(("first", "second"), possible, strict=True):
        if not weights.any():
            raise InputError(f"Every hand of the {name} range uses a card that is on the board.")
    if not weight_apart(np.sign(second))[first > 0].any():
        raise InputError("The ranges cannot both be dealt: each hand of one shares a card with each hand of the other.")
    return [weights / weights.max() for weights in possible]


def _rows(tree: Tree, player: int) -> Ints:
    """How many rows of regrets each node needs."""
    return np.array(
        [len(node.children) * (node.kind == Kind.DECISION and node.player == player) for node in tree.nodes]
    )


def _check_memory(tree: Tree, hands: Sequence[int], rivers: int) -> None:
    cells = len(tree.nodes) * max(hands)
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
    return Nodes(kind, player, first_child, children, stake, tree.first_street)


class _Ranked(NamedTuple):
    """A range from its weakest hand to its strongest, with a row for each board."""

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
