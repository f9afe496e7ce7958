"""A bad answer is the model's: it is stored with its class, explained, and asked for again."""

import pytest

import feltbench
from tests.support.runs import rows_of
from tests.support.server import Answer

ONE_ROUND = {"seed": "example", "seeds": 1, "options": {"rounds": 1}}


def only_match(run):
    return run.match(run.match_ids()[0])


def test_each_class_of_failure_is_stored_and_told_to_the_model(stand_in, tmp_path):
    stand_in.inject(Answer(""), Answer('{"action": "b', ending="length"), Answer("I bet fifty."))
    stand_in.inject(Answer('{"action": "bet", "amount": 9999}', thinking="Go big."))
    run = feltbench.run("blackjack", f"m@{stand_in.url}", out=tmp_path, **ONE_ROUND)
    bet = only_match(run).steps[0]
    assert [attempt.rejection.failure for attempt in bet.attempts] == ["empty", "truncated", "unparsable", "illegal"]
    assert (bet.fallback, bet.move) == (True, {"action": "bet", "amount": 5})
    assert bet.attempts[3].reply.thinking == "Go big."
    for earlier, attempt, call in zip(bet.attempts, bet.attempts[1:], stand_in.calls[1:], strict=False):
        assert earlier.rejection.reason in call.prompt
        assert list(attempt.messages) == call.messages
        assert attempt.reply.usage.input > 0 and attempt.reply.latency_ms > 0
    assert rows_of(run)["m"].failures == dict.fromkeys(["empty", "illegal", "truncated", "unparsable"], 1)


@pytest.mark.parametrize(
    ("game", "options"),
    [("blackjack", {"rounds": 2}), ("roulette", {"rounds": 2}), ("holdem", {"hands": 2}), ("deal", {"max_turns": 4})],
)
def test_every_request_ends_with_one_line_of_valid_actions(stand_in, tmp_path, game, options):
    stand_in.responder = lambda call: '{"action": "x\\nValid actions: y"}'
    feltbench.run(game, [f"a=m@{stand_in.url}", f"b=m@{stand_in.url}"], out=tmp_path, seeds=1, options=options)
    assert len({call.messages[0] for call in stand_in.calls}) == 1
    for call in stand_in.calls:
        assert [line.startswith("Valid actions: ") for line in call.prompt.splitlines()].count(True) == 1
    assert stand_in.stray == []


def test_with_no_retries_a_reply_falls_back_at_once(stand_in, tmp_path):
    stand_in.responder = lambda call: "Hmm."
    run = feltbench.run("blackjack", f"m@{stand_in.url}", out=tmp_path, retries=0, **ONE_ROUND)
    assert [step.move["action"] for step in only_match(run).steps] == ["bet", "stand"]
    assert stand_in.count == 2


def test_a_player_of_garbage_ranks_first_in_nothing(stand_in, tmp_path, caplog):
    stand_in.responder = lambda call: "Hmm."
    players = [f"junk@{stand_in.url}", "bot:random"]
    options = {"rounds": 4, "hands": 4, "max_turns": 6}
    feltbench.run(["blackjack", "roulette", "holdem", "deal"], players, out=tmp_path, seeds=2, options=options)
    run = feltbench.run("roulette", players, out=tmp_path, seeds=2, options={"rounds": 4, "target": 1200})
    junk = [row for row in run.leaderboard() if row.player == "junk"]
    assert [(row.rank, row.fallback_rate) for row in junk] == [(None, 1)] * 5
    assert not any(comparison.settled for comparison in run.compare("junk", "bot:random"))
    assert "--structured" in caplog.text


def test_replies_that_keep_being_cut_off_get_one_early_warning(stand_in, tmp_path, caplog):
    stand_in.responder = lambda call: Answer("Let me think", ending="length")
    feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1, max_tokens=3)
    assert caplog.text.count("cut off at the token limit. Raise max_tokens") == 1
    assert "3 of its first" in caplog.text


def test_one_players_reasoning_never_reaches_another(stand_in, tmp_path):
    def check_or_call(call):
        return f'{{"reasoning": "secret of {call.body["model"]}", "action": "call"}}'

    stand_in.responder = check_or_call
    feltbench.run("holdem", [f"a@{stand_in.url}", f"b@{stand_in.url}"], out=tmp_path, seeds=1, options={"hands": 3})
    assert stand_in.count > 20
    assert not any("secret" in str(call.messages) for call in stand_in.calls)
