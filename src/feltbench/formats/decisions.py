"""The `decisions` export: one row for each decision of any game, with its grade."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from feltbench.analysis.pools import match_score
from feltbench.core.errors import InputError
from feltbench.core.records import MatchSpec, Step
from feltbench.core.registry import game_of
from feltbench.core.scoring import Grade
from feltbench.core.text import printable
from feltbench.store.codec import to_json
from feltbench.store.reader import RunReader

Row: TypeAlias = dict[str, Any]

COLUMNS = {
    "match_id": "string",
    "game": "string",
    "options": "string",
    "seed": "string",
    "seed_number": "int64",
    "step": "int64",
    "seat": "int64",
    "player": "string",
    "kind": "string",
    "valid_actions": "string",
    "observation": "string",
    "action": "string",
    "move": "string",
    "fallback": "bool",
    "regret": "float64",
    "best": "string",
    "values": "string",
    "attempts": "int64",
    "failures": "string",
    "system_prompt": "string",
    "prompt": "string",
    "reply": "string",
    "thinking": "string",
    "input_tokens": "int64",
    "output_tokens": "int64",
    "latency_ms": "float64",
    "cost_usd": "float64",
}

_ROWS_AT_ONCE = 5000
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def _total(values: Sequence[Any]) -> Any:
    return sum(values) if values and None not in values else None


def _row(spec: MatchSpec, step: Step, grade: Grade | None) -> Row:
    replies = [attempt.reply for attempt in step.attempts]
    asked: dict[str, str] = dict(step.attempts[0].messages) if step.attempts else {}
    return {
        "match_id": spec.id,
        "game": spec.game,
        "options": to_json(spec.options),
        "seed": None if spec.imported else spec.seed,
        "seed_number": spec.seed_number,
        "step": step.number,
        "seat": step.seat,
        "player": spec.players[step.seat].name,
        "kind": step.kind,
        "valid_actions": to_json(step.actions),
        "observation": to_json(step.observation),
        "action": step.move["action"],
        "move": to_json(step.move),
        "fallback": step.fallback,
        "regret": grade and grade.regret,
        "best": grade and grade.best,
        "values": grade and to_json(grade.values),
        "attempts": len(replies),
        "failures": to_json([attempt.rejection.kind for attempt in step.attempts if attempt.rejection]),
        "system_prompt": asked.get("system"),
        "prompt": asked.get("user"),
        "reply": replies[-1].text if replies else None,
        "thinking": replies[-1].thinking if replies else None,
        "input_tokens": _total([reply.usage and reply.usage.input for reply in replies]),
        "output_tokens": _total([reply.usage and reply.usage.output for reply in replies]),
        "latency_ms": _total([reply.latency_ms for reply in replies]),
        "cost_usd": _total([reply.cost_usd for reply in replies]),
    }


def _rows(reader: RunReader) -> Iterator[Row]:
    for spec in reader.specs():
        record = reader.record(spec.id)
        grades = match_score(reader, game_of(spec), spec.id).grades if record.result else {}
        for step in record.steps:
            yield _row(spec, step, grades.get(step.number))


def _write_parquet(rows: Iterable[Row], path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema([(name, pyarrow.type_for_alias(kind)) for name, kind in COLUMNS.items()])
    remaining = iter(rows)
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def _write_json_lines(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def _never_a_formula(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "'" * (value.startswith("\t") or value.lstrip().startswith(_FORMULA_STARTS)) + printable(value)


def _write_csv(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # All is quoted, or a spreadsheet that splits at semicolons would find new cells inside a reply.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(COLUMNS)
        writer.writerows([_never_a_formula(row[name]) for name in COLUMNS] for row in rows)


_WRITERS: dict[str, Callable[[Iterable[Row], Path], None]] = {
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".csv": _write_csv,
}


def write_decisions(reader: RunReader, path: Path) -> None:
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"The file's ending chooses the type: name it {', '.join(_WRITERS)}, not {path.name}.")
    write(_rows(reader), path)
