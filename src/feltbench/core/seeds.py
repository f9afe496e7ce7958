"""A run's seeds come in a series, and the run commits to them before play."""

from collections.abc import Sequence

from feltbench.core.chance import hash_hex

STANDARD_SEED = "feltbench standard exam"

TEXT_SERIES = "text:"
RANDOM_SERIES = "random:"
LIST_SERIES = "list:"
"""Such a series is taken from a file or from another run, so it cannot grow by itself."""
TABLE_SERIES = "table:"
"""Such a series is one seed for one sitting. No benchmark uses it, so no replay shows a person their cards."""


def is_for_benchmarks(series: str) -> bool:
    """Everyone knows the standard exam's seeds, so matches never take them unasked."""
    return not series.startswith(TABLE_SERIES) and series != TEXT_SERIES + STANDARD_SEED


def commitment(seeds: Sequence[str]) -> str:
    """Return the SHA-256 of the seeds, one to a line."""
    return hash_hex("".join(f"{seed}\n" for seed in seeds))


def seed_from_text(text: str, number: int) -> str:
    return hash_hex(f"{text}:{number}")


def is_standard(seed: str, number: int) -> bool:
    """Say whether this seed, at this place in an exam, is the standard paper's.

    An exam with few positions can use it to keep some for the standard paper, and the rest for private ones.
    """
    return seed == seed_from_text(STANDARD_SEED, number)


def seeds_from_text(text: str, count: int) -> list[str]:
    return [seed_from_text(text, number) for number in range(count)]
