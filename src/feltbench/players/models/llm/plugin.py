"""A model of an `llm` plugin is called on a thread because `llm` and its plugins block."""

import copy
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import llm
from pydantic import ValidationError

from feltbench.core.calls import Message, Reply, ToolCall, ToolResult, Usage
from feltbench.core.errors import InputError
from feltbench.players.models.calling.base import BaseBackend
from feltbench.players.models.calling.call import EFFORT_OPTIONS, LIMIT_FIELDS, Call
from feltbench.players.models.calling.chat import billed
from feltbench.players.models.calling.faults import ProviderError, plugin_failure
from feltbench.players.models.calling.finish_reasons import concluded
from feltbench.players.models.keys import Access
from feltbench.players.models.pricing.prices import pricing_of
from feltbench.players.spec import PlayerSpec
from feltbench.players.threads import in_daemon_thread

_FINISH_FIELDS = ("finish_reason", "stop_reason", "finishReason", "done_reason")
_WRITERS = {"system": llm.system, "user": llm.user, "assistant": llm.assistant}


class PluginBackend(BaseBackend):
    """Nothing reaches `llm`'s log database: only its command line writes there."""

    def __init__(self, player: PlayerSpec, model: llm.Model, access: Access) -> None:
        super().__init__(player, None, access, streams=False)
        self._model = copy.copy(model)
        self._model.key = access.key
        self._limit_option = next((name for name in LIMIT_FIELDS if name in model.Options.model_fields), None)
        if player.settings.structured and not model.supports_schema:
            raise InputError(f"{player.name} takes no schema through llm. Drop --structured.")
        if player.has_tools and not (model.supports_tools and model.supports_conversation):
            raise InputError(f"{player.name} takes no tools through llm. Drop --tools.")
        if self._limit_option is None and (price := pricing_of(player)) and price.worst_case(0, 1) > 0:
            raise InputError(
                f"{player.name}: its llm plugin has no option for a reply limit, so the cost of a call has no bound. "
                "Reach it as provider:model or MODEL@URL."
            )

    async def send(self, call: Call) -> Reply:
        return await in_daemon_thread(lambda: self._call(call))

    async def aclose(self) -> None:
        """The plugin has the connections."""

    def _call(self, call: Call) -> Reply:
        prompt, streamed = self._prompt(call), call.settings.stream and self._model.can_stream
        response = llm.Response(prompt, self._model, stream=streamed)
        try:
            reply = replace(_reply(response), latency_ms=call.elapsed_ms)
        except Exception as error:
            if reason := _refusal_in(response):
                return Reply("", usage=_usage(response), finish_reason="refusal", refusal=reason)
            raise plugin_failure(error) from None
        if reply.finish_reason or (streamed and not reply.usage):
            return concluded(reply, streamed=streamed)
        # Many plugins pass on no finish reason.
        at_limit = self._limit_option is not None and (response.output_tokens or 0) >= call.settings.max_tokens
        return replace(reply, truncated=at_limit)

    def _prompt(self, call: Call) -> llm.Prompt:
        messages, schema = [(said.role, said.text) for said in call.request.messages], call.request.schema
        turns = [(role, text) for role, text in messages if role != "system"]
        # Older plugins read only the prompt and the system text, so those hold a retry's whole conversation too.
        transcript = "\n\n".join(f"Your reply:\n{text}" if role == "assistant" else text for role, text in turns)
        options = self._options(call)
        call.record(options | {"response_format": schema})
        try:
            chosen = self._model.Options(**options)
        except ValidationError as error:
            first = error.errors()[0]
            raise ProviderError("bad_request", f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        return llm.Prompt(
            transcript,
            self._model,
            system="\n\n".join(text for role, text in messages if role == "system") or None,
            messages=_conversation(call.request.messages) if self._model.supports_conversation else None,
            options=chosen,
            tools=[
                llm.Tool(tool.name, tool.description, copy.deepcopy(tool.parameters)) for tool in call.request.tools
            ],
            schema=schema and copy.deepcopy(dict(schema)),
        )

    def _options(self, call: Call) -> dict[str, Any]:
        settings, offered = call.settings, self._model.Options.model_fields
        effort_option = next((name for name in EFFORT_OPTIONS if name in offered), None)
        wanted = {
            self._limit_option: settings.max_tokens,
            "temperature": settings.temperature,
            effort_option: settings.reasoning_effort,
        }
        options = {name: value for name, value in wanted.items() if name and name in offered and value is not None}
        return options | dict(self._extra_body)


def _conversation(messages: Sequence[Message]) -> list[llm.parts.Message]:
    names = {call.id: call.name for said in messages for call in said.tool_calls}
    written: list[llm.parts.Message] = []
    for said in messages:
        if said.tool_calls:
            written += map(llm.parts.Message.from_dict, json.loads(said.tool_calls[0].turn))
        elif results := [part for part in said.parts if isinstance(part, ToolResult)]:
            given = (
                llm.parts.ToolResultPart(name=names[each.call_id], output=each.text, tool_call_id=each.call_id)
                for each in results
            )
            written.append(llm.tool_message(*given))
        else:
            written.append(_WRITERS[said.role](said.text))
    return written


def _tool_calls(response: llm.Response) -> tuple[ToolCall, ...]:
    calls = response.tool_calls()
    turn = json.dumps([message.to_dict() for message in response.messages()], default=str) if calls else ""
    return tuple(
        ToolCall(call.tool_call_id or f"call_{place}", call.name, json.dumps(call.arguments), "" if place else turn)
        for place, call in enumerate(calls)
    )


def _values(tree: object, names: tuple[str, ...]) -> Iterator[Any]:
    if isinstance(tree, dict):
        yield from (tree[name] for name in names if tree.get(name))
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _values(branch, names)


def _first(tree: object, *names: str) -> Any:
    """Each plugin keeps its provider's response in a shape of its own."""
    return next(_values(tree, names), None)


def _refusal_in(response: llm.Response) -> str | None:
    """llm-anthropic raises an error for a refusal."""
    body = response.response_json
    return str(_first(body, "explanation") or "refusal") if _first(body, "stop_reason") == "refusal" else None


def _usage(response: llm.Response) -> Usage | None:
    details = response.token_details
    # Anthropic counts these beside its input tokens, where others count them within.
    read, written = (_first(details, name) or 0 for name in ("cache_read_input_tokens", "cache_creation_input_tokens"))
    if not (prompt := (response.input_tokens or 0) + read + written):
        return None
    cached = read or _first(details, "cached_tokens", "cachedContentTokenCount") or 0
    thought = _first(details, "reasoning_tokens", "thoughtsTokenCount", "thinking_tokens") or 0
    return Usage(prompt, response.output_tokens or 0, cached, thought, written)


def _reply(response: llm.Response) -> Reply:
    text, body = response.text(), response.response_json
    said = [part for message in response.messages() for part in message.parts]
    served, name, finish = (
        value and str(value)
        for value in (
            response.resolved_model or _first(body, "model", "modelVersion"),
            _first(body, "id", "responseId"),
            _first(body, *_FINISH_FIELDS),
        )
    )
    return Reply(
        text,
        "\n".join(part.text for part in said if isinstance(part, llm.parts.ReasoningPart) and part.text),
        usage=_usage(response),
        served_model=served,
        host=host if isinstance(host := _first(body, "provider"), str) else None,
        response_id=name,
        finish_reason=finish,
        billed_usd=billed(*(_first(body, name) for name in ("cost", "is_byok", "upstream_inference_cost"))),
        refusal=_refusal_in(response) or _first(body, "blockReason"),
        tool_calls=_tool_calls(response),
    )
