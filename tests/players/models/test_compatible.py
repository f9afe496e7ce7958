import asyncio
import subprocess
import sys

import pytest

from feltbench.core.calls import Usage
from feltbench.core.errors import InputError
from feltbench.players.models import open_backend
from feltbench.players.models.compatible import connection
from feltbench.players.spec import parse_player
from tests.support.routes import KEY, ask, outcome, player_at, using
from tests.support.server import Answer, Error


def completion(message, ending="stop", **rest):
    return Error(200, body={"choices": [{"message": message, "finish_reason": ending}], **rest})


def test_no_provider_library_is_imported_until_a_player_needs_it():
    script = """
import sys
from feltbench.players import models, spec
heavy = {"aiohttp", "pydantic_ai", "llm", "openai", "genai_prices", "httpx2"}
assert not heavy & sys.modules.keys()
models.open_backend(spec.parse_player("m@http://127.0.0.1:1/v1", {"price": "1/2"}))
assert heavy & sys.modules.keys() == {"aiohttp"}
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_only_a_named_key_is_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.inject("auth")
    fault = ask(parse_player(f"gpt-4o@{server.url}"))
    (call,) = server.calls
    assert (call.path, call.key) == ("/v1/chat/completions", None)
    assert call.body.keys() == {"model", "messages", "stream", "max_tokens"}
    assert "key_env" in str(fault)


def test_a_key_is_checked_before_play(monkeypatch, server):
    with pytest.raises(InputError, match="Set the environment variable UNSET"):
        open_backend(player_at(server.url, "url", key_env="UNSET"))
    with pytest.raises(InputError) as pasted:
        open_backend(player_at(server.url, "url", key_env="gsk_4f9a1c07be2d48e6a3b5AbCdEf"))
    assert "gsk_" not in str(pasted.value)
    monkeypatch.setenv("PLAYER_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(InputError, match="line break"):
        open_backend(player_at(server.url, "url"))
    monkeypatch.setenv("PLAYER_KEY", f" {KEY}\r\n")
    ask(player_at(server.url, "url"))
    assert server.calls[0].key == KEY


def test_a_dummy_key_does_not_spoil_replies(server, monkeypatch):
    monkeypatch.setenv("PLAYER_KEY", "hit")
    server.inject(Answer('{"action": "hit"}'))
    assert ask(player_at(server.url, "url")).text == '{"action": "hit"}'


@pytest.mark.parametrize(
    "extra", [{"max_tokens": 10**6}, {"n": 8}, {"stream": True}, {"generationConfig": {"maxOutputTokens": 10**6}}]
)
def test_extra_body_cannot_lift_the_limit(extra):
    with pytest.raises(InputError, match="extra_body cannot set"):
        open_backend(parse_player("m@http://127.0.0.1:1/v1", {"extra_body": extra}))


def test_there_is_no_cap_on_connections(server):
    everyone = asyncio.Barrier(256)

    async def wait_for_all(call):
        await everyone.wait()
        return "fine"

    async def work(backend):
        async with asyncio.timeout(60):
            return await asyncio.gather(*(outcome(backend) for _ in range(256)))

    server.responder = wait_for_all
    assert {reply.text for reply in using(player_at(server.url, "url"), work)} == {"fine"}
    assert server.peak == 256


def test_an_endless_response_is_cut_off(server, monkeypatch):
    monkeypatch.setattr(connection, "MAX_BODY_BYTES", 1000)
    server.inject(Answer("x" * 2000))
    assert "over 1,000 bytes" in str(ask(player_at(server.url, "url")))


def test_a_proxy_serves_other_hosts_but_never_loopback(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.root.replace("//", "//user:proxy-secret@"))
    ask(player_at("http://models.invalid/v1", "url"))
    ask(player_at(server.url, "url"))
    through, direct = server.calls
    assert through.headers["host"] == "models.invalid"
    assert "proxy-authorization" not in direct.headers


def test_the_ways_that_servers_write_a_reply(server):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "So."}]}, {"type": "text", "text": "hit"}]
    cases = [
        (completion({"content": parts}), ("hit", "So.")),
        (completion({"content": "hit", "reasoning": "So."}), ("hit", "So.")),
        (completion({"content": "So.</think>hit"}), ("So.</think>hit", "So.")),
        (completion({"content": None, "refusal": "I do not gamble."}), ("", "")),
        (completion({"content": None, "tool_calls": [{}]}, "tool_calls"), ("", "")),
        (completion({"content": "half \ud83d"}), ("half \ufffd", "")),
    ]
    server.inject(*(body for body, _ in cases))
    replies = ask(player_at(server.url, "url"), times=len(cases))
    assert [(reply.text, reply.thinking) for reply in replies] == [expected for _, expected in cases]


def test_bodies_that_hold_no_answer(server):
    bodies = [[], "null", {}, {"choices": None}, {"choices": [None]}, {"choices": [{}]}, "[" * 100_000, ""]
    broken = [Error(200, body=body) for body in bodies]
    broken += [completion({"content": "hi"}, ending) for ending in ("error", "insufficient_system_resource")]
    no_credit = Error(200, body={"choices": None, "base_resp": {"status_msg": "insufficient balance"}})
    server.inject(*broken, no_credit)
    faults = ask(player_at(server.url, "url"), times=len(broken) + 1)
    assert [fault.kind for fault in faults] == ["broken_reply"] * len(broken) + ["quota"]


def test_the_ways_that_servers_count_tokens(server):
    counts = {"prompt_tokens": 100, "completion_tokens": 10}
    cases = [
        (counts | {"prompt_cache_hit_tokens": 64}, Usage(100, 10, cached=64)),
        (
            counts | {"total_tokens": 400, "completion_tokens_details": {"reasoning_tokens": 290}},
            Usage(100, 300, 0, 290),
        ),
        (counts | {"prompt_tokens_details": None, "total_tokens": "many"}, Usage(100, 10)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": -1, "completion_tokens": float("nan")}, None),
    ]
    server.inject(*(completion({"content": "hit"}, usage=usage) for usage, _ in cases))
    replies = ask(player_at(server.url, "url"), times=len(cases))
    assert [reply.usage for reply in replies] == [usage for _, usage in cases]


def test_the_limit_changes_its_name_but_is_never_dropped(server):
    server.responder = lambda call: Error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    assert ask(player_at(server.url, "url")).kind == "bad_request"
    limits = [{name: value for name, value in call.body.items() if "max" in name} for call in server.calls]
    assert limits == [{"max_tokens": 64_000}, {"max_completion_tokens": 64_000}]


@pytest.mark.parametrize("counted", ["{prompt}", "at least {least}"])
@pytest.mark.parametrize("prompt", [3000, 25_000])
def test_vllm_is_asked_for_what_fits_and_one_long_prompt_does_not_shorten_later_replies(server, counted, prompt):
    def vllm(call):
        limit = call.body["max_tokens"]
        said = (
            f"This model's maximum context length is 32768 tokens. However, you requested {limit} output tokens and "
            f"your prompt contains {counted.format(prompt=prompt, least=32_769 - limit)} input tokens."
        )
        return Error(400, said) if limit + prompt > 32_768 else "hit"

    async def work(backend):
        return await outcome(backend), backend.max_tokens

    server.responder = vllm
    reply, limit = using(player_at(server.url, "url", max_tokens=32_000), work)
    assert min(16_384, 32_768 - prompt) / 2 <= reply.sent["max_tokens"] <= 32_768 - prompt
    assert limit in (16_384, 32_768 - 2 * prompt) and "did not fit" in reply.sent["adjusted"]


def test_streaming_gives_way_to_what_the_server_can_do(server):
    server.responder = lambda call: "hit" if call.streamed else Error(400, "This model only support stream mode.")
    assert ask(player_at(server.url, "url")).text == "hit"
    assert ask(player_at(server.url, "url", stream=False)).kind == "bad_request"
    server.responder = lambda call: Error(422, "stream_options: extra") if "stream_options" in call.body else "hit"
    assert ask(player_at(server.url, "url", stream=True)).sent["stream"]
    server.responder = lambda call: Error(400, "Streaming is not supported.") if call.streamed else "hit"
    assert "not streamed" in ask(player_at(server.url, "url", stream=True)).sent["adjusted"]


def test_the_ways_that_servers_write_a_stream(server):
    def events(*lines):
        return Error(200, body="".join(f"{line}\r\n\r\n" for line in lines), content_type="text/event-stream")

    hit = 'data:{"choices": [{"delta": {"content": "{\\"action\\": \\"hit\\"}"}}]}'
    stop = 'data: {"choices": [{"finish_reason": "stop"}], "x_groq": {"usage": {"prompt_tokens": 9}}}'
    server.inject(
        events(": keep-alive", hit, "event: ping", stop),
        events(hit, "data: [DONE]"),
        events(hit),
        events(hit, 'error: {"code": 500, "message": "Out of memory"}'),
    )
    counted, closed, cut, failed = ask(player_at(server.url, "url", stream=True), times=4)
    assert (counted.text, counted.usage, closed.text) == ('{"action": "hit"}', Usage(9), '{"action": "hit"}')
    assert (cut.kind, failed.kind, failed.may_be_billed) == ("broken_reply", "server", True)


def test_a_server_that_never_says_why_it_stopped_is_believed_only_with_a_whole_answer(server):
    server.inject(*(completion({"content": text}, None) for text in ('{"action": "hit"}', '{"action": "h', "")))
    whole, half, empty = ask(player_at(server.url, "url"), times=3)
    assert (whole.text, half.kind, empty.kind) == ('{"action": "hit"}', "broken_reply", "broken_reply")


def test_a_server_that_bills_past_the_limit_raises_the_bound(server):
    async def work(backend):
        before = backend.max_tokens
        await outcome(backend)
        return before, backend.max_tokens

    server.inject(Answer("hit", usage=Usage(10, 9000)))
    assert using(player_at(server.url, "url", max_tokens=500), work) == (500, 128_500)
