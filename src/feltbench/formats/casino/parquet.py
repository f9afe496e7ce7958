"""This module reads a Parquet file a match at a time, in bounded memory, whatever the order of its rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from feltbench.core.errors import InputError
from feltbench.core.parsing import read_word
from feltbench.formats.casino.columns import BLANK_ROW, COLUMNS, Row

MAX_ROWS = 50_000_000
MAX_MATCH_ROWS = 200_000
_HELD_BYTES = 300_000_000
_ROW_BYTES = 2_500
"""A row costs this much memory, before its text."""
_BATCH_ROWS = 1_024
_KEY = ("sim_id", "game_type", "model_id")
_NEVER_EMPTY = (*_KEY, "step", "game_num")
_UNREAD = ("mode", "participant_id", "decision_id", "is_soft", "spin_color", "dealer_bust")


class MatchKey(NamedTuple):
    """Other writers may give one `sim_id` to all who played a seed, so it is not enough alone."""

    sim_id: int
    game_type: str
    model_id: str


class Survey(NamedTuple):
    rows: Counter[MatchKey]
    """This counts the rows of each match, in order of first appearance."""
    last_round: dict[str, int]
    balance: dict[str, float]
    """This is the most that a match of each game starts with."""


def _typed(name: str, cells: Any) -> Any:
    """Return a column in the layout's own type, if no value changes. A trip through pandas makes integers floats."""
    wanted = pa.type_for_alias(COLUMNS[name])
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    if pa.types.is_nested(cells.type) and name in ("valid_actions", "hands_detail"):
        return pa.array([json.dumps(cell or [], default=str) for cell in cells.to_pylist()], wanted)
    try:
        cells = cells.cast(wanted)
    except pa.ArrowException:
        raise InputError(f"the column {name} should hold {COLUMNS[name]} values, not {cells.type}") from None
    if name in _NEVER_EMPTY and cells.null_count:
        raise InputError(f"the column {name} has empty cells")
    return cells.fill_null("") if COLUMNS[name] == "string" else cells


class LayoutFile:
    def __init__(self, file: BinaryIO) -> None:
        self._parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
        self._spelling = {read_word(name): name for name in self._parquet.schema_arrow.names}
        self.metadata: Mapping[bytes, bytes] = self._parquet.metadata.metadata or {}
        if self._parquet.metadata.num_rows > MAX_ROWS:
            raise InputError(f"it is over the limit of {MAX_ROWS:,} rows")

    def require(self, columns: Iterable[str]) -> None:
        if missing := [name for name in columns if name not in self._spelling]:
            raise InputError(f"it lacks the column{'s' * (len(missing) > 1)} {', '.join(missing)}")

    def _batches(self, names: Sequence[str]) -> Iterator[Any]:
        spelled = [self._spelling[name] for name in names]
        for batch in self._parquet.iter_batches(_BATCH_ROWS, columns=spelled, use_threads=False):
            yield pa.table({name: _typed(name, batch[self._spelling[name]]) for name in names})

    def survey(self) -> Survey:
        found = Survey(Counter(), defaultdict(int), defaultdict(float))
        for batch in self._batches([*_KEY, "game_num", "balance_before"]):
            for sim_id, game, model, number, balance in zip(*batch.to_pydict().values(), strict=True):
                found.rows[MatchKey(sim_id, game, model)] += 1
                found.last_round[game] = max(found.last_round[game], number)
                if number == 1 and balance is not None:
                    found.balance[game] = max(found.balance[game], balance)
        if not found.rows:
            raise InputError("it has no rows")
        key, rows = found.rows.most_common(1)[0]
        if rows > MAX_MATCH_ROWS:
            raise InputError(f"sim_id {key.sim_id} is over the limit of {MAX_MATCH_ROWS:,} rows for one match")
        return found

    def matches(self, sizes: Mapping[MatchKey, int]) -> Iterator[tuple[MatchKey, list[Row]]]:
        """Yield each match with all its rows. A file in match order takes one pass, and a shuffled one more."""
        about = self._parquet.metadata
        stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        room = _HELD_BYTES // (_ROW_BYTES + 2 * stored // about.num_rows)
        unread = dict(sizes)
        while unread:
            yield from self._one_pass(unread, room)

    def _one_pass(self, unread: dict[MatchKey, int], room: int) -> Iterator[tuple[MatchKey, list[Row]]]:
        """Take on each unread match at its first row, if there is room for all of it. Others wait for a later pass."""
        held: dict[MatchKey, list[Row]] = {}
        met: set[MatchKey] = set()
        for batch in self._batches([name for name in COLUMNS if name in self._spelling and name not in _UNREAD]):
            keys = list(map(MatchKey, *batch.select(_KEY).to_pydict().values()))
            for key in dict.fromkeys(keys):
                if key not in met and key in unread and (unread[key] <= room or not held):
                    held[key] = []
                    room -= unread[key]
                met.add(key)
            wanted = [key in held for key in keys]
            for key, row in zip(compress(keys, wanted), batch.filter(wanted).to_pylist(), strict=True):
                held[key].append({**BLANK_ROW, **row})
                if len(held[key]) == unread[key]:
                    room += unread.pop(key)
                    yield key, held.pop(key)
