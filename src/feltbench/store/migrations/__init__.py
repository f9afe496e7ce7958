"""Small named scripts take a run from each format to the next. A new run goes through them all."""

import json
import sqlite3
import zlib
from functools import lru_cache
from importlib.resources import files

from feltbench.core.moves import Decision
from feltbench.core.question import Answer, Question
from feltbench.core.records import fingerprint
from feltbench.store.codec import pack, text_hash, unpack

FORMAT_VERSION = 3
"""The files `N-*.sql` beside this one, in order of name, take a run to format N."""

APPLICATION_ID = int.from_bytes(b"FELT", "big")


@lru_cache(maxsize=1)
def _format_2_parts(question_id: str, body: str | bytes) -> dict[str, str | bytes]:
    """Split a question's six-item array. One that is damaged, or of a later format, gives nothing."""
    try:
        text = unpack(body)
    except (zlib.error, UnicodeDecodeError, TypeError):
        return {}
    if not text.startswith("[") or not text_hash(text).startswith(question_id):
        return {}
    topic, decision, observation, answers, data, scored = json.loads(text)
    question = Question(topic, Decision(*decision), observation, tuple(Answer(*each) for each in answers), data, scored)
    key = question.key_json()
    return {"id": question.id, "position": pack(question.position_json()), "key": pack(key), "digest": text_hash(key)}


def run_scripts(connection: sqlite3.Connection, *prefixes: str) -> None:
    """Run the migrations whose names start so, in one transaction, so that a kill leaves the run as it was."""
    connection.create_function("format_2_question", 3, lambda name, body, part: _format_2_parts(name, body).get(part))
    connection.create_function(
        "format_2_match", 4, lambda setup, seed, player, question: fingerprint([setup, seed, [player], question])
    )
    scripts = sorted(files(__name__).iterdir(), key=lambda script: script.name)
    steps = [
        each.read_text(encoding="utf-8") for prefix in prefixes for each in scripts if each.name.startswith(prefix)
    ]
    stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
    if steps:
        connection.executescript("\n".join(["BEGIN IMMEDIATE;", *steps, stamp, "COMMIT;"]))


def migrate(connection: sqlite3.Connection, version: int) -> None:
    run_scripts(connection, *(f"{later}-" for later in range(version + 1, FORMAT_VERSION + 1)))
