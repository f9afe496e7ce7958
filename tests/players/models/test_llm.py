import asyncio
import json
import threading
from types import SimpleNamespace

import llm
import pytest
from llm.plugins import pm

from feltbench.core.calls import Usage
from feltbench.core.errors import InputError
from feltbench.players.models import open_backend
from feltbench.players.spec import parse_player
from tests.support.routes import KEY, MESSAGES, SCHEMA, ask, outcome, using


class Plugin(llm.Model):
    model_id = "plug:latest"
    supports_schema = True

    class Options(llm.Options):
        num_predict: int | None = None

    def execute(self, prompt, stream, response, conversation):
        yield from self.answer(prompt, stream, response)


@pytest.fixture
def plugin():
    model = Plugin()

    class Registration:
        @llm.hookimpl
        def register_models(self, register):
            register(model, aliases=["plug"])

    pm.register(Registration(), name="test-plugin")
    yield model
    pm.unregister(name="test-plugin")


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'gpt-4o-mini'"):
        open_backend(parse_player("gpt-4o-mni"))


def test_a_missing_key_says_how_to_set_it():
    with pytest.raises(InputError, match=r"`llm keys set openai`, or in the environment variable OPENAI_API_KEY"):
        open_backend(parse_player("4o"))


def test_a_broken_models_file_is_named_and_not_quoted(tmp_path):
    (tmp_path / "extra-openai-models.yaml").write_text(f"- headers: [{KEY}\n: :", encoding="utf-8")
    with pytest.raises(InputError, match=r"extra-openai-models\.yaml") as refused:
        open_backend(parse_player("local"))
    assert KEY not in str(refused.value)


def test_openais_key_never_goes_to_another_server(server, llm_models, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    served = {"model_name": "model", "api_base": server.url}
    llm_models({"model_id": "open", **served}, {"model_id": "keyed", "aliases": ["k"], "api_key_name": "own", **served})
    ask(parse_player("open"))
    with pytest.raises(InputError, match=r"Set it with `llm keys set own`\.$"):
        open_backend(parse_player("keyed"))
    (tmp_path / "keys.json").write_text(json.dumps({"own": "stored-key-1234", "openai": KEY}), encoding="utf-8")
    server.inject("auth")
    fault = ask(parse_player("k"))
    assert KEY not in str([call.headers for call in server.calls])
    assert server.calls[1].key == "stored-key-1234"
    assert "stored-key" not in str(fault)
    assert {path.name for path in tmp_path.iterdir()} == {"extra-openai-models.yaml", "keys.json"}


def test_a_plugin_gets_the_whole_conversation_off_the_loop(plugin):
    seen = SimpleNamespace()

    def answer(prompt, stream, response):
        seen.prompt, seen.stream, seen.thread = prompt, stream, threading.current_thread()
        response.set_usage(input=30, output=500)
        response.response_json = {"candidates": [{"finishReason": "MAX_TOKENS"}]}
        yield llm.parts.StreamEvent(type="reasoning", chunk="So.")
        yield "hit"

    plugin.answer = answer
    reply = ask(parse_player("plug:latest", {"max_tokens": 500, "temperature": 0.7}), schema=SCHEMA)
    assert [(message.role, message.parts[0].text) for message in seen.prompt.messages] == list(MESSAGES)
    assert seen.prompt.system == MESSAGES[0].text
    assert all(message.text in seen.prompt.prompt for message in MESSAGES[1:])
    assert (seen.prompt.options.num_predict, seen.prompt.schema, seen.stream) == (500, SCHEMA, False)
    assert seen.thread.daemon
    assert (reply.text, reply.thinking, reply.truncated, reply.usage) == ("hit", "So.", True, Usage(30, 500))
    assert reply.sent == {
        "num_predict": 500,
        "chosen_limit": 500,
        "structured": True,
        "adjusted": "Temperature 0.7 was not sent, since this model does not take it.",
    }


def test_anthropics_plugin_counts_cached_tokens_apart_and_raises_for_a_refusal(plugin):
    stop_reasons = iter(["end_turn", "refusal"])

    def answer(prompt, stream, response):
        details = {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 70}
        response.set_usage(input=30, output=5, details=details)
        response.response_json = {"id": "msg_1", "model": "claude-served", "stop_reason": next(stop_reasons)}
        yield "hit"
        if response.response_json["stop_reason"] == "refusal":
            raise llm.ModelError("Claude refused")

    plugin.answer = answer
    reply, refused = ask(parse_player("plug"), times=2)
    assert reply.usage == refused.usage == Usage(1000, 5, cached=900, cache_written=70)
    assert (reply.served_model, reply.response_id, reply.refusal) == ("claude-served", "msg_1", None)
    assert refused.refusal == "refusal"


def test_a_plugins_stream_that_just_stops_is_a_fault(plugin):
    plugin.can_stream, plugin.answer = True, lambda *_: ['{"action": "hit"}']
    assert ask(parse_player("plug", {"stream": True})).kind == "broken_reply"


def test_a_plugins_exceptions_are_classified(plugin):
    limited = Exception("Slow down")
    limited.response = SimpleNamespace(status_code=429, headers={"Retry-After": "3"})
    refused = llm.ModelError("No luck")
    refused.__cause__ = ConnectionRefusedError()
    cases = [
        (limited, "rate_limit"),
        (refused, "unreachable"),
        (llm.ModelError("The model is overloaded. Please try again later."), "server"),
        (llm.ModelError("API key not valid. Please pass a valid API key."), "auth"),
        (
            llm.ModelError("The input token count (9) exceeds the maximum number of tokens allowed (8)."),
            "context_window",
        ),
        (TimeoutError(), "timeout"),
        (KeyError("candidates"), "broken_reply"),
    ]
    errors = iter(error for error, _ in cases)

    def answer(*_):
        raise next(errors)

    plugin.answer = answer
    faults = ask(parse_player("plug"), times=len(cases))
    assert [fault.kind for fault in faults] == [kind for _, kind in cases]
    assert faults[0].retry_after == 3


def test_a_plugin_that_hangs_holds_up_neither_the_timeout_nor_the_exit(plugin):
    release = threading.Event()
    plugin.answer = lambda *_: [str(release.wait(60))]

    async def work(backend):
        async with asyncio.timeout(0.05):
            await outcome(backend)

    with pytest.raises(TimeoutError):
        using(parse_player("plug"), work)
    release.set()


def test_a_plugin_with_no_limit_plays_only_if_it_has_no_price(plugin):
    plugin.Options, plugin.supports_conversation, plugin.supports_schema = llm.Options, False, False
    plugin.answer = lambda *_: ["hit"]
    reply = ask(parse_player("plug"))
    assert (reply.text, reply.usage) == ("hit", None)
    assert "No reply limit was sent" in reply.sent["adjusted"]
    with pytest.raises(InputError, match="no bound"):
        open_backend(parse_player("plug", {"price": "1/2"}))
    with pytest.raises(InputError, match="Drop --structured"):
        open_backend(parse_player("plug", {"structured": True}))
