"""A request carries these settings, which give way when a provider refuses one."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

from feltbench.players.models.reasoning import LEAST_DEFAULT_LIMIT

LimitField: TypeAlias = Literal["max_tokens", "max_completion_tokens"]

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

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
_PROMPT = re.compile(
    r"(?:prompt contains|request has) (\d+) input tokens|(\d+) (?:in the|tokens from the input) messages"
)
_EFFORT = re.compile(r"reasoning[_. ]?(effort|level|mode)|['\"`]reasoning['\"`]|thinking|effort|support reasoning")
# Some servers quote the whole request in an error, which then names every setting without blaming it.
_QUOTED_FIELD = re.compile(r"""["']\w+["']: (?:[\d.]+|true|false|["'](?:none|minimal|low|medium|x?high|max)["'])""")
_SMALLEST_LIMIT = 256
_LONGEST_PROMPT = 20_000


def _prompt_tokens(complaint: str) -> int | None:
    # vLLM stops counting once a prompt is too long, and says "at least", which does not match.
    counted = _PROMPT.search(complaint.lower())
    return int(counted[1] or counted[2]) if counted else None


@dataclass(frozen=True, slots=True)
class RequestSettings:
    """Each change makes a new one, with a note that is stored with the replies."""

    max_tokens: int
    temperature: float | None = None
    reasoning_effort: str | None = None
    limit_field: LimitField = "max_tokens"
    """This is the limit's name in a chat completion. A server that knows only the other name says so."""
    summary: bool = False
    """This asks for a summary of the thinking, where a provider keeps the thinking itself back."""
    stream: bool = False
    refused: frozenset[str] = frozenset()
    """These fields and efforts were tried already, so adapting always ends."""
    notes: tuple[str, ...] = ()
    limit_is_default: bool = False
    """The user chose no limit, so ours may be lowered to whatever a provider accepts."""
    limit_is_maximum: bool = False
    """The model can give no more than the limit."""

    def after_refusal(self, complaint: str, is_chat: bool) -> Self | None:
        """Return the settings to try next, or None if the complaint is about something else."""
        complaint = _QUOTED_FIELD.sub("", complaint.lower())
        if self.temperature is not None and "temperature" in complaint:
            note = f"Temperature {self.temperature} was refused, so the model's default applies."
            return self._noted(note, temperature=None)
        if _LIMIT.search(complaint):
            renamed = self._with_renamed_limit(complaint) if is_chat else None
            halved = None if _UNKNOWN_FIELD.search(complaint) else self.with_half_of_default(complaint)
            return self._with_lower_limit(complaint) or renamed or halved
        if re.search(r"\b(non-?)?stream", complaint) and (other := self._with_other_delivery(complaint)):
            return other
        if self.summary and re.search("summar|include_?thoughts", complaint):
            return self._noted("A summary of the thinking was refused.", summary=False)
        if self.reasoning_effort is not None and _EFFORT.search(complaint) and not SCHEMA_WORDS.search(complaint):
            return self._with_other_effort(self.reasoning_effort, complaint)
        return None

    def after_overflow(self, complaint: str) -> Self | None:
        """Some servers count the reply limit against the context window. Return settings that fit it.

        They leave room for a prompt that is twice as long, or half of the window if the prompt was not counted.
        """
        if not (window := self._crowded_window(complaint)):
            return None
        limit = max(window // 2, window - 2 * (_prompt_tokens(complaint) or window))
        return self._fitted(limit) if limit < self.max_tokens else None

    def for_long_prompt(self, complaint: str) -> Self | None:
        """Return settings for one call whose prompt takes over half of the window."""
        if not (window := self._crowded_window(complaint)):
            return None
        prompt = _prompt_tokens(complaint)
        # SGLang refuses a request that would fill the window exactly.
        room = window - prompt - ("input messages" in complaint) if prompt else self.max_tokens // 2
        return self._fitted(room) if _SMALLEST_LIMIT <= room < self.max_tokens else None

    def with_half_of_default(self, complaint: str) -> Self | None:
        """Halve our own limit where a provider blames it without saying what it would accept."""
        if not (self.limit_is_default and self.max_tokens > LEAST_DEFAULT_LIMIT and self._is_limit_blamed(complaint)):
            return None
        limit = max(self.max_tokens // 2, LEAST_DEFAULT_LIMIT)
        notes = [note for note in self.notes if not note.startswith("The default reply limit")]
        notes.append(f"The default reply limit was more than the provider accepts, so it is {limit:,}.")
        return replace(self, max_tokens=limit, limit_is_maximum=False, notes=tuple(notes))

    def after_drops(self) -> Self | None:
        """A gateway hangs up on a silent connection, and a stream is not silent."""
        if self.stream or "stream" in self.refused:
            return None
        return self._noted("Requests kept being dropped, so replies are now streamed.", stream=True)

    def without_stream(self, why: str) -> Self:
        """Return the settings for a server that cannot stream."""
        return self._noted(f"{why}, so replies are not streamed.", stream=False, refused=self.refused | {"stream"})

    def _crowded_window(self, complaint: str) -> int | None:
        """Return the size of the context window, if the complaint counts the reply limit against it."""
        window = _WINDOW.search(complaint.lower())
        return int(window[1]) if window and self._is_limit_blamed(complaint) else None

    def _is_limit_blamed(self, complaint: str) -> bool:
        """A complaint blames the limit if it names it, or quotes its figure alone or as part of what was requested."""
        complaint = _WINDOW.sub("", re.sub(r"(?<=\d),(?=\d{3})", "", complaint.lower()))
        requested = (int(count) - self.max_tokens for count in re.findall(r"requested\D{0,20}(\d{1,9})", complaint))
        is_named = _LIMIT.search(complaint) or re.search(rf"\b{self.max_tokens}\b", complaint)
        return bool(is_named) or any(0 <= prompt <= _LONGEST_PROMPT for prompt in requested)

    def _fitted(self, limit: int) -> Self:
        note = f"The reply limit of {self.max_tokens:,} did not fit the context window, so it is {limit:,}."
        return self._noted(note, max_tokens=limit, limit_is_maximum=False)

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
        return self._noted(note, max_tokens=limit, limit_is_maximum=True)

    def _with_renamed_limit(self, complaint: str) -> Self | None:
        other = "max_tokens" if self.limit_field != "max_tokens" else "max_completion_tokens"
        if other in self.refused or not (other in complaint or _UNKNOWN_FIELD.search(complaint)):
            return None
        note = f"{self.limit_field} was refused, so the reply limit is sent as {other}."
        return self._noted(note, limit_field=other, refused=self.refused | {self.limit_field})

    def _with_other_effort(self, effort: str, complaint: str) -> Self:
        """Choose the nearest effort among those that the provider lists. With no list, none is sent."""
        refused = self.refused | {effort}
        offered = [level for level in EFFORTS[1:] if level not in refused and re.search(rf"\b{level}\b", complaint)]
        nearest = min(offered, key=lambda level: abs(EFFORTS.index(level) - EFFORTS.index(effort)), default=None)
        instead = f"it is {nearest}" if nearest else "the model's default applies"
        note = f"Reasoning effort {effort} was refused, so {instead}."
        return self._noted(note, reasoning_effort=nearest, refused=refused)
