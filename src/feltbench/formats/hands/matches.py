"""Replayed hands become finished matches of one hand each."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.records import Entrant, MatchRecord
from feltbench.core.registry import load_game
from feltbench.formats.hands.replay import Replay
from feltbench.formats.protocol import Format, Unreadable, without_faults

LONGEST_HAND = 1_000_000
"""A hand may have this many characters."""


class HandFormat(Format):
    """A format of Hold'em hand histories, whose files are read one hand at a time."""

    games = ("holdem",)
    reads_zipped = True

    @abstractmethod
    def read_hands(self, path: Path) -> Iterator[MatchRecord | Unreadable]:
        """Yield each hand of a file, or the reason why it cannot be read."""

    def read(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[MatchRecord]:
        return without_faults(self.read_leniently(path, options))

    def read_leniently(
        self, path: Path, options: Mapping[str, Mapping[str, Any]]
    ) -> Iterator[MatchRecord | Unreadable]:
        refuse_options(options)
        return self.read_hands(path)


def refuse_options(options: Mapping[str, Mapping[str, Any]]) -> None:
    if options.get("holdem"):
        raise InputError("A hand history takes no options: each hand states its own seats, stacks and blinds.")


def located(where: str, error: Exception, reason: str) -> Unreadable:
    """Return a fault with its place put in front. It keeps its own reason if it has one."""
    return Unreadable(f"{where}: {str(error).rstrip('.')}.", error.reason if isinstance(error, Unreadable) else reason)


def read_lines(path: Path) -> Iterator[str]:
    """Yield a text file's lines. A line is cut once it is too long for any hand."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(LONGEST_HAND + 1):
                yield line
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the file as UTF-8.") from None


def as_match(replay: Replay, seed: str, place: int) -> MatchRecord:
    spec = match_spec(_game(), seed, place, [_player(name) for name in replay.names], imported=True)
    return MatchRecord(spec, replay.opening, replay.steps, replay.result)


@cache
def _game() -> AnyGame:
    """One set of options for every hand puts them all on one leaderboard. Their stakes are in their events."""
    return load_game("holdem", {"hands": 1})


@lru_cache(maxsize=4096)
def _player(name: str) -> Entrant:
    return Entrant(name, "imported", "imported")
