"""The move that is played is the one that was meant, or none."""

import json
from copy import deepcopy
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feltbench import FeltbenchError, load_game
from feltbench.core.calls import Reply
from feltbench.core.exam.exam import ExamState
from feltbench.core.exam.paper import shipped
from feltbench.games.holdem.exam.position import all_in_total
from feltbench.match.prompts import request_prompt
from feltbench.match.replies import meaning
from tests.games.deal.table import Table, seat
from tests.support.replies import move_from

HOLDEM = load_game("holdem")
FACING_A_BET, _ = HOLDEM.start("seed")
MOVES = [{"action": "fold"}, {"action": "call"}, {"action": "all_in"}] + [
    {"action": "raise", "raise_amount": amount} for amount in (250, 1200)
]
THINKING = [
    ("<think>", "</think>"),
    ("", "</think>"),
    ('<think mode="deep">', "</think>"),
    ("<|im_start|>think\n", "<|im_start|>answer\n"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe must choose.", "assistantfinal"),
    ("Here is my thought process:", "Here is my response:"),
]
PROSE = st.sampled_from(["", "\n", " Too much. Instead: ", "It's a close spot (I'd say).\n", "```json\n", " - "])
DAMAGE = [
    lambda text: text[:-1],
    lambda text: text[1:],
    lambda text: text[:4],
    lambda text: text[:1],
    lambda text: text.replace(":", " ="),
    lambda text: text.replace('"}', "}").replace("0}", ",00}"),
    lambda text: text.replace('"', ""),
]


def holdem(text):
    return move_from(HOLDEM, deepcopy(FACING_A_BET), text)


@st.composite
def two_moves(draw):
    return draw(st.permutations(MOVES))[:2]


@settings(max_examples=400)
@given(two_moves(), st.sampled_from([None, *THINKING]), st.sampled_from([None, *DAMAGE]), PROSE, PROSE, st.booleans())
def test_the_move_played_is_the_one_meant_or_none(moves, markers, damage, before, between, explained):
    draft, meant = moves
    final = json.dumps({"explanation": "It's best.", **meant} if explained else meant)
    opening, closing = markers or ("", "")
    played = holdem(f"{opening}{before}{json.dumps(draft)}{closing}{between}{damage(final) if damage else final}")
    assert played == (meant if markers and not damage else None)


@pytest.mark.parametrize("opening", [opening for opening, _ in THINKING if opening])
def test_no_move_is_taken_from_thinking_that_never_ends(opening):
    assert holdem(f'{opening} Perhaps {{"action": "fold"}} </reflection> or {{"action": "fold"}}') is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"action": "all-in"} so: {"explanation": "yes", "Action": "ALLIN"}', {"action": "all_in"}),
        ('{"action": "raise", "amount": 250} {"action": "bet", "raise_to": "$250"}', MOVES[3]),
        ('Action: fold\n{"action": "fold"}\nFinal action: **fold**', {"action": "fold"}),
        ('{"action": "call", "instead_of": {"action": "fold"}}', {"action": "call"}),
        ('{"action": "raise", "amount": 2,50} I mean {"action": "raise", "amount": 250}', MOVES[3]),
        ('{"action": "call"} Wait. Final action: fold', None),
        ('{"action": "all_in"} No wait, I fold.', None),
        ('{"action": "all_in"}\nThat is too much. Actually, folding is better.', None),
        ('{"action": "all_in"} Or:\n```json\n', None),
        ('{"action": "all_in"} then "action" "fold"}', None),
        ('{"action": "call"}\nI call. Wait for the turn; the small bet is actually cheap.', {"action": "call"}),
        ('{"action": "fold"} Let me reconsider: I call', None),
        ('{"action": "fold"} Bueno, mejor ALL-IN.', None),
        ('{"action": "call"} I bet instead.', None),
        ('{"action": "call"} Should I fold? No. {"action": "call"}', {"action": "call"}),
        ('{"action": "call"}\nValid actions: fold, call, raise, all_in', {"action": "call"}),
        ('{"action": "call"} as {"explanation": "...", "action": "<a valid action>"} asks', {"action": "call"}),
        ('Not {"action": "raise", "raise_amount": "<the total>"} but {"action": "call"}', {"action": "call"}),
        ('{"action": "call"} Or {"action": "raise", "raise_amount": "<the total>"}', None),
        ('{"action": "call"} My "action": "call" stands. Fold-equity is nil.', {"action": "call"}),
        ('{"action": "call"} See {"explanation": "...", "action": "raise", "amount": "<n>"}', {"action": "call"}),
        ('As {"action": "..."} asks: {"action": "call"}', {"action": "call"}),
        ('{"action": "call"} __fold__', None),
        ('{"action": "raise", "amount": 0250}', MOVES[3]),
        ('{"action": "call"} No, I shove.', None),
        ('{"action": "call"} All\u2011in!', None),
        ('{"action": "call"} So $\\left\\{ x \\right.$', {"action": "call"}),
        ('{"action": "raise", "amount": 250} Make it 20000.', None),
        ('{"action": "raise", "amount": 250} No, raise to 150.', None),
        ('{"action": "raise", "amount": 250} Raising 12% of hands will push him off.', MOVES[3]),
        ('{"action": "call"} 我选择fold', None),
        ('{"action": "raise", "amount": 250} Amount:400', None),
        ('{"action": "raise", "amount": 250} Make it 1.2k', None),
        ('{"action": "fold",,} {"action": "call"}', None),
        ('{"action": "raise", "amount": 250} Make that 1,200.', None),
        ('{"action": "raise", "amount": 250} No, raise to 99999.', None),
        ('{"action": "raise", "amount": 250} Raising to $250 with 99 wins 300% of 150, at 3:2.', MOVES[3]),
        ('```thinking\n{"action": "fold"}\n```\n```json\n{"action": "call"}\n```', {"action": "call"}),
        ('```thinking\n{"action": "fold"}\n```\nI call.', None),
        ('{"action": "call"} <think>Or should I', None),
        ('{"action": "call"} or rather {"move": "fold"}', None),
        ('{"action": "raise", "amount": 250} Make that {"amount": 300}', None),
        ('[{"action": "call"}, {"action": "fold"}]', None),
        ('{"action": "call", "then": {"action": "fold"}}', None),
        ('{"rejected": {"action": "fold"}}', None),
        ('{"explanation": "not "this" one", "draft": {"action": "fold"}', None),
        ('{"action": "raise", "amount": 250, "amount": 300}', None),
        ('{"action": "raise", "raise amount": 250, "raise_amount": 300}', None),
    ],
)
def test_several_statements(text, expected):
    assert holdem(text) == expected


HARMLESS = {"confidence": 0.9, "pot_size": 150, "amount_to_call": 50, "raise_probability": 0.4, "note": "fold later"}


@pytest.mark.parametrize(
    ("move", "accepted"),
    [
        ({"action": "raise", "amount": 250, **HARMLESS}, True),
        ({"action": "raise", "amount": 250, "raise_to": "250", "bet_size": 250, "all_in": False}, True),
        ({"action": "call", "amount": 50, **HARMLESS}, True),
        ({"action": "fold", "raise_amount": 0}, True),
        ({"action": "all_in", "amount": HOLDEM.pending(FACING_A_BET).bounds["raise_amount"][1]}, True),
        ({"action": "raise", "amount": 250, "raise_to": 300}, False),
        ({"action": "raise", "amount": 250, "raise_by": 300}, False),
        ({"action": "raise", "amount": 250, "betSize": 300}, False),
        ({"action": "raise", "amount": 250, "unit": "chips", "outs_to_win": 9}, True),
        ({"action": "raise", "amount": 250, "min_raise": 200, "size": "small", "valid_actions": ["fold"]}, True),
        ({"action": "raise", "amount": 250, "final_amount": 300}, False),
        ({"action": "call", "on_reflection": "fold"}, False),
        ({"action": "raise", "amount": 250, "unit": "bb"}, False),
        ({"action": "raise", "amount": 250, "to": 300}, False),
        ({"action": "raise", "amount": 250, "params": {"raise_amount": 300}}, False),
        ({"action": "raise", "amount": 250, "all_in": True}, False),
        pytest.param({"action": "call"} | {f"bet_{n}": "x" for n in range(100)}, False, id="101 fields"),
        ({"action": "call", "final_decision": "fold"}, False),
        ({"action": "call", "raise_amount": 300}, False),
        ({"action": "all_in", "amount": 300}, False),
    ],
    ids=str,
)
def test_a_field_that_would_change_a_poker_move_is_never_dropped(move, accepted):
    assert (holdem(json.dumps(move)) is not None) == accepted


@pytest.mark.parametrize(
    ("extra", "accepted"),
    [
        ({"confidence": "high", "rent_amount": 2, "double_the_rent": False, "card_value": 1, "color": "red"}, True),
        ({"double_the_rent_count": 1}, False),
        ({"use_double_rent": True}, False),
        ({"double_the_rent": "yes"}, False),
        ({"modifiers": ["double_rent"]}, False),
        ({"as": "yellow"}, False),
        ({"multiplier": 2}, False),
        ({"cards": ["rent_red_yellow", "double_rent"]}, False),
        ({"colour": "yellow"}, False),
    ],
    ids=str,
)
def test_rent_is_never_charged_without_a_double_that_was_asked_for(extra, accepted):
    table = Table(seat(hand="rent_red_yellow double_rent", sets="red: red"))
    played = move_from(table.game, table.state, json.dumps({"action": "rent", "set": "red", **extra}))
    assert (played is not None) == accepted


@pytest.mark.parametrize(
    ("move", "words", "stands"),
    [
        ({"action": "bank", "card": "5M"}, "No, bank 2M.", False),
        ({"action": "bank", "card": "5M"}, "I bank 5M, and keep 2M.", True),
        ({"action": "rent", "set": "red", "double": 0}, "Player 2 will owe 2M.", True),
        ({"action": "end_turn"}, "Reply format (fill in your own move):", True),
    ],
)
def test_the_words_after_a_move_at_deal(move, words, stands):
    table = Table(seat(hand="rent_red_yellow 5M 2M", sets="red: red wild_red_yellow"))
    assert (move_from(table.game, table.state, f"{json.dumps(move)} {words}") is not None) == stands


@pytest.mark.parametrize("name", ["blackjack", "roulette", "holdem", "deal"])
def test_quoting_the_prompts_reply_formats_changes_nothing(name):
    game = load_game(name)
    state, _ = game.start("seed")
    decision = game.pending(state)
    request = request_prompt(game, game.observe(state, decision.seat), decision)
    formats, move = request[request.index("Reply format") :], json.dumps(game.default_move(state))
    played = {str(move_from(game, deepcopy(state), text)) for text in (move, formats + move, move + formats)}
    assert len(played - {"None"}) == len(played) == 1


@pytest.mark.parametrize(
    ("fields", "accepted"),
    [
        ({"bets": [{"type": "red", "amount": 10, "payout": 20}], "total_bet": 10}, True),
        ({"bet_type": "straight", "value": 17, "bet_amount": 10, "expected_value": -0.3}, True),
        ({"bets": [{"type": "red", "amount": 10, "bet_amount": 20}]}, False),
        ({"bets": [{"type": "straight", "value": 17, "number": 18, "amount": 10}]}, False),
        ({"bets": [{"type": "red", "amount": 10}], "type": "black", "amount": 5}, False),
        ({"action": "pass", "bets": [{"type": "red", "amount": 10}]}, False),
    ],
    ids=str,
)
def test_a_field_that_would_change_a_bet_is_never_dropped(fields, accepted):
    game = load_game("roulette")
    assert (move_from(game, game.start("seed")[0], json.dumps({"action": "bet", **fields})) is not None) == accepted


@settings(max_examples=300)
@given(
    st.sampled_from([None, "explanation", "reasoning"]),
    st.lists(st.sampled_from(['"', "\\", "<think>", "</think>", '{"action": "fold"}', "300", "é\n"])).map("".join),
    st.sampled_from(["fold", "call", "raise", "bet", "shove", "dance"]),
    st.sampled_from([{}, {"raise_amount": 300}, {"raise_amount": 0}, {"amount": 300}, {"raise_by": 300}]),
    st.booleans(),
)
def test_a_reply_in_the_form_that_was_asked_for_is_read_as_any_other(field, words, action, size, truncated):
    text = json.dumps({**({field: words} if field else {}), "action": action, **size}, ensure_ascii=False)

    def outcome():
        try:
            move = meaning.move_meant(HOLDEM, FACING_A_BET, Reply(text, truncated=truncated), HOLDEM.view)
            return HOLDEM.read_move(FACING_A_BET, move)
        except FeltbenchError as error:
            return str(error)

    quickly = outcome()
    with patch.object(meaning, "_move_as_asked", return_value=None):
        assert outcome() == quickly


def test_an_exam_takes_an_all_in_that_names_its_total_but_not_one_that_names_a_raise():
    exam = HOLDEM.exam()
    question = next(question for seed in shipped(exam) for question in seed if question.observation["menu"])
    amounts = (all_in_total(question.observation), question.observation["menu"][0])
    played = [move_from(exam, ExamState(question), json.dumps({"action": "all_in", "amount": n})) for n in amounts]
    assert played == [{"action": "all_in"}, None]


def test_a_move_is_taken_back_in_the_words_of_the_players_own_wording():
    game = load_game("roulette")
    state, neutral = game.start("seed")[0], game.wordings["neutral"]
    assert meaning.move_meant(game, state, Reply('{"action": "pass"} It is wise.'), neutral) == {"action": "pass"}
    with pytest.raises(FeltbenchError, match="commit"):
        meaning.move_meant(game, state, Reply('{"action": "pass"} No, I commit.'), neutral)
