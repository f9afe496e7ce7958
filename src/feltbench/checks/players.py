"""This check asks each model a real game's prompt, to learn before a run is paid for whether it would fail."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from feltbench.analysis.boards.labels import labels_of
from feltbench.checks.sample_play import turns_of
from feltbench.config.prompting import check_prompts
from feltbench.core.calls import Message, Rejection, Reply
from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame
from feltbench.match.prompts import Prompt, asked_again, first_prompt
from feltbench.match.replies.stated import NoMove, stated_in
from feltbench.players.backend import Backend, Fault
from feltbench.players.models import cost_of, pricing_of, reply_limit
from feltbench.players.models.pricing.prices import listed_seller
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.asking import Unrecorded, ask
from feltbench.runner.calls.ledger import price_list
from feltbench.runner.calls.waiting import WaitNotices
from feltbench.runner.calls.warnings import diagnosis
from feltbench.runner.players import backend_for
from feltbench.runner.progress import Reporter

_SAMPLED_TURNS = 40
_MOST_PADDING = 4_096
_PADDING_WORD = "and "  # One token, to any tokenizer.
_MOST_CHARACTERS_PER_TOKEN = 6
_SMALLEST_CONTEXT = 1_024
"""A count below this is no context's size: the server does not really count."""


@dataclass(frozen=True, slots=True)
class PlayerCheck:
    """This says whether one player can play, and what was learned of it."""

    player: str
    problem: str | None
    """This is None if it can play. Otherwise it is `setup` (as for a missing key), a kind of fault such as `auth`,
    a kind of unusable reply such as `refused`, or `drops_input`."""
    findings: tuple[str, ...]


def _size(prompt: Prompt) -> int:
    return sum(len(message.text) for message in prompt.messages)


def _longest_prompt(games: Sequence[AnyGame]) -> Prompt:
    def prompts(game: AnyGame) -> Iterator[Prompt]:
        bot = next(iter(game.bots))
        return (match.prompt for match in islice(turns_of(game, 0, bot, bot), _SAMPLED_TURNS))

    return max((prompt for game in games for prompt in prompts(game)), key=_size)


def _padded(prompt: Prompt, tokens: int) -> Prompt:
    """Return the prompt, made as long as it and a reply would be together."""
    system, request = prompt.messages
    padding = f"(A test of length. Skip this line: {_PADDING_WORD * tokens})"
    return replace(prompt, messages=(system, Message("user", f"{padding}\n\n{request.text}"))) if tokens else prompt


def _rejection(reply: Reply) -> Rejection | None:
    """Return why a reply is unusable. An illegal move does not count, since that is bad play and not a bad set-up."""
    try:
        stated_in(reply)
    except NoMove as error:
        return Rejection(error.failure, error.failure, str(error))
    return None


def _findings(player: PlayerSpec, reply: Reply) -> Iterator[str]:
    if reply.served_model:
        yield f"It is served by {reply.served_model}."
    if reply.thinking and reply.text:
        yield "It returns its thinking text."
    if adjusted := reply.sent.get("adjusted"):
        yield adjusted
    if reply.usage is None and reply.billed_usd is not None:
        yield f"It cost ${reply.billed_usd:.6f}."
    elif reply.usage is None:
        yield "It reports no token counts, so its cost will be unknown, and input that it drops would go unseen."
    else:
        dollars = cost_of(pricing_of(player), reply)
        cost = "at an unknown price (give --price)" if dollars is None else f"costing ${dollars:.6f}"
        yield f"It used {reply.usage.input:,} tokens in and {reply.usage.output:,} out, {cost}."


async def _ask_once(player: PlayerSpec, backend: Backend, prompt: Prompt) -> Reply:
    """A check reports the first fault, where a run would try again."""
    return await ask(player, backend, prompt, Unrecorded(player, retries=0))


async def _examine(player: PlayerSpec, backend: Backend, prompt: Prompt, found: list[str]) -> str | None:
    """Return the player's problem, if it has one, and add to what was `found`. A failed call raises `Fault`."""
    # A seller refuses a prompt that is too long. A server of the user's own may cut it and say nothing.
    padding = 0 if player.command or listed_seller(player)[0] else min(reply_limit(player), _MOST_PADDING)
    try:
        reply = await _ask_once(player, backend, _padded(prompt, padding))
    except Fault as fault:
        if not padding or fault.kind != "context_window":
            raise
        found.append("Its context cannot hold both a long prompt and a long reply, so replies may be cut off.")
        reply, padding = await _ask_once(player, backend, prompt), 0
    least = padding + _size(prompt) // _MOST_CHARACTERS_PER_TOKEN
    if reply.usage and _SMALLEST_CONTEXT <= reply.usage.input < least:
        found.append(
            f"The server drops input: it read {reply.usage.input:,} tokens of a prompt of over {least:,}, which is the "
            f"room that {prompt.game.title} and a reply need. Give it a longer context. For Ollama, set "
            "OLLAMA_CONTEXT_LENGTH=32768 where it starts, since a request cannot raise it."
        )
        return "drops_input"
    if reply.tool_calls:
        found += [f"It called the tool for a prompt of {prompt.game.title}.", *_findings(player, reply)]
        return None
    # A slip in the JSON is asked about again, as in a run. Any other failure lies in the set-up.
    while (rejection := _rejection(reply)) and rejection.failure == "unparsable":
        if prompt.attempt >= player.settings.retries:
            break
        prompt = asked_again(prompt, reply, rejection)
        reply = await _ask_once(player, backend, prompt)
    found.append(f"It answered a prompt of {prompt.game.title} in {reply.latency_ms or 0:,.0f} ms.")
    if rejection and (wrong := diagnosis(reply, rejection.failure)):
        why = f" ({reply.refusal.rstrip('.')})" if reply.refusal else ""
        found.append(f"The reply was {wrong.problem}{why}. {wrong.remedy}.")
    else:
        tries = f", at try {prompt.attempt + 1}. --structured may help" if prompt.attempt else ""
        found.append(f"The reply was usable JSON{tries}.")
    found += _findings(player, reply)
    return rejection.failure if rejection else None


async def _check(player: PlayerSpec, label: str, sample: Prompt, budget: float | None) -> PlayerCheck:
    if player.kind not in ("model", "command"):
        return PlayerCheck(label, None, ("It is no model or command, so there is nothing to call.",))
    try:
        price_list([player], budget)
        check_prompts(sample.game, [player])
        prompt = first_prompt(sample.game, sample.decision, sample.observation, player.entrant().settings)
        backend = backend_for(player)
    except InputError as error:
        return PlayerCheck(label, "setup", (str(error),))
    found: list[str] = []
    notices = WaitNotices(player, Reporter().warn)
    notices.call_sent()
    try:
        return PlayerCheck(label, await _examine(player, backend, prompt, found), tuple(found))
    except Fault as fault:
        return PlayerCheck(label, fault.kind, (*found, str(fault)))
    finally:
        notices.call_ended()
        await backend.aclose()


async def check_each(
    players: Sequence[PlayerSpec], games: Sequence[AnyGame], budget: float | None
) -> list[PlayerCheck]:
    """Each model is asked the longest prompt that a sample of these games gives."""
    if not players:
        raise InputError("Name at least one player with -p.")
    sample, labels = _longest_prompt(games), labels_of(player.entrant() for player in players)
    return await asyncio.gather(*(_check(player, labels[player.entrant().key], sample, budget) for player in players))
