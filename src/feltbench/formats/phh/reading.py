"""A .phh or .phhs file as finished matches of one hand each."""

import math
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError, brief
from feltbench.core.formats import Unreadable
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.records import Entrant, MatchRecord
from feltbench.core.registry import load_game
from feltbench.formats.phh.fields import read_history
from feltbench.formats.phh.replay import Replay
from feltbench.formats.phh.sections import Section, read_sections

_MOST_FAULTS = 10
_HANDS_PAST_A_FAULT = 200


@cache
def _game() -> AnyGame:
    """One set of options for every hand puts them all on one leaderboard. Their stakes are in their events."""
    return load_game("holdem", {"hands": 1})


def _replayed(path: Path, section: Section, place: int) -> Replay | Unreadable:
    try:
        if isinstance(section.fields, Unreadable):
            raise section.fields
        return Replay(read_history(section.fields, place))
    except InputError as error:
        where = f"{path}, section [{brief(section.name)[1:-1]}]" if section.name else str(path)
        reason = error.reason if isinstance(error, Unreadable) else "a missing or malformed field"
        return Unreadable(f"{where}: {error}.", reason)


def _survey(path: Path, strict: bool) -> str:
    """A hash of the file's hands, which names its matches. If `strict`, faulty hands are refused before any is used."""
    digest, place, last = sha256(), -1, math.inf
    faults: list[str] = []
    for place, section in enumerate(read_sections(path)):
        # Stored runs hold matches under the hash of the `repr` of a dictionary of all sections.
        digest.update(f"{', ' if place else '{'}{section.name!r}: {section.fields!r}".encode())
        if strict and isinstance(fault := _replayed(path, section, place), Unreadable):
            faults.append(str(fault))
            last = min(last, place + _HANDS_PAST_A_FAULT)
        if len(faults) == _MOST_FAULTS or place == last:
            faults.append("Any later hands were not checked.")
            break
    if faults:
        raise Unreadable("\n".join(faults), "faulty hands")
    if place < 0:
        raise InputError(f"{path} holds no hands.")
    digest.update(b"}")
    return digest.hexdigest()


def read_hands(path: Path, strict: bool) -> Iterator[MatchRecord | Unreadable]:
    file_id = _survey(path, strict)
    for place, section in enumerate(read_sections(path)):
        if isinstance(replay := _replayed(path, section, place), Unreadable):
            yield replay
            continue
        players = [Entrant(player, "imported", "imported") for player in replay.history.names]
        spec = match_spec(_game(), hash_hex(f"{file_id}:{section.name}"), place, players, imported=True)
        yield MatchRecord(spec, replay.opening, replay.steps, replay.result)
