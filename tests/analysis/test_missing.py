"""Missing evidence never earns a better rank, and a run that was cut short can still be closed."""

import random
import shutil

import pytest

import feltbench
from feltbench import Player
from feltbench.analysis.boards.leaderboard import load_results
from feltbench.store.merge import MATCH_TABLES
from feltbench.store.reader import read_run
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import rows_of, sql
from tests.support.server import fault

QUESTIONS = 30


def results_of(run):
    with read_run(run.folder) as reader:
        return load_results(reader)


def is_unfinished(run):
    totals = results_of(run).totals
    return bool(totals.unfinished or totals.not_started)


def worst_first(folder, name):
    """Return the ids of the player's matches in which it scored under 100, or in a game its worst matches."""
    query = """SELECT match_id FROM scores JOIN matches ON id = match_id
               JOIN players ON json_extract(players, '$[' || seat || ']') = key
               WHERE name = ? AND score < 100 ORDER BY score"""
    return [match_id for (match_id,) in sql(folder, query, name)]


def delete(folder, match_ids, tables):
    for table in tables:
        column = "id" if table == "matches" else "match_id"
        sql(folder, f"DELETE FROM {table} WHERE {column} IN ({','.join('?' * len(match_ids))})", *match_ids)


def is_no_better(after, before):
    return after.rank is None or (after.rank >= before.rank and after.rank_worst >= before.rank_worst)


@pytest.fixture(scope="module")
def whole_runs(quizzes, tmp_path_factory):
    rivals = [Player(quiz.player(0.3, "rival"), "rival"), "bot:random"]
    exams = [(Player(quiz.player(0.4), "m"), 1), ("m=bot:careless", 1), (Player(quiz.player(0.4), "m"), 2)]
    runs = [
        feltbench.exam("red", [player, *rivals], out=tmp_path_factory.mktemp("exam"), questions=QUESTIONS, samples=n)
        for player, n in exams
    ]
    return [
        *runs,
        feltbench.run(
            "red",
            ["m=bot:random", "a=bot:random"],
            out=tmp_path_factory.mktemp("run"),
            seeds=12,
            seed="s",
            options={"hands": 2},
        ),
    ]


@pytest.mark.parametrize("case", range(24))
def test_deleting_wrong_answers_never_gives_a_better_rank(whole_runs, tmp_path, case):
    whole, dice = whole_runs[case % 4], random.Random(case)
    folder = shutil.copytree(whole.folder, tmp_path / "run")
    wrong = worst_first(folder, "m")[:12]
    how = ("results", "matches", "matches and the plan")[case % 3]
    delete(
        folder,
        dice.sample(wrong, dice.randint(1, len(wrong))),
        ["results"] if how == "results" else ["matches", *MATCH_TABLES],
    )
    if how == "matches and the plan":
        sql(folder, "UPDATE plans SET matches = 1 WHERE player IN (SELECT key FROM players WHERE name = 'm')")
    after = rows_of(feltbench.open_run(folder))["m"]
    assert rows_of(whole)["m"].rank and is_no_better(after, rows_of(whole)["m"])
    assert after.why_unranked


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["context_window", "server", "rate_limit"])
@pytest.mark.parametrize("case", [0, 2])
def test_failing_at_wrong_answers_never_gives_a_better_rank(quizzes, stand_in, no_backoff, tmp_path, case, kind):
    honest, flawless = quiz.responder(0.3, str(case)), quiz.responder()

    def sly(call):
        is_failed = honest(call) != flawless(call) and call.digest % 3 >= case
        return fault(kind) if call.model == "sly" and is_failed else honest(call)

    stand_in.responder = sly
    players = [Player(f"{name}@{stand_in.url}", settings={"fault_retries": 3}) for name in ("sly", "honest")]
    with pytest.raises(feltbench.RunPaused) as pause:
        feltbench.exam("red", players, out=tmp_path, questions=60)
    run = pause.value.run
    assert rows_of(run)["honest"].rank == 1 and rows_of(run)["sly"].rank is None
    # Neither a plan that ends before its first failure nor a withdrawal closes the gaps.
    ((first,),) = sql(tmp_path, "SELECT min(seed_number) FROM matches WHERE id NOT IN (SELECT match_id FROM results)")
    if first:
        feltbench.exam("red", players, out=tmp_path, questions=first)
    assert rows_of(run)["sly"].rank is None
    feltbench.withdraw(tmp_path, "sly")
    assert rows_of(run)["sly"].rank is None and not is_unfinished(run)


def test_a_short_run_with_a_crib_is_unranked_and_says_so(quizzes, stand_in, tmp_path):
    stand_in.responder = quiz.responder()
    feltbench.exam("red", "bot:careless", out=tmp_path, questions=QUESTIONS)
    run = feltbench.exam(
        "red", [f"m@{stand_in.url}", "bot:careless"], out=tmp_path, questions=20, instructions="A crib."
    )
    assert [(row.player, row.rank, row.questions) for row in run.leaderboard()] == [
        ("bot:careless", 1, 30),
        ("m", None, 20),
    ]
    for shown in (command("leaderboard", tmp_path).out, run.leaderboard_text("markdown")):
        assert all(words in shown for words in ("Questions", "instructions", "A crib.", "only 20 questions"))


def test_a_short_run_is_unranked_beside_one_that_was_finished_while_another_player_paused(quizzes, stand_in, tmp_path):
    stand_in.inject(*["auth"] * 10)
    honest, crib = Player(quiz.player(0.3), "honest"), Player(quiz.player(), "crib")
    with pytest.raises(feltbench.RunPaused):
        feltbench.exam("red", [honest, f"refused@{stand_in.url}"], out=tmp_path, questions=QUESTIONS)
    rows = rows_of(feltbench.exam("red", [honest, crib], out=tmp_path, questions=10))
    assert (rows["honest"].rank, rows["crib"].rank) == (1, None)


@pytest.mark.parametrize(("game", "samples"), [("red", 2), ("holdem", 1)])
def test_deleting_one_answer_of_every_seed_leaves_gaps(quizzes, tmp_path, game, samples):
    """A seed of Hold'em has two questions."""
    run = feltbench.exam(game, "m=bot:careless", out=tmp_path, questions=12, samples=samples)
    worst = sql(tmp_path, "SELECT id, min(score) FROM matches JOIN scores ON id = match_id GROUP BY seed")
    delete(tmp_path, [match_id for match_id, _ in worst], ["matches", *MATCH_TABLES])
    sql(tmp_path, "UPDATE plans SET matches = matches / 2")
    assert "gaps" in rows_of(run)["m"].why_unranked


def test_a_list_of_seeds_that_loses_one_leaves_no_gap_in_matches(tmp_path):
    for seeds in ("1\n2\n3", "1\n3\n4"):
        (tmp_path / "seeds.txt").write_text(seeds)
        run = feltbench.run("blackjack", "bot:basic", out=tmp_path, seeds_from=tmp_path / "seeds.txt")
    assert [(row.seeds, row.rank) for row in run.leaderboard()] == [(4, 1)]


def stopped(play, game, players, folder, budget, **size):
    arguments = {"out": folder, "prices": {"a": (10, 10), "b": (10, 10)}, "max_tokens": 50, "budget": budget}
    with pytest.raises(feltbench.RunPaused):
        play(game, players, **arguments, **size)
    return lambda **fewer: play(game, players, **arguments, **(size | fewer))


def test_fewer_questions_close_a_stopped_exam_and_drop_no_answer(quizzes, stand_in, tmp_path):
    stand_in.responder = quiz.responder(0.5)
    players = [f"a@{stand_in.url}", f"b@{stand_in.url}", "bot:random"]
    again = stopped(feltbench.exam, "red", players, tmp_path, 0.06, questions=100)
    before = rows_of(feltbench.open_run(tmp_path))
    assert before["a"].rank is None and "so far" in before["a"].why_unranked
    run = again(questions=4)
    assert not is_unfinished(run) and all(row.rank for row in run.leaderboard())
    assert {name: row.score for name, row in rows_of(run).items()} == {name: row.score for name, row in before.items()}
    with pytest.raises(feltbench.RunPaused):
        again()
    assert is_unfinished(run) and rows_of(run)["a"].unfinished


def test_fewer_seeds_close_a_stopped_run(stand_in, tmp_path):
    players = [f"a@{stand_in.url}", f"b@{stand_in.url}"]
    again = stopped(
        feltbench.run, "blackjack", players, tmp_path, 0.15, seeds=40, options={"rounds": 1}, seed="s", concurrency=2
    )
    run = again(seeds=2)
    assert not is_unfinished(run) and all(row.rank and row.seeds > 2 for row in run.leaderboard())


@pytest.mark.slow
@pytest.mark.parametrize("against", [None, "bot:random"])
def test_a_withdrawn_player_keeps_its_cost_and_frees_its_opponents(quizzes, stand_in, tmp_path, against):
    answer = stand_in.responder
    stand_in.responder = lambda call: (
        fault("auth") if call.model == "gone" and len(stand_in.calls) > 8 else answer(call)
    )
    players = [f"gone@{stand_in.url}", f"m@{stand_in.url}", "other=bot:random"]
    arguments = {
        "out": tmp_path,
        "seeds": 6,
        "options": {"hands": 2},
        "against": against,
        "prices": {"gone": (1, 1)},
        "concurrency": 1,
    }
    with pytest.raises(feltbench.RunPaused) as pause:
        feltbench.run("red", players, **arguments)
    run = pause.value.run
    cost = results_of(run).totals.known_cost_usd
    assert is_unfinished(run) and command("withdraw", tmp_path, "m").status == (2 if against else 0)
    if not against:
        with pytest.raises(feltbench.RunPaused):
            feltbench.run("red", players, **arguments)
    assert command("withdraw", tmp_path, "gone").status == 0
    assert not is_unfinished(run) and results_of(run).totals.known_cost_usd == cost > 0
    assert rows_of(run)["m"].why_unranked is None and "withdrawn" in results_of(run).game_boards[0].unranked["gone"]
    stand_in.responder = answer
    assert rows_of(feltbench.run("red", players, **arguments))["gone"].rank


def test_only_a_persons_unfinished_match_can_be_withdrawn(quizzes, tmp_path):
    feltbench.run("roulette", "bot:flat", out=tmp_path, seeds=1, options={"rounds": 2})
    command("play", "roulette", "--set", "rounds=2", "-o", tmp_path, typed="pass\n")
    run = feltbench.open_run(tmp_path)
    done, left = sorted(run.match_ids(), key=lambda match_id: run.match(match_id).result is None)
    assert is_unfinished(run) and "always counts" in command("withdraw", tmp_path, "--match", done).err
    assert command("withdraw", tmp_path, "--match", left).status == 0
    assert not is_unfinished(run) and run.match(left).steps


def test_a_player_that_knows_only_the_standard_paper_is_not_ranked_on_it(quizzes, tmp_path):
    for seed, careless in (("standard", 0.0), ("a private text", 1.0)):
        players = [Player(quiz.player(careless), "crammer"), Player(quiz.player(0.3), "honest")]
        run = feltbench.exam(quizzes, players, out=tmp_path, questions=QUESTIONS, seed=seed)
    rows = {(row.player, row.game, row.options["paper"] == "standard"): row for row in run.leaderboard()}
    assert {key for key, row in rows.items() if not row.rank} == {
        ("crammer", game, True) for game in (*quizzes, "overall")
    }
    assert "may have been trained on this paper" in rows["crammer", "overall", True].why_unranked
    # Nor does it help to leave the private paper's hard questions unanswered.
    delete(tmp_path, worst_first(tmp_path, "crammer"), ["results"])
    assert not any(row.rank for row in run.leaderboard() if row.player == "crammer")
