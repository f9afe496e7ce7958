"""A comparison gives the difference between two players, whether it is settled, and what settling it would take."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from feltbench.analysis.boards.leaderboard import Board, OverallBoard, Row
from feltbench.analysis.formatting import dollars, figure, plural, span
from feltbench.analysis.statistics.habits import HabitGap, habit_gaps
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.core.errors import InputError, unknown_name


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """The `difference` is the score of `a` less that of `b`, with its 95% interval."""

    game: str
    title: str
    metric: str
    a: str
    b: str
    difference: float
    low: float
    high: float
    seeds: int
    paired: bool
    settled: bool
    better: str | None
    margin: float
    """A difference smaller than this is too small to matter."""
    more_seeds: int | None
    """About so many more seeds would settle an open comparison, or bring it within the margin."""
    more_questions: int | None
    """In an exam, that is about so many more questions for each game."""
    more_cost_usd: float | None
    habits: Mapping[str, HabitGap]
    summary: str
    """The summary gives the figures above in a sentence."""
    verdict: str


def _more_seeds(gap: Estimate, margin: float, anytime: bool) -> int | None:
    """Count the further seeds until the interval clears zero or fits inside the margin, whichever is nearer."""
    needed = gap.seeds_to_resolve(max(abs(gap.value), margin - abs(gap.value)), anytime, at_least=gap.seeds + 1)
    return needed and needed - gap.seeds


def _cost_of(seeds: int | None, rows: Sequence[Row]) -> float | None:
    costs = [cost * row.matches / row.seeds for row in rows if (cost := row.cost_per_match_usd) is not None]
    return seeds * sum(costs) if seeds and len(costs) == len(rows) else None


def questions_in(board: Board, player: str, seeds: int) -> int | None:
    """Return how many questions of each game so many seeds of an exam hold, or None for a board of matches."""
    row, games = board.rows[player], {match.spec.game for match, _ in board.estimator.seats[player]}
    return row.questions and math.ceil(seeds * row.questions / row.seeds / len(games))


def amount_of(board: Board, player: str, seeds: int, more: str = "") -> str:
    """Return so many seeds in the board's words, such as `200 questions a game`."""
    each = " a game" if isinstance(board, OverallBoard) else ""
    return f"{questions_in(board, player, seeds) or seeds:,} {more}{board.words.evidence}{each}"


def _outlook(more: str | None, cost: float | None) -> str:
    if more is None:
        return "There is too little to go on to say how much more play it needs."
    price = "at an unknown cost" if cost is None else f"for about {dollars(cost)}"
    return f"About {more} should settle it or show that the gap is too small to matter, {price}."


def _habit_verdicts(a: Row, b: Row, gaps: Mapping[str, HabitGap]) -> Iterator[str]:
    for gap in gaps.values():
        if gap.settled:
            more, less = (a, b) if gap.difference > 0 else (b, a)
            yield f"Settled, on “{gap.label}”: {more.player} shows more of it than {less.player}."


def compare_on(board: Board, first: str, second: str, margin: float | None = None) -> Comparison:
    """Compare two players, who are named by key. The margin is the game's own unless given."""
    estimator, metric, watched = board.estimator, board.metric, board.estimator.watched
    margin = metric.margin if margin is None else margin
    a, b = board.rows[first], board.rows[second]
    gap = estimator.difference(first, second)
    low, high = gap.interval(anytime=watched)
    doubts = [
        f"{board.rows[key].player} is not ranked: {why}" for key in (first, second) if (why := estimator.doubt(key))
    ]
    sign = gap.sign(anytime=watched) if metric.ranked and not doubts else 0
    better = {1: a.player, -1: b.player}.get(sign)
    habits = habit_gaps(metric.habits, estimator.tallies(first), estimator.tallies(second), watched)
    more_seeds = more_questions = more_cost = None

    if not metric.ranked:
        outcome = "only habits are compared" if habits else "there is nothing to settle"
        verdict = f"This game has no skill to rank, so {outcome}."
    elif doubts:
        verdict = f"Not settled, since {'; and '.join(doubts)}."
    elif better:
        verdict = f"Settled: {better} plays better than {b.player if sign > 0 else a.player}."
        if a.rank and b.rank and not board.sure_sign(first, second):
            verdict += " The board's ranks, which allow for testing all of its pairs at once, do not yet part them."
    elif gap.within(margin, anytime=watched):
        verdict = f"Not settled, but any gap is within the margin of {margin:g}."
    else:
        more_seeds = _more_seeds(gap, margin, watched)
        more_cost, more_questions = _cost_of(more_seeds, [a, b]), more_seeds and questions_in(board, first, more_seeds)
        more = amount_of(board, first, more_seeds, "more ") if more_seeds else None
        verdict = f"Not settled: either could be the better player. {_outlook(more, more_cost)}"

    paired, scale = estimator.paired(first, second), metric.score
    evidence = f"{'paired' if paired else 'unpaired'} on {shared_evidence(board, first, second, gap)}"
    summary = (
        f"{a.player} less {b.player}: {figure(scale.format, gap.value)} {scale.label} (95% interval "
        f"{span(scale.format, low, high)}), {evidence}."
    )
    return Comparison(
        game=a.game,
        title=board.title,
        metric=a.metric,
        a=a.player,
        b=b.player,
        difference=gap.value,
        low=low,
        high=high,
        seeds=gap.seeds,
        paired=paired,
        settled=better is not None,
        better=better,
        margin=margin,
        more_seeds=more_seeds,
        more_questions=more_questions,
        more_cost_usd=more_cost,
        habits=habits,
        summary=summary,
        verdict=" ".join([verdict, *_habit_verdicts(a, b, habits)]),
    )


def shared_evidence(board: Board, first: str, second: str, gap: Estimate) -> str:
    """Say how many seeds or questions the difference between two players rests on."""
    if not board.is_exam:
        return plural(gap.seeds, "seed")
    ours, theirs = (
        {
            (match.spec.seed, match.spec.question.id)
            for match, seat in board.estimator.seats[key]
            if match.spec.question and seat.score.weight
        }
        for key in (first, second)
    )
    return plural(len(ours & theirs) or min(len(ours), len(theirs)), "question")


def key_of(board: Board, name: str) -> str | None:
    by_name = {entry.display_name: key for key, entry in board.entries.items()}
    by_name |= {entry.label: key for key, entry in board.entries.items()}
    return by_name.get(name)


def check_request(boards: Sequence[Board], a: str, b: str, game: str | None, margin: float | None) -> None:
    """Raise `InputError` unless the run has these two players and this game, and the margin makes sense."""
    for name in (a, b):
        if not any(key_of(board, name) for board in boards):
            known = dict.fromkeys(entry.label for board in boards for entry in board.entries.values())
            raise unknown_name("player", name, known)
    if any((key := key_of(board, a)) and key == key_of(board, b) for board in boards):
        raise InputError(f"Name two different players: {a} and {b} are the same one.")
    games = dict.fromkeys(board.game for board in boards)
    if game is not None and game.lower() not in games:
        raise unknown_name("game in this run:", game, games)
    if margin is not None and not 0 <= margin < math.inf:
        raise InputError(f"The margin is a gap in score that is too small to matter, so it cannot be {margin:g}.")


def pairs_on(boards: Iterable[Board], a: str, b: str) -> Iterator[tuple[Board, str, str]]:
    """Yield each board on which the two players can be compared, with their keys."""
    for board in boards:
        first, second = key_of(board, a), key_of(board, b)
        if first and second and board.estimator.comparable(first, second):
            yield board, first, second


def compare_players(
    boards: Sequence[Board], a: str, b: str, game: str | None = None, margin: float | None = None
) -> list[Comparison]:
    """Return a comparison for each board on which both players have a score."""
    check_request(boards, a, b, game, margin)
    chosen = (board for board in boards if game is None or board.game == game.lower())
    if found := [compare_on(*pair, margin) for pair in pairs_on(chosen, a, b)]:
        return found
    raise InputError(f"Name two different players who have finished play at the same game and options: {a}, {b}.")
