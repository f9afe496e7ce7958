"""An import reads other people's results into a run. It stores all that can be read, or nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from feltbench.config.resolve import options_by_game
from feltbench.core.errors import InputError
from feltbench.core.speed.gc_tuning import collecting_seldom
from feltbench.formats.encoding import Encoder, Statements, encode
from feltbench.formats.protocol import Format, Unreadable, without_faults
from feltbench.formats.sources import Opener, find_sources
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

    def store(self, match: Statements | Unreadable, writer: RunWriter) -> None:
        """Add a match to the run, or count it as skipped."""
        if isinstance(match, Unreadable):
            self.skip(match.reason, match)
            return
        for sql, values in match:
            writer.connection.execute(sql, values)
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


def _read(
    source: Format, path: Path, options: Mapping[str, Mapping[str, Any]], lenient: bool, encoder: Encoder, before: int
) -> Iterator[Statements | Unreadable]:
    """Yield one file's matches, ready to store, and numbered on from the `before` that earlier files gave."""
    if (pieces := source.pieces(path, options)) is None:
        return encode((source.read_leniently if lenient else source.read)(path, options), before)
    found = encoder.encode_pieces(pieces, before)
    return found if lenient else without_faults(found)


def import_into(
    paths: Sequence[Path], folder: Path, options: Mapping[str, Any], skip_unreadable: bool, reporter: Reporter
) -> ImportCounts:
    files = find_sources(paths)
    by_game = options_by_game(list(dict.fromkeys(game for each in files for game in each.format.games)), options)
    counts = ImportCounts()
    with _run_kept_only_on_success(folder) as writer, Opener() as opener, Encoder() as encoder, collecting_seldom():
        stored_before = _stored(writer)
        for done, (file, file_format, member) in enumerate(files):
            before, own_options = counts.matches, {game: by_game[game] for game in file_format.games}
            writer.connection.execute("SAVEPOINT file")
            try:
                with opener.opened(file, member) as path:
                    for match in _read(file_format, path, own_options, skip_unreadable, encoder, before):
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
