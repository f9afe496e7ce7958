"""These names may stand before the colon in `provider:model`."""

import os
from typing import NamedTuple

from feltbench.core.errors import InputError, brief, unknown_name
from feltbench.players.spec import PlayerSettings, PlayerSpec


class Endpoint(NamedTuple):
    url: str
    key_variable: str


COMPATIBLE = {
    "xai": Endpoint("https://api.x.ai/v1", "XAI_API_KEY"),
    "groq": Endpoint("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "cohere": Endpoint("https://api.cohere.ai/compatibility/v1", "CO_API_KEY"),
    "huggingface": Endpoint("https://router.huggingface.co/v1", "HF_TOKEN"),
}
"""Pydantic AI needs one more SDK for each of these, so they are reached at their OpenAI-compatible addresses."""

_COMMON = (
    *("openai", "openai-chat", "anthropic", "google", "mistral", "deepseek", "openrouter", "ollama", "vllm", "azure"),
    *("moonshotai", "alibaba", "zai", "together", "fireworks", "cerebras", *COMPATIBLE),
)
_OTHER_NAMES = {
    "claude": "anthropic",
    "gemini": "google",
    "google-gla": "google",
    "grok": "xai",
    "x-ai": "xai",
    "kimi": "moonshotai",
    "qwen": "alibaba",
    "dashscope": "alibaba",
    "glm": "zai",
    "zhipu": "zai",
}
_ADDRESS_VARIABLES = {"google": "GOOGLE_GEMINI_BASE_URL", "azure": "AZURE_OPENAI_ENDPOINT"}
# These look for a login in files and at cloud metadata addresses, or do not chat over plain HTTP.
_UNUSABLE = (
    *("bedrock", "google-cloud", "google-interactions", "openai-codex", "openai-chatgpt", "gateway/", "cloudflare"),
    *("snowflake", "github", "elevenlabs", "sentence-transformers", "voyageai", "typesafe", "system-one"),
)


def is_usable(provider: str) -> bool:
    return not provider.startswith(_UNUSABLE) and not provider.endswith("-decisions")


def provider_of(player: PlayerSpec) -> str | None:
    """Return None for `MODEL@URL`, and for a name of `llm`'s, which may have a colon too."""
    prefix, colon, _ = player.source.partition(":")
    prefix = prefix.lower()
    if player.url or not colon:
        return None
    if prefix in _COMMON or (prefix.startswith(_UNUSABLE) and "/" not in prefix.removeprefix("gateway/")):
        return prefix
    from pydantic_ai.providers import infer_provider_class

    try:
        infer_provider_class(prefix)
    except ValueError:
        return None
    return prefix


def model_at(player: PlayerSpec, provider: str) -> str:
    """Return what follows the colon."""
    if not (model := player.source.partition(":")[2].strip()):
        raise InputError(f"{player.name} names no model. Write it as {provider}:MODEL.")
    return model


def base_url(player: PlayerSpec, provider: str) -> str | None:
    """Return the address that the player or the environment gives. None means the provider's own."""
    if player.settings.base_url:
        return player.settings.base_url
    company = provider.partition("-")[0]
    variable = _ADDRESS_VARIABLES.get(company, f"{company.upper()}_BASE_URL")
    try:
        url = PlayerSettings.read({"base_url": os.environ.get(variable)}).base_url
    except InputError as error:
        raise InputError(f"{variable} cannot be used. {error}") from None
    if company == "ollama":
        return (url or "http://localhost:11434").removesuffix("/v1") + "/v1"
    if not url and company in ("azure", "vllm", "litellm"):
        raise InputError(f"{player.name} needs its server's address. Set {variable}, or base_url in a config file.")
    return url or None


def unknown_provider(prefix: str) -> InputError:
    meant = _OTHER_NAMES.get(prefix.lower())
    known = f"Unknown provider {brief(prefix)}. Did you mean {meant!r}?" if meant else None
    return InputError(f"{known or unknown_name('provider', prefix, _COMMON)} For any other server, write MODEL@URL.")
