"""Reading other people's results into a run: all that can be read, or nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from feltbench.config.resolve import options_by_game
from feltbench.core.errors import InputError
from feltbench.core.formats import Format, Unreadable
from feltbench.core.records import MatchRecord
from feltbench.core.registry import format_names, game_of, load_format
from feltbench.match.facts import facts_of
from feltbench.runner.progress import Reporter
from feltbench.store.database import FILE_NAME
from feltbench.store.writer import LOCK_NAME, RunWriter, write_run

_WHOLE_FILE = "a whole file that cannot be read"


@dataclass
class ImportCounts:
    matches: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By reason."""
    first_skipped: dict[str, str] = field(default_factory=dict)
    """By reason, what was wrong with the first, and where."""

    def skip(self, reason: str, error: InputError) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, str(error))

    def skipped_lines(self) -> list[str]:
        return [
            f"Skipped {count:,} for {reason}. The first is {self.first_skipped[reason]}"
            for reason, count in self.skipped.most_common()
        ]


def _with_2_before_10(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _files(paths: Sequence[Path]) -> list[tuple[Path, Format]]:
    """Each with its format. A folder gives those at any depth that are not hidden and have a format's ending."""
    formats = {suffix: each for each in map(load_format, reversed(format_names())) for suffix in each.suffixes}
    endings = f"Import reads files that end in {', '.join(sorted(formats))}."
    files: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            inside = (file for file in path.rglob("*") if file.suffix.lower() in formats and file.is_file())
            found = [file for file in inside if not any(part[0] == "." for part in file.relative_to(path).parts)]
            if not found:
                raise InputError(f"The folder {path} has nothing to import. {endings}")
        elif not path.is_file():
            raise InputError(f"There is no file {path}.")
        elif path.suffix.lower() not in formats:
            raise InputError(f"Cannot tell what {path.name} holds. {endings}")
        else:
            found = [path]
        files |= {file.resolve(): file for file in sorted(found, key=_with_2_before_10)}
    if not files:
        raise InputError("Name a file or a folder to import.")
    return [(file, formats[file.suffix.lower()]) for file in files.values()]


@contextmanager
def _run_kept_only_on_success(folder: Path) -> Iterator[RunWriter]:
    had_folder, had_run, opened = folder.exists(), (folder / FILE_NAME).exists(), False
    try:
        with write_run(folder) as writer:
            opened = True
            writer.connection.execute("BEGIN IMMEDIATE")
            yield writer
            writer.commit()
    except BaseException:
        if opened and not had_run:
            for file in (*folder.glob(f"{FILE_NAME}*"), folder / LOCK_NAME):
                file.unlink(missing_ok=True)
            if not had_folder:
                folder.rmdir()
        raise


def _store(found: Iterator[MatchRecord | Unreadable], writer: RunWriter, counts: ImportCounts) -> Iterator[None]:
    """One file's matches, numbered on from those of the files before it. Yields after each."""
    before = counts.matches
    for record in found:
        if isinstance(record, Unreadable):
            counts.skip(record.reason, record)
            continue
        record = replace(record, spec=replace(record.spec, seed_number=record.spec.seed_number + before))
        writer.add(facts_of(record, game_of(record.spec)))
        counts.matches += 1
        yield


def import_into(
    paths: Sequence[Path], folder: Path, options: Mapping[str, Any], skip_unreadable: bool, reporter: Reporter
) -> ImportCounts:
    files = _files(paths)
    by_game = options_by_game(list(dict.fromkeys(game for _, each in files for game in each.games)), options)
    counts = ImportCounts()
    with _run_kept_only_on_success(folder) as writer:
        for done, (path, file_format) in enumerate(files):
            read = file_format.read_leniently if skip_unreadable else file_format.read
            before = counts.matches
            writer.connection.execute("SAVEPOINT file")
            try:
                for _ in _store(read(path, {game: by_game[game] for game in file_format.games}), writer, counts):
                    reporter.working(f"Imported {counts.matches:,} matches. Files done", done, len(files))
            except InputError as error:
                if skip_unreadable and len(files) > 1:
                    writer.connection.execute("ROLLBACK TO file")
                    counts.matches = before
                    counts.skip(_WHOLE_FILE, error)
                elif len(files) > 1 or isinstance(error, Unreadable):
                    way_on = "--skip-unreadable (in Python, skip_unreadable=True) imports what can be read."
                    raise InputError(f"{error}\nNothing was stored. {way_on}") from None
                else:
                    raise
            writer.connection.execute("RELEASE file")
        if not counts.matches:
            raise InputError("\n".join([f"There is no match to import in {paths[0]}.", *counts.skipped_lines()]))
    return counts
