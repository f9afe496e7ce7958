"""What is made of an exam's answers: boards, comparisons, the gate, wordings and habits."""

import random
from collections import defaultdict
from itertools import cycle, islice
from statistics import fmean

import pytest

import feltbench
from benchmarks import calls_to_verdict, exam_calibration, gate
from benchmarks.examinees import Paper
from feltbench import Player
from feltbench.analysis.statistics.habits import habit_gaps, habit_rates
from feltbench.analysis.statistics.skill import resolvable_gap
from feltbench.core.exam.paper import shipped
from feltbench.core.registry import load_exam
from feltbench.core.scoring import Habit
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.server import fault

QUESTIONS = 40


def good_only_when_terse(system, request):
    return quiz.player(careless=0.0 if system.startswith("Highest?") else 1.0)(system, request)


@pytest.fixture(scope="module")
def sat(quizzes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    worded = [
        Player(answer, name, {"wording": wording})
        for name, answer in (("steady", quiz.player(0.3)), ("picky", good_only_when_terse), ("flawless", quiz.player()))
        for wording in ("standard", "terse")
    ]
    junk = Player(lambda system, request: "hmm", "junk", {"retries": 0})
    feltbench.exam(quizzes, ["bot:best", "bot:leftmost", junk, *worded], out=folder, questions=QUESTIONS)
    return feltbench.exam("red", "bot:random", out=folder, questions=QUESTIONS)


def rows(run, player):
    return {row.game: row for row in run.leaderboard() if row.player == player}


def test_skill_is_the_share_of_random_plays_loss_that_was_saved(sat):
    asked = [match.spec for match in map(sat.match, sat.match_ids())]
    cards = [s.question.observation["cards"] for s in asked if (s.game, s.players[0].name) == ("red", "bot:leftmost")]

    def skill(hands):
        return 100 * (1 - sum(max(hand) - hand[0] for hand in hands) / sum(max(hand) - fmean(hand) for hand in hands))

    row = rows(sat, "bot:leftmost")["red"]
    assert (row.metric, row.matches, row.score) == ("skill", QUESTIONS, pytest.approx(skill(cards)))
    assert (row.topics["odd"].skill, row.topics["odd"].questions) == (pytest.approx(skill(cards[1::2])), QUESTIONS / 2)


def test_overall_is_the_mean_of_the_games_for_those_who_sat_several(sat):
    red, blue, overall = rows(sat, "steady").values()
    assert (overall.game, overall.score) == ("overall", pytest.approx((red.score + blue.score) / 2))
    assert overall.low < overall.score < overall.high < overall.low + min(red.high - red.low, blue.high - blue.low)
    assert (overall.calls, overall.matches) == (2 * QUESTIONS,) * 2
    assert list(rows(sat, "bot:random")) == ["red"]
    assert [(row.score, row.rank) for row in rows(sat, "junk").values()] == [(0, None)] * 3


def test_a_flawless_exam_is_no_proof_of_perfection(sat):
    assert all(row.low < row.score == row.high == 100 for row in rows(sat, "bot:best").values())


def test_comparisons_are_paired_in_each_game_and_overall(sat):
    found = command("compare", sat.folder, "bot:best", "bot:leftmost", "--json").json
    assert [(each["game"], each["paired"], each["better"]) for each in found] == [
        (game, True, "bot:best") for game in ("red", "blue", "overall")
    ]
    assert found[2]["difference"] == pytest.approx((found[0]["difference"] + found[1]["difference"]) / 2)
    (close,) = sat.compare("steady", "steady [wording=terse]", game="overall")
    assert not close.settled and f"{close.more_questions:,} more questions a game" in close.verdict


def test_a_player_that_is_good_under_one_wording_only_is_reported_so(sat):
    overall = sat.wordings()[-1]
    effects = {effect.player: effect for effect in overall.effects}
    assert {name: effect.depends for name, effect in effects.items()} == {
        "picky": True,
        "steady": False,
        "flawless": False,
    }
    assert effects["picky"].best == "terse" and 0 < effects["picky"].low < effects["picky"].spread
    orderings = {frozenset((found.a, found.b)): (found.holds, found.reverses) for found in overall.orderings}
    assert orderings == {
        frozenset(("flawless", "steady")): (True, False),
        frozenset(("picky", "steady")): (False, True),
        frozenset(("flawless", "picky")): (False, False),
    }
    assert "Depends on the wording: best under terse" in command("leaderboard", sat.folder).out


def test_until_decided_stops_an_exam_early(quizzes, tmp_path):
    run = feltbench.exam("red", ["bot:best", "bot:random"], out=tmp_path, questions=200, until_decided=True)
    best, chance = run.leaderboard()
    assert (best.place, chance.place) == ("1", "2") and best.matches == chance.matches < 100


def test_a_planted_habit_is_flagged_and_compared(sat):
    habit = rows(sat, "bot:leftmost")["red"].habits["left"]
    assert (habit.count, habit.chances, habit.expected, habit.flagged) == (40, 40, pytest.approx(1 / 3), True)
    assert not rows(sat, "bot:best")["red"].habits["left"].flagged
    (comparison,) = sat.compare("bot:best", "bot:leftmost", game="red")
    assert comparison.habits["left"].settled and "bot:leftmost shows more of it" in comparison.verdict


@pytest.mark.parametrize(("seeds", "chances", "rate"), [(3, 2, 0.5), (10, 10, 0.1), (30, 5, 0.5)])
def test_a_player_with_none_of_four_habits_is_flagged_at_most_one_time_in_twenty(seeds, chances, rate):
    habits = [Habit(name, name, name, "chances", "expected", two_sided=True) for name in "abcd"]
    dice = random.Random(seeds)

    def played():
        # Each seed has a mood, so its chances are not independent.
        moods = [dice.uniform(0, 2 * rate) for _ in range(seeds)]
        taken = [{name: sum(dice.random() < mood for _ in range(chances)) for name in "abcd"} for mood in moods]
        return [(str(seed), {"chances": chances, "expected": rate * chances, **of}) for seed, of in enumerate(taken)]

    players = [played() for _ in range(200)]
    assert fmean(any(found.flagged for found in habit_rates(habits, one).values()) for one in players) <= 0.05
    pairs = zip(players[::2], players[1::2], strict=True)
    assert fmean(any(gap.settled for gap in habit_gaps(habits, *pair).values()) for pair in pairs) <= 0.05


@pytest.mark.slow
def test_intervals_cover_the_truth_and_the_gate_seldom_errs():
    exam = load_exam("blackjack")
    paper, players = Paper(exam, list(islice(shipped(exam), 400))), exam_calibration.PLAYERS["basic"]
    shares = exam_calibration.coverage({"blackjack": paper}, players, 50, experiments=1000).values()
    assert min(shares) >= 0.93 and fmean(shares) <= 0.99
    for always_agree in (True, False):
        assert exam_calibration.sampled_coverage(paper, players[1], 50, always_agree, experiments=500) >= 0.93
    equal, worse = (gate.pass_rate([paper], ("blunder", 85, "best"), [fall], 500) for fall in (0, gate.FALL))
    assert equal >= 0.8 and worse <= 0.07


def test_samples_share_a_row_and_count_once_for_their_question(quizzes, tmp_path):
    turns = defaultdict(lambda: cycle(quiz.PLACES[:2]))
    players = [Player(lambda system, request: {"action": next(turns[request])}, "fickle"), "bot:leftmost"]
    once = rows(feltbench.exam("red", "bot:leftmost", out=tmp_path / "once", questions=12), "bot:leftmost")["red"]
    run = feltbench.exam("red", players, out=tmp_path / "often", questions=12, samples=4)
    steady, fickle = rows(run, "bot:leftmost")["red"], rows(run, "fickle")["red"]
    assert (steady.questions, steady.samples, steady.agreement, once.agreement) == (12, 4, 1, None)
    assert (steady.score, steady.low, steady.high) == pytest.approx((once.score, once.low, once.high))
    assert fickle.agreement == pytest.approx(2 / 6) and "33.3%" in command("leaderboard", run.folder).out


def test_mistakes_say_what_was_played_and_add_up_to_what_was_lost(sat):
    row = rows(sat, "bot:leftmost")["red"]
    assert {(mistake.played, mistake.best) for mistake in row.mistakes} == {("left", "middle"), ("left", "right")}
    assert sum(mistake.points for mistake in row.mistakes) == pytest.approx(100 - row.score)
    assert sum(mistake.answers for mistake in row.mistakes) == round(QUESTIONS * (1 - row.stats["accuracy"]))
    assert {mistake.played for mistake in rows(sat, "junk")["red"].mistakes} == {"no usable answer"}
    assert "what was best" in command("leaderboard", sat.folder).out


def test_an_ordering_does_not_hold_under_a_wording_that_one_model_never_sat(quizzes, tmp_path):
    sitters = (("good", 0.0, ("standard", "terse", "formal")), ("bad", 1.0, ("standard", "terse")))
    players = [Player(quiz.player(rate), name, {"wording": each}) for name, rate, sat in sitters for each in sat]
    (study,) = feltbench.exam("red", players, out=tmp_path, questions=QUESTIONS).wordings()
    (ordering,) = study.orderings
    assert not ordering.holds and "not compared under formal" in ordering.verdict


def test_an_ordering_does_not_hold_under_a_wording_that_was_sat_by_nobody(quizzes, stand_in, tmp_path):
    stand_in.responder = lambda call: (
        fault("auth") if "Kindly" in str(call.messages) else quiz.responder(float(call.model == "bad"))(call)
    )
    players = [f"{name}@{stand_in.url}" for name in ("good", "bad")]
    with pytest.raises(feltbench.RunPaused) as pause:
        feltbench.exam("red", players, out=tmp_path, questions=45, wordings="all")
    ((ordering,),) = (study.orderings for study in pause.value.run.wordings())
    assert set(ordering.ahead.values()) == {"good"} and not ordering.holds


def test_published_tables_name_the_paper_and_the_day(sat):
    for format in ("markdown", "latex"):
        text = sat.leaderboard_text(format)
        assert f"The standard paper, {QUESTIONS} questions (paper version 1" in text and "Feltbench 2." in text
        assert rows(sat, "steady")["red"].last_answered in text


@pytest.mark.slow
def test_the_gap_that_an_exam_is_said_to_resolve_is_settled_four_times_in_five(quizzes):
    exam = load_exam("red")
    gap = resolvable_gap(exam, [exam.questions(str(seed), 0)[0] for seed in range(300)], 200)
    calls_to_verdict.add_careless_bot(exam, "better", "best", 0.3 - gap / 200)
    calls_to_verdict.add_careless_bot(exam, "worse", "best", 0.3 + gap / 200)
    _, calls, settled = calls_to_verdict.exam_calls_needed(exam, "better", "worse", questions=4000, experiments=200)
    assert calls == pytest.approx(2 * 200, rel=0.35) and settled == pytest.approx(0.8, abs=0.08)
