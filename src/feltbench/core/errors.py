"""Feltbench expects these errors, and the message of each says what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class FeltbenchError(Exception):
    """Every expected error derives from this one."""


class InputError(FeltbenchError, ValueError):
    """A name, an option or a file cannot be used."""


class StorageError(FeltbenchError):
    """The run could not be written. What was stored before is intact, and the same command resumes."""


class CheckFailed(FeltbenchError):
    """A game or a stored run broke one of its guarantees."""


class Paused(FeltbenchError):
    """A match cannot go on for now. What it has played is kept, and it resumes from there."""


class IllegalMove(FeltbenchError):
    """A move was refused. The player reads `reason`, and `kind` groups such moves in the results."""

    def __init__(self, reason: str, kind: str = "illegal") -> None:
        super().__init__(reason)
        self.reason = reason
        self.kind = kind


def brief(value: object, limit: int = 60) -> str:
    """Quote outside input for a message: on one line, and never long."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not among `known`, with the nearest one if any is near."""
    names = list(known)
    # A prefix that all share, such as "bot:", would make any two short names look alike.
    kind, colon, _ = name.lower().partition(":")
    shared = kind + colon if colon and all(other.startswith(kind + colon) for other in names) else ""
    nearest = get_close_matches(name.lower().removeprefix(shared), [other.removeprefix(shared) for other in names], n=1)
    hint = f" Did you mean {shared + nearest[0]!r}?" if nearest else ""
    listing = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 30 else ""
    return InputError(f"Unknown {what} {brief(name)}.{hint}{listing}")
