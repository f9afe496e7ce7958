"""Two players side by side: the difference, whether it is settled, and what settling it would take."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from feltbench.analysis.boards.leaderboard import Board, OverallBoard, Row
from feltbench.analysis.formatting import dollars, figure, plural, span
from feltbench.analysis.statistics.habits import HabitGap, habit_gaps
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.core.errors import InputError, unknown_name


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """`difference` is the score of `a` less that of `b`, with its 95% interval."""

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
    """A difference too small to matter."""
    more_seeds: int | None
    """For an open question, about how many more seeds would settle it or bring it within the margin."""
    more_questions: int | None
    """The same for an exam, in questions a game."""
    more_cost_usd: float | None
    habits: Mapping[str, HabitGap]
    summary: str
    """The figures above in a sentence."""
    verdict: str


def _more_seeds(gap: Estimate, margin: float, anytime: bool) -> int | None:
    """Until the interval clears zero or fits inside the margin, whichever is nearer."""
    needed = gap.seeds_to_resolve(max(abs(gap.value), margin - abs(gap.value)), anytime, at_least=gap.seeds + 1)
    return needed and needed - gap.seeds


def _cost_of(seeds: int | None, rows: Sequence[Row]) -> float | None:
    costs = [cost * row.matches / row.seeds for row in rows if (cost := row.cost_per_match_usd) is not None]
    return seeds * sum(costs) if seeds and len(costs) == len(rows) else None


def _questions_a_seed(board: Board, player: str) -> float:
    """In each game, for one more seed in all."""
    scored = [match.spec for match, seat in board.estimator.seats[player] if seat.score.weight > 0]
    return len(scored) / len({spec.game for spec in scored}) / board.rows[player].seeds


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
    """Players are named by key. The margin is the game's own unless given."""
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
    elif gap.within(margin, anytime=watched):
        verdict = f"Not settled, but any gap is under {margin:g}, which is too small to matter."
    else:
        more_seeds = _more_seeds(gap, margin, watched)
        more_cost, more = _cost_of(more_seeds, [a, b]), f"{more_seeds:,} more seeds" if more_seeds else None
        if more_seeds and board.is_exam:
            more_questions = math.ceil(more_seeds * _questions_a_seed(board, first))
            more = f"{more_questions:,} more questions{' a game' if isinstance(board, OverallBoard) else ''}"
        verdict = f"Not settled: either could be the better player. {_outlook(more, more_cost)}"

    paired, scale = estimator.paired(first, second), metric.score
    evidence = f"{'paired' if paired else 'unpaired'} on {_evidence(board, first, second, gap)}"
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


def _evidence(board: Board, first: str, second: str, gap: Estimate) -> str:
    if not board.is_exam:
        return plural(gap.seeds, "seed")
    ours, theirs = (
        {
            match.spec.question.id
            for match, seat in board.estimator.seats[key]
            if match.spec.question and seat.score.weight
        }
        for key in (first, second)
    )
    return plural(len(ours & theirs) or min(len(ours), len(theirs)), "question")


def _key_of(board: Board, name: str) -> str | None:
    by_name = {entry.display_name: key for key, entry in board.entries.items()}
    by_name |= {entry.label: key for key, entry in board.entries.items()}
    return by_name.get(name)


def boards_with(
    boards: Sequence[Board], a: str, b: str, game: str | None = None
) -> list[tuple[Board, str | None, str | None]]:
    """Each board, or each of `game`, with the keys that the two names have on it."""
    for name in (a, b):
        if not any(_key_of(board, name) for board in boards):
            known = dict.fromkeys(entry.label for board in boards for entry in board.entries.values())
            raise unknown_name("player", name, known)
    games = dict.fromkeys(board.game for board in boards)
    if game is not None and game.lower() not in games:
        raise unknown_name("game in this run:", game, games)
    chosen = [board for board in boards if game is None or board.game == game.lower()]
    return [(board, _key_of(board, a), _key_of(board, b)) for board in chosen]


def comparisons_on(
    boards: Sequence[tuple[Board, str | None, str | None]], margin: float | None
) -> Iterator[tuple[Board, Comparison]]:
    """For those of `boards_with` where both have a score."""
    if margin is not None and not 0 <= margin < math.inf:
        raise InputError(f"The margin is a gap in score that is too small to matter, so it cannot be {margin:g}.")
    for board, first, second in boards:
        if first and second and first != second and board.estimator.comparable(first, second):
            yield board, compare_on(board, first, second, margin)


def nothing_shared(a: str, b: str) -> InputError:
    """The error for two players with no board to be compared on."""
    return InputError(f"Name two different players who have finished play at the same game and options: {a}, {b}.")


def compare_players(
    boards: Sequence[Board], a: str, b: str, game: str | None = None, margin: float | None = None
) -> list[Comparison]:
    """One comparison for each board on which both have a score."""
    if found := [comparison for _, comparison in comparisons_on(boards_with(boards, a, b, game), margin)]:
        return found
    raise nothing_shared(a, b)
