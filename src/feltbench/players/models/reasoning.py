"""This module says whether a model thinks before it answers, and how much room its reply gets."""

import re
from collections.abc import Mapping
from typing import Any

from feltbench.players.models.providers import COMPATIBLE, is_usable, provider_of
from feltbench.players.spec import PlayerSpec

REPLY_LIMIT = 64_000
HIGHEST_EFFORTS_REPLY_LIMIT = 128_000
LEAST_DEFAULT_LIMIT = 4_096
"""A provider or a small budget may lower the default limit as far as this."""
THINKING_ALLOWANCE = 128_000
"""A call may spend this much on thinking where the provider's limit covers only the answer."""

_THINKS = re.compile(
    r"\b(?:o[134]|r1|qwq|qwen-?3|think(?:ing)?|reason(?:er|ing)|magistral|minimax-m\d"
    r"|gpt-(?:oss|5(?!\.[1-4]\b)|[6-9])|grok-(?:3-mini|code|build|[4-9])|glm-?(?:4\.[5-9]|[5-9])"
    r"|gemini-(?:2\.5|[3-9]|pro-latest|flash-latest)|kimi-k(?:2\.[5-9]|[3-9])|deepseek-(?:flash|v[4-9])"
    r"|claude-(?:fable|mythos|(?:opus|sonnet|haiku)-[5-9]))(?![a-z])"
)
_ANSWERS_AT_ONCE = re.compile(
    r"non-(?:reasoning|thinking)|instruct|coder|flash-lite|gpt-[\d.]+-chat|qwen-?3-max(?!-th)"
)
_CANNOT_STOP = re.compile(
    r"\b(?:o[134]|r1|qwq|thinking|reasoner|magistral|minimax-m\d|gpt-oss|gpt-5(?![.\d])|gemini-[\d.]+-pro"
    r"|gemini-[3-9]|grok-(?:3-mini|code|4(?![.\d])))(?![a-z])"
)


def _named_as_thinker(name: str) -> bool:
    name = name.lower().replace("_", "-")
    return bool(_THINKS.search(name)) and not _ANSWERS_AT_ONCE.search(name)


def _profile(player: PlayerSpec) -> Mapping[str, Any]:
    """Return what Pydantic AI knows of the model, where it makes the call."""
    provider = provider_of(player)
    if provider is None or provider in COMPATIBLE or not is_usable(provider):
        return {}
    from pydantic_ai.providers import infer_provider_class

    return infer_provider_class(provider).model_profile(player.source.partition(":")[2]) or {}


def _thinks_by_default(player: PlayerSpec) -> bool:
    if _named_as_thinker(player.source):
        return True
    if player.url or player.kind != "model":
        return False
    if provider_of(player) is None:
        from feltbench.players.models.llm_catalogue import declares_reasoning, seller_of

        return _named_as_thinker(seller_of(player.source).model) or declares_reasoning(player.source)
    profile = _profile(player)
    return bool(profile.get("thinking_always_enabled") or profile.get("thinking_enabled_by_default"))


def _cannot_stop_thinking(player: PlayerSpec) -> bool:
    name = player.source.lower().replace("_", "-")
    by_name = _CANNOT_STOP.search(name) and _named_as_thinker(name)
    return bool(by_name or (player.kind == "model" and _profile(player).get("thinking_always_enabled")))


def is_reasoning(player: PlayerSpec) -> bool:
    """Return whether the model will think with these settings. It needs no key."""
    settings = player.settings
    if settings.reasoning is not None:
        return settings.reasoning
    if settings.reasoning_effort is not None:
        return settings.reasoning_effort != "none" or _cannot_stop_thinking(player)
    return _thinks_by_default(player)


def reply_limit(player: PlayerSpec) -> int:
    """Return the limit on output tokens that requests will carry. It never depends on the model's name."""
    settings = player.settings
    default = HIGHEST_EFFORTS_REPLY_LIMIT if settings.reasoning_effort in ("xhigh", "max") else REPLY_LIMIT
    return settings.max_tokens or min(default, player.affordable_limit or default)


def thinking_beyond_limit(player: PlayerSpec, host: str) -> int:
    """xAI and Alibaba bill for thinking on top of the reply limit."""
    name = player.source.lower()
    on_top = re.search(r"grok|^xai:|^alibaba:", name) or host.endswith((".x.ai", ".aliyuncs.com"))
    switched_on = (player.settings.extra_body or {}).get("enable_thinking")
    return THINKING_ALLOWANCE if on_top and (switched_on or is_reasoning(player) or _named_as_thinker(name)) else 0
