import signal
import sys

import pytest

import feltbench as api
from tests.support.cli import feltbench, hear_ctrl_c, start

ONE_ROUND = ("--set", "rounds=1", "--seed", "example")


def moves_in(folder, match=0):
    run = api.open_run(folder)
    return [step.move for step in run.match(run.match_ids()[match]).steps]


@pytest.mark.parametrize(
    "typed", ["50\nstand\n", "bet $50\n2\n", '2\n50\n{"action": "Stand"}\n', "?\n9999\n50\nSTAND\n"]
)
def test_a_person_may_type_a_number_a_name_or_json(tmp_path, typed):
    ended = feltbench("play", "blackjack", *ONE_ROUND, "-o", tmp_path, typed=typed)
    assert ended.status == 0
    assert moves_in(tmp_path) == [{"action": "bet", "amount": 50}, {"action": "stand"}]


def test_a_person_is_asked_until_the_move_is_legal(tmp_path):
    ended = feltbench("play", "blackjack", *ONE_ROUND, "-o", tmp_path, typed="9999\n" * 6 + "50\nstand\n")
    assert ended.out.count("500") >= 6
    assert api.open_run(tmp_path).leaderboard()[0].fallback_rate == 0


def test_stakes_are_typed_on_one_line(tmp_path):
    feltbench("play", "roulette", *ONE_ROUND, "-o", tmp_path, typed="red 10, split 17-20 5\n")
    assert [(bet["type"], bet["amount"]) for bet in moves_in(tmp_path)[0]["bets"]] == [("red", 10), ("split", 5)]


def test_leaving_keeps_the_match_and_finishing_starts_another(tmp_path):
    command = ("play", "roulette", "--set", "rounds=2", "-o", tmp_path)
    assert feltbench(*command, typed="red 7\nq\n").status == 3
    assert feltbench(*command, typed="pass\n").status == 0
    assert [move["action"] for move in moves_in(tmp_path)] == ["bet", "pass"]
    assert feltbench(*command, typed="pass\npass\n").status == 0
    assert api.open_run(tmp_path).leaderboard()[0].matches == 2


@pytest.mark.parametrize(("game", "option"), [("deal", "max_turns=30"), ("holdem", "hands=4")])
def test_a_person_sees_no_hidden_event_and_joins_the_leaderboard(tmp_path, game, option):
    ended = feltbench(
        "play", game, "-p", "bot:random", "--set", option, "--seed", "x", "-o", tmp_path, typed="1\n" * 999
    )
    assert ended.status == 0
    run = api.open_run(tmp_path)
    view, match = api.load_game(game).view, run.match(run.match_ids()[0])
    lines = {
        visible: {view.narrate(e, ["human", "bot:random"]) for e in match.events() if e.visible_to(0) == visible}
        for visible in (True, False)
    }
    assert lines[False] - lines[True]
    assert not (lines[False] - lines[True] - {""}) & set(ended.out.splitlines())
    assert {row.player for row in run.leaderboard()} == {"human", "bot:random"}


def test_at_a_game_for_one_the_others_play_the_same_seed(tmp_path):
    assert (
        feltbench("play", "roulette", "-p", "bot:flat", "--set", "rounds=1", "-o", tmp_path, typed="red 10\n").status
        == 0
    )
    first, second = api.open_run(tmp_path).leaderboard()
    assert {first.player, second.player} == {"human", "bot:flat"} and first.raw == second.raw


@pytest.mark.slow
def test_real_standard_input(tmp_path):
    process = start("play", "roulette", *ONE_ROUND, "-o", tmp_path, stdin=-1)
    process.communicate("\ufeff31 10\r\n", timeout=60)
    assert (process.returncode, api.open_run(tmp_path).leaderboard()[0].raw) == (0, 350)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_at_the_prompt_ends_cleanly(tmp_path):
    with start("play", "roulette", *ONE_ROUND, "-o", tmp_path, stdin=-1, preexec_fn=hear_ctrl_c) as process:
        shown = ""
        while not shown.endswith("Your move:") and process.poll() is None:
            shown += process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
