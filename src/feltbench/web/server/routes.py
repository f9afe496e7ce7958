"""These are the server's addresses. Those under /table need the token, and the rest are the report."""

import json
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from feltbench.core.errors import FeltbenchError
from feltbench.core.options import explain
from feltbench.core.text import printable
from feltbench.players.threads import in_daemon_thread
from feltbench.report.addresses import INDEX
from feltbench.web.host import Host, OutOfTurn
from feltbench.web.live_report import LiveReport
from feltbench.web.lobby import ExamChoice, GameChoice, Lobby, MatchChoice, ReviewChoice, SeatChoice
from feltbench.web.server.guard import TABLE_PATH
from feltbench.web.table.sitting import Sitting

MAX_BODY_BYTES = 64 * 1024

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

_FormT = TypeVar("_FormT", bound=BaseModel)
_Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


class _Stamped(BaseModel):
    stamp: int
    """This is the stamp of the state that the page showed, so that nothing is answered twice or unseen."""


class _Answer(_Stamped):
    move: dict[str, Any]


def _json(data: Any, status: int = 200) -> Response:
    return Response(json.dumps(data, separators=(",", ":")), status, media_type="application/json")


def _explained(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": printable(error.detail)}, error.status_code)
    return _json({"error": printable(str(error))}, 409 if isinstance(error, OutOfTurn) else 400)


async def _read(request: Request, form: type[_FormT]) -> _FormT:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may hold at most {MAX_BODY_BYTES:,} bytes.")
    try:
        return form.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(400, f"Bad {'.'.join(map(str, first['loc'])) or 'request'}: {explain(first)}.") from None


def application(report: LiveReport, lobby: Lobby, table: Host) -> Starlette:
    async def file(request: Request) -> Response:
        path = request.path_params["path"] or INDEX
        text = await report.file(path)
        if text is None:
            raise HTTPException(404, "The report has no such page.")
        return Response(text, media_type=_MEDIA_TYPES[PurePosixPath(path).suffix])

    async def version(_: Request) -> Response:
        return _json({"version": await report.version()})

    async def offer(_: Request) -> Response:
        return _json(await in_daemon_thread(lobby.offer))

    async def seats(request: Request) -> Response:
        return _json(lobby.seats(await _read(request, GameChoice)))

    async def state(request: Request) -> Response:
        await table.change_from(request.query_params.get("after"))
        return _json(table.state())

    def seating(form: type[_FormT], sitting_for: Callable[[_FormT], Sitting]) -> _Endpoint:
        async def sit(request: Request) -> Response:
            chosen = await _read(request, form)
            sitting = await in_daemon_thread(lambda: sitting_for(chosen))
            await table.sit(sitting)
            lobby.remember(sitting)
            return _json({})

        return sit

    async def go_on(request: Request) -> Response:
        table.go_on((await _read(request, _Stamped)).stamp)
        return _json({})

    async def move(request: Request) -> Response:
        answer = await _read(request, _Answer)
        table.play(answer.stamp, answer.move)
        return _json({})

    async def resume(_: Request) -> Response:
        lobby.remember(await table.resume())
        return _json({})

    async def leave(_: Request) -> Response:
        table.leave()
        return _json({})

    async def withdraw(request: Request) -> Response:
        chosen = await _read(request, MatchChoice)
        await in_daemon_thread(lambda: lobby.withdraw(chosen))
        return _json({})

    actions: dict[str, _Endpoint] = {
        "seats": seats,
        "sit": seating(SeatChoice, lobby.match),
        "continue": seating(MatchChoice, lobby.unfinished_match),
        "exam": seating(ExamChoice, lobby.exam),
        "review": seating(ReviewChoice, lobby.review),
        "move": move,
        "next": go_on,
        "resume": resume,
        "leave": leave,
        "withdraw": withdraw,
    }
    routes = [
        Route(TABLE_PATH, state),
        Route(f"{TABLE_PATH}/lobby", offer),
        *(Route(f"{TABLE_PATH}/{name}", action, methods=["POST"]) for name, action in actions.items()),
        Route("/version", version),
        Route("/{path:path}", file),
    ]
    expected = (FeltbenchError, HTTPException, ClientDisconnect)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, _explained))
