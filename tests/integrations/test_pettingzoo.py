from collections import Counter

import pytest
from pettingzoo.test import api_test, seed_test

import feltbench
from feltbench.integrations.pettingzoo import env
from tests.support.training import SHORT_MATCHES, play

pytestmark = pytest.mark.filterwarnings("ignore:Action space for each agent probably should be")


@pytest.mark.parametrize("game, options", [*SHORT_MATCHES, ("deal", {"seats": 4, "max_turns": 8})])
def test_api_test_and_seed_test_pass(game, options):
    api_test(env(game, options=options, step_rewards=game == "blackjack", penalty=True), num_cycles=100)
    seed_test(lambda: env(game, options=options), num_cycles=30)


def passive(request):
    return {"action": "check" if "check" in request.rpartition("Valid actions: ")[2] else "call"}


def test_each_agent_earns_what_its_seat_does_in_environment():
    options = {"hands": 3, "seats": 3}
    table, earned = env("holdem", options=options, render_mode="ansi"), Counter()
    table.reset(seed=3)
    for agent in table.agent_iter():
        request, reward, terminated, _, _ = table.last()
        earned[agent] += reward
        assert all(table.observe(other) == "" for other in table.agents if other != agent)
        assert table.render() in request
        table.step(None if terminated else passive(request))
    for seat in range(3):
        alone = feltbench.Environment("holdem", options=options, seat=seat, opponent=lambda _, text: passive(text))
        last = play(alone, 3, lambda feedback: passive(feedback.messages[-1]["content"]))[-1]
        assert earned[f"player_{seat}"] == last.reward != 0


def test_only_the_agent_who_refused_pays_the_penalty():
    table = env("holdem", penalty=2, retries=0)
    table.reset(seed=0)
    table.step("I refuse")
    assert table.rewards == {"player_0": -2, "player_1": 0}
