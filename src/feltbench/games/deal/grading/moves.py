"""This module gives each move of a position its chance to win. Importing it imports Numba.

A move on a seat's own turn is worth the best turn that it begins. The search finds those turns by the network's values,
and rollouts then measure the positions in which they stop. Any other move is rolled out at once.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from feltbench.games.deal.bots.candidates import candidates, effect, overpays
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.search.turns import Search, Table, quick_turn, table_of, turn_ended, whole_turn
from feltbench.games.deal.grading.search.worlds import Estimate, Stop, Worlds, distance_error

ROLLOUTS = 6000
"""One position gets this many at two seats, and fewer at more seats, where each takes longer."""
EXPERT_ROLLOUTS = 600

_PACE = (0.2, 0.5, 1.0)
"""The rollouts are shared out anew at these points, so that most go to moves that are close to the best."""
_CLOSE, _CLEAR = 0.02, 0.08
_FEWEST_WORLDS, _MOST_SHARE = 8, 0.2
_RIVAL_LINES = 10

Outcomes: TypeAlias = Mapping[Stop, float]
"""A way to play is known by the chance with which it reaches each stop. The rest of its chance is a sure win."""


class Value(NamedTuple):
    """This is what a move is worth to its seat."""

    chance: float
    error: float
    """This is the standard error of the move's distance from the best."""
    chances: list[float]
    """This has every seat's chance to win."""


class _Moves:
    """These are moves that are rolled out at once: payments, discards, and answers to another seat's action."""

    def __init__(self, table: Table, plays: Iterable[Play]) -> None:
        self._table = table
        self._stops: dict[object, Stop] = {}
        self.outcomes: dict[Play, Outcomes] = {play: self.outcomes_of(play) for play in plays}
        self.rivals: list[Outcomes] = []

    def outcomes_of(self, play: Play) -> Outcomes:
        if effect(play) not in self._stops:
            is_discard = play.action == "discard"
            stop = Stop(*turn_ended(self._table, play)) if is_discard else Stop(self._table, None, play)
            self._stops[effect(play)] = stop
        return {self._stops[effect(play)]: 1.0}

    def revise(self, found: Mapping[Stop, Estimate]) -> None:
        """Nothing follows these moves that could be chosen again."""


class _Turn:
    """These are moves on the seat's own turn. Only the stops of the best lines are measured, and then chosen among."""

    def __init__(self, searches: Sequence[Search]) -> None:
        self._searches, first = searches, searches[0]
        self._children = [search.first_moves() for search in searches]
        self._stops: dict[int, Stop] = {}
        """A stop is kept by the key of its position, so that all searches share it."""
        self.rivals = [self._outcomes(first, first.stops_along(line)) for line in islice(first.lines(), _RIVAL_LINES)]
        self.outcomes = self._follow()

    def _outcomes(self, search: Search, stops: Mapping[int, float]) -> Outcomes:
        keys = {node: int(search.nodes["key"][node]) for node in stops if not search.nodes["is_won"][node]}
        for node, key in keys.items():
            if key not in self._stops:
                self._stops[key] = Stop(search.table(node), float(search.values[node]))
        return {self._stops[key]: stops[node] for node, key in keys.items()}

    def _after(self, play: Play) -> tuple[Search, int]:
        """Return the search that finds most for a move, and the node to which the move leads there."""
        nodes = zip(self._searches, (children[play] for children in self._children), strict=True)
        return max(nodes, key=lambda each: each[0].values[each[1]])

    def _follow(self) -> dict[Play, Outcomes]:
        nodes = {play: self._after(play) for play in self._children[0]}
        return {play: self._outcomes(search, search.stops(node)) for play, (search, node) in nodes.items()}

    def revise(self, found: Mapping[Stop, Estimate]) -> None:
        """Choose again the best turn that each move begins."""
        values = {key: found[stop].mean for key, stop in self._stops.items()}
        for search in self._searches:
            search.revalue(values)
        self.outcomes = self._follow()

    def steps(self, play: Play) -> tuple[bool, int]:
        """Order moves of equal value, so that a player makes no needless free move or risky play."""
        search, node = self._after(play)
        return play != search.best_move(), int(search.nodes["steps"][node])


def chance_of(outcomes: Outcomes, found: Mapping[Stop, Estimate]) -> float:
    return 1.0 - sum(share * (1 - found[stop].mean) for stop, share in outcomes.items())


class Valuation:
    """A valuation measures the moves of one position. It forgets whatever the seat that is asked cannot see."""

    def __init__(self, state: State, seed: str = "", rollouts: int = ROLLOUTS, is_quick: bool = False) -> None:
        """A quick valuation searches narrowly, and makes no rollouts where the network sees one clear best."""
        self._state = state = as_seen(state)
        self._rollouts = rollouts * 2 // len(state.players)
        table = table_of(state)
        self._worlds = Worlds(table, state.asked, seed)
        self._moves: _Moves | _Turn
        if state.asked == state.active and state.phase != "discard":
            self._moves = _Turn([quick_turn(table)] if is_quick else whole_turn(table))
        else:
            self._moves = _Moves(table, candidates(state))
        ways = [*self._moves.outcomes.values(), *self._moves.rivals]
        self._found = {stop: Estimate(stop.guess or 0.5, 0.0) for outcomes in ways for stop in outcomes}
        self._anchor: Stop | None = None
        for share in _PACE if self._found and not (is_quick and self._is_clear()) else ():
            self._measure(round(share * self._rollouts))

    def _is_clear(self) -> bool:
        ways = [*self._moves.outcomes.values(), *self._moves.rivals]
        second, first = sorted({-1.0, *(round(chance_of(outcomes, self._found), 9) for outcomes in ways)})[-2:]
        return isinstance(self._moves, _Turn) and (
            first == 1 or first - second > _CLEAR * (first * (1 - second)) ** 0.5
        )

    def _measure(self, rollouts: int) -> None:
        ways = [*self._moves.outcomes.values(), *self._moves.rivals]
        chances = [chance_of(outcomes, self._found) for outcomes in ways]
        needs, top = dict.fromkeys(self._found, 0.0), max(chances)
        for outcomes, chance in zip(ways, chances, strict=True):
            for stop, share in outcomes.items():
                needs[stop] = max(needs[stop], share / (1 + (top - chance) / _CLOSE))
        self._anchor = self._anchor or max(needs, key=needs.__getitem__)
        each = rollouts * min(1 / (sum(needs.values()) + 1e-9), _MOST_SHARE / (max(needs.values()) + 1e-9))
        for stop, need in needs.items():
            if each * need >= _FEWEST_WORLDS:
                self._worlds.extend(stop, round(each * need))
        self._worlds.extend(self._anchor, max(_FEWEST_WORLDS, *(len(stop.shares) for stop in needs)))
        self._found = dict(zip(needs, self._worlds.estimates(list(needs), self._anchor), strict=True))
        self._moves.revise(self._found)

    @property
    def plays(self) -> list[Play]:
        """Return every legal move; but of payments and discards, which can run to millions, the likeliest."""
        return list(self._moves.outcomes)

    @property
    def best(self) -> Play:
        moves = self._moves
        plays = sorted(self.plays, key=moves.steps) if isinstance(moves, _Turn) else self.plays
        return max(plays, key=lambda play: round(chance_of(moves.outcomes[play], self._found), 9))

    def _outcomes(self, play: Play) -> Outcomes:
        """Measure a payment or a discard that was not among the likeliest, in the worlds that the others met."""
        if play in self._moves.outcomes:
            return self._moves.outcomes[play]
        assert isinstance(self._moves, _Moves) and self._anchor
        (stop,) = outcomes = self._moves.outcomes_of(play)
        if stop not in self._found:
            self._worlds.extend(stop, len(self._anchor.shares) // (8 if overpays(self._state, play) else 2))
            (self._found[stop],) = self._worlds.estimates([stop], self._anchor)
        return outcomes

    def values(self, plays: Iterable[Play]) -> dict[Play, Value]:
        """Value some legal moves. None is put above `best`, so that no value depends on which others are asked."""
        best, values = self._outcomes(self.best), {}
        for play in plays:
            outcomes = self._outcomes(play)
            chance = min(chance_of(outcomes, self._found), chance_of(best, self._found))
            error = distance_error(outcomes, best, self._found)
            values[play] = Value(chance, error, self._chances(outcomes, chance))
        return values

    def _chances(self, outcomes: Outcomes, own: float) -> list[float]:
        """Share what the seat does not win among the others, as the rollouts did."""
        seat, shares = self._state.asked, [1e-9] * len(self._state.players)
        for stop, share in outcomes.items() if len(shares) > 2 else ():
            rolled = stop if len(stop.shares) or not self._anchor else self._anchor
            shares = (shares + share * rolled.shares.mean(axis=0)).tolist()
        others = sum(shares) - shares[seat]
        return [own if each == seat else (1 - own) * share / others for each, share in enumerate(shares)]


def expert_move(state: State, seed: str) -> Play:
    """Return the grader's choice, found with a narrower search and fewer rollouts than a grade gets."""
    return Valuation(state, seed, EXPERT_ROLLOUTS, is_quick=True).best
