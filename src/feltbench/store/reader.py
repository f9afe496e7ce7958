"""A run's facts are read back here."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple, TypeAlias

from feltbench.core.calls import CHOSEN_LIMIT, DEFAULT_LIMIT, Attempt, Message, Rejection, Reply, ToolResult, Usage
from feltbench.core.errors import InputError, brief
from feltbench.core.moves import Move, Result
from feltbench.core.question import Question
from feltbench.core.records import Entrant, MatchRecord, MatchSpec, Step
from feltbench.store.codec import (
    events_from_json,
    message_entry,
    parts_from_json,
    text_hash,
    unpack,
    unpack_json,
)
from feltbench.store.database import DamagedRun, NoRun, connect_to_read, explained
from feltbench.store.grades import GradeReader

_SPEC_COLUMNS = """id, game, rules_version, prompt_version, options, seed, seed_number, players, rotations, imported,
    request_version, question, bot_versions, sample"""
_REPLY_COLUMNS = "served_model, response_id, finish_reason, billed_usd, refusal, host"
USAGE_COLUMNS = "input_tokens, output_tokens, cached_tokens, reasoning_tokens, cache_written_tokens"

Asked: TypeAlias = tuple[tuple[Any, ...], ...]
"""This lists the role and the hash of each message of a request."""


class Planned(NamedTuple):
    """This is what a player was last asked to play at one setup."""

    setup: str
    player: Entrant
    game: str
    title: str
    matches: int
    players_per_match: int


class CallSummary(NamedTuple):
    match_id: str
    player_key: str
    latency_ms: float | None
    cost_usd: float | None
    failure: str | None
    kind: str | None
    served_model: str | None
    host: str | None
    usage: Usage | None


class CutOff(NamedTuple):
    """A limit cut this reply off. At most one of the two limits is known."""

    match_id: str
    player_key: str
    default_limit: int | None
    chosen_limit: int | None
    output_tokens: int | None
    lost_question: bool
    """It was the last try at an exam's question, which then fell back."""


class Commitment(NamedTuple):
    series: str
    seeds: int
    digest: str


class SavedPlay(NamedTuple):
    """This is what an unfinished match has already stored."""

    moves: list[tuple[Move, bool]]
    """Each step has its move here, and whether that was a fallback."""
    attempts: list[Attempt]
    """These attempts were made at the step after the last of `moves`."""
    spares: Mapping[tuple[int, Asked], Reply] = {}
    """A repair saved these replies, which are keyed by step and prompt."""

    def spare_for(self, step: int, messages: Sequence[Message]) -> Reply | None:
        """Return a saved reply that was given to this very prompt, if there is one."""
        return (
            self.spares.get((step, tuple(message_entry(said, text_hash) for said in messages))) if self.spares else None
        )


def _usage(counts: list[Any]) -> Usage | None:
    return None if counts[0] is None else Usage(*counts)


class RunReader:
    """It reads a run's facts. What was derived from them is under `grades`."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.grades = GradeReader(connection)
        self._query = connection.execute
        self._text = lru_cache(maxsize=64)(self._read_text)
        self._parse_options = lru_cache(maxsize=64)(json.loads)
        self._question = cache(self._read_question)
        self._entrants: dict[str, Entrant] = {}

    @property
    def file(self) -> str:
        """Return the path of the database that is being read, which may be a migrated copy."""
        return str(self._query("PRAGMA database_list").fetchone()[2])

    def check_pages(self) -> None:
        """Read the whole file, and raise `DamagedRun` if its structure or a packed value is broken."""
        if self._query("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise DamagedRun.at(self.folder, "is damaged")
        # SQLite cannot tell that the end of a long value was lost, but zlib's checksum can.
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.type = 'BLOB'"
        for table, column in self._query(columns).fetchall():
            for (packed,) in self._query(f"SELECT {column} FROM {table} WHERE typeof({column}) = 'blob'"):
                unpack(packed)

    def _read_question(self, question_id: str, seed: str) -> Question:
        """The question comes with the newest of its keys."""
        row = self._query(
            """SELECT questions.body, keys.body, digest FROM questions JOIN keys ON keys.seed = ? AND question = id
               WHERE id = ? ORDER BY version DESC LIMIT 1""",
            (seed, question_id),
        ).fetchone()
        position, key = map(unpack, row[:2]) if row else ("", "")
        if row is None or not text_hash(position).startswith(question_id) or text_hash(key) != row[2]:
            raise DamagedRun.at(self.folder, f"is damaged: the question {brief(question_id)} is missing or was changed")
        return Question.from_json(position, key)

    def _read_text(self, digest: str) -> str:
        row = self._query("SELECT body FROM texts WHERE hash = ?", (digest,)).fetchone()
        if row is None or text_hash(text := unpack(row[0])) != digest:
            raise DamagedRun.at(
                self.folder, f"is damaged: the prompt or reply {brief(digest)} is missing or was changed"
            )
        return text

    def _entrant(self, key: str) -> Entrant:
        if key not in self._entrants:
            columns = "name, source, kind, settings, display_name"
            row = self._query(f"SELECT {columns} FROM players WHERE key = ?", (key,)).fetchone()
            if row is None:
                raise DamagedRun.at(self.folder, f"is damaged: the player {brief(key)} is missing")
            name, source, kind, settings, display_name = row
            self._entrants[key] = Entrant(name, source, kind, json.loads(settings), display_name)
        return self._entrants[key]

    def _spec(self, row: tuple[Any, ...]) -> MatchSpec:
        match_id, game, rules, prompt, options, seed, number, players, rotations, imported, *later = row
        request, asked, bots, sample = later
        seated = tuple(map(self._entrant, json.loads(players)))
        named = intern(match_id), intern(game), rules, prompt, self._parse_options(options), seed, number, seated
        question = asked and self._question(asked, seed)
        return MatchSpec(*named, rotations, bool(imported), request, question, self._parse_options(bots), sample)

    def specs(self) -> list[MatchSpec]:
        """Return every match, finished or not: played ones by seed, then imported ones in their files' order."""
        order = "imported, CASE WHEN imported THEN rowid ELSE seed_number END, game, players, id"
        return [self._spec(row) for row in self._query(f"SELECT {_SPEC_COLUMNS} FROM matches ORDER BY {order}")]

    def one_of_each_table(self, only_unfinished: bool = False) -> list[MatchSpec]:
        """Return one match to stand for all that differ from it only in their seed, question or sample."""
        rows = self._query(
            f"""SELECT {_SPEC_COLUMNS} FROM matches WHERE NOT (? AND id IN (SELECT match_id FROM results))
                GROUP BY game, rules_version, prompt_version, request_version, bot_versions, options, players,
                imported, question IS NULL""",
            (only_unfinished,),
        )
        return [self._spec(row) for row in rows.fetchall()]

    def finished_ids(self) -> set[str]:
        return {intern(match_id) for (match_id,) in self._query("SELECT match_id FROM results")}

    def ids_by_age(self) -> list[str]:
        """Return the id of every match, the one that was begun last first."""
        return [match_id for (match_id,) in self._query("SELECT id FROM matches ORDER BY rowid DESC")]

    def unfinished_ids(self) -> set[str]:
        rows = self._query(
            "SELECT id FROM matches UNION SELECT match_id FROM spares EXCEPT SELECT match_id FROM results"
        )
        return {match_id for (match_id,) in rows}

    def find_match(self, start_of_id: str) -> str:
        wanted = start_of_id.strip().lower()
        rows = self._query("SELECT id FROM matches WHERE substr(id, 1, ?) = ? LIMIT 2", (len(wanted), wanted))
        found: list[str] = [match_id for (match_id,) in rows]
        if len(found) != 1:
            problem = "More than one match" if found else "No match"
            raise InputError(f"{problem} starts with {brief(start_of_id)}. `feltbench show {self.folder}` lists them.")
        return found[0]

    def _replies(self, table: str, match_id: str, from_step: int) -> Iterator[tuple[int, Asked, Attempt]]:
        """Yield each attempt, with its messages left as hashes."""
        rows = self._query(
            f"""SELECT step, messages, reply, thinking, truncated, latency_ms, cost_usd, sent, failure, kind, reason,
                reader_version, tool_calls, call, {_REPLY_COLUMNS}, {USAGE_COLUMNS}
                FROM {table} LEFT JOIN rejections USING (match_id, step, call)
                WHERE match_id = ? AND step >= ? ORDER BY step, call""",
            (match_id, from_step),
        )
        for step, messages, text, thinking, cut, latency, cost, sent, failure, kind, reason, *rest in rows.fetchall():
            (reader_version, called, call), served, usage = rest[:3], rest[3:9], _usage(rest[9:])
            tool_calls = parts_from_json(self._text(called)) if called else ()
            texts = self._text(text), self._text(thinking)
            reply = Reply(*texts, bool(cut), usage, latency, cost, json.loads(sent), *served)
            reply = replace(reply, tool_calls=tool_calls) if tool_calls else reply
            rejection = failure and Rejection(failure, kind, reason)
            results = self._tool_results(match_id, step, call) if called else ()
            yield step, tuple(map(tuple, json.loads(messages))), Attempt((), reply, rejection, reader_version, results)

    def _tool_results(self, match_id: str, step: int, call: int) -> tuple[ToolResult, ...]:
        rows = self._query(
            """SELECT call_id, result, is_error FROM tool_results
               WHERE (match_id, step, call) = (?, ?, ?) ORDER BY place""",
            (match_id, step, call),
        )
        return tuple(
            ToolResult(call_id, self._text(result), bool(failed)) for call_id, result, failed in rows.fetchall()
        )

    def _message(self, role: Any, digest: str, has_parts: str = "") -> Message:
        return Message(role, parts_from_json(self._text(digest)) if has_parts else self._text(digest))

    def _attempts(self, match_id: str, from_step: int = 0) -> dict[int, list[Attempt]]:
        by_step = defaultdict(list)
        for step, asked, attempt in self._replies("attempts", match_id, from_step):
            said = tuple(self._message(*entry) for entry in asked)
            by_step[step].append(replace(attempt, messages=said))
        return by_step

    def start(self, match_id: str) -> MatchRecord:
        """Return the match as it stood at its first decision."""
        row = self._query(f"SELECT {_SPEC_COLUMNS}, opening FROM matches WHERE id = ?", (match_id,)).fetchone()
        return MatchRecord(self._spec(row[:-1]), events_from_json(row[-1]), [], None)

    def record(self, match_id: str) -> MatchRecord:
        start, attempts = self.start(match_id), self._attempts(match_id)
        columns = "step, seat, kind, actions, observation, move, events, fallback"
        steps = [
            Step(
                number,
                seat,
                kind,
                tuple(json.loads(actions)),
                unpack_json(observation),
                json.loads(move),
                events_from_json(events),
                None if fallback is None else bool(fallback),
                attempts.get(number, ()),
            )
            for number, seat, kind, actions, observation, move, events, fallback in self._query(
                f"SELECT {columns} FROM steps WHERE match_id = ? ORDER BY step", (match_id,)
            )
        ]
        ending = self._query("SELECT payoffs, data FROM results WHERE match_id = ?", (match_id,)).fetchone()
        result = ending and Result(tuple(json.loads(ending[0])), json.loads(ending[1]))
        return MatchRecord(start.spec, start.opening, steps, result)

    def saved_play(self, match_id: str) -> SavedPlay:
        rows = self._query("SELECT move, fallback FROM steps WHERE match_id = ? ORDER BY step", (match_id,))
        moves = [(json.loads(move), bool(fallback)) for move, fallback in rows]
        spares = {(step, asked): spare.reply for step, asked, spare in self._replies("spares", match_id, len(moves))}
        return SavedPlay(moves, self._attempts(match_id, len(moves)).get(len(moves), []), spares)

    def questions(self, setup: str) -> dict[str, list[Question]]:
        """Return an exam's questions by seed. Where merged runs solved one differently, the first is given."""
        by_seed: dict[str, dict[int, Question]] = defaultdict(dict)
        rows = self._query("SELECT seed, place, id FROM questions WHERE setup = ? ORDER BY rowid", (setup,))
        for seed, place, question_id in rows.fetchall():
            by_seed[seed].setdefault(place, self._question(question_id, seed))
        return {seed: list(questions.values()) for seed, questions in by_seed.items()}

    def question_seeds(self) -> set[str]:
        return {seed for (seed,) in self._query("SELECT DISTINCT seed FROM questions")}

    def players(self) -> list[Entrant]:
        """Return everyone who has played in the run, or was meant to."""
        return [self._entrant(key) for (key,) in self._query("SELECT key FROM players ORDER BY key").fetchall()]

    def planned(self) -> list[Planned]:
        rows = self._query("SELECT setup, player, game, title, matches, players_per_match FROM plans ORDER BY rowid")
        return [Planned(setup, self._entrant(player), *rest) for setup, player, *rest in rows.fetchall()]

    def release_of(self, match_id: str) -> str | None:
        """Return the release that started a match, which releases before 2.0 did not record."""
        row = self._query("SELECT release FROM matches WHERE id = ?", (match_id,)).fetchone()
        return row[0] if row else None

    def calls(self) -> Iterator[CallSummary]:
        for match_id, player, latency, cost, failure, kind, served, host, *usage in self._query(
            f"""SELECT match_id, player, latency_ms, cost_usd, failure, kind, served_model, host, {USAGE_COLUMNS}
                FROM attempts LEFT JOIN rejections USING (match_id, step, call)"""
        ):
            yield CallSummary(match_id, player, latency, cost, failure, kind, served, host, _usage(usage))

    def cut_offs(self) -> Iterator[CutOff]:
        for match_id, player, text, output, lost_question in self._query(
            """SELECT match_id, player, sent, output_tokens, question NOT NULL AND fallback AND call = (
                   SELECT max(call) FROM attempts AS tries WHERE tries.match_id = matches.id
               ) FROM attempts JOIN matches ON id = match_id LEFT JOIN steps USING (match_id, step) WHERE truncated"""
        ):
            sent = json.loads(text)
            yield CutOff(match_id, player, sent.get(DEFAULT_LIMIT), sent.get(CHOSEN_LIMIT), output, bool(lost_question))

    def faults(self) -> list[tuple[str, str, str]]:
        """Return the match id, player key and kind of each call that failed through no choice of the model's."""
        return self._query("SELECT match_id, player, kind FROM faults").fetchall()

    def pending(self) -> list[tuple[str, str, float]]:
        """Return the match id, player key and worst case in dollars of each call that awaits a batch or a sheet."""
        return self._query("SELECT match_id, player, usd FROM batch_lines JOIN batches USING (label)").fetchall()

    def spent_usd(self) -> float:
        """Return what counts against a budget: each reply but a sheet's, and the worst case of each lost call."""
        ours = "SELECT total(cost_usd) FROM attempts WHERE player NOT IN (SELECT key FROM players WHERE kind = 'sheet')"
        row = self._query(f"SELECT ({ours}) + (SELECT total(usd) FROM holds)").fetchone()
        return float(row[0])

    def seeds(self) -> dict[str, list[str]]:
        """Return the seeds by series, oldest series first."""
        by_series: dict[str, dict[int, str]] = defaultdict(dict)
        for series, number, seed in self._query("SELECT series, number, seed FROM seeds ORDER BY rowid"):
            by_series[series][number] = seed
        return {series: [seeds[number] for number in sorted(seeds)] for series, seeds in by_series.items()}

    def played_seeds(self, exam: bool) -> dict[str, list[str]]:
        """Return for each game, in order, the seeds of its questions if `exam` is set, and else of its matches."""
        by_game = defaultdict(list)
        for game, seed in self._query(
            "SELECT game, seed FROM matches WHERE (question NOT NULL) = ? GROUP BY 1, 2 ORDER BY min(seed_number), 2",
            (exam,),
        ):
            by_game[game].append(seed)
        return by_game

    def commitments(self) -> list[Commitment]:
        return [Commitment(*row) for row in self._query("SELECT series, count, digest FROM commitments ORDER BY rowid")]

    def watched_setups(self) -> set[str]:
        return {setup for (setup,) in self._query("SELECT setup FROM watched")}


@contextmanager
def read_run(folder: Path) -> Iterator[RunReader]:
    with explained(folder), closing(connect_to_read(folder)) as connection:
        yield RunReader(folder, connection)


@contextmanager
def read_if_begun(
    folder: Path, reader_for: Callable[[Path, sqlite3.Connection], RunReader] = RunReader
) -> Iterator[RunReader | None]:
    """Yield a reader, or None where the folder holds no run yet."""
    with explained(folder):
        try:
            connection = connect_to_read(folder)
        except NoRun:
            yield None
            return
        with closing(connection):
            yield reader_for(folder, connection)
