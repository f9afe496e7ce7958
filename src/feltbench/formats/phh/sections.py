"""A PHH file is read one hand at a time. TOML parsers take a whole document, so the file is cut at its headings."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from feltbench.core.errors import InputError
from feltbench.formats.hands.matches import LONGEST_HAND, read_lines
from feltbench.formats.protocol import Unreadable

_HEADING = re.compile(r"""[ \t]*\[[ \t]*(?:"([^"_][^"]*)"|'([^'_][^']*)'|([^\W_][\w-]*))[ \t]*\][ \t]*(?:#.*)?\n?""")
_LONG_QUOTES = re.compile("'''|\"\"\"")
_NOT_TOML = "not valid TOML"


class Section(NamedTuple):
    name: str
    """This is empty for a file of one hand."""
    fields: dict[str, Any] | Unreadable


class _Part(NamedTuple):
    heading: str
    first_line: int
    text: str


def _parts(path: Path) -> Iterator[_Part]:
    """Yield the text above the first heading, and then each heading with the text under it."""
    heading, first_line, size, open_quotes = "", 1, 0, ""
    lines: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if not open_quotes and (found := _HEADING.fullmatch(line)):
            yield _Part(heading, first_line, "".join(lines))
            heading, first_line, size, lines = found[found.lastindex or 0], number, 0, []
        for quotes in _LONG_QUOTES.findall(line) if open_quotes or line.lstrip()[:1] != "#" else ():
            open_quotes = "" if quotes == open_quotes else open_quotes or quotes
        lines.append(line)
        if (size := size + len(line)) > LONGEST_HAND:
            raise InputError(f"{path}, line {first_line}: this hand is over {LONGEST_HAND:,} characters long.")
    yield _Part(heading, first_line, "".join(lines))


def _parsed(part: _Part) -> dict[str, Any] | Unreadable:
    try:
        return tomllib.loads(part.text)
    except tomllib.TOMLDecodeError as error:
        problem = re.sub(r"(?<=\(at line )\d+", lambda line: str(int(line[0]) + part.first_line - 1), str(error))
        return Unreadable(f"this is not TOML, in which PHH is written: {problem}", _NOT_TOML)
    except RecursionError:
        return Unreadable("its lists are nested too deeply", _NOT_TOML)
    except ValueError:
        return Unreadable("it holds a number that is too long", _NOT_TOML)


def read_sections(path: Path) -> Iterator[Section]:
    """Yield each hand. The content, not the file's ending, says whether there is one or many."""
    names: set[str] = set()
    lone_hand: dict[str, Any] = {}
    for part in _parts(path):
        document = _parsed(part)
        if isinstance(document, Unreadable):
            yield Section(part.heading, document)
            continue
        for name, value in document.items():
            if not isinstance(value, dict) or name.startswith("_"):
                lone_hand |= {} if part.heading else {name: value}
            elif any(key.lower() in ("variant", "actions") for key in lone_hand):
                raise InputError(f"{path} has a hand above its first section. Put a heading such as [1] above each.")
            elif name in names:
                again = f"the heading on line {part.first_line} is used twice. Import joined files one by one"
                yield Section(name, Unreadable(again, "a heading that is used twice"))
            else:
                names.add(name)
                yield Section(name, value)
    if lone_hand and not names:
        yield Section("", lone_hand)
