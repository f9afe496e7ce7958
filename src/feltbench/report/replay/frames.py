"""This module turns a match's events into frames, and sends each repeated text, card, pile and area only once."""

import logging
from collections.abc import Sequence
from typing import Any, TypeAlias

from feltbench.core.display.picture import Area, Face, Picture, Pile
from feltbench.core.display.view import View
from feltbench.core.moves import Event
from feltbench.core.text import printable

_log = logging.getLogger("feltbench")

Frame: TypeAlias = list[int]
"""A frame holds the places in a `Lexicon` of an event's line, its caption and each area. felt.js reads these."""


class Lexicon:
    def __init__(self) -> None:
        self._texts: dict[str, int] = {"": 0}
        self._faces: dict[Face, int] = {}
        self._piles: dict[Pile, int] = {}
        self._areas: dict[Area, int] = {}
        self._area_rows: list[list[Any]] = []

    def text(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _area(self, area: Area) -> int:
        place = self._areas.setdefault(area, len(self._areas))
        if place == len(self._area_rows):
            piles = [self._piles.setdefault(pile, len(self._piles)) for pile in area.piles]
            self._area_rows.append([self.text(area.title), self.text(area.note), area.seat, int(area.dimmed), *piles])
        return place

    def frames(self, told: Sequence[tuple[str, Picture]]) -> list[Frame]:
        # Most areas are the very object of the frame before, and hashing one means hashing each of its cards.
        known: dict[int, int] = {}
        frames = []
        for line, (areas, caption) in told:
            frame = [self.text(line), self.text(caption)]
            for area in areas:
                if (place := known.get(id(area))) is None:
                    place = known[id(area)] = self._area(area)
                frame.append(place)
            frames.append(frame)
        return frames

    def tables(self) -> dict[str, Any]:
        """Return all that the frames so far refer to."""
        piles = [
            [self.text(pile.label), *(self._faces.setdefault(face, len(self._faces)) for face in pile.faces)]
            for pile in self._piles
        ]
        faces = [
            [*map(self.text, (text, suit, note)), colours, int(is_round), int(face_down), self.text(hint)]
            for text, suit, note, colours, is_round, face_down, hint in self._faces
        ]
        return {"texts": list(map(printable, self._texts)), "faces": faces, "piles": piles, "areas": self._area_rows}


def tell(view: View[Any], events: Sequence[Event], names: Sequence[str]) -> list[tuple[str, Picture]]:
    """Return each event in words, with the table after it."""
    try:
        return list(zip([view.commentary(event, names) for event in events], view.draw(events), strict=True))
    except Exception as error:
        # Events stored under older rules may not suit today's drawing, and must not lock out the rest of a run.
        _log.warning("A match could not be drawn, so its replay lists its events: %r", error)
        return [(View.narrate(view, event, names), Picture(())) for event in events]
