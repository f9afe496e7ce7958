"""A run remembers what each command asked of each player, so that it can tell what is still owed and what is fresh."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Literal, NamedTuple, TypeAlias

from feltbench.core.moves import Move
from feltbench.store.reader import RunReader
from feltbench.store.writer import RunWriter

State: TypeAlias = Literal["open", "ended", "withdrawn"]

# These faults say nothing about the position that was asked.
_ACCOUNT_FAULTS = ("auth", "quota", "not_found", "unreachable")
# Nor does a rate limit, unless the same match keeps meeting it.
_MOST_RATE_LIMITS = 3


class SittingState(NamedTuple):
    """A sitting is a player's work on one setup. A player of whom none is stored counts as having ended one."""

    state: State = "ended"
    longest: int = 0
    """An earlier sitting was planned to have this many matches, so a shorter plan does not shorten the board."""


def sittings(reader: RunReader) -> dict[tuple[str, str], SittingState]:
    """Return the sittings by setup and player key."""
    rows = reader._query("SELECT setup, player, state, longest FROM sittings")
    return {(setup, player): SittingState(state, longest) for setup, player, state, longest in rows}


def set_sitting(writer: RunWriter, setup: str, player: str, sitting: SittingState) -> None:
    writer.change("REPLACE INTO sittings VALUES (?, ?, ?, ?)", (setup, player, *sitting))


def set_aside(reader: RunReader) -> dict[str, bool]:
    """Return, for each unfinished match that nobody waits for, whether it was withdrawn."""
    rows = reader._query("SELECT * FROM set_aside WHERE match_id NOT IN (SELECT match_id FROM results)")
    return {match_id: bool(withdrawn) for match_id, withdrawn in rows}


def withdrawn_matches(reader: RunReader) -> set[str]:
    return {match_id for match_id, withdrawn in set_aside(reader).items() if withdrawn}


def put_aside(writer: RunWriter, match_id: str, withdrawn: bool) -> None:
    writer.change("REPLACE INTO set_aside VALUES (?, ?)", (match_id, withdrawn))


def take_back(writer: RunWriter, match_ids: Iterable[str]) -> None:
    for match_id in match_ids:
        writer.change("DELETE FROM set_aside WHERE match_id = ?", (match_id,))


def failed_at(reader: RunReader) -> dict[str, set[str]]:
    """Return by match id the players who were asked and gave no reply, in a way that the position may have caused."""
    failed = defaultdict(set)
    for (match_id, player, kind), times in Counter(reader.faults()).items():
        if kind not in _ACCOUNT_FAULTS and (kind != "rate_limit" or times > _MOST_RATE_LIMITS):
            failed[match_id].add(player)
    return failed


def exam_answers(reader: RunReader) -> dict[str, Move]:
    """Return by match id each answer to a question that the player itself gave."""
    rows = reader._query(
        "SELECT id, move FROM matches JOIN steps ON match_id = id WHERE question NOT NULL AND NOT fallback"
    )
    return {match_id: json.loads(move) for match_id, move in rows}


def answer_days(reader: RunReader) -> list[tuple[str, str, str]]:
    """Return the match id, the player's key and the day, in UTC, of each day on which a player replied in a match."""
    return reader._query("SELECT DISTINCT match_id, player, date(stored_at) FROM attempts").fetchall()


def mark_reused(writer: RunWriter, player: str, match_ids: Collection[str]) -> None:
    for match_id in match_ids:
        writer.change("INSERT OR IGNORE INTO reused VALUES (?, ?)", (match_id, player))


def reused(reader: RunReader, player: str) -> set[str]:
    return {match_id for (match_id,) in reader._query("SELECT match_id FROM reused WHERE player = ?", (player,))}


def answered_at(reader: RunReader, player: str) -> Mapping[str, datetime]:
    """Return by match id the time of the player's last reply."""
    rows = reader._query("SELECT match_id, max(stored_at) FROM attempts WHERE player = ? GROUP BY match_id", (player,))
    return {match_id: datetime.fromisoformat(time).replace(tzinfo=UTC) for match_id, time in rows}
