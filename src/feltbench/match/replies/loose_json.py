"""This module finds JSON objects in text, as models write them."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_NESTING = 32

_STARTS_TRIED = 100
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|[A-Za-z_]{1,40}\s*:)""")
_SPACE = re.compile(r"\s*")
_STRINGS = {
    '"': re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL),
    "'": re.compile(r"'((?:[^'\\]++|\\.)*+)'", re.DOTALL),
    "“": re.compile(r"“([^“”]*+)”"),
}
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)
_BARE_KEY = re.compile(r"[A-Za-z_]{1,40}")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_SCALAR = re.compile(r"[-+]?\d{1,40}(?:\.\d{1,40})?(?:[eE][-+]?\d{1,3})?|true|false|null|none|nan", re.IGNORECASE)
_WORDS = {"true": True, "false": False, "null": None, "none": None, "nan": float("nan")}


class TooDeep(Exception):
    pass


class _Malformed(Exception):
    pass


def _unescape(found: re.Match[str]) -> str:
    try:
        return str(json.loads(f'"{found.group()}"'))
    except ValueError:
        return found.group()[1:]


class _Reader:
    """This reads JSON, plus what models write by habit: single quotes, bare keys, raw newlines and trailing commas.

    Repair libraries are no use here, since they complete a cut-off object and guess at broken values.
    """

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.at = start
        self.repeated: list[str] = []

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
            raise TooDeep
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
        return int(word) if word.lstrip("-+").isdigit() else float(word)

    def _string(self) -> str:
        return _ESCAPE.sub(_unescape, self._take(_STRINGS[self._peek()]).group(1))

    def _separator(self, closer: str) -> None:
        if not self._skip(",") and self._peek() != closer:
            raise _Malformed

    def _object(self, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while not self._skip("}"):
            key = (self._string() if self._peek() in _STRINGS else self._take(_BARE_KEY).group()).strip()
            key = _HUMP.sub("_", key).lower()
            if not self._skip(":"):
                raise _Malformed
            value = self.value(depth)
            if key in fields and fields[key] != value:
                self.repeated.append(key)
            fields[key] = value
            self._separator("}")
        return fields


class Found(NamedTuple):
    start: int
    end: int
    value: dict[str, Any] | None
    """This is None for a broken object, and `end` is then where it broke."""
    repeated: list[str]
    """The object gives these keys twice, with different values."""


def _object_at(text: str, start: int) -> Found:
    reader = _Reader(text, start)
    try:
        value = reader.value()
    except _Malformed:
        value = None
    return Found(start, max(reader.at, start + 1), value, reader.repeated)


def objects_in(text: str) -> Iterator[Found]:
    """Yield the outermost objects, with their keys in lower case, and `camelCase` as `camel_case`."""
    at = 0
    while start := _OBJECT_START.search(text, at):
        found = _object_at(text, start.start())
        # Going on from where a broken object failed keeps the scan linear.
        at = found.end
        yield found


def closing_object(text: str) -> Found | None:
    """Return the object with which a text ends. It is sought from the end, so no broken draft before it can hide it."""
    text = text.rstrip("` \t\r\n")
    starts = deque((start.start() for start in _OBJECT_START.finditer(text)), _STARTS_TRIED)
    for start in reversed(starts) if text.endswith("}") else ():
        found = _object_at(text, start)
        if found.value is not None and found.end == len(text):
            is_part_of_another = text[:start].rstrip().endswith(('":', "':", "[", "},"))
            return None if is_part_of_another else found
    return None


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value within a JSON value, with the nearest key above it."""
    if isinstance(value, dict | list):
        for name, child in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from leaves(child, name)
    else:
        yield key, value
