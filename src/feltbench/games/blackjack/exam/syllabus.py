"""The syllabus lists the kinds of question in the basic exam. Each question draws its kind from its seed."""

from typing import Literal, NamedTuple

PLAIN = ("hit", "stand")
INSURANCE = ("insurance", "no_insurance")
_DOUBLE = (*PLAIN, "double")
_SURRENDER = (*PLAIN, "surrender")
_SPLIT = (*PLAIN, "split")
_DOUBLE_OR_SPLIT = (*_DOUBLE, "split")

TOPICS = {
    "hit": "hitting",
    "stand": "standing",
    "double": "doubling",
    "split": "splitting",
    "surrender": "surrendering",
    "insurance": "taking insurance",
    "no_insurance": "declining insurance",
}
"""A question's topic is named after its best move."""


class Slot(NamedTuple):
    """A slot says which actions a question offers, which of them is best, and what its shoe is like."""

    actions: tuple[str, ...]
    best: str
    shoe: Literal["full", "depleted", "off the chart"]
    """The usual chart is right in the first two, so that a depleted shoe is no hint to leave it."""

    @property
    def kind(self) -> str:
        return "insurance" if self.actions == INSURANCE else "action"


# For each list of actions, with a full shoe or a depleted one, several actions are best equally often.
# So neither the list nor the kind of shoe says what to do. No list has both double and surrender, because
# where either is best the other is plainly wrong.
SYLLABUS = (
    Slot(PLAIN, "hit", "full"),
    Slot(PLAIN, "hit", "depleted"),
    Slot(PLAIN, "hit", "off the chart"),
    Slot(PLAIN, "stand", "full"),
    Slot(PLAIN, "stand", "depleted"),
    Slot(PLAIN, "stand", "off the chart"),
    Slot(_DOUBLE, "hit", "full"),
    Slot(_DOUBLE, "hit", "depleted"),
    Slot(_DOUBLE, "hit", "off the chart"),
    Slot(_DOUBLE, "stand", "full"),
    Slot(_DOUBLE, "stand", "depleted"),
    Slot(_DOUBLE, "stand", "depleted"),
    Slot(_DOUBLE, "double", "full"),
    Slot(_DOUBLE, "double", "depleted"),
    Slot(_DOUBLE, "double", "off the chart"),
    Slot(_SURRENDER, "hit", "depleted"),
    Slot(_SURRENDER, "hit", "off the chart"),
    Slot(_SURRENDER, "stand", "depleted"),
    Slot(_SURRENDER, "stand", "off the chart"),
    Slot(_SURRENDER, "surrender", "depleted"),
    Slot(_SURRENDER, "surrender", "depleted"),
    Slot(_SPLIT, "hit", "depleted"),
    Slot(_SPLIT, "split", "off the chart"),
    Slot(_DOUBLE_OR_SPLIT, "hit", "depleted"),
    Slot(_DOUBLE_OR_SPLIT, "split", "depleted"),
    Slot(INSURANCE, "insurance", "off the chart"),
    Slot(INSURANCE, "no_insurance", "depleted"),
)
