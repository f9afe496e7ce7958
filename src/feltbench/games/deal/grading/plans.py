"""This module values whole turns that were planned in advance, and finds the best. Importing it imports Numba."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations

from feltbench.core import IllegalMove, Move
from feltbench.games.deal.bots.candidates import legal_plays
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.engine.plans import play_in_plan, read_plan
from feltbench.games.deal.engine.state import HAND_LIMIT, SETS_TO_WIN, Play, State
from feltbench.games.deal.grading.moves import Outcomes, chance_of
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.search.tree import ONE_MOVE
from feltbench.games.deal.grading.search.turns import Line, Search, Table, table_of, turn_ended, whole_turn
from feltbench.games.deal.grading.search.worlds import ROUNDS, Estimate, Stop, Worlds, distance_error

WORLDS = 3000
_RACE = ((48, 100), (12, 600), (3, WORLDS))
"""In each round, so many plans are rolled out in so many worlds."""
_FAR_BEHIND = 0.08
_LINES, _REORDERED_LINES, _LONGEST_REORDERED = 24, 3, 4


class Plans:
    """This values plans at one position, which is the start of a turn with no Pass Go in hand."""

    def __init__(self, state: State, seed: str = "", rounds: int = ROUNDS) -> None:
        self._state, self._root = state, table_of(state)
        self._worlds = Worlds(self._root, state.active, seed, rounds)
        self._stops: dict[tuple[object, ...], Stop] = {}

    def _state_at(self, table: Table) -> State:
        at = table[0]
        players = [t.player_of(seat) for seat in at["seats"][: at["seat_count"]]]
        return replace(self._state, players=players, plays_left=int(at["plays_left"]), moves_left=int(at["moves_left"]))

    def _ended(self, table: Table, state: State, discard: Play | None) -> Stop:
        """Return the stop at which the turn ends, after the discard that was planned or else the best."""
        has_surplus = len(state.players[state.active].hand) > HAND_LIMIT
        plays = (
            [discard] if discard else legal_plays(replace(state, phase="discard")) if has_surplus else [Play("discard")]
        )
        stop = Stop(*max((turn_ended(table, play) for play in plays), key=lambda end: end[1]))
        players = repr(self._state_at(stop.tables).players)
        return self._stops.setdefault((players, stop.tables[0]["cleared"]), stop)

    def _played(self, table: Table, moves: Sequence[Move]) -> dict[Stop, float]:
        if table[0]["seats"][self._state.active]["complete"] >= SETS_TO_WIN:
            return {}
        state = self._state_at(table)
        for number, move in enumerate(moves, start=1):
            try:
                play = play_in_plan(state, move)
            except IllegalMove:
                continue
            if play.action == "discard":
                return {self._ended(table, state, play): 1.0}
            if play.action != "end_turn":
                search = Search(table, ONE_MOVE)
                return self._answered(search, search.first_moves()[play], moves[number:])
        return {self._ended(table, state, None): 1.0}

    def _answered(self, search: Search, node: int, moves: Sequence[Move]) -> dict[Stop, float]:
        """Go on with a plan from a node at which a Just Say No may be played, by the opponent or by the seat."""
        if not (children := search.children(node)):
            return self._played(search.table(node), moves)
        accepted, refused = (self._answered(search, child, moves) for child in children)
        if (odds := float(search.nodes["odds"][node])) < 0:
            return max(accepted, refused, key=_guessed)
        return {
            stop: (1 - odds) * accepted.get(stop, 0.0) + odds * refused.get(stop, 0.0) for stop in accepted | refused
        }

    def outcomes(self, moves: Sequence[Move]) -> Outcomes:
        """Return where a plan may end. A move that the opponent's reply has made impossible is skipped."""
        return self._played(self._root, moves)

    def measure(self, ways: Sequence[Outcomes], worlds: int) -> list[Estimate]:
        """Return each way's chance to win, with the standard error of its distance from the first."""
        stops = list(dict.fromkeys(stop for outcomes in ways for stop in outcomes))
        found = {}
        if stops:
            anchor = max(ways[0], key=ways[0].__getitem__, default=stops[0])
            for outcomes in [*ways, {anchor: 1.0}]:
                for stop, share in outcomes.items():
                    self._worlds.extend(stop, round(share * worlds))
            self._worlds.extend(anchor, max(len(stop.shares) for stop in stops))
            found = dict(zip(stops, self._worlds.estimates(stops, anchor), strict=True))
        return [Estimate(chance_of(outcomes, found), distance_error(outcomes, ways[0], found)) for outcomes in ways]

    def _moves_of(self, search: Search, line: Line) -> list[Move]:
        steps = [(search.table(node), search.play(edge)) for node, edge in zip(line.nodes, line.edges, strict=False)]
        table = search.table(line.nodes[-1])
        while (
            search.nodes["is_won"][line.nodes[-1]] and table[0]["seats"][self._state.active]["complete"] < SETS_TO_WIN
        ):
            finish = Search(table, ONE_MOVE)
            steps.append((table, finish.best_move()))
            table = finish.table(finish.best_child(0))
        silent = ("accept", "end_turn", "discard")
        return [as_move(self._state_at(table), play) for table, play in steps if play.action not in silent]

    def _candidates(self) -> Iterator[list[Move]]:
        """Yield the best lines, the best of each first move, and other orders, which may meet other replies."""
        search = whole_turn(self._root)[0]
        plans = [self._moves_of(search, line) for line in islice(search.lines(), _LINES)]
        yield from plans
        for opening, child in enumerate(search.children(0)):
            if search.values[child] > search.values[0] - _FAR_BEHIND:
                yield from (self._moves_of(search, line) for line in islice(search.lines(opening), 2))
        for moves in plans[:_REORDERED_LINES]:
            if len(moves) <= _LONGEST_REORDERED:
                yield from map(list, permutations(moves))

    def best(self) -> list[list[Move]]:
        """Return the best few plans, from the best down. No two of them have the same outcomes."""
        plans: dict[object, tuple[list[Move], Outcomes]] = {}
        for moves in {repr(moves): moves for moves in self._candidates()}.values():
            with suppress(IllegalMove):
                read_plan(self._state, moves)
                outcomes = self.outcomes(moves)
                plans.setdefault(frozenset(outcomes.items()), (moves, outcomes))
        alive = sorted(plans.values(), key=lambda plan: -_guessed(plan[1]))
        for count, worlds in _RACE:
            chances = [each.mean for each in self.measure([outcomes for _, outcomes in alive[:count]], worlds)]
            alive = [alive[place] for place in sorted(range(len(chances)), key=lambda place: -chances[place])]
        return [moves for moves, _ in alive]


def _guessed(outcomes: Outcomes) -> float:
    return 1 - sum(share * (1 - (stop.guess or 0.0)) for stop, share in outcomes.items())
