"""An import reads other people's results into a run. It stores all that can be read, or nothing."""

import sqlite3
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NoReturn

from feltbench.config.arguments import options_by_game
from feltbench.core.errors import InputError
from feltbench.core.speed.gc_tuning import collecting_seldom
from feltbench.formats.encoding import Encoder, Job, Rows, batches_of, encode, encoding
from feltbench.formats.protocol import Unreadable, without_faults
from feltbench.formats.sources import Opener, Source, find_sources
from feltbench.runner.progress import Reporter
from feltbench.store.database import FILE_NAME
from feltbench.store.writer import LOCK_NAME, RunWriter, write_run

_WHOLE_FILE = "a whole file that cannot be read"
_CACHE_KB = 100_000


@dataclass
class ImportCounts:
    matches: int = 0
    repeated: int = 0
    """This many of the `matches` were in the run already, or came twice."""
    skipped: Counter[str] = field(default_factory=Counter)
    """What was skipped is counted by reason."""
    first_skipped: dict[str, str] = field(default_factory=dict)
    """For each reason, this says what was wrong with the first, and where."""

    def store(self, match: Rows | Unreadable, writer: RunWriter) -> None:
        """Add a match to the run, or count it as skipped."""
        if isinstance(match, Unreadable):
            self.skip(match.reason, match)
            return
        for sql, rows in match.items():
            writer.connection.executemany(sql, rows)
        self.matches += 1

    def skip(self, reason: str, error: InputError) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, str(error))

    def skipped_lines(self) -> list[str]:
        return [
            f"Skipped {count:,} for {reason}. The first is {self.first_skipped[reason]}"
            for reason, count in self.skipped.most_common()
        ]


@contextmanager
def _run_kept_only_on_success(folder: Path) -> Iterator[RunWriter]:
    had_folder, had_run, opened = folder.exists(), (folder / FILE_NAME).exists(), False
    try:
        with write_run(folder) as writer:
            opened = True
            # Ids are hashes, so inserts land all over each index. A small cache would write its pages again and again.
            writer.connection.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
            if not had_run:
                # A write-ahead log has every page written twice. It serves readers, and a new run has none yet.
                writer.connection.execute("PRAGMA journal_mode = DELETE")
            writer.connection.execute("BEGIN IMMEDIATE")
            yield writer
            writer.commit()
            # If a reader is in the way, the next writer makes this change.
            with suppress(sqlite3.OperationalError):
                writer.connection.execute("PRAGMA journal_mode = WAL")
    except BaseException:
        if opened and not had_run:
            for file in (*folder.glob(f"{FILE_NAME}*"), folder / LOCK_NAME):
                file.unlink(missing_ok=True)
            if not had_folder:
                folder.rmdir()
        raise


def _jobs(
    files: Sequence[Source], options: Mapping[str, Mapping[str, Any]], lenient: bool, encoder: Encoder
) -> Generator[tuple[int, Job], None, None]:
    """Yield the jobs of every file, each with its file's number. A file that fails ends in a job that raises."""
    matches = 0
    with Opener() as opener:
        for number, (file, reader, member) in enumerate(files):
            before, own_options = matches, {game: options[game] for game in reader.games}
            try:
                with opener.opened(file, member) as path:
                    if (pieces := reader.pieces(path, own_options)) is not None:
                        for batch in batches_of(pieces):
                            matches += len(batch)
                            yield number, encoder.start(batch, before)
                        continue
                    for match in (reader.read_leniently if lenient else reader.read)(path, own_options):
                        matches += 1
                        yield number, partial(encode, [match], before)
            except InputError as error:
                yield number, partial(_fail, error)


def _fail(error: InputError) -> NoReturn:
    raise error


def import_into(
    paths: Sequence[Path], folder: Path, options: Mapping[str, Any], skip_unreadable: bool, reporter: Reporter
) -> ImportCounts:
    files = find_sources(paths)
    by_game = options_by_game(list(dict.fromkeys(game for each in files for game in each.format.games)), options)
    counts = ImportCounts()
    with (
        _run_kept_only_on_success(folder) as writer,
        encoding() as encoder,
        closing(_jobs(files, by_game, skip_unreadable, encoder)) as jobs,
        collecting_seldom(),
    ):
        stored_before = _stored(writer)
        for done, of_one_file in groupby(encoder.kept_busy(jobs), key=itemgetter(0)):
            found, before = (match for _, job in of_one_file for match in job()), counts.matches
            writer.connection.execute("SAVEPOINT file")
            try:
                for match in found if skip_unreadable else without_faults(found):
                    counts.store(match, writer)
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
        counts.repeated = counts.matches - (_stored(writer) - stored_before)
    return counts


def _stored(writer: RunWriter) -> int:
    return int(writer.connection.execute("SELECT count(*) FROM matches").fetchone()[0])
