"""The players of a run, ready to play in this process."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from feltbench.players.backend import Backend
from feltbench.players.models import open_backend
from feltbench.players.person import Onlooker, Person
from feltbench.players.spec import PlayerSpec

if TYPE_CHECKING:
    from feltbench.players.models.batch.providers import BatchApi


def by_key(players: Sequence[PlayerSpec]) -> dict[str, PlayerSpec]:
    return {player.entrant().key: player for player in players}


@dataclass(frozen=True)
class OpenPlayers:
    specs: dict[str, PlayerSpec]
    backends: dict[str, Backend]
    person: Person | None
    onlooker: Onlooker | None


@asynccontextmanager
async def open_players(
    players: Sequence[PlayerSpec],
    person: Person | None = None,
    onlooker: Onlooker | None = None,
) -> AsyncIterator[OpenPlayers]:
    """Raises `InputError` for an unknown model or a missing key."""
    async with AsyncExitStack() as stack:
        backends = {}
        for key, player in by_key(players).items():
            if player.kind == "model":
                backends[key] = open_backend(player)
                stack.push_async_callback(backends[key].aclose)
        yield OpenPlayers(by_key(players), backends, person, onlooker)


def batch_apis(players: OpenPlayers) -> dict[str, "BatchApi"]:
    """By player key, for the models. Raises `InputError` for one that has none."""
    from feltbench.players.models.batch.providers import BatchApi

    return {key: BatchApi(players.specs[key], backend) for key, backend in players.backends.items()}
