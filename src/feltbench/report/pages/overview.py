"""The run as a whole: its totals, what it still lacks, where it came from, and each player across games."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from feltbench.analysis.boards.leaderboard import Ranking, Results
from feltbench.analysis.boards.notes import matches_text
from feltbench.analysis.boards.spending import Spending
from feltbench.analysis.formatting import dollars, listed
from feltbench.report.pages.board import BoardView, Standing


class Across(NamedTuple):
    name: str
    standings: list[Standing | None]
    """By board."""
    cost: str


class Gap(NamedTuple):
    """What one board lacks. `page` is None for a game that has not begun."""

    title: str
    page: str | None
    lines: list[str]


def totals(results: Results) -> dict[str, str]:
    whole, exams = results.totals, [board.is_exam for board in results.boards]
    planned = sum(board.progress.planned for board in results.boards) + sum(results.not_begun.values())
    noun = "Answers" if all(exams) else "Matches and answers" if any(exams) else "Matches"
    return {
        "Players": f"{whole.players:,}",
        noun: f"{whole.matches:,}" + (f" of {planned:,}" if whole.matches < planned else ""),
        **({} if all(exams) else {"Decisions": f"{whole.decisions:,}"}),
        **({"Calls": f"{whole.calls:,}"} if whole.calls else {}),
        "Cost": whole.cost,
    }


def is_unfinished(results: Results) -> bool:
    return bool(results.totals.unfinished or results.totals.not_started)


def _lacking(board: Ranking) -> Iterator[str]:
    done = board.progress
    counts = {"unanswered" if board.is_exam else "unfinished": done.unfinished, "never started": done.not_started}
    if parts := [f"{number:,} {what}" for what, number in counts.items() if number]:
        yield f"Of {matches_text(done.planned, board.is_exam)}: {listed(parts)}."
    behind = [
        f"{entry.display_name} ({entry.completion.finished:,} of {entry.completion.planned:,})"
        for entry in board.entries.values()
        if entry.completion.finished < entry.completion.planned
    ]
    if behind:
        yield f"Not finished: {listed(behind)}."
    for name, reason in board.unranked.items():
        yield f"{name} is not ranked: {reason}."


def gaps(results: Results, boards: Sequence[BoardView]) -> list[Gap]:
    """Who is unfinished or unranked, and why."""
    begun = [Gap(board.title, board.page, list(_lacking(board.ranking))) for board in boards]
    waiting = [
        Gap(title, None, [f"{count:,} planned, and none started."]) for title, count in results.not_begun.items()
    ]
    return [gap for gap in (*begun, *waiting) if gap.lines]


def across_games(boards: Sequence[BoardView]) -> list[Across]:
    """The players on more than one board, by their mean rank."""
    found: dict[str, dict[str, Standing]] = defaultdict(dict)
    for board in boards:
        for standing in board.standings:
            found[standing.key][board.name] = standing

    def mean_rank(key: str) -> float:
        return fmean([each.row.rank for each in found[key].values() if each.row.rank] or [len(found) + 1])

    def cost(key: str) -> str:
        entered = [board.ranking for board in boards if key in board.ranking.entries]
        if any(each.spec.imported for each in entered):
            return dollars(None)
        return Spending.total(each.entries[key].spent for each in entered).cost

    return [
        Across(next(iter(found[key].values())).row.display_name, [found[key].get(b.name) for b in boards], cost(key))
        for key in sorted(found, key=mean_rank)
        if len(found[key]) > 1
    ]
