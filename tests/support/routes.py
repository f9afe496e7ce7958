"""Players on each route to a model, all pointed at one stand-in server."""

import asyncio
import os
from pathlib import Path

import pytest
import yaml

from feltbench.core.calls import Message
from feltbench.players.backend import Fault, Request
from feltbench.players.models import open_backend
from feltbench.players.spec import parse_player

KEY = "sk-test-4f9a1c07be2d48e6a3b5"
MESSAGES = (
    Message("system", "You play cards. <rules> & so on."),
    Message("user", "You hold 10♠ 6♥.\nValid actions: hit, stand"),
    Message("assistant", "Hmm."),
    Message("user", "That was not accepted.\nValid actions: hit, stand"),
)
SCHEMA = {
    "type": "object",
    "properties": {
        "reasoning": {"type": "string", "maxLength": 600},
        "action": {"type": "string", "enum": ["hit", "stand"]},
        "amount": {"anyOf": [{"type": "integer", "minimum": 5, "maximum": 500}, {"type": "null"}]},
    },
    "required": ["reasoning", "action", "amount"],
    "additionalProperties": False,
}
ROUTES = (
    "url",
    "llm-chat",
    "llm-responses",
    "openai:gpt-4o",
    "openai-chat:gpt-4o",
    "anthropic:claude-haiku-4-5",
    "google:gemini-3.5-flash-lite",
    "mistral:mistral-small-latest",
    "openrouter:z-ai/glm-4.7",
)
"""One for each pairing of a library and a wire format."""
_QUICK = ("url", "openai:gpt-4o", "anthropic:claude-haiku-4-5")
QUICK_AND_SLOW_ROUTES = [pytest.param(route, marks=[] if route in _QUICK else pytest.mark.slow) for route in ROUTES]


def player_at(url, route, **settings):
    """`url` ends in /v1. The key is read from PLAYER_KEY, and llm's files from LLM_USER_PATH."""
    settings = {"key_env": "PLAYER_KEY", **settings}
    if route == "url":
        return parse_player(f"model@{url}", settings)
    if route.startswith("llm-"):
        model = {"model_id": "local", "model_name": "model", "api_base": url, "responses": route == "llm-responses"}
        Path(os.environ["LLM_USER_PATH"], "extra-openai-models.yaml").write_text(yaml.safe_dump([model]), "utf-8")
        return parse_player("local", settings)
    adds_version = route.startswith(("anthropic", "google", "mistral"))
    return parse_player(route, {"base_url": url.removesuffix("/v1") if adds_version else url, **settings})


def using(player, work):
    """Run `work(backend)` with the player's back end open."""

    async def run():
        backend = open_backend(player)
        try:
            return await work(backend)
        finally:
            await backend.aclose()

    return asyncio.run(run())


async def outcome(backend, schema=None):
    """The reply, or the fault."""
    try:
        return await backend.complete(Request(MESSAGES, schema))
    except Fault as fault:
        return fault


def ask(player, times=1, schema=None):
    """The outcome of one call, or a list of those of several made in turn."""

    async def work(backend):
        return [await outcome(backend, schema) for _ in range(times)]

    outcomes = using(player, work)
    return outcomes if times > 1 else outcomes[0]
