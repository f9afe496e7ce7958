"""These functions write values into columns, and read them back."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from hashlib import sha256
from typing import Any

import pydantic_core

from feltbench.core.calls import Message, Part, ToolCall, ToolResult
from feltbench.core.grader import Grade
from feltbench.core.moves import Event

_SHORT_TEXT = 500
"""Up to this many bytes, compressing takes longer than all else that storing a step does, and saves little."""
_SHORT_GAME_JSON = 800

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def game_json(value: Any) -> str:
    """Return what a game made as JSON, five times as fast as `to_json`. It is not for a provider's unchecked text."""
    return pydantic_core.to_json(value).decode()


def utf8(text: str) -> bytes:
    """A provider's JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace")


def text_hash(text: str) -> str:
    return sha256(utf8(text)).hexdigest()[:32]


def pack(text: str) -> str | bytes:
    data = utf8(text)
    return data.decode() if len(data) <= _SHORT_TEXT else zlib.compress(data, 1)


def pack_game_json(value: Any) -> str | bytes:
    """Pack what a game made. It is stored at every step, so more of it is left as text, which is quicker."""
    data = pydantic_core.to_json(value)
    return data.decode() if len(data) <= _SHORT_GAME_JSON else zlib.compress(data, 1)


def unpack(packed: str | bytes) -> str:
    return packed if isinstance(packed, str) else zlib.decompress(packed).decode()


def unpack_json(packed: str | bytes) -> Any:
    return json.loads(unpack(packed))


def pack_grades(grades: Mapping[int, Grade]) -> str | bytes:
    return pack_game_json([(step, g.regret, g.best, g.values, g.error, g.remark) for step, g in grades.items()])


def unpack_grades(packed: str | bytes) -> dict[int, Grade]:
    return {step: Grade(*grade) for step, *grade in unpack_json(packed)}


def parts_to_json(parts: Iterable[Part]) -> str:
    return to_json([part if isinstance(part, str) else asdict(part) for part in parts])


def parts_from_json(text: str) -> tuple[Any, ...]:
    return tuple(
        part if isinstance(part, str) else ToolResult(**part) if "call_id" in part else ToolCall(**part)
        for part in json.loads(text)
    )


def message_entry(message: Message, name_of: Callable[[str], str]) -> tuple[str, ...]:
    """Return a message as an attempt lists it: its role, the name of its text, and a mark if that text holds parts."""
    role, content = message
    return (role, name_of(content)) if isinstance(content, str) else (role, name_of(parts_to_json(content)), "parts")


def events_to_json(events: Iterable[Event]) -> str:
    return game_json([(event.kind, event.data, event.seen_by) for event in events])


def events_from_json(text: str) -> list[Event]:
    try:
        return [Event(kind, data, None if seats is None else tuple(seats)) for kind, data, seats in json.loads(text)]
    except (TypeError, ValueError):
        raise json.JSONDecodeError("Expecting a list of events", text, 0) from None
