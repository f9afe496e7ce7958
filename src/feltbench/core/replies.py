"""Finds the move in a reply. It forgives form and never content: it does not choose, complete or correct a move."""

import json
import re
from typing import Any

from feltbench.core.errors import FeltbenchError
from feltbench.core.play import Move
from feltbench.core.records import Failure, Reply

MAX_REPLY_CHARS = 1_000_000
MAX_NESTING = 32

_THINK_TAG = re.compile(r"<(/?)(?:think|thinking)>", re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|[A-Za-z_]{1,40}\s*:)""")
_SPACE = re.compile(r"\s*")
_STRINGS = {
    '"': re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL),
    "'": re.compile(r"'((?:[^'\\]++|\\.)*+)'", re.DOTALL),
    "“": re.compile(r"“([^“”]*+)”"),
}
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)
_BARE_KEY = re.compile(r"[A-Za-z_]{1,40}")
_SCALAR = re.compile(r"-?\d{1,40}(?:\.\d{1,40})?(?:[eE][-+]?\d{1,3})?|true|false|null|none|nan", re.IGNORECASE)
_WORDS = {"true": True, "false": False, "null": None, "none": None, "nan": float("nan")}


class NoMove(FeltbenchError):
    """The reply holds no move. The message is for the model."""

    def __init__(self, failure: Failure, reason: str) -> None:
        super().__init__(reason)
        self.failure: Failure = failure


class _Malformed(Exception):
    pass


def _unescape(found: re.Match[str]) -> str:
    try:
        return str(json.loads(f'"{found.group()}"'))
    except ValueError:
        return found.group()[1:]


class _Reader:
    """JSON, plus what models write by habit: single quotes, bare keys, raw newlines and trailing commas.

    Repair libraries are no use here, since they complete a cut-off object and guess at broken values.
    """

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.at = start

    def _peek(self) -> str:
        self._take(_SPACE)
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.text, self.at)
        if found is None:
            raise _Malformed
        self.at = found.end()
        return found

    def _skip(self, mark: str) -> bool:
        found = self._peek() == mark
        self.at += found
        return found

    def value(self, depth: int = 0) -> Any:
        if depth > MAX_NESTING:
            raise NoMove("unparsable", f"Your reply nests JSON more than {MAX_NESTING} levels deep.")
        if self._skip("{"):
            return self._object(depth + 1)
        if self._skip("["):
            items = []
            while not self._skip("]"):
                items.append(self.value(depth + 1))
                self._separator("]")
            return items
        if self._peek() in _STRINGS:
            if not _STRINGS[self._peek()].match(self.text, self.at):
                # All that follows is inside this unfinished string, and a move quoted there is not a move.
                self.at = len(self.text)
                raise _Malformed
            return self._string()
        word = self._take(_SCALAR).group().lower()
        if word in _WORDS:
            return _WORDS[word]
        return int(word) if word.lstrip("-").isdigit() else float(word)

    def _string(self) -> str:
        return _ESCAPE.sub(_unescape, self._take(_STRINGS[self._peek()]).group(1))

    def _separator(self, closer: str) -> None:
        if not self._skip(",") and self._peek() != closer:
            raise _Malformed

    def _object(self, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while not self._skip("}"):
            key = (self._string() if self._peek() in _STRINGS else self._take(_BARE_KEY).group()).strip().lower()
            if not self._skip(":"):
                raise _Malformed
            value = self.value(depth)
            if key == "action" and fields.get(key, value) != value:
                raise _Malformed
            fields[key] = value
            self._separator("}")
        return fields


def _is_one_object(text: str) -> bool:
    reader = _Reader(text.strip().removeprefix("```json").strip("`"), 0)
    try:
        return isinstance(reader.value(), dict) and not reader.text[reader.at :].strip()
    except (_Malformed, NoMove):
        return False


def split_thinking(text: str) -> tuple[str, str]:
    """The answer, and the text of its `<think>` blocks. Some servers leave out the opening tag."""
    if not _THINK_TAG.search(text) or _is_one_object(text):
        return text, ""
    answer: list[str] = []
    thinking: list[str] = []
    inside, at = False, 0
    for tag in _THINK_TAG.finditer(text):
        closes = bool(tag.group(1))
        if closes and not inside:
            thinking += answer
            answer = []
        (thinking if inside or closes else answer).append(text[at : tag.start()])
        inside, at = not closes, tag.end()
    (thinking if inside else answer).append(text[at:])
    return "".join(answer), "\n".join(part.strip() for part in thinking if part.strip())


def _move_within(value: Any) -> Move | None:
    """The object itself if it has an action, or else the last one that it wraps."""
    if isinstance(value, dict) and "action" in value:
        return value
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next((move for child in reversed(list(children)) if (move := _move_within(child)) is not None), None)


def _last_move(text: str) -> tuple[Move | None, str]:
    """The last complete object that has an action, and the text after it."""
    move, move_end, at = None, 0, 0
    while start := _OBJECT_START.search(text, at):
        reader = _Reader(text, start.start())
        try:
            found = _move_within(reader.value())
        except _Malformed:
            found = None
        if found is not None:
            move, move_end = found, reader.at
        # Going on from where a broken object failed keeps the scan linear, and takes no move from inside it.
        at = max(reader.at, start.start() + 1)
    return move, text[move_end:]


def parse_reply(reply: Reply) -> Move:
    """The move that a reply states, still to be judged by the game; or raise `NoMove`.

    >>> parse_reply(Reply("I would not hit. {'Action': 'stand',}"))
    {'action': 'stand'}
    """
    if reply.refusal is not None:
        raise NoMove("refused", "Your reply was a refusal, and held no move.")
    if len(reply.text) > MAX_REPLY_CHARS:
        raise NoMove("unparsable", f"Your reply is over the limit of {MAX_REPLY_CHARS:,} characters.")
    answer, _ = split_thinking(reply.text)
    move, rest = _last_move(answer)
    # Words that were cut off after an object may have been about to take it back.
    if reply.truncated and (move is None or rest.strip("` \t\r\n")):
        raise NoMove("truncated", "Your reply was cut off at the token limit. Be briefer.")
    if not reply.text.strip():
        raise NoMove("empty", "Your reply was empty.")
    if move is None:
        raise NoMove("unparsable", 'Your reply had no complete, valid JSON object with an "action".')
    return move
