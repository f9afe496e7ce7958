"""What every route must do alike, whichever library writes the request."""

import asyncio
import json
import time
import traceback

import pytest

from feltbench.core.calls import Usage
from feltbench.match.replies.stated import NoMove, parse_reply
from tests.support.routes import KEY, MESSAGES, QUICK_AND_SLOW_ROUTES, SCHEMA, ask, outcome, player_at, using
from tests.support.server import FAULTS, Answer, Error, closed_url

pytestmark = [pytest.mark.parametrize("route", QUICK_AND_SLOW_ROUTES), pytest.mark.filterwarnings("error::UserWarning")]
both_ways = pytest.mark.parametrize("stream", [False, True])

FINISHED = ("stop", "end_turn", "completed")
LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")


def setting(call, *names):
    settings = call.body | call.body.get("generationConfig", {})
    found = [settings[name] for name in names if settings.get(name) is not None]
    assert len(found) <= 1
    return found[0] if found else None


@both_ways
def test_the_conversation_and_settings_arrive_and_the_reply_comes_back(server, route, stream):
    usage = Usage(900, 70, cached=600, reasoning=50)
    server.inject(Answer(' {"action": "hit"} ♠\n', "Sixteen is weak.", usage=usage, model=f"another/{route}"))
    server.delay = 0.02
    reply = ask(player_at(server.url, route, temperature=0.7, max_tokens=500, extra_body={"top_k": 7}, stream=stream))
    (call,) = server.calls
    assert call.messages == list(MESSAGES)
    assert (call.key, setting(call, *LIMITS), setting(call, "temperature"), call.body["top_k"]) == (KEY, 500, 0.7, 7)
    assert call.streamed == reply.sent.pop("stream", False) == stream
    assert not any("feltbench" in name for name in call.headers)
    assert (reply.served_model, reply.finish_reason.lower() in FINISHED) == (f"another/{route}", True)
    assert reply.response_id in ("chatcmpl-1", "resp_1", "msg_1", "1")
    assert (reply.text, reply.thinking, reply.truncated) == (' {"action": "hit"} ♠\n', "Sixteen is weak.", False)
    assert reply.usage == Usage(900, 70, cached=600, reasoning=50)
    assert reply.latency_ms >= 19
    assert all(setting(call, name) == value for name, value in reply.sent.items())
    assert {"temperature", "top_k"} <= reply.sent.keys()


def test_providers_stream_and_servers_do_not(server, route):
    ask(player_at(server.url, route))
    assert server.calls[0].streamed == (":" in route)


@both_ways
def test_a_bad_answer_is_the_models_and_no_fault(server, route, stream):
    server.inject(
        Answer(""),
        Answer('{"reasoning": "so', ending="length"),
        Answer("", "All thought and no answer", ending="length"),
        Answer("", ending="tool"),
        Error(400, "Could not finish the message because max_tokens or model output limit was reached."),
        Answer("<think>Risky.</think>stand", usage=False),
    )
    empty, cut, thought, tool, unfinished, tagged = ask(player_at(server.url, route, stream=stream), times=6)
    assert (empty.text, empty.truncated, empty.refusal) == ("", False, None)
    assert (tool.text, tool.finish_reason) == ("", "tool_calls")
    assert (unfinished.text, unfinished.truncated, server.count) == ("", True, 6)
    assert (cut.text, cut.truncated) == ('{"reasoning": "so', True)
    assert (thought.text, thought.thinking, thought.truncated) == ("", "All thought and no answer", True)
    assert (tagged.text.removeprefix("<think>Risky.</think>"), tagged.thinking, tagged.usage) == (
        "stand",
        "Risky.",
        None,
    )


@both_ways
def test_a_refusal_keeps_its_reason_and_is_never_played(server, route, stream):
    server.inject(
        Answer('{"action": "hit"}', ending="filter"),
        Error(400, "The prompt triggered our content management policy.", "content_filter"),
        Answer("", refusal="I do not gamble."),
    )
    filtered, blocked, declined = ask(player_at(server.url, route, stream=stream), times=3)
    assert filtered.refusal in ("content_filter", "refusal", "SAFETY")
    assert filtered.usage is not None
    assert blocked.refusal == "The prompt triggered our content management policy."
    if not route.startswith(("google", "mistral")):
        assert declined.refusal == "I do not gamble."
    with pytest.raises(NoMove, match="refusal"):
        parse_reply(filtered)


def test_an_error_within_a_stream_is_a_fault_that_may_be_billed(server, route):
    server.inject(Error(529, "Overloaded.", "overloaded_error", after='{"action": "hit"}'))
    fault = ask(player_at(server.url, route, stream=True))
    assert (fault.passing, fault.may_be_billed) == (True, True)


@both_ways
def test_a_proxys_block_page_is_a_fault_and_no_refusal(server, route, stream):
    said = "This page was blocked by your organisation's web content filter."
    server.inject(Error(403, body=f"<html><style>p {{}}</style><p>{said}</p></html>"), Error(403, said))
    for fault in ask(player_at(server.url, route, stream=stream), times=2):
        assert (fault.kind, fault.may_be_billed) == ("auth", False)
        assert f"(HTTP 403): {said} A proxy or firewall" in str(fault)


@both_ways
def test_each_failure_is_one_request_and_a_fault_of_its_kind(server, route, stream):
    kinds = {name: kind for name, kind in FAULTS.items() if name != "hang"} | {"redirect": "not_found"}
    server.inject(*kinds, Error(429, "Slow down.", headers={"Retry-After": "7"}))
    *faults, limited, reply = ask(player_at(server.url, route, stream=stream), times=len(kinds) + 2)
    assert {name: getattr(fault, "kind", fault) for name, fault in zip(kinds, faults, strict=True)} == kinds
    billed = {name for name, fault in zip(kinds, faults, strict=True) if fault.may_be_billed}
    assert billed == {"bad_gateway", *(name for name, kind in kinds.items() if kind == "broken_reply")}
    assert all("\n" not in str(fault) for fault in faults)
    assert (limited.kind, limited.retry_after) == ("rate_limit", 7)
    assert json.loads(reply.text)["action"] in ("hit", "stand")
    assert server.count == len(kinds) + 2


def test_a_server_that_is_not_there_is_unreachable(route):
    fault = ask(player_at(closed_url(), route))
    assert (fault.kind, fault.may_be_billed) == ("unreachable", False)
    assert "nothing listens there" in str(fault)


def test_an_echoed_key_goes_no_further(server, route):
    server.inject(
        "auth",
        Error(500, "x" * 280 + " {key}"),
        Error(401, f"Incorrect API key provided: {KEY[:10]}*****{KEY[-4:]}."),
        Answer(f"Your key is {KEY}", f"It sent {KEY}"),
    )
    *faults, reply = ask(player_at(server.url, route), times=4)
    shown = [repr(reply), *("".join(traceback.format_exception(fault)) for fault in faults)]
    assert not any(part in text for text in shown for part in (KEY[:10], KEY[-4:]))
    assert all(fault.__context__ is None for fault in faults)
    assert "PLAYER_KEY" in str(faults[0])


def test_calls_run_together_and_a_timeout_hangs_up(server, route):
    server.inject(*["hang"] * 12)

    async def until(in_flight):
        deadline = time.monotonic() + 30
        while server.in_flight != in_flight:
            assert time.monotonic() < deadline
            await asyncio.sleep(0.01)

    async def work(backend):
        calls = [asyncio.create_task(outcome(backend)) for _ in range(12)]
        await until(12)
        for call in calls:
            call.cancel()
        await asyncio.wait(calls)
        await until(0)
        return all(call.cancelled() for call in calls), await outcome(backend)

    cancelled, reply = using(player_at(server.url, route), work)
    assert cancelled
    assert "action" in reply.text


def test_refused_settings_are_adapted_once_and_recorded(server, route):
    def fussy(call):
        if setting(call, "temperature") is not None:
            return Error(400, "Unsupported parameter: 'temperature' is not supported with this model.")
        if setting(call, *LIMITS) > 2048:
            return Error(400, "max_tokens is too large: 4096. This model supports at most 2048 completion tokens.")
        return "fine"

    async def work(backend):
        together = await asyncio.gather(*(outcome(backend) for _ in range(4)))
        before = server.count
        return [*together, await outcome(backend)], server.count - before, backend.max_tokens

    server.responder = fussy
    replies, later_requests, max_tokens = using(player_at(server.url, route, temperature=0.6, max_tokens=4096), work)
    assert (later_requests, max_tokens) == (1, 2048)
    assert all(setting(call, *LIMITS) for call in server.calls)
    for reply in replies:
        assert reply.text == "fine"
        assert "temperature" not in reply.sent
        assert reply.sent["adjusted"] == (
            "Temperature 0.6 was refused, so the model's default applies. "
            "The reply limit of 4,096 is over the model's maximum, so it is 2,048."
        )


def test_the_schema_is_sent_and_its_refusal_says_what_to_do(server, route):
    server.inject(Answer("fine"), Error(400, "response_format json_schema is not supported in thinking mode."))
    player = player_at(server.url, route, structured=True, reasoning_effort="low")
    reply, fault = ask(player, times=2, schema=SCHEMA)
    call = server.calls[0]
    assert call.messages == list(MESSAGES)
    if call.dialect == "anthropic":
        sent = call.body["output_config"]["format"]["schema"]
        assert "minimum" not in sent["properties"]["amount"]["anyOf"][0]
    elif call.dialect == "google":
        sent = call.body["generationConfig"]["responseJsonSchema"]
    else:
        wrapper = call.body["response_format"]["json_schema"] if call.dialect == "chat" else call.body["text"]["format"]
        assert wrapper["strict"] is True
        sent = wrapper["schema"]
    assert list(sent["properties"]) == ["reasoning", "action", "amount"]
    assert sent["properties"]["action"]["enum"] == ["hit", "stand"]
    assert reply.sent["structured"] is True
    assert (fault.kind, server.count) == ("bad_request", 2)
    assert "Drop --structured" in str(fault)
