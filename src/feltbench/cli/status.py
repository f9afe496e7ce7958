"""A command ends with one of these statuses, and its messages go to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

from feltbench.core.text import printable


class Status(IntEnum):
    CHECK_FAILED = 1
    BAD_INPUT = 2
    PAUSED = 3
    INTERRUPTED = 130


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def fail(status: Status, text: str) -> NoReturn:
    tell(text)
    sys.exit(status)


@contextmanager
def resumable(show_results: bool = False, is_exam: bool = False) -> Iterator[None]:
    """End a command that was paused or interrupted. The reasons were printed as they arose."""
    from feltbench.analysis.formatting import plural
    from feltbench.api import RunPaused
    from feltbench.cli.boards import print_boards

    try:
        yield
    except RunPaused as pause:
        if show_results:
            print_boards(pause.run.folder)
        nouns = ("question is", "questions are") if is_exam else ("match is", "matches are")
        left = plural(sum(pause.reasons.values()), *nouns)
        needs_room = all("Run again with --max-tokens" in reason for reason in pause.reasons)
        resumes = "a higher --max-tokens" if needs_room else "the same command"
        fail(Status.PAUSED, f"{left} unfinished. All replies are stored in {pause.run.folder}; {resumes} resumes.")
    except KeyboardInterrupt:
        fail(Status.INTERRUPTED, "Interrupted. Every reply that arrived is stored, and the same command resumes.")
