import pytest

from feltbench.formats.hands.notation import read_cards
from feltbench.games.holdem.engine.ledger import Ledger
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.grading.style import tally_style


def tallies_of(moves, stacks=(10_000,) * 3, fallbacks=False):
    """Seat 0 is the small blind, and the button is last. Each move is "f", "c", or a total to raise to."""
    seats, board = range(len(stacks)), read_cards("2c7d9hJsKd")
    hand, events = Hand.begin(
        Setup(1, [*seats], [*stacks], [0] * len(stacks), [50, 100, 0], 100, 100), {seat: ["??"] * 2 for seat in seats}
    )
    for move in moves.split():
        if not hand.waiting:
            events += hand.deal_board(board[len(hand.board) :][: hand.cards_due])
        events += hand.raise_to(int(move)) if move.isdigit() else hand.fold() if move == "f" else hand.check_or_call()
    tallies = [{} for _ in seats]
    tally_style(Ledger(events[0]), events, tallies, set(map(id, events)) if fallbacks else ())
    return tallies


def plays(tallies):
    """By seat, each chance that it had, and whether it took it."""
    return [
        {name.removesuffix("_chances"): own.get(name.removesuffix("_chances"), 0) for name in own if "chances" in name}
        for own in tallies
    ]


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("c c c", [{}, {}, {}]),
        ("300 900 f f", [{"three_bet_preflop": 1}, {}, {"fold_to_three_bet_preflop": 1}]),
        (
            "300 f c c 400 c c 900 f",
            [
                {"three_bet_preflop": 0},
                {"three_bet_preflop": 0, "fold_to_cbet_flop": 0, "check_raise_flop": 0}
                | {"fold_to_cbet_turn": 1, "check_raise_turn": 0},
                {"cbet_flop": 1, "cbet_turn": 1},
            ],
        ),
        # The raiser checks back the flop, so its bet on the turn continues nothing.
        (
            "c 300 f c c c 200 f",
            [{"cbet_flop": 0}, {"three_bet_preflop": 0}, {"three_bet_preflop": 0}],
        ),
        (
            "300 c c c c 400 1200 f f",
            [
                {"three_bet_preflop": 0, "fold_to_cbet_flop": 0, "check_raise_flop": 1},
                {"three_bet_preflop": 0, "three_bet_flop": 0, "check_raise_flop": 0},
                {"cbet_flop": 1, "three_bet_flop": 0, "fold_to_check_raise_flop": 1},
            ],
        ),
        # A bet into the raiser leaves it no continuation bet to make.
        ("300 f c 200 f", [{"three_bet_preflop": 0}, {"three_bet_preflop": 0}, {}]),
    ],
)
def test_each_play_is_counted_over_the_chances_to_make_it(moves, expected):
    assert plays(tallies_of(moves)) == expected


def test_a_player_who_cannot_raise_has_no_chance_to_3_bet():
    assert plays(tallies_of("2000 f f", (10_000, 1500, 10_000))) == [{"three_bet_preflop": 0}, {}, {}]


def test_a_bluff_breaks_even_at_its_risk_over_risk_and_pot():
    _, blind, _ = tallies_of("f 300 c 600 f")
    assert (blind["break_even_preflop"], blind["break_even_flop"]) == (0.625, 0.5)
    assert (blind["bets_faced_preflop"], blind.get("folds_preflop"), blind["folds_flop"]) == (1, None, 1)
    # Only the 200 that can be called is at risk, and a bet into two players is no one's to stop alone.
    assert tallies_of("f 300 c 9000 f", (10_000, 500, 10_000))[1]["break_even_flop"] == 0.25
    assert not any("bets_faced_preflop" in own for own in tallies_of("300 f f"))


def test_a_fallback_shows_no_habit():
    assert tallies_of("f 300 f", fallbacks=True)[1] == {"hands": 1}
