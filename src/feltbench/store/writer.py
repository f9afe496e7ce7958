"""A run has one writer at a time."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from feltbench.core.calls import READER_VERSION, Usage
from feltbench.core.errors import InputError
from feltbench.core.question import Question
from feltbench.core.records import Entrant
from feltbench.match.facts import (
    Answered,
    Collected,
    Fact,
    Faulted,
    Finished,
    Held,
    Keyed,
    Played,
    Rejected,
    Released,
    Reviewed,
    Scored,
    Solved,
    Started,
    ToolRan,
)
from feltbench.store.codec import (
    events_to_json,
    game_json,
    message_entry,
    pack,
    pack_game_json,
    pack_grades,
    parts_to_json,
    text_hash,
    to_json,
    utf8,
)
from feltbench.store.database import connect_to_write, explained
from feltbench.store.reader import Planned, RunReader

LOCK_NAME = "run.lock"

_TOKEN_COUNTS = [field.name for field in fields(Usage)]


@lru_cache(maxsize=32)
def _text_row(text: str) -> tuple[str, str | bytes]:
    return text_hash(text), pack(text)


@cache
def _release() -> str:
    return version("feltbench")


@cache
def _insertion(table: str, columns: int) -> str:
    return f"INSERT INTO {table} VALUES ({'?,' * (columns - 1)}?) ON CONFLICT DO NOTHING"


def _now() -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())


def _storable(text: str | None) -> str | None:
    return text and utf8(text).decode()


class RunWriter:
    """Changes gather in one transaction until `commit`."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.connection = connection
        self.reader = RunReader(folder, connection)

    def change(self, sql: str, values: Sequence[Any]) -> None:
        """Run a statement within the transaction."""
        if not self.connection.in_transaction:
            self.connection.execute("BEGIN IMMEDIATE")
        self.connection.execute(sql, values)

    def _insert(self, table: str, *values: Any) -> None:
        self.change(_insertion(table, len(values)), values)

    def commit(self) -> None:
        self.connection.commit()

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            match fact:
                case Played():
                    self._add_step(fact)
                case Answered():
                    self._add_attempt(fact)
                case ToolRan(match_id, step, call, place, result):
                    given = result.call_id, result.is_error, self._add_text(result.text)
                    self._insert("tool_results", match_id, step, call, place, *given)
                case Started():
                    self._add_match(fact)
                case Finished(match_id, result):
                    self._insert("results", match_id, game_json(result.payoffs), game_json(result.data))
                case Scored():
                    self._add_score(fact)
                case Reviewed(match_id, seat, grader_version, review):
                    packed = pack_grades(review.grades), pack(to_json(list(review.chances.items())))
                    self._insert("reviews", match_id, grader_version, seat, to_json(review.tallies), *packed)
                case Solved(setup, seed, questions):
                    for place, question in enumerate(questions):
                        self._insert("questions", question.id, setup, seed, place, pack(question.position_json()))
                        self._add_key(seed, question)
                case Keyed(seed, question):
                    self._add_key(seed, question)
                case Rejected(match_id, step, number, why):
                    self._insert("rejections", match_id, step, number, why.failure, why.kind, _storable(why.reason))
                case Faulted(call, match_id, player_key, kind, message):
                    self._insert("faults", call, match_id, player_key, kind, _storable(message), _now())
                case Held(call, usd):
                    self._insert("holds", call, usd)
                case Released(call):
                    self.change("DELETE FROM holds WHERE call = ?", (call,))
                case Collected(match_id):
                    self.change("DELETE FROM batch_lines WHERE match_id = ?", (match_id,))

    def _add_player(self, player: Entrant) -> None:
        settings = to_json(player.settings)
        self._insert("players", player.key, player.name, player.source, player.kind, settings, player.display_name)

    def _add_match(self, fact: Started) -> None:
        spec = fact.spec
        for player in spec.players:
            self._add_player(player)
        self._insert(
            "matches",
            *(spec.id, spec.game, spec.rules_version, spec.prompt_version, to_json(spec.options)),
            *(spec.seed, spec.seed_number, to_json([player.key for player in spec.players])),
            *(spec.rotations, spec.imported, events_to_json(fact.opening)),
            *(spec.request_version, spec.question and spec.question.id),
            *(to_json(spec.bot_versions), spec.sample, _release()),
        )

    def _add_key(self, seed: str, question: Question) -> None:
        key = question.key_json()
        self._insert("keys", seed, question.id, question.grader_version, text_hash(key), pack(key))

    def _add_step(self, fact: Played) -> None:
        step = fact.step
        self._insert(
            "steps",
            *(fact.match_id, step.number, step.seat, step.kind, game_json(step.actions), game_json(step.move)),
            *(step.fallback, events_to_json(step.events), pack_game_json(step.observation)),
        )

    def _add_text(self, text: str) -> str:
        row = _text_row(text)
        self._insert("texts", *row)
        return row[0]

    def _add_attempt(self, fact: Answered) -> None:
        reply = fact.reply
        self._insert(
            "attempts",
            *(fact.match_id, fact.step, fact.call, fact.seat, fact.player_key),
            to_json([message_entry(message, self._add_text) for message in fact.messages]),
            *(self._add_text(reply.text), self._add_text(reply.thinking), reply.truncated),
            *(getattr(reply.usage, count, None) for count in _TOKEN_COUNTS),
            *(reply.latency_ms, reply.cost_usd, _storable(to_json(reply.sent)), _now()),
            *map(_storable, (reply.served_model, reply.response_id, reply.finish_reason)),
            *(reply.billed_usd, _storable(reply.refusal), READER_VERSION),
            self._add_text(parts_to_json(reply.tool_calls)) if reply.tool_calls else None,
            _storable(reply.host),
        )

    def _add_score(self, fact: Scored) -> None:
        self._insert("grades", fact.match_id, fact.version, pack_grades(fact.score.grades))
        for seat, score in enumerate(fact.score.seats):
            self._insert(
                "scores",
                *(fact.match_id, fact.version, seat, score.score, score.raw, score.weight),
                *(game_json(fact.counts[seat]), game_json(score.tallies), pack_game_json(score.detail)),
            )

    def set_planned(self, planned: Iterable[Planned]) -> None:
        for setup, player, *rest in planned:
            self._add_player(player)
            self.change("REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?)", (setup, player.key, *rest))

    def add_seeds(self, series: str, seeds: Sequence[str], digest: str) -> None:
        for number, seed in enumerate(seeds):
            self._insert("seeds", series, number, seed)
        self._insert("commitments", series, len(seeds), digest, _now())

    def mark_watched(self, setup: str) -> None:
        self._insert("watched", setup)

    def set_display_name(self, player: Entrant) -> None:
        self.change("UPDATE players SET display_name = ? WHERE key = ?", (player.display_name, player.key))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """No other process may write to the run meanwhile."""
    lock = FileLock(folder / LOCK_NAME, thread_local=False)
    with explained(folder):
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"The run in {folder} is in use by another process. Wait for it to end, or choose another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()


@contextmanager
def write_run(folder: Path) -> Iterator[RunWriter]:
    """Open the run in `folder`, or start one. What has not been committed by the end is dropped."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot use {folder} as a run's folder: {error.strerror}.") from None
    with locked(folder), closing(connect_to_write(folder)) as connection:
        yield RunWriter(folder, connection)
