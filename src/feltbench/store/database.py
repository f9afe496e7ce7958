"""These functions open a run's database, and turn SQLite's failures into errors that say what to do."""

import shlex
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from json import JSONDecodeError
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from feltbench.core.errors import InputError, StorageError
from feltbench.store.migrations import APPLICATION_ID, FORMAT_VERSION, migrate

FILE_NAME = "run.sqlite"

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class NoRun(InputError):
    """The folder holds no run, or not yet."""


class DamagedRun(InputError):
    """The database, or a value in it, cannot be read."""

    @classmethod
    def at(cls, folder: Path, problem: str) -> Self:
        """Make an error that names the file and the command that repairs it."""
        return cls(
            f"{folder / FILE_NAME} {problem}. To save what is readable: feltbench repair {shlex.quote(str(folder))}"
        )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (JSONDecodeError, UnicodeDecodeError, zlib.error) as error:
        raise DamagedRun.at(folder, f"holds a damaged value ({error})") from error
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.DatabaseError, OSError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED or str(error).startswith("Could not decode"):
            raise DamagedRun.at(folder, f"is damaged, or is not a Feltbench run ({error})") from error
        raise StorageError(
            f"Cannot use the run in {folder}: {error}. Check that the disk is not full and the folder is writable. "
            "All that was stored is intact, and the same command resumes."
        ) from error


def _format_of(connection: sqlite3.Connection, folder: Path) -> int:
    """Return the run's format, or 0 for an empty database."""
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        return 0
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{folder / FILE_NAME} is not a Feltbench run.")
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(
            f"The run in {folder} has format {version}, from a newer Feltbench; this one reads up to format "
            f"{FORMAT_VERSION}. Upgrade Feltbench to open it."
        )
    return version


def earlier_copies(folder: Path) -> list[Path]:
    """Return the folders that hold the run as it was before each change of format, oldest first."""
    return sorted(path.parent for path in folder.glob(f"format-*/{FILE_NAME}"))


def _keep_copy(connection: sqlite3.Connection, folder: Path, version: int) -> None:
    """An earlier release cannot open a migrated run, and may be the only one that can finish it."""
    (kept := folder / f"format-{version}").mkdir(exist_ok=True)
    with closing(sqlite3.connect(kept / FILE_NAME)) as copy:
        connection.backup(copy)


def connect_to_write(folder: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(folder / FILE_NAME, isolation_level=None, check_same_thread=False, timeout=30)
    try:
        version = _format_of(connection, folder)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        if 0 < version < FORMAT_VERSION:
            _keep_copy(connection, folder, version)
        migrate(connection, version)
    except BaseException:
        connection.close()
        raise
    return connection


def _snapshot(folder: Path) -> sqlite3.Connection:
    path = (folder / FILE_NAME).resolve()
    no_run = NoRun(f"There is no run in {folder}. Give the folder that `feltbench run -o` wrote.")
    if not path.is_file():
        raise no_run
    connection = sqlite3.connect(path, isolation_level=None, timeout=30)
    try:
        try:
            connection.execute("SELECT 1 FROM sqlite_master")
        except sqlite3.OperationalError:
            if path.with_name(f"{FILE_NAME}-wal").exists():
                raise
            # On read-only media SQLite cannot make its side files, and with no log to apply it needs none.
            connection.close()
            connection = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, isolation_level=None)
        connection.execute("PRAGMA query_only = ON")
        connection.execute("BEGIN")
        if not _format_of(connection, folder):
            raise no_run
    except BaseException:
        connection.close()
        raise
    return connection


@lru_cache(maxsize=8)
def _migrated_copy(folder: Path, state: tuple[tuple[int, int], ...]) -> TemporaryDirectory[str]:
    """Make a migrated copy, which is kept until the process ends or the run's files are in another `state`."""
    scratch = TemporaryDirectory(prefix="feltbench-")
    with closing(_snapshot(folder)) as stored, closing(sqlite3.connect(Path(scratch.name, FILE_NAME))) as copy:
        stored.backup(copy)
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")
        migrate(copy, _format_of(copy, folder))
    return scratch


def connect_to_read(folder: Path) -> sqlite3.Connection:
    """Open a snapshot, which does not change while the run goes on being written.

    A run in an earlier format is left as it is, and read from a migrated copy.
    """
    connection = _snapshot(folder)
    if _format_of(connection, folder) == FORMAT_VERSION:
        return connection
    connection.close()
    stats = [path.stat() for path in (folder / FILE_NAME, folder / f"{FILE_NAME}-wal") if path.exists()]
    state = tuple((stat.st_size, stat.st_mtime_ns) for stat in stats if stat.st_size)
    return _snapshot(Path(_migrated_copy(folder.resolve(), state).name))
