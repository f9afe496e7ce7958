"""PHH is the standard format of poker hand histories."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.formats.hands.matches import HandFormat
from feltbench.formats.phh.reading import check_first_hands, read_hands
from feltbench.formats.phh.writing import write_hands
from feltbench.formats.protocol import Unreadable


class PhhFormat(HandFormat):
    name = "phh"
    suffixes = (".phh", ".phhs")

    def write(self, specs: Sequence[MatchSpec], load: Callable[[str], MatchRecord], path: Path) -> list[str]:
        return write_hands((load(spec.id) for spec in specs), path)

    def read(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[MatchRecord]:
        check_first_hands(path)
        return super().read(path, options)

    def read_hands(self, path: Path) -> Iterator[MatchRecord | Unreadable]:
        return read_hands(path)
