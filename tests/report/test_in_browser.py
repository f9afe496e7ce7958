"""The report, opened from disk in Chromium and in Firefox."""

import json
from types import SimpleNamespace

import pytest

from feltbench.analysis.boards.pools import match_score
from feltbench.core.grader import Grade
from feltbench.core.registry import load_game
from feltbench.core.scoring import Review
from feltbench.match.facts import Reviewed, facts_of
from feltbench.match.selfplay import play_bots
from feltbench.report import write_report
from feltbench.store.reader import read_run
from feltbench.store.writer import write_run
from tests.support.browser import BROWSERS, clean_page, launched, play_run
from tests.support.server import Answer, StandIn, legal_move
from tests.web.playing import LAPTOP

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="window.broken=1"><script>window.broken=1</script>'
NAME = "<b>$x^2$</b>"
OPTIONS = {"rounds": 4, "hands": 2, "max_turns": 6}


def reckless(call):
    """Markup first; then, asked again, a move with markup in its reasoning. At blackjack it always hits."""
    if len(call.messages) == 2:
        return f"{MARKUP} \x1b[2J\u202e"
    move = {"action": "hit"} if "Valid actions: hit" in call.prompt else json.loads(legal_move(call))
    thinking = f"pondering {MARKUP}" + "\nand on" * 99
    reply = json.dumps({**move, "explanation": f"private\n{MARKUP}"})
    return Answer(f"<think>{thinking}</think>{reply}", thinking=thinking)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with launched(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with StandIn(reckless) as server:
        players = [f"{NAME}=model@{server.url}", "bot:random"]
        games = ["blackjack", "roulette", "holdem", "deal"]
        play_run(folder, games, players, seeds=1, options=OPTIONS, prices={NAME: "1/2"})
    with read_run(folder) as reader:
        records = {spec.game: reader.record(spec.id) for spec in reader.specs() if spec.players[0].name == NAME}
        blackjack = records["blackjack"].spec
        grades = match_score(reader, load_game("blackjack", blackjack.options), blackjack.id).grades
    index = write_report(folder, folder / "report")
    return SimpleNamespace(url=index.as_uri(), site=index.parent / "site", records=records, grades=grades)


@pytest.fixture
def page(browser):
    with clean_page(browser, viewport=LAPTOP) as page:
        yield page


def open_replay(page, report, game, more=""):
    page.goto(f"{(report.site / 'replay.html').as_uri()}#match={report.records[game].spec.id}{more}")
    page.wait_for_selector(".felt .area")
    return report.records[game]


def last_line(page):
    return page.text_content(".log li")


@pytest.mark.parametrize("name", ["blackjack", "roulette", "holdem", "deal"])
def test_a_replay_steps_from_its_first_event_to_its_last(page, report, name):
    record = open_replay(page, report, name)
    view, names = load_game(name, record.spec.options).view, [player.name for player in record.spec.players]
    lines = [line for event in record.events() if (line := view.commentary(event, names))]
    shown = []
    for _ in range(5):
        page.keyboard.press("ArrowRight")
        shown.append(last_line(page))
    page.click("#back")
    assert last_line(page) == shown[-2]
    assert set(shown) <= set(lines[:6])
    assert len(set(shown)) >= 4
    page.keyboard.press("End")
    assert last_line(page) == lines[-1]
    assert page.locator(".felt :is(.card, .disc)").count() > 0
    assert page.is_disabled("#next")
    line = page.locator(".log li").first.bounding_box()
    assert 0 < line["y"] < line["y"] + line["height"] < LAPTOP["height"]


def test_a_mistake_in_a_chart_leads_to_its_graded_decision(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.url)
    page.click(".masthead >> text=Blackjack")
    page.wait_for_selector("h2:text-is('Method')")
    assert page.locator("svg.chart").count() == 5
    page.click(f".leaderboard a:has-text('{NAME}')")
    page.wait_for_selector("text=Costliest habits")
    assert not any("replays/" in url for url in requests)
    page.click(".grid a")
    verdict = page.text_content(".decision .verdict")
    grade = report.grades[int(page.url.rpartition("step=")[2])]
    assert f"The best move was {grade.best}; this gave up {grade.regret:.4f}" in verdict


def test_a_habit_opens_as_the_player_saw_it(page, report):
    page.goto(report.url)
    page.click(".summary:has-text('Blackjack') th a:has-text('x^2')")
    page.click(".listing a")
    page.wait_for_selector(".felt .area")
    assert page.input_value("#view") == "0"
    assert page.locator(".felt .card.down").count() == 1
    assert "Mistake" in page.text_content(".decision")


def test_a_reply_shows_its_answer_first_and_its_thinking_once(page, report):
    open_replay(page, report, "blackjack")
    panel = page.inner_text(".attempt >> nth=1")
    assert panel.count("pondering") == 1
    assert panel.index("private\n") < panel.index("pondering")
    assert "\\n" not in panel
    before = page.text_content("#position")
    page.click(".thinking")
    page.keyboard.press("End")
    page.wait_for_function("() => document.querySelector('.thinking').scrollTop > 0")
    assert page.text_content("#position") == before


def next_view(page):
    before = page.input_value("#view")
    page.keyboard.press("v")
    page.wait_for_function("before => document.getElementById('view').value !== before", arg=before)


@pytest.mark.parametrize("name", ["blackjack", "holdem", "deal"])
def test_another_view_shows_the_same_moment(page, report, name):
    open_replay(page, report, name)
    views = page.locator("#view option").count()
    for keys in (["ArrowRight"] * 9, ["Shift+ArrowRight"] * 2, ["End"]):
        for key in keys:
            page.keyboard.press(key)
        caption, stages = page.text_content(".caption"), page.inner_text("#stages")
        for _ in range(views):
            next_view(page)
            assert page.text_content(".caption") == caption
            assert page.is_disabled("#next") == (keys == ["End"])
        assert page.inner_text("#stages") == stages


def test_the_end_of_a_freezeout_is_the_end_for_a_seat_that_went_out_early(page, tmp_path):
    players = ["bot:maniac", "bot:station", "bot:tight"]
    run = play_run(tmp_path, "holdem", players, seeds=1, options={"seats": 3, "hands": 12, "format": "freezeout"})
    page.goto(f"{(write_report(tmp_path, tmp_path).parent / 'site/replay.html').as_uri()}#match={run.match_ids()[0]}")
    page.wait_for_selector(".felt .area")
    page.keyboard.press("End")
    ending = page.text_content(".caption"), last_line(page)
    for _ in players:
        next_view(page)
        assert (page.text_content(".caption"), last_line(page)) == ending


def test_side_by_side_is_headed_by_what_differs(page, tmp_path):
    run = play_run(tmp_path, "holdem", ["bot:tight", "bot:loose"], against="bot:maniac", seeds=1, options={"hands": 2})
    ids = {tuple(player.name[4:] for player in run.match(each).spec.players): each for each in run.match_ids()}
    replay = (write_report(tmp_path, tmp_path).parent / "site/replay.html").as_uri()
    for other, title in (
        (("maniac", "loose"), "bot:tight beside bot:loose"),
        (("tight", "maniac"), "bot:maniac in seat 1 beside bot:maniac in seat 2"),
    ):
        page.goto(f"{replay}#match={ids['maniac', 'tight']}&beside={ids[other]}")
        page.wait_for_selector(f"h1:text-is('{title}')")
        assert page.locator(".pair .felt").count() == 2


def test_a_phone_keeps_names_by_their_figures_and_cards_readable(browser, report):
    with clean_page(browser, viewport={"width": 360, "height": 700}) as page:
        page.goto(min(report.site.glob("deal-*.html"), key=lambda path: len(path.name)).as_uri())
        scrolled, lefts = page.evaluate(
            """() => [
              [...document.querySelectorAll(".scrolls")].filter((box) => (box.scrollLeft = 999, box.scrollLeft)).length,
              [...document.querySelectorAll(".sheet tbody th")].map((name) => name.getBoundingClientRect().left),
            ]"""
        )
        assert scrolled > 1
        assert min(lefts) >= 0
        open_replay(page, report, "deal", "&at=30")
        sizes = page.locator(".worded :is(b, small)").evaluate_all(
            "all => all.map((e) => getComputedStyle(e).fontSize)"
        )
        assert min(float(size.removesuffix("px")) for size in sizes) >= 12


@pytest.fixture
def reviewed(tmp_path, deal_reviews):
    """A game of Deal with a review of the first seat that says: one blunder, and one loss within the error."""
    game = load_game("deal", {"max_turns": 6})
    record = play_bots(game, "reviewed", ["greedy", "random"])
    own = [step.number for step in record.steps if step.seat == 0]
    grades = dict.fromkeys(own, Grade(0, "as played"))
    grades |= {own[1]: Grade(0.02, "a close call", error=0.05), own[3]: Grade(0.25, "the better move", error=0.01)}
    chances = {number: (0.6, 0.4) if number < own[3] else (0.35, 0.65) for number in own}
    review = Reviewed(record.spec.id, 0, game.review_version, Review(grades, {}, chances))
    with write_run(tmp_path) as writer:
        writer.add([*facts_of(record, game), review])
        writer.commit()
    replay = write_report(tmp_path, tmp_path).parent / "site/replay.html"
    return f"{replay.as_uri()}#match={record.spec.id}", own


def test_a_graded_deal_has_a_graph_of_the_chances_with_its_blunders(page, reviewed):
    url, own = reviewed
    page.goto(f"{url}&step={own[1]}")
    page.wait_for_selector(".chances")
    assert page.locator(".chances .legend b").all_text_contents() == ["60%", "40%"]
    assert "Too close to call" in page.text_content(".verdict")
    lines = page.locator(".chances > svg polyline").evaluate_all("all => all.map((line) => line.points.length)")
    assert lines == [len(own)] * 2
    assert page.locator(".chances circle").count() == 1
    assert "gave up 25.0%. Better: the better move." in page.text_content(".chances li")
    page.click(".chances circle")
    page.wait_for_url(f"**step={own[3]}")
    assert page.locator(".chances .legend b").all_text_contents() == ["35%", "65%"]
    assert "The best move was the better move" in page.text_content(".verdict")


def test_markup_and_control_codes_are_shown_as_text(page, report):
    open_replay(page, report, "blackjack")
    panel = page.inner_text(".decision")
    assert f"{MARKUP} \\x1b[2J\\u202e" in panel
    assert f"pondering {MARKUP}" in panel
    assert all(words in panel for words in ("Reply 1 of 2", "Rejected: unparsable", "Valid actions: bet"))
    assert page.text_content(".seat .plate b") == page.text_content("h1") == NAME
    assert page.locator("main :is(img, script)").count() == 0
    assert page.evaluate("window.broken") is None


def test_a_seat_sees_neither_the_others_cards_nor_their_decisions(page, report):
    record = open_replay(page, report, "holdem", "&step=0")
    assert page.locator(".felt .playing").count() == 4
    assert record.spec.seed in page.inner_text("main")
    page.select_option("#view", "1")
    page.wait_for_selector(".near >> text=bot:random")
    page.keyboard.press("Shift+ArrowRight")
    assert page.locator(".far .card.down").count() == page.locator(".near .playing").count() == 2
    everything = page.evaluate(
        """() => {
          document.getElementById("first").click();
          const seen = [];
          for (const next = document.getElementById("next"); !next.disabled; next.click()) {
            seen.push(document.body.textContent);
          }
          return seen.join();
        }"""
    )
    assert "A bot gets no prompt" in everything
    assert not any(secret in everything for secret in ("private", "pondering", "Valid actions", record.spec.seed))


def test_the_address_keeps_the_step(page, report):
    open_replay(page, report, "deal")
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Shift+ArrowRight")
    page.wait_for_url("**step=1")
    before = page.inner_text("#stages")
    page.reload()
    page.wait_for_selector(".felt .area")
    assert page.inner_text("#stages") == before


def test_two_players_on_one_seed_stay_on_the_same_round(page, report):
    open_replay(page, report, "blackjack")
    page.select_option("#beside", index=1)
    page.wait_for_selector(".pair")
    rounds = page.evaluate(
        """() => {
          const rounds = [];
          for (const next = document.getElementById("next"); !next.disabled; ) {
            next.click();
            rounds.push([...document.querySelectorAll(".caption")].map((each) => each.textContent.split(":")[0]));
          }
          return rounds;
        }"""
    )
    assert {tuple(pair) for pair in rounds} == {(f"Round {number} of 4",) * 2 for number in range(1, 5)}
    page.keyboard.press("Home")
    page.keyboard.press("d")
    moves = page.locator(".decision h2").evaluate_all("all => all.map((each) => each.lastChild.textContent)")
    assert len(set(moves)) == 2


def test_pages_fit_a_phone_and_follow_the_dark(browser, report):
    with clean_page(browser, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        board = min(report.site.glob("holdem-*.html"), key=lambda path: len(path.name))
        replay = f"{(report.site / 'replay.html').as_uri()}#match={report.records['deal'].spec.id}&at=30"
        for url, part in ((report.url, ".ladder"), (replay, ".card"), (board.as_uri(), "text=Head to head")):
            page.goto(url)
            page.wait_for_selector(part)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        name, ink = page.locator("svg.chart text", has_text=NAME).first, "text => getComputedStyle(text).fill"
        inks = ["rgb(28, 36, 32)", "rgb(233, 236, 231)"]
        is_dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
        assert name.evaluate(ink) == inks[is_dark]
        page.click("#theme")
        assert name.evaluate(ink) == inks[not is_dark]
