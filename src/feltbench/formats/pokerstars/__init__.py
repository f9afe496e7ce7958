"""PokerStars' text is how most people keep their hands, and how Kaggle's Game Arena publishes those of models."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from feltbench.core.errors import InputError
from feltbench.core.records import MatchRecord
from feltbench.formats.hands.matches import LONGEST_HAND, HandFormat, as_match, located, read_lines, refuse_options
from feltbench.formats.hands.replay import MALFORMED
from feltbench.formats.pokerstars.lines import HEADING, HOLE_CARDS, HandText
from feltbench.formats.pokerstars.playing import replay_of
from feltbench.formats.protocol import Piece, Unreadable

_SIGN_OF_HANDS = re.compile(rb"(?:Hand|Game) #\w+:|\*\*\* HOLE CARDS")


class _Part(NamedTuple):
    label: str
    """Game Arena names each hand's episode in a comment above it."""
    first_line: int
    lines: list[str]


class PokerStarsFormat(HandFormat):
    name = "pokerstars"
    suffixes = (".txt",)

    def recognises(self, path: Path) -> bool:
        # A file in another encoding is claimed too, so that it is refused by name and not passed over.
        with path.open("rb") as file:
            return bool(_SIGN_OF_HANDS.search(file.read(LONGEST_HAND).replace(b"\0", b"")))

    def read_hands(self, path: Path) -> Iterator[MatchRecord | Unreadable]:
        return (piece() for piece in self.pieces(path, {}))

    def pieces(self, path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[Piece]:
        refuse_options(options)
        place, name = -1, str(path)
        for place, part in enumerate(_parts(path)):
            yield partial(_read_hand, name, place, part)
        if place < 0:
            raise InputError(f"{path} holds no hands. Each starts with a line such as `PokerStars Hand #1: Hold'em`.")


def _read_hand(file: str, place: int, part: _Part) -> MatchRecord | Unreadable:
    try:
        text = HandText(part.lines, part.first_line)
        return as_match(replay_of(text), text.identity(part.label), place)
    except InputError as error:
        heading = HEADING.match(part.lines[0])
        name = f"hand #{heading[1]}" if heading else "the hand"
        return located(f"{file}, {name} on line {part.first_line}", error, MALFORMED)


def _parts(path: Path) -> Iterator[_Part]:
    """Cut a file at each heading. Hole cards that follow no heading of their own begin a part too, which is a fault."""
    part, label, size, is_dealt = _Part("", 0, []), "", 0, True
    for number, raw in enumerate(read_lines(path), 1):
        # Files that were joined keep their byte order marks.
        line = raw.replace("\xa0", " ").strip(" \t\n\ufeff")
        is_deal = line == HOLE_CARDS
        if (is_deal and is_dealt) or ("#" in line and HEADING.match(line)):
            if part.first_line:
                yield part
            part, size, is_dealt = _Part(label, number, []), 0, False
        elif line.startswith("# {") and line.endswith("}"):
            label = line
        is_dealt |= is_deal
        part.lines.append(line)
        if (size := size + len(raw)) > LONGEST_HAND:
            raise InputError(f"{path}, line {part.first_line or 1}: no hand begins in {LONGEST_HAND:,} characters.")
    if part.first_line:
        yield part
