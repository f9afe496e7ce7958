from itertools import combinations

import numpy as np
import pytest

from feltbench import advise_push_fold
from feltbench.games.holdem.engine.holdings import SINGLES, STARTING_HAND, holding_number, one_set
from feltbench.games.holdem.solver.push_fold import matchups, solve_push_fold
from tests.support.cli import feltbench


def test_ten_big_blinds():
    pushing = feltbench("advise", "holdem", "--push-fold", "--stack", 10, "--json").json
    assert round(pushing["frequencies"]["all_in"], 3) == 0.583
    assert round(pushing["value"], 3) == -0.045
    assert round(advise_push_fold(10, after="all_in").frequencies["call"], 3) == 0.374


@pytest.mark.parametrize(
    ("hand", "after", "plays", "folds"),
    [("T3s", "", 7.7, 7.8), ("63s", "", 5.1, 5.0), ("6h3h", "", 7.1, 7.2), ("Q2o", "all_in", 5.6, 5.7)],
)
def test_the_thresholds_that_holdem_resources_publishes(hand, after, plays, folds):
    assert advise_push_fold(plays, hand=hand, after=after).mix["fold"] < 0.5
    assert advise_push_fold(folds, hand=hand, after=after).mix["fold"] > 0.5


@pytest.mark.parametrize(("stack", "ante"), [(0.3, 0), (1, 0.2), (1.1, 0.25), (7.3, 0.125), (20, 1), (1000, 0)])
def test_neither_player_can_do_better(stack, ante):
    solution = solve_push_fold(stack, ante)
    for rates, gains in ((solution.pushes, solution.push_gains), (solution.calls, solution.call_gains)):
        assert (np.maximum(gains, 0) - rates * gains).max() < 1e-6


def test_an_ante_is_dead_money_that_widens_both_ranges():
    plain, with_ante = solve_push_fold(10), solve_push_fold(10, 0.25)
    assert with_ante.pushes.sum() > plain.pushes.sum() and with_ante.calls.sum() > plain.calls.sum()
    assert solve_push_fold(0.5).value == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
def test_a_shipped_matchup_against_every_board_dealt_out():
    # By symmetry, one ace-king of one suit meets the queens that share its suit as often as those that do not.
    boards = np.array(list(combinations(range(48), 5)), np.int8).T
    edges = []
    for queens in (["Q♠", "Q♥"], ["Q♦", "Q♥"]):
        hands = one_set(["A♠", "K♠"]), one_set(queens)
        deck = np.flatnonzero(SINGLES.apart_from(hands[0].join(hands[1])))
        dealt = SINGLES.pick(deck[boards[0]])
        for places in boards[1:]:
            dealt = dealt.join(SINGLES.pick(deck[places]))
        edges.append(np.sign(dealt.join(hands[0]).values().astype(int) - dealt.join(hands[1]).values()).mean())
    first, second = (STARTING_HAND[holding_number(cards)] for cards in (["A♠", "K♠"], queens))
    assert matchups()[1][first, second] == pytest.approx(np.mean(edges), abs=1e-12)
