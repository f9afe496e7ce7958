"""This module finds the files to import, in folders and zip files too, and the format of each."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple, cast

from feltbench.core.errors import InputError
from feltbench.formats.protocol import Format, format_names, load_format

_ZIP = ".zip"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError)
_ENCRYPTED = 1


class Source(NamedTuple):
    """A source is a file to import. With a `member`, it is that one of a zip file's."""

    path: Path
    format: Format
    member: str = ""


class Opener(ExitStack):
    """An opener keeps one zip file open at a time, since listing its members anew for each would be slow."""

    _root: tuple[Path, zipfile.Path] | None = None

    @contextmanager
    def opened(self, path: Path, member: str) -> Iterator[Path]:
        """Yield a path to read, and explain the faults of a zip file that come up meanwhile."""
        if not member:
            yield path
            return
        with _explained(path):
            if not self._root or self._root[0] != path:
                self.close()
                self._root = path, zipfile.Path(self.enter_context(zipfile.ZipFile(path)))
            yield cast(Path, self._root[1] / member)


@contextmanager
def _explained(archive: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        raise InputError(f"Cannot read the zip file {archive}: {error}.") from None


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _with_2_before_10(path: PurePath | str) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in PurePath(path).parts]


def _members(archive: Path, formats: Mapping[str, Format]) -> Iterator[Source]:
    with _explained(archive), zipfile.ZipFile(archive) as listing:
        root = zipfile.Path(listing)
        for entry in sorted(listing.infolist(), key=lambda entry: _with_2_before_10(entry.filename)):
            name = PurePosixPath(entry.filename)
            found = formats.get(name.suffix.lower())
            if not found or entry.is_dir() or _is_hidden(name):
                continue
            if entry.flag_bits & _ENCRYPTED or not found.reads_zipped:
                raise InputError(f"{name} cannot be read from inside {archive}. Unzip it, and import the folder.")
            if found.recognises(cast(Path, root / entry.filename)):
                yield Source(archive, found, entry.filename)


def _in_folder(folder: Path, formats: Mapping[str, Format]) -> Iterator[Source]:
    for file in sorted(folder.rglob("*"), key=_with_2_before_10):
        suffix = file.suffix.lower()
        if suffix not in (*formats, _ZIP) or not file.is_file() or _is_hidden(file.relative_to(folder)):
            continue
        if suffix not in formats:
            yield from _members(file, {ending: each for ending, each in formats.items() if each.reads_zipped})
        elif formats[suffix].recognises(file):
            yield Source(file, formats[suffix])


def find_sources(paths: Sequence[Path]) -> list[Source]:
    """Return each file once. A folder or a zip file gives those at any depth that are not hidden and have a format."""
    formats = {suffix: each for each in map(load_format, reversed(format_names())) for suffix in each.suffixes}
    endings = f"Import reads files that end in {', '.join(sorted(formats))}, and zip files of hand histories."
    sources: dict[tuple[Path, str], Source] = {}
    for path in paths:
        suffix = path.suffix.lower()
        inside: Iterable[Source]
        if path.is_dir():
            inside = _in_folder(path, formats)
        elif not path.is_file():
            raise InputError(f"There is no file {path}.")
        elif suffix in formats:
            inside = [Source(path, formats[suffix])]
        elif suffix == _ZIP:
            inside = _members(path, formats)
        else:
            raise InputError(f"Cannot tell what {path.name} holds. {endings}")
        try:
            found = {(source.path.resolve(), source.member): source for source in inside}
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
        if not found:
            raise InputError(f"The {'folder' if path.is_dir() else 'zip file'} {path} has nothing to import. {endings}")
        sources |= found
    if not sources:
        raise InputError("Name a file or a folder to import.")
    return list(sources.values())
