"""This sets up a provider in Pydantic AI, with an HTTP client whose hooks see each call leave and return."""

import inspect
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.providers import Provider, infer_provider_class

from feltbench.players.models.calling.call import Call, WireFormat
from feltbench.players.models.calling.faults import ProviderError, body_failure, http_failure
from feltbench.players.models.calling.network import CONNECT_SECONDS, IDLE_SECONDS, KEEP_ALIVE, proxy_for
from feltbench.players.models.keys import Access, find_key, require_key
from feltbench.players.spec import PlayerSpec

_KEYLESS = ("ollama", "vllm", "litellm")
_ADDRESS_ARGUMENTS = ("base_url", "api_base", "azure_endpoint")
_ANSWER_FIELDS = ("choices", "output", "content", "candidates")
_CALL_HEADER = "x-feltbench-call"
# The runner has the one timeout. Google's SDK takes None for its default of ten minutes.
_TIMEOUT = httpx2.Timeout(10**6, connect=CONNECT_SECONDS)
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=IDLE_SECONDS)


class NotStreamed(ProviderError):
    """A stream was asked for, and a whole response came."""


def provider_access(player: PlayerSpec, name: str) -> Access:
    """Return the key in the player's own variable, or else in the provider's usual one."""
    if player.settings.key_env:
        return require_key([player.settings.key_env], player.name)
    usual = "AZURE_OPENAI_API_KEY" if name.startswith("azure") else f"{name.upper()}_API_KEY"
    variables = infer_provider_class(name).credential_env_vars or [usual]
    return find_key(variables) if name in _KEYLESS else require_key(variables, player.name)


def wire_format_at(path: str) -> WireFormat:
    return "chat" if path.endswith("/chat/completions") else "responses" if path.endswith("/responses") else "other"


class HostedClient:
    """It holds one player's provider and connections."""

    def __init__(self, name: str, url: str | None, access: Access) -> None:
        self._calls: dict[str, Call] = {}
        self._headers = access.headers
        proxy = proxy_for(url or "https://provider")
        self._http = httpx2.AsyncClient(
            # With no address of the user's, it is the library's, and the client finds the proxy for it.
            transport=None
            if proxy and not url
            else httpx2.AsyncHTTPTransport(limits=_LIMITS, proxy=proxy, socket_options=KEEP_ALIVE),
            limits=_LIMITS,
            timeout=_TIMEOUT,
            follow_redirects=True,  # For the files of a batch. A call is never redirected.
            event_hooks={"request": [self._leaving], "response": [self._returning]},
        )
        self.provider = _provider(name, url, access, self._http)

    @contextmanager
    def watching(self, call: Call) -> Iterator[dict[str, str]]:
        """Give the header by which the hooks know this call's request. It goes no further than them."""
        name = secrets.token_hex(8)
        self._calls[name] = call
        try:
            yield {_CALL_HEADER: name}
        finally:
            del self._calls[name]

    async def _leaving(self, request: httpx2.Request) -> None:
        request.headers.update(self._headers)
        # Google's SDK passes the timeout on to the server, and lets it apply to connecting too.
        request.headers.pop("x-server-timeout", None)
        request.extensions = {**request.extensions, "timeout": _TIMEOUT.as_dict()}
        if call := self._calls.get(request.headers.pop(_CALL_HEADER, "")):
            data = call.outgoing(wire_format_at(request.url.path), json.loads(request.content))
            request.stream, request.headers["content-length"] = httpx2.ByteStream(data), str(len(data))
            request.extensions["call"] = call

    async def _returning(self, response: httpx2.Response) -> None:
        """Gateways send redirects, and errors with status 200, which the SDKs take for empty replies."""
        if response.is_redirect and "call" in response.request.extensions:
            raise http_failure(response.status_code, "", response.headers)
        call: Call | None = response.request.extensions.get("call")
        if not call or not response.is_success or "event-stream" in response.headers.get("content-type", ""):
            return
        with suppress(ValueError, RecursionError):
            if isinstance(body := json.loads(await response.aread()), dict):
                if body.get("error"):
                    raise body_failure(body)
                if call.settings.stream and any(map(body.get, _ANSWER_FIELDS)):
                    raise NotStreamed("broken_reply", "a stream was asked for, and none came")

    async def aclose(self) -> None:
        await self._http.aclose()


def _provider(name: str, url: str | None, access: Access, http: httpx2.AsyncClient) -> Provider[Any]:
    provider_class = infer_provider_class(name)
    # With no key at all, OpenAI's SDK would take OPENAI_API_KEY to any server.
    arguments: dict[str, Any] = {"api_key": access.key or "none", "http_client": http}
    takes = inspect.signature(provider_class).parameters
    address = next((argument for argument in _ADDRESS_ARGUMENTS if argument in takes), None)
    if url and address:
        arguments[address] = _azure_address(url) if address == "azure_endpoint" else url
    provider = provider_class(**arguments)
    if url and not address:
        provider.client.base_url = url
    if hasattr(provider.client, "max_retries"):
        provider.client.max_retries = 0
    if name == "anthropic" and access.headers:
        # The library reads the API's version from the client, to know which settings it takes.
        arguments = {"anthropic_client": provider.client.with_options(default_headers=access.headers)}
        return provider_class(**arguments)
    return provider


def _azure_address(url: str) -> str:
    """The address that Azure's portal shows needs either an API version or the path of the API that has none."""
    is_whole = url.endswith("/v1") or (urlsplit(url).hostname or "").endswith(".models.ai.azure.com")
    return url if is_whole or os.environ.get("OPENAI_API_VERSION") else f"{url.removesuffix('/openai')}/openai/v1"
