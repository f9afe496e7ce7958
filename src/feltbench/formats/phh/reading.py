"""This module reads a .phh or .phhs file as finished matches of one hand each."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path

from feltbench.core import Event, IllegalMove
from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError, brief
from feltbench.core.records import MatchRecord
from feltbench.formats.hands.matches import as_match, located
from feltbench.formats.hands.notation import read_cards
from feltbench.formats.hands.replay import IMPOSSIBLE, MALFORMED, Replay
from feltbench.formats.phh.fields import History, action_words, in_units, read_amount, read_history
from feltbench.formats.phh.sections import Section, read_sections
from feltbench.formats.protocol import Unreadable, without_faults
from feltbench.games.holdem.text.narration import is_known

_PLAYER = re.compile(r"p([1-9])")
_FIRST_HANDS = 200


def check_first_hands(path: Path) -> None:
    """Refuse a file that begins badly, without the wait for `read_hands` to hash the whole of it."""
    replays = (_replayed(path, section, place) for place, section in enumerate(read_sections(path)))
    for _ in islice(without_faults(replays), _FIRST_HANDS):
        pass


def read_hands(path: Path) -> Iterator[MatchRecord | Unreadable]:
    file_id = _file_id(path)
    for place, section in enumerate(read_sections(path)):
        hand = _replayed(path, section, place)
        yield hand if isinstance(hand, Unreadable) else as_match(hand, hash_hex(f"{file_id}:{section.name}"), place)


def _file_id(path: Path) -> str:
    """Return a hash of the file's hands, which names its matches."""
    digest, place = sha256(), -1
    for place, section in enumerate(read_sections(path)):
        # Stored runs hold matches under the hash of the `repr` of a dictionary of all sections.
        digest.update(f"{', ' if place else '{'}{section.name!r}: {section.fields!r}".encode())
    if place < 0:
        raise InputError(f"{path} holds no hands.")
    digest.update(b"}")
    return digest.hexdigest()


def _replayed(path: Path, section: Section, place: int) -> Replay | Unreadable:
    try:
        if isinstance(section.fields, Unreadable):
            raise section.fields
        return _replay(read_history(section.fields, place))
    except InputError as error:
        return located(
            f"{path}, section [{brief(section.name)[1:-1]}]" if section.name else str(path), error, MALFORMED
        )


def _replay(history: History) -> Replay:
    replay = Replay(history.setup, history.decimals, history.names, [f"p{seat + 1}" for seat in history.setup.order])
    for number, action in enumerate(history.actions, 1):
        try:
            _play(replay, action_words(action))
        except (InputError, IllegalMove) as error:
            raise located(f"action {number}, {brief(action)}", error, IMPOSSIBLE) from None
    replay.finish()
    if history.recorded_stacks:
        recorded = [in_units(stack, history.decimals) for stack in history.recorded_stacks]
        # Rooms split an odd chip in different ways. A wider gap is rake, or a mistake in the file.
        pairs = zip(replay.hand.stacks, recorded, strict=True)
        if any(abs(ours - theirs) > 1 for ours, theirs in pairs if is_known(ours) and is_known(theirs)):
            replay.record([Event("recorded", {"stacks": recorded})])
    return replay


def _play(replay: Replay, words: list[str]) -> None:
    match words:
        case []:
            pass
        case ["d", "dh", player, *cards]:
            replay.deal_hole(_seat(replay, player), read_cards("".join(cards)))
        case ["d", "db", *cards]:
            replay.deal_board(read_cards("".join(cards)))
        case [player, "f" | "cc" as verb]:
            replay.act(_seat(replay, player), "fold" if verb == "f" else "call")
        case [player, "cbr", *amount]:
            replay.act(_seat(replay, player), "raise", in_units(read_amount(" ".join(amount)), replay.decimals))
        case [player, "sm"]:
            replay.muck(_seat(replay, player))
        case [player, "sm", *cards]:
            replay.show(_seat(replay, player), [] if cards == ["-"] else read_cards("".join(cards)))
        case _:
            raise InputError("this is not an action of no-limit Hold'em")


def _seat(replay: Replay, player: str) -> int:
    found, seats = _PLAYER.fullmatch(player), len(replay.names)
    if not found or int(found[1]) > seats:
        raise InputError(f"the players are p1 to p{seats}")
    return int(found[1]) - 1
