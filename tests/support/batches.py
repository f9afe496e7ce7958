"""A stand-in for the batch APIs of OpenAI, Anthropic and Google, beside the ordinary calls of `StandIn`.

Each line goes to the responder, which may also return `EXPIRED` or `LEFT_OUT`. Results come in reverse order.
"""

import json
import math
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

from tests.support.server import Call, Error, StandIn
from tests.support.wire import Answer, answer_body, error_body

EXPIRED, LEFT_OUT = object(), object()


@dataclass
class Job:
    id: str
    label: str | None
    lines: dict
    """Each line's call, by its id."""
    input_file: str = ""
    created: float = field(default_factory=time.time)
    polls: int = 0
    error: dict | None = None
    outcomes: dict = field(default_factory=dict)


class BatchStandIn(StandIn):
    """A batch ends at its poll number `polls_to_end`.

    `on_step(name)` is called before and after each request, as in "before create". It may return an `Error`.
    """

    def __init__(self, *arguments, **named):
        super().__init__(*arguments, **named)
        self.jobs, self.files = {}, {}
        self.billed = Counter()
        """How often each conversation was answered in a batch."""
        self.polls_to_end = 2
        self.expire_whole = 0
        """How many of Google's next jobs expire, which leaves no results at all."""
        self.queue_tokens = self.upload_bytes = math.inf
        """The account's running batches may hold this many input tokens, and one upload this many bytes."""
        self.refused = 0
        self.archived = set()
        """Anthropic no longer has the results of the batches with these ids."""
        self.on_step = lambda name: None

    async def _handle(self, request):
        path, method = request.path, request.method
        if "batch" not in path and "files" not in path:
            return await super()._handle(request)
        if method == "POST":
            step = "upload" if "files" in path else "create"
        else:
            is_file = "files" in path or path.endswith("/results")
            step = "download" if is_file else "list" if path.endswith("/batches") else "poll"
        dialect = "google" if "v1beta" in path else "anthropic" if "messages" in path else "responses"
        if (request.content_length or 0) > self.upload_bytes:
            self.refused += 1
            await request.release()
            return web.Response(status=413, text="<html>413 Request Entity Too Large</html>")
        if not (error := self.on_step(f"before {step}")):
            answer = await getattr(self, f"_{dialect}")(step, request)
            error = self.on_step(f"after {step}")
        if error:
            return web.json_response(error_body(dialect, error, error.message), status=error.status)
        return web.json_response(answer) if isinstance(answer, dict) else answer

    def _is_queue_full(self, calls):
        running = [job for job in self.jobs.values() if job.polls < self.polls_to_end and not job.error]
        queued = [*calls.values(), *(call for job in running for call in job.lines.values())]
        is_full = sum(len(text) for call in queued for _, text in call.messages) / 4 > self.queue_tokens
        self.refused += is_full
        return is_full

    def add_job(self, label, lines, input_file=""):
        job = self.jobs[f"b{len(self.jobs)}"] = Job(f"b{len(self.jobs)}", label, lines, input_file)
        for name, call in reversed(lines.items()):
            outcome = LEFT_OUT if self.expire_whole else self.responder(call)
            if isinstance(outcome, str | Answer):
                self.billed[tuple(call.messages)] += 1
                outcome = answer_body(call, Answer(outcome) if isinstance(outcome, str) else outcome)
            if outcome is not LEFT_OUT:
                job.outcomes[name] = outcome
        self.expire_whole -= bool(self.expire_whole)
        return job

    def _polled(self, request):
        job = self.jobs[request.path.rpartition("/")[2]]
        job.polls += 1
        return job

    def _stored(self, data):
        self.files[name := f"f{len(self.files)}"] = data
        return name

    async def _responses(self, step, request):
        def line(name, outcome):
            if outcome is EXPIRED:
                return {"custom_id": name, "response": None, "error": {"code": "batch_expired", "message": "Expired."}}
            failed = isinstance(outcome, Error)
            body = error_body("responses", outcome, outcome.message) if failed else outcome
            return {"custom_id": name, "response": {"status_code": outcome.status if failed else 200, "body": body}}

        def described(job):
            status = "expired" if EXPIRED in job.outcomes.values() else "completed"
            files = {"status": status, "output_file_id": f"{job.id}-output", "error_file_id": f"{job.id}-error"}
            if job.error:
                files = {"status": "failed", "errors": {"object": "list", "data": [job.error]}}
            return {
                "id": job.id,
                "object": "batch",
                "endpoint": "/v1/responses",
                "completion_window": "24h",
                "input_file_id": job.input_file,
                "created_at": int(job.created),
                "metadata": job.label,
                **(files if job.polls >= self.polls_to_end else {"status": "in_progress"}),
            }

        if step == "upload":
            parts = await request.multipart()
            data = {part.name: bytes(await part.read()) async for part in parts}["file"]
            return {"id": self._stored(data), "object": "file", "purpose": "batch"}
        if step == "create":
            asked = await request.json()
            lines = map(json.loads, self.files[asked["input_file_id"]].splitlines())
            calls = {each["custom_id"]: Call(each["url"], {}, each["body"], "responses") for each in lines}
            is_full = self._is_queue_full(calls)
            job = self.add_job(asked.get("metadata"), {} if is_full else calls, asked["input_file_id"])
            if is_full:
                said = f"Enqueued token limit reached for gpt-4o. Limit: {self.queue_tokens:,} enqueued tokens."
                job.error = {"code": "token_limit_exceeded", "message": said, "line": None, "param": None}
            return described(job)
        if step == "list":
            return {"object": "list", "data": [*map(described, reversed(self.jobs.values()))], "has_more": False}
        if step == "poll":
            return described(self._polled(request))
        name, _, kind = request.path.split("/")[-2].partition("-")
        if not kind:
            return web.Response(body=self.files[name])
        outcomes = self.jobs[name].outcomes.items()
        return _jsonl(line(*each) for each in outcomes if isinstance(each[1], dict) == (kind == "output"))

    async def _anthropic(self, step, request):
        def result(outcome):
            if isinstance(outcome, Error):
                return {"type": "errored", "error": error_body("anthropic", outcome, outcome.message)}
            return {"type": "expired"} if outcome is EXPIRED else {"type": "succeeded", "message": outcome}

        def described(job):
            has_ended = job.polls >= self.polls_to_end
            has_results = has_ended and job.id not in self.archived
            counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
            return {
                "id": job.id,
                "type": "message_batch",
                "created_at": _iso(job),
                "expires_at": _iso(job),
                "processing_status": "ended" if has_ended else "in_progress",
                "request_counts": counts | {"succeeded" if has_ended else "processing": len(job.lines)},
                "results_url": f"{self.url}/messages/batches/{job.id}/results" if has_results else None,
            }

        if step == "create":
            lines, headers = (await request.json())["requests"], {k.lower(): v for k, v in request.headers.items()}
            calls = {each["custom_id"]: Call("", headers, each["params"], "anthropic") for each in lines}
            return described(self.add_job(None, calls))
        if step == "list":
            return {"data": [*map(described, reversed(self.jobs.values()))], "has_more": False}
        if step == "poll":
            return described(self._polled(request))
        outcomes = self.jobs[request.path.split("/")[-2]].outcomes
        return _jsonl({"custom_id": name, "result": result(outcome)} for name, outcome in outcomes.items())

    async def _google(self, step, request):
        def described(job):
            state = "RUNNING" if job.polls < self.polls_to_end else "SUCCEEDED" if job.outcomes else "EXPIRED"
            output = {"output": {"responsesFile": f"files/{job.id}"}} if state == "SUCCEEDED" else {}
            about = {"displayName": job.label, "state": f"BATCH_STATE_{state}", "createTime": _iso(job)}
            return {"name": f"batches/{job.id}", "metadata": about | output}

        if step == "upload" and "upload_id" not in request.query:
            return web.json_response({}, headers={"X-Goog-Upload-URL": f"{self.root}{request.path}?upload_id=1"})
        if step == "upload":
            file = {"name": f"files/{self._stored(await request.content.read())}"}
            return web.json_response({"file": file}, headers={"X-Goog-Upload-Status": "final"})
        if step == "create":
            asked = (await request.json())["batch"]
            lines = map(json.loads, self.files[asked["inputConfig"]["fileName"].removeprefix("files/")].splitlines())
            calls = {each["key"]: Call(request.path, {}, each["request"], "google") for each in lines}
            if self._is_queue_full(calls):
                said = "You exceeded your current quota, please check your plan and billing details."
                error = {"code": 429, "message": said, "status": "RESOURCE_EXHAUSTED"}
                return web.json_response({"error": error}, status=429)
            return described(self.add_job(asked.get("displayName"), calls))
        if step == "list":
            return {"operations": [*map(described, self.jobs.values())]}
        if step == "poll":
            return described(self._polled(request))
        outcomes = self.jobs[request.path.rpartition("/")[2].removesuffix(":download")].outcomes
        failed = {"error": {"code": 13, "message": "Internal error."}}
        return _jsonl(
            {"key": key} | ({"response": it} if isinstance(it, dict) else failed) for key, it in outcomes.items()
        )


def _iso(job):
    return datetime.fromtimestamp(job.created, UTC).isoformat()


def _jsonl(lines):
    return web.Response(text="".join(f"{json.dumps(line)}\n" for line in lines), content_type="application/binary")
