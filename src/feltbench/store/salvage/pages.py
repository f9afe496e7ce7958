"""The rows that a damaged database still holds are read here, page by page.

A query stops at the first bad page, and never reaches the pages below it. So a table is pointed at each page in turn.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_TABLE_LEAF = b"\x0d"
_PAGE_COUNT_AT = 28
_MOST_COLUMNS = 40
_ABSENT = -1.5e300
"""This is the default of a column that a row does not have."""


def _give_a_new_first_page(file: Path) -> int:
    """Write a first page that names one wide table and accepts the file's length. Return the size of a page."""
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.execute(f"CREATE TABLE page ({', '.join(f'c{n} DEFAULT {_ABSENT}' for n in range(_MOST_COLUMNS))})")
        size: int = blank.execute("PRAGMA page_size").fetchone()[0]
        first = bytearray(blank.serialize()[:size])
    first[_PAGE_COUNT_AT : _PAGE_COUNT_AT + 4] = bytes(4)
    with file.open("r+b") as opened:
        opened.write(first)
    return size


def _rows_on(connection: sqlite3.Connection, page: int) -> Iterator[tuple[Any, ...]]:
    connection.execute("PRAGMA writable_schema = ON")
    connection.execute("UPDATE sqlite_master SET rootpage = ?", (page,))
    connection.execute("PRAGMA writable_schema = RESET")
    with suppress(sqlite3.DatabaseError):
        # One by one, since a long row goes on over other pages.
        for (rowid,) in connection.execute("SELECT rowid FROM page").fetchall():
            with suppress(sqlite3.DatabaseError):
                for row in connection.execute("SELECT * FROM page WHERE rowid = ?", (rowid,)).fetchall():
                    yield tuple(value for value in row if value != _ABSENT)


def rows_by_page(scratch: Path) -> Iterator[tuple[Any, ...]]:
    """Yield the rows of every table, with nothing to say which. `scratch` is a copy, and is changed."""
    size = _give_a_new_first_page(scratch)
    with scratch.open("rb") as opened:
        pages = enumerate(iter(lambda: opened.read(size), b""), 1)
        leaves = [number for number, page in pages if page.startswith(_TABLE_LEAF)]
    with closing(sqlite3.connect(scratch, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("PRAGMA synchronous = OFF")
        for page in leaves:
            yield from _rows_on(connection, page)
