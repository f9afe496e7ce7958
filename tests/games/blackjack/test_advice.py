import csv
from pathlib import Path

import pytest

from feltbench import Advice, InputError, advise, advise_shoe

SHOES = list(csv.DictReader((Path(__file__).parents[2] / "data" / "blackjack_shoes.csv").read_text().splitlines()))


def advice(hand, upcard, **options):
    return advise(hand, upcard, options=options)


def test_the_legal_actions_are_valued_best_first():
    found = advice("8 8", "K")
    assert found.best == "split"
    assert list(found.values) == ["split", "surrender", "hit", "stand", "double"]
    assert found.values["hit"] == pytest.approx(-0.535361038, abs=1e-8)
    assert set(advice("10 4 2", "K").values) == {"hit", "stand"}
    assert advice("10 6", "K", surrender=False).best == "hit"


def test_21_only_stands():
    assert advice("A K", "5", blackjack_pays="6:5") == Advice({"stand": 1.2}, "stand")
    assert list(advice("7 7 7", "5").values) == ["stand"]


@pytest.mark.parametrize("hand", ["T,6", "K♠ 6♦", "ks 6h", "Qs6d", " 6, J ", "10-6", "T6", "king 6", "['10♣', '6♥️']"])
def test_cards_may_be_typed_many_ways(hand):
    assert advice(hand, "as") == advice("10 6", "1") == advice("10 6", "Ace")


@pytest.mark.parametrize(
    ("hand", "upcard", "problem"),
    [
        ("10 6 K", "5", "totals 26. It is bust"),
        ("10", "5", "two cards or more"),
        ("", "5", "two cards or more"),
        ("16", "5", "not a total"),
        ("10 x", "5", "Cannot read the hand"),
        ("10 -6", "5", "Cannot read the hand"),
        ("10 6", "0", "Cannot read the upcard"),
        ("10 6", "5 5", "one card"),
        ("10 6", "", "one card"),
        ("A A A A", "A", "A 5 times"),
        ("K♠ 2", "ks", "K♠ 2 times"),
        ("A " * 300, "5", "over the limit"),
    ],
)
def test_impossible_positions_are_refused(hand, upcard, problem):
    with pytest.raises(InputError, match=problem):
        advice(hand, upcard, decks=1)


@pytest.mark.parametrize(
    "row", [SHOES[2], *(pytest.param(row, marks=pytest.mark.slow) for row in SHOES[:2] + SHOES[3:])]
)
def test_the_edge_of_a_shoe_is_the_known_one(row):
    edge = advise_shoe(",".join(list(row.values())[:10]), options={"hit_soft_17": row["hit_soft_17"]})
    assert edge == pytest.approx(float(row["edge_percent"]), abs=1e-4)


def test_a_shoe_in_which_the_dealer_can_be_sure_of_a_natural_has_an_edge():
    # With one ace among 11 cards, the player and the dealer each get the natural 2 times in 11.
    # Split tens catch the ace another 2 times in 11, and all else ties.
    assert advise_shoe([1, 0, 0, 0, 0, 0, 0, 0, 0, 10]) == pytest.approx(100 * (1.5 - 1 + 1) * 2 / 11)
    assert advise_shoe("[0 0 0 0 0 0 0 0 0 9]") == 0


@pytest.mark.parametrize(
    ("shoe", "problem"),
    [
        ("4,4,4,4,4,4,4,4,16", "has 9"),
        ("4,4,4,4,4,4,4,4,4,4,4,4,4", "has 13"),
        ("4,4,,4,4,4,4,4,4,16", "is not a number"),
        ("4,4,4,4,4,4,4,4,4.5,16", "not a whole number"),
        ("4,4,4,4,4,4,4,4,-1,16", "cannot be -1"),
        ("0,0,0,0,0,0,0,0,0,0", "could run out"),
        ("1,1,1,1,1,1,1,1,1,4", "add up to 85 points"),
        ("4,4,4,4,4,4,4,4,4,1e9", "limit is 5,200"),
        (52, "ten counts"),
    ],
)
def test_impossible_shoes_are_refused(shoe, problem):
    with pytest.raises(InputError, match=problem):
        advise_shoe(shoe)


def test_a_hand_is_valued_in_the_shoe_that_dealt_it():
    # Only tens are unseen, so the dealer busts, and so does a hit.
    found = advise("10 2", "6", shoe="0,1,0,0,0,1,0,0,0,12")
    assert found.values == pytest.approx({"stand": 1, "surrender": -0.5, "hit": -1, "double": -2})
    with pytest.raises(InputError, match="have 3 1 time, but the shoe has 0"):
        advise("10 3", "6", shoe="0,1,0,0,0,1,0,0,0,12")
    with pytest.raises(InputError, match="gives the dealer a blackjack"):
        advise("10 10", "A", shoe="1,0,0,0,0,0,0,0,0,12")
