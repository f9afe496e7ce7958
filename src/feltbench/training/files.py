"""Rows are written to JSON Lines or Parquet as they come, so that they are never all in memory."""

import json
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeAlias

from feltbench.core.errors import InputError
from feltbench.training.rows import Row

Writer: TypeAlias = Callable[[AsyncIterable[Row], Path], Awaitable[None]]

_ROWS_AT_ONCE = 1000


async def _write_json_lines(rows: AsyncIterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        async for row in rows:
            file.write(json.dumps(row) + "\n")


async def _batches(rows: AsyncIterable[Row]) -> AsyncIterable[list[Row]]:
    batch = []
    async for row in rows:
        batch.append(row)
        if len(batch) == _ROWS_AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch


async def _write_parquet(rows: AsyncIterable[Row], path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    with ExitStack() as stack:
        writer = None
        async for batch in _batches(rows):
            # No cell is ever null, so the first batch shows the type of every column.
            table = pyarrow.Table.from_pylist(batch)
            writer = writer or stack.enter_context(
                pyarrow.parquet.ParquetWriter(path, table.schema, compression="zstd")
            )
            writer.write_table(table)


_WRITERS: dict[str, Writer] = {".jsonl": _write_json_lines, ".parquet": _write_parquet}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"The file's ending chooses the type: name it {' or '.join(_WRITERS)}, not {path.name}.")
    return _WRITERS[path.suffix.lower()]
