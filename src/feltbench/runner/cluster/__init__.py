"""These modules play and grade on a Dask cluster."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame
from feltbench.players.spec import PlayerSpec
from feltbench.runner.progress import Reporter

if TYPE_CHECKING:
    from feltbench.runner.cluster.driver import Cluster


def open_cluster(
    address: str, games: Sequence[AnyGame], players: Sequence[PlayerSpec], reporter: Reporter
) -> AbstractAsyncContextManager["Cluster"]:
    """`address` is a scheduler's, or `local`. Every worker must have the driver's version of `games`."""
    for player in players:
        if player.kind in ("human", "function", "command"):
            raise InputError(f"{player.name} cannot play on a cluster; only models and bots can.")
    try:
        from feltbench.runner.cluster.driver import connected
    except ModuleNotFoundError:
        raise InputError('--cluster needs Dask. Install the extra: pip install ".[cluster]"') from None
    return connected(address, games, players, reporter)
