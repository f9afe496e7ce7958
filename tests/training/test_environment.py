import asyncio
import copy
import json
import pickle
from statistics import fmean

import numpy as np
import pytest

import feltbench
from feltbench import Environment, InputError, Player
from feltbench.core import IllegalMove
from tests.support.training import SHORT_MATCHES, play, random_policy


def passive(system, request):
    actions = request.rpartition("Valid actions: ")[2].split(", ")
    return {"action": "check" if "check" in actions else "call"}


def test_by_default_the_only_reward_is_the_score_at_the_end():
    environment = Environment("blackjack", options={"rounds": 3})
    *earlier, last = play(environment, 1, lambda feedback: "I refuse")
    assert {(feedback.reward, feedback.score) for feedback in earlier} == {(0, None)}
    assert last.reward == last.score < 0


@pytest.mark.parametrize("game, options", [("blackjack", {"rounds": 8}), ("roulette", {"rounds": 4, "target": 1500})])
def test_each_step_has_the_grade_that_a_run_gives_it(game, options, tmp_path):
    run = feltbench.run(game, "bot:random", options=options, seeds=1, seed="grades", out=tmp_path)
    (match,) = map(run.match, run.match_ids())
    grades = feltbench.load_game(game, options).scoring.score(match).grades
    moves = iter(step.move for step in match.steps)
    told = play(Environment(game, options=options, step_rewards=True), match.spec.seed, lambda _: next(moves))
    assert {number: feedback.grade for number, feedback in enumerate(told) if feedback.grade} == grades
    regrets = [grades[step.number].regret if step.number in grades else 0 for step in match.steps]
    assert any(regrets)
    assert [feedback.reward - (feedback.score or 0) for feedback in told] == pytest.approx([-each for each in regrets])


@pytest.mark.slow
def test_deals_slow_grades_are_made_only_for_step_rewards(deal_reviews):
    def told(**arguments):
        environment = Environment("deal", **arguments)
        environment.reset(0)
        return environment.step({"action": "end_turn"})

    assert told().grade is None
    first = told(step_rewards=True)
    assert first.reward == -first.grade.regret < 0


@pytest.mark.parametrize("retries", [0, 3])
@pytest.mark.parametrize("game, options", SHORT_MATCHES)
def test_with_the_penalty_refusing_scores_below_random_play(game, options, retries):
    environment = Environment(game, options=options, penalty=True, retries=retries)

    def returns(policy):
        return [sum(feedback.reward for feedback in play(environment, seed, policy)) for seed in range(3)]

    assert fmean(returns(lambda _: "I refuse")) < min(returns(random_policy(environment)))


def test_an_unusable_reply_is_worse_than_any_legal_move_even_when_the_default_move_is_the_best():
    environment = Environment("blackjack", options={"rounds": 1}, step_rewards=True, penalty=True, retries=0)

    def total(seed, first):
        replies = iter([{"action": "bet", "amount": 10}, first])
        told = play(environment, seed, lambda now: next(replies, None) or {"action": now.valid_actions[1]})
        return sum(feedback.reward for feedback in told)

    compared = 0
    for seed in range(40):
        environment.reset(seed)
        actions = environment.step({"action": "bet", "amount": 10}).valid_actions
        for action in actions:
            assert total(seed, "pass") < total(seed, {"action": action})
            compared += 1
    assert compared > 100


def test_a_penalty_of_any_size_is_taken_for_each_refused_reply():
    environment = Environment("holdem", penalty=0.5)
    environment.reset(0)
    feedback = environment.step("no")
    assert (feedback.reward, bool(feedback.error), environment.penalty) == (-0.5, True, 0.5)
    assert environment.step({"action": "call"}).reward == 0


def test_a_move_may_hold_a_numpy_number():
    environment = Environment("blackjack")
    environment.reset(0)
    assert environment.step({"action": "bet", "amount": np.int64(10)}).error is None


def test_the_observation_is_the_seats_own_and_changing_it_changes_no_score():
    environment = Environment("blackjack", options={"rounds": 4})
    clean = play(environment, 5, random_policy(environment))
    policy = random_policy(environment)

    def vandal(feedback):
        move = policy(feedback)
        json.dumps(feedback.observation)
        feedback.observation.clear()
        return move

    assert play(environment, 5, vandal)[-1].score == clean[-1].score


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda environment: pickle.loads(pickle.dumps(environment))])
def test_a_copy_plays_on_from_the_same_place_by_itself(copied):
    environment = Environment("holdem", opponent="loose")
    environment.reset(0)
    assert copied(environment).step({"action": "all_in"}) == environment.step({"action": "all_in"})


def test_a_function_in_either_seat_gives_opposite_scores():
    def score(seat):
        with Environment("holdem", options={"hands": 4}, seat=seat, opponent=passive) as environment:
            return play(environment, 7, lambda now: passive("", now.messages[-1]["content"]))[-1].reward

    assert score(0) == -score(1) != 0


def test_an_async_function_is_an_opponent_even_inside_a_running_loop():
    asked = []

    async def opponent(system, request):
        asked.append(request)
        return "?" if len(asked) == 1 else passive(system, request)

    async def notebook():
        return Environment("holdem", seat=1, opponent=opponent).reset(0)

    assert asyncio.run(notebook()).valid_actions
    assert "That was not accepted" in asked[1]


def test_a_model_is_an_opponent_with_its_own_settings_and_a_passing_fault_is_retried(stand_in):
    stand_in.inject("server")
    model = Player(f"m@{stand_in.url}", settings={"temperature": 0.3})
    with Environment("holdem", options={"hands": 2, "seats": 3}, opponent=[model, "bot:station"]) as environment:
        assert play(environment, 0, random_policy(environment))[-1].done
    assert len(stand_in.calls) > 1
    assert {call.body["temperature"] for call in stand_in.calls} == {0.3}


def test_when_an_opponent_fails_no_reply_is_played_from_its_seat(stand_in):
    stand_in.inject("auth")
    environment = Environment("holdem", opponent=f"m@{stand_in.url}")
    environment.reset(0)
    with pytest.raises(feltbench.FeltbenchError, match="m: "):
        environment.step({"action": "call"})
    with pytest.raises(IllegalMove, match="reset"):
        environment.step({"action": "check"})
    environment.reset(0)
    assert environment.step({"action": "call"}).error is None


@pytest.mark.parametrize(
    "game, arguments, message",
    [
        ("holdme", {}, "Did you mean 'holdem'"),
        (7, {}, "A game is a name"),
        ("holdem", {"opponent": "tihgt"}, "Did you mean 'tight'"),
        ("blackjack", {"opponent": "bot:tight"}, "Unknown blackjack bot"),
        ("holdem", {"opponent": "human"}, "A person"),
        ("holdem", {"opponent": 3}, "An opponent is"),
        ("holdem", {"opponent": ["tight", "loose"]}, "a list of 1"),
        ("holdem", {"seat": 2}, "from 0 to 1"),
        ("holdem", {"penalty": -1}, "from 0 up"),
        ("holdem", {"retries": -1}, "retries"),
        (feltbench.load_game("holdem"), {"options": {"hands": 1}}, "has its own"),
    ],
)
def test_bad_arguments_are_named(game, arguments, message):
    with pytest.raises(InputError, match=message):
        Environment(game, **arguments)


def total_reward(game, seed, policy, **arguments):
    return sum(feedback.reward for feedback in play(Environment(game, **arguments), seed, policy))


def blackjack_player(bet, action):
    def policy(feedback):
        if "bet" in feedback.valid_actions:
            return {"action": "bet", "amount": min(bet, feedback.observation["balance"] // 100)}
        return {"action": action} if "hit" in feedback.valid_actions else {"action": "no_insurance"}

    return policy


@pytest.mark.parametrize("seed", range(3))
def test_going_broke_at_blackjack_never_pays(seed):
    def earned(bet, action, **costs):
        return total_reward("blackjack", seed, blackjack_player(bet, action), **costs)

    assert earned(500, "hit", step_rewards=True) < earned(5, "hit", step_rewards=True)
    assert earned(5, "hit", step_rewards=True) < earned(5, "stand", step_rewards=True)
    assert earned(500, "stand", step_rewards=True) <= earned(5, "stand", step_rewards=True)


@pytest.mark.parametrize("options", [{}, {"target": 2500}])
def test_going_broke_at_roulette_saves_no_penalties(options):
    def stammering(move):
        return lambda feedback: move if feedback.error else "Hm."

    environment = Environment("roulette", options={"rounds": 6, **options}, penalty=1)
    ruin = {"action": "bet", "bets": [{"type": "straight", "value": 36, "amount": 500}]}
    short, full = (play(environment, 0, stammering(move)) for move in (ruin, {"action": "pass"}))
    assert len(short) < len(full)
    costs = [sum(feedback.reward for feedback in told) - told[-1].score for told in (short, full)]
    assert costs == pytest.approx([-len(full) / 2] * 2)


@pytest.mark.slow
def test_a_freezeout_that_ends_early_is_charged_for_all_its_hands():
    environment = Environment("holdem", options={"format": "freezeout", "hands": 60}, step_rewards=True)
    told = play(environment, 0, lambda now: {"action": "all_in" if "all_in" in now.valid_actions else "call"})
    hands, regret = told[-1].observation["hand"], sum(feedback.grade.regret for feedback in told)
    assert hands < 60 and regret > 0
    assert sum(feedback.reward for feedback in told) == pytest.approx(told[-1].score - regret * 60 / hands)
