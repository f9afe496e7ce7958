"""The report of an advanced exam, with two reasoning efforts and two samples, beside a basic exam."""

import json
import re
from types import SimpleNamespace

import pytest

import feltbench
from feltbench.core.registry import game_of
from feltbench.match.prompts import first_prompt
from tests.report.test_public import everything_in
from tests.support.browser import BROWSERS, Served, clean_page, launched, off_the_loop
from tests.support.pages import read, words
from tests.support.server import Answer, StandIn

pytestmark = pytest.mark.slow

GAMES = ["blackjack", "holdem"]
PHONE = {"width": 360, "height": 700}


def sit_advanced_exam(folder, questions=2):
    """At high effort the model copies bot:simple, and at low effort bot:random. `mute` never gives an answer."""
    paper = {"out": folder, "advanced": True, "questions": questions, "seed": "a paper that nobody may see"}
    run, moves = feltbench.exam(GAMES, ["bot:simple", "bot:random", "bot:best"], **paper), {}
    for record in map(run.match, run.match_ids()):
        asked = record.spec.question
        prompt = first_prompt(game_of(record.spec), asked.decision, asked.observation).messages[-1].text
        moves[prompt, record.spec.players[0].name] = record.steps[0].move

    def reply(call):
        if call.model == "mute":
            return "No idea."
        is_high = call.body["reasoning_effort"] == "high"
        return Answer(json.dumps(moves[call.prompt, "bot:simple" if is_high else "bot:random"]), "Hm. " * 900 * is_high)

    with StandIn(reply) as server:
        efforts = {"reasoning_effort": ["low", "high"], "samples": 2, "prices": {"model": "1/2"}}
        feltbench.exam(GAMES, f"model@{server.url}", **efforts, **paper)
        feltbench.exam(GAMES, f"mute@{server.url}", retries=0, **paper)
    return feltbench.exam("blackjack", "bot:best", out=folder, questions=2, seed="standard")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    run = off_the_loop(sit_advanced_exam, tmp_path_factory.mktemp("advanced"))
    records = [each for each in map(run.match, run.match_ids()) if game_of(each.spec).is_advanced]
    return SimpleNamespace(run=run, index=run.report(run.folder / "report"), records=records)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with launched(request.param) as browser:
        yield browser


def test_advanced_boards_come_first_and_apart(report):
    front = words(report.index)
    titles = ["Overall mastery", "Blackjack advanced exam", "The basic exam", "Blackjack exam"]
    assert sorted(titles, key=front.index) == titles


def test_the_front_page_says_that_a_basic_board_is_at_its_ceiling(tmp_path):
    index = feltbench.exam("blackjack", "bot:best", out=tmp_path, questions=8).report(tmp_path / "report")
    assert "<code>feltbench exam --advanced blackjack -p PLAYER</code>" in read(index)


def test_mastery_is_drawn_against_cost_and_tokens_with_the_efforts_joined(report):
    for name in ("cost", "tokens"):
        (chart,) = report.index.parent.glob(f"site/charts/overall-*-{name}.svg")
        assert all(f"model [reasoning_effort={effort}]" in words(chart) for effort in ("low", "high"))
        assert chart.read_text().count("stroke: #c77c00") == 1
    assert "Not drawn, since the exact figure is not known: mute." in words(report.index)


def test_a_public_report_gives_no_part_of_the_paper_away(report, tmp_path):
    public, full = everything_in(report.run.report(tmp_path, public=True).parent), everything_in(report.index.parent)
    questions = [record.spec.question for record in report.records]
    remarks = [game_of(each.spec).appraise(each.spec.question, each.steps[0].move).remark for each in report.records]
    keys = [each.best.label for each in questions if "edge" in each.best.move]
    for secrets in ([each.id for each in questions], [each for each in remarks if each], keys, ["felt-mix"]):
        assert any(secret in full for secret in secrets)
        assert not any(secret in public for secret in secrets)
    assert "Leanings" in public


def test_a_leaning_gives_no_count_of_fractions(report):
    boards = " ".join(map(words, report.index.parent.glob("site/holdem-*.html")))
    assert "Folds to a bet mean of " in boards and not re.search(r"\.\d of \d", boards)


def test_the_table_offers_no_advanced_paper(report):
    with Served(report.run.folder) as served:
        games = json.loads(served.ask("/table/lobby")[1])["games"]
    assert {paper for game in games for paper, _ in game["papers"]} == {"standard"}


def open_question(page, report):
    page.goto(report.index.as_uri())
    page.click(".summary:not(.leading):has(h2:has-text('Hold')) .onward a:text-is('Questions')")
    page.click("text=Question 1")
    page.wait_for_selector("#player")
    return [each for each in report.records if each.spec.question.id in page.url]


def test_a_strategy_stands_beside_the_solvers_with_its_loss_and_remark(browser, report):
    with clean_page(browser, viewport={"width": 1280, "height": 800}) as page:
        record = next(each for each in open_question(page, report) if each.spec.players[0].name == "bot:random")
        options = page.locator("#player option").all_text_contents()
        assert sum(", sample " in option for option in options) == 4
        place = next(at for at, option in enumerate(options) if "low], sample 2" in option)
        page.select_option("#player", index=place)
        page.wait_for_selector(".decision h2 >> text=sample 2")
        appraisal = game_of(record.spec).appraise(record.spec.question, record.steps[0].move)
        assert float(page.locator(".figures dd").last.text_content()) == pytest.approx(appraisal.loss, abs=0.006)
        assert appraisal.remark.lower() in page.text_content(".verdict").lower()
        own, solvers = (grid.bounding_box() for grid in page.locator(".explained .mix").all()[:2])
        assert own["y"] == solvers["y"] and own["x"] < solvers["x"]
        page.set_viewport_size(PHONE)
        assert page.locator(".explained .mix").first.bounding_box()["width"] > 280
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """This is the first page of a report in which bot:random planned one turn of Deal, and that answer."""
    folder = tmp_path_factory.mktemp("deal")
    run = off_the_loop(feltbench.exam, "deal", "bot:random", advanced=True, questions=1, out=folder)
    return run.report(folder / "report"), run.match(run.match_ids()[0])


def test_a_plan_is_told_beside_the_better_one(browser, planned):
    index, record = planned
    with clean_page(browser, viewport=PHONE) as page:
        page.goto(index.as_uri())
        page.click(".onward a:text-is('Questions')")
        page.click("text=Question 1")
        page.wait_for_selector(".decision h2")
        question = record.spec.question
        assert game_of(record.spec).label(question, record.steps[0].move).lower() in page.text_content("h2").lower()
        assert question.best.label.lower() in page.text_content(".verdict").lower()
        tops = [page.locator(part).first.bounding_box()["y"] for part in (".felt", ".verdict", ".listing", ".prompt")]
        assert tops == sorted(tops)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_an_unanswered_question_shows_no_strategy(browser, report):
    with clean_page(browser) as page:
        question = open_question(page, report)[0].spec.question
        page.select_option("#player", label="mute: mastery 0.0")
        page.wait_for_selector("h2 >> text=No usable answer")
        assert f"It is charged {question.random_regret:.2f}" in page.text_content(".verdict")
        assert page.locator(".explained").count() == 0
