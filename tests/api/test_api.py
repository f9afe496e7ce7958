import asyncio
import doctest
import importlib
import inspect
from pathlib import Path

import pytest

import feltbench
import feltbench.core
from tests.support.runs import play_of, rows_of

SOURCE = Path(feltbench.__file__).parent
WITH_EXAMPLES = [path for path in sorted(SOURCE.rglob("*.py")) if ">>>" in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(path.relative_to(SOURCE.parent).with_suffix("").parts))
    assert doctest.testmod(module).failed == 0


def test_every_public_name_exists_and_is_documented():
    docs = "".join(
        (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
        for page in ("python.md", "extending.md")
    )
    for module in (feltbench, feltbench.core):
        for name in module.__all__:
            assert getattr(module, name).__class__ is not type(module)
            assert f"`{name}" in docs


def test_every_public_class_function_and_method_has_a_docstring():
    public = [getattr(module, name) for module in (feltbench, feltbench.core) for name in module.__all__]
    classes = list(filter(inspect.isclass, public))
    methods = [getattr(kind, name) for kind in classes for name in vars(kind) if not name.startswith("_")]
    functions = [each for each in public + methods if inspect.isfunction(each) or isinstance(each, property)]
    # A dataclass with no docstring is given its signature as one.
    assert [kind for kind in classes if (kind.__doc__ or f"{kind.__name__}(").startswith(f"{kind.__name__}(")] == []
    assert [function for function in functions if not inspect.getdoc(function)] == []


def test_the_async_form_gives_the_same_run_and_the_blocking_one_points_to_it(tmp_path):
    async def notebook():
        with pytest.raises(RuntimeError, match="run_async"):
            feltbench.run("roulette", "bot:random", out=tmp_path / "never")
        return await feltbench.run_async("roulette", "bot:random", out=tmp_path / "a", seed="s", seeds=2)

    run = feltbench.run("roulette", "bot:random", out=tmp_path / "b", seed="s", seeds=2)
    assert play_of(asyncio.run(notebook()).folder) == play_of(run.folder)


def test_a_misspelt_argument_is_named(tmp_path):
    with pytest.raises(feltbench.InputError, match="Did you mean 'budget'"):
        feltbench.run("roulette", "bot:random", out=tmp_path, budgett=5)


def test_functions_play_as_models_do_and_are_not_called_again(tmp_path):
    asked = []

    def stubborn(system, request):
        asked.append(request)
        return {"action": "pass"} if "not accepted" in request else "Red!"

    async def patient(system, request):
        return '{"action": "pass"}'

    for _ in range(2):
        players = [stubborn, feltbench.Player(patient, name="waits")]
        rows = rows_of(feltbench.run("roulette", players, out=tmp_path, seeds=2, options={"rounds": 3}))
    assert len(asked) == 12
    assert (rows["stubborn"].failures, rows["waits"].decisions, rows["waits"].cost_usd) == ({"unparsable": 6}, 6, None)


@pytest.mark.parametrize(("game", "options"), [("blackjack", {"rounds": 5}), ("holdem", {"hands": 5})])
def test_an_environment_gives_the_prompts_and_the_score_of_a_run(tmp_path, game, options):
    def policy(system, request):
        return {"action": request.rpartition("Valid actions: ")[2].split(",")[0]}

    against = "bot:house" if game == "holdem" else None
    run = feltbench.run(game, policy, out=tmp_path, seeds=1, seed="s", options=options, against=against)
    rewards = []
    for match in map(run.match, run.match_ids()):
        seat = [player.name for player in match.spec.players].index("policy")
        environment = feltbench.Environment(feltbench.load_game(game, options), seat=seat)
        feedback, prompts = environment.reset(match.spec.seed), []
        while not feedback.done:
            prompts.append(feedback.messages[-1]["content"])
            feedback = environment.step({"action": feedback.valid_actions[0]})
        assert prompts == [attempt.messages[-1].text for step in match.steps for attempt in step.attempts]
        rewards.append(feedback.reward)
    assert sum(rewards) / len(rewards) == pytest.approx(rows_of(run)["policy"].score)
