"""The protocol of a file format that games bring for export and import."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from feltbench.core.errors import InputError
from feltbench.core.records import MatchRecord, MatchSpec


class Unreadable(InputError):
    """A match that cannot be read. `reason` groups it with others, in a few words such as "another variant"."""

    def __init__(self, message: str, reason: str = "a fault") -> None:
        super().__init__(message)
        self.reason = reason


def without_faults(found: Iterator[MatchRecord | Unreadable]) -> Iterator[MatchRecord]:
    """Raises the first fault."""
    for record in found:
        if isinstance(record, Unreadable):
            raise record
        yield record


class Format(ABC):
    """A kind of file that `export` writes and `import` reads."""

    name: ClassVar[str]
    games: ClassVar[tuple[str, ...]]
    suffixes: ClassVar[tuple[str, ...]]
    """File endings that `import` hands to this format, in lower case."""
    reads_zipped: ClassVar[bool] = False
    """A format that only opens and names its `path` can say so, and is then given the members of zip files too."""

    def recognises(self, path: Path) -> bool:
        """Say whether a file found in a folder or a zip file is in this format, where its ending may mislead."""
        return True

    def write(self, specs: Sequence[MatchSpec], load: Callable[[str], MatchRecord], path: Path) -> list[str]:
        """Write finished matches of this format's games, loading one at a time by id. Returns notes for the user.

        `path` lies in an empty folder. Its files, companions too, are moved into place only if this returns.
        """
        raise InputError(f"The {self.name} format can be imported, but not exported.")

    @abstractmethod
    def read(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[MatchRecord]:
        """The file's matches, finished and marked as imported. `options` has the user's settings by game name.

        Raise `InputError` for a fault in the file; nothing is then stored.
        """

    def read_leniently(
        self, path: Path, options: Mapping[str, Mapping[str, Any]]
    ) -> Iterator[MatchRecord | Unreadable]:
        """As `read`, but giving an `Unreadable` for each faulty match. Unless overridden, a fault costs the file."""
        return self.read(path, options)
