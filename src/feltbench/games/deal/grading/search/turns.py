"""This module runs the compiled search, and reads lines of play from its tree."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.outlook import MIND
from feltbench.games.deal.grading.search import kernels
from feltbench.games.deal.grading.search.breadth import likeness
from feltbench.games.deal.grading.search.tree import MOST_FAVOURITES, MOST_NODES, TREE

Table: TypeAlias = NDArray[np.void]
"""A table is passed around as an array of one `TABLE` record."""

EVERY_PLAY = 1000
"""At this width the search follows every card play."""
_GOOD_LINES, _ARRANGED_LINES = 6, 2
_RULED_OUT = -1e9


def table_of(state: State) -> Table:
    table = t.table_of(state)
    kernels.recount_seats(table)
    return table


def quick_move(state: State) -> Play:
    """Return the quick policy's move, for which it reads no other seat's hand."""
    table = table_of(state)
    kernels.quick_move(table, np.empty(1, MIND), kernels.fitted())
    return t.read_move(table[0])


class Line(NamedTuple):
    """A line is one way through a turn, if no opponent says no."""

    regret: float
    """The network values it this far below the best line."""
    edges: tuple[int, ...]
    nodes: tuple[int, ...]
    """These are the nodes that the edges leave, and then the last one."""


class Search:
    """A search holds the tree of one turn. Its root is node 0, and has an edge for every legal move."""

    def __init__(self, table: Table, width: int, favourites: Iterable[int] = (), attacks_only: bool = False) -> None:
        self._trees = np.empty(1, TREE)
        tree, liked = self._trees[0], list(islice(favourites, MOST_FAVOURITES))
        tree["width"], tree["attacks_only"], tree["most_nodes"] = width, attacks_only, MOST_NODES
        tree["favourites"][: len(liked)], tree["favourite_count"] = liked, len(liked)
        tree["tables"][:1], tree["every_move"] = table, table[0]["phase"] != t.DISCARDING
        self.is_whole: bool = kernels.search(self._trees, kernels.fitted())
        """This is false if the tree outgrew its room, and then nothing else may be read."""
        self.nodes, self._tables = tree["nodes"][: tree["node_count"]], tree["tables"]
        self._edges = tree["edges"][: tree["edge_count"]]
        self.values: NDArray[np.float64] = self.nodes["value"]
        self._children = self._edges["child"]

    @cached_property
    def _links(self) -> list[tuple[int, int, float, int]]:
        links: list[tuple[int, int, float, int]] = self.nodes[["first", "end", "odds", "is_stop"]].tolist()
        return links

    def table(self, node: int) -> Table:
        return self._tables[node : node + 1].copy()  # type: ignore[no-any-return]

    def play(self, edge: int) -> Play:
        return t.play_of(self._edges["play"][edge, 0])

    def children(self, node: int) -> list[int]:
        """Return a node's children. At a node of chance, the action stands at the first and not at the second."""
        first, end, _, _ = self._links[node]
        children: list[int] = self._children[first:end].tolist()
        return children

    def first_moves(self) -> dict[Play, int]:
        """Return the node to which each legal move leads."""
        return {self.play(edge): child for edge, child in enumerate(self.children(0))}

    def best_child(self, node: int) -> int:
        return int(self._children[self.nodes["best"][node]])

    def best_move(self) -> Play:
        return self.play(self.nodes["best"][0])

    def stops(self, node: int, share: float = 1.0) -> dict[int, float]:
        """Return the chance that best play from a node reaches each stop."""
        while not self._links[node][3] and self._links[node][2] < 0:
            node = self.best_child(node)
        _, _, odds, is_stop = self._links[node]
        if is_stop:
            return {node: share}
        accepted, refused = self.children(node)
        found = self.stops(accepted, share * (1 - odds))
        for stop, chance in self.stops(refused, share * odds).items():
            found[stop] = found.get(stop, 0.0) + chance
        return found

    def stops_along(self, line: Line) -> dict[int, float]:
        """Return the chance of each stop for a player who follows a line until it is refused, and then plays best."""
        found: dict[int, float] = {}
        share = 1.0
        for node in line.nodes:
            _, _, odds, is_stop = self._links[node]
            if is_stop:
                break
            if odds >= 0:
                for stop, chance in self.stops(self.children(node)[1], share * odds).items():
                    found[stop] = found.get(stop, 0.0) + chance
                share *= 1 - odds
        return found | {node: found.get(node, 0.0) + share}

    def lines(self, opening: int | None = None) -> Iterator[Line]:
        """Yield the best line to each end of the turn, from the best end down. `opening` fixes the first edge."""
        values, seen = self.values.tolist(), set()
        edges: tuple[int, ...] = () if opening is None else (opening,)
        nodes: tuple[int, ...] = (0, *(self.children(0)[edge] for edge in edges))
        waiting = [(0.0, 0, 1.0, edges, nodes)]
        while waiting:
            regret, _, share, edges, nodes = heappop(waiting)
            if nodes[-1] in seen:
                continue
            seen.add(nodes[-1])
            first, _, odds, _ = self._links[nodes[-1]]
            children = self.children(nodes[-1])[: 1 if odds >= 0 else None]
            if not children:
                yield Line(regret, edges, nodes)
            top, onward = max((values[child] for child in children), default=0.0), share * (1 - max(odds, 0.0))
            for edge, child in enumerate(children, start=first):
                if child not in seen:
                    further = regret + share * (top - values[child])
                    heappush(waiting, (further, len(nodes), onward, (*edges, edge), (*nodes, child)))

    def revalue(self, stops: Mapping[int, float]) -> None:
        """Give some stops new values, rule out the other stops that are not sure wins, and value the rest anew."""
        self.values[self.nodes["is_stop"] > self.nodes["is_won"]] = _RULED_OUT
        self.values[list(stops)] = list(stops.values())
        kernels.revalue(self._trees)

    def likenesses(self, line: Line) -> Iterator[int]:
        """Yield the numbers by which another search knows the moves of a line."""
        for edge, node in zip(line.edges, line.nodes, strict=False):
            action, card, _, colour, _, own, _, theirs, _, _ = self._edges["play"][edge, 0].item()
            if action not in (t.END_TURN, t.ACCEPT):
                yield likeness(action, card, colour, own, theirs, bool(self._tables["plays_left"][node]))


def turn_ended(table: Table, discard: Play) -> tuple[Table, float]:
    """Return the table once its turn has ended with a discard, which may be empty, and the network's value of it."""
    end = table.copy()
    end["phase"], end["plays_left"] = t.DISCARDING, 0
    seat = end[0]["seats"][end[0]["active"]]
    for card in (t.CARD_NAMES.index(held.card) for held in discard.cards):
        end[0]["discards"][card] += 1
        seat["hand"][card] -= 1
    seat["hand_size"], seat["held"] = seat["hand"].sum(), t.bits(seat["hand"])
    return end, float(Search(end, 0).values[0])


def _arrangement(end: Table) -> Iterator[int]:
    """Try every free move at the end of a line, and yield the late moves that would put each wild in its best place."""
    end["phase"], end["plays_left"] = t.PLAYING, 0
    if end[0]["seats"][end[0]["active"]]["wilds"]:
        search = Search(end, 2)
        if search.is_whole:
            end = search.table(next(search.lines()).nodes[-1])
        seat = end[0]["seats"][end[0]["active"]]
        for colour, size, _, _, _, cards in seat["sets"][: seat["set_count"]].tolist():
            for card in cards[:size].tolist():
                if t.IS_WILD[card]:
                    yield likeness(t.MOVE, t.NONE, colour, card, t.NONE, False)


def widest(table: Table, widths: Iterable[int], favourites: Iterable[int] = ()) -> Search:
    """Search at the first of the widths whose tree fits. The narrowest of all tries only the first moves."""
    liked = list(dict.fromkeys(favourites))
    for width in widths:
        if (search := Search(table, width, liked)).is_whole:
            return search
    for fewer in (liked[:8], liked[:4], []):
        if (search := Search(table, 0, fewer)).is_whole:
            break
    return search


def quick_turn(table: Table) -> Search:
    """Search a turn narrowly, but for thefts and charges, of which the best line is found at full width."""
    scout = Search(table, EVERY_PLAY, attacks_only=True)
    return widest(table, (4, 2, 1), scout.likenesses(next(scout.lines())) if scout.is_whole else ())


def whole_turn(table: Table) -> Search:
    """Search a turn twice. The first search finds good lines, and the second tries their moves in every order.

    So any move that can begin a good line is known to, however little the quick policy thinks of it.
    """
    scouts = [Search(table, EVERY_PLAY)]
    if not scouts[0].is_whole:
        # A narrow search could miss a win by thefts and charges, so those get a full search of their own.
        scouts = [widest(table, (6, 3, 1)), Search(table, EVERY_PLAY, attacks_only=True)]
        scouts = sorted((scout for scout in scouts if scout.is_whole), key=lambda scout: -scout.values[0])
    favourites: list[int] = []
    for scout, count in zip(scouts, (_GOOD_LINES, 1), strict=False):
        for place, line in enumerate(islice(scout.lines(), count)):
            favourites += scout.likenesses(line)
            if place < _ARRANGED_LINES and not scout.nodes["is_won"][line.nodes[-1]]:
                favourites += _arrangement(scout.table(line.nodes[-1]))
    return widest(table, (4, 2, 1), favourites)
