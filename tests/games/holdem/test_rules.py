import pytest

from benchmarks import holdem_pokerkit
from feltbench.core import IllegalMove
from feltbench.formats.hands.notation import read_cards
from tests.games.holdem.hands import begin, check_down, play


@pytest.mark.parametrize(
    ("board", "holes", "stacks"),
    [
        ("5c6d7h8s9c", "AhAd 2c3d", [1000, 1000]),
        ("3h4s5c9dJh", "Ac2d KcKd", [1100, 900]),
        ("QdJd9dKc6d", "Qc7d 5dAh", [1100, 900]),
    ],
    ids=["the board plays", "the wheel", "the fifth card of a flush"],
)
def test_showdowns(board, holes, stacks):
    assert check_down(begin([1000, 1000], holes=holes), board) == stacks


def test_a_short_all_in_does_not_reopen_the_betting():
    hand = play(begin([19, 200, 16, 200], (1, 2)), 16, "c", 19, "c")
    assert (hand.waiting, hand.to_call(), hand.raise_bounds()) == ([3], 3, None)
    with pytest.raises(IllegalMove, match="does not reopen"):
        hand.raise_to(100)


def test_a_limper_may_not_raise_a_short_all_in():
    hand = play(begin([5000, 5000, 5000, 150]), "c", 150, "f")
    assert hand.raise_bounds() == (250, 5000)
    assert play(hand, "c").waiting == [2]
    assert hand.raise_bounds() is None


@pytest.mark.parametrize(("second", "bounds"), [(499, None), (500, (700, 5000))])
def test_short_all_ins_reopen_the_betting_when_they_add_up_to_a_full_raise(second, bounds):
    hand = play(begin([5000, 5000, 5000, 400, second]), 300, 400, second, "f", "c")
    assert (hand.waiting, hand.raise_bounds()) == ([2], bounds)


def test_the_minimum_raise_does_not_shrink_to_the_raisers_stack():
    hand = play(begin([1000, 1000, 1000, 200], (10, 20)), 100, 180)
    assert hand.raise_bounds() == (260, 1000)


def test_a_short_big_blind_does_not_lower_the_call():
    assert begin([1000, 11, 1000], (10, 20)).to_call() == 20


def test_with_no_one_behind_a_short_big_blind_is_called_for_what_it_is():
    assert begin([11, 1000], (10, 20)).to_call() == 1
    assert begin([7, 1000], (10, 20)).stacks == [0, 993]


def test_side_pots():
    hand = play(begin([100, 300, 300], (10, 20), "AhAd KhQc KdQs"), 300)
    assert check_down(hand, "2c7d9sJh3c") == [300, 200, 200]


def test_odd_chips_go_one_each_from_the_left_of_the_button():
    hand = play(
        begin([9] * 5, (1, 2), "2c3d 2d3h 2h3s 4c5d 4d5h", antes=[0, 0, 0, 2, 3], dead_antes=True), "c", "f", "f"
    )
    assert check_down(hand, "AsKsQsJsTs")[:3] == [7 + 4, 7 + 4, 7 + 3]


def test_a_blind_counts_toward_the_call_and_a_check_costs_nothing():
    hand = play(begin([1000] * 3), "c")
    assert hand.to_call() == 50
    assert play(hand, "c").waiting == [1], "the big blind has its option"
    assert hand.raise_bounds() == (200, 1000)
    assert play(hand, "c").stacks == [900] * 3


def test_heads_up_the_button_posts_the_small_blind_and_acts_first_only_before_the_flop():
    hand = begin([1000, 1000])
    assert (hand.bets, hand.waiting) == ([100, 50], [1, 0])
    play(hand, "c", "c").deal_board(read_cards("2c7d9s"))
    assert hand.waiting == [0, 1]


def test_uncalled_chips_go_back():
    assert play(begin([400, 1000, 1000]), 1000, "c", "f").stacks == [0, 900, 600]


def test_min_bet_is_the_least_raise():
    assert begin([5000, 5000], min_bet=500).raise_bounds() == (600, 5000)


@pytest.mark.parametrize(("dead", "won"), [(False, 12), (True, 24)])
def test_a_short_ante_wins_only_its_share_unless_antes_are_dead(dead, won):
    hand = begin([1000, 1000, 4], holes="KhKd QhQd AhAd", antes=[10] * 3, dead_antes=dead)
    assert check_down(hand, "2c7d9sJh3c")[2] == won


def test_a_straddler_acts_last():
    hand = begin([1000] * 4, (10, 20, 40))
    assert (hand.waiting, hand.to_call()) == ([3, 0, 1, 2], 40)


def test_random_hands_agree_with_pokerkit():
    outcomes = holdem_pokerkit.compare(200)
    assert not [outcome for outcome in outcomes if outcome.startswith("DISAGREED")]
    assert outcomes[holdem_pokerkit.AGREED] > 0.85 * outcomes["dealt"]
