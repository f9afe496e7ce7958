import json

import pytest

import feltbench
from tests.support.runs import rows_of


def test_cost_follows_reasoning_effort_and_a_batch_halves_it(quizzes):
    def cost(effort, **arguments):
        return feltbench.estimate("red", "openai:o3", exam=True, seed="s", reasoning_effort=effort, **arguments)[
            0
        ].cost_usd

    assert cost("none") == cost("low") < cost("medium") == cost(None) < cost("high") < cost("xhigh")
    assert cost("high", batch=True) == pytest.approx(cost("high") / 2)


@pytest.mark.slow
@pytest.mark.parametrize("liked", [("check", "call"), ("fold", "check")])
def test_the_range_holds_the_calls_of_a_player_that_always_stays_in_and_of_one_that_never_does(tmp_path, liked):
    def player(system, request):
        return json.dumps({"action": next(word for word in liked if word in request.rpartition("Valid actions")[2])})

    size = {"against": "bot:house", "seeds": 4, "seed": "range"}
    fewest, most = feltbench.estimate("holdem", "openai:gpt-4o", **size)[0].calls_range
    calls = rows_of(feltbench.run("holdem", player, out=tmp_path, **size))["player"].calls
    assert 0.85 * fewest <= calls <= 1.15 * most and most > 2 * fewest
