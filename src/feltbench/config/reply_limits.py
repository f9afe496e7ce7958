"""The default reply limit is our choice, so it gives way to a small budget, and to a user who raises it."""

from collections.abc import Sequence
from dataclasses import replace

from feltbench.players.models import pricing_of, reply_limit
from feltbench.players.models.reasoning import LEAST_DEFAULT_LIMIT
from feltbench.players.spec import PlayerSpec
from feltbench.store.cut_offs import lowest_default_limits
from feltbench.store.reader import RunReader

_SHARE_OF_BUDGET = 0.25


def within_budget(player: PlayerSpec, budget: float | None) -> PlayerSpec:
    """Each call reserves its whole limit, so a small budget could not start a call with the usual one."""
    price = pricing_of(player) if budget is not None and player.kind == "model" else None
    if budget is None or price is None or (dollars := price.worst_case(0, reply_limit(player))) <= 0:
        return player
    affordable = int(reply_limit(player) * budget * _SHARE_OF_BUDGET / dollars)
    return replace(player, affordable_limit=max(affordable, LEAST_DEFAULT_LIMIT))


def continuing(players: Sequence[PlayerSpec], reader: RunReader) -> list[PlayerSpec]:
    """Make each player whose `max_tokens` raises a stored player's default limit that same player."""
    stored, named = {entrant.key for entrant in reader.players()}, {player.key for player in players}
    lowest = lowest_default_limits(reader) if any(player.settings.max_tokens for player in players) else {}

    def continued(player: PlayerSpec) -> PlayerSpec:
        if player.kind != "model" or player.settings.max_tokens is None or player.key in stored:
            return player
        unset = player.settings.model_copy(update={"max_tokens": None})
        before = replace(player, settings=unset, affordable_limit=None)
        is_raised = player.settings.max_tokens >= lowest.get(before.key, reply_limit(before))
        return replace(player, raises_default_limit=is_raised and before.key in stored - named)

    return list(map(continued, players))
