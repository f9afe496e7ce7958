"""The `decisions` export has one row for each decision of any game, with its grade."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from feltbench.analysis.boards.labels import player_labels
from feltbench.analysis.boards.pools import match_score
from feltbench.core.errors import InputError
from feltbench.core.exam.exam import Exam
from feltbench.core.game import AnyGame
from feltbench.core.grader import Grade
from feltbench.core.records import MatchRecord, Step
from feltbench.core.registry import game_of
from feltbench.core.text import printable, read_text_file
from feltbench.match.tools import shown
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
    "tool_calls": "string",
    "failures": "string",
    "system_prompt": "string",
    "prompt": "string",
    "reply": "string",
    "thinking": "string",
    "input_tokens": "int64",
    "output_tokens": "int64",
    "latency_ms": "float64",
    "cost_usd": "float64",
    "name": "string",
    "settings": "string",
    "sample": "int64",
    "round": "int64",
    "payoff": "float64",
    "outcome": "string",
    "units": "string",
    "regret_error": "float64",
    "question": "string",
    "topic": "string",
    "scored": "bool",
    "served_model": "string",
    "host": "string",
    "finish_reason": "string",
    "billed_usd": "float64",
}

_ROWS_AT_ONCE = 5000
_LARGEST_ROW_FILE = 5_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def _total(values: Sequence[Any]) -> Any:
    return sum(values) if values and None not in values else None


def _match_cells(game: AnyGame, record: MatchRecord, is_graded: bool) -> Row:
    spec, question = record.spec, record.spec.question
    grade_unit = dict.fromkeys(("regret", "values"), game.scoring.metric.grade_scale.label) if is_graded else {}
    return {
        "match_id": spec.id,
        "game": spec.game,
        "options": to_json(spec.options),
        "seed": None if spec.imported else spec.seed,
        "seed_number": spec.seed_number,
        "sample": spec.sample,
        "outcome": record.result and to_json(record.result.data),
        "units": to_json({**game.units(record.opening), **grade_unit}),
        "question": question and question.id,
        "topic": question and question.topic,
        "scored": question and question.scored,
    }


def _seat_cells(record: MatchRecord, seat: int, labels: Mapping[str, str]) -> Row:
    player = record.spec.players[seat]
    return {
        "seat": seat,
        "player": labels[player.key],
        "name": player.name,
        "settings": to_json(player.settings),
        "payoff": record.result and float(record.result.payoffs[seat]),
    }


def _step_cells(game: AnyGame, step: Step, grade: Grade | None) -> Row:
    replies = [attempt.reply for attempt in step.attempts]
    asked = {said.role: said.text for said in step.attempts[0].messages} if step.attempts else {}
    number = step.observation.get(game.round_key)
    ran = [
        {"code": shown(call), "result": result.text, "is_error": result.is_error}
        for attempt in step.attempts
        for call, result in zip(attempt.reply.tool_calls, attempt.tool_results, strict=False)
    ]
    return {
        "step": step.number,
        "round": number if isinstance(number, int) else None,
        "kind": step.kind,
        "valid_actions": to_json(step.actions),
        "observation": to_json(step.observation),
        "action": step.move["action"],
        "move": to_json(step.move),
        "fallback": step.fallback,
        "regret": grade and grade.regret,
        "regret_error": grade and grade.error,
        "best": grade and grade.best,
        "values": grade and to_json(grade.values),
        "attempts": len(replies),
        "tool_calls": to_json(ran) if ran else None,
        "failures": to_json([attempt.rejection.kind for attempt in step.attempts if attempt.rejection]),
        "system_prompt": asked.get("system"),
        "prompt": asked.get("user"),
        "reply": replies[-1].text if replies else None,
        "thinking": replies[-1].thinking if replies else None,
        "input_tokens": _total([reply.usage and reply.usage.input for reply in replies]),
        "output_tokens": _total([reply.usage and reply.usage.output for reply in replies]),
        "latency_ms": _total([reply.latency_ms for reply in replies]),
        "cost_usd": _total([reply.cost_usd for reply in replies]),
        "served_model": replies[-1].served_model if replies else None,
        "host": replies[-1].host if replies else None,
        "finish_reason": replies[-1].finish_reason if replies else None,
        "billed_usd": _total([reply.billed_usd for reply in replies]),
    }


def _rows(reader: RunReader) -> Iterator[Row]:
    labels = player_labels(reader)
    for spec in reader.specs():
        game, record = game_of(spec), reader.record(spec.id)
        grades = match_score(reader, game, spec.id).grades if record.result else {}
        match = _match_cells(game, record, bool(grades))
        seats = [match | _seat_cells(record, seat, labels) for seat in range(len(spec.players))]
        for step in record.steps:
            row = seats[step.seat] | _step_cells(game, step, grades.get(step.number))
            if isinstance(game, Exam) and spec.question:
                label = game.label(spec.question, step.move)
                worth = grades[0].values.get(label) if grades else None
                row |= {"outcome": to_json({"answer": label}), "payoff": worth}
            yield {name: row[name] for name in COLUMNS}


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


def _rows_in(path: Path) -> list[Any]:
    if path.suffix.lower() == ".parquet":
        import pyarrow.parquet

        return list(pyarrow.parquet.ParquetFile(path).read_row_group(0).slice(0, 2).to_pylist())
    text = read_text_file(path, _LARGEST_ROW_FILE).strip()
    if path.suffix.lower() == ".csv":
        csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_ROW_FILE))
        return list(csv.DictReader(io.StringIO(text)))
    if not text:
        return []
    found, end = json.JSONDecoder().raw_decode(text)
    return [*(found if isinstance(found, list) else [found]), *filter(None, [text[end:]])]


def read_decision(path: Path) -> Row:
    """Read a file that holds one row of this export. It is JSON, unless its name ends in .csv or .parquet."""
    try:
        rows = _rows_in(path)
    except InputError:
        raise
    except (OSError, ValueError, RecursionError, csv.Error) as error:
        raise InputError(f"Cannot read a decision from {path}: {error}") from None
    if len(rows) != 1 or not isinstance(rows[0], dict):
        found = "more than one" if len(rows) > 1 else "none"
        raise InputError(f"{path} must hold exactly one row of `export --format decisions`, and it holds {found}.")
    return rows[0]
