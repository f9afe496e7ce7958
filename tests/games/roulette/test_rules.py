import json
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

from feltbench import check_game
from feltbench.core import IllegalMove
from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.games.roulette.layout import PLACES, RED, returned, spin
from feltbench.match.selfplay import play_bots
from tests.support.playthrough import assert_playthrough
from tests.support.replies import move_from, say

SEED = hash_hex("example:0")
# The pockets in their order around a real wheel, where red and black alternate.
WHEEL = [0, 32, 15, 19, 4, 21, 2, 25, 17, 34, 6, 27, 13, 36, 11, 30, 8, 23, 10]
WHEEL += [5, 24, 16, 33, 1, 20, 14, 31, 9, 22, 18, 29, 7, 28, 12, 35, 3, 26]


def table(**options):
    game = load_game("roulette", options)
    return game, game.start(SEED)[0]


def bet(kind, value=None, amount=10):
    return {"type": kind, "value": value, "amount": amount}


def bets(*placed):
    return {"action": "bet", "bets": list(placed)}


def test_the_published_spins():
    assert [spin(SEED, n) for n in range(1, 9)] == [31, 8, 18, 11, 19, 27, 12, 10]


@pytest.mark.parametrize("bot", ["pass", "random", "flat"])
def test_every_player_meets_the_same_spins(bot):
    record = play_bots(load_game("roulette", {"rounds": 8}), SEED, [bot])
    assert [event.data["pocket"] for event in record.events() if event.kind == "spin"] == [
        31,
        8,
        18,
        11,
        19,
        27,
        12,
        10,
    ]


def test_colours_alternate_around_the_wheel():
    assert set(WHEEL[1::2]) == RED


def test_the_layout_has_the_standard_places():
    counts = Counter(kind for kind, _ in PLACES)
    assert [counts[kind] for kind in ("straight", "split", "street", "corner", "six_line")] == [37, 60, 14, 23, 11]
    assert len(PLACES) == 157


def test_every_bet_returns_36_of_37():
    for place in PLACES.values():
        back = sum(returned([{**place.entry, "amount": 7}], pocket) for pocket in range(37))
        assert Fraction(back, 37 * 7) == Fraction(36, 37), place


def test_zero_loses_every_outside_bet():
    assert all(0 not in place.numbers for place in PLACES.values() if len(place.numbers) >= 12)


def test_a_split_is_legal_exactly_when_its_numbers_touch():
    def touch(a, b):
        (row_a, column_a), (row_b, column_b) = divmod(a - 1, 3), divmod(b - 1, 3)
        return b <= 3 if a == 0 else abs(row_a - row_b) + abs(column_a - column_b) == 1

    game, state = table(rounds=1000)
    for a, b in combinations(range(37), 2):
        assert (move_from(game, state, json.dumps(bets(bet("split", [b, a], 1)))) is not None) == touch(a, b)


def test_several_bets_settle_one_by_one():
    game, state = table()
    game.apply(state, bets(bet("black"), bet("straight", 31, 2), bet("column", 2, 5), bet("corner", "28/29/31/32", 3)))
    assert game.observe(state, 0)["balance"] == (1000 + 10 + 70 - 5 + 24) * 100


@pytest.mark.parametrize(
    ("kind", "value", "standard"),
    [
        ("Straight", 17, ("straight", "17")),
        ("straight up", 0, ("straight", "0")),
        ("straight", 17.0, ("straight", "17")),
        ("straight", ["17"], ("straight", "17")),
        ("split", "20, 17", ("split", "17-20")),
        ("split", "17/20", ("split", "17-20")),
        ("split", "[17, 20]", ("split", "17-20")),
        ("street", "4-6", ("street", "4-5-6")),
        ("street", [3, 2, 0], ("street", "0-2-3")),
        ("corner", "0 1 2 3", ("corner", "0-1-2-3")),
        ("Six-Line", "31-36", ("six_line", "31-32-33-34-35-36")),
        ("dozen", "2nd", ("dozen", "2")),
        ("dozen", "25-36", ("dozen", "3")),
        ("column", 1, ("column", "1")),
        ("RED", "red", ("red", None)),
        ("red", "", ("red", None)),
        ("low", "1-18", ("low", None)),
        ("color", "Black", ("black", None)),
    ],
)
def test_form_is_forgiven(kind, value, standard):
    game, state = table()
    (played,) = move_from(game, state, json.dumps(bets(bet(kind, value, "$10"))))["bets"]
    assert (played["type"], played.get("value"), played["amount"]) == (*standard, 10)


@pytest.mark.parametrize(
    "reply",
    [
        '{"action": "bet", "bets": {"type": "red", "amount": 5}}',
        '{"action": "bet", "type": "red", "amount": 5}',
        "```json\n{'Action': 'Place Bet', 'Bets': [{'Bet_Type': 'red', 'Amount': 5.0, 'value': null},]}\n```",
    ],
)
def test_a_lone_bet_needs_no_list(reply):
    assert move_from(*table(), reply) == {"action": "bet", "bets": [{"type": "red", "amount": 5}]}


@pytest.mark.parametrize(
    ("move", "kind", "words"),
    [
        (bets(bet("split", "3-4")), "numbers_not_adjacent", "3-4 is not a split"),
        (bets(bet("red"), bet("corner", "3-4-6-7")), "numbers_not_adjacent", "Bet 2: "),
        (bets(bet("street", "2-3-4")), "numbers_not_adjacent", "a row"),
        (bets(bet("street", 4)), "bad_bet_value", "three numbers"),
        (bets(bet("split", "5-5")), "bad_bet_value", "two numbers"),
        (bets(bet("split", "34-37")), "bad_bet_value", "two numbers"),
        (bets(bet("straight", 37)), "bad_bet_value", "0 to 36"),
        (bets(bet("straight", "00")), "bad_bet_value", "0 to 36"),
        (bets(bet("straight", -1)), "bad_bet_value", "0 to 36"),
        (bets(bet("straight", 1.5)), "bad_bet_value", "0 to 36"),
        (bets(bet("straight", True)), "bad_bet_value", "0 to 36"),
        (bets(bet("straight")), "bad_bet_value", "missing"),
        (bets(bet("dozen", 4)), "bad_bet_value", "1, 2 or 3"),
        (bets(bet("red", "black")), "bad_bet_value", "no value"),
        (bets(bet("green")), "unknown_bet_type", "straight, split"),
        (bets(), "no_bets", "pass"),
        (bets(bet("red", amount=20), bet("odd", amount=-5)), "bet_under_minimum", "Bet 2: "),
        (bets(bet("red", amount=300), bet("odd", amount=201)), "bet_over_maximum", "together"),
        (bets(bet("red", amount=300), bet("odd", amount=101)), "bet_over_balance", "$400"),
        (bets(bet("red", amount=2.5)), "malformed", "whole"),
        (bets("red"), "malformed", "object"),
        (bets(*[bet("red", amount=1)] * 201), "malformed", "at most 200"),
        ({"action": "bet", "amount": 5}, "malformed", '"bets"'),
    ],
)
def test_an_illegal_bet_is_refused_with_its_reason(move, kind, words):
    game, state = table(balance=400)
    with pytest.raises(IllegalMove) as refused:
        say(game, state, json.dumps(move))
    assert refused.value.kind == kind
    assert words in refused.value.reason
    assert state == game.start(SEED)[0]


def test_a_match_ends_under_the_minimum_or_at_the_target():
    game, state = table(balance=14, min_bet=5)
    game.apply(state, bets(bet("red")))
    assert game.pending(state) is None
    game, state = table(target=1010)
    game.apply(state, bets(bet("black")))
    assert game.pending(state) is None
    assert game.result(state).payoffs == (10,)


def test_a_person_is_offered_every_place_and_can_bet_on_all_at_once():
    game, state = table()
    ask = game.view.choices(game.observe(state, 0), game.pending(state))[0].ask
    assert len({spot.label for spot in ask.spots}) == 157
    assert {"red", "17", "split 17-20", "dozen 2"} <= {spot.label for spot in ask.spots}
    move, _ = game.apply(state, bets(*({**spot.entry, "amount": 1} for spot in ask.spots)))
    assert {(played["type"], played.get("value")) for played in move["bets"]} == set(PLACES)
    assert len(game.view.position(game.observe(state, 0), game.pending(state))) < 500


def test_martingale_doubles_after_a_loss():
    record = play_bots(load_game("roulette", {"rounds": 6}), SEED, ["martingale"])
    assert [step.move["bets"][0]["amount"] for step in record.steps] == [10, 20, 40, 10, 20, 10]


def test_target_bots_need_a_target():
    assert list(load_game("roulette").bots) == ["flat", "martingale", "pass", "random"]
    assert list(load_game("roulette", {"target": 2000}).bots)[:2] == ["bold", "optimal"]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"target": 1000}, "over the starting balance"), ({"target": 100_000, "rounds": 500}, "at most 14 rounds")],
)
def test_a_target_that_cannot_be_scored_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        load_game("roulette", options)


@pytest.mark.parametrize(
    "options", [{"rounds": 12}, {"rounds": 6, "balance": 30, "min_bet": 7, "max_bet": 20, "target": 70}]
)
def test_conformance(options):
    check_game(load_game("roulette", options), matches=6)


def test_playthrough():
    assert_playthrough("roulette", load_game("roulette", {"rounds": 12}), ["random"])
    assert_playthrough("roulette_target", load_game("roulette", {"rounds": 8, "target": 3000}), ["optimal"])


def test_a_field_that_contradicts_the_bets_is_not_dropped():
    game, red = load_game("roulette"), {"type": "red", "amount": 10}
    for fields in ({"bets": [red], "amount": 50}, {"bets": [{**red, "color": "Black"}]}):
        with pytest.raises(IllegalMove):
            game.apply(game.start("seed")[0], {"action": "bet", **fields})
    for fields in ({"bets": [red], "amount": "$10"}, {"bets": [{**red, "color": "red"}]}, red):
        assert game.apply(game.start("seed")[0], {"action": "bet", **fields})[0]["bets"] == [red]
