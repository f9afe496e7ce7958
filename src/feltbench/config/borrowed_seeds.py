"""Seeds can come from another run or from a file, so that two folders hold the same deals."""

import csv
import json
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from feltbench.core.errors import InputError, brief
from feltbench.core.seeds import STANDARD_SEED, TEXT_SERIES, is_for_benchmarks
from feltbench.core.text import read_text_file
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import RunReader, read_run

_MOST_BYTES = 20_000_000
_LONGEST_SEED = 200
# A seed is text, so 11.0 would deal other cards than 11.
_REFORMATTED = re.compile(r"-?\d+[.,][\d.,]+(e[+-]?\d+)?|-|nan|n/a|-?inf(inity)?|#n/a|#[\w/]+[!?]", re.IGNORECASE)
_HEADINGS = ("seed", "seeds", "seed_id", "seed id", "seed-id")
_DIGIT = re.compile(r"\d")
_SHAPES = (_DIGIT.search, re.compile(r"-?\d+").fullmatch, re.compile(r"[0-9a-fA-F-]{16,}").fullmatch)


@dataclass(frozen=True)
class BorrowedSeeds:
    source: Path
    seeds: tuple[str, ...]
    text: str | None = None
    """If the seeds come from a `--seed`, this is its text, and there are as many more as are wanted."""


def borrow_seeds(source: Path, games: Collection[str], exam: bool) -> BorrowedSeeds:
    """Read a file's seeds, or the series on which a run played these games."""
    folder = source.parent if source.name == FILE_NAME else source
    if not folder.is_dir():
        return BorrowedSeeds(source, _checked(source, _listed_in(source)))
    with read_run(folder) as reader:
        series, seeds = _series_of(reader, games, exam)
    text = series.removeprefix(TEXT_SERIES) if series.startswith(TEXT_SERIES) else None
    return BorrowedSeeds(source, tuple(seeds), text)


def _series_of(reader: RunReader, games: Collection[str], exam: bool) -> tuple[str, list[str]]:
    stored, by_game = reader.seeds(), reader.played_seeds(exam)
    played = dict.fromkeys(
        seed for game in [game for game in games if game in by_game] or by_game for seed in by_game[game]
    )
    # A merge can bring in a series that is only the start of another.
    longest_first = sorted(stored.items(), key=lambda item: len(item[1]), reverse=True)
    found: dict[str, tuple[str, list[str]]] = {}
    for series, seeds in longest_first:
        if is_for_benchmarks(series) and seeds[0] in played:
            found.setdefault(seeds[0], (series, seeds))
    if len(found) > 1:
        raise InputError(
            f"{reader.folder} was played on {len(found)} series of seeds. Name one with --seed, or a file."
        )
    if found:
        return next(iter(found.values()))
    if exam and played:
        return TEXT_SERIES + STANDARD_SEED, []
    in_a_series = {seed for seeds in stored.values() for seed in seeds}
    if imported := [seed for seed in played if seed not in in_a_series]:
        return "", imported
    raise InputError(f"{reader.folder} holds no {'exam' if exam else 'benchmark matches'} to take seeds from.")


def _listed_in(path: Path) -> list[object]:
    """Read a JSON list, a seed on each line, or a table's `seed` column."""
    text = read_text_file(path, _MOST_BYTES)
    if text.lstrip().startswith(("[", "{")):
        try:
            found = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}") from None
        found = found.get("seeds") if isinstance(found, dict) else found
        if not isinstance(found, list):
            raise InputError(f'{path} must hold a list of seeds, alone or under "seeds".')
        return [str(seed) if type(seed) is int else seed for seed in found]
    cells = _cells(path, text)
    for cell in filter(_REFORMATTED.fullmatch, cells):
        raise InputError(
            f"{path}: {brief(cell)} looks like a reformatted number or a missing value. "
            "Write each seed as it was first given, or list them in JSON, in quotes."
        )
    return list(cells)


def _is_remark(line: str) -> bool:
    return line.startswith("sep=") or (line.startswith("#") and not _REFORMATTED.match(line))


def _cells(path: Path, text: str) -> list[str]:
    lines = [line for line in text.split("\n") if line.strip() and not _is_remark(line.lstrip())]
    delimiter = next((mark for mark in "\t;" if lines and mark in lines[0]), ",")
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    except csv.Error as error:
        raise InputError(f"{path} is not a list of seeds: {error}.") from None
    if (place := _seed_column(rows)) is not None:
        # Files that were joined end to end repeat their heading.
        return [row[place] for row in rows if row != rows[0] and place < len(row) and row[place]]
    rows = [filled for row in rows if (filled := list(filter(None, row)))]
    if len(rows) > 1 and any(len(row) > 1 for row in rows):
        raise InputError(f'{path} has several columns. Head the one with the seeds "seed".')
    cells = [cell for row in rows for cell in row]
    if len(cells) > 2 and any(all(map(shape, cells[1:])) and not shape(cells[0]) for shape in _SHAPES):
        raise InputError(
            f"{path}: {brief(cells[0])} is unlike the seeds after it, so it may be a heading. If it is, change it to "
            '"seed". If it is a seed, put the heading "seed" above it.'
        )
    return cells


def _seed_column(rows: list[list[str]]) -> int | None:
    """Find the column that is headed `seed` or `seed_id`, or else the only one whose heading has that word in it."""
    headings = [cell.lower() for cell in rows[0]] if rows else []
    for usual in _HEADINGS:
        if usual in headings:
            return headings.index(usual)
    named = [place for place, heading in enumerate(headings) if "seed" in heading and not _DIGIT.search(heading)]
    below = [cell.lower() for row in rows[1:] for cell in row]
    return named[0] if len(named) == 1 and below and not all("seed" in cell for cell in below) else None


def _checked(path: Path, seeds: list[object]) -> tuple[str, ...]:
    for seed in seeds:
        if not isinstance(seed, str) or not 0 < len(seed) <= _LONGEST_SEED or not seed.isprintable() or " " in seed:
            raise InputError(
                f"{path}: {brief(seed)} is no seed. One is up to {_LONGEST_SEED} characters, with no space."
            )
    if not seeds:
        raise InputError(f"{path} holds no seeds.")
    for seed, count in Counter(seeds).most_common(1):
        if count > 1:
            raise InputError(
                f"{path} has the seed {brief(seed)} {count} times. The same deal would count as new evidence."
            )
    return tuple(map(str, seeds))
