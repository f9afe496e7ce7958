"""A stand-in for model providers, on loopback. It speaks the OpenAI, Anthropic and Google wire formats,
and streams when it is asked to.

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
import re
import socket
import threading
from collections import deque
from dataclasses import dataclass, field
from itertools import takewhile

from aiohttp import web

from tests.support.deal import moves_with_cards
from tests.support.streams import error_event, events_of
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
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def streamed(self):
        return bool(self.body.get("stream")) or "streamGenerateContent" in self.path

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
    content_type: str = "text/html"
    """Of a body that is text."""
    after: str | None = None
    """In a stream: the text that comes first. The error is then an event, and the status is 200."""


@dataclass
class _Named:
    name: str


_ENDING = re.compile(rb'"(finish_reason|finishReason|stop_reason)": "|response.completed')
_ERRORS = {
    "rate_limit": Error(429, "Rate limit reached for requests.", "rate_limit_exceeded", headers={"Retry-After": "0"}),
    "server": Error(500, "The server had an error."),
    "overloaded": Error(503, "Overloaded."),
    "bad_gateway": Error(502, body="<html>\n<h1>502 Bad Gateway</h1>\n</html>"),
    "error_in_200": Error(200, "The upstream provider failed."),
    "limit_in_200": Error(200, body={"error": {"code": 429, "message": "Rate-limited upstream."}}),
    "in_flight_budget": Error(402, "This would exceed your available credits.", headers={"Retry-After": "0"}),
    "flex_full": Error(498, "Flex tier capacity exceeded.", "capacity_exceeded"),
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
    "limit_in_200": "rate_limit",
    "in_flight_budget": "rate_limit",
    "flex_full": "rate_limit",
    "not_json": "broken_reply",
    "no_ending": "broken_reply",
    "unknown_ending": "broken_reply",
    "ends_early": "broken_reply",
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
    """A valid action with no fields, a form that can be played as it is, or a card, by a hash of the messages."""
    request = next(text for role, text in call.messages if role == "user")
    actions = request.rpartition("Valid actions: ")[2].partition("\n")[0].split(", ")
    least = re.search(r"(?:from|at least|bet of) \$(\d+)", request)
    request = request.replace('"<dollars>"', least[1] if least else "1").replace('"<type>"', '"red"')
    request = request.replace('"<value, if the type has one>"', "null")
    forms = [json.loads(line) for line in request.splitlines() if line.startswith(('{"explanation"', '{"reasoning"'))]
    bare = [{"action": action} for action in actions if all(form["action"] != action for form in forms)]
    filled = [move for move in moves_with_cards(request) if move["action"] in actions]
    moves = [move for move in forms + bare + filled if "<" not in json.dumps(move)] or [{"action": actions[0]}]
    return json.dumps({"explanation": "...", **moves[call.digest % len(moves)]})


def closed_url():
    """An address on loopback where nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return f"http://127.0.0.1:{spare.getsockname()[1]}/v1"


def _sent(call, body):
    if call.streamed:
        return web.Response(body=b"".join(events_of(call, body)), content_type="text/event-stream")
    return web.json_response(body)


def _before_ending(call, body):
    return b"".join(takewhile(lambda event: not _ENDING.search(event), events_of(call, body)))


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
            if call.streamed and outcome.after is not None:
                kept = _before_ending(call, answer_body(call, Answer(outcome.after)))
                return web.Response(body=kept + error_event(call.dialect, body), content_type="text/event-stream")
            if isinstance(body, str):
                return web.Response(
                    status=outcome.status, text=body, content_type=outcome.content_type, headers=outcome.headers
                )
            return web.json_response(body, status=outcome.status, headers=outcome.headers)
        return _sent(call, answer_body(call, Answer(outcome) if isinstance(outcome, str) else outcome))

    async def _break(self, request, call):
        move = legal_move(call)
        if call.fault == "no_ending":
            return _sent(call, answer_body(call, Answer(move[: len(move) // 2], ending=None, usage=False)))
        if call.fault == "unknown_ending":
            return _sent(call, answer_body(call, Answer(move, ending="MALFORMED_RESPONSE")))
        whole = answer_body(call, Answer(move))
        data, kind = json.dumps(whole).encode(), "application/json"
        if call.streamed:
            data, kind = b"".join(events_of(call, whole)), "text/event-stream"
        if call.fault == "ends_early":
            # A stream lacks only its ending, so what has come looks like a whole answer.
            return web.Response(body=_before_ending(call, whole) if call.streamed else data[:-1], content_type=kind)
        if call.fault == "empty_choices":
            # Anthropic has no choices, and an empty `content` is an answer there, so the list is left out.
            emptied = {name: [] if name in ("choices", "candidates") else value for name, value in whole.items()}
            return web.json_response({name: emptied[name] for name in emptied if name not in ("content", "output")})
        if call.fault == "cut_json":
            return web.Response(body=data[: len(data) // 2], content_type=kind)
        if call.fault == "hang":
            await self._stop.wait()
        if call.fault == "cut_body":
            head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(data)}\r\n\r\n"
            request.transport.write(head.encode() + data[: len(data) // 2])
        if request.transport is not None:
            request.transport.close()
        return web.Response()
