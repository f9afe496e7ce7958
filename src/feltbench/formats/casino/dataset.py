"""The `casino` format is Parquet in the layout of the public LLM Casino Benchmark data set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.formats.protocol import Format, Unreadable, without_faults


class CasinoFormat(Format):
    """Its methods import their modules, so that listing the formats does not load pyarrow."""

    name = "casino"
    games = ("blackjack", "roulette")
    suffixes = (".parquet", ".parq", ".pq")

    def write(self, specs: Sequence[MatchSpec], load: Callable[[str], MatchRecord], path: Path) -> list[str]:
        from feltbench.formats.casino.export import write_dataset

        return write_dataset(specs, load, path)

    def read(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[MatchRecord]:
        return without_faults(self.read_leniently(path, options))

    def read_leniently(
        self, path: Path, options: Mapping[str, Mapping[str, Any]]
    ) -> Iterator[MatchRecord | Unreadable]:
        from feltbench.formats.casino.importer import read_dataset

        return read_dataset(path, options)
