"""This module copies the facts of runs into one. It takes nothing that is derived from them."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from feltbench.store.batches import copy_pending
from feltbench.store.reader import read_run
from feltbench.store.writer import RunWriter

_SHARED_TABLES = ("seeds", "commitments", "watched", "players", "texts", "faults", "holds")
_FACT_TABLES = ("steps", "attempts", "rejections", "tool_results", "results")
DERIVED_TABLES = ("grades", "scores", "reviews")
MATCH_TABLES = (*_FACT_TABLES, *DERIVED_TABLES)

# A match can be taken or carried further only if every reply that we hold for it is also the source's.
_PLAYED_DIFFERENTLY = """
    SELECT DISTINCT ours.match_id FROM main.attempts AS ours
    JOIN source.attempts AS theirs USING (match_id, step, call)
    WHERE ours.reply != theirs.reply OR ours.truncated != theirs.truncated
"""


# What was asked of a player can only grow in a merge, so that no source can excuse a gap.
_COPY_WHAT_WAS_ASKED = (
    """INSERT INTO plans SELECT * FROM source.plans WHERE true ORDER BY rowid
       ON CONFLICT DO UPDATE SET matches = max(matches, excluded.matches)""",
    """INSERT INTO sittings SELECT setup, player, iif(state = 'withdrawn', state, 'ended'), longest
       FROM source.sittings WHERE true ORDER BY rowid
       ON CONFLICT DO UPDATE SET longest = max(longest, excluded.longest)""",
    """INSERT OR IGNORE INTO set_aside SELECT aside.* FROM source.set_aside AS aside
       JOIN source.matches AS left_out ON left_out.id = aside.match_id
       WHERE withdrawn OR NOT EXISTS (
           SELECT 1 FROM source.matches AS later JOIN source.results ON results.match_id = later.id
           WHERE (later.game, later.options, later.players) = (left_out.game, left_out.options, left_out.players)
           AND later.seed_number > left_out.seed_number
       )""",
    "INSERT OR IGNORE INTO reused SELECT * FROM source.reused",
    # The copy that is kept may be an earlier model's, so a gate must not take it for the source's.
    f"""INSERT OR IGNORE INTO reused SELECT DISTINCT match_id, player FROM main.attempts
        WHERE match_id IN ({_PLAYED_DIFFERENTLY})""",
)


def copy_runs(sources: Sequence[Path], writer: RunWriter) -> int:
    """Copy the sources' matches, and return how many were left out since the target holds other replies for them."""
    different: set[str] = set()
    for only_finished in (True, False):
        for source in sources:
            different |= _copy_from(source, writer, only_finished)
    return len(different)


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
        for table in _FACT_TABLES:
            _copy(connection, table, "match_id IN temp.taken")
        for table in _SHARED_TABLES if only_finished else ():
            _copy(connection, table, "true")
        connection.execute("DROP TABLE temp.taken")
        if not only_finished:
            copy_pending(connection)
            for statement in _COPY_WHAT_WAS_ASKED:
                connection.execute(statement)
        # The new replies may stand at another price, so the next resume prices them all again.
        connection.execute("DELETE FROM main.prices")
        writer.commit()
    finally:
        connection.rollback()
        connection.execute("DETACH source")
    return different


def _copy(connection: sqlite3.Connection, table: str, condition: str) -> None:
    connection.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM source.{table} WHERE {condition} ORDER BY rowid")
