"""An exam's report, opened from disk in Chromium and in Firefox."""

import json
from types import SimpleNamespace

import pytest

import feltbench
from feltbench.core import MixGrid
from feltbench.core.registry import game_of
from tests.support.browser import BROWSERS, clean_page, launched, off_the_loop
from tests.support.server import StandIn, legal_move
from tests.web.playing import in_sight

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="window.broken=1">'
GAMES = ["blackjack", "roulette", "holdem", "deal"]


def explaining(call):
    return json.dumps({**json.loads(legal_move(call)), "explanation": MARKUP})


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with launched(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    with StandIn(explaining) as server:
        players = [f"model=model@{server.url}", "bot:best"]
        run = off_the_loop(feltbench.exam, GAMES, players, out=folder, questions=8, prices={"model": "1/2"})
    records = [each for each in map(run.match, run.match_ids()) if each.spec.players[0].name == "model"]
    return SimpleNamespace(url=run.report(folder / "report").as_uri(), records=records)


def costliest(report, game):
    def regret(record):
        return game_of(record.spec).appraise(record.spec.question, record.steps[0].move).loss

    return max((each for each in report.records if each.spec.game == game and each.spec.question.scored), key=regret)


def open_player(page, report, title):
    page.goto(report.url)
    page.click(f".summary:not(.leading):has(h2:has-text('{title}')) th a:text-is('model')")
    page.wait_for_selector(".question .felt")
    return page.locator(".question").first


def test_the_first_screen_has_the_overall_board_and_skill_against_cost(browser, report):
    with clean_page(browser, viewport={"width": 1280, "height": 800}) as page:
        page.goto(report.url)
        assert page.text_content("h2") == "Overall skill"
        for part in (".leaderboard", "svg[aria-label^='skill against cost']"):
            box = page.locator(part).bounding_box()
            assert box["y"] + box["height"] < 800


def test_a_costliest_answer_has_its_position_prompt_reply_and_values(browser, report):
    record = costliest(report, "blackjack")
    question = record.spec.question
    with clean_page(browser, viewport={"width": 360, "height": 700}) as page:
        worst = open_player(page, report, "Blackjack")
        assert worst.locator(".felt .playing").count() >= 3
        assert worst.locator(".prompt pre").all_text_contents() == [
            text for _, text in record.steps[0].attempts[0].messages
        ]
        assert worst.locator(".explanation").text_content() == MARKUP
        values = sorted((answer.value for answer in question.answers), reverse=True)
        assert list(map(float, worst.locator(".values dd").all_text_contents())) == pytest.approx(values, abs=1e-3)
        assert worst.locator(".values .chosen dt").text_content() == game_of(record.spec).label(
            question, record.steps[0].move
        )
        assert page.evaluate("window.broken") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_holdem_answer_has_both_ranges_and_the_solvers_mix(browser, report):
    question = costliest(report, "holdem").spec.question
    own, theirs = (
        each for each in feltbench.load_game("holdem").exam().exhibits(question) if isinstance(each, MixGrid)
    )
    (held,) = (cell for row in own.cells for cell in row if cell.marked)
    with clean_page(browser) as page:
        grids = open_player(page, report, "Hold").locator(".mix").all()
        for grid, drawn in zip((own, theirs), grids, strict=True):
            cells = [cell for row in grid.cells for cell in row]
            assert drawn.locator("> .held").all_text_contents() == [cell.text for cell in cells if cell.weight]
            names = drawn.locator("> div")
            assert [names.nth(at).text_content() for at in (0, 1, 13, 168)] == ["AA", "AKs", "AKo", "22"]
            assert names.nth(13).bounding_box()["x"] == names.first.bounding_box()["x"]
        share, move = max(zip(held.shares, own.moves, strict=True))
        assert grids[0].locator(".marked").text_content() == held.text
        assert f"{move} {share:.0%}" in grids[0].locator(".marked").get_attribute("title")


def test_a_question_has_everyones_answer_and_leads_to_the_next(browser, report):
    with clean_page(browser) as page:
        link = open_player(page, report, "Roulette").locator(".eyebrow a")
        number = int(link.text_content().split()[1])
        link.click()
        page.wait_for_selector(f"h1:text-is('Question {number} of 8')")
        assert "Mistake" in page.text_content(".verdict")
        page.select_option("#player", index=0)
        page.wait_for_selector("text=No legal move was worth more")
        key, other = ("ArrowLeft", number - 1) if number > 1 else ("ArrowRight", 2)
        page.keyboard.press(key)
        page.wait_for_selector(f"h1:text-is('Question {other} of 8')")
        assert page.text_content(".decision h2 small") == "bot:best"


@pytest.mark.parametrize("game", ["Roulette", "Deal"])
def test_the_played_move_is_in_sight_however_far_down_the_values_it_is(game, browser, report):
    with clean_page(browser) as page:
        open_player(page, report, game)
        lists = page.locator(".values:has(.chosen)")
        for place in range(lists.count()):
            lists.nth(place).scroll_into_view_if_needed()
            assert in_sight(page, f".values .chosen >> nth={place}")
        assert game == "Deal" or lists.evaluate_all("(all) => all.some((it) => it.scrollHeight > it.clientHeight)")
