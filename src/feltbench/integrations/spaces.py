"""The Gymnasium and PettingZoo adapters share text as an observation and an action, and a step's `info`."""

import string
from dataclasses import asdict
from typing import Any, NoReturn

import numpy as np
from gymnasium.error import CustomSpaceError
from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory

from feltbench.match.replies.stated import MAX_REPLY_CHARS
from feltbench.training.seating import Feedback

_LONGEST_SAMPLE = 200


class ObservedText(str):
    """This is a `str` for PettingZoo's checks, which ask every observation for its `dtype`."""

    __slots__ = ()
    dtype = np.dtype(str)


class AnyText(Text):
    """It takes any characters, since a model is shown its own refused replies. Samples are ASCII."""

    def __init__(self) -> None:
        super().__init__(MAX_REPLY_CHARS, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(_LONGEST_SAMPLE)), None)
        return super().sample(mask, probability)


@create_shared_memory.register(AnyText)
def _no_shared_memory(space: AnyText, *_: Any, **__: Any) -> NoReturn:
    """Shared memory holds text of a fixed alphabet. On this error, Gymnasium says how to do without it."""
    raise CustomSpaceError("Text in any characters cannot be put in shared memory.")


def request_of(feedback: Feedback) -> ObservedText:
    """Join the rules, the position and any refused replies into one text, which is empty if nothing is asked."""
    return ObservedText("\n\n".join(message["content"] for message in feedback.messages))


def info_of(feedback: Feedback) -> dict[str, Any]:
    """A key with nothing to say is left out, as Gymnasium's vector environments expect."""
    info: dict[str, Any] = {
        "messages": list(feedback.messages),
        "valid_actions": list(feedback.valid_actions),
        "observation": feedback.observation,
        "grade": feedback.grade and asdict(feedback.grade),
        "error": feedback.error,
        "score": feedback.score,
    }
    return {key: value for key, value in info.items() if value is not None}


def match_seed(seed: int | None, dice: np.random.Generator) -> int:
    """A seed that is given is the match's own, as in `Environment.reset`. Later matches follow from it."""
    return int(dice.integers(2**63)) if seed is None else seed
