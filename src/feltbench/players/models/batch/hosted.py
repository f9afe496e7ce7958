"""This module calls the batch APIs of OpenAI, Anthropic and Google. Pydantic AI writes lines and reads results.

It cannot label a batch or list them, and a crash needs both, so those two go to the provider's SDK.
"""

import asyncio
import io
import json
import math
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UserError
from pydantic_ai.models.batch import Batch, BatchRequest, BatchResult, EncodedBatchRequest

from feltbench.core.calls import CHOSEN_LIMIT, DEFAULT_LIMIT, Reply
from feltbench.core.errors import InputError
from feltbench.players.backend import Backend, Fault, Request
from feltbench.players.models.batch.base import BatchLine, Ended, NoRoom, Send
from feltbench.players.models.calling.call import Call
from feltbench.players.models.calling.faults import ProviderError, plugin_failure
from feltbench.players.models.hosted.backend import HostedBackend
from feltbench.players.models.hosted.messages import conversation, failure_in, model_settings, parameters, reply_in
from feltbench.players.spec import PlayerSpec

_PROVIDERS = ("openai", "anthropic", "google")
_STEP_SECONDS = 900
# Lists come newest first. This many are looked at whatever their dates, since clocks differ.
_NEWEST = 20
_CLOCK_SECONDS = 600
_ID_BYTES = 64
_QUEUE_FULL = re.compile(r"token_limit_exceeded|enqueued token", re.IGNORECASE)
_QUEUE_LIMIT = re.compile(r"Limit: (\d[\d,]*) enqueued")


class HostedBatches:
    """This is the `BatchProvider` of a hosted model."""

    is_waited_for = True

    def __init__(self, player: PlayerSpec, backend: Backend) -> None:
        """Raise `InputError` if the player has no batch API."""
        if not (
            isinstance(backend, HostedBackend)
            and backend.model.system in _PROVIDERS
            and backend.model.batch_max_requests
        ):
            raise InputError(
                f"{player.name} has no batch API. --batch takes openai:MODEL, anthropic:MODEL and google:MODEL. "
                "Other players can join the same folder without it."
            )
        for setting in {"speed", "service_tier"} & (player.settings.extra_body or {}).keys():
            raise InputError(f"{player.name}: a batch cannot have a {setting}. Drop that, or --batch.")
        self._backend = backend
        self._model = backend.model
        self._sdk = backend.sdk
        self.has_labels = backend.model.system != "anthropic"
        self.most_lines: float = backend.model.batch_max_requests
        self.most_bytes: float = backend.model.batch_max_bytes or math.inf

    @property
    def max_tokens(self) -> int:
        return self._backend.max_tokens

    def fault_of(self, failure: ProviderError) -> Fault:
        return self._backend.fault_of(failure)

    def line_id(self, label: str, number: int) -> str:
        return f"{label}-{number}"

    async def complete(self, request: Request, send: Send) -> Reply:
        earlier_limit = None

        async def in_a_batch(call: Call) -> Reply:
            nonlocal earlier_limit
            line, limit = await self._encode(call), call.limit
            result, sent = await send(line)
            call.sent = dict(sent)
            earlier_limit = call.limit if call.limit != limit else None
            return self._reply(result, call)

        reply = await self._backend.complete(request, in_a_batch)
        if not (reply.truncated and earlier_limit):
            return reply
        # An earlier command submitted the line under another default limit, so today's limit did not cut it off.
        sent = {name: value for name, value in reply.sent.items() if name != CHOSEN_LIMIT}
        return replace(reply, sent=sent | {DEFAULT_LIMIT: earlier_limit})

    def _request(self, call: Call) -> BatchRequest:
        return BatchRequest(
            custom_id="line",
            messages=conversation(call.request.messages),
            model_settings=model_settings(call.settings),
            model_request_parameters=parameters(call.request, self._model),
        )

    async def _encode(self, call: Call) -> BatchLine:
        try:
            line = await self._model.batch_encode(self._request(call))
        except UserError as error:
            raise ProviderError("bad_request", str(error)) from None
        body = call.outgoing("responses" if self._model.system == "openai" else "other", json.loads(line.body))
        call.sent.pop("stream", None)
        call.sent["batch"] = True
        line = replace(line, body=body.decode())
        adjusted = {"adjusted": " ".join(call.settings.notes)} if call.settings.notes else {}
        return BatchLine(line, self._model.batch_request_size(line) + _ID_BYTES, line.group, call.sent | adjusted)

    async def submit(self, label: str, lines: Sequence[BatchLine]) -> str:
        try:
            return await self._create(label, {self.line_id(label, n): line.body for n, line in enumerate(lines)})
        except ProviderError as failure:
            raise self._no_room(failure) or failure from None

    def _no_room(self, failure: ProviderError) -> NoRoom | None:
        """Return the refusal, if a failure says that the batch was too large for the upload or for the queue."""
        is_queue_full = bool(_QUEUE_FULL.search(failure.said)) or (self._model.system, failure.status) == (
            "google",
            429,
        )
        if not is_queue_full and failure.status != 413:
            return None
        limit = _QUEUE_LIMIT.search(failure.said)
        most_tokens = int(limit[1].replace(",", "")) if limit else None
        advice = "Its queue is full." if is_queue_full else "The upload is too large for it, or for a proxy on the way."
        fault = self.fault_of(
            ProviderError("bad_request", failure.said, failure.status, failure.retry_after, advice=advice)
        )
        return NoRoom(fault, is_queue_full=is_queue_full, most_tokens=most_tokens)

    async def _create(self, label: str, lines: Mapping[str, EncodedBatchRequest]) -> str:
        async with _asking():
            if self._model.system == "openai":
                where = {"method": "POST", "url": "/v1/responses"}
                data = _jsonl({"custom_id": name, **where, "body": json.loads(lines[name].body)} for name in lines)
                file = await self._sdk.files.create(file=("batch.jsonl", data), purpose="batch")
                batch = await self._sdk.batches.create(
                    input_file_id=file.id, endpoint=where["url"], completion_window="24h", metadata={"label": label}
                )
                return str(batch.id)
            if self._model.system == "google":
                data = _jsonl({"key": name, "request": json.loads(line.body)} for name, line in lines.items())
                file = await self._sdk.aio.files.upload(
                    file=io.BytesIO(data), config={"mime_type": "application/jsonl"}
                )
                named = {"display_name": label, "http_options": {"retry_options": {"attempts": 1}}}
                job = await self._sdk.aio.batches.create(model=self._model.model_name, src=file.name, config=named)
                return str(job.name)
            return (await self._model.batch_create([replace(lines[name], custom_id=name) for name in lines])).id

    async def candidates(self, label: str, lines: int, begun_at: float) -> list[str]:
        async with _asking():
            if self._model.system == "google":
                return [job.name async for job in await self._sdk.aio.batches.list() if job.display_name == label]
            found, seen = [], 0
            batches = self._sdk.batches if self.has_labels else self._sdk.beta.messages.batches
            async for batch in batches.list(limit=100):
                if self.has_labels:
                    created, fits = batch.created_at, (batch.metadata or {}).get("label") == label
                else:
                    created, fits = batch.created_at.timestamp(), sum(dict(batch.request_counts).values()) == lines
                if (seen := seen + 1) > _NEWEST and created < begun_at - _CLOCK_SECONDS:
                    break
                found += [batch.id] * fits
            return found

    async def ended(self, batch_id: str, like: BatchLine) -> Ended | None:
        # The library's handle names the account by a hash of its key, so it is made anew and never stored.
        handle = Batch(
            id=batch_id,
            model_name=self._model.model_name,
            provider_name=self._model.system,
            group=like.group,
            status="in_progress",
            created_at=datetime.now(UTC),
            request_count=0,
        )
        async with _asking():
            if (handle := await self._model.batch_status(handle)).status != "ended":
                return None
            ended = await self._results(handle)
        if isinstance(ended.rest, ProviderError) and (refusal := self._no_room(ended.rest)):
            raise refusal
        return ended

    async def _results(self, handle: Batch) -> Ended:
        # OpenAI accepts a batch, and only then fails it if the account's queue is too small.
        for failed in (handle.provider_details or {}).get("errors") or ():
            if _QUEUE_FULL.search(said := f"{failed.get('code')}: {failed.get('message')}"):
                return Ended({}, ProviderError("bad_request", said))
        if self._model.system == "anthropic":
            batch = await self._sdk.beta.messages.batches.retrieve(handle.id)
            if batch.archived_at or not batch.results_url:
                return Ended({}, ProviderError("broken_reply", "the batch's results were archived before collection"))
        try:
            results = await self._model.batch_results(handle)
        except ModelHTTPError as error:
            # With no cause, the error is not the download's but the job's, as Google's end when they expire.
            if error.__cause__:
                raise
            return Ended({}, _unbilled(failure_in(error, was_sent=True)))
        return Ended(
            {result.custom_id: result for result in results}, ProviderError("server", "the batch has no result for it")
        )

    def _reply(self, result: BatchResult, call: Call) -> Reply:
        if result.status == "expired":
            raise _unbilled(
                ProviderError("timeout", "the batch expired before this line ran", advice="Run again later.")
            )
        if result.status == "canceled":
            raise ProviderError("bad_request", "the batch was cancelled", advice="The same command submits it anew.")
        try:
            response = self._model.batch_decode(result, self._request(call))
        except Exception as error:
            failure = failure_in(error, was_sent=True)
            raise (failure if result.status == "succeeded" else _unbilled(failure)) from None
        return reply_in(response, streamed=False)


def _jsonl(lines: Iterator[Mapping[str, Any]]) -> bytes:
    return "\n".join(map(json.dumps, lines)).encode()


def _unbilled(failure: ProviderError) -> ProviderError:
    failure.dropped = failure.may_be_billed = False
    return failure


@asynccontextmanager
async def _asking() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_STEP_SECONDS):
            yield
    except ModelAPIError as error:
        raise _unbilled(failure_in(error, was_sent=True)) from None
    except Exception as error:
        raise _unbilled(plugin_failure(error)) from None
