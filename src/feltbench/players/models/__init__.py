"""There are three ways of reaching a model. A provider's library is imported only when a player needs it."""

from feltbench.core.errors import InputError
from feltbench.players.backend import Backend
from feltbench.players.models.keys import Access, find_key, require_key
from feltbench.players.models.pricing.prices import Pricing, cost_of, pricing_of
from feltbench.players.models.providers import COMPATIBLE, base_url, is_usable, model_at, provider_of
from feltbench.players.models.reasoning import is_reasoning, reply_limit
from feltbench.players.models.schema import reply_schema
from feltbench.players.spec import PlayerSpec

__all__ = ["Pricing", "cost_of", "is_reasoning", "open_backend", "pricing_of", "reply_limit", "reply_schema"]


def open_backend(player: PlayerSpec) -> Backend:
    """Get ready to call a player's model, without calling it. Raises `InputError` for a bad name or a missing key."""
    provider = provider_of(player)
    if provider is not None:
        return _open_provider(player, provider)
    if player.settings.base_url:
        raise InputError(f"{player.name}: base_url is for a provider:model. Write a server's model as MODEL@URL.")
    if player.url:
        variable = player.settings.key_env
        access = require_key([variable], player.name) if variable else find_key(())
        return _compatible(player, player.source, player.url, access, streams=False)
    return _open_llm_model(player)


def _compatible(player: PlayerSpec, model: str, url: str, access: Access, *, streams: bool) -> Backend:
    from feltbench.players.models.compatible.backend import CompatibleBackend

    return CompatibleBackend(player, model, url, access, streams=streams)


def _open_provider(player: PlayerSpec, provider: str) -> Backend:
    model = model_at(player, provider)
    if not is_usable(provider):
        raise InputError(
            f"{provider} needs more than an address and an API key, so it cannot be a provider here. "
            "Write its OpenAI-compatible address as MODEL@URL, or use its llm plugin."
        )
    if endpoint := COMPATIBLE.get(provider):
        access = require_key([player.settings.key_env or endpoint.key_variable], player.name)
        return _compatible(player, model, base_url(player, provider) or endpoint.url, access, streams=True)
    from feltbench.players.models.hosted.backend import HostedBackend
    from feltbench.players.models.hosted.client import provider_access

    access = provider_access(player, provider)
    return HostedBackend(player, f"{provider}:{model}", base_url(player, provider), access, streams=True)


def _open_llm_model(player: PlayerSpec) -> Backend:
    """For OpenAI's formats, `llm` gives the address and the key, and the call goes by one of the other two routes.

    Its own client would be built anew for each call, retry unasked, and pass a stream that was cut as a whole one.
    """
    from feltbench.players.models.llm_catalogue import access_to, find_model, openai_endpoint

    model = find_model(player.source)
    access, endpoint = access_to(model, player), openai_endpoint(model)
    if endpoint is None:
        from feltbench.players.models.llm.plugin import PluginBackend

        return PluginBackend(player, model, access)
    if endpoint.url and endpoint.provider == "openai-chat":
        return _compatible(player, endpoint.model, endpoint.url, access, streams=False)
    from feltbench.players.models.hosted.backend import HostedBackend

    name, url = f"{endpoint.provider}:{endpoint.model}", endpoint.url or base_url(player, "openai")
    return HostedBackend(player, name, url, access, streams=model.can_stream and not endpoint.url)
