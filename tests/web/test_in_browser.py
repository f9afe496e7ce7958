"""Playing by clicking, in Chromium and Firefox."""

import threading

import pytest

import feltbench
from feltbench.core.game import match_spec
from feltbench.core.registry import load_game
from feltbench.games.deal.engine.cards import CARDS
from feltbench.games.deal.text.picture import face_of
from feltbench.match.selfplay import bot_entrant
from feltbench.match.stepper import Stepper
from tests.support.browser import Served, clean_page, play_run
from tests.support.server import StandIn
from tests.web.playing import (
    BET,
    BLACKJACK,
    LAPTOP,
    MOVES,
    NAME,
    PHONE,
    click,
    get,
    in_sight,
    move,
    offered,
    play_on,
    sit,
    type_number,
)

pytestmark = pytest.mark.slow


def stored(folder):
    run = feltbench.open_run(folder)
    (match,) = map(run.match, run.match_ids())
    assert match.result is not None
    return match, [step.move for step in match.steps if match.spec.players[step.seat].name == NAME]


def test_blackjack_keeps_the_seat_over_a_reload_and_ends_in_a_review(page, served, folder, deal_from):
    deal_from("review")
    assert "token" not in page.url
    sit(page, "blackjack", rounds=3)
    type_number(page, "#turn [type=number]", 20)
    assert page.text_content(".caption").startswith("Round 1 of 3")
    page.click("text=Bet 20")
    offered(page)
    before = page.inner_text("#match")
    page.reload()
    offered(page)
    assert page.inner_text("#match") == before
    assert page.text_content(".seat .plate b") == NAME
    while labels := offered(page):
        click(page, labels.index("Hit") if "Hit" in labels else 0)

    assert stored(folder)[1][0] == {"action": "bet", "amount": 20}
    (row,) = feltbench.open_run(folder).leaderboard()
    assert (row.player, page.text_content(".figures dd")) == (NAME, f"{row.score:+.4f}")
    assert page.text_content(".mistakes small").startswith("Round ")
    cost = page.text_content(".mistakes b").removeprefix("−")
    page.click(".mistakes a")
    assert f"this gave up {cost}" in page.text_content(".decision .verdict")
    assert page.locator("#view option").all_text_contents() == [f"As {NAME}"]


def test_roulette_takes_stakes_by_chip_and_place(page, folder):
    sit(page, "roulette", rounds=3, min_bet=1)
    offered(page)
    assert page.text_content(".caption").startswith("Spin 1 of 3")
    for selector in (".chip[value='5']", ".spot:text-is('red')", ".spot:text-is('odd')", ".chip[value='2']"):
        page.click(selector)
    page.click(".spot:text-is('17')")
    page.click(".placed >> text=odd")
    page.click("text=Bet 7")
    page.click("text=Same as last time")
    page.click("text=Bet 7")
    click(page, offered(page).index("Pass"))
    assert offered(page) == []
    moves = stored(folder)[1]
    assert [(bet["type"], bet["amount"]) for bet in moves[0]["bets"]] == [("red", 5), ("straight", 2)]
    assert moves[1:] == [moves[0], {"action": "pass"}]


def test_holdem_against_a_typed_model_pauses_and_resumes(page, folder, stand_in):
    stand_in.responder = lambda call: '{"action": "%s"}' % ("check" if "check" in call.prompt[-40:] else "call")
    stand_in.inject("quota")
    page.click(".play-link")
    page.check("[name=game][value=holdem]")
    page.fill("[name=hands]", "2")
    page.fill("#name", NAME)
    page.select_option("[name=opponent]", "")
    page.fill("#opponents input", f"rival@{stand_in.url}")
    page.click("#sit")
    type_number(page, "#turn [type=number]", 300)
    assert page.text_content(".caption").startswith("Hand 1 of 2")
    assert page.locator(".far .card.down").count() == page.locator(".near .playing").count() == 2
    page.click("#turn .primary")
    assert "quota" in page.text_content("[data-status=paused] .verdict")
    page.click("text=Resume")
    while labels := offered(page):
        click(page, labels.index("Check"))
    assert page.locator(".middle .playing").count() == 5
    assert stored(folder)[1] == [{"action": "raise", "raise_amount": 300}, *[{"action": "check"}] * 7]
    assert "graded only heads-up against bot:house" in page.text_content("#turn")


def saver(labels):
    """The place of the choice made by one who says no when it can, banks money, and otherwise does the least."""
    wanted = (at for at, label in enumerate(labels) if label.lower().startswith("just say no"))
    money = (at for at, label in enumerate(labels) if label.lower().startswith("bank") and label[5].isdigit())
    return next(wanted, next(money, len(labels) - 1))


def eventful_seed(most_clicks=30):
    """The first on which the saver plays a Just Say No and chooses a payment, and bot:greedy soon wins."""
    game = load_game("deal")
    for seed in map(str, range(500)):
        match = Stepper(game, match_spec(game, seed, 0, [bot_entrant("random"), bot_entrant("greedy")]))
        made = []
        while not match.is_over and len(made) <= most_clicks:
            if match.decision.seat == 1:
                match.play(match.bot_move())
                continue
            choices = game.view.choices(match.observation, match.decision)
            choice = choices[saver([each.label for each in choices])]
            picked = {choice.ask.field: [choice.ask.items[at][0] for at in choice.ask.suggested]} if choice.ask else {}
            made.append(match.play({**choice.move, **picked}).move)
        if match.is_over and {"just_say_no", "pay"} <= {move["action"] for move in made}:
            return seed, made
    raise AssertionError("no seed suits the test")


def test_deal_is_played_to_a_win_with_a_just_say_no_and_a_payment(page, folder, deal_from):
    seed, expected = eventful_seed()
    deal_from(seed)
    sit(page, "deal", "bot:greedy")
    underpaid = False
    while labels := offered(page):
        if labels[0].startswith("Pay") and not underpaid:
            ticked = [box for box in page.locator(".item input").all() if box.is_checked()]
            for box in ticked:
                box.uncheck()
            assert page.text_content(".question").startswith("You owe bot:greedy")
            debt = labels[0].removeprefix("Pay at least ")
            assert page.text_content(".tally") == f"Chosen 0M of {debt}: {debt} short"
            underpaid = page.locator(MOVES).is_disabled()
            for box in ticked:
                box.check()
        click(page, saver(labels))
    assert underpaid
    assert stored(folder)[1] == expected
    assert page.text_content("#log li").startswith("bot:greedy wins")


@pytest.mark.parametrize("game", ["deal", "blackjack"])
def test_a_double_click_plays_one_move(game, served, unopened_page, folder, deal_from):
    page = unopened_page
    page.goto(served.url)
    deal_from("review")
    state = served.act("sit", game=game, name="Ada", opponents=["bot:greedy"] * (game == "deal"))
    if game == "blackjack":
        move(served, state, BET)
    page.clock.install(time=0)
    page.click(".play-link")
    offered(page)
    page.clock.pause_at(3600)
    click(page, 0)
    page.wait_for_selector(MOVES)
    page.clock.run_for(300)
    page.locator(MOVES).first.click(force=True)
    page.locator(MOVES).first.press("Enter")
    page.clock.resume()
    offered(page)
    # A slow double click outlasts the pause, but the browser still counts it as one.
    page.locator(MOVES).first.dispatch_event("click", {"detail": 2})
    offered(page)
    run = feltbench.open_run(folder)
    assert len(run.match(run.match_ids()[0]).steps) == 1 + (game == "blackjack")


def test_the_lobby_offers_an_unfinished_match_and_refuses_a_bots_name(page, served):
    dealt = move(served, served.act("sit", **{**BLACKJACK, "options": {"rounds": 7}}), BET)
    page.click(".play-link")
    page.click("#leave")
    assert page.text_content(".left small") == "Ada · rounds 7 · 1 move made"
    page.check("[name=game][value=blackjack]")
    page.fill("#name", "bot:basic")
    page.click("#sit")
    page.wait_for_selector("#lobby-problem >> text=reads as a bot's")
    page.click("text=Continue")
    offered(page)
    assert served.at_rest()["scene"] == dealt["scene"]


def test_a_match_is_withdrawn_in_the_lobby_once_that_is_confirmed(page, served):
    move(served, served.act("sit", **BLACKJACK), BET)
    served.act("leave")
    page.click(".play-link")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("text=Withdraw")
    assert len(get(served, "/table/lobby")["unfinished"]) == 1
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("text=Withdraw")
    page.wait_for_selector("#unfinished", state="hidden")
    assert get(served, "/table/lobby")["unfinished"] == []


def test_a_model_that_thinks_is_named_and_can_be_left(page, served, stand_in):
    may_answer = threading.Event()
    stand_in.responder = lambda call: may_answer.wait(60) and "no move"
    served.act("sit", game="holdem", name="Ada", opponents=[f"rival@{stand_in.url}"])
    page.click(".play-link")
    click(page, offered(page).index("Call 50"))
    page.wait_for_selector("text=Waiting for rival")
    page.wait_for_selector("#log li:first-child >> text=Ada calls")
    page.click("#leave")
    page.wait_for_selector("text=Continue")
    may_answer.set()
    page.click("text=Continue")
    page.wait_for_selector("#fallbacks >> text=rival gave no usable answer")
    assert "default move" in page.text_content("#log")


def test_on_a_phone_the_ball_and_the_buttons_are_in_sight_after_a_spin(page, served):
    page.set_viewport_size(PHONE)
    sit(page, "roulette")
    page.click(".spot:text-is('36')")
    page.click(".moves .primary")
    page.wait_for_selector(".latest >> text=Ball:")
    offered(page)
    assert [in_sight(page, part) for part in (".middle .disc", ".caption", MOVES)] == [True] * 3


@pytest.mark.parametrize(("game", "seats", "moves"), [("deal", 3, 45), ("deal", 5, 60), ("holdem", 9, 1)])
def test_your_hand_stays_on_the_screen(game, seats, moves, page, served, deal_from):
    deal_from("one")
    state = served.act("sit", game=game, options={"seats": seats}, opponents=["bot:random"] * (seats - 1))
    made = iter(range(moves))
    assert play_on(served, state, lambda _: next(made, None) is None)["status"] == "asking"
    page.click(".play-link")
    for screen in (LAPTOP, PHONE):
        page.set_viewport_size(screen)
        page.reload()
        offered(page)
        assert in_sight(page, ".near .card")
        assert in_sight(page, ".question")
        if screen is LAPTOP:
            assert all(in_sight(page, f".far .area:nth-child({seat})") for seat in range(1, seats))
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]


def test_no_card_name_overprints_on_a_phone(page, served):
    page.set_viewport_size(PHONE)
    served.act("exam", game="deal", questions=1)
    page.click(".play-link")
    offered(page)
    faces = [face_of(name)._asdict() for name in CARDS]
    spilt = page.evaluate(
        """(faces) => faces.filter((face) => {
            const card = document.querySelector(".near .faces").appendChild(Felt.drawFace(face));
            const words = new Range();
            words.selectNodeContents(card.querySelector("b"));
            const [name, room, whole] = [words, card.querySelector("b"), card].map((it) => it.getBoundingClientRect());
            return name.top < room.top - 1 || name.bottom > room.bottom + 1 || room.bottom > whole.bottom + 1;
        }).map((face) => face.text)""",
        faces,
    )
    assert spilt == []


def test_a_wrong_address_can_be_corrected_at_continue(browser, folder, stand_in):
    stand_in.responder = lambda call: '{"action": "check"}'
    with Served(folder) as served:
        served.act("sit", game="holdem", name="Ada", opponents=[f"smol@{stand_in.url}"])
    with StandIn() as elsewhere, Served(folder) as served, clean_page(browser, viewport=LAPTOP) as page:
        page.goto(served.url)
        page.click(".play-link")
        elsewhere.inject("not_found")
        page.fill(".left input", wrong := f"smol@{elsewhere.url}")
        assert page.input_value("#name") == "Ada"
        page.click("text=Continue")
        click(page, offered(page).index("Call 50"))
        page.wait_for_selector("main:not(.settling) [data-status=paused]")
        page.click("#leave")
        page.wait_for_selector("main:not(.settling) .left input")
        assert page.input_value(".left input") == wrong
        page.fill(".left input", f"smol@{stand_in.url}")
        page.click("text=Continue")
        assert "Check" in offered(page)
        assert (elsewhere.count, stand_in.count > 0) == (1, True)


def test_a_review_is_opened_again_from_the_lobby(page, served, deal_from):
    deal_from("review")
    play_on(served, served.act("sit", **BLACKJACK))
    page.click(".play-link")
    review = page.locator("#turn:has(.mistakes)").inner_text()
    page.click("text=Play again")
    page.click("#finished >> text=Review")
    assert page.locator("#turn:has(.mistakes):visible").inner_text() == review
    assert page.text_content(".caption").startswith("Round 2 of 2")


def test_the_report_fills_in_while_a_run_is_written(page, folder):
    assert page.text_content("h1") == "No matches yet"
    play_run(folder, "roulette", "bot:flat", seeds=2, options={"rounds": 2})
    page.wait_for_selector("text=1 player · 2 matches")
