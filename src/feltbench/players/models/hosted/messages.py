"""This module puts requests into Pydantic AI's terms, and its responses and errors into ours."""

import json
from collections.abc import Sequence
from typing import cast

from pydantic_ai import exceptions as errors
from pydantic_ai import messages as parts
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings, ThinkingLevel
from pydantic_ai.tools import ToolDefinition

from feltbench.core.calls import Message, Part, Reply, ToolCall, ToolResult, Usage
from feltbench.players.backend import FaultKind, Request
from feltbench.players.models.calling.chat import billed
from feltbench.players.models.calling.faults import ProviderError, body_failure, causes, http_failure, unreachable
from feltbench.players.models.calling.finish_reasons import concluded
from feltbench.players.models.calling.request_settings import RequestSettings

_KINDS: dict[type[Exception], FaultKind] = {
    errors.ModelQuotaExceededError: "quota",
    errors.ModelContextWindowExceededError: "context_window",
    errors.ModelAuthenticationError: "auth",
    errors.ModelNotFoundError: "not_found",
    errors.ModelRateLimitError: "rate_limit",
}


def conversation(messages: Sequence[Message]) -> list[parts.ModelMessage]:
    """The system prompt becomes each request's instructions."""
    rules = "\n\n".join(said.text for said in messages if said.role == "system") or None
    names = {call.id: call.name for said in messages for call in said.tool_calls}

    def part_of(part: Part) -> parts.ModelRequestPart:
        if isinstance(part, ToolResult):
            return parts.ToolReturnPart(names[part.call_id], part.text, part.call_id)
        return parts.UserPromptPart(str(part))

    return [
        _response_of(said)
        if said.role == "assistant"
        else parts.ModelRequest(list(map(part_of, said.parts)), instructions=rules)
        for said in messages
        if said.role != "system"
    ]


def _response_of(said: Message) -> parts.ModelMessage:
    if said.tool_calls:
        return parts.ModelMessagesTypeAdapter.validate_python(json.loads(said.tool_calls[0].turn))[0]
    return parts.ModelResponse([parts.TextPart(said.text)])


def _tool_calls(response: parts.ModelResponse) -> tuple[ToolCall, ...]:
    if not response.tool_calls:
        return ()
    # The rest of a response is left out, since it names the server's address.
    kept = parts.ModelResponse(response.parts, model_name=response.model_name, provider_name=response.provider_name)
    turn = json.dumps(parts.ModelMessagesTypeAdapter.dump_python([kept], mode="json"))
    return tuple(
        ToolCall(
            call.tool_call_id,
            call.tool_name,
            call.args if isinstance(call.args, str) else json.dumps(call.args),
            "" if place else turn,
        )
        for place, call in enumerate(response.tool_calls)
    )


def model_settings(settings: RequestSettings) -> ModelSettings:
    """Return the settings that the library is to send."""
    # Only the rules are cached: a position is never asked twice, so writing it to the cache would be a loss.
    chosen = ModelSettings(max_tokens=settings.max_tokens, cache={"messages": False})
    # Or the library would put a notice of its own before some models' rules.
    chosen["framing_announcement"] = "never"
    if settings.temperature is not None:
        chosen["temperature"] = settings.temperature
    if settings.reasoning_effort is not None:
        chosen["thinking"] = settings.reasoning_effort != "none" and cast(ThinkingLevel, settings.reasoning_effort)
    if settings.summary:
        chosen["thinking_summary"] = True
    return chosen


def parameters(request: Request, model: Model) -> ModelRequestParameters:
    """Return the rules, any tools, and the schema if there is one."""
    rules = [parts.InstructionPart(said.text) for said in request.messages if said.role == "system"] or None
    tools = [
        ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.parameters)
        for tool in request.tools
    ]
    if request.schema is None or not model.profile.get("supports_json_schema_output"):
        return ModelRequestParameters(instruction_parts=rules, function_tools=tools)
    move = OutputObjectDefinition(dict(request.schema), name="move", strict=True)
    # No template, or the library would add the schema to some models' prompts, and all must get the same.
    return ModelRequestParameters(
        instruction_parts=rules,
        function_tools=tools,
        output_mode="native",
        output_object=move,
        prompted_output_template=False,
    )


def reply_in(response: parts.ModelResponse, *, streamed: bool) -> Reply:
    """Return the reply in a response, or raise `ProviderError`."""
    counted, details = response.usage, response.provider_details or {}
    usage = Usage(
        input=counted.input_tokens,
        output=counted.output_tokens,
        cached=counted.cache_read_tokens,
        reasoning=counted.output_reasoning_tokens,
        cache_written=counted.cache_write_tokens,
    )
    is_refused = response.finish_reason == "content_filter"
    reasons = (details.get(name) for name in ("block_reason", "refusal_category", "refusal"))
    reply = Reply(
        "".join(part.content for part in response.parts if isinstance(part, parts.TextPart)),
        response.thinking or "",
        usage=usage if usage.input else None,
        served_model=response.model_name,
        host=details.get("downstream_provider"),
        response_id=response.provider_response_id,
        finish_reason=details.get("finish_reason"),
        billed_usd=billed(details.get("cost"), details.get("is_byok"), details.get("upstream_inference_cost")),
        refusal=(": ".join(map(str, filter(None, reasons))) or None) if is_refused else None,
        tool_calls=_tool_calls(response),
    )
    return concluded(reply, streamed=streamed, library_says=response.finish_reason)


def failure_in(error: Exception, *, was_sent: bool) -> ProviderError:
    """Return what an error from the library means."""
    chain = causes(error)
    if ours := next((link for link in chain if isinstance(link, ProviderError)), None):
        return ours
    if isinstance(error, errors.ModelHTTPError):
        failure = http_failure(error.status_code, error.body or "", error.headers)
        # The library knows each provider's codes, but takes every 402 for spent credit.
        if failure.kind in ("bad_request", "rate_limit") and error.status_code in (400, 422, 429):
            failure.kind = next((kind for typed, kind in _KINDS.items() if isinstance(error, typed)), failure.kind)
        if error.in_stream:
            failure.dropped = failure.may_be_billed = False
        return failure
    if isinstance(error, errors.ModelConnectionError):
        if error.phase in ("pool", "connect"):
            return unreachable(error, by_proxy=any("Proxy" in type(link).__name__ for link in chain))
        return ProviderError("broken_reply", str(chain[-1]) or str(error), dropped=True)
    if isinstance(error, errors.ModelAPIError) and error.in_stream and error.body:
        return body_failure(error.body)
    if isinstance(error, errors.ModelAPIError) and error.provider_error_code:
        return body_failure({"code": error.provider_error_code, "message": error.message})
    return ProviderError("broken_reply" if was_sent else "bad_request", str(error))
