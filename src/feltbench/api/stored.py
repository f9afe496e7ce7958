"""These functions open a stored run, and give all that can be learned from one."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from feltbench.analysis.boards.labels import player_labels
from feltbench.analysis.boards.leaderboard import Results, Row, load_results
from feltbench.analysis.boards.pools import match_score
from feltbench.analysis.comparisons.comparison import Comparison, compare_players
from feltbench.analysis.comparisons.gate import Gate, gate
from feltbench.analysis.comparisons.wordings import WordingStudy, wording_study
from feltbench.analysis.text.publishing import leaderboard_text
from feltbench.analysis.text.transcript import transcript
from feltbench.checks.repair import Repair, repair_run
from feltbench.checks.verify import Verification, verify_run
from feltbench.core.errors import InputError
from feltbench.core.records import MatchRecord
from feltbench.core.registry import game_of
from feltbench.formats.exporting import export_run
from feltbench.formats.importing import import_into
from feltbench.runner.progress import Reporter
from feltbench.runner.withdrawal import withdraw_match, withdraw_player
from feltbench.store.reader import read_run

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


@dataclass(frozen=True)
class Run:
    """This is a run's folder. Each method reads it as it stands, so it may still be being played."""

    folder: Path

    def _results(self) -> Results:
        with read_run(self.folder) as reader:
            return load_results(reader)

    def leaderboard(self) -> list[Row]:
        """Return the rows game by game, best first, and then an exam's `overall` rows."""
        return [row for board in self._results().boards for row in board.rows.values()]

    def leaderboard_text(self, format: str) -> str:
        """Return the leaderboard as `csv`, `markdown` or `latex`."""
        return leaderboard_text(self._results().boards, format)

    def compare(self, a: str, b: str, *, game: str | None = None, margin: float | None = None) -> list[Comparison]:
        """Compare two players at each game that both played, or at `game`. `margin` is a gap too small to matter."""
        return compare_players(self._results().boards, a, b, game, margin)

    def gate(
        self, new: str, old: str, *, game: str | None = None, margin: float | None = None, reuse_answers: bool = False
    ) -> Gate:
        """Judge whether fresh evidence shows that `new` is no worse than `old` by more than the margin.

        `reuse_answers` vouches that `new` has not changed, so that its earlier answers count as well.
        """
        with read_run(self.folder) as reader:
            return gate(reader, new, old, game, margin, reuse_answers)

    def wordings(self) -> list[WordingStudy]:
        """Say how much of a score is the wording, for each board on which a model played under several."""
        return list(filter(None, map(wording_study, self._results().boards)))

    def match_ids(self) -> list[str]:
        """Return the id of every match that was started, finished or not."""
        with read_run(self.folder) as reader:
            return [spec.id for spec in reader.specs()]

    def match(self, match_id: str) -> MatchRecord:
        """Return every fact of a match. The start of its id is enough."""
        with read_run(self.folder) as reader:
            return reader.record(reader.find_match(match_id))

    def transcript(self, match_id: str, *, prompts: bool = False) -> str:
        """Return a match as text, move by move. With `prompts`, it has all that was sent too."""
        with read_run(self.folder) as reader:
            record = reader.record(reader.find_match(match_id))
            game = game_of(record.spec)
            score = match_score(reader, game, record.spec.id) if record.result else None
            return transcript(game, record, score, prompts, player_labels(reader))

    def verify(self, commitment: str | None = None) -> Verification:
        """Raise `CheckFailed` at the first thing that differs. `commitment` is one that was published before play."""
        with read_run(self.folder) as reader:
            return verify_run(reader, commitment)

    def export(self, format: str, path: PathLike) -> list[str]:
        """Write the run as `casino`, `phh` or `decisions`, and return notes such as what was left out."""
        with read_run(self.folder) as reader:
            return export_run(reader, format, as_path(path))

    def report(self, folder: PathLike, *, public: bool = False) -> Path:
        """Write the static site, and return its index.html. A `public` one has no seed, question, prompt or reply."""
        from feltbench.report import write_report

        return write_report(self.folder, as_path(folder), public)


def open_run(folder: PathLike) -> Run:
    """Open the run that is stored in a folder. Opening writes nothing."""
    with read_run(as_path(folder)) as reader:
        return Run(reader.folder)


@dataclass(frozen=True, eq=False)
class ImportedRun(Run):
    """This is a run, with what one import made of its files."""

    imported: int
    """So many matches were read."""
    skipped: Mapping[str, int]
    """This counts, by reason, the matches or whole files that were left out."""


def import_file(
    path: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    options: Mapping[str, Any] | None = None,
    skip_unreadable: bool = False,
    progress: bool = False,
) -> ImportedRun:
    """Regrade casino Parquet files, or hand histories in PHH or PokerStars text, from files, folders or zip files.

    `options` gives the rules that they were played under. Any fault stores nothing, unless `skip_unreadable`.
    """
    from feltbench.runner.progress_bar import ProgressBar

    paths = [as_path(each) for each in ([path] if isinstance(path, str | os.PathLike) else path)]
    with ProgressBar(noun=None) if progress else nullcontext(Reporter()) as reporter:
        counts = import_into(paths, as_path(out), options or {}, skip_unreadable, reporter)
        for line in counts.skipped_lines():
            reporter.warn(line)
        if counts.repeated:
            reporter.warn(
                f"{counts.repeated:,} of the matches came twice or were in the run already. Each counts once."
            )
    return ImportedRun(as_path(out), counts.matches, dict(counts.skipped.most_common()))


def repair(folder: PathLike) -> Repair | None:
    """Save what is readable of a damaged run, beside the damaged file. Return None if it is not damaged."""
    return repair_run(as_path(folder))


def withdraw(folder: PathLike, player: str | None = None, *, match: str | None = None) -> int:
    """Stop waiting for a player, or for a person's abandoned match, and return how many matches are given up.

    All that was played still counts, and the player has no rank on a board that it left unfinished.
    """
    if player is not None and match is None:
        return withdraw_player(open_run(folder).folder, player)
    if player is None and match is not None:
        withdraw_match(open_run(folder).folder, match)
        return 1
    raise InputError("Name either a player to withdraw, or with --match a person's abandoned match.")
