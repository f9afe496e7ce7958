"""The store keeps each request of an answer sheet, and its reply once that has been read."""

from collections.abc import Iterator, Mapping
from json import dumps
from typing import Any, TypeAlias

from feltbench.store.codec import pack, unpack_json
from feltbench.store.writer import RunWriter

Record: TypeAlias = Mapping[str, Any]


def add_requests(writer: RunWriter, sheet: str, label: str, bodies: Mapping[str, Record]) -> None:
    """Store the requests of one batch. `bodies` are by id, in the order of the batch's lines."""
    for number, (custom_id, body) in enumerate(bodies.items()):
        row = (custom_id, sheet, label, number, pack(dumps(body)))
        writer.change("INSERT INTO sheet_lines VALUES (?, ?, ?, ?, ?, NULL)", row)


def add_replies(writer: RunWriter, records: Mapping[str, Record]) -> None:
    """Store records of a replies file as they were given, by id."""
    for custom_id, record in records.items():
        writer.change("UPDATE sheet_lines SET reply = ? WHERE id = ?", (pack(dumps(record)), custom_id))


def open_requests(writer: RunWriter, sheet: str) -> Iterator[tuple[str, Record]]:
    """Yield the id and body of each request that a question still waits for, in the order of the ids."""
    rows = writer.connection.execute(
        """SELECT id, request FROM sheet_lines JOIN batch_lines USING (label, number)
           WHERE sheet = ? AND reply IS NULL ORDER BY id""",
        (sheet,),
    )
    return ((custom_id, unpack_json(body)) for custom_id, body in rows)


def replies_by_id(writer: RunWriter, sheet: str) -> dict[str, Record | None]:
    """Return the reply to every request that a sheet has had, with None for one that has none yet."""
    return _replies(writer, "sheet", sheet)


def replies_in_batch(writer: RunWriter, label: str) -> dict[str, Record | None]:
    """Return the same for the requests of one batch."""
    return _replies(writer, "label", label)


def _replies(writer: RunWriter, column: str, value: str) -> dict[str, Record | None]:
    rows = writer.connection.execute(f"SELECT id, reply FROM sheet_lines WHERE {column} = ?", (value,))
    return {custom_id: reply and unpack_json(reply) for custom_id, reply in rows}
