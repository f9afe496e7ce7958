import subprocess
import sys

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import feltbench
import feltbench.integrations.gymnasium
from tests.support.training import SHORT_MATCHES, play


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game, options", SHORT_MATCHES)
def test_check_env_passes(game, options):
    check_env(gymnasium.make(f"feltbench/{game}-v0", options=options, render_mode="ansi").unwrapped)


def test_a_seed_gives_the_match_and_the_rewards_that_environment_gives():
    arguments = {"options": {"rounds": 3}, "step_rewards": True, "penalty": True}
    told = play(feltbench.Environment("blackjack", **arguments), 4, lambda _: "♠ 不")
    environment = gymnasium.make("feltbench/blackjack-v0", **arguments)
    environment.reset(seed=4)
    for feedback in told:
        observation, reward, terminated, truncated, info = environment.step("♠ 不")
        assert observation in environment.observation_space
        assert (reward, terminated, truncated) == (feedback.reward, feedback.done, False)
        assert info["messages"] == list(feedback.messages)
        assert all(message["content"] in observation for message in feedback.messages)


def test_a_match_that_ends_before_the_seat_moves_ends_at_the_first_step():
    def folder(system, request):
        return {"action": "fold"}

    environment = gymnasium.make("feltbench/holdem-v0", options={"hands": 1}, seat=1, opponent=folder)
    assert environment.reset(seed=0)[0] == ""
    _, reward, terminated, _, info = environment.step("")
    assert terminated
    assert reward == info["score"] != 0


@pytest.mark.parametrize("mode", ["sync", pytest.param("async", marks=pytest.mark.slow)])
@pytest.mark.parametrize("game, options", SHORT_MATCHES)
def test_it_runs_as_a_vector(game, options, mode):
    how = {"shared_memory": False} if mode == "async" else {}
    environments = gymnasium.make_vec(f"feltbench/{game}-v0", 2, mode, how, options=options, retries=0)
    first, _ = environments.reset(seed=0)
    assert all("Valid actions:" in request for request in first)
    ended = [environments.step(("?", '{"action": "hit"}'))[2].any() for _ in range(20)]
    environments.close()
    assert any(ended)


def test_a_vector_in_shared_memory_says_how_to_do_without():
    with pytest.raises(ValueError, match="shared_memory=False"):
        gymnasium.make_vec("feltbench/blackjack-v0", 2, "async")


@pytest.mark.slow
@pytest.mark.parametrize(
    "extra, library",
    [("gymnasium", "gymnasium"), ("pettingzoo", "pettingzoo"), ("inspect", "inspect_ai"), ("verifiers", "verifiers")],
)
def test_a_missing_library_names_its_extra(extra, library):
    code = f"import sys; sys.modules['{library}'] = None; import feltbench.integrations.{extra}"
    assert f"feltbench[{extra}]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
