"""A gate lets a new player replace an old one only on fresh evidence that it is no worse by more than a margin."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from feltbench.analysis.boards.leaderboard import Board, GameBoard, OverallBoard, load_results, overall_boards
from feltbench.analysis.boards.notes import why_no_score
from feltbench.analysis.comparisons.comparison import (
    Comparison,
    amount_of,
    check_request,
    compare_on,
    key_of,
    pairs_on,
    shared_evidence,
)
from feltbench.analysis.comparisons.freshness import LONGEST_BREAK_HOURS, stale_matches
from feltbench.analysis.formatting import figure
from feltbench.analysis.statistics.intervals import ALPHA, Estimate
from feltbench.analysis.statistics.skill import OVERALL
from feltbench.core.errors import InputError
from feltbench.core.exam.exam import STANDARD_PAPER
from feltbench.core.scoring import Metric
from feltbench.store.codec import to_json
from feltbench.store.reader import RunReader

# Only the lower end of an interval can let a worse player through. It is held to 3.5%, so that skew leaves it under 5%.
_ALPHA = 0.07
# Every game and their mean must pass, so each further game widens the margins, or equal players would often fail one.
_WIDER_IN_A_GAME, _WIDER_OVERALL = 1 / 6, 1 / 10
_IF_UNCHANGED = "If the model has not changed since it answered, add --reuse-answers."


@dataclass(frozen=True, slots=True)
class Gate:
    """A gate says whether a new player may replace an old one. `reasons` has a sentence for each way that it fails."""

    passed: bool
    worse: bool
    """The new player is surely worse. A gate that fails without this lacks evidence."""
    reasons: Sequence[str]
    comparisons: Sequence[Comparison]
    bounds: Sequence[str]
    """For each board that passes, a sentence says how much worse the new player could still be."""


class Finding(NamedTuple):
    """This says whether the new player passes on one board, and if not, whether it is surely worse there."""

    passed: bool
    worse: bool


def default_margin(metric: Metric, games: int = 1, is_overall: bool = False) -> float:
    """Return the margin of one of so many games that are judged together, or that of their mean."""
    if metric.gate_margin is None:
        return metric.margin
    widened = metric.gate_margin * (1 + (games - 1) * (_WIDER_OVERALL if is_overall else _WIDER_IN_A_GAME))
    # The error of a mean falls with the square root of the number of games.
    return float(round(widened / math.sqrt(games) if is_overall else widened))


def _most_worse(gap: Estimate, watched: bool) -> float:
    return -gap.interval(_ALPHA, watched)[0]


def judge(gap: Estimate, margin: float, negligible: float, boards: int, watched: bool = False) -> Finding:
    """Judge the new player's score less the old one's, on one of so many `boards`.

    It passes if it is surely within `margin`, unless it has surely fallen, and by more than what is `negligible`. That
    is less than a default margin, which must be wide enough for noisy players and would hide the fall of a steady one.
    """
    worse = gap.sign(ALPHA / boards, watched) < 0 and gap.value < -negligible
    return Finding(not worse and _most_worse(gap, watched) <= margin, worse)


def _test_of(board: GameBoard) -> tuple[str, str, str]:
    """Name what a board tests. Any version of it will do as evidence, and so will any private paper for another."""
    options = board.pool.game.options.model_dump(mode="json")
    if board.is_exam:
        options["paper"] = options["paper"] == STANDARD_PAPER
    return board.game, board.metric.name, to_json(options)


def _why_unfit(board: Board, key: str) -> str | None:
    entry = board.entries[key]
    if key not in board.estimator.players:
        return f"{entry.label} has no score, since {why_no_score(entry, board.words)}"
    if why := board.estimator.doubt(key):
        return f"{entry.label} cannot be judged, since {why}"
    if (done := entry.completion).finished < done.planned:
        return f"{entry.label} has {board.words.finished} only {done.finished:,} of {board.words.count(done.planned)}"
    return None


def _fresh(reader: RunReader, board: GameBoard, key: str) -> GameBoard:
    # A bot plays as its source says, whatever it is called.
    return board if board.entries[key].player.kind == "bot" else board.without(stale_matches(reader, key))


def _shortfalls(board: GameBoard, whole: GameBoard, new: str, old: str) -> Iterator[str]:
    """Say why a board cannot be judged. It holds those of the `whole` board's answers that are fresh."""
    names = [name for name in (new, old) if not key_of(board, name)]
    keys = [key for name in (new, old) if (key := key_of(board, name))]
    if names:
        has = new if names == [old] else old
        yield f"{names[0]} has no results here, where {has} has. To judge only one game, give --game"
    elif reasons := [why for key in keys if (why := _why_unfit(board, key))]:
        yield from reasons
    elif whole.rows[keys[0]].seeds < whole.rows[keys[1]].seeds and (why := whole.estimator.too_little_play(keys[0])):
        yield f"{new} cannot be judged, since {why}"


def _evidence(
    reader: RunReader, boards: Sequence[GameBoard], new: str, old: str, reuse_answers: bool
) -> Iterator[GameBoard | str]:
    """Yield the boards to judge on, and a sentence for each piece of evidence that is lacking."""
    tests = defaultdict(list)
    for board in boards:
        if board.metric.ranked and (key_of(board, new) or key_of(board, old)):
            tests[_test_of(board)].append(board)
    for alike in tests.values():
        sat = {board: key for board in alike if (key := key_of(board, new))}
        fresh = {board: board if reuse_answers else _fresh(reader, board, key) for board, key in sat.items()}
        stale = [board for board, key in sat.items() if key in board.rows and key not in fresh[board].estimator.players]
        if stale and len(stale) == len(sat):
            yield (
                f"{stale[-1].title}: the answers of {new} are not fresh. The last command that named it took them from "
                f"the folder, or they are over {LONGEST_BREAK_HOURS} hours old. Give each new model a new name or "
                f"folder. {_IF_UNCHANGED}"
            )
        for whole in [board for board in sat if board not in stale] if sat else alike[-1:]:
            board = fresh.get(whole, whole)
            lacking = [f"{board.title}: {why}." for why in _shortfalls(board, whole, new, old)]
            yield from lacking
            if not lacking:
                yield board


def _finding_text(board: Board, keys: tuple[str, str], found: Comparison, gap: Estimate, finding: Finding) -> str:
    template, watched = board.metric.score.format.replace("+", ""), board.estimator.watched
    if finding.worse:
        size = f"{figure(template, -found.difference)} ({board.metric.score.label})"
        return f"{found.a} is worse than {found.b} by {size}, and surely by over {figure(template, -found.high)}."
    most = _most_worse(gap, watched)
    bound = f"may be worse than {found.b} by up to {figure(template, most)}" if most > 0 else "is no worse"
    shown = f"{shared_evidence(board, *keys, gap)}, {found.a} {bound}, and the margin is {found.margin:g}."
    if finding.passed:
        return f"on {shown}"
    seeds = gap.seeds_to_resolve(abs(found.margin + gap.value), watched, at_least=gap.seeds + 1)
    enough = f" About {amount_of(board, keys[0], seeds)} in all, for both players, should decide it." if seeds else ""
    return f"there is too little evidence. On {shown}{enough}"


def gate(
    reader: RunReader,
    new: str,
    old: str,
    game: str | None = None,
    margin: float | None = None,
    reuse_answers: bool = False,
) -> Gate:
    """Pass `new` only if it is surely within the margin of `old`, at everything that either of them has played."""
    results = load_results(reader)
    check_request(results.boards, new, old, game, margin)
    game = game and game.lower()
    chosen = [
        board for board in results.game_boards if (board.is_exam if game == OVERALL else game in (None, board.game))
    ]
    evidence = list(_evidence(reader, chosen, new, old, reuse_answers))
    reasons = [each for each in evidence if isinstance(each, str)]
    boards = [each for each in evidence if isinstance(each, GameBoard)]
    pairs = list(pairs_on([*(() if game == OVERALL else boards), *overall_boards(boards)], new, old))
    if not pairs and not reasons:
        raise InputError(f"There is nothing to judge, since {new} and {old} share no board that is ranked.")

    overall = [board for board, _, _ in pairs if isinstance(board, OverallBoard)]
    games = {board: len(whole.boards) for whole in overall for board in (whole, *whole.boards)}
    comparisons, bounds, worse = [], list[str](), False
    for board, first, second in pairs:
        keys, metric = (first, second), board.metric
        usual = default_margin(metric, games.get(board, 1), board in overall)
        allowed, negligible = (usual, metric.margin) if margin is None else (margin, margin)
        gap = board.estimator.difference(*keys)
        finding = judge(gap, allowed, negligible, len(pairs), board.estimator.watched)
        comparisons.append(found := compare_on(board, *keys, allowed))
        worse |= finding.worse
        text = f"{board.title}: {_finding_text(board, keys, found, gap, finding)}"
        (bounds if finding.passed else reasons).append(text)
    if not worse and len(bounds) < len(pairs) and any(board not in chosen for board in boards):
        reasons.append(f"The earlier answers of {new} were left out, since they are not fresh. {_IF_UNCHANGED}")
    return Gate(not reasons, worse, reasons, comparisons, bounds)
