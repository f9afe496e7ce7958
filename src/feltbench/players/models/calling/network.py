"""Every connection to a model has these settings, whichever HTTP client makes it."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

CONNECT_SECONDS = 10
IDLE_SECONDS = 4
"""Common servers close an idle connection after 5 seconds, and a request sent at that moment would be lost."""

_PROBE_SECONDS = 60
_PROBE_OPTION = getattr(socket, "TCP_KEEPIDLE", None) or getattr(socket, "TCP_KEEPALIVE", None)

KEEP_ALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
"""These options send probes, since routers soon forget a silent connection, and a model may think for an hour."""
KEEP_ALIVE += [(socket.IPPROTO_TCP, _PROBE_OPTION, _PROBE_SECONDS)] if _PROBE_OPTION else []


def proxy_for(url: str) -> str | None:
    """Return the proxy that the environment names for this address. Loopback never has one."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    with suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return None
    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
