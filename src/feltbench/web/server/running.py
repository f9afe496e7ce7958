"""This module starts and stops the server."""

import asyncio
import secrets
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from feltbench.core.errors import InputError
from feltbench.players.spec import PlayerSpec
from feltbench.web.host import Host
from feltbench.web.live_report import LiveReport
from feltbench.web.lobby import Lobby
from feltbench.web.server.guard import HOST, Guard
from feltbench.web.server.routes import application

_HIGHEST_PORT = 65535


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C belongs to whoever runs the event loop."""
        yield


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= _HIGHEST_PORT:
        raise InputError(f"A port is a number from 0 to {_HIGHEST_PORT}, not {port}.")
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = "it is reserved" if isinstance(error, PermissionError) else "it is in use"
        raise InputError(f"Cannot serve on port {port}: {reason}. Choose another, or 0 for any free one.") from None


async def serve(
    run_folder: Path,
    *,
    port: int = 0,
    players: Sequence[PlayerSpec] = (),
    budget_usd: float | None = None,
    on_ready: Callable[[str], None],
) -> None:
    """Serve until cancelled. `on_ready` gets the address to open, which holds the token that play needs."""
    table, token = Host(run_folder, budget_usd), secrets.token_urlsafe(24)
    report = LiveReport(run_folder, table.exam_under_way)
    report.check()
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        app = Guard(application(report, Lobby(table.room, players), table), port, token)
        config = uvicorn.Config(
            app,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        server = _Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            # The socket already listens, so a browser that comes at once only waits. A fragment is never sent.
            on_ready(f"http://{HOST}:{port}/#token={token}")
            await asyncio.shield(serving)
        finally:
            server.should_exit = True
            report.close()
            await table.close()
            await serving
