"""These helpers compile a game's hot loops with Numba, which is imported only when they are called."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def compiled(function: FunctionT) -> FunctionT:
    """Compile a function at its first call, and keep the code on disk wherever Numba finds a folder to write in."""
    from numba import njit

    dispatcher: Any = njit(nogil=True, error_model="numpy")(function)
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        logging.getLogger(__name__).debug("No folder is writable, so %s is compiled anew.", function.__name__)
    return dispatcher  # type: ignore[no-any-return]


def announce_compiling(function: object, title: str) -> None:
    """Log a line whenever a function has to be compiled, since that takes long enough to look like a hang."""
    from numba.core import event

    class Notice(event.Listener):
        def on_start(self, compiling: Any) -> None:
            if compiling.data["dispatcher"] is function:
                logging.getLogger(__name__).warning("Compiling %s. This is done once, and then kept.", title)

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Notice())  # type: ignore[no-untyped-call]
