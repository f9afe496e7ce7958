"""Leaderboards in the terminal."""

import textwrap
from pathlib import Path

from feltbench.analysis.boards.leaderboard import Overall, Ranking, load_results
from feltbench.analysis.formatting import plural
from feltbench.analysis.text import tables
from feltbench.analysis.text.tables import Table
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
            left=heading in tables.IN_WORDS,
        )
        for place, heading in enumerate(table.headings)
    ]
    ranks = [columns.pop(0)] if table.headings[0] == "Rank" else []
    print_table([*ranks, Column(table.corner, [name for name, _ in table.rows], left=True)], columns)
    for line in table.legend:
        print_line(line, "dim")


def print_board(board: Ranking, brief: bool = False) -> None:
    """With `brief`, only the standings and the notes."""
    print_line(board.title, "bold")
    if standings := tables.standings(board):
        _print(standings)
    shown = {} if brief else tables.details(board)
    if isinstance(board, Overall):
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


def print_overall(folder: Path) -> None:
    with read_run(folder) as reader:
        for board in load_results(reader).overall:
            print_board(board, brief=True)


def print_boards(folder: Path, brief: bool = False) -> None:
    """Every board of a run, and what the run cost."""
    with read_run(folder) as reader:
        results = load_results(reader)
    for board in results.rankings:
        print_board(board, brief)
    if not results.boards:
        print_line("No match has been played yet.")
    for title, matches in results.not_begun.items():
        print_line(f"{title} has not begun: {matches:,} planned, and none started.")
    if (totals := results.totals).calls:
        print_line(f"In all: {plural(totals.calls, 'call')}, cost {totals.cost}.")
