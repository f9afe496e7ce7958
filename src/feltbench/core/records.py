"""These records hold the stored facts of a match, which scoring, analysis, reports and exports read."""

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


_canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def fingerprint(value: Any) -> str:
    """Return a short, stable name for a JSON value."""
    return hash_hex(_canonical_json(value))[:20]


@dataclass(frozen=True)
class Entrant:
    """An entrant is a player as a run knows it. Its `source`, such as `bot:basic`, holds no address and no key."""

    name: str
    source: str
    kind: PlayerKind
    settings: Mapping[str, Any] = field(default_factory=dict)
    """These are the settings that affect play."""
    display_name: str = ""

    @cached_property
    def key(self) -> str:
        return fingerprint([self.name, self.source, self.kind, self.settings])


@dataclass(frozen=True, slots=True)
class MatchSpec:
    """A specification says which match this is: the game and its versions, the seed, and who sits where."""

    id: str
    game: str
    rules_version: int
    prompt_version: int
    options: Mapping[str, Any]
    seed: str
    """An imported match has no seed; this then names it as a unit of resampling."""
    seed_number: int
    """This is the seed's place in its series, from 0, or an imported match's place in its file."""
    players: tuple[Entrant, ...]
    """The players are listed by seat."""
    rotations: int = 1
    """These players play this many matches on this seed, which count only once all are finished."""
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
    """A step is one decision, its move and what followed. Steps count from 0, and a bot's have no attempts."""

    number: int
    seat: int
    kind: str
    actions: tuple[str, ...]
    observation: Mapping[str, Any]
    move: Move
    events: Sequence[Event]
    fallback: bool | None = False
    """The default move was played for want of a usable answer. It is None where an imported file does not say."""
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
    """A record holds every fact of one match."""

    spec: MatchSpec
    opening: Sequence[Event]
    """These events came before the first decision."""
    steps: Sequence[Step]
    result: Result | None
    """This is None while the match is unfinished."""

    def events(self) -> Iterator[Event]:
        """Yield every event in order, whoever may see it."""
        yield from self.opening
        for step in self.steps:
            yield from step.events
