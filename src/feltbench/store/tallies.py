"""A board holds the tallies of every seat at once, which for imported hands is hundreds of thousands of them."""

import json
from array import array
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=16_384)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}


class PackedTallies(Mapping[str, float]):
    """These take a fifth of a dictionary's memory, since all that have the same names share one index of them."""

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
