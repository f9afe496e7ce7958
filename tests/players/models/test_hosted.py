import json

import pytest

from feltbench.core.calls import Usage
from feltbench.core.errors import InputError
from feltbench.players.models import open_backend
from feltbench.players.spec import parse_player
from tests.support.routes import KEY, MESSAGES, SCHEMA, ask, player_at
from tests.support.server import Answer, Error
from tests.support.wire import answer_body

pytestmark = pytest.mark.filterwarnings("ignore:Sampling parameters")

USUAL = [
    ("openai:gpt-4o", "OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1", "/v1/responses"),
    ("anthropic:claude-haiku-4-5", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "", "/v1/messages"),
    (
        "google:gemini-x",
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "",
        "/v1beta/models/gemini-x:streamGenerateContent",
    ),
    ("mistral:mistral-small-latest", "MISTRAL_API_KEY", "MISTRAL_BASE_URL", "", "/v1/chat/completions"),
    ("deepseek:deepseek-v4-pro", "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "", "/chat/completions"),
    ("xai:grok-4.3", "XAI_API_KEY", "XAI_BASE_URL", "/v1", "/v1/chat/completions"),
    ("openrouter:z-ai/glm-4.7", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "/v1", "/v1/chat/completions"),
    ("moonshotai:kimi-k3", "MOONSHOTAI_API_KEY", "MOONSHOTAI_BASE_URL", "/v1", "/v1/chat/completions"),
    ("alibaba:qwen-plus", "DASHSCOPE_API_KEY", "ALIBABA_BASE_URL", "/v1", "/v1/chat/completions"),
    ("zai:glm-4.7", "ZAI_API_KEY", "ZAI_BASE_URL", "/v4", "/v4/chat/completions"),
    ("cerebras:gpt-oss-120b", "CEREBRAS_API_KEY", "CEREBRAS_BASE_URL", "/v1", "/v1/chat/completions"),
    ("nebius:meta-llama/Llama-4", "NEBIUS_API_KEY", "NEBIUS_BASE_URL", "/v1", "/v1/chat/completions"),
]


@pytest.mark.parametrize(("name", "key_variable", "url_variable", "suffix", "path"), USUAL)
def test_the_usual_variables_give_the_key_and_address(
    server, monkeypatch, name, key_variable, url_variable, suffix, path
):
    monkeypatch.setenv(url_variable, server.root + suffix)
    with pytest.raises(InputError, match=key_variable):
        open_backend(parse_player(name))
    monkeypatch.setenv(key_variable, KEY)
    server.inject(Answer("hit", "So."))
    reply = ask(parse_player(name))
    (call,) = server.calls
    assert (call.path, call.key, call.messages) == (path, KEY, list(MESSAGES))
    assert (reply.text, reply.thinking) == ("hit", "So.")


@pytest.mark.parametrize("name", ["ollama:llama3.2:latest", "vllm:llama3.2:latest", "litellm:llama3.2:latest"])
def test_a_local_provider_needs_no_key_and_gets_none_of_openais(server, monkeypatch, name):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(parse_player(name, {"base_url": server.url}))
    (call,) = server.calls
    assert KEY not in str(call.headers)
    assert (call.body["model"], call.body["max_tokens"]) == ("llama3.2:latest", 64_000)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("opnai:gpt-6-luna", "Did you mean 'openai'"),
        ("gemini:gemini-3.8-flash", "Did you mean 'google'"),
        ("openai:", "names no model"),
        ("bedrock:nova", "MODEL@URL"),
        ("google-cloud:gemini-3.8-flash", "MODEL@URL"),
        ("vllm:qwen", "VLLM_BASE_URL"),
    ],
)
def test_a_name_that_cannot_work_is_refused_with_advice(name, advice):
    with pytest.raises(InputError, match=advice):
        open_backend(parse_player(name))


def test_anthropic_caches_only_the_rules_and_counts_the_write(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "another-account")
    usage = Usage(2000, 40, cached=300, cache_written=1500)
    server.inject(Answer("hit", usage=usage))
    reply = ask(player_at(server.url, "anthropic:claude-haiku-4-5"))
    (call,) = server.calls
    assert call.body["system"][-1]["cache_control"] == {"type": "ephemeral", "ttl": "5m"}
    assert "cache_control" not in str(call.body["messages"])
    assert "another-account" not in str(call.headers)
    assert reply.usage == usage


@pytest.mark.parametrize("max_tokens", [2000, 32_000])
def test_anthropic_thinks_within_the_limit(server, max_tokens):
    settings = {"reasoning_effort": "high", "temperature": 0.6, "max_tokens": max_tokens}
    reply = ask(player_at(server.url, "anthropic:claude-haiku-4-5", **settings))
    (call,) = server.calls
    assert 1024 <= call.body["thinking"]["budget_tokens"] < call.body["max_tokens"] == max_tokens
    assert "temperature" not in call.body | reply.sent
    assert "Temperature 0.6 was not sent" in reply.sent["adjusted"]


def test_a_limit_that_the_library_lowers_is_recorded(server):
    reply = ask(player_at(server.url, "anthropic:claude-haiku-4-5", max_tokens=500_000))
    assert reply.sent["max_tokens"] == server.calls[0].body["max_tokens"] == 64_000
    assert "so it is 64,000" in reply.sent["adjusted"]


def test_google_is_asked_for_its_thoughts_and_sets_no_deadline(server):
    ask(player_at(server.url, "google:gemini-3.8-flash", reasoning_effort="low"))
    (call,) = server.calls
    assert call.body["generationConfig"]["thinkingConfig"] == {"include_thoughts": True, "thinking_level": "LOW"}
    assert "x-server-timeout" not in call.headers


@pytest.mark.parametrize("stream", [False, True])
def test_a_prompt_that_google_blocks_is_a_refusal(server, stream):
    blocked = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 9}}
    events = Error(200, body=f"data: {json.dumps(blocked)}\n\n", content_type="text/event-stream")
    server.inject(events if stream else Error(200, body=blocked))
    reply = ask(player_at(server.url, "google:gemini-3.8-flash", stream=stream))
    assert (reply.text, reply.usage, reply.refusal) == ("", Usage(9), "SAFETY")


@pytest.mark.parametrize("stream", [False, True])
def test_a_limited_google_account_is_a_lasting_fault_and_no_refusal(server, stream):
    server.inject(Answer("", ending="PUP_LIMITED_DISABLED"))
    fault = ask(player_at(server.url, "google:gemini-3.8-flash", stream=stream))
    assert (fault.passing, fault.may_be_billed) == (False, False)
    assert "limited this account" in str(fault)


@pytest.mark.parametrize(
    ("suffix", "version", "path"),
    [
        ("", None, "/openai/v1/chat/completions"),
        ("/openai/v1/", None, "/openai/v1/chat/completions"),
        ("", "2024-10-21", "/openai/deployments/mine/chat/completions"),
    ],
)
def test_azure_needs_only_its_endpoint_and_key(server, monkeypatch, suffix, version, path):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.root + suffix)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", version or "")
    assert "action" in ask(parse_player("azure:mine")).text
    assert server.calls[0].path == path


@pytest.mark.parametrize(("name", "level"), [("openai:o3", "low"), ("google:gemini-3.1-pro-preview", "low")])
def test_a_model_that_cannot_stop_thinking_gets_room_and_a_note(server, name, level):
    reply = ask(player_at(server.url, name, reasoning_effort="none"))
    assert f"Reasoning effort none was sent as {level}" in reply.sent["adjusted"]
    assert 64_000 in reply.sent.values()


def test_deepseek_is_known_to_ignore_temperature_while_it_thinks(server):
    server.inject(Answer("hit", "So."))
    reply = ask(player_at(server.url, "deepseek:deepseek-v4-pro", temperature=0.2))
    assert "Temperature 0.2" in reply.sent["adjusted"]


def test_fast_mode_is_asked_for_with_its_header(server):
    reply = ask(player_at(server.url, "anthropic:claude-opus-5", extra_body={"speed": "fast"}))
    assert "fast-mode" in server.calls[0].headers["anthropic-beta"]
    assert reply.sent["speed"] == "fast"


def test_a_gateway_that_never_streams_is_no_longer_asked_to(server):
    async def whole(call):
        return Error(200, body=answer_body(call, Answer("hit")))

    server.responder = whole
    fault, reply = ask(player_at(server.url, "openai-chat:gpt-4o"), times=2)
    assert (fault.passing, reply.text) == (True, "hit")
    assert [call.streamed for call in server.calls] == [True, False]


@pytest.mark.parametrize("route", ["openai:gpt-6.1-sol", "llm"])
def test_an_account_that_may_not_have_summaries_plays_without(server, llm_models, route):
    def unverified(call):
        refusal = Error(400, "Your organization must be verified to generate reasoning summaries.")
        return refusal if "summary" in call.body["reasoning"] else "hit"

    server.responder = unverified
    llm_models({"model_id": "o", "model_name": "o", "api_base": server.url, "responses": True, "reasoning": True})
    settings = {"reasoning_effort": "low"}
    reply = ask(parse_player("o", settings) if route == "llm" else player_at(server.url, route, **settings))
    assert (reply.text, reply.sent["reasoning"]["effort"], server.count) == ("hit", "low", 2)


def test_a_schema_that_the_library_would_leave_out_is_not_dropped(server):
    fault = ask(player_at(server.url, "anthropic:claude-unheard-of"), schema=SCHEMA)
    assert (fault.kind, server.count) == ("bad_request", 0)
    assert "Drop --structured" in str(fault)


def test_thinking_that_is_billed_on_top_of_the_limit_is_in_the_bound(server):
    def bound(name):
        return open_backend(player_at(server.url, name, max_tokens=500)).max_tokens

    assert (bound("xai:grok-4.3"), bound("xai:grok-4-1-fast-non-reasoning")) == (128_500, 500)
    assert bound("deepseek:deepseek-v4-pro") == 500


def test_the_stand_in_writes_what_the_sdks_own_types_accept(server):
    from anthropic.types import Message
    from google.genai.types import GenerateContentResponse
    from openai.types.chat import ChatCompletion
    from openai.types.responses import Response

    types = {"url": ChatCompletion, "openai:x": Response, "anthropic:x": Message, "google:x": GenerateContentResponse}
    for route, sdk_type in types.items():
        ask(player_at(server.url, route, stream=False))
        for ending in ("stop", "length", "filter"):
            assert sdk_type.model_validate(answer_body(server.calls[-1], Answer("hit", "So.", ending)))
