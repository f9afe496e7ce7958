"""All chance is SHA-256 of a seed, so it is the same in every process, version and platform."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")

_WORD_BITS = 64
_WORD_MASK = (1 << _WORD_BITS) - 1


def hash_hex(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def hash_int(text: str) -> int:
    """Return the SHA-256 of the UTF-8 text, as a big-endian integer."""
    return int.from_bytes(sha256(text.encode()).digest(), "big")


class Chance:
    """A random stream is named by its labels. Streams with different labels are independent.

    >>> Chance("seed", "deck", 1).below(52) == Chance("seed", "deck", 1).below(52)
    True
    """

    __slots__ = ("_bits", "_key", "_words")

    def __init__(self, *labels: str | int) -> None:
        self._key = repr(labels)
        self._words = 0
        self._bits = 0

    def _word(self) -> int:
        block, offset = divmod(self._words, 256 // _WORD_BITS)
        if offset == 0:
            self._bits = hash_int(f"{self._key}{block}")
        self._words += 1
        return (self._bits >> (offset * _WORD_BITS)) & _WORD_MASK

    def below(self, limit: int) -> int:
        """Return a whole number from 0 to `limit - 1`. The bias is under `limit / 2**64`."""
        return self._word() % limit

    def between(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def fraction(self) -> float:
        """Return a number in [0, 1)."""
        return (self._word() >> 11) / (1 << 53)

    def choice(self, items: Sequence[T]) -> T:
        """Return one of the items, each as likely as any other."""
        return items[self.below(len(items))]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """Return `count` of the items, without replacement and in random order."""
        pool = list(items)
        for index in range(count):
            other = index + self.below(len(pool) - index)
            pool[index], pool[other] = pool[other], pool[index]
        return pool[:count]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return a new list in random order."""
        return self.sample(items, len(items))

    def new_seed(self) -> str:
        """Return a seed that tells nothing about this stream's labels."""
        return hash_hex(f"{self._key}seed{self._word()}")
