"""The `llm` library is asked here which model a name stands for, whose it is, and where it is served."""

from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

import llm
from llm.default_plugins.openai_models import Chat, Responses

from feltbench.core.errors import InputError, unknown_name
from feltbench.players.models.keys import Access, checked_key, require_key
from feltbench.players.models.providers import unknown_provider
from feltbench.players.spec import PlayerSpec

_BUILT_IN = Chat.__module__
_NO_KEY = "No key was sent: name one with api_key_name in extra-openai-models.yaml, or with key_env."


class OpenAIEndpoint(NamedTuple):
    """`provider` names the API, as in `provider:model`. With no `url`, it is OpenAI's own."""

    provider: str
    model: str
    url: str | None


class Seller(NamedTuple):
    model: str
    name: str | None
    url: str | None


def _models() -> dict[str, llm.Model]:
    try:
        return llm.get_model_aliases()
    except Exception as error:
        # The text of a YAML error quotes the file, which may hold a key.
        line = getattr(getattr(error, "problem_mark", None), "line", None)
        cause = f"bad YAML near line {line + 1}" if line is not None else f"{type(error).__name__}: {error}"
        advice = "Check extra-openai-models.yaml and the plugins: `llm models` should run."
        raise InputError(f"llm could not load its models ({cause}). {advice}") from None


def find_model(name: str) -> llm.Model:
    models = _models()
    if name in models:
        return models[name]
    prefix, colon, _ = name.partition(":")
    if colon and not any(known.startswith(prefix + colon) for known in models):
        raise unknown_provider(prefix)
    routes = "A bare name is one that `llm models` lists. Otherwise write provider:model, MODEL@URL or bot:NAME."
    raise InputError(f"{unknown_name('model', name, models)} {routes}")


def openai_endpoint(model: llm.Model) -> OpenAIEndpoint | None:
    """Return where `llm`'s own OpenAI client would call a model, or None if the model is called some other way."""
    for base, provider in ((Chat, "openai-chat"), (Responses, "openai")):
        if isinstance(model, base) and (type(model).execute, type(model).get_client) == (base.execute, base.get_client):
            return OpenAIEndpoint(provider, model.model_name or model.model_id, model.api_base)
    return None


def access_to(model: llm.Model, player: PlayerSpec) -> Access:
    """Return the model's key and headers. Raise `InputError` if it needs a key and has none."""
    headers = getattr(model, "headers", None) or {}
    return replace(_key(model, player), headers={name: str(value) for name, value in headers.items() if value})


def _key(model: llm.Model, player: PlayerSpec) -> Access:
    if player.settings.key_env:
        return require_key([player.settings.key_env], player.name)
    alias, variable = model.needs_key, model.key_env_var
    if not alias:
        return Access(model.key, _NO_KEY)
    # Models inherit OpenAI's key and its variable, and llm would fall back on those for any server.
    api_base = getattr(model, "api_base", None)
    if api_base and urlsplit(api_base).hostname != "api.openai.com" and vars(model).get("needs_key") != "openai":
        if alias == "openai" and not model.key:
            return Access(None, _NO_KEY)
        variable = None if variable == "OPENAI_API_KEY" else variable
    remedy = f"`llm keys set {alias}`" + (f", or in the environment variable {variable}" if variable else "")
    try:
        key = model.key or llm.get_key(alias=alias, env=variable)
    except (OSError, ValueError):
        raise InputError("llm's stored keys cannot be read. Repair the file that `llm keys path` names.") from None
    if not key:
        raise InputError(f"{player.name} needs an API key. Set it with {remedy}.")
    return Access(checked_key(key, f"llm's entry {alias}"), f"Set the right key with {remedy}.")


def seller_of(name: str) -> Seller:
    model = _models().get(name)
    if model is None:
        return Seller(name, None, None)
    plugin = type(model).__module__.partition(".")[0].removeprefix("llm_")
    wire_name = getattr(model, "model_name", None) or model.model_id.removeprefix(f"{plugin}/")
    if url := getattr(model, "api_base", None) or getattr(model, "base_url", None):
        return Seller(wire_name, None, str(url))
    return Seller(wire_name, "openai" if type(model).__module__ == _BUILT_IN else plugin, None)


def declares_reasoning(name: str) -> bool:
    """Return whether extra-openai-models.yaml says `reasoning: true`. Elsewhere it means only that a model can."""
    model = _models().get(name)
    own_server = type(model).__module__ == _BUILT_IN and getattr(model, "api_base", None)
    return model is not None and bool(own_server) and "reasoning_effort" in model.Options.model_fields
