"""A whole response as the server-sent events that its provider would stream."""

import json


def _halves(text):
    return [part for part in (text[: len(text) // 2], text[len(text) // 2 :]) if part]


def event(data, named=False):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()


def events_of(call, body):
    write = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "google": _google}[call.dialect]
    return [event(data, call.dialect in ("responses", "anthropic")) for data in write(call, body)]


def error_event(dialect, body):
    if dialect == "responses":
        return event(body["error"] | {"type": "error", "sequence_number": 9}, named=True)
    return event(body, named=dialect == "anthropic")


def _chat(call, body):
    head = {name: value for name, value in body.items() if name not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"

    def chunk(delta, ending=None):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": ending}]}

    for choice in body["choices"]:
        message = choice["message"]
        yield chunk({"role": "assistant", "content": ""})
        for part in _halves(message.get("reasoning_content", "")):
            openrouters = [{"type": "reasoning.text", "text": part, "index": 0}]
            yield chunk({"reasoning_content": part, "reasoning_details": openrouters})
        for field in ("content", "refusal"):
            yield from (chunk({field: part}) for part in _halves(message.get(field) or ""))
        for tool in message.get("tool_calls", ()):
            yield chunk({"tool_calls": [{"index": 0, **tool}]})
        last, counts = chunk({}, choice["finish_reason"]), {"usage": body["usage"]} if "usage" in body else {}
        if counts and call.body.get("stream_options", {}).get("include_usage"):
            yield from (last, head | {"choices": []} | counts)
        else:
            # Mistral counts unasked, in its last chunk.
            yield last | (counts if "mistral" in call.body["model"] else {})
    yield "[DONE]"


def _responses(call, body):
    def each():
        begun = body | {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
        yield "created", {"response": begun}
        for index, item in enumerate(body["output"]):
            where = {"item_id": item["id"], "output_index": index}
            emptied = {name: [] for name in ("content", "summary") if name in item}
            yield "output_item.added", {"output_index": index, "item": item | emptied}
            for part in item.get("summary", ()):
                yield "reasoning_summary_part.added", where | {"summary_index": 0, "part": part | {"text": ""}}
                for half in _halves(part["text"]):
                    yield "reasoning_summary_text.delta", where | {"summary_index": 0, "delta": half}
            for part in item.get("content", ()):
                for half in _halves(part.get("text") or part["refusal"]):
                    yield f"{part['type']}.delta", where | {"content_index": 0, "delta": half, "logprobs": []}
            yield "output_item.done", {"output_index": index, "item": item}
        if body["status"]:
            yield body["status"], {"response": body}

    for number, (kind, data) in enumerate(each()):
        yield {"type": f"response.{kind}", "sequence_number": number, **data}


def _anthropic(call, body):
    counts = body["usage"]
    begun = body | {"content": [], "stop_reason": None, "stop_details": None, "usage": counts | {"output_tokens": 0}}
    yield {"type": "message_start", "message": begun}
    for index, block in enumerate(body["content"]):
        kind = block["type"]
        emptied = {kind: ""} if kind in block else {}
        yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
        for half in _halves(block.get(kind, "")):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", kind: half}}
        yield {"type": "content_block_stop", "index": index}
    ending = {name: body.get(name) for name in ("stop_reason", "stop_sequence", "stop_details")}
    yield {"type": "message_delta", "delta": ending, "usage": counts}
    yield {"type": "message_stop"}


def _google(call, body):
    for candidate in body["candidates"]:
        for part in candidate["content"].get("parts", ()):
            for piece in [part | {"text": half} for half in _halves(part["text"])] if "text" in part else [part]:
                content = {"role": "model", "parts": [piece]}
                yield body | {"candidates": [{"index": 0, "content": content}]}
        yield body | {"candidates": [candidate | {"content": {"role": "model"}}]}
