"""Every wording carries the standard one's facts, and no request shows a move that can be played."""

import json
import re
from collections import Counter
from functools import cache

import pytest

from feltbench.core import IllegalMove
from feltbench.core.registry import load_game
from feltbench.games.deal.engine.cards import CARDS
from feltbench.games.deal.engine.move_forms import FORMS
from feltbench.match.prompts import request_prompt
from feltbench.match.selfplay import play_bots
from tests.games.deal.table import Table, seat
from tests.support.deal import moves_with_cards

GAME = load_game("deal", {"seats": 3, "max_turns": 41, "max_moves": 9, "list_moves": True})
WORDINGS = ["brief", "prose"]


@cache
def positions():
    found = []
    for number, bots in enumerate([["random"] * 3, ["greedy", "random", "greedy"]]):
        play_bots(GAME, f"wordings:{number}", bots, lambda state, decision: found.append((state.copy(), decision)))
    countered = Table(seat("sly_deal just_say_no"), seat("just_say_no just_say_no", sets="pink: pink"), seat("1M"))
    for action, fields in [("sly_deal", {"player": 2, "take": "pink"}), ("just_say_no", {}), ("just_say_no", {})]:
        countered.play(action, **fields)
        found.append((countered.state.copy(), countered.decision))
    crowded = Table(seat("1M 1M 1M 2M 2M 3M 4M 5M red"), seat("1M"), seat("1M"))
    crowded.play("end_turn")
    return [*found, (crowded.state, crowded.decision)]


def figures_and_cards(text):
    """Every number, sum, count of copies and card's name. Whose position it is, is tested by itself."""
    words = re.findall(r"\w+", re.sub(r"Player \d", "", text))
    return Counter(word for word in words if word in CARDS or re.search(r"\d", word))


@pytest.mark.parametrize("name", WORDINGS)
def test_a_position_has_the_same_figures_cards_and_events(name):
    assert {decision.kind for _, decision in positions()} == {"play", "respond", "pay", "discard"}
    for state, decision in positions():
        seen = GAME.observe(state, decision.seat)
        standard, other = GAME.view.position(seen, decision), GAME.wordings[name].position(seen, decision)
        assert figures_and_cards(other) == figures_and_cards(standard), other
        assert all(line in other for line in seen["history"])
        assert re.search(rf"(You, Player {decision.seat + 1},|Player {decision.seat + 1} = you)", other)


@pytest.mark.parametrize("name", WORDINGS)
def test_the_rules_have_the_same_figures_cards_actions_and_fields(name):
    def facts(text):
        cards = set(re.findall(r"\w+ x\d+ \(\d+M\)|\d+M x\d+", text)) - set(re.findall(r"\w+ x\d \(\dM\)(?= \d)", text))
        words = set(re.findall(r"[\w@]+", text))
        named = {word for word in words if word in CARDS or word in FORMS or re.search(r"@|^\d", word)}
        return cards, named, set(re.findall(r'"(\w+)"', text)) - {"x2"}

    assert facts(GAME.wordings[name].rules()) == facts(GAME.view.rules())


def test_the_exam_has_the_same_wordings():
    assert list(GAME.exam().wordings) == list(GAME.wordings) == WORDINGS


def test_no_format_can_be_played_and_each_names_the_fields_of_its_action():
    for state, decision in positions()[::3]:
        request = request_prompt(GAME, GAME.observe(state, decision.seat), decision)
        forms = [json.loads(line) for line in request.splitlines() if line.startswith('{"explanation"')]
        assert forms
        for form in forms:
            with pytest.raises(IllegalMove):
                GAME.apply(state.copy(), form)
            if form["action"] in FORMS:
                assert set(form) - {"explanation"} == set(FORMS[form["action"]].model_fields)


def test_a_request_says_enough_to_bank_lay_pay_and_discard():
    for state, decision in positions():
        request = request_prompt(GAME, GAME.observe(state, decision.seat), decision)
        moves = [move for move in moves_with_cards(request) if move["action"] in decision.actions]
        assert moves or decision.kind in ("play", "respond")
        for move in moves:
            GAME.apply(state.copy(), move)


@pytest.mark.parametrize("wording", ["standard", *WORDINGS])
def test_the_whole_history_is_given_on_request(wording):
    game, requests = load_game("deal", {"full_history": True, "seats": 3, "max_turns": 36}), []
    record = play_bots(game, "history", ["random"] * 3, lambda state, decision: requests.append(decision))
    request = request_prompt(game, record.steps[-1].observation, requests[-1], wording)
    earlier = [*record.opening, *(event for step in record.steps[:-1] for event in step.events)]
    names = ["Player 1", "Player 2", "Player 3"]
    lines = [game.view.narrate(event, names) for event in earlier if event.seen_by is None]
    assert len("".join(lines)) > 3500 and " gets " not in request
    assert (". " if wording == "prose" else "\n").join(lines) in request
