"""A run's scores, grades and reviews are read back here. Each is kept under the version that made it."""

import json
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple

from feltbench.core.scoring import MatchScore, Review, SeatScore
from feltbench.store.codec import unpack_grades, unpack_json


class SeatSummary(NamedTuple):
    """These are a finished seat's figures, without the detail that only a report needs."""

    score: SeatScore
    counts: Mapping[str, tuple[int, int | None]]
    """By kind of decision, this says how many there were, and how many fell back if that is known."""

    @property
    def decisions(self) -> int:
        return sum(asked for asked, _ in self.counts.values())

    @property
    def fallbacks(self) -> int | None:
        known = [fell_back for _, fell_back in self.counts.values() if fell_back is not None]
        return sum(known) if len(known) == len(self.counts) else None


@lru_cache(maxsize=4096)
def _counts(text: str) -> dict[str, tuple[int, int | None]]:
    return {kind: (asked, fell_back) for kind, (asked, fell_back) in json.loads(text).items()}


@lru_cache(maxsize=16_384)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}


class _PackedTallies(Mapping[str, float]):
    """A board holds every seat's tallies at once. Sharing one index of names takes a fifth of a dictionary's memory."""

    __slots__ = ("_amounts", "_places")

    def __init__(self, stored: str) -> None:
        tallies = json.loads(stored)
        names = tuple(sorted(tallies))
        self._places = _places(names)
        self._amounts: array[float] = array("d", [tallies[name] for name in names])

    def __getitem__(self, name: str) -> float:
        return self._amounts[self._places[name]]

    def get(self, name: str, default: Any = None) -> Any:
        # The inherited one goes through an exception for each name that is missing, and most are.
        return self._amounts[self._places[name]] if name in self._places else default

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class GradeReader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._query = connection.execute

    def score(self, match_id: str, version: int) -> MatchScore | None:
        """Return a match's score, or None if this version has not scored it."""
        wanted = (match_id, version)
        row = self._query("SELECT grades FROM grades WHERE match_id = ? AND version = ?", wanted).fetchone()
        if row is None:
            return None
        rows = self._query(
            "SELECT score, raw, weight, tallies, detail FROM scores WHERE match_id = ? AND version = ? ORDER BY seat",
            wanted,
        )
        seats = tuple(
            SeatScore(score, raw, weight, json.loads(tallies), unpack_json(detail))
            for score, raw, weight, tallies, detail in rows
        )
        return MatchScore(seats, unpack_grades(row[0]))

    def newest_version(self, match_id: str) -> int | None:
        """Return the last version that scored a match, or None if none has."""
        rows = self._query("SELECT version FROM grades WHERE match_id = ?", (match_id,))
        return max((version for (version,) in rows), default=None)

    def versions(self) -> set[tuple[str, int]]:
        """Return the id of each match that has a score, with the version that scored it."""
        return set(self._query("SELECT match_id, version FROM grades"))

    def seat_summaries(self) -> dict[tuple[str, int], list[SeatSummary]]:
        """Return the seats of every scored match, by match id and scoring version. Equal seats are one object."""
        by_match, no_detail, shared = defaultdict(list), dict[str, Any](), lru_cache(maxsize=1024)(float)

        @lru_cache(maxsize=8192)
        def summary(score: float, raw: float, weight: float, tallies: str, counts: str) -> SeatSummary:
            seat = SeatScore(score, shared(raw), shared(weight), _PackedTallies(tallies), no_detail)
            return SeatSummary(seat, _counts(counts))

        for match_id, version, *figures in self._query(
            "SELECT match_id, version, score, raw, weight, tallies, counts FROM scores ORDER BY match_id, version, seat"
        ):
            by_match[intern(match_id), version].append(summary(*figures))
        return dict(by_match)

    def reviews(self, match_id: str, version: int) -> dict[int, Review]:
        """Return a match's reviews by seat."""
        rows = self._query(
            "SELECT seat, grades, tallies, chances FROM reviews WHERE match_id = ? AND version = ? ORDER BY seat",
            (match_id, version),
        )
        return {
            seat: Review(unpack_grades(grades), json.loads(tallies), dict(unpack_json(chances)))
            for seat, grades, tallies, chances in rows
        }

    def review_tallies(self) -> dict[tuple[str, int, int], dict[str, float]]:
        """Return every review's tallies, by match id, review version and seat."""
        rows = self._query("SELECT match_id, version, seat, tallies FROM reviews")
        return {(match_id, version, seat): json.loads(tallies) for match_id, version, seat, tallies in rows}
