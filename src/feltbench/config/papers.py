"""These functions settle which seeds and which paper a command means, so that nothing is bought twice."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from feltbench.config.borrowed_seeds import BorrowedSeeds
from feltbench.config.file import shipped_seeds
from feltbench.core.errors import InputError, brief
from feltbench.core.exam.exam import STANDARD_PAPER
from feltbench.core.exam.paper import paper_of
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.seeds import LIST_SERIES, STANDARD_SEED, TEXT_SERIES, commitment
from feltbench.store.reader import RunReader


def exam_seed(text: str | None) -> str:
    """Return the text that sets an exam. Anyone can read a shipped config's seed, so that sets no private paper."""
    return STANDARD_SEED if text is None or text.strip().lower() in {STANDARD_PAPER, *shipped_seeds()} else text


def in_stored_order(borrowed: BorrowedSeeds, reader: RunReader | None, exam: bool) -> BorrowedSeeds:
    """Put first the seeds that the run already has, as it has them, so that a list may grow at any place."""
    wanted = set(borrowed.seeds)
    stored = reader.seeds() if reader and not borrowed.text else {}
    lists = [seeds for series, seeds in stored.items() if series.startswith(LIST_SERIES) and wanted.intersection(seeds)]
    earlier = max(lists, key=len, default=[])
    kept = [seed for seed in earlier if seed in wanted]
    is_start = len(kept) == len(wanted) and kept == earlier[: len(kept)]
    if exam and len(kept) < len(earlier) and not is_start:
        missing = next(seed for seed in earlier if seed not in wanted)
        raise InputError(
            f"{borrowed.source} no longer has the seed {brief(missing)}, which this run's paper has. Without it the "
            "later seeds would give other questions. Put it back, or choose another folder with -o."
        )
    return replace(borrowed, seeds=tuple(dict.fromkeys([*kept, *borrowed.seeds])))


def paper_of_list(seeds: Sequence[str], reader: RunReader | None) -> str:
    """Name a list's paper by its first seed, so that it stays the same paper as the list grows."""
    asked = (spec for spec in (reader.specs() if reader else ()) if spec.question and spec.seed_number == 0)
    stored = (str(spec.options["paper"]) for spec in asked if spec.seed == seeds[0])
    return next(stored, paper_of(commitment(seeds[:1])))


def refuse_unasked_standard(reader: RunReader, exams: Sequence[AnyGame]) -> None:
    """Raise `InputError` if a forgotten seed would buy the standard paper in a folder that holds a private one."""
    asked = reader.question_seeds()
    private = any(
        seeds[0] in asked for series, seeds in reader.seeds().items() if series != TEXT_SERIES + STANDARD_SEED
    )
    if private and not all(reader.questions(setup_key(exam)) for exam in exams):
        raise InputError(
            f"{reader.folder} holds a private paper, and no seed was given. Nothing was called. To go on with it, give "
            f"its --seed again, or --seeds-from {shlex.quote(str(reader.folder))}. For the standard paper, give "
            "--seed standard."
        )
