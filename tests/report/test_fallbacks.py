"""A fallback is the table's move and not the model's, and every page says what it was charged."""

import json
import re

import pytest

import feltbench
from tests.support import cli
from tests.support.browser import BROWSERS, clean_page, launched, script_data
from tests.support.pages import read


def silent(system, request):
    return "No idea."


def replay_of(run, match_id):
    run.report(run.folder / "report")
    return script_data(read(run.folder / "report" / "site" / "replays" / f"{match_id}.js"))


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), [("blackjack", {}), ("roulette", {"target": 1100})])
def test_each_fallback_of_a_match_is_marked_and_charged(game, options, tmp_path):
    run = feltbench.run(game, silent, out=tmp_path, seeds=1, seed="fallbacks", options={"rounds": 3, **options})
    (match_id,) = run.match_ids()
    steps, replay = run.match(match_id).steps, replay_of(run, match_id)
    lines = [replay["lexicon"]["texts"][frame[0]] for frame in replay["views"]["all"]["frames"]]
    assert sum(line.startswith("⚠ silent gave no usable answer") for line in lines) == len(steps)
    grades = [(made["move"], made["grade"]) for made in replay["decisions"] if "grade" in made]
    assert grades
    assert all(grade["lost"] and move in [name for name, *_ in grade["values"]] for move, grade in grades)

    shown = cli.feltbench("show", tmp_path, match_id).out
    assert "Mistake" not in shown
    assert re.findall(r"It is charged ([\d.%]+) ", shown) == [grade["lost"] for _, grade in grades]
    assert f"{len(steps)} fallbacks" in shown


def test_an_unanswered_question_shows_no_answer(tmp_path, quizzes):
    run = feltbench.exam("red", silent, out=tmp_path, questions=1)
    (match_id,) = run.match_ids()
    cards = run.match(match_id).spec.question.observation["cards"]
    shown = cli.feltbench("show", tmp_path, match_id).out
    assert f"It is charged {max(cards) - sum(cards) / 3:.3f}" in shown
    assert "silent answers" not in shown
    assert json.dumps(run.match(match_id).steps[0].move) not in shown


@pytest.mark.slow
@pytest.mark.parametrize("browser_name", BROWSERS)
def test_a_replay_never_calls_a_fallback_the_best_move(browser_name, tmp_path):
    run = feltbench.run("blackjack", silent, out=tmp_path, seeds=1, seed="fallbacks", options={"rounds": 3})
    (match_id,) = run.match_ids()
    replay = (run.report(tmp_path / "report").parent / "site" / "replay.html").as_uri()
    with launched(browser_name) as browser, clean_page(browser) as page:
        for step in (step for step in run.match(match_id).steps if step.kind == "action"):
            page.goto(f"{replay}#match={match_id}&step={step.number}")
            page.wait_for_selector(f".decision .eyebrow >> text=Round {step.observation['round']} of 3")
            assert page.text_content(".decision h2") == "silentNo usable answer"
            assert page.locator(".verdict.good, .values .chosen").count() == 0
            assert float(re.search(r"It is charged (\S+)", page.text_content(".decision .verdict"))[1]) > 0
            assert page.text_content(".values .forced dt") == "standthe default"
