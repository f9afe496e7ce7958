"""This module writes matches as Parquet, a row group at a time."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from uuid import UUID, uuid5

import pyarrow as pa
import pyarrow.parquet as pq

from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.formats.casino import blackjack_rows, roulette_rows
from feltbench.formats.casino.card import Card, card_path
from feltbench.formats.casino.columns import BLANK_ROW, COLUMNS, MODES, OPTIONS_KEY, Row, reply_cells
from feltbench.formats.casino.selection import select

_GAME_ROWS = {"blackjack": blackjack_rows.rows, "roulette": roulette_rows.rows}
_NAMESPACE = UUID("8f0d3c52-6f4b-4b0e-9a57-1c7e2d9b64a3")
_GROUP_BYTES = 32_000_000
_ROW_BYTES = 1_200
"""A row costs this much memory, before its prompt and reply."""

_json_array = cache(json.dumps)


def _rows(record: MatchRecord, sim_id: int, name: str) -> list[Row]:
    spec, player = record.spec, record.spec.players[0]
    shared = {
        **BLANK_ROW,
        "sim_id": sim_id,
        "game_type": spec.game,
        "mode": MODES[spec.game],
        "row_type": "decision",
        "participant_id": uuid5(_NAMESPACE, name).bytes,
        "model_id": name,
        "model_name": player.display_name or name,
        "hands_detail": "[]",
    }
    return [
        {
            **shared,
            "step": step.number + 1,
            "decision_id": uuid5(_NAMESPACE, f"{spec.id}:{step.number}").bytes,
            "decision_type": step.kind,
            "action": step.move["action"],
            "valid_actions": _json_array(step.actions),
            **(reply_cells(step.attempts) if step.attempts else {}),
            **cells,
        }
        for step, cells in zip(record.steps, _GAME_ROWS[spec.game](record), strict=True)
    ]


def _size(row: Row) -> int:
    return _ROW_BYTES + len(row["prompt"]) + len(row["response"]) + len(row["thinking_content"])


def write_dataset(specs: Sequence[MatchSpec], load: Callable[[str], MatchRecord], path: Path) -> list[str]:
    selection = select(specs)
    card = Card(selection)
    schema = pa.schema(COLUMNS.items(), {OPTIONS_KEY: json.dumps(selection.options)})
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        group: list[Row] = []
        size = 0
        for sim_id, spec in enumerate(selection.specs, 1):
            record = load(spec.id)
            rows = _rows(record, sim_id, selection.names[spec.players[0].key])
            card.add(record, rows)
            group += rows
            size += sum(map(_size, rows))
            if size >= _GROUP_BYTES or sim_id == len(selection.specs):
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
    card_path(path).write_text(card.markdown(path.name), encoding="utf-8", newline="\n")
    return [card.summary(), *selection.notes, f"The data card is {card_path(path).name}."]
