"""An exam's question: one position whose every legal move has a known value."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Any, Self

from feltbench.core.chance import hash_hex
from feltbench.core.moves import Decision, Move


@dataclass(frozen=True, slots=True)
class Answer:
    """A legal move and its value. `label` names it for a reader, and differs from the question's other labels."""

    label: str
    move: Move
    value: float
    error: float = 0.0
    """The standard error of a value that is not exact."""
    weight: float = 1.0
    """How often random play picks it, where it stands for several moves."""


@dataclass(frozen=True)
class Question:
    """A player sees `decision` and `observation`. The rest is the answer key. All of it is plain JSON."""

    topic: str
    decision: Decision
    observation: Mapping[str, Any]
    answers: tuple[Answer, ...]
    data: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the exam needs to judge or to show it."""
    scored: bool = True
    """An unscored question is asked for the exam's habits, and does not count in skill."""

    @cached_property
    def best(self) -> Answer:
        """The answer with the highest value."""
        return max(self.answers, key=lambda answer: answer.value)

    @cached_property
    def worst(self) -> Answer:
        """The answer with the lowest value."""
        return min(self.answers, key=lambda answer: answer.value)

    @cached_property
    def random_regret(self) -> float:
        """The value that random play gives up."""
        given_up = sum((self.best.value - answer.value) * answer.weight for answer in self.answers)
        return given_up / sum(answer.weight for answer in self.answers)

    @cached_property
    def id(self) -> str:
        """A hash of all that it holds."""
        return hash_hex(self.to_json())[:20]

    def to_json(self) -> str:
        """The text that `from_json` reads."""
        asked = self.decision
        decision = [asked.seat, asked.kind, asked.actions, asked.bounds]
        answers = [astuple(answer) for answer in self.answers]
        parts = [self.topic, decision, self.observation, answers, self.data, self.scored]
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":"), allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The question that `to_json` wrote."""
        topic, (seat, kind, actions, bounds), observation, answers, data, scored = json.loads(text)
        decision = Decision(seat, kind, tuple(actions), {name: (low, high) for name, (low, high) in bounds.items()})
        return cls(topic, decision, observation, tuple(Answer(*answer) for answer in answers), data, scored)
