"""An exam's pages and files, read without a browser."""

import pytest

import feltbench
from feltbench.report import addresses
from tests.support import quiz
from tests.support.browser import script_data
from tests.support.pages import contents, reachable_matches, read, words

pytestmark = pytest.mark.slow


def terse_only(system, request):
    return quiz.player(careless=0 if "Highest?" in system else 1)(system, request)


@pytest.fixture(scope="module")
def exam(tmp_path_factory, quizzes):
    folder = tmp_path_factory.mktemp("exam")
    players = [terse_only, quiz.player(careless=0.3)]
    feltbench.exam(quizzes, players, out=folder, questions=60, wordings=["standard", "terse"])
    run = feltbench.exam(quizzes, "bot:leftmost", out=folder, questions=60)
    run.report(folder / "report")
    return run


def page(exam, pattern):
    (found,) = (exam.folder / "report").glob(pattern)
    return words(found)


def test_it_opens_on_the_overall_board(exam):
    front = page(exam, "index.html")
    assert front.index("Overall skill") < front.index("Red exam")
    overall = [row for row in exam.leaderboard() if row.game == "overall"]
    places = [front.index(f"{row.place} {row.display_name} {row.score:.1f}") for row in overall]
    assert len(places) == 5
    assert places == sorted(places)
    assert reachable_matches(exam.folder / "report" / "index.html") == set()


def test_answers_share_a_few_small_files(exam):
    files = {
        name: data for name, data in contents(exam.folder / "report").items() if name.startswith("site/questions/")
    }
    assert len(exam.match_ids()) == 600
    assert len(files) < 20
    assert sum(map(len, files.values())) < 600 * 600
    assert not (exam.folder / "report" / "site" / "replays").exists()


def test_the_costliest_answers_are_those_that_gave_up_most(exam):
    records = [each for each in map(exam.match, exam.match_ids()) if each.spec.players[0].name == "bot:leftmost"]
    cards = {tuple(each.spec.question.observation["cards"]) for each in records if each.spec.game == "red"}
    name = addresses.player_name(records[0].spec.players[0].key)
    (file,) = (exam.folder / "report").glob(f"site/questions/red-*-{name}.js")
    lost = [float(question["answers"][0]["grade"]["lost"]) for question in script_data(read(file))["questions"]]
    assert lost == sorted((max(three) - three[0] for three in cards), reverse=True)[:8]


def test_a_board_says_how_much_is_the_wording_and_who_has_a_habit(exam):
    for board in ("red", "overall"):
        wordings = page(exam, f"site/{board}-??????.html").partition("How much of a score is the wording")[2]
        assert wordings.count("Depends on the wording: best under terse, worst under standard") == 1
        assert "Reverses: " in wordings.partition("Which orderings hold")[2]
    habit = "Leans left 60 of 60 100.0%"
    assert f"bot:leftmost {habit}" in page(exam, "site/red-??????.html")
    assert "100.0% flagged: 33.3% expected" in page(exam, "site/red-??????.html").partition("Skill by topic")[0]
    own = page(exam, f"site/red-??????-{addresses.label_name('bot:leftmost')}.html")
    assert all(part in own for part in (habit, "33.3% yes", "Even 30 questions", "Odd 30 questions"))
