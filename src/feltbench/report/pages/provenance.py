"""Every report states its date, the version, the models that answered, and the commitment."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import NamedTuple

from feltbench.analysis.boards.leaderboard import Results
from feltbench.analysis.boards.spending import Spending
from feltbench.core.seeds import TABLE_SERIES
from feltbench.store.reader import RunReader


class Served(NamedTuple):
    player: str
    asked_for: str
    models: Sequence[tuple[str, int]]
    """Each comes with the number of calls that it answered. A format-1 run, and some servers, name none."""


class Provenance(NamedTuple):
    date: str
    version: str
    served: Sequence[Served]
    commitments: Sequence[tuple[int, str]]
    """Each is a number of seeds and their SHA-256. A series' name is left out, as it holds the `--seed` text."""


def provenance(results: Results | None, reader: RunReader | None) -> Provenance:
    entries = [entry for board in (results.game_boards if results else ()) for entry in board.entries.values()]
    models = {entry.player.key: entry for entry in entries if entry.player.kind == "model"}

    def answered(key: str) -> list[tuple[str, int]]:
        return Spending.total(each.spent for each in entries if each.player.key == key).served_by.most_common()

    served = sorted(Served(entry.display_name, entry.player.source, answered(key)) for key, entry in models.items())
    made = reader.commitments() if reader else ()
    commitments = dict.fromkeys((each.seeds, each.digest) for each in made if not each.series.startswith(TABLE_SERIES))
    return Provenance(f"{datetime.now(UTC):%Y-%m-%d}", version("feltbench"), served, list(commitments))
