"""What can be added to a run. Adding the same fact twice changes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from feltbench.core.play import Event, Result
from feltbench.core.records import MatchRecord, MatchSpec, Message, Rejection, Reply, Step
from feltbench.core.scoring import MatchScore, Scoring


@dataclass(frozen=True, slots=True)
class Started:
    spec: MatchSpec
    opening: Sequence[Event]


@dataclass(frozen=True, slots=True)
class Answered:
    match_id: str
    step: int
    attempt: int
    seat: int
    player_key: str
    messages: Sequence[Message]
    reply: Reply


@dataclass(frozen=True, slots=True)
class Rejected:
    match_id: str
    step: int
    attempt: int
    rejection: Rejection


@dataclass(frozen=True, slots=True)
class Played:
    match_id: str
    step: Step


@dataclass(frozen=True, slots=True)
class Finished:
    match_id: str
    result: Result
    scoring_version: int
    score: MatchScore
    decisions: Sequence[int]
    fallbacks: Sequence[int | None]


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


Fact: TypeAlias = Started | Answered | Rejected | Played | Finished | Faulted | Held | Released


def finished(record: MatchRecord, scoring: Scoring) -> Finished:
    """Score a match that has ended."""
    assert record.result is not None
    marks: list[list[bool | None]] = [[] for _ in record.spec.players]
    for step in record.steps:
        marks[step.seat].append(step.fallback)
    fallbacks = [None if None in seat else seat.count(True) for seat in marks]
    decisions = [len(seat) for seat in marks]
    return Finished(record.spec.id, record.result, scoring.version, scoring.score(record), decisions, fallbacks)


def facts_of(record: MatchRecord, scoring: Scoring) -> Iterator[Fact]:
    """All the facts of a finished match that was played elsewhere."""
    spec = record.spec
    yield Started(spec, record.opening)
    for step in record.steps:
        player_key = spec.players[step.seat].key
        for number, attempt in enumerate(step.attempts):
            yield Answered(spec.id, step.number, number, step.seat, player_key, attempt.messages, attempt.reply)
            if attempt.rejection:
                yield Rejected(spec.id, step.number, number, attempt.rejection)
        yield Played(spec.id, step)
    yield finished(record, scoring)
