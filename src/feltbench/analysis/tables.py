"""A board's figures as tables of text, which the terminal prints and the report draws."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias, get_args

from feltbench.analysis import formatting as text
from feltbench.analysis.leaderboard import Board, Row
from feltbench.core.records import Failure
from feltbench.core.scoring import Stat


class Cell(NamedTuple):
    """A figure, with any interval or count that goes under it in `small`."""

    text: str
    small: str = ""
    tone: str = ""
    """`ahead`, `behind`, `flagged` or `faint`."""


class Table(NamedTuple):
    """Each row is a name, then a cell under each heading. `corner` is the heading of the names."""

    title: str
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]
    corner: str = "Player"
    note: str = ""


Columns: TypeAlias = Mapping[str, Callable[[Row], str]]


def _cell(figure: str) -> Cell:
    return Cell(figure, tone="faint" if figure in ("0", text.NOT_APPLICABLE) else "")


def _by_player(title: str, rows: Iterable[Row], columns: Columns, note: str = "") -> Table | None:
    lines = [(row.display_name, [_cell(column(row)) for column in columns.values()]) for row in rows]
    return Table(title, list(columns), lines, note=note) if lines and columns else None


def _stat_columns(board: Board, headline: bool) -> Columns:
    """Less those that nobody has a value for."""

    def column(stat: Stat) -> Callable[[Row], str]:
        return lambda row: text.figure(stat.format, row.stats[stat.name])

    return {
        text.capital(stat.label): column(stat)
        for stat in board.pool.metric.stats
        if stat.headline == headline and any(row.stats[stat.name] is not None for row in board.rows.values())
    }


def callers(board: Board) -> list[Row]:
    """The players that were asked in text and were not people."""
    return [row for key, row in board.rows.items() if row.calls and board.pool.players[key].kind != "human"]


def cost_per_match(row: Row) -> float | None:
    return None if row.cost_usd is None else row.cost_usd / row.matches


def standings(board: Board) -> Table | None:
    """The leaderboard itself, in the order of `board.rows`. Its first column is the rank."""
    metric, rows = board.pool.metric, board.rows.values()
    ranked = [row.raw for row in rows if row.rank]
    columns: dict[str, Callable[[Row], str]] = {
        "Rank": lambda row: text.rank_text(row.rank, row.tied),
        "Score": lambda row: text.figure(metric.score.format, row.score),
        "95% interval": lambda row: text.span(metric.score.format, row.low, row.high),
        "Raw": lambda row: text.figure(metric.raw.format, row.raw),
    }
    if metric.ranked:
        columns["Place by raw"] = lambda row: text.rank_text(
            row.rank and 1 + sum(raw > row.raw for raw in ranked), tied=False
        )
    note = f"Score: {metric.score.label}. Raw, with the luck left in: {metric.raw.label}."
    return _by_player(board.pool.title, rows, {**columns, **_stat_columns(board, headline=True)}, note)


def style(board: Board) -> Table | None:
    """The game's own statistics that are not in the standings."""
    return _by_player("How they played", board.rows.values(), _stat_columns(board, headline=False))


def head_to_head(board: Board) -> Table | None:
    """Each row's result against each column."""
    scale = board.estimator.head_to_head_scale
    met = [row for row in board.rows.values() if row.head_to_head]

    def meeting(row: Row, other: Row) -> Cell:
        if other.player not in row.head_to_head or row.player not in other.head_to_head:
            return Cell("", tone="faint")
        (value, low, high), (_, their_low, their_high) = row.head_to_head[other.player], other.head_to_head[row.player]
        mark, tone = ("▲ ", "ahead") if low > their_high else ("▼ ", "behind") if high < their_low else ("", "")
        return Cell(mark + text.figure(scale.format, value), text.span(scale.format, low, high), tone)

    lines = [(row.display_name, [meeting(row, other) for other in met]) for row in met]
    note = (
        f"Each row's {scale.label} at the tables where it met the column's player. "
        "▲ and ▼ mark a pair whose 95% intervals do not overlap."
    )
    return Table("Head to head", [other.display_name for other in met], lines, note=note) if met else None


def spending(board: Board) -> Table | None:
    """How much each player played, and what its calls took."""
    rows = board.rows.values()
    columns: dict[str, Callable[[Row], str]] = {
        "Matches": lambda row: text.count(row.matches),
        "Decisions": lambda row: text.count(row.decisions),
    }
    if any(row.calls for row in rows):
        columns |= {
            "Fallback rate": lambda row: text.share(row.fallback_rate),
            "Calls": lambda row: text.count(row.calls),
            "Median latency": lambda row: text.duration(row.median_latency_ms),
            "Cost per match": lambda row: text.dollars(cost_per_match(row)),
            "Tokens in": lambda row: text.count(row.input_tokens),
            "Tokens out": lambda row: text.count(row.output_tokens),
        }
        if any(row.cached_tokens for row in rows):
            columns["Cached, of in"] = lambda row: text.count(row.cached_tokens)
        if any(row.reasoning_tokens for row in rows):
            columns["Reasoning, of out"] = lambda row: text.count(row.reasoning_tokens)
        columns["Cost"] = lambda row: text.dollars(row.cost_usd)
    return _by_player("Play and cost", rows, columns)


def failures(board: Board) -> Table | None:
    """Replies that gave no move, by class."""

    def of_class(name: str) -> Callable[[Row], str]:
        return lambda row: text.count(row.failures.get(name, 0))

    columns = {
        **{text.capital(name): of_class(name) for name in get_args(Failure)},
        "Share of replies": lambda row: text.share(sum(row.failures.values()) / row.calls),
    }
    return _by_player("Unusable replies", callers(board), columns)


def _by_kind(title: str, board: Board, counts: Callable[[Row], Mapping[str, int]]) -> Table | None:
    """A row for each kind, the commonest first, and a column for each player that has any."""
    rows = [row for row in board.rows.values() if counts(row)]
    totals = sum((Counter(counts(row)) for row in rows), Counter[str]())
    lines = [
        (text.capital(text.spoken(kind)), [_cell(text.count(counts(row).get(kind, 0))) for row in rows])
        for kind, _ in totals.most_common()
    ]
    return Table(title, [row.display_name for row in rows], lines, "Kind") if rows else None


def details(board: Board) -> dict[str, Table | None]:
    """Every table but the standings, by name and in reading order. One with nothing to show is None."""
    return {
        "style": style(board),
        "spending": spending(board),
        "head_to_head": head_to_head(board),
        "failures": failures(board),
        "illegal": _by_kind("Illegal moves", board, lambda row: row.illegal_moves),
        "faults": _by_kind("Provider faults", board, lambda row: row.faults),
    }
