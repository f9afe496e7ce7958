"""A reply limit that we chose never lowers a score: what it cuts off waits until the user chooses a limit."""

from collections.abc import Iterable

from feltbench.core.calls import DEFAULT_LIMIT, Reply
from feltbench.core.errors import Paused
from feltbench.players.models import reply_limit
from feltbench.players.spec import PlayerSpec

# Providers' counts of a reply's tokens can fall a little short of the limit that ended it.
_NEARLY_ALL = 0.9


def raised_limits(players: Iterable[PlayerSpec]) -> dict[str, int]:
    """Return the limit of each player that continues one with the default limit, by its key."""
    return {player.key: reply_limit(player) for player in players if player.raises_default_limit}


def _filled_limit(reply: Reply) -> bool:
    """A reply that ends well short of the limit has filled its server's context instead."""
    return reply.usage is None or reply.usage.output >= _NEARLY_ALL * reply.sent[DEFAULT_LIMIT]


def is_excused(reply: Reply, is_last_try: bool) -> bool:
    """Return whether a reply was cut off through no choice of the user's. If a server cut it, it gets its retries."""
    return DEFAULT_LIMIT in reply.sent and (is_last_try or _filled_limit(reply))


def wait_for_higher_limit(player: PlayerSpec, reply: Reply, is_resuming: bool) -> None:
    """Raise `Paused` after an excused reply, unless there may be more room for it now."""
    if player.settings.max_tokens is not None:
        return
    limit = reply.sent.get(DEFAULT_LIMIT, 0)
    if is_resuming and not (limit and _filled_limit(reply) and limit >= reply_limit(player)):
        return
    if _filled_limit(reply):
        cause = f"at the default limit of {limit:,} tokens"
        remedy = f"Run again with --max-tokens {2 * max(limit, reply_limit(player))} to ask for those answers alone"
    else:
        cause, remedy = "by its server, short of the reply limit", "Give the server a longer context, and run again"
    raise Paused(
        f"{player.name}: replies were cut off {cause}, and are not scored. {remedy}. "
        f"With any --max-tokens of {limit} or more, a reply that is still cut off counts against the model."
    )
