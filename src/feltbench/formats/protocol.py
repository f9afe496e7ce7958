"""A file format for export and import follows this protocol."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

from feltbench.core.errors import InputError
from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.core.registry import load_registered, registered

T = TypeVar("T")

_ENTRY_POINTS = "feltbench.formats"
_MOST_FAULTS = 10
_MATCHES_PAST_A_FAULT = 200


class Unreadable(InputError):
    """A match cannot be read. `reason` groups it with others, in a few words such as "another variant"."""

    def __init__(self, message: str, reason: str = "a fault") -> None:
        super().__init__(message)
        self.reason = reason


Piece: TypeAlias = Callable[[], MatchRecord | Unreadable]
"""A piece reads one match from a part of a file that it holds. It can be pickled."""


def without_faults(found: Iterable[T | Unreadable]) -> Iterator[T]:
    """Yield matches up to the first fault. Then read a little further, and raise an error that names each fault."""
    faults: list[Unreadable] = []
    since_the_first = 0
    for each in found:
        since_the_first += bool(faults)
        if isinstance(each, Unreadable):
            faults.append(each)
        elif not faults:
            yield each
        if len(faults) == _MOST_FAULTS or since_the_first == _MATCHES_PAST_A_FAULT:
            faults.append(Unreadable("Any later matches were not checked."))
            break
    if faults:
        raise Unreadable("\n".join(map(str, faults)), faults[0].reason)


class Format(ABC):
    """A format is a kind of file that `export` writes and `import` reads."""

    name: ClassVar[str]
    games: ClassVar[tuple[str, ...]]
    suffixes: ClassVar[tuple[str, ...]]
    """`import` hands files with these endings, in lower case, to this format."""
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
        """Return the file's matches, finished and marked as imported. `options` has the user's settings by game name.

        Raise `InputError` for a fault in the file; nothing is then stored.
        """

    def read_leniently(
        self, path: Path, options: Mapping[str, Mapping[str, Any]]
    ) -> Iterator[MatchRecord | Unreadable]:
        """Read as `read` does, but give an `Unreadable` for each faulty match. By default a fault costs the file."""
        return self.read(path, options)

    def pieces(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[Piece] | None:
        """Cut a file into pieces if that is quicker than reading it, so that an import can use every core."""
        return None


def format_names() -> list[str]:
    return list(registered(_ENTRY_POINTS))


def load_format(name: str) -> Format:
    found: Format = load_registered(_ENTRY_POINTS, "format", name)()
    return found
