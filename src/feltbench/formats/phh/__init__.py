"""PHH, the standard format of poker hand histories."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from feltbench.core.errors import InputError
from feltbench.core.formats import Format, Unreadable, without_faults
from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.formats.phh.reading import read_hands
from feltbench.formats.phh.writing import write_hands


class PhhFormat(Format):
    name = "phh"
    games = ("holdem",)
    suffixes = (".phh", ".phhs")

    def write(self, specs: Sequence[MatchSpec], load: Callable[[str], MatchRecord], path: Path) -> list[str]:
        return write_hands((load(spec.id) for spec in specs), path)

    def read(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[MatchRecord]:
        _refuse(options)
        return without_faults(read_hands(path, strict=True))

    def read_leniently(
        self, path: Path, options: Mapping[str, Mapping[str, Any]]
    ) -> Iterator[MatchRecord | Unreadable]:
        _refuse(options)
        return read_hands(path, strict=False)


def _refuse(options: Mapping[str, Mapping[str, Any]]) -> None:
    if options.get("holdem"):
        raise InputError("A hand history takes no options: each hand states its own seats, stacks and blinds.")
