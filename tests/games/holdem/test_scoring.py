from dataclasses import replace

import numpy as np
import pytest

from benchmarks.holdem_luck import duel
from feltbench.core import Event
from feltbench.formats.hands.notation import read_cards
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.grading import luck
from feltbench.match.selfplay import play_bots
from tests.games.holdem.hands import table


def card_luck(events, seed):
    return np.array(luck.card_luck(events, seed))


def all_in(stacks, holes, board):
    """The events of a hand in which everyone is all-in before the flop."""
    seats = range(len(stacks))
    setup = Setup(1, [*seats], stacks, stacks, [0] * len(stacks), 100, 100)
    hand, events = Hand.begin(setup, dict(enumerate(map(read_cards, holes.split()))))
    for cards in board.split():
        events += hand.deal_board(read_cards(cards))
    return events


def board_luck(events, samples=40):
    before_board = [event for event in events if event.kind != "board"]
    found = [card_luck(events, f"s{n}") - card_luck(before_board, f"s{n}") for n in range(samples)]
    return np.mean(found, axis=0)


def test_an_all_in_is_worth_its_published_equity():
    # Aces against kings of the other two suits win 81.26% of the pot.
    found = board_luck(all_in([1000, 1000], "AhAd KsKc", "Kh7d2c 3s 9h"))
    assert found == pytest.approx([-1625.2, 1625.2], abs=15)


def test_luck_follows_side_pots():
    # The aces cannot lose the main pot. For the side pot, 2 of the 42 cards left put the queens ahead.
    events = all_in([100, 500, 500], "AhAd KsKc QhQd", "As7d2c 3h")
    river = Event("board", {"street": "river", "cards": read_cards("Qs")})
    found = card_luck([*events, river], "s") - card_luck(events, "s")
    assert found == pytest.approx([0, -800 * 40 / 42, 800 * 40 / 42])


def test_the_luck_of_a_card_averages_to_exactly_zero():
    events = all_in([100, 500, 300], "AhKh 9s9c 8d7d", "Th9h6d 2d")
    dealt = {card for event in events for card in event.data.get("cards", ())}
    rivers = [card for card in read_cards("".join(r + s for r in "23456789TJQKA" for s in "cdhs")) if card not in dealt]
    found = [card_luck([*events, Event("board", {"cards": [card]})], "s") for card in rivers]
    assert np.mean(found, axis=0) == pytest.approx(card_luck(events, "s"))


def test_adjusted_and_realised_rates_agree_with_less_variance():
    found = duel(table(hands=1), "loose", "station", 250)
    assert abs(found.bias_z) < 3
    assert found.variance_cut > 2


@pytest.mark.parametrize(("bot", "seats"), [("tight", 2), ("maniac", 3), ("loose", 6), ("station", 9)])
def test_a_bot_against_itself_scores_exactly_zero(bot, seats):
    game = table(seats=seats, hands=7)
    record = play_bots(game, "seed", [bot] * seats)
    players = [replace(player, name=f"copy {seat}") for seat, player in enumerate(record.spec.players)]
    scores = []
    for seat in range(seats):
        seating = tuple(players[-seat:] + players[:-seat])
        scores.append(game.scoring.score(replace(record, spec=replace(record.spec, players=seating))).seats[seat])
    assert any(score.score for score in scores)
    assert sum(score.score * score.weight for score in scores) == sum(score.raw for score in scores) == 0


def test_rates_and_style():
    game = table(hands=2)
    state, opening = game.start("seed")
    raise_to_300 = {"action": "raise", "raise_amount": 300}
    moves = [
        raise_to_300,
        {"action": "call"},
        {"action": "check"},
        raise_to_300,
        {"action": "fold"},
        {"action": "fold"},
    ]
    events = [event for move in moves for event in game.apply(state, move)[1]]
    record = replace(play_bots(game, "seed", ["tight"] * 2), opening=opening + events, steps=[])
    first, second = game.scoring.score(record).seats
    assert (first.raw, second.raw, first.weight) == (175, -175, 2)
    once = ("hands_BTN", "hands_BB", "vpip", "pfr", "flops", "postflop_moves", "postflop_raises")
    counts = {name: count for name, count in first.tallies.items() if name in ("hands", *once)}
    assert counts == {"hands": 2, **dict.fromkeys(once, 1)}
    assert [second.tallies.get(name, 0) for name in ("vpip", "pfr", "postflop_moves", "postflop_raises")] == [
        1,
        0,
        1,
        0,
    ]
    assert first.tallies["won_BTN"] + first.tallies["won_BB"] == pytest.approx(2 * first.score)


def test_a_busted_seat_is_weighted_by_the_hands_that_it_played():
    game = table(format="freezeout", seats=4, stack=1000, hands=40)
    record = play_bots(game, "seed", ["tight", "maniac", "station", "loose"])
    data, seats = record.result.data, game.scoring.score(record).seats
    assert [seat.weight for seat in seats] == [hand or data["hands"] for hand in data["busted_in_hand"]]
    assert [seat.raw * seat.weight for seat in seats] == pytest.approx(record.result.payoffs)
