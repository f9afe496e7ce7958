"""The overview shows a run's boards and totals, what it still lacks, and each player across games."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from feltbench.analysis.boards.leaderboard import Board, Results
from feltbench.analysis.boards.spending import Spending
from feltbench.analysis.formatting import capital, listed
from feltbench.report.pages.board import KINDS, BoardView, GameBoardView, Kind, Standing


class Across(NamedTuple):
    name: str
    standings: list[Standing | None]
    """There is one for each board, or None where the player is not on it."""
    cost: str


class Gap(NamedTuple):
    """The lines say what one board lacks. `page` is None for a game that has not begun."""

    title: str
    page: str | None
    lines: list[str]


class BoardGroup(NamedTuple):
    """These are the boards of one kind. The `leading` ones are shown in full, and the others in brief."""

    kind: Kind
    leading: Sequence[BoardView]
    others: Sequence[GameBoardView]


def sections(overall: Sequence[BoardView], boards: Sequence[GameBoardView]) -> list[BoardGroup]:
    """An exam leads with its overall boards, or else with its only board."""
    found = []
    for kind in KINDS:
        own = [board for board in boards if board.kind is kind]
        exams: list[BoardView] = [board for board in own if board.paper and board.standings]
        leading = [board for board in overall if board.kind is kind] or (exams if len(exams) == 1 else [])
        if own:
            found.append(BoardGroup(kind, leading, [board for board in own if board not in leading]))
    return found


def totals(results: Results) -> dict[str, str]:
    whole, nouns = results.totals, sorted({board.words.played for board in results.game_boards}, reverse=True)
    planned = sum(board.progress.planned for board in results.game_boards) + sum(results.not_begun.values())
    return {
        "Players": f"{whole.players:,}",
        capital(listed(nouns)): f"{whole.matches:,}" + (f" of {planned:,}" if whole.matches < planned else ""),
        **({"Decisions": f"{whole.decisions:,}"} if whole.decisions > whole.matches else {}),
        **({"Calls": f"{whole.calls:,}"} if whole.calls else {}),
        "Cost": whole.cost,
    }


def is_unfinished(results: Results) -> bool:
    return bool(results.totals.unfinished or results.totals.not_started)


def _lacking(board: Board) -> Iterator[str]:
    done = board.progress
    counts = {board.words.unfinished: done.unfinished, "not started": done.not_started}
    if parts := [f"{number:,} {what}" for what, number in counts.items() if number]:
        yield f"Of {board.words.count(done.planned)}: {listed(parts)}."
    behind = [
        f"{entry.display_name} ({entry.completion.finished:,} of {entry.completion.planned:,})"
        for entry in board.entries.values()
        if entry.completion.finished < entry.completion.planned
    ]
    if behind:
        yield f"Not finished: {listed(behind)}."
    for name, reason in board.unranked.items():
        yield f"{name} is not ranked: {reason}."


def gaps(results: Results, boards: Sequence[GameBoardView]) -> list[Gap]:
    """Say who is unfinished or unranked, and why."""
    begun = [Gap(board.title, board.page, list(_lacking(board.results))) for board in boards]
    waiting = [
        Gap(title, None, [f"{count:,} planned, and none started."]) for title, count in results.not_begun.items()
    ]
    return [gap for gap in (*begun, *waiting) if gap.lines]


def across_games(boards: Sequence[GameBoardView]) -> list[Across]:
    """Return the players that are on more than one board, in order of their mean rank."""
    found: dict[str, dict[str, Standing]] = defaultdict(dict)
    for board in boards:
        for standing in board.standings:
            found[standing.key][board.name] = standing

    def mean_rank(key: str) -> float:
        return fmean([each.row.rank for each in found[key].values() if each.row.rank] or [len(found) + 1])

    def cost(key: str) -> str:
        entered = [board.results for board in boards if key in board.results.entries]
        return Spending.total(each.entries[key].spent for each in entered).cost

    return [
        Across(next(iter(found[key].values())).row.display_name, [found[key].get(b.name) for b in boards], cost(key))
        for key in sorted(found, key=mean_rank)
        if len(found[key]) > 1
    ]
