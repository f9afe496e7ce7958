"""One board as its pages show it. Whatever is slow is made when a page first asks for it."""

from bisect import bisect_right
from collections.abc import Callable, Container
from typing import NamedTuple

from markupsafe import Markup

from feltbench.analysis import tables
from feltbench.analysis.formatting import plural
from feltbench.analysis.leaderboard import Board, Row
from feltbench.analysis.pools import match_score
from feltbench.core.exhibits import Exhibit, Paths
from feltbench.report import addresses, charts
from feltbench.report.catalogue import Catalogue
from feltbench.report.charts import Interval
from feltbench.store.reader import RunReader

LOSS_STEPS = (0.01, 0.05, 0.15, 0.4)
"""Where a chart's cell turns the next shade darker. They are fixed, so that charts compare across reports."""

_MOST_NAMED = 3
_MOST_CHARTED = 40


class Standing(NamedTuple):
    key: str
    row: Row
    page: str
    bar: tuple[float, float, float]
    """The low end, the score and the high end, as percentages of the board's range."""

    @property
    def rank(self) -> str:
        return self.row.place


class Shown(NamedTuple):
    """An exhibit, with its chart if it needs one."""

    exhibit: Exhibit
    chart: Markup | None

    @property
    def kind(self) -> str:
        return type(self.exhibit).__name__.lower()


def shade(loss: float) -> int:
    """
    >>> shade(0), shade(0.001), shade(0.05), shade(1)
    (0, 1, 3, 5)
    """
    return 1 + bisect_right(LOSS_STEPS, loss) if loss > 0 else 0


def _skill(row: Row) -> Interval:
    return Interval(row.display_name, row.score, row.low, row.high)


class BoardView:
    def __init__(self, board: Board, table_seeds: Container[str]) -> None:
        self.board = board
        self.pool = pool = board.pool
        self.metric = pool.metric
        self.name = addresses.board_name(pool.game.name, pool.key)
        self.page = addresses.board_page(self.name)
        self.catalogue = Catalogue(pool, table_seeds)
        self.callers = tables.callers(board)
        self._exhibits: dict[str, list[Exhibit]] | None = None
        self._shown: dict[tuple[str, int], Shown] = {}
        start, end = charts.span([_skill(row) for row in board.rows.values()]) if board.rows else (0, 1)

        def place(value: float) -> float:
            return round(100 * (value - start) / (end - start), 2)

        self.standings = [
            Standing(
                key, row, addresses.player_page(self.name, key), (place(row.low), place(row.score), place(row.high))
            )
            for key, row in board.rows.items()
        ]

    @property
    def extent(self) -> str:
        seeds = len({match.spec.seed for match in self.pool.matches})
        parts = [plural(len(self.standings), "player"), plural(len(self.pool.matches), "match", "matches")]
        return " · ".join(parts if self.pool.imported else [*parts, plural(seeds, "seed")])

    @property
    def verdict(self) -> str:
        """The board in one sentence."""
        ranked = [row for row in self.board.rows.values() if row.rank]
        first = [row.display_name for row in ranked if row.rank == 1]
        if not self.standings:
            return "No match counts yet."
        if not self.metric.ranked:
            return "Profit here is luck, so players are listed and not ranked."
        if len(ranked) < 2:
            return "Too few players are ranked to compare them."
        if len(first) == len(ranked):
            return "No player is yet surely better than another."
        if len(first) == 1:
            return f"{first[0]} ranks first."
        if 1 < len(first) <= _MOST_NAMED:
            return f"{', '.join(first[:-1])} and {first[-1]} share first place."
        return f"{len(first)} players share first place."

    def skill_and_luck(self) -> tuple[Markup, Markup]:
        """On one range where the two share a unit, so that the widths of their intervals can be compared."""
        rows = list(self.board.rows.values())[:_MOST_CHARTED]
        skill = [_skill(row) for row in rows]
        luck = [Interval(row.display_name, row.raw, row.raw_low, row.raw_high) for row in rows]
        ranges = (skill, luck) if self.metric.rating else (skill + luck,) * 2
        score, raw = self.metric.score, self.metric.raw
        return (
            charts.interval_chart(skill, score.label, score.format, charts.SKILL, charts.span(ranges[0])),
            charts.interval_chart(luck, raw.label, raw.format, charts.LUCK, charts.span(ranges[1])),
        )

    def _against(self, label: str, taken: Callable[[Row], float | None]) -> Markup | None:
        points = [(x, _skill(row)) for row in self.callers if (x := taken(row)) is not None]
        scale = self.metric.score
        return charts.trade_off_chart(points, label, scale.label, scale.format) if points else None

    def against_cost(self) -> Markup | None:
        return self._against("cost per match ($)", lambda row: row.cost_per_match_usd)

    def against_latency(self) -> Markup | None:
        return self._against("median latency (s)", lambda row: row.median_latency_ms and row.median_latency_ms / 1000)

    def sheets(self) -> dict[str, tables.Table | None]:
        return tables.details(self.board)

    def _exhibits_of(self, player_key: str, reader: RunReader) -> list[Exhibit]:
        game = self.pool.game
        specs = {match.spec.id: match.spec for match, _ in self.board.estimator.seats[player_key]}
        details = [
            (spec.id, seat.detail)
            for spec in specs.values()
            for player, seat in zip(spec.players, match_score(reader, game, spec.id).seats, strict=True)
            if player.key == player_key
        ]
        return game.scoring.exhibits(details)

    def exhibits(self, player_key: str, reader: RunReader, most: int | None = None) -> list[Shown]:
        if self._exhibits is None:
            self._exhibits = {key: self._exhibits_of(key, reader) for key in self.board.rows}
        everyone = self._exhibits
        shown = []
        for place, exhibit in enumerate(everyone[player_key][:most]):
            if (player_key, place) not in self._shown:
                alike = [each for exhibits in everyone.values() for each in exhibits if isinstance(each, Paths)]
                chart = _paths_chart(exhibit, alike) if isinstance(exhibit, Paths) else None
                self._shown[player_key, place] = Shown(exhibit, chart)
            shown.append(self._shown[player_key, place])
        return shown


def _paths_chart(paths: Paths, others: list[Paths]) -> Markup:
    lines = [line for other in others if other.y_label == paths.y_label for line in other.lines if line] or [(0,)]
    limits = charts.span([Interval("", line[0], min(line), max(line)) for line in lines])
    return charts.paths_chart(paths, limits, max(map(len, lines)) - 1)
