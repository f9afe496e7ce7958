import json
import re

import pytest

from feltbench import check_game
from feltbench.core import IllegalMove
from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.games.holdem.engine.ledger import split_hands
from feltbench.match.prompts import request_prompt
from feltbench.match.selfplay import play_bots
from tests.games.holdem.hands import table
from tests.support.playthrough import assert_playthrough
from tests.support.replies import move_from, reply_cases, say

FREEZEOUT = {"format": "freezeout", "seats": 4, "stack": 1500, "ante": 10, "min_raise": 300}


def events_of(record, kind):
    return [event.data for event in record.events() if event.kind == kind]


@pytest.mark.parametrize(
    ("options", "matches"),
    [({"hands": 2}, 6), ({"hands": 1, "seats": 9}, 1), ({**FREEZEOUT, "hands": 4}, 2)],
    ids=["heads-up", "nine seats", "freezeout"],
)
def test_conformance(options, matches):
    check_game(load_game("holdem", options), matches)


def test_playthrough_of_a_cash_game():
    assert_playthrough("holdem", table(hands=4), ["house", "loose"])


def test_playthrough_of_a_freezeout():
    assert_playthrough("holdem_freezeout", table(**FREEZEOUT, hands=4), ["tight", "maniac", "station", "random"])


@pytest.mark.parametrize("case", reply_cases("holdem_facing_bet"), ids=lambda case: case["why"])
def test_replies(case):
    game = table()
    assert move_from(game, game.start("seed")[0], case["reply"]) == case["move"]


def test_bet_means_raise_and_a_free_call_is_a_check():
    game = table()
    state, _ = game.start("seed")
    say(game, state, '{"action": "call"}')
    assert move_from(game, state, '{"action": "call"}') == {"action": "check"}
    assert move_from(game, state, '{"action": "Bet", "amount": "$150"}') == {"action": "raise", "raise_amount": 150}


@pytest.mark.parametrize(
    ("move", "kind", "reason"),
    [
        ({"action": "check"}, "check_facing_bet", "50 to call"),
        ({"action": "raise", "raise_amount": 199}, "raise_too_small", "from 200 to 10000"),
        ({"action": "raise", "raise_amount": 10001}, "raise_too_large", "from 200 to 10000"),
        ({"action": "raise", "raise_amount": 250.5}, "malformed", "whole number"),
        ({"action": "raise"}, "malformed", "raise_amount"),
    ],
)
def test_illegal_moves_say_why(move, kind, reason):
    game = table()
    with pytest.raises(IllegalMove, match=reason) as refused:
        game.apply(game.start("seed")[0], move)
    assert refused.value.kind == kind


def test_all_in_against_an_all_in_is_a_call():
    game = table(hands=1)
    state, _ = game.start("seed")
    game.apply(state, {"action": "all_in"})
    assert game.pending(state).actions == ("fold", "call", "all_in")
    assert game.apply(state, {"action": "all_in"})[1][0].data["action"] == "call"


def test_the_fallback_is_to_check_or_else_fold_and_a_fold_is_no_elimination():
    game = table(format="freezeout", hands=2)
    state, _ = game.start("seed")
    assert game.default_move(state) == {"action": "fold"}
    game.apply(state, {"action": "fold"})
    game.apply(state, {"action": "call"})
    assert game.default_move(state) == {"action": "check"}
    game.apply(state, {"action": "fold"})
    assert game.result(state).data == {"hands": 2, "stacks": [9850, 10150], "busted_in_hand": [None, None]}


def test_play_never_changes_what_is_dealt():
    game = table(seats=3, format="freezeout", hands=12)
    deals = []
    for bots in (["station"] * 3, ["random", "maniac", "station"]):
        cards = {}
        for event in play_bots(game, "seed", bots).events():
            if event.kind == "hand":
                number = event.data["number"]
            elif event.kind in ("hole", "board"):
                cards[number, event.data.get("seat", event.data.get("street"))] = event.data["cards"]
        deals.append(cards)
    assert deals[1].items() < deals[0].items()


@pytest.mark.parametrize("remaining", [0, 1, 2, 3])
def test_a_freezeout_stops_when_enough_players_are_out(remaining):
    game = table(**FREEZEOUT, hands=500, elimination_count=remaining)
    record = play_bots(game, "seed", ["loose", "maniac", "station", "tight"])
    data, last_hand = record.result.data, events_of(record, "hand")[-1]
    assert len(last_hand["order"]) > max(remaining, 1) >= data["busted_in_hand"].count(None)
    assert [stack == 0 for stack in data["stacks"]] == [hand is not None for hand in data["busted_in_hand"]]
    assert [stack - 1500 for stack in data["stacks"]] == list(record.result.payoffs)


def test_no_one_skips_or_repeats_the_big_blind():
    for seed in "abcde":
        hands = events_of(play_bots(table(**FREEZEOUT, hands=60), seed, ["station", "loose"] * 2), "hand")
        big = [hand["blinds"].index(100) for hand in hands]
        for hand, before, now in zip(hands[1:], big, big[1:], strict=False):
            assert now == min(hand["order"], key=lambda seat, before=before: (seat - before - 1) % 4)


@pytest.mark.parametrize("stack", [1, 30, 50, 70, 100, 120])
@pytest.mark.parametrize("bots", [["house", "random"], ["random", "tight", "maniac"]])
def test_stacks_may_be_smaller_than_the_blinds(stack, bots):
    game = table(format="freezeout", seats=len(bots), stack=stack, hands=6, ante=stack % 3)
    record = play_bots(game, "seed", bots, lambda state, _: game.audit(state))
    assert sum(record.result.data["stacks"]) == stack * len(bots)
    assert len(game.scoring.score(record).seats) == len(bots)


def test_a_seat_sees_no_card_that_was_not_shown():
    game = table(seats=4, hands=25)
    record = play_bots(game, "seed", ["loose", "tight", "maniac", "random"])
    decisions = []
    play_bots(game, "seed", ["loose", "tight", "maniac", "random"], lambda _, decision: decisions.append(decision))
    past = list(record.opening)
    for step, decision in zip(record.steps, decisions, strict=True):
        hands = []
        for event in past:
            hands += [set()] * (event.kind == "hand")
            if event.visible_to(step.seat):
                hands[-1] = hands[-1] | set(event.data.get("cards", ()))
        observation = step.observation
        now = {**observation, "earlier": []}
        texts = [
            *observation["earlier"],
            request_prompt(game, now, decision) + json.dumps(now, ensure_ascii=False),
        ]
        for text, visible in zip(texts, hands[-len(texts) :], strict=True):
            assert set(re.findall(r"\w+[♣♦♥♠]", text)) <= visible
        past += step.events


def test_prompts_stay_bounded_over_a_thousand_hands():
    game = table(hands=1000)
    state, sizes = game.start("seed")[0], []
    while decision := game.pending(state):
        observation = game.observe(state, decision.seat)
        sizes.append(len(request_prompt(game, observation, decision)))
        game.apply(state, {"action": "fold" if observation["board"] else "call"})
    assert max(sizes) < 1.1 * max(sizes[:60]) < 2000


def test_a_long_raising_war_does_not_grow_the_prompt():
    game = table(stack=10**6)
    state, _ = game.start("seed")
    for _ in range(500):
        decision = game.pending(state)
        game.apply(state, {"action": "raise", "raise_amount": decision.bounds["raise_amount"][0]})
    assert len(game.view.position(game.observe(state, 0), game.pending(state))) < 2000


def test_the_table_is_drawn_with_only_the_cards_that_a_seat_has_seen():
    game = table(seats=3)
    _, events = game.start("seed")
    for seen, face_down in ((events, []), ([event for event in events if event.visible_to(1)], [0, 2])):
        middle, *seats = list(game.view.draw(seen))[-1].areas
        assert middle.note == "Pot 150"
        assert [(area.title, area.note[6:]) for area in seats] == [("BTN", "10000"), ("SB", "9950"), ("BB", "9900")]
        assert [area.seat for area in seats if area.piles[0].faces[0].face_down] == face_down


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seats": 10}, "seats"),
        ({"small_blind": 200}, "more than big_blind"),
        ({"elimination_count": 1}, "needs format=freezeout"),
        ({"format": "Freezeout", "elimination_count": 2}, "under the number of seats"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        load_game("holdem", options)


def test_the_house_plays_a_hand_the_same_way_whatever_was_played_before():
    game = table(hands=8)
    caller = game.bots["station"]
    game.bots = {
        **game.bots,
        "late": lambda turn: {"action": "fold"} if turn.observation["hand"] == 1 else caller(turn),
    }
    early, late = (split_hands(play_bots(game, "paired", [bot, "house"]).events()) for bot in ("station", "late"))
    assert early[0] != late[0] and early[1:] == late[1:]


def test_no_format_example_is_a_playable_move():
    game = table()
    state, _ = game.start("seed")
    for form in game.view.formats(game.observe(state, 0), game.pending(state)):
        with pytest.raises(IllegalMove):
            game.apply(state, form)
