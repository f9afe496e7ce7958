"""The batches that a run has submitted, so that each is collected and none is submitted twice."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from feltbench.store.writer import RunWriter


@dataclass(frozen=True, slots=True)
class StoredBatch:
    """`provider_id` is None until the provider has confirmed it."""

    label: str
    player_key: str
    lines: int
    sent: Mapping[str, Any]
    begun_at: float
    provider_id: str | None = None


class StoredLine(NamedTuple):
    """A call that awaits collection, and the most that it can cost."""

    batch: StoredBatch
    number: int
    usd: float


def add_batch(writer: RunWriter, batch: StoredBatch, worst_cases: Mapping[str, float]) -> None:
    """`worst_cases` is by match, in the order of the lines."""
    row = (batch.label, batch.player_key, batch.lines, json.dumps(batch.sent), batch.begun_at)
    writer.change("INSERT INTO batches VALUES (?, ?, ?, ?, ?, NULL)", row)
    for number, (match_id, usd) in enumerate(worst_cases.items()):
        writer.change("REPLACE INTO batch_lines VALUES (?, ?, ?, ?)", (match_id, batch.label, number, usd))


def confirm_batch(writer: RunWriter, label: str, provider_id: str) -> None:
    """Store the name that the provider gave it."""
    writer.change("UPDATE batches SET provider_id = ? WHERE label = ?", (provider_id, label))


def confirmed_ids(writer: RunWriter) -> set[str]:
    """The provider's ids of all that were confirmed."""
    return {name for (name,) in writer.connection.execute("SELECT provider_id FROM batches WHERE provider_id NOT NULL")}


def awaited_lines(writer: RunWriter) -> dict[str, StoredLine]:
    """By match."""
    batches = {
        label: StoredBatch(label, player, lines, json.loads(sent), *rest)
        for label, player, lines, sent, *rest in writer.connection.execute("SELECT * FROM batches")
    }
    rows = writer.connection.execute("SELECT match_id, label, number, usd FROM batch_lines")
    return {match_id: StoredLine(batches[label], number, usd) for match_id, label, number, usd in rows}
