"""Leaderboards in the terminal."""

import textwrap
from pathlib import Path

from feltbench.analysis import tables
from feltbench.analysis.leaderboard import Board, load_boards
from feltbench.analysis.tables import Table
from feltbench.cli.output import Column, print_line, print_table
from feltbench.store.reader import read_run

_MOST_OPPONENTS_SHOWN = 16
_HEADING_WIDTH = 12


def _print(table: Table) -> None:
    if table.note:
        print_line(table.note, "dim")
    columns = [
        Column(
            textwrap.fill(heading, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False),
            [cells[place].text for _, cells in table.rows],
        )
        for place, heading in enumerate(table.headings)
    ]
    ranks = [columns.pop(0)] if table.headings[0] == "Rank" else []
    print_table([*ranks, Column(table.corner, [name for name, _ in table.rows], left=True)], columns)


def print_board(board: Board, brief: bool = False) -> None:
    """With `brief`, only the standings and the notes."""
    print_line(board.pool.title, "bold")
    if standings := tables.standings(board):
        _print(standings)
    shown = {} if brief else tables.details(board)
    if not any(row.failures for row in board.rows.values()):
        shown.pop("failures", None)
    if len(board.rows) > _MOST_OPPONENTS_SHOWN:
        shown.pop("head_to_head", None)
    for table in filter(None, shown.values()):
        print_line(table.title)
        _print(table)
    for note in board.notes:
        print_line(note, "dim")
    print_line()


def print_boards(folder: Path, brief: bool = False) -> None:
    """Every board of a run."""
    with read_run(folder) as reader:
        boards = load_boards(reader)
    for board in boards:
        print_board(board, brief)
    if not boards:
        print_line("No match has been played yet.")
