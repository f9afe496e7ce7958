"""A run's seeds, and the commitment to them that is printed before play."""

import secrets
import unicodedata
from collections.abc import Sequence

from feltbench.core.chance import hash_hex
from feltbench.core.papers import STANDARD_SEED
from feltbench.store.reader import RunReader
from feltbench.store.writer import RunWriter

TEXT_SERIES = "text:"
RANDOM_SERIES = "random:"
TABLE_SERIES = "table:"
"""One seed for one sitting. No benchmark is played on it, so no replay can show a person their cards."""

_STANDARD_SERIES = TEXT_SERIES + STANDARD_SEED
"""Everyone knows these seeds, so matches never take them unasked."""


def commitment(seeds: Sequence[str]) -> str:
    """The SHA-256 of the seeds, one to a line."""
    return hash_hex("".join(f"{seed}\n" for seed in seeds))


def seeds_from_text(text: str, count: int) -> list[str]:
    return [hash_hex(f"{text}:{number}") for number in range(count)]


def random_series(prefix: str) -> tuple[str, list[str]]:
    """A new series with its first seed. The name stays apart from those of other runs when they are merged."""
    return prefix + secrets.token_hex(6), [secrets.token_hex(32)]


def choose_seeds(reader: RunReader | None, text: str | None, count: int) -> tuple[str, list[str]]:
    """The series and its first `count` seeds. Without `text`, a run goes on with the series that it began with."""
    stored = reader.seeds() if reader else {}
    if text is None:
        ours = (item for item in stored.items() if not item[0].startswith(TABLE_SERIES) and item[0] != _STANDARD_SERIES)
        series, seeds = next(ours, None) or random_series(RANDOM_SERIES)
    else:
        # Systems differ in how they encode an accent.
        series, seeds = TEXT_SERIES + unicodedata.normalize("NFC", text), []
    if series.startswith(TEXT_SERIES):
        return series, seeds_from_text(series.removeprefix(TEXT_SERIES), count)
    return series, seeds[:count] + [secrets.token_hex(32) for _ in range(count - len(seeds))]


def commit_to(writer: RunWriter, series: str, seeds: Sequence[str]) -> str:
    """Keep the seeds in the run. Returns the line that announces them."""
    digest = commitment(seeds)
    writer.add_seeds(series, seeds, digest)
    return f"Commitment to {len(seeds):,} seed{'s' * (len(seeds) > 1)} (SHA-256): {digest}"
