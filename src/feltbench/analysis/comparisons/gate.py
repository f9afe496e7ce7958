"""A gate for a release: whether a new player may replace an old one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from feltbench.analysis.boards.leaderboard import Board, OverallBoard
from feltbench.analysis.boards.notes import why_no_score
from feltbench.analysis.comparisons.comparison import Comparison, boards_with, comparisons_on, nothing_shared
from feltbench.analysis.formatting import figure


@dataclass(frozen=True, slots=True)
class Gate:
    """`reasons` has a sentence for each way in which the new player fails."""

    passed: bool
    reasons: Sequence[str]
    comparisons: Sequence[Comparison]


def _why_unfit(board: Board, key: str) -> str | None:
    entry = board.entries[key]
    done = entry.completion
    if key not in board.rows:
        return f"{entry.label} is unfinished: {why_no_score(entry, board.words)}"
    if why := board.estimator.doubt(key) or board.estimator.too_little_play(key):
        return f"{entry.label} is not ranked: {why}"
    if done.held_up or done.not_started:
        return f"{entry.label} is unfinished, with {done.finished:,} of {board.words.count(done.planned)} done"
    return None


def _unfit(boards: Sequence[tuple[Board, str | None, str | None]]) -> Iterator[str]:
    by_game = [(board, new) for board, new, _ in boards if not isinstance(board, OverallBoard)]
    # What is wrong overall is mostly wrong in one of the games, and is said there.
    judged = by_game or [(board, new) for board, new, _ in boards]
    reasons = [f"{board.title}: {why}." for board, new in judged if new and (why := _why_unfit(board, new))]
    yield from reasons
    for board, new, old in () if reasons else boards:
        rows = [board.rows.get(key or "") for key in (new, old)]
        if isinstance(board, OverallBoard) and rows[0] and rows[1] and rows[1].rank and not rows[0].rank:
            yield f"{board.title}: {rows[0].player} is not ranked: {rows[0].why_unranked}."


def _worse(board: Board, found: Comparison) -> str:
    template = board.metric.score.format.replace("+", "")
    return (
        f"{board.title}: {found.a} is worse than {found.b} by {figure(template, -found.difference)} "
        f"({board.metric.score.label}), and surely by over {figure(template, -found.high)}; "
        f"the margin is {found.margin:g}."
    )


def gate(boards: Sequence[Board], new: str, old: str, game: str | None = None, margin: float | None = None) -> Gate:
    """It fails if, on any board, `new` is surely worse than `old` by more than the margin, unranked or unfinished."""
    chosen = boards_with(boards, new, old, game)
    compared = list(comparisons_on(chosen, margin))
    reasons = [
        *_unfit(chosen),
        *(_worse(board, found) for board, found in compared if board.metric.ranked and found.high < -found.margin),
    ]
    if not compared and not reasons:
        raise nothing_shared(new, old)
    return Gate(not reasons, reasons, [found for _, found in compared])
