"""A stand-in for model providers, on loopback. It speaks the OpenAI, Anthropic and Google wire formats.

    with StandIn(delay=0.2) as server:
        server.inject("rate_limit", "cut_body")      # the next two calls fail
        play(f"model@{server.url}")
        assert server.peak <= 8 and len(server.calls) == 50

A responder takes a `Call` and returns reply text, an `Answer`, an `Error` or `fault(NAME)`. It may be async.
"""

import asyncio
import hashlib
import inspect
import json
import socket
import threading
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.wire import Answer, answer_body, dialect_of, error_body, messages_of

__all__ = ["FAULTS", "PASSING_FAULTS", "Answer", "Call", "Error", "StandIn", "closed_url", "fault", "legal_move"]


@dataclass
class Call:
    path: str
    headers: dict
    """With names in lower case."""
    body: dict
    dialect: str
    """chat, responses, anthropic or google."""
    fault: str | None = None
    """The name of the fault that it was answered with."""

    @property
    def messages(self):
        """(role, text) pairs, the system prompt first, whatever the dialect."""
        return messages_of(self.dialect, self.body)

    @property
    def prompt(self):
        return self.messages[-1][1]

    @property
    def key(self):
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        return bearer or self.headers.get("x-api-key") or self.headers.get("x-goog-api-key")

    @property
    def digest(self):
        """A number that depends on the messages alone."""
        return int.from_bytes(hashlib.sha256(json.dumps(self.messages).encode()).digest()[:8])


@dataclass
class Error:
    """An error in the dialect's own shape, or with `body` exactly as given. `{key}` in the message echoes the key."""

    status: int
    message: str = ""
    code: str | None = None
    param: str | None = None
    headers: dict = field(default_factory=dict)
    body: object = None


@dataclass
class _Named:
    name: str


_ERRORS = {
    "rate_limit": Error(429, "Rate limit reached for requests.", "rate_limit_exceeded", headers={"Retry-After": "0"}),
    "server": Error(500, "The server had an error."),
    "overloaded": Error(503, "Overloaded."),
    "bad_gateway": Error(502, body="<html>\n<h1>502 Bad Gateway</h1>\n</html>"),
    "error_in_200": Error(200, "The upstream provider failed."),
    "not_json": Error(200, body="<html>Welcome</html>"),
    "auth": Error(401, "Incorrect API key provided: {key}.", "invalid_api_key"),
    "quota": Error(429, "You exceeded your current quota, please check your plan.", "insufficient_quota"),
    "not_found": Error(404, "The model does not exist.", "model_not_found"),
    "context_window": Error(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded"),
    "bad_request": Error(400, "Something in the request is wrong."),
    "redirect": Error(307, body="", headers={"Location": "/elsewhere"}),
}
PASSING_FAULTS = {
    "rate_limit": "rate_limit",
    "server": "server",
    "overloaded": "server",
    "bad_gateway": "server",
    "error_in_200": "broken_reply",
    "not_json": "broken_reply",
    "empty_choices": "broken_reply",
    "cut_body": "broken_reply",
    "cut_json": "broken_reply",
    "drop": "broken_reply",
    "hang": "timeout",
}
"""Each fault that a retry gets past, with the kind of `Fault` that it should become. `hang` needs a timeout."""
FAULTS = PASSING_FAULTS | {name: name for name in ("auth", "quota", "not_found", "context_window", "bad_request")}


def fault(name):
    assert name in FAULTS or name in _ERRORS, name
    return _Named(name)


def legal_move(call):
    """A valid action that needs no fields, or a form that can be played as it stands, by a hash of the messages."""
    request = next(text for role, text in call.messages if role == "user")
    actions = request.rpartition("Valid actions: ")[2].partition("\n")[0].split(", ")
    forms = [json.loads(line) for line in request.splitlines() if line.startswith(('{"explanation"', '{"reasoning"'))]
    bare = [{"action": action} for action in actions if all(form["action"] != action for form in forms)]
    moves = [move for move in forms + bare if "<" not in json.dumps(move)] or [{"action": actions[0]}]
    return json.dumps({"explanation": "...", **moves[call.digest % len(moves)]})


def closed_url():
    """An address on loopback where nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return f"http://127.0.0.1:{spare.getsockname()[1]}/v1"


class StandIn:
    """`responder` and `delay` may be changed while it runs. With `record` off it keeps only `count` and `peak`."""

    def __init__(self, responder=legal_move, delay=0.0, record=True):
        self.responder = responder
        self.delay = delay
        self.record = record
        self.calls = []
        self.stray = []
        """The method and path of each request that was not a model call."""
        self.count = self.in_flight = self.peak = 0
        self._injected = deque()

    def inject(self, *outcomes):
        """Answer the next calls with these, in order: names of faults, or what a responder returns."""
        self._injected.extend(fault(outcome) if isinstance(outcome, str) else outcome for outcome in outcomes)

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self.root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.url = f"{self.root}/v1"
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listener, ready)), daemon=True)
        self._thread.start()
        assert ready.wait(30), "the stand-in server did not start"
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(30)

    async def _serve(self, listener, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=4096).start()
        ready.set()
        await self._stop.wait()
        await runner.cleanup()

    async def _handle(self, request):
        dialect = dialect_of(request.path)
        if request.method != "POST" or dialect is None:
            self.stray.append((request.method, request.path))
            return web.Response(status=404, text="Not found")
        headers = {name.lower(): value for name, value in request.headers.items()}
        call = Call(request.path, headers, json.loads(await request.content.read()), dialect)
        self.count += 1
        if self.record:
            self.calls.append(call)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            outcome = self._injected.popleft() if self._injected else self.responder(call)
            if inspect.isawaitable(outcome):
                outcome = await outcome
            if self.delay:
                await asyncio.sleep(self.delay)
            return await self._respond(request, call, outcome)
        finally:
            self.in_flight -= 1

    async def _respond(self, request, call, outcome):
        if isinstance(outcome, _Named):
            call.fault = outcome.name
            if outcome.name not in _ERRORS:
                return await self._break(request, call)
            outcome = _ERRORS[outcome.name]
        if isinstance(outcome, Error):
            message = outcome.message.replace("{key}", call.key or "")
            body = error_body(call.dialect, outcome, message) if outcome.body is None else outcome.body
            if isinstance(body, str):
                return web.Response(status=outcome.status, text=body, content_type="text/html", headers=outcome.headers)
            return web.json_response(body, status=outcome.status, headers=outcome.headers)
        return web.json_response(answer_body(call, Answer(outcome) if isinstance(outcome, str) else outcome))

    async def _break(self, request, call):
        whole = answer_body(call, Answer(legal_move(call)))
        data = json.dumps(whole).encode()
        if call.fault == "empty_choices":
            # Anthropic has no choices, and an empty `content` is an answer there, so the list is left out.
            emptied = {name: [] if name in ("choices", "candidates") else value for name, value in whole.items()}
            return web.json_response({name: emptied[name] for name in emptied if name not in ("content", "output")})
        if call.fault == "cut_json":
            return web.Response(body=data[: len(data) // 2], content_type="application/json")
        if call.fault == "hang":
            await self._stop.wait()
        if call.fault == "cut_body":
            head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
            request.transport.write(head.encode() + data[: len(data) // 2])
        if request.transport is not None:
            request.transport.close()
        return web.Response()
