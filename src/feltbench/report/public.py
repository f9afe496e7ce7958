"""A public report reads a run through this module, which withholds what could give a prompt away."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from feltbench.core.records import Entrant, fingerprint
from feltbench.core.seeds import TEXT_SERIES
from feltbench.store.database import connect_to_read, explained
from feltbench.store.reader import RunReader

_log = logging.getLogger("feltbench")

_OWN_TEXTS = ("instructions", "template", "extra_body")
_SHORTEST_SAFE_SEED = 16


@dataclass(frozen=True)
class _Withheld(Entrant):
    stored_key: str = ""

    @cached_property
    def key(self) -> str:
        return self.stored_key


class _PublicReader(RunReader):
    """A setting that may hold part of a prompt reads as `withheld 1`, `withheld 2` and so on.

    Doing this at the source covers every label, table and note that is made from a player's settings.
    """

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        return defaultdict(dict)

    def _withheld(self, setting: str, value: object) -> str:
        numbers = self._numbers[setting]
        return f"withheld {numbers.setdefault(fingerprint(value), len(numbers) + 1)}"

    def _entrant(self, key: str) -> Entrant:
        player = super()._entrant(key)
        hidden = {name: self._withheld(name, player.settings[name]) for name in _OWN_TEXTS if name in player.settings}
        if not hidden:
            return player
        settings = {**player.settings, **hidden}
        return _Withheld(player.name, player.source, player.kind, settings, player.display_name, player.key)


def warn_of_short_seeds(reader: RunReader) -> None:
    """A commitment must be shown, and it confirms a right guess at the text that its seeds came from."""
    texts = [name.removeprefix(TEXT_SERIES) for name in reader.seeds() if name.startswith(TEXT_SERIES)]
    if any(len(text) < _SHORTEST_SAFE_SEED for text in texts):
        _log.warning(
            "This run's --seed text is short. Anyone can test guesses at it against the commitment in the report."
        )


@contextmanager
def read_for_public(folder: Path) -> Iterator[RunReader]:
    with explained(folder), closing(connect_to_read(folder)) as connection:
        yield _PublicReader(folder, connection)
