"""Joining runs that were made apart."""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from feltbench.store.batches import copy_pending
from feltbench.store.reader import read_run
from feltbench.store.writer import RunWriter, write_run

_SHARED_TABLES = (
    "seeds",
    "commitments",
    "watched",
    "players",
    "texts",
    "faults",
    "holds",
    "questions",
    "keys",
    "plans",
)
DERIVED_TABLES = ("grades", "scores", "reviews")
MATCH_TABLES = ("steps", "attempts", "rejections", "results", *DERIVED_TABLES)

# A match can be taken or carried further only if every reply that we hold for it is also the source's.
_PLAYED_DIFFERENTLY = """
    SELECT DISTINCT ours.match_id FROM main.attempts AS ours
    JOIN source.attempts AS theirs USING (match_id, step, call)
    WHERE ours.reply != theirs.reply OR ours.truncated != theirs.truncated
"""


def merge_runs(sources: Sequence[Path], folder: Path, warn: Callable[[str], None]) -> None:
    for source in sources:
        # Once a source is attached, SQLite does not say which file an error is about.
        with read_run(source) as reader:
            reader.check_pages()
    others = [source for source in sources if source.resolve() != folder.resolve()]
    with write_run(folder) as writer:
        different: set[str] = set()
        for only_finished in (True, False):
            for source in others:
                different |= _copy_from(source, writer, only_finished)
    if different:
        warn(
            f"Matches that were played more than once, with different replies: {len(different):,}. "
            "The first copy of each is kept; the others stay in their own runs."
        )


def _copy_from(source: Path, writer: RunWriter, only_finished: bool) -> set[str]:
    connection = writer.connection
    with read_run(source) as reader:
        connection.execute("ATTACH ? AS source", (reader.file,))
    try:
        connection.execute("BEGIN")
        different = {match_id for (match_id,) in connection.execute(_PLAYED_DIFFERENTLY)}
        offered = "SELECT match_id FROM source.results" if only_finished else "SELECT id FROM source.matches"
        connection.execute(f"CREATE TEMP TABLE taken AS {offered} EXCEPT {_PLAYED_DIFFERENTLY}")
        _copy(connection, "matches", "id IN temp.taken")
        for table in MATCH_TABLES:
            _copy(connection, table, "match_id IN temp.taken")
        for table in _SHARED_TABLES if only_finished else ():
            _copy(connection, table, "true")
        connection.execute("DROP TABLE temp.taken")
        if not only_finished:
            copy_pending(connection)
        # The new replies may stand at another price, so the next resume prices them all again.
        connection.execute("DELETE FROM main.prices")
        writer.commit()
    finally:
        connection.rollback()
        connection.execute("DETACH source")
    return different


def _copy(connection: sqlite3.Connection, table: str, condition: str) -> None:
    connection.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM source.{table} WHERE {condition} ORDER BY rowid")
