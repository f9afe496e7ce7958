"""Grades, against positions whose right answer is known."""

from dataclasses import replace

import pytest

import feltbench
from feltbench.core import Chance
from feltbench.core.registry import load_game
from feltbench.games.deal.bots.candidates import MOST_SELECTIONS, candidates, legal_plays, overpays, play_meant
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.match.selfplay import play_bots
from tests.games.deal.table import GREENS, TWO_SETS, Table, seat
from tests.support.runs import rows_of


@pytest.fixture
def grader():
    from feltbench.games.deal.grading.grader import Grader

    return Grader


def last_play(*players, **options):
    table = Table(*players, **options)
    table.state.plays_left = 1
    return table


def test_a_small_payment_is_weighed_in_every_way_that_wastes_no_card():
    table = Table(seat("birthday"), seat(bank="1M pass_go 2M birthday", sets="red: red wild_any"))
    table.play("birthday")
    assert len(legal_plays(table.state)) == 2**5 - 3
    weighed = [as_move(table.state, play)["cards"] for play in candidates(table.state)]
    assert sorted(weighed) == [["1M", "pass_go"], ["2M"], ["red"]]


def test_of_millions_of_payments_a_few_are_weighed():
    rich = "1M 1M 2M 2M 3M 4M 5M pass_go house hotel birthday sly_deal forced_deal rent_any"
    sets = f"{GREENS}; red: red wild_red_yellow; pink: pink; orange: orange; yellow: yellow; railroad: railroad"
    table = Table(seat("debt_collector"), seat(bank=rich, sets=sets))
    table.play("debt_collector")
    plays = candidates(table.state)
    assert 5 < len(plays) <= MOST_SELECTIONS and not any(overpays(table.state, play) for play in plays)
    assert all(play_meant(table.state, as_move(table.state, play)) == play for play in plays)


@pytest.mark.slow
@pytest.mark.parametrize("others", [1, 4])
def test_missing_a_win_is_a_mistake_and_the_win_is_named(grader, others):
    rival = seat("1M 2M 3M", "10M", "red: red red red; pink: pink pink pink; yellow: yellow yellow")
    table = last_play(seat("green 5M", sets=f"{TWO_SETS}; green: green green"), rival, *[seat("1M")] * (others - 1))
    verdict = grader(table.state).verdict(play_meant(table.state, {"action": "bank", "card": "5M"}))
    assert as_move(table.state, verdict.best) == {"action": "lay", "card": "green"}
    assert verdict.values[verdict.best] == (1, 0)
    assert verdict.regret.mean > 10 * verdict.regret.error > 0
    assert verdict.chances[0] == pytest.approx(1 - verdict.regret.mean) and sum(verdict.chances) == pytest.approx(1)


@pytest.mark.slow
def test_a_chance_agrees_with_counting_the_cards(grader):
    # On the last turn, the Deal Breaker wins unless the rival's 4 cards hold one of the 3 Just Say Nos.
    table = last_play(seat("deal_breaker", sets=TWO_SETS), seat("1M 1M 1M 1M", sets=GREENS), max_turns=1)
    unseen, unopposed = len(table.state.deck) + 4, 1.0
    for card in range(4):
        unopposed *= (unseen - 3 - card) / (unseen - card)
    play = play_meant(table.state, {"action": "deal_breaker"})
    sample = grader(table.state).sample(0)
    sample.extend([play], 50_000)
    mean, error = sample.chance(play)
    assert mean == pytest.approx(unopposed + (1 - unopposed) / 2, abs=3 * error) and error < 0.001


@pytest.mark.slow
def test_the_hidden_cards_change_no_grade_and_the_seed_does(grader):
    game, states = load_game("deal"), []
    play_bots(game, "hidden", ["greedy", "random"], lambda state, _: states.append(state.copy()))
    for state in states[5:30:8]:
        redrawn = game.redraw(state, state.asked, Chance("redrawn"))
        played = candidates(state)[0]
        assert redrawn.deck != state.deck
        assert (
            grader(redrawn).verdict(played) == grader(state).verdict(played) != grader(state, "other").verdict(played)
        )


@pytest.mark.slow
def test_the_expert_says_no_to_the_deal_breaker_that_would_win(grader):
    table = Table(seat("deal_breaker", sets=TWO_SETS), seat("just_say_no", sets=GREENS))
    table.play("deal_breaker")
    assert grader(table.state).choice().action == "just_say_no"


@pytest.mark.slow
def test_a_fallback_earns_no_more_than_a_random_move(deal_reviews):
    game = load_game("deal", {"max_turns": 30})
    record = play_bots(game, "fallback", ["expert", "greedy"])
    step = record.steps[0]
    meant, failed = (game.grader.grade(replace(step, fallback=fallback)) for fallback in (False, True))
    assert not meant.is_mistake and failed.is_mistake and failed.regret > meant.regret


@pytest.mark.slow
def test_a_run_grades_a_model_and_not_a_bot(tmp_path, deal_reviews, stand_in):
    players = [f"model@{stand_in.url}", "bot:greedy"]
    run = feltbench.run("deal", players, out=tmp_path, seed="graded", seeds=1, options={"max_turns": 24})
    rows = rows_of(run)
    assert rows["model"].stats["chance_given_up"] > 0.1 and rows["bot:greedy"].stats.get("chance_given_up") is None
    assert feltbench.grade(tmp_path).reviewed == 0 and feltbench.grade(tmp_path, bots=True).reviewed == 2
    regraded = rows_of(feltbench.open_run(tmp_path))
    assert regraded["bot:greedy"].stats["chance_given_up"] is not None
    assert [row.score for row in regraded.values()] == [row.score for row in rows.values()]
