"""This module decides which players' calls go in batches, and gives each of them a queue."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from feltbench.players.backend import Backend
from feltbench.players.models import open_backend
from feltbench.players.models.batch.base import BatchProvider
from feltbench.players.spec import PlayerSpec
from feltbench.runner.batches.coordinator import BatchCoordinator
from feltbench.runner.batches.queue import BatchQueue
from feltbench.runner.batches.room import QueueRoom
from feltbench.runner.batches.sheet import Sheet
from feltbench.runner.progress import Reporter
from feltbench.store.journal import Journal


def goes_in_batches(player: PlayerSpec, batch: bool) -> bool:
    """Return whether a player's calls go in batches. `batch` is the run's setting, which a sheet does not need."""
    return player.kind == "sheet" or (batch and player.kind == "model")


def hosted_providers(players: Sequence[PlayerSpec], stack: AsyncExitStack) -> dict[str, BatchProvider]:
    """Open the batch API of each model, by player key. Raise `InputError` for a model that has none."""
    providers: dict[str, BatchProvider] = {}
    for player in (player for player in players if player.kind == "model"):
        from feltbench.players.models.batch.hosted import HostedBatches

        backend = open_backend(player)
        stack.push_async_callback(backend.aclose)
        providers[player.key] = HostedBatches(player, backend)
    return providers


def open_queues(
    players: Mapping[str, PlayerSpec],
    hosted: Mapping[str, BatchProvider],
    journal: Journal,
    coordinator: BatchCoordinator,
    reporter: Reporter,
    stack: AsyncExitStack,
) -> dict[str, Backend]:
    """Return the back end of each of the coordinator's players, by key."""
    rooms: dict[str, QueueRoom] = defaultdict(QueueRoom)
    queues: dict[str, Backend] = {}
    for key in coordinator.players:
        player = players[key]
        provider = hosted.get(key) or Sheet(player, journal)
        queues[key] = BatchQueue(key, player, provider, rooms[player.source], journal, coordinator, reporter.inform)
        stack.push_async_callback(queues[key].aclose)
    return queues
