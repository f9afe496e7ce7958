"""A person sits an exam: what is marked, what is kept back, and whom they are compared with."""

import json

import pytest

import feltbench
from feltbench.core.exam.paper import paper_of
from feltbench.core.registry import built_in_games, load_game
from tests.support import cli, quiz
from tests.support.browser import Served, off_the_loop
from tests.web.playing import completed, crawl, get, move

pytestmark = pytest.mark.usefixtures("quizzes")

ADA = {"game": "red", "name": "Ada"}


def sat(folder, players, game="red", **arguments):
    return off_the_loop(feltbench.exam, game, players, out=folder, **arguments)


def answer_left(served, state):
    while state["status"] == "asking":
        state = served.act("next", stamp=move(served, state, {"action": "left"})["stamp"])
    return state


def test_each_answer_is_marked_at_once_and_not_before(served):
    asked = served.act("exam", **ADA, questions=2)
    cards = quiz.cards_in(asked["question"]["position"])
    assert not any(word in "".join(served.heard) for word in ("values", "verdict", '"even"'))
    assert served.ask("/table/next", {"stamp": asked["stamp"]})[0] == 409

    state = move(served, asked, {"action": quiz.PLACES[cards.index(min(cards))]})
    marked = state["exam"]["marked"]
    assert (state["status"], state["question"], marked["right"]) == ("answered", None, False)
    texts, verdict = marked["lexicon"]["texts"], marked["verdict"]
    values = {texts[name]: float(value) for name, value, _ in marked["values"]}
    assert values == dict(zip(quiz.PLACES, cards, strict=True))
    assert (values[texts[verdict["best"]]], values[texts[marked["played"]]]) == (max(cards), min(cards))
    assert float(verdict["lost"]) == max(cards) - min(cards)
    assert served.ask("/table/move", {"stamp": state["stamp"], "move": {"action": "left"}})[0] == 409

    state = served.act("next", stamp=state["stamp"])
    assert (state["status"], state["exam"]["marked"], state["exam"]["marks"]) == ("asking", None, [False])


@pytest.mark.parametrize("seed", [None, "a private seed"])
def test_skill_is_compared_on_the_same_questions_and_stored_as_any_exam(seed, served, folder, tmp_path):
    sat(folder, ["bot:leftmost", "bot:best"], questions=30, seed=seed)
    sat(folder, "brief=bot:best", questions=3, seed=seed)
    review = answer_left(served, served.act("exam", **ADA, questions=8))["review"]

    (alone,) = sat(tmp_path / "alone", "bot:leftmost", questions=8, seed=seed).leaderboard()
    rows = {row.player: row for row in feltbench.open_run(folder).leaderboard()}
    assert rows["Ada"].score == pytest.approx(alone.score) != rows["bot:leftmost"].score
    standings = {each["name"]: (each["skill"], each["whole"][1]) for each in review["standings"]}
    own = pytest.approx(alone.score)
    assert standings == {"bot:best": (100, 30), "Ada": (own, 8), "bot:leftmost": (own, 30), "brief": (100, 3)}
    (on_three,) = sat(tmp_path / "three", "bot:leftmost", questions=3, seed=seed).leaderboard()
    assert [review["standings"][-1][part] for part in ("name", "shared", "yours")] == [
        "brief",
        3,
        f"{on_three.score:.1f}",
    ]
    assert "private seed" not in "".join(served.heard)
    assert cli.feltbench("verify", folder).status == 0


def test_an_exam_is_taken_up_where_it_was_left_and_a_second_sitting_adds_questions(folder):
    with Served(folder) as served:
        first = served.act("exam", **ADA, questions=3)
        move(served, first, {"action": "left"})
    with Served(folder) as served:
        (left,) = get(served, "/table/lobby")["unfinished"]
        assert (left["answered"], left["questions"]) == (1, 2)
        second = served.act("exam", **left)
        assert second["question"] != first["question"]
        assert answer_left(served, second)["review"]["questions"] == 3
        assert get(served, "/table/lobby")["unfinished"] == []
        assert answer_left(served, served.act("exam", **ADA, questions=2))["review"]["questions"] == 5


def test_the_live_report_keeps_an_exam_back_while_it_is_sat(served, folder):
    sat(folder, "bot:leftmost", questions=4)
    before = crawl(served)
    served.act("exam", **ADA)
    pages = [path for path in before if "/red-" in path]
    assert {served.ask(path)[0] for path in pages} == {404}
    assert "leftmost" not in "".join(crawl(served).values())
    served.act("leave")
    assert {served.ask(path)[0] for path in pages} == {200}


def test_a_bad_exam_is_refused_before_anything_is_stored(served, folder):
    for wrong, reason in [
        ({"questions": 0}, "Bad questions"),
        ({"questions": 10**6}, "Bad questions"),
        ({"paper": "private 0000"}, "Unknown paper"),
        ({"game": "reed"}, "Did you mean 'red'"),
        ({"name": "bot:best"}, "reads as a bot's"),
    ]:
        status, text = served.ask("/table/exam", {**ADA, **wrong})
        assert (status, reason in json.loads(text)["error"]) == (400, True), text
    assert not folder.exists()


@pytest.mark.parametrize("game", [name for name in built_in_games() if load_game(name).exam()])
def test_every_games_exam_can_be_answered_from_its_choices(game, served, folder):
    state = served.act("exam", game=game, questions=4)
    for place in (0, 1, -1, -2):
        choices = state["question"]["choices"]
        state = move(served, state, completed(choices[place % len(choices)]))
        assert state["status"] == "answered"
        state = served.act("next", stamp=state["stamp"])
    assert state["review"]["questions"] == 4
    assert [row.seeds for row in feltbench.open_run(folder).leaderboard()] == [4]
    assert not set(state["rules"]) & set('_{"')


def test_each_game_offers_first_the_paper_that_most_models_sat(served, folder, stand_in):
    stand_in.responder = lambda call: '{"action": "left"}'
    sat(folder, ["bot:best", "bot:leftmost"], questions=1)
    sat(folder, f"smol@{stand_in.url}", questions=1, seed="a private seed")
    (papers,) = (game["papers"] for game in get(served, "/table/lobby")["games"] if game["name"] == "red")
    assert papers == [[paper_of("a private seed"), 1], ["standard", 0]]
    assert served.act("exam", **ADA)["exam"]["paper"] == papers[0][0]


def test_a_result_is_opened_again_and_the_name_is_kept_after_a_restart(folder):
    with Served(folder) as served:
        answer_left(served, served.act("exam", game="red", name="Zoe", questions=1))
        review = answer_left(served, served.act("exam", **ADA, questions=2))["review"]
    with Served(folder) as served:
        lobby = get(served, "/table/lobby")
        assert (lobby["name"], [each["answered"] for each in lobby["finished"]]) == ("Ada", [2, 1])
        assert served.act("review", review=lobby["finished"][0]["review"])["review"] == review


def test_a_sampled_model_is_compared_on_all_its_samples(served, folder, stand_in):
    stand_in.responder = lambda call: json.dumps({"action": quiz.PLACES[stand_in.count % 3]})
    (row,) = sat(folder, f"smol@{stand_in.url}", questions=2, samples=3, concurrency=1).leaderboard()
    review = answer_left(served, served.act("exam", **ADA, questions=2))["review"]
    (model,) = (each for each in review["standings"] if not each["you"])
    assert (model["skill"], model["shared"]) == (pytest.approx(row.score), 2)


def test_a_withdrawn_exam_is_offered_again_only_once_it_is_sat_again(served, folder):
    def leave_after_one():
        move(served, served.act("exam", **ADA, questions=3), {"action": "left"})
        served.act("leave")

    leave_after_one()
    assert cli.feltbench("withdraw", folder, "Ada").status == 0
    assert get(served, "/table/lobby")["unfinished"] == []
    leave_after_one()
    assert [each["questions"] for each in get(served, "/table/lobby")["unfinished"]] == [2]
