"""A report goes to disk only once all of it is made, and never replaces a file that is not its own."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from feltbench.core.errors import InputError
from feltbench.report.addresses import FOLDER, INDEX

_MARK = "Feltbench report: "


def _stamp(path: str) -> bytes:
    """Return a line that names the file, so that a copy which someone keeps under another name counts as theirs."""
    form = "<!-- {} -->" if path.endswith((".html", ".svg")) else "% {}" if path.endswith(".pdf") else "/* {} */"
    return f"{form.format(_MARK + path)}\n".encode(errors="replace")


def _stamped(path: str, content: bytes) -> bytes:
    """The stamp comes first, except in a PDF, which counts its bytes from the start."""
    return content + _stamp(path) if path.endswith(".pdf") else _stamp(path) + content


def _is_ours(out: Path, path: str) -> bool:
    target, stamp = out / path, _stamp(path)
    if target.is_symlink() or not target.is_file():
        return False
    try:
        with target.open("rb") as file:
            file.seek(max(0, target.stat().st_size - len(stamp)) if path.endswith(".pdf") else 0)
            return file.read(len(stamp)) == stamp
    except PermissionError:
        return False


def _check_free(out: Path, path: str) -> None:
    target = out / path
    in_the_way = [folder for folder in target.parents[: path.count("/")] if _is_there(folder) and not folder.is_dir()]
    # A build that is killed just as it opens a file leaves it empty.
    is_empty = not target.is_symlink() and target.is_file() and not target.stat().st_size
    if _is_there(target) and not is_empty and not _is_ours(out, path):
        in_the_way.append(target)
    if in_the_way:
        raise InputError(f"{in_the_way[0]} is not part of a Feltbench report. Move it, or choose another folder.")


def _is_there(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _remove_stale(out: Path, current: Iterable[str]) -> None:
    found = {file.relative_to(out).as_posix() for file in (out / FOLDER).rglob("*")}
    for path in found.difference(current):
        if _is_ours(out, path):
            (out / path).unlink()
            if not any((folder := (out / path).parent).iterdir()):
                folder.rmdir()
    # Earlier releases made their files, numbered, in a hidden folder, and left that behind if they were killed.
    for folder in out.glob(".feltbench-*"):
        if folder.is_dir() and not folder.is_symlink() and all(file.name.isdigit() for file in folder.iterdir()):
            shutil.rmtree(folder)


def write_files(out: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Each (path, content) waits in a file with no name, which not even a killed process leaves behind.

    The first page is written last, once nothing of an earlier report is left.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=out) as spool:
            places: dict[str, tuple[int, int]] = {}
            for path, content in files:
                _check_free(out, path)
                places[path] = spool.tell(), spool.write(_stamped(path, content))
            _remove_stale(out, places)
            for path in sorted(places, key=lambda path: path == INDEX):
                start, size = places[path]
                spool.seek(start)
                (out / path).parent.mkdir(parents=True, exist_ok=True)
                (out / path).write_bytes(spool.read(size))
    except OSError as error:
        raise InputError(f"Cannot write the report to {out}: {error.strerror or error}.") from None
