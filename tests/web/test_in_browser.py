"""Playing by clicking, in Chromium."""

import pytest

import feltbench
from feltbench.core.game import match_spec
from feltbench.core.registry import load_game
from feltbench.core.selfplay import bot_entrant
from feltbench.core.stepper import Stepper
from tests.support.browser import Served, chromium, clean_page, play_run

NAME = "<i>Ada</i>"
MOVES = "#turn fieldset:not([disabled]) .moves button"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def served(tmp_path):
    with Served(tmp_path) as served:
        yield served


@pytest.fixture
def page(browser, served):
    with clean_page(browser) as page:
        page.goto(served.url)
        yield page


def sit(page, game, opponent=None, **options):
    page.click(".play-link")
    page.check(f"[name=game][value={game}]")
    for name, value in options.items():
        page.fill(f"[name={name}]", str(value))
    page.fill("#name", NAME)
    if opponent:
        page.select_option("[name=opponent]", opponent)
    page.click("#sit")


def offered(page):
    """The labels of the moves on offer, or none once the match is over."""
    page.wait_for_selector(f"{MOVES}, [data-status=over]")
    return page.locator(MOVES).all_text_contents()


def click(page, place):
    page.locator(MOVES).nth(place).click()


def stored(folder):
    run = feltbench.open_run(folder)
    (match,) = map(run.match, run.match_ids())
    assert match.result is not None
    return match, [step.move for step in match.steps if match.spec.players[step.seat].name == NAME]


def test_blackjack_keeps_the_seat_over_a_reload_and_ends_in_a_review(page, served, tmp_path, deal_from):
    deal_from("review")
    assert "token" not in page.url
    sit(page, "blackjack", rounds=3)
    page.fill("#turn [type=number]", "20")
    page.click("text=Bet 20")
    offered(page)
    before = page.inner_text("#match")
    page.reload()
    offered(page)
    assert page.inner_text("#match") == before
    assert page.text_content(".seat .plate b") == NAME
    while labels := offered(page):
        click(page, labels.index("Hit") if "Hit" in labels else 0)

    assert stored(tmp_path)[1][0] == {"action": "bet", "amount": 20}
    (row,) = feltbench.open_run(tmp_path).leaderboard()
    assert (row.player, page.text_content(".figures dd")) == (NAME, f"{row.score:+.4f}")
    cost = page.text_content(".mistakes b").removeprefix("−")
    page.click(".mistakes a")
    assert f"this gave up {cost}" in page.text_content(".decision .verdict")
    assert page.locator("#view option").all_text_contents() == [f"As {NAME}"]


def test_roulette_takes_stakes_by_chip_and_place(page, tmp_path):
    sit(page, "roulette", rounds=3, min_bet=1)
    for selector in (".chip[value='5']", ".spot:text-is('red')", ".spot:text-is('odd')", ".chip[value='2']"):
        page.click(selector)
    page.click(".spot:text-is('17')")
    page.click(".placed >> text=odd")
    page.click("text=Bet 7")
    page.click("text=Same as last time")
    page.click("text=Bet 7")
    click(page, offered(page).index("Pass"))
    assert offered(page) == []
    moves = stored(tmp_path)[1]
    assert [(bet["type"], bet["amount"]) for bet in moves[0]["bets"]] == [("red", 5), ("straight", 2)]
    assert moves[1:] == [moves[0], {"action": "pass"}]


def test_holdem_against_a_typed_model_pauses_and_resumes(page, tmp_path, stand_in):
    stand_in.responder = lambda call: '{"action": "%s"}' % ("check" if "check" in call.prompt[-40:] else "call")
    stand_in.inject("quota")
    page.click(".play-link")
    page.check("[name=game][value=holdem]")
    page.fill("[name=hands]", "1")
    page.fill("#name", NAME)
    page.select_option("[name=opponent]", "")
    page.fill("#opponents input", f"rival@{stand_in.url}")
    page.click("#sit")
    page.fill("#turn [type=number]", "300")
    assert page.locator(".far .card.down").count() == page.locator(".near .playing").count() == 2
    page.click("#turn .primary")
    assert "quota" in page.text_content("[data-status=paused] .verdict")
    page.click("text=Resume")
    while labels := offered(page):
        click(page, labels.index("Check"))
    assert page.locator(".middle .playing").count() == 5
    assert stored(tmp_path)[1] == [{"action": "raise", "raise_amount": 300}, *[{"action": "check"}] * 3]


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


def test_deal_is_played_to_a_win_with_a_just_say_no_and_a_payment(page, tmp_path, deal_from):
    seed, expected = eventful_seed()
    deal_from(seed)
    sit(page, "deal", "bot:greedy")
    underpaid = False
    while labels := offered(page):
        if labels[0].startswith("Pay") and not underpaid:
            ticked = [box for box in page.locator(".item input").all() if box.is_checked()]
            for box in ticked:
                box.uncheck()
            click(page, 0)
            underpaid = bool(page.text_content("#turn .verdict.bad"))
            for box in ticked:
                box.check()
        click(page, saver(labels))
    assert underpaid
    assert stored(tmp_path)[1] == expected
    assert page.text_content("#log li").startswith("bot:greedy wins")


def test_the_report_fills_in_while_a_run_is_written(page, tmp_path):
    assert page.text_content("h1") == "No matches yet"
    play_run(tmp_path, "roulette", "bot:flat", seeds=2, options={"rounds": 2})
    page.wait_for_selector("text=1 player · 2 matches")
