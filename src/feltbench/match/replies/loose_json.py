"""This module finds JSON objects in text, as models write them.

Repair libraries are no use here, since they complete a cut-off object and guess at broken values.
"""

import json
import re
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

MAX_NESTING = 32

_STARTS_TRIED = 100
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|[A-Za-z_]{1,40}\s*:)""")
# These are JSON's tokens, and what models write by habit: other quotes, bare keys, Python's words, a trailing comma.
_TOKEN = re.compile(
    r"""\s*+(?:(?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|“[^“”]*+”)|(?P<key>[a-z_]{1,40})(?=\s*+:)
    |(?P<number>[-+]?\d{1,40}(?:\.\d{1,40})?(?:e[-+]?\d{1,3})?)|(?P<word>true|false|null|none|nan)
    |(?:,\s*+(?=[]}]))?(?P<mark>[][{}:,]))""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_QUOTE = re.compile(r"""\s*["'“]""")
_ESCAPE = re.compile(r'(\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])|\\.?|"', re.DOTALL)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


class TooDeep(Exception):
    pass


class Found(NamedTuple):
    start: int
    end: int
    value: dict[str, Any] | None
    """This is None for a broken object."""
    repeated: list[str]
    """The object gives these keys twice, with different values."""


def _as_json(token: re.Match[str]) -> str:
    if string := token["string"]:
        return '"' + _ESCAPE.sub(lambda found: found[1] or json.dumps(found[0][-1])[1:-1], string[1:-1]) + '"'
    if word := token["word"]:
        return word.lower().replace("none", "null").replace("nan", "NaN")
    return token["mark"] or (f'"{token["key"]}"' if token["key"] else str(Decimal(token["number"])))


def _object_at(text: str, start: int) -> Found:
    repeated: list[str] = []

    def fields(written: list[tuple[str, Any]]) -> dict[str, Any]:
        pairs = [(_HUMP.sub("_", key.strip()).lower(), value) for key, value in written]
        last = dict(pairs)
        repeated.extend(key for key, value in pairs if value is not last[key] and value != last[key])
        return last

    tokens, end, depth = ["{"], start + 1, 1
    while depth and (token := _TOKEN.match(text, end)):
        tokens.append(_as_json(token))
        end, depth = token.end(), depth + (tokens[-1] in "{[") - (tokens[-1] in "}]")
        if depth > MAX_NESTING:
            raise TooDeep
    try:
        return Found(start, end, json.loads(" ".join(tokens), object_pairs_hook=fields, strict=False), repeated)
    except ValueError:
        # All that follows an unfinished value in quotes is inside it, and a move quoted there is not a move.
        return Found(start, len(text) if tokens[-1] in ":[" and _QUOTE.match(text, end) else end, None, [])


def objects_in(text: str) -> Iterator[Found]:
    """Yield the outermost objects, with their keys in lower case, and `camelCase` as `camel_case`."""
    at = 0
    while start := _OBJECT_START.search(text, at):
        found = _object_at(text, start.start())
        # Going on from the end of a broken object keeps the scan linear.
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
