"""Servers and providers differ from what one would assume. Each test has a stand-in behave as one of them does."""

import json

import pytest

import feltbench
from feltbench.core.calls import DEFAULT_LIMIT, GARBLED, Usage
from feltbench.players.backend import Request
from tests.support import streams
from tests.support.cli import feltbench as command
from tests.support.routes import MESSAGES, ask, outcome, player_at, using
from tests.support.runs import rows_of, sql
from tests.support.server import Answer, Error, legal_move

LOCAL = pytest.mark.parametrize("route", ["url", "ollama:gemma4"])
BOTH_WAYS = pytest.mark.parametrize("stream", [False, True])


def limit_of(call):
    return call.body["max_tokens"]


def ollamas_loop(text="", thinking=""):
    return Answer(text, thinking, ending=None, usage=False)


@LOCAL
@BOTH_WAYS
def test_a_loop_or_malformed_output_is_the_models_failure(server, route, stream):
    outcomes = [
        ollamas_loop('{"explanation": "I' + " really" * 31),
        ollamas_loop('{"explanation":' + "\n" * 31),
        ollamas_loop(thinking="So 16" + "!" * 31),
        Error(500, "prediction aborted, token repeat limit reached"),
        Error(500, "The model produced output that does not match the expected peg-native format"),
        Error(500, "The model produced output that does not match the expected peg-native format", after="{"),
    ]
    server.inject(*outcomes)
    replies = ask(player_at(server.url, route, stream=stream), times=len(outcomes))
    assert [reply.finish_reason for reply in replies] == [GARBLED] * server.count
    assert replies[0].text.endswith("really really")


def test_a_reply_that_keeps_breaking_off_is_the_models_only_where_others_come_whole(server):
    async def work(backend):
        before = [await outcome(backend) for _ in range(3)]
        server.inject(Answer("fine"))
        await backend.complete(Request(MESSAGES[1:]))
        return before, await outcome(backend)

    server.responder = lambda _: ollamas_loop('{"explanation": "Sixteen')
    before, after = using(player_at(server.url, "url"), work)
    assert [fault.kind for fault in before] == ["broken_reply"] * 3
    assert after.finish_reason == GARBLED


@pytest.mark.parametrize(("route", "is_the_models"), [("ollama:gemma4", True), ("url", False)])
def test_a_stream_that_keeps_closing_early_is_the_models_only_at_ollama(server, route, is_the_models):
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    chunk["choices"] = [{"index": 0, "delta": {"role": "assistant", "content": "Sixteen"}, "finish_reason": None}]
    server.inject(Answer("fine"))
    server.responder = lambda _: Error(200, body=f"data: {json.dumps(chunk)}\n\n", content_type="text/event-stream")
    _, *faults, last = ask(player_at(server.url, route, stream=True), times=4)
    assert [fault.kind for fault in faults] == ["broken_reply"] * 2
    assert last.finish_reason == GARBLED if is_the_models else last.kind == "broken_reply"


def test_a_run_with_a_looping_model_finishes_and_counts_the_loops(server, quizzes, tmp_path):
    server.responder = lambda _: ollamas_loop("ha" * 40)
    run = feltbench.exam("red", [f"m@{server.url}"], out=tmp_path / "run", questions=3, retries=1)
    assert server.count == 6
    assert sql(run.folder, "SELECT fallback FROM steps") == [(1,)] * 3


@LOCAL
@BOTH_WAYS
def test_a_full_shared_context_is_a_rate_limit(server, route, stream):
    said = "Context size has been exceeded."
    server.inject(Error(500, said), Error(500, body={"error": {"code": 500, "message": said}}, after=""))
    for fault in ask(player_at(server.url, route, stream=stream), times=2):
        assert fault.kind == "rate_limit" and "--concurrency" in str(fault)


def test_a_run_slows_down_until_a_shared_context_holds_its_calls(server, quizzes, tmp_path):
    full = Error(500, "Context size has been exceeded.")
    server.responder, server.delay = lambda call: full if server.in_flight > 2 else legal_move(call), 0.005
    run = feltbench.exam("red", [f"m@{server.url}"], out=tmp_path / "run", questions=12)
    assert server.count > 12
    assert sql(run.folder, "SELECT fallback FROM steps") == [(0,)] * 12


@pytest.mark.parametrize(("window", "prompt", "fitted"), [(32_768, 1580, 29_608), (4096, 3000, 1095)])
def test_sglang_is_asked_for_what_fits(server, window, prompt, fitted):
    def sglang(call):
        if limit_of(call) > window:
            return Error(
                400, f"max_completion_tokens is too large. This model supports at most {window} completion tokens."
            )
        said = (
            f"Requested token count exceeds the model's maximum context length of {window} tokens. You requested a "
            f"total of {prompt + limit_of(call)} tokens: {prompt} tokens from the input messages and {limit_of(call)} "
            "tokens for the completion. Please reduce the number of tokens in the input messages or the completion."
        )
        return Error(400, said) if prompt + limit_of(call) >= window else "fine"

    server.responder = sglang
    assert ask(player_at(server.url, "url")).sent["max_tokens"] == fitted


@pytest.mark.parametrize(
    "refusal",
    [
        lambda limit: Error(413, f"Request too large on tokens per minute (TPM): Limit 12000, Requested {limit + 900}"),
        lambda limit: Error(
            402, f"This request requires more credits, or fewer max_tokens. You requested up to {limit}"
        ),
        lambda _: Error(400, "Invalid max_tokens value."),
    ],
)
def test_only_our_own_limit_gives_way_to_a_provider_that_names_no_maximum(server, refusal):
    server.responder = lambda call: refusal(limit_of(call)) if limit_of(call) > 11_000 else "fine"
    assert ask(player_at(server.url, "url")).sent["max_tokens"] == 8000
    assert not ask(player_at(server.url, "url", max_tokens=64_000)).passing


def test_a_cut_off_reply_says_whether_the_limit_was_ours(server):
    cut = Answer("So", ending="length", usage=Usage(10, 64_000))
    server.inject(cut, cut, Error(400, "max_tokens is too large. This model supports at most 16384 tokens."), cut)
    players = [player_at(server.url, "url", **settings) for settings in ({}, {"max_tokens": 64_000}, {})]
    assert [ask(player).sent.get(DEFAULT_LIMIT) for player in players] == [64_000, None, None]


@LOCAL
@pytest.mark.parametrize(
    "refusal",
    [
        Error(400, "System role not supported"),
        Error(400, "This chat template does not accept system messages"),
        Error(400, "Invalid role: system"),
        Error(500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        Error(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
    ],
)
def test_a_refused_system_message_names_the_setting_that_mends_it(server, route, refusal):
    server.responder = lambda call: refusal if call.messages[0][0] == "system" else "fine"
    fault = ask(player_at(server.url, route))
    assert not fault.passing and "system_message: false" in str(fault)


def test_the_rules_can_begin_the_users_turn(server, quizzes, tmp_path):
    refusal = Error(400, "System role not supported")
    server.responder = lambda call: refusal if call.messages[0][0] == "system" else legal_move(call)
    arguments = ("exam", "red", "-p", f"m@{server.url}", "--questions", 1, "-o", tmp_path / "run")
    assert "--no-system-message" in command(*arguments).err
    assert command(*arguments, "--no-system-message").status == command("verify", tmp_path / "run").status == 0
    (_, rules), (_, request) = server.calls[0].messages
    assert server.calls[-1].messages == [("user", f"{rules}\n\n{request}")]


@pytest.mark.parametrize("effort", ["minimal", "xhigh", "max"])
@pytest.mark.parametrize(
    "route",
    ["url", "openrouter:openai/gpt-5.3-codex", "openai:gpt-6.1-sol", "openai:gpt-5.2", "anthropic:claude-opus-4-6"],
)
@pytest.mark.slow
def test_an_effort_is_sent_as_asked_or_the_reply_says_what_was_sent(server, route, effort):
    reply = ask(player_at(server.url, route, reasoning_effort=effort))
    body = server.calls[0].body
    sent = body.get("reasoning_effort") or (body.get("reasoning") or body["output_config"])["effort"]
    assert sent == effort or f"Reasoning effort {effort} was sent as {sent}." in reply.sent["adjusted"]
    assert sent == effort or not route.startswith(("url", "openrouter"))


@BOTH_WAYS
@pytest.mark.parametrize("code", ["invalid_prompt", "bio_policy", "server_error"])
def test_a_failed_response_is_a_refusal_if_a_policy_failed_it(server, code, stream):
    failed = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-4o", "output": []}
    failed |= {"status": "failed", "error": {"code": code, "message": "It was flagged."}}
    events = [
        {
            "type": "response.created",
            "sequence_number": 0,
            "response": failed | {"status": "in_progress", "error": None},
        },
        {"type": "response.failed", "sequence_number": 1, "response": failed},
    ]
    streamed = b"".join(streams.event(event, named=True) for event in events).decode()
    kind = "text/event-stream" if stream else "application/json"
    server.inject(Error(200, body=streamed if stream else json.dumps(failed), content_type=kind))
    ended = ask(player_at(server.url, "openai:gpt-4o", stream=stream))
    assert ended.passing if code == "server_error" else "It was flagged." in ended.refusal


@BOTH_WAYS
@pytest.mark.parametrize("route", ["url", "openrouter:z-ai/glm-4.7"])
def test_the_host_that_served_a_call_is_kept(server, route, stream):
    server.inject(Answer("fine", host="DeepInfra"), Answer("fine"))
    assert [reply.host for reply in ask(player_at(server.url, route, stream=stream), times=2)] == ["DeepInfra", None]


def test_boards_show_the_hosts_that_a_score_mixes(server, quizzes, tmp_path):
    server.responder = lambda call: Answer(legal_move(call), host=("DeepInfra", "Novita")[server.count == 1])
    run = feltbench.exam("red", [f"m@{server.url}"], out=tmp_path / "run", questions=3, concurrency=1)
    assert rows_of(run)["m"].hosts == {"DeepInfra": 2, "Novita": 1}
    assert {run.match(each).steps[0].attempts[0].reply.host for each in run.match_ids()} == {"DeepInfra", "Novita"}
    assert "m at DeepInfra (2 calls)" in " ".join(command("leaderboard", run.folder).out.split())
