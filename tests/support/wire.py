"""The bodies that providers send and receive, for the stand-in server."""

import json
from dataclasses import dataclass

from feltbench.core.calls import Usage

_ENDINGS = {
    "chat": {"stop": "stop", "length": "length", "filter": "content_filter"},
    "anthropic": {"stop": "end_turn", "length": "max_tokens", "filter": "refusal"},
    "google": {"stop": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"},
    "responses": {"stop": None, "length": "max_output_tokens", "filter": "content_filter"},
}
_TOOL_ENDINGS = {"chat": "tool_calls", "anthropic": "tool_use", "google": "STOP", "responses": None}
_PATHS = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
    ":generateContent": "google",
    ":streamGenerateContent": "google",
}


@dataclass
class Answer:
    text: str
    thinking: str = ""
    ending: str | None = "stop"
    """stop, length, filter or tool; or else the provider's own word, or none."""
    usage: Usage | bool = True
    """True counts a token for every four characters, and False reports none, or zeros where the SDK needs counts."""
    model: str | None = None
    """The served model, if it is not the one asked for."""
    cost: float | None = None
    """OpenRouter's bill."""
    refusal: str | None = None
    host: str = ""
    """OpenRouter's name for who ran the model."""
    tool: tuple = ("hit", {})
    """With the ending `tool`, this is the name and the arguments of the call."""


def dialect_of(path):
    return next((dialect for ending, dialect in _PATHS.items() if path.endswith(ending)), None)


def _text(content):
    if isinstance(content, dict):
        if "functionResponse" in content:
            return "".join(content["functionResponse"]["response"].values())
        return _text(content.get("parts") or content.get("content") or content.get("output") or content.get("text", ""))
    return content if isinstance(content, str) else "".join(map(_text, content))


def messages_of(dialect, body):
    system = body.get("system") or body.get("instructions") or body.get("systemInstruction")
    turns = body[{"responses": "input", "google": "contents"}.get(dialect, "messages")]
    roles = {"model": "assistant", "developer": "system"}
    said = [(roles.get(turn.get("role"), turn.get("role") or turn.get("type")), _text(turn)) for turn in turns]
    return [("system", _text(system)), *said] if system else said


def error_body(dialect, error, message):
    if dialect == "anthropic":
        return {"type": "error", "error": {"type": error.code or "api_error", "message": message}}
    if dialect == "google":
        return {"error": {"code": error.status, "message": message, "status": (error.code or "unknown").upper()}}
    return {"error": {"message": message, "type": error.code or "error", "param": error.param, "code": error.code}}


def answer_body(call, answer):
    usage = answer.usage
    if usage is True:
        thought = len(answer.thinking) // 4
        prompt = sum(len(text) for _, text in call.messages) // 4 + 1
        usage = Usage(prompt, len(answer.text) // 4 + thought, reasoning=thought)
    write = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "google": _google}[call.dialect]
    ending = (_ENDINGS[call.dialect] | {"tool": _TOOL_ENDINGS[call.dialect]}).get(answer.ending, answer.ending)
    body = write(answer.model or call.model, answer, ending, usage or Usage())
    if call.dialect == "anthropic" or "mistral" in call.model:
        return body
    return body if usage else {name: value for name, value in body.items() if not name.startswith("usage")}


def _openai_usage(usage, prompt, completion):
    return {
        prompt: usage.input,
        completion: usage.output,
        "total_tokens": usage.input + usage.output,
        f"{prompt}_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_written},
        f"{completion}_details": {"reasoning_tokens": usage.reasoning},
    }


def _function(answer):
    return {"name": answer.tool[0], "arguments": json.dumps(answer.tool[1])}


def _chat(model, answer, ending, usage):
    message = {"role": "assistant", "content": answer.text}
    if answer.thinking and "mistral" in model:
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": answer.thinking}]}
        message["content"] = [thought] + [{"type": "text", "text": answer.text}] * bool(answer.text)
    elif answer.thinking:
        message["reasoning_content"] = answer.thinking
        message["reasoning_details"] = [{"type": "reasoning.text", "text": answer.thinking, "index": 0}]
    if answer.refusal:
        message["refusal"] = answer.refusal
    if answer.ending == "tool":
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": _function(answer)}]
    bill = {} if answer.cost is None else {"cost": answer.cost}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1_700_000_000,
        "model": model,
        "provider": answer.host,
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": _openai_usage(usage, "prompt_tokens", "completion_tokens") | bill,
    }


def _responses(model, answer, ending, usage):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": answer.thinking}]}
    content = [{"type": "output_text", "text": answer.text, "annotations": []}]
    content = [{"type": "refusal", "refusal": answer.refusal}] if answer.refusal else content
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
    tool = {"type": "function_call", "id": "fc_1", "call_id": "call_1", **_function(answer)}
    output = [thought] * bool(answer.thinking) + [message] * bool(answer.text or answer.refusal)
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1_700_000_000,
        "model": model,
        "status": "incomplete" if ending else "completed" if answer.ending else None,
        "error": None,
        "incomplete_details": ending and {"reason": ending},
        "output": output + [tool] * (answer.ending == "tool"),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _openai_usage(usage, "input_tokens", "output_tokens"),
    }


def _anthropic(model, answer, ending, usage):
    thought = {"type": "thinking", "thinking": answer.thinking, "signature": "c2ln"}
    tool = {"type": "tool_use", "id": "toolu_1", "name": answer.tool[0], "input": answer.tool[1]}
    content = [thought] * bool(answer.thinking) + [{"type": "text", "text": answer.text}] * bool(answer.text)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content + [tool] * (answer.ending == "tool"),
        "stop_reason": "refusal" if answer.refusal else ending,
        "stop_details": answer.refusal and {"type": "refusal", "category": None, "explanation": answer.refusal},
        "stop_sequence": None,
        "usage": {
            "input_tokens": usage.input - usage.cached - usage.cache_written,
            "output_tokens": usage.output,
            "output_tokens_details": {"thinking_tokens": usage.reasoning},
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": usage.cache_written,
        },
    }


def _google(model, answer, ending, usage):
    parts = [{"text": answer.thinking, "thought": True}] * bool(answer.thinking)
    parts += [{"text": answer.text}] * bool(answer.text)
    parts += [{"functionCall": {"name": answer.tool[0], "args": answer.tool[1]}, "thoughtSignature": "c2ln"}] * (
        answer.ending == "tool"
    )
    content = {"role": "model", "parts": parts} if parts else {"role": "model"}
    return {
        "candidates": [{"index": 0, "content": content, "finishReason": ending}],
        "modelVersion": model,
        "responseId": "1",
        "usageMetadata": {
            "promptTokenCount": usage.input,
            "candidatesTokenCount": usage.output - usage.reasoning,
            "thoughtsTokenCount": usage.reasoning,
            "cachedContentTokenCount": usage.cached,
            "totalTokenCount": usage.input + usage.output,
        },
    }
