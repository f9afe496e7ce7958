"""`check` fails when a run would."""

import pytest

import feltbench
from feltbench.core.calls import Usage
from feltbench.core.registry import load_game
from feltbench.match.prompts import system_prompt
from tests.support import cli
from tests.support.routes import KEY
from tests.support.server import Answer, Error, legal_move


def check(server, **arguments):
    (found,) = feltbench.check_players(f"m@{server.url}", games="roulette", **arguments)
    return found.problem, " ".join(found.findings)


def test_a_provider_is_sent_a_real_prompt_with_the_runs_settings_and_nothing_more(stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", stand_in.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    stand_in.responder = lambda call: Answer(legal_move(call), model="gpt-4o-2024-08-06")
    ended = cli.feltbench("check", "roulette", "-p", "openai:gpt-4o", "--structured", "--no-stream")
    (call,) = stand_in.calls
    assert (ended.status, call.streamed, call.messages[0][1]) == (0, False, system_prompt(load_game("roulette")))
    assert "explanation" in call.body["text"]["format"]["schema"]["properties"] and "test" not in call.prompt
    assert "served by gpt-4o-2024-08-06" in ended.out


@pytest.mark.parametrize(
    ("answer", "problem", "named", "calls"),
    [
        (Answer("", '{"action": "pass"}'), "empty", "reasoning_content", 1),
        (Answer("", ending="tool"), "empty", "tool call", 1),
        (Answer("", refusal="I do not gamble."), "refused", "(I do not gamble)", 1),
        (Answer("", "Let me see", "length"), "truncated", "--max-tokens", 1),
        (Answer("Red, I think."), "unparsable", "--structured", 4),
        (Answer('{"action": "juggle"}'), None, "usable JSON", 1),
    ],
)
def test_a_reply_that_a_run_could_not_use_fails_and_is_named(stand_in, answer, problem, named, calls):
    stand_in.responder = lambda call: answer
    found, said = check(stand_in)
    assert (found, stand_in.count) == (problem, calls) and named in said


@pytest.mark.parametrize(("max_tokens", "problem"), [(None, "drops_input"), (500, None)])
def test_a_server_that_silently_keeps_4096_tokens_is_found_if_the_run_needs_more(stand_in, max_tokens, problem):
    def ollama(call):
        words = sum(len(text.split()) for _, text in call.messages)
        return Answer(legal_move(call), usage=Usage(min(4096, words + 400), 20))

    stand_in.responder = ollama
    found, said = check(stand_in, max_tokens=max_tokens)
    assert (found, "OLLAMA_CONTEXT_LENGTH" in said) == (problem, bool(problem))


def test_a_server_that_says_its_context_is_short_passes_if_the_prompt_fits(stand_in):
    stand_in.inject(Error(400, "the request exceeds the available context size"))
    problem, said = check(stand_in)
    assert problem is None and "replies may be cut off" in said


def test_a_budget_with_no_price_fails_before_any_call(stand_in):
    assert (check(stand_in, budget=1)[0], stand_in.count) == ("setup", 0)
