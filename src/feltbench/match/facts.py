"""These facts can be added to a run. Adding the same fact twice changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from feltbench.core.calls import Message, Rejection, Reply, ToolResult
from feltbench.core.game import AnyGame
from feltbench.core.moves import Event, Result
from feltbench.core.question import Question
from feltbench.core.records import MatchRecord, MatchSpec, Step
from feltbench.core.scoring import MatchScore, Review


@dataclass(frozen=True, slots=True)
class Started:
    spec: MatchSpec
    opening: Sequence[Event]


@dataclass(frozen=True, slots=True)
class Answered:
    match_id: str
    step: int
    call: int
    """A step's calls are numbered from 0, whether or not they are retries."""
    seat: int
    player_key: str
    messages: Sequence[Message]
    reply: Reply


@dataclass(frozen=True, slots=True)
class Rejected:
    match_id: str
    step: int
    call: int
    rejection: Rejection


@dataclass(frozen=True, slots=True)
class ToolRan:
    match_id: str
    step: int
    call: int
    place: int
    result: ToolResult


@dataclass(frozen=True, slots=True)
class Played:
    match_id: str
    step: Step


@dataclass(frozen=True, slots=True)
class Finished:
    match_id: str
    result: Result


@dataclass(frozen=True, slots=True)
class Scored:
    match_id: str
    version: int
    score: MatchScore
    counts: Sequence[Mapping[str, tuple[int, int | None]]]
    """By seat and kind of decision, this says how many there were, and how many fell back if that is known."""


@dataclass(frozen=True, slots=True)
class Reviewed:
    match_id: str
    seat: int
    version: int
    review: Review


@dataclass(frozen=True, slots=True)
class Solved:
    """One seed of an exam has been given its questions."""

    setup: str
    seed: str
    questions: Sequence[Question]


@dataclass(frozen=True, slots=True)
class Keyed:
    """A stored question has been given the key of a newer grader."""

    seed: str
    question: Question


@dataclass(frozen=True, slots=True)
class Faulted:
    call: str
    match_id: str
    player_key: str
    kind: str
    message: str


@dataclass(frozen=True, slots=True)
class Held:
    call: str
    usd: float


@dataclass(frozen=True, slots=True)
class Released:
    call: str


@dataclass(frozen=True, slots=True)
class Collected:
    """The line that this match had in a batch is no longer awaited."""

    match_id: str


Fact: TypeAlias = (
    Started
    | Answered
    | Rejected
    | ToolRan
    | Played
    | Finished
    | Scored
    | Reviewed
    | Solved
    | Keyed
    | Faulted
    | Held
    | Released
    | Collected
)


def scored(record: MatchRecord, game: AnyGame) -> Scored:
    """Score a match that has ended."""
    marks: list[dict[str, list[bool | None]]] = [{} for _ in record.spec.players]
    for step in record.steps:
        marks[step.seat].setdefault(step.kind, []).append(step.fallback)
    counts = [
        {
            kind: (len(fell_back), None if None in fell_back else fell_back.count(True))
            for kind, fell_back in seat.items()
        }
        for seat in marks
    ]
    score, grader = game.scoring.score(record), game.grader
    if grader and not game.review_version and not score.grades:
        seats = {seat for seat in range(len(marks)) if not grader.why_not(record.spec, seat)}
        if steps := [step for step in record.steps if step.seat in seats]:
            score = replace(score, grades={step.number: grade for step in steps if (grade := grader.grade(step))})
    return Scored(record.spec.id, game.score_version, score, counts)


def reviewed(record: MatchRecord, game: AnyGame, seat: int) -> Reviewed:
    """Have the game's slow grader grade every decision of one seat."""
    assert game.grader is not None
    steps = [step for step in record.steps if step.seat == seat]
    appraised = [(step, appraisal) for step in steps if (appraisal := game.grader.appraise_step(step))]
    tallies: dict[str, float] = defaultdict(float)
    for step, appraisal in appraised:
        for name, amount in () if step.fallback else appraisal.tallies.items():
            tallies[name] += amount
    review = Review(
        {step.number: appraisal.grade(step.fallback) for step, appraisal in appraised},
        {**tallies, **game.scoring.review_tallies(record, seat, {step.number: each for step, each in appraised})},
        {step.number: appraisal.chances for step, appraisal in appraised if appraisal.chances},
    )
    return Reviewed(record.spec.id, seat, game.review_version, review)


def facts_of(record: MatchRecord, game: AnyGame) -> Iterator[Fact]:
    """Yield all the facts of a finished match that was played elsewhere."""
    spec = record.spec
    assert record.result is not None
    yield Started(spec, record.opening)
    for step in record.steps:
        player_key = spec.players[step.seat].key
        for number, attempt in enumerate(step.attempts):
            yield Answered(spec.id, step.number, number, step.seat, player_key, attempt.messages, attempt.reply)
            if attempt.rejection:
                yield Rejected(spec.id, step.number, number, attempt.rejection)
        yield Played(spec.id, step)
    yield Finished(spec.id, record.result)
    yield scored(record, game)
