"""This module gathers what the pages show of one board. Whatever is slow is made when a page first asks for it."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from feltbench.analysis.boards.leaderboard import Board, GameBoard, OverallBoard, Row
from feltbench.analysis.boards.pools import match_score
from feltbench.analysis.boards.rows import TopicSkill
from feltbench.analysis.formatting import listed, plural
from feltbench.analysis.text import tables
from feltbench.analysis.text.standings import callers, standings
from feltbench.analysis.text.table import Cell, Heading, Line, TextTable
from feltbench.core.display.exhibits import Exhibit
from feltbench.core.exam.exam import Exam
from feltbench.core.exam.scoring import MASTERY
from feltbench.core.records import Entrant, fingerprint
from feltbench.core.scoring import Habit
from feltbench.report import addresses
from feltbench.report.charts import drawing as charts
from feltbench.report.charts.axes import Interval, axis_range
from feltbench.report.charts.drawing import Chart
from feltbench.report.exhibits import Shown, shown
from feltbench.report.pages.questions import Paper
from feltbench.report.replay.catalogue import Catalogue
from feltbench.store.reader import RunReader

_DRAWN_COLUMNS = ("rank", "score", "interval")
_CENT = 0.01
_MOST_NAMED = 3
_MOST_CHARTED = 40
_TOPIC_AXIS = (-100, 100)
"""Random play is in the middle, where figures.css puts a tick."""


class Kind(NamedTuple):
    """The overview keeps the boards of each kind together, under this heading."""

    title: str
    about: str


ADVANCED = Kind("The advanced exam", "Each answer is a whole strategy or a figure, and is graded by how much it loses.")
BASIC = Kind("The basic exam", "Each answer is one move, at a position where one move is clearly best.")
MATCHES = Kind("Matches", "Players play whole games, and are scored with the luck taken out.")
KINDS = (ADVANCED, BASIC, MATCHES)


class Standing(NamedTuple):
    key: str
    row: Row
    page: str
    leads: bool
    """It is surely first, and not merely the only one with a rank."""
    bar: Interval
    """The bar is measured in percentages of the board's axis, which it may run past."""
    cells: Mapping[str, Cell]
    """Its figures are keyed as the headings of the standings are."""


def _placed(interval: Interval, start: float, end: float) -> Interval:
    value, low, high = (round(100 * (at - start) / (end - start), 2) for at in interval[1:4])
    return interval._replace(value=value, low=low, high=high)


def _times(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


def _effort_families(players: Mapping[int, Entrant]) -> list[list[int]]:
    """Group the numbers of the players that differ in nothing but their reasoning effort."""
    families = defaultdict(list)
    for number, player in players.items():
        others = {name: value for name, value in player.settings.items() if name != "reasoning_effort"}
        families[fingerprint([player.name, player.source, others])].append(number)
    return [numbers for numbers in families.values() if len(numbers) > 1]


def _questions(papers: Sequence[Paper]) -> str:
    asked = [each.question for paper in papers for each in paper.asked]
    scored = sum(question.scored for question in asked)
    return plural(len(asked), "question") + f", {scored:,} of them scored" * (scored < len(asked))


class BoardView:
    """A game's board and an exam's overall board have this in common. `group` is the board's link in the header."""

    parts: list["GameBoardView"]
    """These are the games' boards that it is made of."""

    def __init__(self, board: Board, name: str, group: str) -> None:
        self.results, self.name, self.group = board, name, group
        self.title, self.metric, self.words = board.title, board.metric, board.words
        self.has_luck = not board.is_exam
        """A board of matches sets each score beside its plain outcome."""
        self.is_advanced = board.metric.name == MASTERY
        self.kind = MATCHES if self.has_luck else ADVANCED if self.is_advanced else BASIC
        self.page = addresses.board_page(name)
        self.callers = callers(board)
        self.table = standings(board, with_cost=True)
        self.charts: dict[Chart, str] = {}
        """It holds the file name of each chart that a page has asked for."""

    @property
    def headings(self) -> Sequence[Heading]:
        """These columns of the standings are shown as plain figures."""
        return [each for each in self.table.headings if each.key not in _DRAWN_COLUMNS] if self.table else ()

    @property
    def headline_habits(self) -> list[Habit]:
        """A basic exam's habits stand beside skill, since they catch the leanings that skill misses."""
        rows = self.results.rows.values() if self.kind is BASIC else ()
        return [habit for habit in self.metric.habits if any(habit.name in row.habits for row in rows)]

    def _score(self, row: Row) -> Interval:
        score, low, high = map(self.metric.shown, (row.score, row.low, row.high))
        return Interval(row.display_name, score, low, high, bool(row.rank) or not self.metric.ranked)

    def _raw(self, row: Row) -> Interval:
        return self._score(row)._replace(value=row.raw, low=row.raw_low, high=row.raw_high)

    @cached_property
    def standings(self) -> list[Standing]:
        if self.table is None:
            return []
        limits = axis_range([self._score(row) for row in self.results.rows.values()])
        rivals = sum(bool(row.rank) for row in self.results.rows.values()) - 1
        return [
            Standing(
                key,
                row,
                addresses.player_page(self.name, row.player),
                row.rank_worst == 1 and rivals > 0,
                _placed(self._score(row), *limits),
                line.cells,
            )
            for (key, row), line in zip(self.results.rows.items(), self.table.lines, strict=True)
        ]

    def sat_by(self, standing: Standing) -> list[tuple["GameBoardView", Standing]]:
        """Return each of the board's parts that the player is on, with its standing there."""
        return [(part, each) for part in self.parts for each in part.standings if each.key == standing.key]

    def lines_of(self, standing: Standing, sheet: str) -> TextTable | None:
        """Return the player's own lines of one of `sheets`, each named by its first cell in place of the player."""
        table = self.sheets[sheet]
        own = [cells for name, cells in (table.lines if table else ()) if name == standing.row.display_name]
        if not table or not own:
            return None
        first, *headings = table.headings
        lines = [Line(cells[first.key].text, cells) for cells in own]
        return table._replace(corner=first.text, headings=headings, lines=lines)

    @staticmethod
    def topic_bar(topic: TopicSkill) -> Interval:
        return _placed(Interval("", topic.skill, topic.low, topic.high), *_TOPIC_AXIS)

    def topic_span(self, topic: TopicSkill) -> str:
        return tables.topic_span(self.metric.score.format, topic)

    @property
    def is_cut(self) -> bool:
        """Say whether some bar runs off the axis."""
        return any(each.bar.low < 0 or each.bar.high > 100 for each in self.standings)

    @property
    def verdict(self) -> str:
        """Sum up the board in one sentence."""
        ranked = [row for row in self.results.rows.values() if row.rank]
        first = [row.display_name for row in ranked if row.rank == 1]
        if not self.standings:
            return f"No {self.words.match} counts yet."
        if not self.metric.ranked:
            return "Profit here is luck, so players are listed and not ranked."
        if len(ranked) < 2:
            return "Too few players are ranked to compare them."
        if len(first) == len(ranked):
            # One without a rank, such as the common opponent, may well be surely ahead.
            return f"No {'ranked ' * (len(ranked) < len(self.standings))}player is yet surely better than another."
        if len(first) == 1:
            return f"{first[0]} ranks first."
        return f"{listed(first) if len(first) <= _MOST_NAMED else f'{len(first)} players'} share first place."

    @cached_property
    def sheets(self) -> dict[str, TextTable | None]:
        return tables.details(self.results)

    def _kept(self, chart: Chart, name: str) -> Chart:
        self.charts[chart] = f"{self.name}-{name}"
        return chart

    def _intervals(self, figure: Callable[[Row], Interval]) -> list[Interval]:
        return [figure(each.row) for each in self.standings[:_MOST_CHARTED]]

    def _limits(self, figure: Callable[[Row], Interval]) -> tuple[float, float]:
        """Score and luck share an axis where they share a unit, so that the widths of their intervals compare."""
        figures = [figure] if self.metric.rating or not self.has_luck else [self._score, self._raw]
        lows, highs = zip(*(axis_range(self._intervals(each)) for each in figures), strict=True)
        return min(lows), max(highs)

    @cached_property
    def score_chart(self) -> Chart:
        scale, limits = self.metric.score, self._limits(self._score)
        chart = charts.interval_chart(self._intervals(self._score), scale.label, scale.format, charts.SKILL, limits)
        return self._kept(chart, "score")

    @cached_property
    def luck_chart(self) -> Chart:
        scale, limits = self.metric.raw, self._limits(self._raw)
        chart = charts.interval_chart(self._intervals(self._raw), scale.label, scale.format, charts.LUCK, limits)
        return self._kept(chart, "luck")

    def _against(self, name: str, label: str, taken: Callable[[Row], float | None]) -> Chart | None:
        # A player has the same number on each of a board's charts.
        callers = dict(enumerate((each for each in self.standings if each.row in self.callers), 1))
        points = {at: (x, self._score(each.row)) for at, each in callers.items() if (x := taken(each.row)) is not None}
        if not points:
            return None
        families = _effort_families({at: self.results.entries[callers[at].key].player for at in points})
        chart = charts.trade_off_chart(points, label, self.metric.score.label, self.metric.score.format, families)
        notes = ["A line joins the reasoning efforts of one model."] if families else []
        if unknown := [row.display_name for row in self.callers if taken(row) is None]:
            notes.append(f"Not drawn, since the exact figure is not known: {listed(unknown)}.")
        chart.note = " ".join(notes)
        return self._kept(chart, name)

    @cached_property
    def cost_chart(self) -> Chart | None:
        is_cheap = all((row.cost_per_match_usd or 0) < _CENT for row in self.callers)
        count, unit = (1000, self.words.count(1000)) if is_cheap else (1, self.words.match)
        return self._against("cost", f"cost per {unit} ($)", lambda row: _times(row.cost_per_match_usd, count))

    @cached_property
    def tokens_chart(self) -> Chart | None:
        label = f"output tokens per {self.words.match}"
        return self._against("tokens", label, lambda row: _times(row.output_tokens, 1 / (row.matches + row.unfinished)))

    @cached_property
    def latency_chart(self) -> Chart | None:
        return self._against("latency", "median latency (s)", lambda row: _times(row.median_latency_ms, 0.001))


class GameBoardView(BoardView):
    """It shows one game with one set of options. An exam has a `paper`, and matches have a `catalogue`."""

    def __init__(self, board: GameBoard, reader: RunReader, table_seeds: Container[str]) -> None:
        self.pool = pool = board.pool
        game = pool.game
        group = game.game.title if isinstance(game, Exam) else game.title
        super().__init__(board, addresses.board_name(game.name, pool.key), group)
        self.parts = [self]
        self.paper = Paper(board, self.name, reader) if isinstance(game, Exam) else None
        self.catalogue = None if self.paper else Catalogue(pool, table_seeds)
        self._exhibits: dict[str, list[Exhibit]] | None = None
        self._shown: dict[tuple[str, int], Shown] = {}

    @property
    def extent(self) -> str:
        parts, done = [plural(len(self.results.entries), "player")], self.results.progress
        if self.paper:
            return " · ".join([*parts, _questions([self.paper])])
        counted = len(self.pool.matches)
        parts.append(f"{counted:,} of " * (counted < done.planned) + plural(done.planned, "match", "matches"))
        seeds = len({match.spec.seed for match in self.pool.matches})
        return " · ".join(parts if self.pool.imported else [*parts, plural(seeds, "seed")])

    def _exhibits_of(self, player_key: str, reader: RunReader) -> list[Exhibit]:
        game = self.pool.game
        specs = {match.spec.id: match.spec for match, _ in self.results.estimator.seats[player_key]}
        details = [
            (spec.id, seat.detail)
            for spec in specs.values()
            for player, seat in zip(spec.players, match_score(reader, game, spec.id).seats, strict=True)
            if player.key == player_key
        ]
        return game.scoring.exhibits(details)

    def exhibits(self, standing: Standing, reader: RunReader, most: int | None = None) -> list[Shown]:
        if self._exhibits is None:
            self._exhibits = {key: self._exhibits_of(key, reader) for key in self.results.rows}
        own, everyones = self._exhibits[standing.key][:most], [one for each in self._exhibits.values() for one in each]
        for place, exhibit in enumerate(own):
            if (standing.key, place) not in self._shown:
                self._shown[standing.key, place] = made = shown(exhibit, everyones)
                if made.chart:
                    self._kept(made.chart, f"{addresses.label_name(standing.row.player)}-{place + 1}")
        return [self._shown[standing.key, place] for place in range(len(own))]


class OverallBoardView(BoardView):
    """It shows an exam's games together."""

    def __init__(self, overall: OverallBoard, boards: Sequence[GameBoardView]) -> None:
        super().__init__(overall, addresses.board_name(overall.game, overall.title), "Overall")
        self.parts = [view for view in boards if any(view.results is board for board in overall.boards)]

    @property
    def extent(self) -> str:
        questions = _questions([part.paper for part in self.parts if part.paper])
        return " · ".join([plural(len(self.standings), "player"), plural(len(self.parts), "game"), questions])
