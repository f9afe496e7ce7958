"""An answer sheet is two files in OpenAI's batch format: the requests that we write, and the replies that we read."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from feltbench.core.calls import Reply
from feltbench.core.errors import InputError, brief
from feltbench.core.text import read_text_file
from feltbench.players.backend import Request
from feltbench.players.models.calling.chat import read_completion
from feltbench.players.models.calling.faults import ProviderError, body_failure, http_failure
from feltbench.players.reported import reported_reply
from feltbench.players.spec import PlayerSpec

MAX_REPLIES_BYTES = 2**30

_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


class SheetReply(NamedTuple):
    """This is one line of a replies file. `outcome` is a `ProviderError` if the line says that its request failed."""

    line: int
    custom_id: str
    record: Mapping[str, Any]
    outcome: Reply | ProviderError


def request_settings(player: PlayerSpec) -> dict[str, Any]:
    """Return only the settings that the user gave. Whoever answers a sheet knows the model's limits, and we do not."""
    given = player.settings
    named = {
        "max_completion_tokens": given.max_tokens,
        "temperature": given.temperature,
        "reasoning_effort": given.reasoning_effort,
    }
    return {name: value for name, value in named.items() if value is not None} | (given.extra_body or {})


def request_body(player: PlayerSpec, request: Request) -> dict[str, Any]:
    """Return a chat completion request, whose model is the sheet's name."""
    messages = [{"role": said.role, "content": said.text} for said in request.messages]
    body = {"model": player.sheet, **request_settings(player), "messages": messages}
    if request.schema is not None:
        strict = {"name": "move", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": strict}
    return body


def request_line(custom_id: str, body: Mapping[str, Any]) -> str:
    return json.dumps({"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}) + "\n"


def outcome_of(record: Mapping[str, Any]) -> Reply | ProviderError:
    """Read one record of a replies file. Raise `InputError` if it is in neither of the two forms."""
    if record.get("reply") is not None:
        return reported_reply(record)
    response = record.get("response")
    if record.get("error"):
        failure = body_failure({"error": record["error"]})
    elif "reply" in record:
        failure = ProviderError("broken_reply", "its reply is null")
    elif not isinstance(response, dict):
        raise InputError('It has no "reply", and no "response" in OpenAI\'s output format.')
    elif isinstance(status := response.get("status_code"), int) and status != 200:
        failure = http_failure(status, response.get("body") or "")
    else:
        try:
            return read_completion(json.dumps(response.get("body", response)))
        except ProviderError as error:
            failure = error
    return failure.as_reply() or failure


def read_replies(path: Path) -> Iterator[SheetReply]:
    """Yield each reply in a file, or raise an `InputError` that names the first line that cannot be read."""
    for line, record in _records(path):
        try:
            if not isinstance(record, dict):
                raise InputError(f'Each line must be a JSON object with a "custom_id", not {brief(record)}.')
            if not isinstance(custom_id := record.get("custom_id"), str):
                raise InputError('It has no "custom_id" in quotes. Copy that from the request.')
            outcome = outcome_of(record)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        yield SheetReply(line, custom_id.strip(), record, outcome)


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each JSON value with the line where it starts. A value may be indented over several lines, as by jq."""
    text, decoder = read_text_file(path, MAX_REPLIES_BYTES), json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", "it is too large or too deeply nested").removesuffix(" at")
            raise InputError(f"{path}, line {line}: This is not a whole JSON object ({why}).") from None
        for each in record if isinstance(record, list) else [record]:
            yield line, each
