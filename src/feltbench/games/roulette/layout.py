"""The betting layout has 0 above twelve rows of three. This module lists every place on it that takes a stake."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from feltbench.core import hash_int

POCKETS = 37
NUMBERS = range(1, POCKETS)
RED = frozenset({1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36})

PAYS = {
    "straight": 35,
    "split": 17,
    "street": 11,
    "corner": 8,
    "six_line": 5,
    "dozen": 2,
    "column": 2,
    "red": 1,
    "black": 1,
    "odd": 1,
    "even": 1,
    "low": 1,
    "high": 1,
}
"""Each type wins this much for a dollar staked. A winning stake is returned as well."""
INSIDE = ("straight", "split", "street", "corner", "six_line")
"""The value of these types is their numbers."""


class Place(NamedTuple):
    """A place is where a stake can go. `value` is None for the even-money bets."""

    type: str
    value: str | None
    numbers: frozenset[int]

    @property
    def entry(self) -> dict[str, Any]:
        """Return a bet on this place, less its amount."""
        return {"type": self.type} if self.value is None else {"type": self.type, "value": self.value}


def spin(seed: str, number: int) -> int:
    """Return the pocket of a match's spin, counting from 1."""
    return hash_int(f"{seed}{number}") % POCKETS


def colour(pocket: int) -> str:
    return "green" if pocket == 0 else "red" if pocket in RED else "black"


def joined(numbers: Iterable[int]) -> str:
    return "-".join(map(str, sorted(numbers)))


def _inside(kind: str, *numbers: int) -> Place:
    return Place(kind, joined(numbers), frozenset(numbers))


def _places() -> Iterator[Place]:
    row_starts = range(1, 37, 3)
    has_right_neighbour = [n for n in NUMBERS if n % 3 != 0]

    yield from (_inside("straight", n) for n in range(POCKETS))
    yield from (_inside("split", 0, n) for n in (1, 2, 3))
    yield from (_inside("split", n, n + 1) for n in has_right_neighbour)
    yield from (_inside("split", n, n + 3) for n in range(1, 34))
    yield from (_inside("street", 0, 1, 2), _inside("street", 0, 2, 3))
    yield from (_inside("street", n, n + 1, n + 2) for n in row_starts)
    yield _inside("corner", 0, 1, 2, 3)
    yield from (_inside("corner", n, n + 1, n + 3, n + 4) for n in has_right_neighbour if n < 34)
    yield from (_inside("six_line", *range(n, n + 6)) for n in row_starts[:-1])
    yield from (Place("dozen", str(k), frozenset(range(12 * k - 11, 12 * k + 1))) for k in (1, 2, 3))
    yield from (Place("column", str(k), frozenset(range(k, 37, 3))) for k in (1, 2, 3))
    yield Place("red", None, RED)
    yield Place("black", None, frozenset(NUMBERS) - RED)
    yield Place("odd", None, frozenset(range(1, 37, 2)))
    yield Place("even", None, frozenset(range(2, 37, 2)))
    yield Place("low", None, frozenset(range(1, 19)))
    yield Place("high", None, frozenset(range(19, 37)))


PLACES = {(place.type, place.value): place for place in _places()}
PLACES_BY_TYPE = {kind: [place for place in PLACES.values() if place.type == kind] for kind in PAYS}
ONE_OF_EACH_ODDS = tuple(
    PLACES_BY_TYPE[kind][-1] for kind in ("red", "dozen", "six_line", "corner", "street", "split", "straight")
)
"""The shortest odds come first. As a single bet, any other place is worth the same as one of these."""


def covered(bet: Mapping[str, Any]) -> frozenset[int]:
    """Return the numbers that a bet wins on. An imported bet that the layout lacks has none."""
    place = PLACES.get((bet["type"], bet.get("value")))
    return place.numbers if place else frozenset()


def returned(bets: Iterable[Mapping[str, Any]], pocket: int) -> int:
    """Return the dollars that come back on this pocket, winning stakes included."""
    return sum(bet["amount"] * (PAYS[bet["type"]] + 1) for bet in bets if pocket in covered(bet))


def bet_name(bet: Mapping[str, Any]) -> str:
    """
    >>> bet_name({"type": "red"}), bet_name({"type": "split", "value": "17-20"})
    ('red', 'split 17-20')
    """
    return f"{bet['type']} {bet['value']}" if bet.get("value") else str(bet["type"])
