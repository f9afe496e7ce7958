from copy import deepcopy

import pytest

from feltbench import check_game
from feltbench.core import Chance, IllegalMove
from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.games.blackjack.engine.hands import is_natural
from feltbench.games.blackjack.engine.rules import State
from feltbench.match.selfplay import play_bots
from tests.support.replies import move_from, reply_cases

EXAMPLE_SEED = "46755d2ebf4f636d6b267053e05c3abefcfe6d335c8d4ab21c8f6d0397f6a27c"


@pytest.mark.parametrize(("number", "cards"), [(1, "J♥ 3♠ 7♣ Q♠ A♥ A♠"), (2, "8♥ 3♥ 3♠ J♠ Q♥ J♣")])
def test_the_published_draws(number, cards):
    assert hash_hex("example:0") == EXAMPLE_SEED
    game = load_game("blackjack")
    table = State(game.options, EXAMPLE_SEED, 100_000, round=number)
    table.place_bet(500)
    (first, second), (upcard, hole) = table.hand["cards"], table.dealer
    assert [first, upcard, second, hole, table._draw(), table._draw()] == cards.split()


def test_every_player_gets_the_same_opening_deals():
    game = load_game("blackjack")

    def deals(bot):
        return [event for event in play_bots(game, EXAMPLE_SEED, [bot]).events() if event.kind in ("deal", "hole")]

    assert deals("basic") == deals("random")


@pytest.mark.parametrize(
    ("ranks", "moves", "options", "outcome", "profit"),
    [
        ("10 9 10 10", "10 stand", {}, "win", 1000),
        ("10 9 9 10", "10 stand", {}, "push", 0),
        ("10 9 8 10", "10 stand", {}, "lose", -1000),
        ("10 6 2 10 K", "10 stand", {}, "win", 1000),
        pytest.param("10 6 6 10 K", "10 hit", {}, "lose", -1000, id="the dealer does not draw after a bust"),
        pytest.param("10 9 6 10 5", "10 hit", {}, "win", 1000, id="21 stands by itself"),
        pytest.param("A 9 5 10 5", "10 hit", {}, "win", 1000, id="so does soft 21"),
        pytest.param("A 6 K 10", "5", {}, "blackjack", 750, id="a natural pays 3:2"),
        pytest.param("A 6 K 10", "7", {"blackjack_pays": "6:5"}, "blackjack", 840, id="or 6:5"),
        pytest.param("A K K A", "10", {}, "push", 0, id="naturals tie"),
        pytest.param("6 K 5 A", "10", {}, "lose", -1000, id="the peek ends the round"),
        pytest.param("10 6 8 A", "10 stand", {}, "win", 1000, id="the dealer stands on soft 17"),
        pytest.param("10 6 8 A 2", "10 stand", {"hit_soft_17": True}, "lose", -1000, id="or hits it"),
        pytest.param("10 6 8 10 A", "10 stand", {"hit_soft_17": True}, "win", 1000, id="but not hard 17"),
        pytest.param("6 7 5 10 2", "10 double", {}, "lose", -2000, id="a double gets one card"),
        ("6 7 5 10 9", "10 double", {}, "win", 2000),
        ("10 10 6 5", "5 surrender", {}, "lose", -250),
        ("10 A 9 K", "5 insurance", {}, "lose", 0),
        ("10 A 9 7", "5 insurance stand", {}, "win", 250),
        ("10 A 6 7", "10 insurance surrender", {}, "lose", -1000),
        pytest.param("A A K K", "10 insurance", {}, "push", 1000, id="even money"),
        pytest.param("A A K 5", "10 insurance", {}, "blackjack", 1000, id="even money either way"),
        pytest.param("K 9 10 10 10 8", "10 split stand stand", {}, "mixed", 0, id="equal values split"),
        pytest.param("A 7 A 10 K A", "10 split", {}, "mixed", 0, id="split aces get one card, and no natural"),
        pytest.param("10 6 10 5 A A 10", "10 split", {}, "push", 0, id="21 after a split ties with 21"),
        ("8 7 8 10 3 9 2 10", "10 split double double", {}, "win", 4000),
        pytest.param("8 6 8 10 6 10 10 10", "10 split hit stand", {}, "mixed", 0, id="a bust loses to a dealer's bust"),
    ],
)
def test_a_round_is_settled(stacked, ranks, moves, options, outcome, profit):
    match = stacked(ranks, **options).play(moves)
    assert match.decision is None
    assert match.undealt == []
    assert match.settlement["outcome"] == outcome
    assert match.settlement["payout"] - match.settlement["staked"] == profit
    assert match.record.result.payoffs == (profit / 100,)


def test_a_split_hand_gets_its_second_card_when_its_turn_comes(stacked):
    match = stacked("8 6 8 10 8 2 3 4").play("10 split split stand")
    observation = match.game.observe(match.state, 0)
    assert [[card[:-1] for card in hand["cards"]] for hand in observation["hands"]] == [["8", "2"], ["8", "3"], ["8"]]
    assert observation["active"] == 1


@pytest.mark.parametrize(
    ("ranks", "moves", "options", "action", "reason"),
    [
        ("", "", {}, "hit", "Bet first"),
        ("10 A 6 7", "10", {}, "stand", "insurance first"),
        ("10 9 6 7", "10", {}, "insurance", "not on offer"),
        ("10 9 6 7", "10", {}, "bet", "already made"),
        ("10 9 6 7", "10", {}, "split", "equal value"),
        ("10 9 6 7", "10", {"surrender": False}, "surrender", "no surrender"),
        ("10 9 2 7 2", "10 hit", {}, "surrender", "first action"),
        ("10 9 2 7 2", "10 hit", {}, "double", "more than two"),
        ("8 9 8 7 2", "10 split", {}, "surrender", "first action"),
        ("8 9 8 7 2", "10 split", {"double_after_split": False}, "double", "no doubling after a split"),
        ("8 9 8 7 8 8 8", "10 split split split", {}, "split", "4 hands"),
        ("8 9 8 7", "10", {"balance": 19}, "split", "balance"),
        ("8 9 8 7", "10", {"balance": 19}, "double", "balance"),
        ("8 A 8 7", "10", {"balance": 14}, "insurance", "not on offer"),
    ],
)
def test_a_closed_action_is_refused_with_its_reason(stacked, ranks, moves, options, action, reason):
    match = stacked(ranks, **options).play(moves)
    before = deepcopy(match.state)
    assert action not in match.decision.actions
    with pytest.raises(IllegalMove, match=reason):
        match.play(action)
    assert match.state == before


def test_a_balance_that_just_covers_a_move_allows_it(stacked):
    assert {"double", "split"} <= set(stacked("8 9 8 7", balance=20).play("10").decision.actions)
    assert stacked("8 A 8 7", balance=15).play("10").decision.kind == "insurance"


def test_the_match_ends_under_the_minimum(stacked):
    match = stacked("10 9 6 10 10 9 6 10", rounds=9, balance=12).play("5 surrender")
    assert match.decision.bounds == {"amount": (5, 9)}
    assert match.play("5 stand").decision is None
    assert match.record.result.data == {"rounds": 2, "balance": 450}


def test_the_default_moves(stacked):
    match = stacked("10 A 2 7")
    defaults = []
    for move in ("10", "no_insurance", "stand"):
        defaults.append(match.game.default_move(match.state))
        match.play(move)
    assert defaults == [{"action": "bet", "amount": 5}, {"action": "no_insurance"}, {"action": "stand"}]


def test_a_redrawn_hole_card_respects_the_peek(stacked):
    match = stacked("10 A 2 7").play("10")

    def naturals():
        return sum(is_natural(match.game.redraw(match.state, 0, Chance(n)).dealer) for n in range(100))

    assert 15 < naturals() < 45
    match.play("no_insurance")
    assert naturals() == 0


@pytest.mark.parametrize(
    "options",
    [
        {"rounds": 6},
        {"rounds": 5, "decks": 1, "hit_soft_17": True, "double_after_split": False, "surrender": False, "balance": 15},
    ],
)
def test_conformance(options):
    check_game(load_game("blackjack", options), matches=4)


@pytest.mark.parametrize("case", reply_cases("blackjack_action"), ids=lambda case: case["why"])
def test_replies_to_a_hand(stacked, case):
    match = stacked("10 9 9 10 2").play("10")
    assert move_from(match.game, match.state, case["reply"]) == case["move"]


@pytest.mark.parametrize("case", reply_cases("blackjack_bet"), ids=lambda case: case["why"])
def test_replies_to_a_bet(stacked, case):
    match = stacked("10 9 9 10")
    assert move_from(match.game, match.state, case["reply"]) == case["move"]


@pytest.mark.parametrize(("typed", "pays"), [("3:2", 1.5), (" 6 : 5", 1.2), ("7/5", 1.4), ("1.2", 1.2), (2, 2.0)])
def test_what_a_natural_pays_may_be_a_ratio(typed, pays):
    assert load_game("blackjack", {"blackjack_pays": typed}).options.blackjack_pays == pays


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"blackjack_pays": "4:3"}, "whole cents"),
        ({"blackjack_pays": "3:0"}, "not a number"),
        ({"blackjack_pays": 182}, "less than or equal to 10"),
        ({"decks": 0}, "decks"),
        ({"min_bet": 600}, "over max_bet"),
        ({"balance": 4}, "no bet is possible"),
    ],
)
def test_bad_options(options, problem):
    with pytest.raises(InputError, match=problem):
        load_game("blackjack", options)
