"""The store keeps each batch that a run submits, so that it is collected and is never submitted twice."""

import json
import sqlite3
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from feltbench.store.codec import pack, to_json, unpack_json
from feltbench.store.writer import RunWriter

LABEL_PREFIX = "feltbench-"

_CALLS_STORED = """(SELECT count(*) FROM main.attempts WHERE match_id = line.match_id)
    + (SELECT count(*) FROM main.spares WHERE match_id = line.match_id)"""
# A line is of use only if it answers the very next call of a match that is still to be finished.
_IS_STALE = f"""(
    match_id IN (SELECT match_id FROM main.results) OR label NOT IN (SELECT label FROM main.batches)
    OR call != {_CALLS_STORED}
)"""


@dataclass(frozen=True, slots=True)
class StoredBatch:
    """`label` is our own name for a batch, and `provider_id` is None until the provider has confirmed it."""

    label: str
    player_key: str
    lines: int
    sent: Mapping[str, Any]
    begun_at: float
    provider_id: str | None = None


class StoredLine(NamedTuple):
    """This is a call that awaits collection. `usd` is the most that it can cost."""

    batch: StoredBatch
    number: int
    usd: float


def add_batch(writer: RunWriter, batch: StoredBatch, worst_cases: Mapping[str, float]) -> None:
    """Store a batch that is about to be submitted. `worst_cases` is by match, in the order of the lines."""
    calls = []
    for number, (match_id, usd) in enumerate(worst_cases.items()):
        (call,) = writer.connection.execute("SELECT count(*) FROM attempts WHERE match_id = ?", (match_id,)).fetchone()
        writer.change("REPLACE INTO batch_lines VALUES (?, ?, ?, ?, ?)", (match_id, batch.label, number, usd, call))
        calls.append((match_id, call, usd))
    row = (batch.label, batch.player_key, batch.lines, json.dumps(batch.sent), batch.begun_at, pack(to_json(calls)))
    writer.change("INSERT INTO batches VALUES (?, ?, ?, ?, ?, NULL, ?)", row)


def confirm_batch(writer: RunWriter, label: str, provider_id: str) -> None:
    """Store the id that the provider gave a batch."""
    writer.change("UPDATE batches SET provider_id = ? WHERE label = ?", (provider_id, label))


def drop_batch(writer: RunWriter, label: str) -> None:
    """Forget a batch of which the provider ran nothing."""
    for table in ("batch_lines", "batches"):
        writer.change(f"DELETE FROM {table} WHERE label = ?", (label,))


def confirmed_ids(writer: RunWriter) -> set[str]:
    """Return the provider's ids of all the batches that were confirmed."""
    return {name for (name,) in writer.connection.execute("SELECT provider_id FROM batches WHERE provider_id NOT NULL")}


def awaited_lines(writer: RunWriter) -> dict[str, StoredLine]:
    """Return the lines that await collection, by match."""
    query = writer.connection.execute
    batches = {
        label: StoredBatch(label, player, lines, json.loads(sent), *rest)
        for label, player, lines, sent, *rest in query(
            "SELECT label, player, lines, sent, begun_at, provider_id FROM batches"
        )
    }
    rows = query("SELECT match_id, label, number, usd FROM batch_lines")
    return {match_id: StoredLine(batches[label], number, usd) for match_id, label, number, usd in rows}


def _count_as_spent(connection: sqlite3.Connection, lines: str) -> None:
    """No match will collect these lines, but they are billed all the same."""
    connection.execute(f"INSERT OR IGNORE INTO holds SELECT label || '-' || number, usd FROM ({lines}) WHERE usd > 0")


def copy_pending(connection: sqlite3.Connection) -> None:
    """Copy the pending lines of the run that is attached as `source`, once its replies have been copied."""
    run = connection.execute
    run("INSERT OR IGNORE INTO batches SELECT * FROM source.batches")
    run(
        """INSERT INTO sheet_lines SELECT * FROM source.sheet_lines WHERE true
           ON CONFLICT DO UPDATE SET reply = coalesce(reply, excluded.reply)"""
    )
    # Of two lines for one call, the later is kept, since the earlier may have failed.
    offered = "SELECT * FROM (SELECT * FROM main.batch_lines UNION SELECT * FROM source.batch_lines) AS line"
    run(f"CREATE TEMP TABLE offered AS {offered} ORDER BY (SELECT begun_at FROM main.batches WHERE label = line.label)")
    run("DELETE FROM main.batch_lines")
    run(f"REPLACE INTO main.batch_lines SELECT * FROM offered AS line WHERE NOT {_IS_STALE} ORDER BY rowid")
    # A line whose reply came from a batch was collected by another copy of its run, so its cost is counted already.
    _count_as_spent(
        connection,
        """SELECT * FROM offered WHERE (match_id, call) NOT IN (
               SELECT match_id, call FROM main.attempts WHERE json_extract(sent, '$.batch')
           ) EXCEPT SELECT * FROM main.batch_lines""",
    )
    run("DROP TABLE offered")


def restore_pending(connection: sqlite3.Connection) -> None:
    """Rebuild the pending lines that a damaged run has lost from their batches, and lost batches from their lines."""
    run = connection.execute
    run(f"UPDATE batch_lines AS line SET call = {_CALLS_STORED} WHERE call IS NULL")
    # With no id, a batch is looked for in the provider's list.
    run(
        """INSERT OR IGNORE INTO batches
           SELECT label, json_extract(players, '$[0]'), max(number) + 1,
               iif(label IN (SELECT label FROM sheet_lines), '{}', '{"batch": true}'), 0, NULL, NULL
           FROM batch_lines JOIN matches ON id = match_id GROUP BY label"""
    )
    _count_as_spent(connection, f"SELECT * FROM batch_lines AS line WHERE {_IS_STALE}")
    run(f"DELETE FROM batch_lines AS line WHERE {_IS_STALE}")
    for label, calls in run("SELECT label, calls FROM batches WHERE calls NOT NULL ORDER BY begun_at DESC").fetchall():
        with suppress(zlib.error, ValueError, TypeError):
            for number, (match_id, call, usd) in enumerate(unpack_json(calls)):
                run(
                    f"""INSERT OR IGNORE INTO batch_lines SELECT * FROM (
                            SELECT ? AS match_id, ? AS label, ?, ?, ? AS call
                        ) AS line WHERE NOT {_IS_STALE}""",
                    (match_id, label, number, usd, call),
                )
