"""An exam, sat by clicking."""

import pytest

import feltbench
from tests.support.browser import off_the_loop
from tests.web.playing import MOVES, NAME, PHONE, in_sight, offered, type_number

pytestmark = pytest.mark.slow


def test_an_exam_is_sat_on_a_phone(page, folder):
    page.set_viewport_size(PHONE)
    page.click(".play-link")
    page.check("[name=game][value=holdem]")
    page.check("[name=mode][value=exam]")
    page.fill("#name", NAME)
    type_number(page, "#questions", 3)
    page.click("#sit")
    for number in (1, 2, 3):
        offered(page)
        assert (page.text_content("#progress span"), page.locator(".values, .mix").count()) == (
            f"Question {number} of 3",
            0,
        )
        page.locator(MOVES).last.click()
        page.wait_for_selector("main:not(.settling) .values .chosen")
        assert in_sight(page, "#turn .verdict")
        assert page.locator(".mix").first.bounding_box()["height"] > 200
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.click("#next")
    shown = page.text_content(".standings .you .figure b")
    (row,) = feltbench.open_run(folder).leaderboard()
    assert (page.text_content(".you .who b"), shown, row.matches) == (NAME, f"{row.score:.1f}", 3)


def test_a_players_costliest_answers_outlast_a_refresh(page, folder):
    off_the_loop(feltbench.exam, "blackjack", "bot:random", out=folder, questions=4)
    page.click(".leaderboard >> text=bot:random")
    page.wait_for_selector(".answers .question")
    off_the_loop(feltbench.exam, "blackjack", "bot:best", out=folder, questions=4)
    page.wait_for_selector(".tabs >> text=bot:best")
    page.wait_for_selector(".answers .question")


def test_a_question_that_takes_one_stake_moves_it(page, served):
    served.act("exam", game="roulette", questions=1)
    page.click(".play-link")
    for place in ("red", "17"):
        page.click(f".spot:text-is('{place}')")
    assert [text.partition(":")[0] for text in page.locator(".placed button").all_text_contents()] == ["17"]
    page.click(".moves .primary")
    assert "35 to 1" in page.text_content(".values .chosen")
