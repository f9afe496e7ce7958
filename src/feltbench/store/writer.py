"""The one writer of a run."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from feltbench.core.errors import InputError
from feltbench.core.facts import Answered, Fact, Faulted, Finished, Held, Played, Rejected, Released, Started
from feltbench.core.records import Entrant, Usage
from feltbench.store.codec import events_to_json, pack, text_hash, to_json, utf8
from feltbench.store.database import connect_to_write, explained
from feltbench.store.reader import USAGE_COLUMNS, RunReader

LOCK_NAME = "run.lock"

_TOKEN_COUNTS = [field.name for field in fields(Usage)]


@lru_cache(maxsize=32)
def _text_row(text: str) -> tuple[str, str | bytes]:
    return text_hash(text), pack(text)


@lru_cache
def _insert_sql(table: str, values: int, timestamped: bool) -> str:
    stamp = ", CURRENT_TIMESTAMP" if timestamped else ""
    return f"INSERT INTO {table} VALUES ({', '.join('?' * values)}{stamp}) ON CONFLICT DO NOTHING"


class RunWriter:
    """Changes gather in one transaction until `commit`."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.connection = connection
        self.reader = RunReader(folder, connection)

    def _change(self, sql: str, values: Sequence[Any]) -> None:
        if not self.connection.in_transaction:
            self.connection.execute("BEGIN IMMEDIATE")
        self.connection.execute(sql, values)

    def _insert(self, table: str, *values: Any, timestamped: bool = False) -> None:
        self._change(_insert_sql(table, len(values), timestamped), values)

    def commit(self) -> None:
        self.connection.commit()

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            match fact:
                case Played():
                    self._add_step(fact)
                case Answered():
                    self._add_attempt(fact)
                case Started():
                    self._add_match(fact)
                case Finished():
                    self._add_result(fact)
                case Rejected(match_id, step, attempt, why):
                    self._insert(
                        "rejections", match_id, step, attempt, why.failure, why.kind, utf8(why.reason).decode()
                    )
                case Faulted(call, match_id, player_key, kind, message):
                    self._insert("faults", call, match_id, player_key, kind, utf8(message).decode(), timestamped=True)
                case Held(call, usd):
                    self._insert("holds", call, usd)
                case Released(call):
                    self._change("DELETE FROM holds WHERE call = ?", (call,))

    def _add_match(self, fact: Started) -> None:
        spec = fact.spec
        for player in spec.players:
            settings = to_json(player.settings)
            self._insert("players", player.key, player.name, player.source, player.kind, settings, player.display_name)
        self._insert(
            "matches",
            *(spec.id, spec.game, spec.rules_version, spec.prompt_version, to_json(spec.options)),
            *(spec.seed, spec.seed_number, to_json([player.key for player in spec.players])),
            *(spec.rotations, spec.imported, events_to_json(fact.opening)),
        )

    def _add_step(self, fact: Played) -> None:
        step = fact.step
        self._insert(
            "steps",
            *(fact.match_id, step.number, step.seat, step.kind, to_json(step.actions), to_json(step.move)),
            *(step.fallback, events_to_json(step.events), pack(to_json(step.observation))),
        )

    def _add_text(self, text: str) -> str:
        row = _text_row(text)
        self._insert("texts", *row)
        return row[0]

    def _add_attempt(self, fact: Answered) -> None:
        reply = fact.reply
        self._insert(
            "attempts",
            *(fact.match_id, fact.step, fact.attempt, fact.seat, fact.player_key),
            to_json([(role, self._add_text(text)) for role, text in fact.messages]),
            *(self._add_text(reply.text), self._add_text(reply.thinking), reply.truncated),
            *(getattr(reply.usage, count, None) for count in _TOKEN_COUNTS),
            *(reply.latency_ms, reply.cost_usd, utf8(to_json(reply.sent)).decode()),
            timestamped=True,
        )

    def _add_result(self, fact: Finished) -> None:
        grades = [(step, grade.regret, grade.best, grade.values) for step, grade in fact.score.grades.items()]
        outcome = (to_json(fact.result.payoffs), to_json(fact.result.data))
        self._insert("results", fact.match_id, *outcome, fact.scoring_version, pack(to_json(grades)))
        for seat, score in enumerate(fact.score.seats):
            self._insert(
                "scores",
                *(fact.match_id, seat, score.score, score.raw, score.weight),
                *(fact.decisions[seat], fact.fallbacks[seat], to_json(score.tallies), pack(to_json(score.detail))),
            )

    def add_seeds(self, series: str, seeds: Sequence[str], digest: str) -> None:
        for number, seed in enumerate(seeds):
            self._insert("seeds", series, number, seed)
        self._insert("commitments", series, len(seeds), digest, timestamped=True)

    def mark_watched(self, setup: str) -> None:
        self._insert("watched", setup)

    def set_display_name(self, player: Entrant) -> None:
        self._change("UPDATE players SET display_name = ? WHERE key = ?", (player.display_name, player.key))

    def fill_in_costs(self, player_key: str, cost: Callable[[Usage], float]) -> None:
        """Price the replies that were stored while this player's price was unknown."""
        rows = self.connection.execute(
            f"""SELECT rowid, {USAGE_COLUMNS} FROM attempts
               WHERE player = ? AND cost_usd IS NULL AND input_tokens IS NOT NULL""",
            (player_key,),
        )
        for rowid, *usage in rows.fetchall():
            self._change("UPDATE attempts SET cost_usd = ? WHERE rowid = ?", (cost(Usage(*usage)), rowid))


@contextmanager
def write_run(folder: Path) -> Iterator[RunWriter]:
    """Open the run in `folder`, or start one. What has not been committed by the end is dropped."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot use {folder} as a run's folder: {error.strerror}.") from None
    lock = FileLock(folder / LOCK_NAME, thread_local=False)
    with explained(folder):
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"The run in {folder} is in use by another process. Wait for it to end, or choose another folder."
            ) from None
        try:
            with closing(connect_to_write(folder)) as connection:
                yield RunWriter(folder, connection)
        finally:
            lock.release()
