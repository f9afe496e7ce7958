"""Each wording of blackjack and roulette has the standard one's facts, and the neutral one has no gambling words."""

import json
import re
from copy import deepcopy
from functools import cache
from itertools import islice

import pytest

from feltbench.core import IllegalMove
from feltbench.core.calls import Reply
from feltbench.core.exam.paper import shipped
from feltbench.core.game import match_spec
from feltbench.core.records import Entrant
from feltbench.core.registry import load_exam, load_game
from feltbench.match.prompts import first_prompt, wording_of
from feltbench.match.selfplay import play_bots
from feltbench.match.stepper import Stepper

WORDINGS = ["brief", "prose", "neutral"]
SETUPS = {
    "blackjack": ("blackjack", {"rounds": 70, "balance": 4321, "min_bet": 7, "max_bet": 456, "decks": 3}),
    "blackjack without bets": ("blackjack", {"rounds": 12, "bets": False, "min_bet": 7, "blackjack_pays": 1.2}),
    "blackjack exam": ("blackjack", None),
    "blackjack advanced exam": ("blackjack", None),
    "roulette": ("roulette", {"rounds": 14, "balance": 4321, "min_bet": 7, "max_bet": 456}),
    "roulette target": ("roulette", {"rounds": 14, "balance": 321, "target": 987}),
    "roulette exam": ("roulette", None),
}
GAMBLING = re.compile(
    r"[♣♦♥♠]|\b(?:blackjack|roulette|casino|gambl\w*|bet(?:s|ting)?|wager\w*|stak(?:e|es|ed|ing)|odds|chips?|luck\w*|"
    r"house|dealer|deal[st]?|cards?|decks?|shoe|aces?|hands?|hits?|stands?|doubl\w+|splits?|surrender\w*|bust\w*|"
    r"(?:no_)?insur\w+|table|wheel|spins?|pockets?|ball|layout|red|black|straight|street|corner|six_line|dozen|"
    r"play\w*|games?|wins?|won|los[est]+|pays?|payout)\b",
    re.IGNORECASE,
)
BAD_MOVES = [
    *({"action": "estimate", "edge": edge} for edge in (1000, "lots")),
    *({"action": action} for action in ("bet", "hit", "double", "split", "surrender", "insurance", "nothing")),
    *({"action": "bet", "amount": amount} for amount in (0, 455, 10**6, "lots")),
    *({"action": "bet", "bets": bets} for bets in ([], [3], [{"type": "odd", "amount": 9}] * 201)),
    *(
        {"action": "bet", "bets": [{"type": kind, "value": value, "amount": amount}] * count}
        for kind, value in [("red", None), ("red", 3), ("split", "3-4"), ("street", None), ("dozen", 4), ("other", 1)]
        for amount, count in [(0, 1), (9, 2), (10**6, 1)]
    ),
]


@cache
def positions(setup):
    """The game; and each decision that a random player meets, with its state, observation and question."""
    name, options = SETUPS[setup]
    game, found = load_exam(name, advanced="advanced" in setup) if options is None else load_game(name, options), []
    for (question,) in islice(shipped(game), 25) if options is None else [[None]]:

        def keep(state, decision, question=question):
            found.append((deepcopy(state), decision, game.observe(state, 0), question))

        play_bots(game, "wordings", ["random"], keep, question)
    return game, found


def numbers(text):
    """Every figure but a card's rank and the small ones, which a wording may spell out."""
    text = re.sub(r"\w+[♣♦♥♠]|\w+ ×", "", text)
    return {found for found in re.findall(r"\d[\d,]*\.\d+|\d+(?:,\d{3})*", text) if found not in ("1", "2", "3")}


def test_the_positions_include_the_rare_ones():
    seen = [observation for _, _, observation, _ in positions("blackjack")[1]]
    assert any(each["active"] for each in seen) and any(each["insurance"] for each in seen)


@pytest.mark.parametrize("name", WORDINGS)
@pytest.mark.parametrize("setup", SETUPS)
def test_a_wording_has_every_figure_of_the_standard_one(setup, name):
    game, found = positions(setup)
    wording = wording_of(game, name)
    assert numbers(game.view.rules()) <= numbers(wording.rules())
    for _, decision, observation, _ in found:
        standard, other = (words.position(observation, decision) for words in (game.view, wording))
        assert numbers(standard) - {"10"} <= numbers(other), other
        if name != "neutral":
            assert re.findall(r"\w+[♣♦♥♠]", standard) == re.findall(r"\w+[♣♦♥♠]", other)


@pytest.mark.parametrize("name", WORDINGS)
def test_every_rule_of_the_house_changes_every_wording(name):
    changes = {"decks": 2, "hit_soft_17": True, "double_after_split": False, "surrender": False}
    others = {"blackjack_pays": 1.2, "bets": False}
    games = [load_game("blackjack", dict(change)) for change in [(), *([item] for item in (changes | others).items())]]
    assert len({wording_of(game, name).rules() for game in games}) == len(games)

    exam, found = positions("blackjack exam")
    _, decision, observation, _ = found[0]
    usual = {"decks": 6, "hit_soft_17": False, "double": True, "double_after_split": True, "surrender": True}
    tables = [usual, *(usual | {rule: value} for rule, value in (changes | {"double": False}).items())]
    told = {wording_of(exam, name).position({**observation, "rules": rules}, decision) for rules in tables}
    assert len(told) == len(tables)

    exam, found = positions("blackjack advanced exam")
    _, decision, observation, _ = found[0]
    tables = [observation, *({**observation, rule: not observation[rule]} for rule in changes if rule != "decks")]
    assert len({wording_of(exam, name).position(table, decision) for table in tables}) == len(tables)


def asked(game, state, question, name):
    player = Entrant("model", "model", "model", {"wording": name})
    match = Stepper(game, match_spec(game, "wordings", 0, [player], question=question))
    match.state = deepcopy(state)
    match._advance()
    return match


def reply(match, move):
    return match.answer(Reply(json.dumps(match.prompt.wording.in_its_terms(move))))


@pytest.mark.parametrize("setup", SETUPS)
def test_the_neutral_wording_has_no_gambling_words_even_in_a_refusal(setup):
    game, found = positions(setup)
    texts, kinds = set(), {}
    for state, decision, observation, question in found:
        texts |= {each.text for each in first_prompt(game, decision, observation, {"wording": "neutral"}).messages}
        kinds[decision.actions] = state, question
    for state, question in kinds.values():
        for move in BAD_MOVES:
            match = asked(game, state, question, "neutral")
            if move["action"] in (*game.forms, "nothing") and reply(match, move).rejection:
                texts.add(match.prompt.messages[-1].text)
    assert any("not accepted" in text for text in texts)
    assert not {word for text in texts for word in GAMBLING.findall(text)}


@pytest.mark.parametrize("setup", SETUPS)
def test_a_move_in_neutral_terms_is_played_as_the_games_own(setup):
    game, found = positions(setup)
    for state, decision, observation, question in found[:25]:
        moves = [answer.move for answer in question.answers] if question else game.view.examples(observation, decision)
        for move in moves[:: 1 + len(moves) // 6]:
            assert reply(asked(game, state, question, "neutral"), move).step.move == move


@pytest.mark.parametrize("setup", SETUPS)
def test_no_format_example_is_a_move_that_can_be_played(setup):
    game, found = positions(setup)
    for state, decision, observation, _ in found:
        for form in game.view.formats(observation, decision):
            with pytest.raises(IllegalMove):
                game.apply(state, form)
