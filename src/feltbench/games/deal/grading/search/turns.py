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
from feltbench.games.deal.grading.search.tree import MOST_FAVOURITES, TREE

Table: TypeAlias = NDArray[np.void]
"""A table is passed around as an array of one `TABLE` record."""

EVERY_PLAY = 1000
"""At this width the search follows every card play."""
_LONGEST_GAME = 200
_SIDE_WIDTH = 2
_GOOD_LINES, _ARRANGED_LINES = 6, 2
_RULED_OUT = -1e9


def table_of(state: State) -> Table:
    table = t.table_of(state)
    kernels.recount_seats(table)
    return table


def quick_game(state: State) -> Iterator[Play]:
    """Yield the quick policy's moves for all seats. They stop before a reshuffle, at which the engines would part."""
    tables = np.empty(_LONGEST_GAME, t.TABLE)
    tables[:1] = table_of(state)
    return map(t.read_move, tables[: kernels.self_play(tables, np.empty(1, MIND), kernels.fitted())])


class Line(NamedTuple):
    """A line is one way through a turn, if no opponent says no."""

    regret: float
    """The network values it this far below the best line."""
    edges: tuple[int, ...]
    nodes: tuple[int, ...]
    """These are the nodes that the edges leave, and then the last one."""


class Search:
    """A search holds the tree of one turn. Its root is node 0, and has an edge for every legal move."""

    def __init__(
        self,
        table: Table,
        width: int,
        favourites: Iterable[int] = (),
        attacks_only: bool = False,
        side_width: int = _SIDE_WIDTH,
    ) -> None:
        """The search follows `width` moves from each position, but at most `side_width` after a free first move."""
        self._trees = np.empty(1, TREE)
        tree, liked = self._trees[0], list(islice(favourites, MOST_FAVOURITES))
        tree["width"], tree["side_width"], tree["attacks_only"] = width, min(width, side_width), attacks_only
        tree["favourites"][: len(liked)], tree["favourite_count"], tree["tables"][:1] = liked, len(liked), table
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

    def revalue(self, by_key: Mapping[int, float]) -> None:
        """Give some stops new values, rule out the other stops that are not sure wins, and value the rest anew."""
        unsure = self.nodes["is_stop"] > self.nodes["is_won"]
        self.values[unsure] = [by_key.get(key, _RULED_OUT) for key in self.nodes["key"][unsure].tolist()]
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


def _returns(table: Table, is_early: bool) -> Iterator[int]:
    """Yield the free moves that would bring each wild to the colour that it has here."""
    seat = table[0]["seats"][table[0]["active"]]
    for colour, size, _, _, _, cards in seat["sets"][: seat["set_count"]].tolist():
        for card in cards[:size].tolist():
            if t.IS_WILD[card]:
                yield likeness(t.MOVE, t.NONE, colour, card, t.NONE, is_early)


def _arranged(end: Table) -> Table:
    """Try every free move at the end of a line, and return the best end."""
    end["phase"], end["plays_left"] = t.PLAYING, 0
    if end[0]["seats"][end[0]["active"]]["wilds"] and (search := Search(end, 2)).is_whole:
        return search.table(next(search.lines()).nodes[-1])
    return end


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


def _scouts(table: Table) -> list[Search]:
    """Search every play of a turn, or else a few. Thefts and charges, which may win, get a full search of their own."""
    full = Search(table, EVERY_PLAY)
    scouts = [full if full.is_whole else widest(table, (6, 3, 1))]
    has_wilds = table[0]["seats"][table[0]["active"]]["wilds"]
    for side_width in (EVERY_PLAY, _SIDE_WIDTH) if has_wilds or not full.is_whole else ():
        if (attacks := Search(table, EVERY_PLAY, attacks_only=True, side_width=side_width)).is_whole:
            return _best_first([*scouts, attacks])
    return scouts


def _best_first(searches: Iterable[Search]) -> list[Search]:
    return sorted(searches, key=lambda search: -search.values[0])


def whole_turn(table: Table) -> list[Search]:
    """Return several searches of a turn, from the best down. A move is worth the most that any of them finds for it.

    Scouts find good lines, and a last search tries their moves in every order, and may take back a free move. So any
    move that can begin a good line gets its value, however little the quick policy thinks of it.
    """
    scouts = _scouts(table)
    favourites: list[int] = []
    for scout, count in zip(scouts, (_GOOD_LINES, 1), strict=False):
        for place, line in enumerate(islice(scout.lines(), count)):
            favourites += scout.likenesses(line)
            if place < _ARRANGED_LINES and not scout.nodes["is_won"][line.nodes[-1]]:
                favourites += _returns(_arranged(scout.table(line.nodes[-1])), is_early=False)
    favourites += _returns(table, is_early=True)
    return _best_first([widest(table, (4, 2, 1), favourites), *scouts])
