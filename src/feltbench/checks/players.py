"""One cheap call to each model, to learn what works before a run is paid for."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from feltbench.core.errors import InputError
from feltbench.core.records import Message, Reply
from feltbench.core.replies import NoMove, parse_reply
from feltbench.players.backend import Fault, Request
from feltbench.players.models import open_backend, pricing
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.request import call_model

_MESSAGES = (
    Message("system", "This is a connection test. Reply with one JSON object and nothing else."),
    Message("user", 'Reply with {"action": "stand"}\nValid actions: stand'),
)
_SCHEMA = {
    "type": "object",
    "properties": {"action": {"type": "string", "enum": ["stand"]}},
    "required": ["action"],
    "additionalProperties": False,
}


@dataclass(frozen=True, slots=True)
class PlayerCheck:
    player: str
    problem: str | None
    """None if it can play. Otherwise `setup` (a missing key, an unknown model) or the kind of fault, such as `auth`."""
    findings: tuple[str, ...]


def _findings(player: PlayerSpec, reply: Reply) -> tuple[str, ...]:
    found = [f"It answered in {reply.latency_ms or 0:,.0f} ms."]
    try:
        parse_reply(reply)
        found.append("The reply was usable JSON.")
    except NoMove as error:
        remedy = "raise --max-tokens" if error.failure in ("truncated", "empty") else "try --structured"
        found.append(f"The reply was {error.failure}; {remedy}.")
    if reply.thinking:
        found.append("It returns its thinking text.")
    if adjusted := reply.sent.get("adjusted"):
        found.append(adjusted)
    price = pricing(player)
    if reply.usage is None:
        found.append("It reports no token counts, so its cost will be unknown.")
    else:
        cost = f"costing ${price.cost(reply.usage):.6f}" if price else "at an unknown price (give --price)"
        found.append(f"It used {reply.usage.input:,} tokens in and {reply.usage.output:,} out, {cost}.")
    return tuple(found)


async def _check(player: PlayerSpec) -> PlayerCheck:
    if player.kind != "model":
        return PlayerCheck(player.name, None, ("It is no model, so there is nothing to call.",))
    try:
        backend = open_backend(player)
    except InputError as error:
        return PlayerCheck(player.name, "setup", (str(error),))
    try:
        reply = await call_model(player, backend, Request(_MESSAGES, _SCHEMA if player.settings.structured else None))
    except Fault as fault:
        return PlayerCheck(player.name, fault.kind, (str(fault),))
    finally:
        await backend.aclose()
    return PlayerCheck(player.name, None, _findings(player, reply))


async def check_each(players: Sequence[PlayerSpec]) -> list[PlayerCheck]:
    if not players:
        raise InputError("Name at least one player with -p.")
    return await asyncio.gather(*map(_check, players))
