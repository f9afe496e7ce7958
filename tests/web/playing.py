"""Playing at a served table, by its addresses and by clicking."""

import json
import re

BLACKJACK = {"game": "blackjack", "options": {"rounds": 2}, "name": "Ada"}
BET = {"action": "bet", "amount": 5}

NAME = "<i>Ada</i>"
MOVES = "#turn fieldset:not([disabled]) .moves button"
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 700}


def move(served, state, chosen):
    return served.act("move", stamp=state["stamp"], move=chosen)


def passive(actions):
    return {"action": "check" if "check" in actions else "call"}


def crawl(served):
    """Every page that the live report links to, and every replay that those name."""
    waiting, found = ["/index.html", "/version"], {}
    while waiting:
        if (path := waiting.pop()) not in found:
            status, found[path] = served.ask(path)
            assert status == 200, path
            waiting += [f"/site/{name}" for name in re.findall(r'href="(?:site/)?([\w-]+-[\w-]+\.html)', found[path])]
            waiting += [f"/site/replays/{match}.js" for match in re.findall(r"match=(\w+)", found[path])]
    return found


def get(served, path):
    return json.loads(served.ask(path)[1])


def lines(state):
    return [state["scene"]["texts"][line] for line, *_ in state["scene"]["frames"]]


def last_line(state):
    return lines(state)[-1]


def completed(choice):
    """The move of a choice, with the least that it asks for."""
    ask = choice["ask"]
    if ask is None:
        return choice["move"]
    match ask["kind"]:
        case "AskNumber":
            value = ask["low"]
        case "AskItems":
            value = [ask["items"][at][0] for at in ask["suggested"]]
        case _:
            value = [{**ask["spots"][0]["entry"], "amount": ask["low"]}]
    return {**choice["move"], ask["field"]: value}


def play_on(served, state, until=lambda state: False, place=0):
    """Make the choice at `place` each time."""
    while state["status"] == "asking" and not until(state):
        state = move(served, state, completed(state["question"]["choices"][place]))
    return state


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
    page.wait_for_selector(f"main:not(.settling) :is({MOVES}, [data-status=over])", state="attached")
    return page.locator(MOVES).evaluate_all("(all) => all.map((each) => each.ariaLabel ?? each.textContent)")


def click(page, place):
    page.locator(MOVES).nth(place).click()


def in_sight(page, selector):
    """Whether the first such element lies on the screen with nothing over its top or its foot."""
    return page.locator(selector).first.evaluate("""(element) => {
        const { left, width, top, bottom } = element.getBoundingClientRect();
        return [top + 3, bottom - 3].every((y) => element.contains(document.elementFromPoint(left + width / 2, y)));
    }""")


def type_number(page, selector, number):
    """Key by key, over what is there."""
    page.press(selector, "ControlOrMeta+a")
    page.keyboard.type(str(number))
