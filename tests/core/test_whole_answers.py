"""The reader on the advanced exam's replies, which are nested, long, and full of drafts."""

import json

import pytest

from feltbench import FeltbenchError
from feltbench.core.calls import Reply
from feltbench.match.replies.meaning import move_meant
from tests.support.whole_answers import ANSWERS, WholeAnswers

GAME = WholeAnswers()
WORKING = "He bets 594 with {QQ+, AK}, so I call $\\frac{594}{1980}$ of the time and fold 22. It's close.\n" * 1000
DRAFTS = [
    '{"action": "strategy", "decisions": {"start": {"otherwise": "check"}}}',
    '{"action": "estimate", "edge": 3}',
    '{"action": "plan", "moves": [{"action": "bank", "card": "1M"}]}',
    '{"action": "strategy", "decisions": {"start": {"bet 594": "QQ+, ...',
    '{"start": {...}}',
    "x^{'}",
]


def read(kind, text, **how):
    try:
        move = move_meant(GAME, kind, Reply(text, **how), GAME.view)
        return GAME.read_move(kind, move).model_dump(exclude_none=True)
    except FeltbenchError:
        return None


@pytest.mark.parametrize("kind", ANSWERS)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_whole_answer_is_one_move(kind, indent):
    text = json.dumps({"explanation": "I fold 30%.", **ANSWERS[kind]}, indent=indent)
    assert read(kind, text) == read(kind, f"```json\n{text}\n```\nThis is hard to exploit.") == ANSWERS[kind]
    assert read(kind, f'I could play {{"action": "bank", "card": "2M"}}.\n{text}') == ANSWERS[kind]


@pytest.mark.parametrize("kind", ANSWERS)
@pytest.mark.parametrize("draft", DRAFTS)
def test_long_working_may_hold_drafts_of_the_answer_that_ends_it(kind, draft):
    final = json.dumps({"explanation": "It's balanced.", **ANSWERS[kind]})
    assert read(kind, f"{WORKING}{draft}\nThat is too loose.\n```json\n{final}\n```\n") == ANSWERS[kind]
    assert read(kind, f"{WORKING}{draft}\nThat is too loose.\n{final[:-1]}") is None


def test_a_draft_is_never_played():
    draft, final = DRAFTS[1], json.dumps(ANSWERS["estimate"])
    assert read("estimate", f"{draft} or {final}") is None
    assert read("estimate", f"{WORKING}{final} or perhaps {draft}, if he hits.") is None
    assert read("estimate", f"{WORKING}{final} but then {draft}", truncated=True) is None
    assert read("estimate", f"<think>{WORKING}{draft}") is None


@pytest.mark.parametrize(("after", "stands"), [("So it is \u22121.25%.", True), ("No, 1.25%.", False), ("-1.3", False)])
def test_another_figure_takes_an_estimate_back(after, stands):
    assert (read("estimate", f"{json.dumps(ANSWERS['estimate'])} {after}") is not None) == stands


def test_a_figure_may_have_a_plus_sign():
    assert read("estimate", '{"action": "estimate", "edge": +1.5}')["edge"] == 1.5


def test_a_quoted_format_that_has_no_placeholder_is_no_rival():
    quoted = '{"explanation": "...", "action": "estimate", "edge": 0.5}'
    assert read("estimate", f"In the form {quoted}: {json.dumps(ANSWERS['estimate'])}") == ANSWERS["estimate"]
