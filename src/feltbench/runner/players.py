"""The games and players of a run, ready to play in this process."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.players.backend import Backend
from feltbench.players.models import open_backend
from feltbench.players.person import Onlooker, Person
from feltbench.players.spec import PlayerSpec


def by_key(players: Sequence[PlayerSpec]) -> dict[str, PlayerSpec]:
    return {player.entrant().key: player for player in players}


@dataclass(frozen=True)
class OpenPlayers:
    games: Sequence[AnyGame]
    players: dict[str, PlayerSpec]
    backends: dict[str, Backend]
    person: Person | None
    onlooker: Onlooker | None

    def game_of(self, spec: MatchSpec) -> AnyGame:
        named = (game for game in self.games if game.name == spec.game)
        return next(game for game in named if game.options == game.options_type.model_validate(spec.options))


@asynccontextmanager
async def open_players(
    games: Sequence[AnyGame],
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
        if backends:
            for game in games:
                game.scoring.prepare()
        yield OpenPlayers(games, by_key(players), backends, person, onlooker)
