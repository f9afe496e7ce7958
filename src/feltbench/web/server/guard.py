"""The server answers only pages that it served itself, and the table answers only those that have the token."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from feltbench.report.rendering import POLICY

HOST = "127.0.0.1"
TABLE_PATH = "/table"

_DEFAULT_PORT = 80
_ON_EVERY_RESPONSE = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    # Without this, any site could load a replay through a script tag of its own.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        names = (HOST, "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == _DEFAULT_PORT else ())
        self._authorization = f"Bearer {token}".encode()

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # Another name that leads here is how a hostile site would get round the browser's same-origin rule.
        if host not in self._hosts:
            return 403, f"This server answers only at {HOST}."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "This server answers only its own pages."
        if scope["path"].startswith(TABLE_PATH) or scope["method"] not in ("GET", "HEAD"):
            given = headers.get("authorization", "").encode()
            if not secrets.compare_digest(given, self._authorization):
                return 401, "To play, open the whole address that feltbench serve printed, with its token."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ON_EVERY_RESPONSE)
            await send(message)

        refusal = self._refusal(scope)
        answer = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send_marked)
