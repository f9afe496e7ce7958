"""These are the HTTP connections of a player whose server is called directly."""

import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from aiohttp.http_exceptions import LineTooLong

from feltbench.players.models.calling.faults import ProviderError, http_failure, unreachable
from feltbench.players.models.calling.network import CONNECT_SECONDS, IDLE_SECONDS, KEEP_ALIVE, proxy_for

MAX_BODY_BYTES = 16 * 2**20

_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.NonHttpUrlClientError,
    ValueError,  # The address or a header cannot be encoded.
)


def _probing_socket(address: tuple[Any, ...]) -> socket.socket:
    opened = socket.socket(*address[:3])
    for option in KEEP_ALIVE:
        opened.setsockopt(*option)
    return opened


class Connection:
    """There is no cap on connections and no read timeout, since the runner sets both. Redirects are not followed."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url = url
        self._headers = headers
        self._session: aiohttp.ClientSession | None = None

    def _open(self) -> aiohttp.ClientSession:
        tls: Any = True
        if self._url.startswith("https:"):
            # It trusts what the system does, as the providers' SDKs do. Python's default finds nothing on some Macs.
            from httpx2 import create_ssl_context

            tls = create_ssl_context()
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, ssl=tls, keepalive_timeout=IDLE_SECONDS, socket_factory=_probing_socket
            ),
            timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            # aiohttp's own lookup runs for each request, and would also send logins from .netrc.
            proxy=proxy_for(self._url),
            read_bufsize=MAX_BODY_BYTES // 2,  # A line may be twice this long.
        )

    @asynccontextmanager
    async def post(self, data: bytes) -> AsyncIterator[aiohttp.ClientResponse]:
        """Give a successful response, to be read within the block, or raise `ProviderError`."""
        if self._session is None:
            self._session = self._open()
        posting = self._session.post(self._url, data=data, headers=self._headers, allow_redirects=False)
        try:
            async with posting as response:
                if response.status >= 300:
                    raise http_failure(response.status, await text_of(response), response.headers)
                yield response
        except _NEVER_SENT as error:
            by_proxy = isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError)
            raise unreachable(error, by_proxy) from None
        except (aiohttp.ClientError, LineTooLong, OSError) as error:
            cut = isinstance(error, aiohttp.ClientPayloadError)
            raise ProviderError(
                "broken_reply", "the response was cut short" if cut else str(error), dropped=True
            ) from None

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()


async def text_of(response: aiohttp.ClientResponse) -> str:
    """Return the whole body."""
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise ProviderError("broken_reply", f"the response is over {MAX_BODY_BYTES:,} bytes")
    return body.decode("utf-8-sig", errors="replace")


async def events_of(response: aiohttp.ClientResponse) -> AsyncIterator[str]:
    """Yield the data of each server-sent event, which these servers write on one line."""
    async for line in response.content:
        field, _, data = line.decode("utf-8-sig", errors="replace").partition(":")
        if field == "data" and data.strip():
            yield data.strip()
        elif field == "error":  # llama.cpp's way.
            yield f'{{"error": {data}}}'
