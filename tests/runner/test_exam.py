"""An exam is a run, and a third party's game can set one."""

import asyncio
import itertools
import json

import pytest
from feltbench_kuhn import CARDS, Kuhn, values_of

import feltbench
from feltbench import Player
from feltbench.core.registry import load_exam
from tests.support.cli import feltbench as command
from tests.support.runs import rows_of, sql
from tests.support.server import fault, legal_move

pytestmark = pytest.mark.usefixtures("kuhn")


def asked(folder):
    return [question for (question,) in sql(folder, "SELECT DISTINCT question FROM matches ORDER BY seed_number")]


def test_the_examples_values_are_those_of_playing_every_deal_out():
    game = feltbench.load_game("kuhn", {"hands": 1})
    for number in range(12):
        position = load_exam("kuhn").questions(str(number), number)[0].observation
        opening = "bet" if position["facing_bet"] else "check"
        for move, value in values_of(position).items():
            won = total = 0
            for theirs, reply in itertools.product(set(CARDS) - {position["card"]}, ("call", "fold")):
                state, _ = game.start("seed")
                state.cards = [theirs, position["card"]]
                for action in (opening, move, reply)[: 2 + (move == "bet")]:
                    game.apply(state, {"action": action})
                bets, calls = position["bets"][theirs], position["calls"][theirs]
                weight = (bets if opening == "bet" else 100 - bets) * (calls if reply == "call" else 100 - calls)
                won, total = won + weight * state.chips[1], total + weight
            assert value == pytest.approx(won / total)
    feltbench.check_game(game.exam())


def test_one_call_is_one_graded_decision(stand_in, tmp_path):
    arguments = ("exam", "kuhn", "-p", f"m@{stand_in.url}", "-p", "bot:best", "-o", tmp_path)
    assert command(*arguments, "--questions", 6).status == 0
    first = asked(tmp_path)
    assert stand_in.count == 6 and all(call.prompt.count("Valid actions: ") == 1 for call in stand_in.calls)
    assert command(*arguments, "--questions", 10).status == 0
    assert stand_in.count == 10 and asked(tmp_path)[:6] == first
    best, model = command("leaderboard", tmp_path, "--json").json
    assert (best["metric"], best["score"], model["decisions"]) == ("skill", 100, 10)
    assert command("verify", tmp_path).status == 0
    assert command("export", tmp_path, "--format", "decisions", "-o", tmp_path / "rows.jsonl").status == 0
    row = json.loads((tmp_path / "rows.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert {"regret", "best", "values"} <= {name for name, value in row.items() if value is not None}


def test_all_of_a_players_questions_can_be_in_flight_at_once(stand_in, tmp_path):
    async def once_all_have_come(call):
        async with asyncio.timeout(30):
            while stand_in.peak < 100:
                await asyncio.sleep(0.01)
        return legal_move(call)

    stand_in.responder = once_all_have_come
    feltbench.exam("kuhn", f"m@{stand_in.url}", out=tmp_path, questions=100, concurrency=100)
    assert stand_in.peak == stand_in.count == 100


def test_a_paused_exam_resumes_with_the_unanswered_questions(stand_in, tmp_path):
    stand_in.responder = lambda call: fault("quota") if stand_in.count > 4 else legal_move(call)
    arguments = ("exam", "kuhn", "-p", f"m@{stand_in.url}", "--questions", 10, "--concurrency", 1, "-o", tmp_path)
    assert command(*arguments).status == 3
    stand_in.responder, before = legal_move, stand_in.count
    assert command(*arguments).status == 0 and stand_in.count - before == 6


def test_an_unusable_answer_earns_what_random_play_does(tmp_path):
    (row,) = feltbench.exam("kuhn", Player(lambda *_: "hmm", "mute"), out=tmp_path, questions=8).leaderboard()
    assert (row.score, row.stats["accuracy"], row.rank) == (pytest.approx(0, abs=1e-9), 0, None)


def test_a_private_exam_has_its_own_questions_and_board_and_is_solved_once(tmp_path, monkeypatch):
    feltbench.exam("kuhn", "bot:best", out=tmp_path, questions=4)
    feltbench.exam("kuhn", "bot:best", out=tmp_path, questions=4, seed="ours")
    monkeypatch.setattr(type(load_exam("kuhn")), "questions", lambda *_: pytest.fail("it was solved again"))
    run = asyncio.run(feltbench.exam_async("kuhn", "bot:random", out=tmp_path, questions=4, seed="ours"))
    assert len(asked(tmp_path)) == 8
    assert sorted(row.options["paper"][:7] for row in run.leaderboard()) == ["private", "private", "standar"]


def test_exams_from_two_labs_merge_onto_one_board(tmp_path):
    for bot in ("best", "random"):
        feltbench.exam("kuhn", f"bot:{bot}", out=tmp_path / bot, questions=30)
    merged = feltbench.merge([tmp_path / "best", tmp_path / "random"], tmp_path / "both")
    assert merged.compare("bot:best", "bot:random")[0].paired and rows_of(merged)["bot:best"].rank == 1


def test_a_dry_run_says_the_cost_and_the_gap_and_writes_nothing(stand_in, tmp_path):
    arguments = {"players": f"m@{stand_in.url}", "prices": {"m": (1, 1)}, "out": tmp_path / "run", "exam": True}
    (few,), (many,) = (feltbench.estimate("kuhn", questions=count, **arguments) for count in (100, 400))
    assert (few.calls, many.calls) == (100, 400) and many.cost_usd == pytest.approx(4 * few.cost_usd, rel=0.02)
    assert many.resolvable_gap == pytest.approx(few.resolvable_gap / 2, rel=0.05)
    assert "smallest gap" in command("exam", "kuhn", "-p", "bot:best", "--dry-run").out
    assert not stand_in.count and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--questions", 0), "questions"),
        (("--questions", 10**9), "100000"),
        (("-p", "bot:sound"), "bot:sound cannot sit"),
        (("--seed", ""), "seed"),
    ],
)
def test_bad_input_is_refused_before_any_call(flags, message, stand_in, tmp_path):
    ended = command("exam", "kuhn", "-p", f"m@{stand_in.url}", *flags, "-o", tmp_path / "run")
    assert ended.status == 2 and message in ended.err
    assert not stand_in.count and not (tmp_path / "run").exists()


def test_a_game_with_no_exam_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(Kuhn, "exam", lambda _: None)
    ended = command("exam", "kuhn", "-p", "bot:random", "-o", tmp_path / "run")
    assert ended.status == 2 and "Kuhn poker has no exam" in ended.err
