"""This module gets the players of a run ready to play in this process."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from feltbench.core.errors import InputError
from feltbench.players.backend import Backend
from feltbench.players.command import CommandBackend
from feltbench.players.function import FunctionBackend
from feltbench.players.models import open_backend
from feltbench.players.person import Onlooker, Person
from feltbench.players.sandbox import Sandbox, sandbox_for
from feltbench.players.spec import PlayerSpec


def by_key(players: Sequence[PlayerSpec]) -> dict[str, PlayerSpec]:
    return {player.key: player for player in players}


@dataclass(frozen=True)
class OpenPlayers:
    """`specs` and `backends` are by player key. Bots and people have no back end."""

    specs: dict[str, PlayerSpec]
    backends: dict[str, Backend]
    person: Person | None
    onlooker: Onlooker | None
    sandbox: Sandbox | None = None
    """There is one if any player is offered the tool."""
    batched: Collection[str] = ()
    """These are the keys of the players whose calls go in batches."""


def refuse_sheets(players: Sequence[PlayerSpec]) -> None:
    """Raise `InputError` if an answer sheet is among the players of a match."""
    for player in players:
        if player.kind == "sheet":
            raise InputError(f"{player.name} can only sit an exam. In a match, each move waits for the one before.")


def backend_for(player: PlayerSpec) -> Backend:
    """Get ready to call a player, without calling it. Raise `InputError` for an unknown model or a missing key."""
    if player.function:
        return FunctionBackend(player.function, player.settings.max_tokens or 0)
    if player.command:
        return CommandBackend(player.command, player.settings.max_tokens or 0)
    refuse_sheets([player])
    return open_backend(player)


@asynccontextmanager
async def open_players(
    players: Sequence[PlayerSpec],
    person: Person | None = None,
    onlooker: Onlooker | None = None,
) -> AsyncIterator[OpenPlayers]:
    """Open a back end for each player that is called, and close them all at the end."""
    async with AsyncExitStack() as stack:
        backends = {}
        for key, player in by_key(players).items():
            if player.is_called:
                backends[key] = backend_for(player)
                stack.push_async_callback(backends[key].aclose)
        sandbox = await sandbox_for(players, stack)
        yield OpenPlayers(by_key(players), backends, person, onlooker, sandbox)
