"""An exam's question is a position. What its answers are worth is its key, which a better grader may replace."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from math import hypot
from statistics import fmean
from typing import Any, Self

from feltbench.core.chance import hash_hex
from feltbench.core.moves import Decision, Move

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def is_sure(loss: float, error: float) -> bool:
    """Say whether a loss is more than rounding, or a grader's standard error, can explain."""
    return loss > max(1e-9, 2 * error)


@dataclass(frozen=True, slots=True)
class Answer:
    """An answer is a legal move with its value. `label` names it for a reader, and is unique in its question."""

    label: str
    move: Move
    value: float
    error: float = 0.0
    """This is the standard error of a value that is not exact."""
    weight: float = 1.0
    """This says how often random play picks it, where it stands for several moves."""


@dataclass(frozen=True)
class Question:
    """A player sees `decision` and `observation`, which are the position. The rest is the key. All is plain JSON."""

    topic: str
    decision: Decision
    observation: Mapping[str, Any]
    answers: tuple[Answer, ...]
    """A basic question lists every legal move, and an advanced one only the best."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """This holds whatever else the exam needs to judge the question or to show it."""
    scored: bool = True
    """An unscored question is asked for the exam's habits, and does not count in its score."""
    random_losses: tuple[float, ...] = ()
    """Where the answers are not listed, these are equally likely losses of random play."""
    grader_version: int = field(default=1, compare=False)
    """Feltbench notes here which version of the exam's grader made the key."""

    @cached_property
    def best(self) -> Answer:
        """Return the answer with the highest value."""
        return max(self.answers, key=lambda answer: answer.value)

    @cached_property
    def worst(self) -> Answer:
        """Return the answer with the lowest value."""
        return min(self.answers, key=lambda answer: answer.value)

    def error_of(self, answer: Answer) -> float:
        """Return the standard error of the distance from the best answer to this one."""
        return hypot(answer.error, self.best.error)

    def loss_of(self, answer: Answer) -> float:
        """Return the value that an answer gives up. A loss within the key's own error counts as none."""
        loss = self.best.value - answer.value
        return loss if is_sure(loss, self.error_of(answer)) else 0.0

    @cached_property
    def random_regret(self) -> float:
        """Return the value that random play gives up on average."""
        if self.random_losses:
            return fmean(self.random_losses)
        given_up = sum(self.loss_of(answer) * answer.weight for answer in self.answers)
        return given_up / sum(answer.weight for answer in self.answers)

    @cached_property
    def id(self) -> str:
        """Return a hash of the position alone, so that an answer outlives any change of the key."""
        return hash_hex(self.position_json())[:20]

    def _position(self) -> dict[str, Any]:
        return {"decision": asdict(self.decision), "observation": self.observation}

    def _key(self) -> dict[str, Any]:
        answers = [asdict(answer) for answer in self.answers]
        rest = {name: getattr(self, name) for name in ("data", "scored", "random_losses", "grader_version")}
        return {"topic": self.topic, "answers": answers, **rest}

    def position_json(self) -> str:
        """Return the part of `to_json` that a player may see."""
        return _to_json(self._position())

    def key_json(self) -> str:
        """Return the part of `to_json` that a player must not see."""
        return _to_json(self._key())

    def to_json(self) -> str:
        """Return the position and the key as one JSON object."""
        return _to_json(self._position() | self._key())

    @classmethod
    def from_json(cls, *texts: str) -> Self:
        """Read what `to_json` wrote, or what `position_json` and `key_json` did."""
        parts: dict[str, Any] = {}
        for text in texts:
            parts = {**parts, **json.loads(text)}
        asked = parts["decision"]
        bounds = {name: (low, high) for name, (low, high) in asked["bounds"].items()}
        parts["decision"] = Decision(asked["seat"], asked["kind"], tuple(asked["actions"]), bounds)
        parts["answers"] = tuple(Answer(**answer) for answer in parts["answers"])
        parts["random_losses"] = tuple(parts["random_losses"])
        return cls(**parts)
