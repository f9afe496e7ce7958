"""The facts of a match, as stored. Scoring, analysis, reports and exports read these and never rerun the rules."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from feltbench.core.calls import Attempt
from feltbench.core.chance import hash_hex
from feltbench.core.moves import Decision, Event, Move, Result
from feltbench.core.question import Question

PlayerKind: TypeAlias = Literal["bot", "model", "human", "function", "command", "sheet", "imported"]


REQUEST_VERSION = 2
"""Raise it when the words that Feltbench adds to every game's prompt change."""


class Versions(NamedTuple):
    """Matches share a board only if all three agree."""

    rules: int
    prompt: int
    request: int


def fingerprint(value: Any) -> str:
    """A short, stable name for a JSON value."""
    return hash_hex(json.dumps(value, sort_keys=True, separators=(",", ":")))[:20]


@dataclass(frozen=True)
class Entrant:
    """A player as a run knows it. `source` is `bot:basic` or `openai:gpt-6.1-sol`, with no address and no key."""

    name: str
    source: str
    kind: PlayerKind
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those that affect play."""
    display_name: str = ""

    @cached_property
    def key(self) -> str:
        return fingerprint([self.name, self.source, self.kind, self.settings])


@dataclass(frozen=True, slots=True)
class MatchSpec:
    id: str
    game: str
    rules_version: int
    prompt_version: int
    options: Mapping[str, Any]
    seed: str
    """An imported match has no seed; this then names it as a unit of resampling."""
    seed_number: int
    """The seed's place in its series, from 0; for an imported match, its place in the file."""
    players: tuple[Entrant, ...]
    """By seat."""
    rotations: int = 1
    """How many matches these players play on this seed. They count only once all are finished."""
    imported: bool = False
    request_version: int = REQUEST_VERSION
    question: Question | None = None
    """This is set where the match is one question of an exam."""
    bot_versions: Mapping[str, int] = field(default_factory=dict)
    """This names each seated bot that is past its first version."""
    sample: int = 0
    """A question that is asked several times numbers its matches from 0."""

    @property
    def versions(self) -> Versions:
        """Return the versions of the rules, of the game's prompts and of the words around them."""
        return Versions(self.rules_version, self.prompt_version, self.request_version)


@dataclass(frozen=True, slots=True)
class Step:
    """One decision, the move that was played, and what followed. Steps count from 0. A bot's has no attempts."""

    number: int
    seat: int
    kind: str
    actions: tuple[str, ...]
    observation: Mapping[str, Any]
    move: Move
    events: Sequence[Event]
    fallback: bool | None = False
    """The default move was played for want of a usable answer. None where an imported file does not say."""
    attempts: Sequence[Attempt] = ()

    @classmethod
    def of(
        cls,
        number: int,
        decision: Decision,
        observation: Mapping[str, Any],
        move: Move,
        events: Sequence[Event],
        fallback: bool = False,
    ) -> Self:
        return cls(number, decision.seat, decision.kind, decision.actions, observation, move, events, fallback)


@dataclass(frozen=True, slots=True)
class MatchRecord:
    """Every fact of one match."""

    spec: MatchSpec
    opening: Sequence[Event]
    """What happened before the first decision."""
    steps: Sequence[Step]
    result: Result | None
    """None while the match is unfinished."""

    def events(self) -> Iterator[Event]:
        """All of them in order, whoever may see them."""
        yield from self.opening
        for step in self.steps:
            yield from step.events
