"""This module prints leaderboards in the terminal."""

import textwrap
from pathlib import Path

from feltbench.analysis.boards.leaderboard import Board, OverallBoard, load_results
from feltbench.analysis.formatting import plural
from feltbench.analysis.text import tables
from feltbench.analysis.text.standings import standings
from feltbench.analysis.text.table import TextTable
from feltbench.cli.output import Column, print_line, print_table
from feltbench.store.reader import read_run

_MOST_OPPONENTS_SHOWN = 16
_HEADING_WIDTH = 12


def _print(table: TextTable) -> None:
    if table.note:
        print_line(table.note, "dim")
    columns = {
        heading.key: Column(
            textwrap.fill(heading.text, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False),
            [line.cells[heading.key].text for line in table.lines],
            left=heading.in_words,
        )
        for heading in table.headings
    }
    ranks = [columns.pop("rank")] if "rank" in columns else []
    names = Column(table.corner, [line.name for line in table.lines], left=True)
    print_table([*ranks, names], list(columns.values()))
    for line in table.legend:
        print_line(line, "dim")


def print_board(board: Board, brief: bool = False) -> None:
    """Print a board's tables and notes. With `brief`, the standings are its only table."""
    print_line(board.title, "bold")
    if main := standings(board):
        _print(main)
    shown = {} if brief else tables.details(board)
    if isinstance(board, OverallBoard):
        # The rest only adds up what the games' boards have just shown.
        shown = {name: table for name, table in shown.items() if name in ("wordings", "orderings")}
    if not board.spent.failures:
        shown.pop("failures", None)
    if len(board.rows) > _MOST_OPPONENTS_SHOWN:
        shown.pop("head_to_head", None)
    for table in filter(None, shown.values()):
        print_line(table.title)
        _print(table)
    for note in board.notes:
        print_line(note, "dim")
    print_line()


def print_headlines(folder: Path) -> None:
    """Print one board for each score that exams give: the overall one, where there is one."""
    with read_run(folder) as reader:
        results = load_results(reader)
    by_metric = {board.metric.name: board for board in (*results.game_boards, *results.overall_boards) if board.is_exam}
    for board in by_metric.values():
        print_board(board, brief=True)


def print_boards(folder: Path, brief: bool = False) -> None:
    """Print every board of a run, and what the run cost."""
    with read_run(folder) as reader:
        results = load_results(reader)
    for board in results.boards:
        print_board(board, brief)
    if not results.game_boards:
        print_line("No match has been played yet.")
    for title, matches in results.not_begun.items():
        print_line(f"{title} has not begun: {matches:,} planned, and none started.")
    if (totals := results.totals).calls:
        print_line(f"In all: {plural(totals.calls, 'call')}, cost {totals.cost}.")
