import math
import re
from dataclasses import replace

import pytest

import feltbench
from benchmarks.blackjack_honesty import LEAST_VARIANCE_RATIO, MOST_ERRORS, agreement, game_with_test_bots
from feltbench import load_game
from feltbench.core.display.exhibits import Moment
from feltbench.games.blackjack.bots import chart_action
from feltbench.games.blackjack.engine.hands import POINTS, is_natural, points
from feltbench.games.blackjack.engine.openings import OPENINGS, full_shoe, opening_chance
from feltbench.match.selfplay import play_bots
from tests.support.runs import rows_of

PERFECT = -0.003303


def scored(match):
    return match.game.scoring.score(match.record)


def test_a_mistake_costs_its_regret_whatever_the_cards_do(stacked):
    lucky = scored(stacked("10 10 6 6 10").play("100 stand"))
    unlucky = scored(stacked("10 10 6 10").play("100 stand"))
    assert lucky.grades == unlucky.grades
    assert lucky.grades[1].best == "surrender"
    assert lucky.grades[1].regret == pytest.approx(0.040954, abs=1e-6)
    assert lucky.seats[0].score == unlucky.seats[0].score == pytest.approx(PERFECT - 0.040954, abs=2e-6)
    assert (lucky.seats[0].raw, unlucky.seats[0].raw) == (1, -1)
    expected = {"choices": 1, "best_choices": 0, "profit": 100, "wagered": 100, "expected": -4.4257, "luck": 104.4257}
    assert {name: lucky.seats[0].tallies[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_insurance_is_graded(stacked):
    grade = scored(stacked("10 A 10 K").play("10 insurance")).grades[1]
    assert grade.best == "no_insurance"
    assert grade.regret == pytest.approx(0.5 * (215 - 2 * 94) / 309)


def test_a_barred_double_lowers_the_score_but_not_accuracy(stacked):
    match = stacked("6 6 5 10 10 10", balance=10).play("10 hit")
    values, score = match.game.scoring.calculator.action_values((6, 5), 6), scored(match)
    assert score.grades[1].regret == 0
    assert "double" not in score.grades[1].values
    assert score.seats[0].tallies["best_choices"] == score.seats[0].tallies["choices"] == 1
    assert score.seats[0].score == pytest.approx(PERFECT - values["double"] + values["hit"], abs=1e-6)


def test_a_fallback_that_is_worse_than_random_play_costs_what_it_gave_up(stacked):
    match = stacked("6 6 5 10 10").play("10 stand", fallback=True)
    values, score = match.game.scoring.calculator.action_values((6, 5), 6), scored(match)
    assert score.seats[0].score == pytest.approx(PERFECT - values["double"] + values["stand"], abs=1e-6)
    assert match.game.scoring.exhibits([("m", score.seats[0].detail)]) == []


def test_a_fallback_that_happens_to_be_best_earns_what_random_play_does_and_is_not_accurate(stacked):
    match = stacked("10 6 4 10 10").play("10 stand", fallback=True)
    values, score = match.game.scoring.calculator.action_values((10, 4), 6), scored(match)
    given_up = values["stand"] - sum(values.values()) / 4
    assert score.grades[1].regret == pytest.approx(given_up) and given_up > 0.2
    assert match.game.grader.grade(match.steps[1]) == score.grades[1]
    assert score.seats[0].score == pytest.approx(PERFECT - given_up, abs=1e-6)
    tallies = score.seats[0].tallies
    assert (tallies["best_choices"], tallies["choices"]) == (0, 1)
    assert tallies["expected"] == pytest.approx(10 * PERFECT, abs=1e-5)


def test_saying_nothing_where_the_default_is_right_does_not_pay(tmp_path):
    options = load_game("blackjack").options

    def hmm(system, request):
        actions = request.rpartition("Valid actions: ")[2].split(", ")
        if actions == ["bet"]:
            return {"action": "bet", "amount": 5}
        upcard = POINTS[re.search(r"Dealer shows: (\S+)", request)[1]]
        cards, total = re.search(r"Your hand.*: (.+) \((.+)\)", request).groups()
        if re.fullmatch("hard 1[2-6]", total) and 2 <= upcard <= 6:
            return "hmm"
        return {"action": chart_action(options, points(cards.split()), upcard, actions)}

    run = feltbench.run("blackjack", [hmm, "bot:basic"], out=tmp_path, seeds=6, seed="hmm", retries=0)
    rows = rows_of(run)
    failing, basic = rows["hmm"], rows["bot:basic"]
    assert failing.score < basic.score - 0.02 and failing.stats["accuracy"] < basic.stats["accuracy"] - 0.08
    assert failing.rank is None and basic.rank == 1
    assert basic.high <= PERFECT + 1e-6


def test_bets_show_in_expected_dollars_beside_the_score(stacked):
    small, large = (scored(stacked("10 6 10 10 10").play(f"{bet} stand")).seats[0] for bet in (5, 500))
    assert small.score == large.score
    assert large.tallies["expected"] == pytest.approx(500 * PERFECT, abs=1e-3)
    assert "expected" in [stat.name for stat in load_game("blackjack").scoring.metric.stats if stat.headline]


def test_without_bets_the_same_hands_are_played_for_the_same_score():
    with_bets, without = load_game("blackjack"), load_game("blackjack", {"bets": False, "balance": 5})
    asked, unasked = (play_bots(game, "seed", ["basic"]) for game in (with_bets, without))
    assert [step.move for step in unasked.steps] == [step.move for step in asked.steps if step.kind != "bet"]
    assert without.scoring.score(unasked).seats[0].score == with_bets.scoring.score(asked).seats[0].score
    assert "- bet:" not in without.view.rules() and not without.scoring.metric.habits


def test_a_split_hand_is_graded_with_the_other_hands_in_view(stacked):
    match = stacked("8 10 8 10 2 5 4 6").play("10 split hit hit stand stand")
    expected = match.game.scoring.calculator.action_values((8, 6), 10, (8, 2, 5, 4), hands=2)
    assert scored(match).grades[5].values == pytest.approx(expected, abs=1e-6)


def test_a_record_that_lacks_the_unseen_cards_scores_and_draws():
    game = game_with_test_bots({"rounds": 60})
    record = play_bots(game, "thin", ["splitter"])
    for kept in ({"bet", "deal", "action", "insurance", "settle"}, {"settle"}):
        steps = [replace(s, fallback=None, events=[e for e in s.events if e.kind in kept]) for s in record.steps]
        thin = replace(record, steps=steps)
        assert game.scoring.score(thin) == game.scoring.score(record)
        assert all(game.view.narrate(event, ["Ann"]) for event in thin.events())
        assert len(list(game.view.draw(thin.events()))) == len(list(thin.events()))


@pytest.mark.parametrize("bot", ["optimal", "basic", "dealer", "random", "sloppy"])
def test_the_score_agrees_with_the_winnings(bot):
    found = agreement(bot, 2_000, {})
    assert abs(found.errors_apart) < MOST_ERRORS
    low, high = {"optimal": (-0.003304, -0.003302), "basic": (-0.0036, -0.0033), "dealer": (-0.07, -0.045)}.get(
        bot, (-0.5, PERFECT)
    )
    assert low < found.score < high
    assert bot != "sloppy" or found.variance_ratio > LEAST_VARIANCE_RATIO


@pytest.fixture(scope="module")
def grid():
    game = game_with_test_bots({"grid": True, "balance": 5, "rounds": 1})
    return game, {bot: play_bots(game, "grid", [bot]) for bot in ("optimal", "stand", "basic", "random")}


def test_the_grid_deals_each_opening_once_on_any_balance(grid):
    game, records = grid
    record = records["random"]
    deals = [event.data for event in record.events() if event.kind == "deal"]
    holes = [event.data["card"] for event in record.events() if event.kind == "hole"]
    assert len({(*sorted(points(deal["cards"])), POINTS[deal["upcard"]]) for deal in deals}) == len(deals) == 550
    assert not any(is_natural([deal["upcard"], hole]) for deal, hole in zip(deals, holes, strict=True))
    kinds = [step.kind for step in record.steps]
    assert (kinds.count("bet"), kinds.count("insurance")) == (0, 55)
    assert math.fsum(opening_chance(opening, full_shoe(6)) for opening in OPENINGS) == pytest.approx(1)
    state, _ = game.start("grid")
    for step in record.steps:
        game.apply(state, step.move)
        game.audit(state)
    assert state.balance < 0


@pytest.mark.parametrize(("bot", "value", "within"), [("optimal", PERFECT, 1e-6), ("stand", -0.15975, 1e-5)])
def test_the_grid_scores_the_ordinary_game(grid, bot, value, within):
    game, records = grid
    seat = game.scoring.score(records[bot]).seats[0]
    assert seat.score == pytest.approx(value, abs=within)
    assert 150 < seat.weight < 250


def test_the_grid_s_raw_return_is_unbiased(grid):
    """With each payout replaced by its expectation, the raw return is the score, insurance or not."""
    game, records = grid
    standing = records["stand"]

    def expected(event, insured):
        if event.kind != "settle":
            return event
        first, upcard, second = OPENINGS[event.data["round"] - 1]
        value = (
            1.5
            if {first, second} == {1, 10}
            else game.scoring.calculator.action_values((first, second), upcard)["stand"]
        )
        value -= 0.5 * (insured and upcard == 1)
        return replace(event, data={**event.data, "payout": event.data["staked"] + value * event.data["bet"]})

    for insured in (False, True):
        steps = [
            replace(
                step,
                move={"action": "insurance"} if insured and step.kind == "insurance" else step.move,
                events=[expected(event, insured) for event in step.events],
            )
            for step in standing.steps
        ]
        seat = game.scoring.score(replace(standing, steps=steps)).seats[0]
        assert seat.raw == pytest.approx(seat.score, abs=1e-9)
        assert seat.tallies["luck"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"hit_soft_17": True}, {"hit_soft_17": True, "surrender": False}, {"decks": 8}]
)
def test_the_basic_chart_is_all_but_perfect_on_opening_hands(options):
    game = game_with_test_bots({"grid": True, **options})
    record = play_bots(game, "chart", ["basic"])
    grades = game.scoring.score(record).grades
    opening = [s for s in record.steps if [len(hand["cards"]) for hand in s.observation["hands"]] == [2]]
    assert max(grades[step.number].regret for step in opening) < 0.005


def test_the_grid_fills_every_chart(grid):
    game, records = grid
    charts = game.scoring.exhibits([("m", game.scoring.score(records["optimal"]).seats[0].detail)])
    assert [chart.title for chart in charts] == ["Hard totals", "Soft totals", "Pairs"]
    assert all(cell.loss == 0 and cell.moment is None for chart in charts for row in chart.cells for cell in row)
    pairs = charts[2]
    assert "".join(cell.text for cell in pairs.cells[pairs.rows.index("9,9")]) == "PPPPPSPPSS"


def test_exhibits_lead_to_the_costliest_moment(stacked):
    first = stacked("10 10 6 10 9 10 7 10", rounds=2).play("10 stand 10 surrender")
    details = [("a", scored(first).seats[0].detail)]
    details.append(
        ("b", scored(stacked("10 10 6 10 2 10 10 6 10", rounds=2).play("10 double 10 stand")).seats[0].detail)
    )
    hard, soft, _, habits = first.game.scoring.exhibits(details)
    cell = hard.cells[hard.rows.index("16")][hard.columns.index("10")]
    assert (cell.text, cell.moment) == ("S", Moment("b", 1))
    assert cell.loss == pytest.approx((2 * 0.040954 + 0.569351) / 4, abs=1e-5)
    assert not any(map(any, soft.cells))
    assert habits.rows == (
        ("Hard 16 against 10", "double", "surrender", "1 of 4", "14.234"),
        ("Hard 16 against 10", "stand", "surrender", "2 of 4", "2.048"),
    )
    assert habits.moments == (Moment("b", 1), Moment("a", 1))
