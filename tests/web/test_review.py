"""What a person is shown while others play, and once the match is over."""

import re
import threading

import pytest

import feltbench
from feltbench.core import Appraisal, Grader, SeatScore
from feltbench.core.registry import load_game
from feltbench.games.blackjack import Blackjack
from feltbench.report.display import match_figure
from feltbench.store.writer import write_run
from feltbench.web.table.sitting import Sitting
from tests.support.browser import Served
from tests.support.runs import wait_until
from tests.web.playing import BET, BLACKJACK, completed, get, last_line, lines, move, passive, play_on


def test_a_hung_model_is_named_beside_your_move_and_does_not_hold_the_table(served, stand_in, monkeypatch):
    monkeypatch.setattr(Sitting, "patience", Sitting.patience / 20)
    may_answer = threading.Event()
    stand_in.responder = lambda call: may_answer.wait(60) and "{}"
    state = served.act("sit", game="holdem", name="Ada", opponents=[f"rival@{stand_in.url}"])
    served.ask("/table/move", {"stamp": state["stamp"], "move": {"action": "call"}})
    wait_until(lambda: stand_in.count)
    state = get(served, "/table")
    assert (state["awaited"], last_line(state)) == (["rival"], "Ada calls 50")
    assert served.act("leave")["status"] == "empty"
    assert served.act("sit", **BLACKJACK)["status"] == "asking"
    may_answer.set()


def test_a_fallback_is_announced_before_its_move_also_in_a_resumed_match(served, stand_in):
    stand_in.responder = lambda call: "No idea."
    seating = {"game": "holdem", "name": "Ada", "opponents": [f"rival@{stand_in.url}"]}
    state = move(served, served.act("sit", **seating), {"action": "call"})
    told = lines(state)
    assert "rival gave no usable answer" in told[told.index("rival checks") - 1]
    assert state["scene"]["fallbacks"] == [["rival", 2]]
    served.act("leave")
    assert served.act("sit", **seating)["scene"] == state["scene"]


def test_a_review_lists_every_mistake_with_its_hand_and_unit(served, folder, deal_from):
    deal_from("review")
    review = play_on(served, served.act("sit", game="blackjack", options={"rounds": 20}, name="Ada"))["review"]
    run = feltbench.open_run(folder)
    (row,) = run.leaderboard()
    assert len(review["mistakes"]) == review["mistaken"] == round(review["graded"] * (1 - row.stats["accuracy"])) > 20
    assert "bet" in review["unit"]


def step_of(mistake, folder):
    run = feltbench.open_run(folder)
    return run.match(run.match_ids()[0]).steps[int(mistake["link"].rpartition("=")[2])]


def test_a_mistake_after_a_split_shows_only_the_hand_in_play(served, folder, deal_from):
    deal_from("review")
    state = served.act("sit", game="blackjack", options={"rounds": 30}, name="Ada")
    while state["status"] == "asking":
        boldest = max(state["question"]["choices"], key=lambda it: (it["label"] == "split", it["label"] == "double"))
        state = move(served, state, completed(boldest))
    mistakes = state["review"]["mistakes"]
    for made in mistakes:
        seen = step_of(made, folder).observation
        assert made["hand"].split(" · ")[0].split()[1:] == seen["hands"][seen["active"]]["cards"]
        assert made["where"].startswith(f"Round {seen['round']} of 30")
    assert any(", hand 2 of " in made["where"] for made in mistakes)


def test_a_roulette_mistake_is_headed_by_its_own_spin(served, folder):
    options = {"rounds": 4, "balance": 20, "target": 40, "min_bet": 1, "max_bet": 20}
    review = play_on(served, served.act("sit", game="roulette", options=options, name="Ada"), place=-1)["review"]
    assert review["mistakes"]
    for made in review["mistakes"]:
        assert (made["where"], made["faced"]) == (f"Spin {step_of(made, folder).observation['round']} of 4", "")


def test_the_move_played_is_worded_as_the_better_one_is(served):
    options = {"rounds": 1, "balance": 20, "target": 40, "min_bet": 1, "max_bet": 20}
    (made,) = play_on(served, served.act("sit", game="roulette", options=options, name="Ada"))["review"]["mistakes"]
    assert made["played"] == "$1 on red"
    assert re.fullmatch(r"\$\d+ on .+", made["best"])


@pytest.mark.slow
def test_a_holdem_mistake_names_the_bet_that_it_faced(served, deal_from):
    deal_from("review")
    state = served.act("sit", game="holdem", options={"hands": 6}, name="Ada", opponents=["bot:house"])
    while state["status"] == "asking":
        state = move(served, state, passive([choice["move"]["action"] for choice in state["question"]["choices"]]))
    calls = [made for made in state["review"]["mistakes"] if made["played"].startswith("call") and made["faced"]]
    assert any(re.match("bot:house (bets|raises)", made["faced"]) for made in calls)
    assert state["review"]["why_ungraded"] is None


@pytest.mark.parametrize(("score", "shown"), [(-0.0876, "0.00%"), (0.25, "25.00%"), (1.2, "100.00%")])
def test_one_matchs_chance_is_shown_as_a_possible_one(score, shown):
    metric = load_game("roulette", {"target": 2000}).scoring.metric
    assert match_figure(metric, SeatScore(score, 0)) == shown


@pytest.fixture
def slow_grader(monkeypatch):
    """Its grades are ready once the event is set. Only the second bet is worse than the best by more than the error."""
    ready = threading.Event()

    class Slow(Grader):
        is_slow = True

        def appraise(self, decision, observation, move):
            ready.wait(60)
            loss = (0.05, 0.2)[observation["round"] - 1] if decision.kind == "bet" else 0.0
            return Appraisal({}, f"bet {observation['round']}", "", loss, loss, error=0.03)

    monkeypatch.setattr(Blackjack, "grader", property(lambda game: Slow(), lambda game, grader: None))
    return ready


def test_slow_grading_is_announced_and_a_difference_within_its_error_is_no_mistake(served, slow_grader):
    state = move(served, served.act("sit", **BLACKJACK), BET)
    while not state["work"]:
        if state["status"] == "asking":
            served.ask("/table/move", {"stamp": state["stamp"], "move": completed(state["question"]["choices"][0])})
        state = get(served, f"/table?after={state['stamp']}")
    assert (state["status"], state["work"], "leaving Ada with" in last_line(state)) == (
        "waiting",
        "Grading your decisions",
        True,
    )
    assert served.ask("/")[0] == 200
    slow_grader.set()
    review = served.at_rest()["review"]
    assert ([made["best"] for made in review["mistakes"]], review["estimated"]) == (["bet 2"], True)


def test_a_review_that_was_left_during_grading_is_finished_after_a_restart(folder, slow_grader):
    with Served(folder) as served:
        state = served.act("sit", **BLACKJACK)
        while not state["work"]:
            if state["status"] == "asking":
                chosen = completed(state["question"]["choices"][0])
                served.ask("/table/move", {"stamp": state["stamp"], "move": chosen})
            state = get(served, f"/table?after={state['stamp']}")
        assert served.act("leave")["status"] == "empty"
    slow_grader.set()
    with Served(folder) as served:
        (finished,) = get(served, "/table/lobby")["finished"]
        reopened = served.act("review", review=finished["review"])
        assert [made["best"] for made in reopened["review"]["mistakes"]] == ["bet 2"]
        assert reopened["scene"] == state["scene"]
        with write_run(folder):
            assert served.act("review", review=finished["review"])["review"] == reopened["review"]
        assert "no such review" in served.ask("/table/review", {"review": "0"})[1]


@pytest.mark.slow
@pytest.mark.usefixtures("deal_reviews")
def test_a_deal_review_names_each_blunder_and_the_better_move(served, deal_from):
    deal_from("review")
    state = served.act("sit", game="deal", name="Ada", opponents=["bot:greedy"])
    review = play_on(served, state, place=-1)["review"]
    assert (review["unit"], review["estimated"]) == ("chance to win", True)
    assert "end turn" in [made["played"] for made in review["mistakes"]]
    for made in review["mistakes"]:
        assert made["hand"].startswith("You held: ")
        assert made["cost"].endswith("%")
        assert made["best"] != made["played"]
        assert not any(code in made["best"] + made["played"] for code in ("_", "@", "Player"))
