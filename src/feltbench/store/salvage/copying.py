"""This module copies what can be read of a damaged database into a new run."""

import shutil
import sqlite3
import zlib
from collections.abc import Container, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from feltbench.core.records import PlayerKind
from feltbench.core.seeds import RANDOM_SERIES, commitment
from feltbench.store.batches import LABEL_PREFIX, restore_pending
from feltbench.store.codec import text_hash, unpack
from feltbench.store.database import FILE_NAME
from feltbench.store.merge import DERIVED_TABLES, MATCH_TABLES
from feltbench.store.migrations import run_scripts
from feltbench.store.reader import Commitment
from feltbench.store.salvage.pages import rows_by_page
from feltbench.store.writer import RunWriter

_NAMELESS_SERIES = RANDOM_SERIES + "repaired"
_RENAMED = {"edition": "request_version", "attempt": "call"}


def _is_text_of(digest: str, body: Any) -> bool:
    try:
        return text_hash(unpack(body)) == digest
    except (zlib.error, UnicodeDecodeError, TypeError):
        return False


def _table_of(row: Sequence[Any]) -> tuple[str, Sequence[Any]] | None:
    """Tell from a row's shape, in any format, which of the tables that play depends on it belongs to."""
    match row:
        case (str(digest), body) if _is_text_of(digest, body):
            return "texts", row
        case (str(label), str(), int(), str(), int() | float(), *_) if label.startswith(LABEL_PREFIX):
            return "batches", row
        case (str(), str(label), int(), int() | float(), *_) if label.startswith(LABEL_PREFIX) and len(row) <= 5:
            return "batch_lines", row
        case (str(), str(), str(label), int(), _, _) if label.startswith(LABEL_PREFIX):
            return "sheet_lines", row
        case (str(series), int(), str()) if ":" in series:
            return "seeds", row
        case (str(), int(), str(), str()):
            return "commitments", row
        case (str(), str(), str(), kind, str(), str()) if kind in get_args(PlayerKind):
            return "players", row
        case (str(), str(), int(), int(), str(), str(), int(), str(), int(), int(), str(), *_):
            return "matches", row
        case (str(), int(), int(), str(), str(), str(), _, str(), _):
            return "steps", row
        case (str(), int(), int(), int(), str(), str(), str(), str(), int(), *_):
            return "attempts", row
        case (str(), int(), int(), int(), str(), 0 | 1, str()):
            return "tool_results", row
        case (str(), int(), int(), str(failure), str(), str()) if failure.isalpha():
            return "rejections", row
        case (str(), str(payoffs), str(), *_) if payoffs.startswith("["):
            return "results", row[:3]
        case (str(), str(), str(), int(), _):
            return "questions", row
        case (str(), str(), int(), str(digest), body) if _is_text_of(digest, body):
            return "keys", row
    return None


def _columns(connection: sqlite3.Connection) -> dict[str, list[str]]:
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return {name: [column[1] for column in connection.execute(f"PRAGMA table_info({name})")] for (name,) in tables}


def _insert(connection: sqlite3.Connection, table: str, columns: Sequence[str], row: Sequence[Any]) -> None:
    """A row of an earlier format lacks the later columns."""
    given = dict(zip(columns, row, strict=False))
    marks = ", ".join(f":{name}" for name in given)
    connection.execute(f"INSERT OR IGNORE INTO {table} ({', '.join(given)}) VALUES ({marks})", given)


def copy_readable(folder: Path, writer: RunWriter) -> bool:
    """Copy each table as far as a query gets, then the rows of play from every page. Return whether there was play."""
    new = writer.connection
    new.execute("BEGIN")
    columns = _columns(new)
    with TemporaryDirectory(dir=writer.folder) as scratch:
        for file in folder.glob(f"{FILE_NAME}*"):
            shutil.copyfile(file, Path(scratch, file.name))
        copy = Path(scratch, FILE_NAME)
        with closing(sqlite3.connect(copy)) as old:
            old.row_factory = sqlite3.Row
            with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
                # So that a file that was cut short opens.
                old.execute("PRAGMA writable_schema = ON")
                old.execute("PRAGMA wal_checkpoint")
            for table in sorted(columns.keys() - {"texts"}):
                with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
                    rows = old.execute(f"SELECT * FROM {table}")
                    names = {_RENAMED.get(name, name): name for name, *_ in rows.description}
                    shared = [name for name in names if name in columns[table]]
                    for row in rows:
                        _insert(
                            new,
                            "attempts" if table == "spares" else table,
                            shared,
                            [row[names[name]] for name in shared],
                        )
        Path(scratch, f"{FILE_NAME}-wal").unlink(missing_ok=True)
        for table, row in filter(None, map(_table_of, rows_by_page(copy))):
            _insert(new, table, columns[table], row)
    run_scripts(new, "3-2-positions")
    new.execute("BEGIN")
    new.execute("DELETE FROM questions WHERE (seed, id) NOT IN (SELECT seed, question FROM keys)")
    new.execute("INSERT OR IGNORE INTO texts VALUES (?, '')", (text_hash(""),))
    new.execute("DELETE FROM scores WHERE NOT (json_valid(tallies) AND json_valid(counts))")
    return any(new.execute("SELECT 1 FROM matches UNION ALL SELECT 1 FROM attempts UNION ALL SELECT 1 FROM batches"))


def _broken_commitments(writer: RunWriter) -> list[Commitment]:
    seeds = writer.reader.seeds()
    return [
        made
        for made in writer.reader.commitments()
        if commitment(seeds.get(made.series, [])[: made.seeds]) != made.digest
    ]


def restore_seeds(writer: RunWriter, sound: Container[str]) -> None:
    """Matches name their seeds too. A series is kept up to its first gap, with the commitments that still hold."""
    run = writer.connection.execute
    unproven = run("SELECT series FROM seeds EXCEPT SELECT series FROM commitments").fetchall()
    series = next((name for name, *_ in (*_broken_commitments(writer), *unproven)), _NAMELESS_SERIES)
    lost = "SELECT id, seed_number, seed FROM matches WHERE NOT imported AND seed NOT IN (SELECT seed FROM seeds)"
    for match_id, number, seed in run(lost).fetchall():
        run(
            f"INSERT OR {'REPLACE' if match_id in sound else 'IGNORE'} INTO seeds VALUES (?, ?, ?)",
            (series, number, seed),
        )
    run(
        """DELETE FROM seeds WHERE rowid IN (SELECT id FROM (
               SELECT rowid AS id, number, row_number() OVER (PARTITION BY series ORDER BY number) AS place FROM seeds
           ) WHERE number >= place)"""
    )
    for broken in _broken_commitments(writer):
        run("DELETE FROM commitments WHERE digest = ?", (broken.digest,))


def forget_incomplete_papers(writer: RunWriter) -> None:
    """A seed that may have lost a question is solved again. Its other questions stay, for their matches."""
    writer.connection.execute(
        """UPDATE OR REPLACE questions SET setup = '' WHERE (setup, seed) IN (SELECT setup, seed FROM (
               SELECT setup, seed, count(*) AS held, max(max(place)) OVER (PARTITION BY setup) AS last
               FROM questions GROUP BY setup, seed
           ) WHERE held <= last)"""
    )


def keep_only(writer: RunWriter, named: Container[str], whole: Container[str], scored: Container[str]) -> int:
    """Matches that are not `whole` go back to their start, and their replies become spares. Return how many do."""
    run = writer.connection.execute
    for name, ids in (("is_named", named), ("is_whole", whole), ("is_scored", scored)):
        writer.connection.create_function(name, 1, ids.__contains__)
    run("UPDATE attempts SET thinking = ? WHERE thinking NOT IN (SELECT hash FROM texts)", (text_hash(""),))
    # What was paid for counts against a budget, whether or not it is used again.
    run(
        """INSERT OR IGNORE INTO holds SELECT printf(
               '%s %d %d %s', match_id, step, call, iif(reply IN (SELECT hash FROM texts), messages, 'lost')
           ), cost_usd FROM attempts WHERE NOT is_whole(match_id) AND cost_usd > 0"""
    )
    spares = run(
        "INSERT INTO spares SELECT * FROM attempts WHERE NOT is_whole(match_id) AND reply IN (SELECT hash FROM texts)"
    ).rowcount
    run("DELETE FROM matches WHERE NOT is_named(id)")
    for table in MATCH_TABLES:
        run(f"DELETE FROM {table} WHERE NOT {'is_scored' if table in DERIVED_TABLES else 'is_whole'}(match_id)")
    restore_pending(writer.connection)
    run("DELETE FROM prices")
    run("DELETE FROM plans WHERE player NOT IN (SELECT key FROM players)")
    return spares
