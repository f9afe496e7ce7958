"""A run's seeds are chosen here, and committed to before play."""

import secrets
import unicodedata
from collections.abc import Sequence

from feltbench.config.plan import Plan
from feltbench.core.errors import InputError
from feltbench.core.seeds import LIST_SERIES, RANDOM_SERIES, TEXT_SERIES, commitment, is_for_benchmarks, seeds_from_text
from feltbench.store.reader import RunReader
from feltbench.store.writer import RunWriter


def random_series(prefix: str) -> tuple[str, list[str]]:
    """Start a series with one seed. Its name stays apart from those of other runs when they are merged."""
    return prefix + secrets.token_hex(6), [secrets.token_hex(32)]


def choose_seeds(reader: RunReader | None, text: str | None, count: int) -> tuple[str, list[str]]:
    """Return the series and its first `count` seeds. Without `text`, a run goes on with its first series."""
    stored = reader.seeds() if reader else {}
    if text is None:
        ours = (item for item in stored.items() if is_for_benchmarks(item[0]))
        series, seeds = next(ours, None) or random_series(RANDOM_SERIES)
    else:
        # Systems differ in how they encode an accent.
        series, seeds = TEXT_SERIES + unicodedata.normalize("NFC", text), []
    if series.startswith(TEXT_SERIES):
        return series, seeds_from_text(series.removeprefix(TEXT_SERIES), count)
    if series.startswith(LIST_SERIES) and count > len(seeds):
        raise InputError(f"This run's {len(seeds):,} seeds came from a list. Name it again with --seeds-from.")
    return series, seeds[:count] + [secrets.token_hex(32) for _ in range(count - len(seeds))]


def seeds_of(plan: Plan, reader: RunReader | None) -> tuple[str, list[str]]:
    """Choose enough seeds for all of a plan's tasks."""
    count = max(task.seeds for task in plan.tasks)
    if plan.seed_list:
        return LIST_SERIES + commitment(plan.seed_list)[:12], list(plan.seed_list[:count])
    return choose_seeds(reader, plan.settings.seed, count)


def commit_to(writer: RunWriter, series: str, seeds: Sequence[str]) -> str:
    """Keep the seeds in the run, and return the line that announces them."""
    digest = commitment(seeds)
    writer.add_seeds(series, seeds, digest)
    return f"Commitment to {len(seeds):,} seed{'s' * (len(seeds) > 1)} (SHA-256): {digest}"
