"""Grades are tested against positions whose right answer is known, and against properties that must always hold."""

import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

import feltbench
from feltbench.core import Chance, Decision
from feltbench.core.registry import load_game
from feltbench.games.deal.bots.candidates import MOST_SELECTIONS, candidates, legal_plays, overpays, play_meant
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.legal_moves import all_plays, as_move, open_actions
from feltbench.games.deal.engine.observation import as_seen, observe
from feltbench.games.deal.grading.grader import DealGrader
from feltbench.match.selfplay import play_bots
from tests.games.deal.table import GREENS, TWO_SETS, Table, seat
from tests.support.runs import rows_of

POSITIONS = Path(__file__).parents[2] / "data" / "deal_positions.jsonl"


@pytest.fixture
def moves():
    from feltbench.games.deal.grading import moves

    return moves


def appraised(state, move, seed=""):
    decision = Decision(state.asked, state.phase, open_actions(state))
    return DealGrader(state.options, seed).appraise(decision, observe(state, state.asked), move)


def last_play(*players, **options):
    table = Table(*players, **options)
    table.state.plays_left = 1
    return table


def states_of(seed, bots, **options):
    found = []
    play_bots(load_game("deal", options), seed, bots, lambda state, _: found.append(state.copy()))
    return found


def after(state, *plays):
    state = state.copy()
    for play in plays:
        rules.act(state, play, rules.Log())
    return state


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
@pytest.mark.parametrize("line", POSITIONS.read_text().splitlines(), ids=["a win", "another order"])
def test_a_move_is_not_charged_for_a_poor_way_to_go_on(line):
    row = json.loads(line)
    answers = feltbench.advise_deal(row)
    made, other = (next(each.value for each in answers if each.move == row[key]) for key in ("move", "as_good_as"))
    assert made >= other - 0.015 and made >= answers[0].value - 0.015


@pytest.mark.slow
@pytest.mark.parametrize("others", [1, 4])
def test_missing_a_win_is_a_mistake_and_the_win_is_named(others):
    rival = seat("1M 2M 3M", "10M", "red: red red red; pink: pink pink pink; yellow: yellow yellow")
    table = last_play(seat("green 5M", sets=f"{TWO_SETS}; green: green green"), rival, *[seat("1M")] * (others - 1))
    appraisal = appraised(table.state, {"action": "bank", "card": "5M"})
    assert (appraisal.best, appraisal.values["lay Green"]) == ("lay Green", 1)
    assert appraisal.loss > 4 * appraisal.error > 0
    assert appraisal.chances[0] == pytest.approx(1 - appraisal.loss)
    assert sum(appraisal.chances) == pytest.approx(1, abs=0.001)


def values_at(table):
    return {
        each.label: each.value for each in DealGrader(table.state.options).answers(table.decision, table.observation)
    }


WINS_WITH_A_PINK = "brown: brown brown; dark_blue: dark_blue dark_blue; pink: pink; orange: wild_pink_orange"
"""The win needs a free move too, so the quick policy does not see the danger."""


@pytest.mark.slow
@pytest.mark.parametrize("others", [0, 1, 3])
@pytest.mark.parametrize(("spare", "is_sure"), [("", True), ("; red: red red", False)])
def test_a_debt_wins_only_if_it_cannot_be_paid_without_the_winning_card(others, spare, is_sure):
    rivals = [seat(sets=f"pink: pink{spare}"), *(seat(bank="2M") for _ in range(others))]
    assert (max(values_at(last_play(seat("birthday", sets=WINS_WITH_A_PINK), *rivals)).values()) == 1) == is_sure


@pytest.mark.slow
@pytest.mark.parametrize("card", ["sly_deal", "birthday", "debt_collector"])
def test_no_win_is_sure_that_a_just_say_no_could_stop(card):
    table = last_play(seat(card, sets=WINS_WITH_A_PINK), seat("1M 1M 1M", sets="pink: pink"))
    assert 0.8 < max(values_at(table).values()) < 1


@pytest.mark.slow
def test_a_win_is_found_that_first_breaks_a_set_to_have_a_card_to_swap():
    sets = "brown: brown wild_light_blue_brown; light_blue: light_blue light_blue; dark_blue: dark_blue dark_blue"
    own = seat("forced_deal 1M 2M", sets=f"{sets}; utility: utility")
    values = values_at(Table(own, seat(bank="5M", sets="utility: utility; red: red")))
    assert values["bank 1M"] == values["bank 2M"] == 1 > values["end turn"]


@pytest.mark.slow
def test_a_free_move_that_can_be_taken_back_costs_nothing():
    sets = "red: red red wild_any; pink: pink wild_pink_orange; green: green"
    table = Table(seat("house rent_any 2M yellow orange 1M", sets=sets), seat("1M 1M", "5M 4M", "brown: brown"))
    values = values_at(table)
    free = [value for label, value in values.items() if label.startswith("move")]
    assert len(free) == 10 and min(free) > max(values.values()) - 0.005


def can_force_a_win(state, seen):
    """Try every turn with the readable rules, where nobody can say no. Only a payment with no choice is relied on."""
    if rules.has_won(state.players[state.active]):
        return True
    key = repr([(sorted(each.hand), sorted(each.bank), sorted(each.sets)) for each in state.players])
    if state.phase == "pay" or seen.get(key, -1) >= state.moves_left:
        return False
    seen[key] = state.moves_left
    for play in all_plays(state):
        if play.action not in ("end_turn", "pass_go", "bank"):
            onward = after(state, play)
            while onward.demand and (forced := rules.forced_play(onward)):
                onward = after(onward, forced)
            if can_force_a_win(onward, seen):
                return True
    return False


@pytest.mark.slow
def test_a_forced_win_is_always_found_and_the_expert_plays_it_out(moves):
    wins = thefts = 0
    for number in range(40):
        states = states_of(f"wins:{number}", ["greedy", "greedy"], max_moves=2)
        for state in [state for state in states if state.phase == "play" and state.plays_left == 3][-3:]:
            other = state.players[1 - state.active]
            state.deck, other.hand = state.deck + other.hand, ()
            if len(all_plays(state)) < 25 and can_force_a_win(state, {}):
                valuation, turn, wins = moves.Valuation(state, rollouts=50), state.turn, wins + 1
                assert valuation.values([valuation.best])[valuation.best].chance == 1
                while state.phase != "over":
                    thefts += (play := moves.expert_move(state, "")).action.endswith(("deal", "breaker"))
                    rules.perform(state, play, rules.Log())
                assert state.turn == turn
    assert wins > 15 and thefts > 3


@pytest.mark.slow
def test_every_order_of_the_best_turn_has_the_same_value():
    from feltbench.games.deal.grading.search.turns import table_of, whole_turn

    pairs = 0
    for state in [state for number in range(4) for state in states_of(f"orders:{number}", ["greedy", "greedy"])]:
        if state.phase != "play" or state.plays_left < 3 or "pass_go" in state.players[state.active].hand:
            continue
        search = whole_turn(table_of(as_seen(state)))[0]
        line = next(search.lines())
        plays = [search.play(edge) for edge in line.edges if search.play(edge).action != "end_turn"]
        if not {play.action for play in plays} <= {"lay", "bank"}:
            continue
        first = [play for play in search.first_moves() if any(play[:2] + play[3:] == it[:2] + it[3:] for it in plays)]
        for one, other in combinations(first, 2):
            if one.colour != other.colour or not one.colour:
                assert search.values[search.first_moves()[one]] == search.values[search.first_moves()[other]]
                pairs += 1
    assert pairs > 15


@pytest.mark.slow
def test_two_orders_that_reach_one_position_leave_the_same_values():
    table = Table(seat("red green 5M 1M", sets="pink: pink"), seat("1M 2M", "3M", "yellow: yellow"))
    red, green = (play_meant(table.state, {"action": "lay", "card": card}) for card in ("red", "green"))
    one, other = (
        appraised(after(table.state, *order), {"action": "end_turn"}) for order in ((red, green), (green, red))
    )
    assert one == other


@pytest.mark.slow
def test_a_chance_agrees_with_counting_the_cards():
    # On the last turn, the Deal Breaker wins unless the rival's 4 cards hold one of the 3 Just Say Nos.
    table = last_play(seat("deal_breaker", sets=TWO_SETS), seat("1M 1M 1M 1M", sets=GREENS), max_turns=1)
    unseen, unopposed = len(table.state.deck) + 4, 1.0
    for card in range(4):
        unopposed *= (unseen - 3 - card) / (unseen - card)
    appraisal = appraised(table.state, {"action": "deal_breaker"})
    assert appraisal.values[appraisal.played] == pytest.approx(unopposed + (1 - unopposed) / 2, abs=1e-4)


@pytest.mark.slow
def test_the_hidden_cards_change_no_value_and_the_seed_does(moves):
    game = load_game("deal")
    for state in states_of("hidden", ["greedy", "random"])[5:30:8]:
        redrawn, plays = game.redraw(state, state.asked, Chance("redrawn")), candidates(state)
        same, own, other = (
            moves.Valuation(*given, 500).values(plays) for given in ((redrawn, ""), (state, ""), (state, "2"))
        )
        assert redrawn.deck != state.deck and same == own != other


@pytest.mark.slow
def test_every_decision_at_a_full_table_is_valued(moves):
    states = states_of(
        "crowd", ["random", "greedy", "greedy", "random", "greedy"], seats=5, max_moves=100, max_turns=40
    )
    for state in [state for number, state in enumerate(states) if state.phase != "play" or number % 10 == 0]:
        valuation = moves.Valuation(state, rollouts=100)
        assert state.phase in ("pay", "discard") or set(valuation.plays) == set(all_plays(state))
        assert all(0 <= value.chance <= 1 for value in valuation.values(valuation.plays).values())


@pytest.mark.slow
def test_the_expert_says_no_to_the_deal_breaker_that_would_win(moves):
    table = Table(seat("deal_breaker", sets=TWO_SETS), seat("just_say_no", sets=GREENS))
    table.play("deal_breaker")
    assert moves.expert_move(table.state, "").action == "just_say_no"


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
    run = feltbench.run("deal", players, out=tmp_path, seed="graded", seeds=1, options={"max_turns": 12})
    rows = rows_of(run)
    assert rows["model"].stats["chance_given_up"] > 0.1 and rows["bot:greedy"].stats.get("chance_given_up") is None
    assert feltbench.grade(tmp_path).reviewed == 0 and feltbench.grade(tmp_path, bots=True).reviewed == 2
    regraded = rows_of(feltbench.open_run(tmp_path))
    assert regraded["bot:greedy"].stats["chance_given_up"] is not None
    assert [row.score for row in regraded.values()] == [row.score for row in rows.values()]
