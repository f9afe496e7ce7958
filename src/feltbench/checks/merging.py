"""A merge takes a source's facts once they are verified. It makes every key, grade and score again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import aclosing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from feltbench.checks.verify import verify_run
from feltbench.core.errors import CheckFailed
from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam, Exam
from feltbench.core.exam.paper import shipped
from feltbench.core.game import outdated_parts, setup_key
from feltbench.core.question import Question
from feltbench.core.records import MatchSpec
from feltbench.core.registry import game_of, recipe_for
from feltbench.core.seeds import STANDARD_SEED, seed_from_text
from feltbench.grading.matches import grade_run
from feltbench.grading.questions import solve_again, solve_seed
from feltbench.grading.workers import Workers, local_workers, work_through
from feltbench.match.facts import Solved
from feltbench.runner.progress import Reporter
from feltbench.store.journal import Journal
from feltbench.store.merge import copy_runs
from feltbench.store.reader import read_if_begun, read_run
from feltbench.store.writer import write_run


class _Seed(NamedTuple):
    """This names one seed of one paper."""

    setup: str
    seed: str


class _Asked(NamedTuple):
    """A source holds this match of an exam."""

    source: Path
    spec: MatchSpec


def _refusal(source: Path, why: object) -> CheckFailed:
    return CheckFailed(f"{source} cannot be merged, so nothing was. {why}")


def _exam_of(spec: MatchSpec) -> AnyExam:
    exam = game_of(spec)
    assert isinstance(exam, Exam)
    return exam


def _verified(source: Path, reporter: Reporter) -> list[MatchSpec]:
    with read_run(source) as reader:
        # Once a source is attached, SQLite does not say which file an error is about.
        reader.check_pages()
        try:
            found = verify_run(reader, facts_only=True)
        except CheckFailed as error:
            raise _refusal(source, error) from None
        specs = reader.specs()
    if unchecked := found.imported + found.other_versions:
        reporter.warn(
            f"{unchecked:,} of the matches in {source} were imported or played under earlier rules, so they cannot be "
            "replayed. They are scored again, on boards of their own."
        )
    for spec in specs:
        if spec.rotations not in (1, len(spec.players)):
            raise _refusal(source, f"Match {spec.id} has the wrong number of seatings.")
        is_standard = spec.question and _exam_of(spec).options.paper == STANDARD_PAPER
        if is_standard and spec.seed != seed_from_text(STANDARD_SEED, spec.seed_number):
            raise _refusal(source, f"Match {spec.id} is not on a seed of the standard paper.")
    return specs


def _at_hand(asked: Mapping[_Seed, Sequence[_Asked]], folder: Path) -> dict[_Seed, list[Question]]:
    """Return the questions that the target already holds, or that ship solved."""
    by_setup: dict[str, dict[int, _Seed]] = defaultdict(dict)
    for place, ((_, spec), *_) in asked.items():
        by_setup[place.setup][spec.seed_number] = place
    found: dict[_Seed, list[Question]] = {}
    with read_if_begun(folder) as reader:
        for setup, places in by_setup.items():
            spec = asked[next(iter(places.values()))][0].spec
            if (exam := _exam_of(spec)).options.paper == STANDARD_PAPER and "paper" not in outdated_parts(exam, spec):
                paper = enumerate(islice(shipped(exam), max(places) + 1))
                found |= {places[number]: questions for number, questions in paper if number in places}
            held = reader.questions(setup) if reader else {}
            found |= {_Seed(setup, seed): questions for seed, questions in held.items() if (setup, seed) in asked}
    return found


def _solve(place: _Seed, specs: Sequence[MatchSpec]) -> tuple[_Seed, list[Question]]:
    spec = specs[0]
    if "paper" not in outdated_parts(game_of(spec), spec):
        return place, solve_seed(recipe_for(spec), spec.seed, spec.seed_number)[1]
    # This release cannot set an earlier paper, but its grader can value that paper's positions.
    posed = {each.question.id: each.question for each in specs if each.question}
    return place, [solve_again(recipe_for(spec), each, spec.seed, spec.seed_number).question for each in posed.values()]


async def _own_questions(matches: Iterable[_Asked], folder: Path, workers: Workers, reporter: Reporter) -> list[Solved]:
    """Return our own questions and keys for the seeds that were asked, having checked that they are those asked."""
    asked: dict[_Seed, list[_Asked]] = defaultdict(list)
    for each in matches:
        asked[_Seed(setup_key(game_of(each.spec), each.spec.versions), each.spec.seed)].append(each)

    def unknown(place: _Seed) -> list[_Asked]:
        known = {question.id for question in found.get(place, ())}
        return [each for each in asked[place] if each.spec.question and each.spec.question.id not in known]

    found = _at_hand(asked, folder)
    jobs = [(place, [each.spec for each in asked[place]]) for place in asked if unknown(place)]
    reporter.working(label := "Solving the questions again", done := 0, len(jobs))
    async with aclosing(work_through(workers, _solve, jobs)) as batches:
        async for solved in batches:
            found.update(solved)
            reporter.working(label, done := done + len(solved), len(jobs))
    for source, spec in (each for place in asked for each in unknown(place)):
        raise _refusal(source, f"The question of match {spec.id} is not one that its seed gives.")
    return [Solved(setup, seed, found[_Seed(setup, seed)]) for setup, seed in asked]


async def merge_runs(sources: Sequence[Path], folder: Path, reporter: Reporter) -> None:
    """Join runs in `folder`. If a source does not verify, raise `CheckFailed` before anything is written."""
    others = [source for source in sources if source.resolve() != folder.resolve()]
    if len(others) < len(sources):
        with read_run(folder) as reader:
            reader.check_pages()
    asked = [_Asked(source, spec) for source in others for spec in _verified(source, reporter) if spec.question]
    with local_workers() as workers:
        questions = await _own_questions(asked, folder, workers, reporter)
        with write_run(folder) as writer:
            writer.add(questions)
            writer.commit()
            if different := copy_runs(others, writer):
                reporter.warn(
                    f"Matches that were played more than once, with different replies: {different:,}. "
                    "The first copy of each is kept; the others stay in their own runs."
                )
            async with aclosing(Journal(writer)) as journal:
                await grade_run(journal, workers, reporter.working)
