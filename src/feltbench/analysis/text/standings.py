"""The standings are a board's main table: each player's rank, score and interval, with a few figures beside them."""

import re
from collections.abc import Callable

from feltbench.analysis import formatting as text
from feltbench.analysis.boards.leaderboard import Board, GameBoard, OverallBoard, Row
from feltbench.analysis.text.table import Cell, Columns, Heading, TextTable, tabulate
from feltbench.core.exam.scoring import MASTERY
from feltbench.core.scoring import Stat


def named_rows(board: Board) -> list[tuple[str, Row]]:
    return [(row.display_name, row) for row in board.rows.values()]


def callers(board: Board) -> list[Row]:
    """Return the rows of the players that were asked in text and are not people."""
    return [row for key, row in board.rows.items() if row.calls and board.entries[key].player.kind != "human"]


def stat_columns(board: Board, headline: bool) -> Columns[Row]:
    """Return a column for each of the game's own statistics that some player has a value for."""

    def column(stat: Stat) -> Callable[[Row], str]:
        return lambda row: text.figure(stat.format, row.stats[stat.name])

    return {
        Heading(f"stat:{stat.name}", text.capital(stat.label)): column(stat)
        for stat in board.metric.stats
        if stat.headline == headline
        and not stat.stage
        and any(row.stats[stat.name] is not None for row in board.rows.values())
    }


def _against_winnings(board: Board) -> Columns[Row]:
    metric, ranked = board.metric, [row.raw for row in board.rows.values() if row.rank]

    def place(row: Row) -> str:
        return str(1 + sum(raw > row.raw for raw in ranked)) if row.rank else text.NOT_APPLICABLE

    columns: Columns[Row] = {Heading("raw", "Raw"): lambda row: text.figure(metric.raw.format, row.raw)}
    if metric.ranked:
        columns[Heading("raw_place", "Place by raw")] = place
    return columns


def _by_game(board: OverallBoard) -> Columns[Row]:
    def column(exam: GameBoard) -> Callable[[Row], str]:
        scores = {row.player: row.score for row in exam.rows.values()}
        return lambda row: text.figure(exam.metric.score.format, scores.get(row.player))

    return {
        Heading(f"game:{exam.pool.key}", re.sub(r"( advanced)? exam", "", exam.title, count=1)): column(exam)
        for exam in board.boards
    }


def _conditions(row: Row) -> str:
    """Name whatever was added to a player's prompts, since its score may owe something to that."""
    return ", ".join(name for name in ("instructions", "template") if row.settings.get(name)) or text.NOT_APPLICABLE


def _days(row: Row) -> str:
    days = dict.fromkeys(filter(None, (row.first_answered, row.last_answered)))
    return " to ".join(days) or text.NOT_APPLICABLE


def _evidence(board: Board) -> Columns[Row]:
    rows, planned = board.rows.values(), {entry.label: entry.completion.planned for entry in board.entries.values()}

    def count(row: Row) -> Cell | str:
        if row.matches < planned[row.player]:
            return Cell(f"{row.matches // row.samples:,} of {planned[row.player] // row.samples:,}", tone="flagged")
        return text.count(row.questions or row.matches)

    columns: Columns[Row] = {Heading("matches", text.capital(board.words.matches)): count}
    if any(row.samples > 1 for row in rows):
        columns[Heading("samples", "Samples")] = lambda row: text.count(row.samples)
        columns[Heading("agreement", "Agreement")] = lambda row: text.figure("{:.1%}", row.agreement)
    if any(_conditions(row) != text.NOT_APPLICABLE for row in rows):
        columns[Heading("conditions", "Own prompt")] = _conditions
    return columns


def standings(board: Board, with_cost: bool = False) -> TextTable | None:
    """Return the leaderboard itself, with its lines in the order of `board.rows`."""
    metric, words = board.metric, board.words
    columns: Columns[Row] = {
        Heading("rank", "Rank"): lambda row: row.place,
        Heading("score", text.capital(words.score)): lambda row: text.figure(
            metric.score.format, metric.shown(row.score)
        ),
        Heading("interval", "95% interval"): lambda row: text.span(
            metric.score.format, *map(metric.shown, (row.low, row.high))
        ),
    }
    if not board.is_exam:
        columns |= _against_winnings(board)
    columns |= _by_game(board) if isinstance(board, OverallBoard) else stat_columns(board, headline=True)
    if metric.name == MASTERY and isinstance(board, GameBoard):
        columns[Heading("loss", text.capital(metric.raw.label))] = lambda row: text.figure(metric.raw.format, row.loss)
    columns |= _evidence(board)
    if any(row.last_answered for row in board.rows.values()):
        columns[Heading("dates", "Date")] = _days
    if (with_cost or isinstance(board, OverallBoard)) and callers(board):
        columns[Heading("cost", "Cost")] = lambda row: row.cost
    note = words.scale or f"Score: {metric.score.label}. Raw, with the luck left in: {metric.raw.label}."
    return tabulate(board.title, named_rows(board), columns, note=note)
