"""Finished matches with no grade of the present version are graded, and each is stored as soon as it is made."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from feltbench.core.errors import CheckFailed
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.core.registry import Recipe, build, game_of, recipe_for
from feltbench.grading.questions import renew_keys
from feltbench.grading.workers import OnProgress, Workers, work_through
from feltbench.match.facts import Reviewed, Scored, reviewed, scored
from feltbench.store.journal import Journal
from feltbench.store.reader import RunReader, read_run
from feltbench.store.versions import can_be_scored_again


@dataclass(frozen=True, slots=True)
class Grading:
    """This counts what one pass of grading added to a run."""

    scored: int
    """This many matches were given their scores."""
    reviewed: int
    """This many seats had their decisions reviewed, in games whose grader is slow."""
    ungradable: Mapping[str, int] = field(default_factory=dict, compare=False)
    """By reason, this counts the run's matches that have a score, but in which no move can be graded."""


class _GraderError(NamedTuple):
    match_id: str
    error: str


@cache
def _prepared(recipe: Recipe, has_grades: bool) -> AnyGame:
    game = build(recipe)
    game.scoring.prepare()
    if game.grader and has_grades:
        game.grader.prepare()
    return game


def _why_no_grades(spec: MatchSpec, game: AnyGame) -> str | None:
    """Say why no seat of a match can be graded, or return None if one can."""
    reasons = [game.why_ungraded(spec, seat) for seat in range(len(spec.players))]
    return reasons[0] if all(reasons) and not game.is_exam else None


def grade_match(recipe: Recipe, record: MatchRecord, seat: int | None) -> Scored | Reviewed | _GraderError:
    """Return the match's score, or with a seat, that seat's review."""
    try:
        game = _prepared(recipe, not _why_no_grades(record.spec, build(recipe)))
        return scored(record, game) if seat is None else reviewed(record, game, seat)
    except Exception as error:
        return _GraderError(record.spec.id, f"{type(error).__name__}: {error}")


def _unreviewed(reader: RunReader, specs: Sequence[MatchSpec], bots: bool) -> list[tuple[MatchSpec, int | None]]:
    done = reader.grades.review_tallies()
    return [
        (spec, seat)
        for spec in specs
        if (version := game_of(spec).review_version)
        for seat, player in enumerate(spec.players)
        if (bots or player.kind != "bot") and (spec.id, version, seat) not in done
        if not game_of(spec).why_ungraded(spec, seat)
    ]


async def grade_run(
    journal: Journal,
    workers: Workers,
    on_progress: OnProgress,
    *,
    reviews: bool = True,
    bots: bool = False,
    only: Container[str] | None = None,
) -> Grading:
    """Grade a run, or `only` the matches of those ids. A grader that raises does not stop the others."""
    await journal.commit()
    with read_run(journal.folder) as reader:
        specs = [spec for spec in reader.specs() if only is None or spec.id in only]
    await renew_keys(specs, journal, workers, on_progress)
    failures: list[_GraderError] = []
    # A new reader sees the renewed keys, and each record that it gives is graded by them.
    with read_run(journal.folder) as reader:
        finished, stored = reader.finished_ids(), reader.grades.versions()
        specs = [spec for spec in specs if spec.id in finished]
        unscored = [
            (spec, None)
            for spec in specs
            if (spec.id, game_of(spec).score_version) not in stored and can_be_scored_again(reader, game_of(spec), spec)
        ]
        unreviewed = _unreviewed(reader, specs, bots) if reviews else []

        async def work(label: str, wanted: Sequence[tuple[MatchSpec, int | None]]) -> None:
            jobs = ((recipe_for(spec), reader.record(spec.id), seat) for spec, seat in wanted)
            function: Callable[..., Any] = grade_match
            on_progress(label, done := 0, len(wanted))
            async with aclosing(work_through(workers, function, jobs)) as batches:
                async for results in batches:
                    failures.extend(result for result in results if isinstance(result, _GraderError))
                    await journal.commit(result for result in results if not isinstance(result, _GraderError))
                    on_progress(label, done := done + len(results), len(wanted))

        await work("Scoring", unscored)
        await work("Grading each decision", unreviewed)
    if failures:
        match_id, error = failures[0]
        raise CheckFailed(
            f"The grader failed on {len(failures):,} of the matches, first on {match_id} ({error}). Every reply and "
            f"result is stored. Once the grader is mended: feltbench grade {journal.folder}"
        )
    ungradable = Counter(filter(None, (_why_no_grades(spec, game_of(spec)) for spec in specs)))
    return Grading(len(unscored), len(unreviewed), dict(ungradable))
