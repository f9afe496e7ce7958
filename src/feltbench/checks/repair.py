"""Repair saves what is readable of a damaged run, so that its command resumes with only the lost calls."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from feltbench.checks.verify import replay
from feltbench.core.errors import InputError
from feltbench.core.records import MatchRecord
from feltbench.core.registry import game_of
from feltbench.store.database import FILE_NAME, DamagedRun
from feltbench.store.reader import RunReader, read_run
from feltbench.store.salvage.copying import copy_readable, forget_incomplete_papers, keep_only, restore_seeds
from feltbench.store.versions import score_version
from feltbench.store.writer import locked, write_run


@dataclass(frozen=True, slots=True)
class Repair:
    """This says what was saved of a damaged run."""

    matches: int
    """This many matches are finished and whole."""
    spare_replies: int
    """This many replies of other matches were saved. Each is used in place of a call when its prompt comes again."""
    damaged_copy: Path
    """This folder holds the database as it was."""


def _is_damaged(folder: Path) -> bool:
    try:
        with read_run(folder) as reader:
            reader.check_pages()
            for spec in reader.specs():
                reader.record(spec.id)
                reader.grades.score(spec.id, game_of(spec).score_version)
    except DamagedRun:
        return True
    return False


def _has_its_score(reader: RunReader, record: MatchRecord) -> bool:
    game = game_of(record.spec)
    reader.grades.reviews(record.spec.id, game.review_version)
    score = reader.grades.score(record.spec.id, score_version(reader, game, record.spec))
    return score is not None and len(score.seats) == len(record.spec.players)


def _sort_matches(reader: RunReader) -> tuple[set[str], set[str], set[str]]:
    """Return the matches whose start is sound, those of them that are whole, and those of these that are scored."""
    named, whole, scored = set[str](), set[str](), set[str]()
    decisions = {key[0]: sum(seat.decisions for seat in seats) for key, seats in reader.grades.seat_summaries().items()}
    for match_id in reader.finished_ids() | reader.unfinished_ids():
        # A damaged value may be anything, and so may the error that it causes.
        with suppress(Exception):
            spec = (start := reader.start(match_id)).spec
            if not spec.imported:
                replay(game_of(spec), start)
            named.add(match_id)
            record = reader.record(match_id)
            if spec.imported:
                # There is nothing to replay, but a score counts the steps.
                if len(record.steps) != decisions.get(match_id):
                    continue
            else:
                replay(game_of(spec), record)
            if record.result:
                whole.add(match_id)
                scored.update([match_id] if _has_its_score(reader, record) else [])
    return named, whole, scored


def repair_run(folder: Path) -> Repair | None:
    """Repair a run, or return None if it is not damaged. The old database is replaced only once the new is complete."""
    if not _is_damaged(folder):
        return None
    with locked(folder), TemporaryDirectory(prefix=".repair-", dir=folder) as scratch:
        with write_run(Path(scratch)) as writer:
            if not copy_readable(folder, writer):
                raise InputError(f"No match or reply can be read in {folder / FILE_NAME}. It is left as it is.")
            named, whole, scored = _sort_matches(writer.reader)
            restore_seeds(writer, named)
            forget_incomplete_papers(writer)
            spares = keep_only(writer, named, whole, scored)
            writer.commit()
        kept = Path(mkdtemp(prefix="damaged-", dir=folder))
        for file in list(folder.glob(f"{FILE_NAME}*")):
            shutil.copyfile(file, kept / file.name)
            if file.name != FILE_NAME:
                file.unlink()
        Path(scratch, FILE_NAME).replace(folder / FILE_NAME)
    return Repair(len(whole), spares, kept)
