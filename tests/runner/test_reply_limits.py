"""A reply limit that we chose never lowers a score, and raising it asks only for the answers that were cut off."""

import json

import pytest

import feltbench
from feltbench import Player
from feltbench.core.calls import Usage
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import rows_of, sql
from tests.support.server import Answer, legal_move

QUESTIONS = 12


def is_hard(call):
    return quiz.cards_in(call.messages[1][1])[0] % 3 == 0


def thinker(needs, context=10**9):
    """It is always right, but takes so many tokens over a hard question."""

    def respond(call):
        room = min(call.body["max_tokens"], context)
        if is_hard(call) and room < needs:
            return Answer("", "Let me see.", ending="length", usage=Usage(100, room))
        return json.dumps(quiz.player()("", call.messages[1][1]))

    return respond


@pytest.fixture
def sit(quizzes, stand_in, tmp_path):
    """It returns how the command ended, and the calls that it made."""

    def sit(*flags):
        before = len(stand_in.calls)
        ended = command("exam", "red", "-p", f"m@{stand_in.url}", "--questions", QUESTIONS, "-o", tmp_path, *flags)
        return ended, stand_in.calls[before:]

    return sit


def only_row(folder):
    (row,) = rows_of(feltbench.open_run(folder)).values()
    return row


@pytest.mark.parametrize("retries", [pytest.param(0, marks=pytest.mark.slow), 3])
def test_cut_off_answers_wait_for_a_higher_limit_and_join_the_same_row(sit, stand_in, tmp_path, retries):
    stand_in.responder, flags = thinker(needs=90_000), ("--retries", retries, "--price", "m=1/1")
    ended, calls = sit(*flags)
    hard = [call.messages for call in calls if is_hard(call)]
    assert ended.status == 3 and "--max-tokens 128000" in ended.err
    assert len(calls) == QUESTIONS and 0 < len(hard) < QUESTIONS
    assert sql(tmp_path, "SELECT count(*), sum(fallback) FROM steps") == [(QUESTIONS - len(hard), 0)]

    ended, calls = sit(*flags)
    assert (ended.status, calls) == (3, [])
    again = {"questions": QUESTIONS, "retries": retries, "max_tokens": 128_000}
    (estimate,) = feltbench.estimate("red", [f"m@{stand_in.url}"], out=tmp_path, exam=True, **again)
    assert estimate.calls == len(hard) and estimate.output_tokens > 64_000 * len(hard)
    ended, calls = sit(*flags, "--max-tokens", 128_000)
    assert ended.status == 0 and sorted(call.messages for call in calls) == sorted(hard)
    assert only_row(tmp_path).score == pytest.approx(100)
    assert only_row(tmp_path).cost_usd > len(hard) * 0.064
    assert sit(*flags, "--max-tokens", 128_000)[1] == sit(*flags)[1] == []
    assert command("verify", tmp_path).status == 0


@pytest.mark.slow
def test_the_users_own_limit_counts_against_the_model_until_it_is_raised_again(sit, stand_in, tmp_path):
    stand_in.responder = thinker(needs=150_000)
    hard = sum(map(is_hard, sit()[1]))
    ended, calls = sit("--max-tokens", 64_000)
    assert (ended.status, len(calls)) == (0, 4 * hard)
    assert sql(tmp_path, "SELECT sum(fallback) FROM steps") == [(hard,)]
    assert sit("--max-tokens", 64_000)[1] == []
    ended, calls = sit("--max-tokens", 200_000)
    assert (ended.status, len(calls)) == (0, hard)
    assert only_row(tmp_path).score == pytest.approx(100)
    assert command("verify", tmp_path).status == 0


def test_a_servers_short_context_is_retried_and_never_scored(sit, stand_in, tmp_path):
    stand_in.responder = thinker(needs=9000, context=4096)
    ended, calls = sit()
    hard = sum(map(is_hard, calls)) // 4
    assert ended.status == 3 and "longer context" in ended.err
    stand_in.responder = thinker(needs=9000)
    ended, calls = sit()
    assert (ended.status, len(calls), only_row(tmp_path).score) == (0, hard, pytest.approx(100))


def test_a_lower_limit_or_one_beside_the_default_is_a_player_of_its_own(sit, stand_in, tmp_path):
    sit()
    assert len(sit("--max-tokens", 500)[1]) == QUESTIONS
    both = [f"m@{stand_in.url}", Player(f"m@{stand_in.url}", "long", {"max_tokens": 100_000})]
    assert len(rows_of(feltbench.exam("red", both, out=tmp_path, questions=QUESTIONS))) == 3


def test_a_small_budget_lowers_our_limit_and_a_larger_one_asks_for_what_it_cut_off(sit, stand_in, tmp_path):
    stand_in.responder, price = thinker(needs=30_000), ("--price", "m=0/10")
    ended, calls = sit(*price, "--budget", 0.8)
    assert ended.status == 3 and {call.body["max_tokens"] for call in calls} == {20_000}
    assert sit(*price, "--budget", 10)[0].status == 0
    assert only_row(tmp_path).score == pytest.approx(100)


def test_a_match_goes_on_from_the_move_that_was_cut_off(stand_in, tmp_path):
    arguments = ("run", "roulette", "--seeds", 1, "--set", "rounds=3", "-p", f"m@{stand_in.url}", "-o", tmp_path)
    cut = Answer("So", ending="length", usage=Usage(100, 64_000))
    stand_in.responder = lambda call: cut if stand_in.count == 2 else legal_move(call)
    assert command(*arguments).status == 3
    assert command(*arguments, "--max-tokens", 100_000).status == 0
    assert stand_in.count == 4 and stand_in.calls[1].messages == stand_in.calls[2].messages
    assert command("verify", tmp_path).status == 0
