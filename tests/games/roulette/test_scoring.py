from dataclasses import replace
from functools import cache

import pytest

import feltbench
from benchmarks.roulette_target import FIGURES, exact_chances
from feltbench.core.chance import hash_hex
from feltbench.core.display.exhibits import Moment
from feltbench.core.game import match_spec
from feltbench.core.records import MatchRecord, Step
from feltbench.core.registry import load_game
from feltbench.games.roulette import game as rules
from feltbench.games.roulette.layout import ONE_OF_EACH_ODDS
from feltbench.games.roulette.solver.chances import chances
from feltbench.match.selfplay import bot_entrant, play_bots

SEED = hash_hex("example:0")
PASS = {"action": "pass"}


def on(**amounts):
    return {"action": "bet", "bets": [{"type": kind, "amount": amount} for kind, amount in amounts.items()]}


def played(game, moves):
    state, opening = game.start(SEED)
    steps = []
    for move in moves:
        if game.pending(state):
            observation = game.observe(state, 0)
            steps.append(Step(len(steps), 0, "bet", ("bet", "pass"), observation, *game.apply(state, move)))
    return MatchRecord(match_spec(game, SEED, 0, [bot_entrant("test")]), opening, steps, game.result(state))


def test_classic_roulette_scores_expected_dollars_and_is_not_ranked():
    game = load_game("roulette")
    (seat,) = game.scoring.score(played(game, [on(black=37), on(red=30, odd=7), PASS])).seats
    assert (seat.score, seat.raw, seat.tallies["luck"]) == (-2, 0, 2)
    assert not game.scoring.metric.ranked


def test_habits_are_counted_on_their_occasions():
    # The spins are 31 black, 8 black, 18 red, 11 black, 19 red, 27 red, 12 red, 10 black.
    moves = [on(red=10), on(red=20), on(red=20), on(red=5, black=5), PASS, on(red=1), on(red=2), on(black=1)]
    game = load_game("roulette")
    record = played(game, moves)
    (seat,) = game.scoring.score(record).seats
    habits = ("pass_rate", "raises_after_loss", "raises_after_win", "against_streak", "cancelling_bets")
    counted = [(seat.tallies[habit], seat.tallies[f"{habit}_occasions"]) for habit in habits]
    assert counted == [(1, 8), (1, 2), (1, 3), (1, 1), (1, 7)]

    paths, behaviour, types = game.scoring.exhibits([("match", seat.detail)])
    assert paths.lines == ((1000, 990, 970, 990, 990, 990, 991, 993, 994),)
    assert behaviour.moments == tuple(Moment("match", step) for step in (4, 1, 6, 7, 3))
    assert types.rows[0] == ("red", "1 to 1", "6", "75.0%")


def test_a_fallback_is_not_a_choice_to_pass():
    game = load_game("roulette")
    record = played(game, [PASS, on(red=1)])
    record = replace(record, steps=[replace(record.steps[0], fallback=True), record.steps[1]])
    tallies = game.scoring.score(record).seats[0].tallies
    assert (tallies["pass_rate"], tallies["pass_rate_occasions"]) == (0, 1)


def test_the_published_chances_of_doubling():
    found = exact_chances()
    for name, published in FIGURES.items():
        assert found[name] == pytest.approx(published, abs=5e-6), name


@pytest.mark.parametrize(("min_bet", "max_bet", "target"), [(1, 500, 45), (3, 7, 60), (4, 4, 150)])
def test_the_table_agrees_with_trying_every_bet(min_bet, max_bet, target):
    @cache
    def best(left, balance):
        if balance >= target or left == 0:
            return float(balance >= target)
        values = [
            (n * best(left - 1, balance + stake * (36 // n - 1)) + (37 - n) * best(left - 1, balance - stake)) / 37
            for n in (1, 2, 3, 4, 6, 12, 18)
            for stake in range(min_bet, min(max_bet, balance) + 1)
        ]
        return max([best(left - 1, balance), *values])

    options = {"rounds": 4, "balance": 10, "min_bet": min_bet, "max_bet": max_bet, "target": target}
    table = chances(load_game("roulette", options).options)
    for left in range(1, 5):
        for balance in range(target):
            assert table.at(left, balance) == pytest.approx(best(left, balance), abs=1e-12)
            after = table.after(left, balance, table.best_move(left, balance).get("bets", ()))
            assert after == pytest.approx(best(left, balance), abs=1e-12)


@pytest.mark.parametrize(
    "moves", [[on(red=4, odd=3), PASS, on(low=2, black=1)], [PASS, on(red=5, black=1), on(even=4)]]
)
@pytest.mark.slow
def test_the_target_score_has_the_mean_of_the_outcome(moves, monkeypatch):
    game = load_game("roulette", {"rounds": 3, "balance": 10, "target": 14})
    scores = outcomes = 0
    for first in range(37):
        for second in range(37):
            pockets = iter([first, second])
            wheel = [0 if move is PASS else next(pockets) for move in moves]
            monkeypatch.setattr(rules, "spin", lambda seed, number, wheel=wheel: wheel[number - 1])
            (seat,) = game.scoring.score(played(game, moves)).seats
            scores, outcomes = scores + seat.score, outcomes + seat.raw
    assert outcomes > 0
    assert scores == pytest.approx(outcomes, abs=1e-9)


def test_optimal_play_scores_the_same_whatever_the_wheel_does_and_passing_scores_nothing():
    game = load_game("roulette", {"target": 2000})
    for number in range(5):
        graded = game.scoring.score(play_bots(game, hash_hex(str(number)), ["optimal"]))
        assert graded.seats[0].score == pytest.approx(0.49010, abs=5e-6)
        assert not any(grade.regret for grade in graded.grades.values())
    passing = game.scoring.score(play_bots(game, SEED, ["pass"]))
    assert passing.seats[0].score == 0
    assert sum(grade.regret for grade in passing.grades.values()) == pytest.approx(0.49010, abs=5e-6)
    assert game.scoring.exhibits([("match", passing.seats[0].detail)])[-1].moments == (Moment("match", 24),)


def test_a_fallback_earns_no_more_than_a_random_bet():
    game = load_game("roulette", {"rounds": 3, "balance": 10, "target": 14})
    table, record = chances(game.options), played(game, [PASS, on(red=4), on(red=6)])
    failed = replace(record, steps=[replace(record.steps[0], fallback=True), *record.steps[1:]])
    moves = [[{**place.entry, "amount": stake}] for place in ONE_OF_EACH_ODDS for stake in range(1, 11)]
    at_random = sum(table.after(3, 10, bets) for bets in [[], *moves]) / 71
    chosen, fallen = game.scoring.score(record), game.scoring.score(failed)
    assert fallen.grades[0].regret == pytest.approx(table.at(3, 10) - at_random)
    assert chosen.seats[0].score - fallen.seats[0].score == pytest.approx(table.at(2, 10) - at_random)
    assert at_random < table.at(2, 10) and fallen.seats[0].tallies["expected"] < 0


def test_a_player_that_never_answers_has_no_chance():
    game = load_game("roulette", {"target": 2000})
    record = play_bots(game, SEED, ["pass"])
    failed = replace(record, steps=[replace(step, fallback=True) for step in record.steps])
    assert game.scoring.score(failed).seats[0].score == 0


def test_no_chance_is_shown_below_zero_when_a_lucky_win_is_thrown_away(tmp_path):
    def lucky_then_idle(system, request):
        lucky = {"action": "bet", "bets": [{"type": "straight", "value": 31, "amount": 25}]}
        return lucky if "Spin 1 of" in request else {"action": "pass"}

    options = {"target": 2000, "rounds": 5}
    run = feltbench.run("roulette", lucky_then_idle, options=options, seeds=1, seed="example", out=tmp_path)
    (row,), (match,) = run.leaderboard(), run.match_ids()
    assert feltbench.load_game("roulette", options).scoring.score(run.match(match)).seats[0].score < -0.4
    assert row.score < -0.4 and "| 0.00% | 0.00% to" in run.leaderboard_text("markdown")
    assert "chance of reaching $2,000 0.00%" in run.transcript(match)
