import random

import numpy as np
import pytest
from pokerkit import StandardHighHand

from feltbench.core.cards import DECK
from feltbench.formats.hands.notation import read_cards, write_cards
from feltbench.games.holdem.engine import holdings
from feltbench.games.holdem.engine.holdings import HOLDINGS, draws, holding_number, one_set, strengths
from feltbench.games.holdem.engine.ranking import CATEGORIES, category, hand_value


def test_hands_are_ordered_as_pokerkit_orders_them():
    chance = random.Random(1)
    decks = [DECK, DECK[:20], [card for card in DECK if card[0] in "A2345"]]
    hands = [chance.sample(decks[number % 3], 7) for number in range(300)]
    pairs = {(hand_value(hand), StandardHighHand.from_game(write_cards(hand)).entry.index) for hand in hands}
    ours, theirs = zip(*sorted(pairs), strict=True)
    assert len(set(ours)) == len(set(theirs)) == len(pairs)
    assert list(theirs) == sorted(theirs)
    assert {category(value) for value in ours} == set(CATEGORIES)


def test_all_five_card_hands_have_the_known_counts():
    lower, upper = np.nonzero(HOLDINGS.mask[:, None] < (HOLDINGS.mask & -HOLDINGS.mask))
    fours = HOLDINGS.pick(lower).join(HOLDINGS.pick(upper))
    fives = [fours.pick(np.flatnonzero(fours.mask < 1 << top)).join(one_set([DECK[top]])) for top in range(4, 52)]
    values = np.concatenate([hands.values(5) for hands in fives])
    assert len(np.unique(values)) == 7462
    assert np.bincount(values // 4096).tolist() == [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40]


@pytest.mark.parametrize("size", [3, 4, 5])
def test_arrays_give_the_same_values_as_single_hands(size):
    chance = random.Random(size)
    for deck in [DECK, DECK[:16], DECK[::13] + DECK[1::13]] * 4:
        board = chance.sample(deck, size)
        values = HOLDINGS.join(one_set(board)).values(size + 2)
        for _ in range(100):
            hole = chance.sample([card for card in DECK if card not in board], 2)
            assert values[holding_number(hole)] == hand_value(board + hole)


@pytest.mark.parametrize(
    ("hole", "board", "draw"),
    [
        ("AhKh", "2h7hQc", holdings.FLUSH_DRAW),
        ("9c8d", "7h6s2c", holdings.OPEN_ENDED),
        ("9c8d", "7h5s2c", holdings.GUTSHOT),
        ("2c2d", "9h8h7h6h", holdings.NO_DRAW),
        ("AhKh", "2h7hQc3d4s", holdings.NO_DRAW),
    ],
)
def test_draws(hole, board, draw):
    assert draws(tuple(read_cards(board)))[holding_number(read_cards(hole))] == draw


def test_strength_is_the_share_of_holdings_beaten():
    assert strengths(())[holding_number(read_cards("AsAd"))] == 1 - 3 / 1326
    assert strengths(tuple(read_cards("AsKsQsJsTs")))[holding_number(read_cards("2c3d"))] == 0.5
