"""Text from outside is read here from users' files, and kept from being obeyed as control codes."""

import io
import re
from pathlib import Path

from feltbench.core.errors import InputError

# Control codes, lone surrogates, and the marks that reorder text on screen.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out the control codes in a text, so that a terminal shows them and does not obey them.

    >>> print(printable("\x1b[2Jhi"))
    \x1b[2Jhi
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))


def read_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes:,} bytes.")
    return data


def read_text_file(path: Path, max_bytes: int) -> str:
    """Read a user's UTF-8 file, with or without a byte-order mark, and with any line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_file(path, max_bytes)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: This is not UTF-8 text. Save the file as UTF-8.") from None
