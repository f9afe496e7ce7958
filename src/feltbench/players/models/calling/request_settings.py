"""The settings that a request carries, and how they give way when a provider refuses one."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

LimitField: TypeAlias = Literal["max_tokens", "max_completion_tokens"]

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh")

SCHEMA_WORDS = re.compile(r"schema|response_?format|(output|config|text)[_.]format|structured|grammar", re.IGNORECASE)

_LIMIT = re.compile(r"max[_ ]?(completion|output|new)?[_ ]?tokens")
_UNKNOWN_FIELD = re.compile(
    r"unsupported|not supported|unrecognized|unknown|unexpected|extra[_ ](inputs|forbidden)|not (permitted|allowed)"
)
_MAXIMUM = re.compile(
    r"(?:at most|up to|than or equal to|<=?|≤|>|(?:less|greater|more) than|exceeds?|maximum(?: value| allowed)?"
    r"(?: of| is|:)?|limit (?:of|is)|\[\d+, ?|between \d+ and|\(inclusive\) to)[ `'\"(]*(\d[\d,]*\d)( \(exclusive\))?"
)
_WINDOW = re.compile(r"(?:context length (?:is|of)|max_model_len\D{0,24}|model token limit:?) ?(\d{4,9})")
_PROMPT = re.compile(r"(?:prompt contains|request has) (\d+) input tokens|(\d+) in the messages")
_EFFORT = re.compile(r"reasoning[_. ]?(effort|level|mode)|['\"`]reasoning['\"`]|thinking|effort|support reasoning")
# Some servers quote the whole request in an error, which then names every setting without blaming it.
_QUOTED_FIELD = re.compile(r"""["']\w+["']: (?:[\d.]+|true|false|["'](?:none|minimal|low|medium|x?high)["'])""")
_SMALLEST_LIMIT = 256


@dataclass(frozen=True, slots=True)
class RequestSettings:
    """Each change makes a new one, with a note that is stored with the replies."""

    max_tokens: int
    temperature: float | None = None
    reasoning_effort: str | None = None
    limit_field: LimitField = "max_tokens"
    """The limit's name in a chat completion. Servers that know only the other name say so; the reverse is not true."""
    summary: bool = False
    """Whether to ask for a summary of the thinking, where a provider keeps the thinking itself back."""
    stream: bool = False
    refused: frozenset[str] = frozenset()
    """Fields and efforts that were tried already, so that adapting always ends."""
    notes: tuple[str, ...] = ()

    def after_refusal(self, complaint: str, is_chat: bool) -> Self | None:
        """The settings to try next, or None if the complaint is about something else. The limit is never dropped."""
        complaint = _QUOTED_FIELD.sub("", complaint.lower())
        if self.temperature is not None and "temperature" in complaint:
            note = f"Temperature {self.temperature} was refused, so the model's default applies."
            return self._noted(note, temperature=None)
        if _LIMIT.search(complaint):
            return self._with_lower_limit(complaint) or (self._with_renamed_limit(complaint) if is_chat else None)
        if re.search(r"\b(non-?)?stream", complaint) and (other := self._with_other_delivery(complaint)):
            return other
        if self.summary and re.search("summar|include_?thoughts", complaint):
            return self._noted("A summary of the thinking was refused.", summary=False)
        if self.reasoning_effort is not None and _EFFORT.search(complaint) and not SCHEMA_WORDS.search(complaint):
            return self._with_other_effort(self.reasoning_effort, complaint)
        return None

    def after_overflow(self, complaint: str) -> Self | None:
        """Some servers count the reply limit against the context window. Then the reply gets half of it.

        That leaves room for later prompts, which are longer.
        """
        window = self._crowded_window(complaint)
        return self._fitted(window // 2) if window and self.max_tokens > window // 2 else None

    def for_long_prompt(self, complaint: str) -> Self | None:
        """What fits beside a prompt that takes over half of the window. It is meant for that one call."""
        if not (window := self._crowded_window(complaint)):
            return None
        # vLLM stops counting once a prompt is too long, and says "at least".
        counted = _PROMPT.search(complaint.lower())
        room = window - int(counted[1] or counted[2]) if counted else self.max_tokens // 2
        return self._fitted(room) if _SMALLEST_LIMIT <= room < self.max_tokens else None

    def after_drops(self) -> Self | None:
        """A gateway hangs up on a silent connection, and a stream is not silent."""
        if self.stream or "stream" in self.refused:
            return None
        return self._noted("Requests kept being dropped, so replies are now streamed.", stream=True)

    def without_stream(self, why: str) -> Self:
        """For a server that cannot stream."""
        return self._noted(f"{why}, so replies are not streamed.", stream=False, refused=self.refused | {"stream"})

    def _crowded_window(self, complaint: str) -> int | None:
        """The size of the context window, if the complaint counts the reply limit against it."""
        complaint = complaint.lower()
        window = _WINDOW.search(complaint)
        blamed = _LIMIT.search(complaint) or re.search(rf"\b{self.max_tokens} (in the|output tokens)", complaint)
        return int(window[1]) if window and blamed else None

    def _fitted(self, limit: int) -> Self:
        note = f"The reply limit of {self.max_tokens:,} did not fit the context window, so it is {limit:,}."
        return self._noted(note, max_tokens=limit)

    def _with_other_delivery(self, complaint: str) -> Self | None:
        if "stream" in self.refused:
            return None
        if not self.stream:
            return self._noted("The model answers only as a stream.", stream=True, refused=self.refused | {"stream"})
        if "stream_options" in complaint and "stream_options" not in self.refused:
            return replace(self, refused=self.refused | {"stream_options"})
        return self.without_stream("A stream was refused")

    def _noted(self, note: str, **changes: Any) -> Self:
        return replace(self, notes=(*self.notes, note), **changes)

    def _with_lower_limit(self, complaint: str) -> Self | None:
        stated = [int(number.replace(",", "")) - bool(exclusive) for number, exclusive in _MAXIMUM.findall(complaint)]
        limit = max((limit for limit in stated if _SMALLEST_LIMIT <= limit < self.max_tokens), default=None)
        if limit is None:
            return None
        note = f"The reply limit of {self.max_tokens:,} is over the model's maximum, so it is {limit:,}."
        return self._noted(note, max_tokens=limit)

    def _with_renamed_limit(self, complaint: str) -> Self | None:
        other = "max_tokens" if self.limit_field != "max_tokens" else "max_completion_tokens"
        if other in self.refused or not (other in complaint or _UNKNOWN_FIELD.search(complaint)):
            return None
        note = f"{self.limit_field} was refused, so the reply limit is sent as {other}."
        return self._noted(note, limit_field=other, refused=self.refused | {self.limit_field})

    def _with_other_effort(self, effort: str, complaint: str) -> Self:
        """The nearest effort among those that the provider lists; with no list, none is sent."""
        refused = self.refused | {effort}
        offered = [level for level in EFFORTS[1:] if level not in refused and re.search(rf"\b{level}\b", complaint)]
        nearest = min(offered, key=lambda level: abs(EFFORTS.index(level) - EFFORTS.index(effort)), default=None)
        instead = f"it is {nearest}" if nearest else "the model's default applies"
        note = f"Reasoning effort {effort} was refused, so {instead}."
        return self._noted(note, reasoning_effort=nearest, refused=refused)
