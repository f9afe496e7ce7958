"""Says when Numba compiles, since that takes long enough to look like a hang. Importing this imports Numba."""

import logging
from typing import Any

from numba.core import event


class _Notice(event.Listener):
    def __init__(self, function: object, title: str) -> None:
        self._function, self._title = function, title

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] is self._function:
            logging.getLogger(__name__).warning("Compiling %s. This is done once, and then kept.", self._title)

    def on_end(self, compiling: Any) -> None:
        pass


def announce_compiling(function: object, title: str) -> None:
    """Log a line whenever Numba's cache has no code to load for a compiled function."""
    event.register("numba:compile", _Notice(function, title))  # type: ignore[no-untyped-call]
