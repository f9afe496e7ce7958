from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from feltbench.core import Chance
from feltbench.core.cards import DECK
from feltbench.core.game import bot_turn
from feltbench.formats.hands.notation import read_cards
from feltbench.games.holdem.engine.holdings import HOLDINGS, holding_number
from feltbench.games.holdem.house.abstraction import buckets, share_to_smaller
from feltbench.games.holdem.house.strategy import house, move_chances
from feltbench.match.selfplay import play_bots
from tests.games.holdem.hands import table

TABLES = [
    {},
    {"stack": 800},
    {"stack": 10**7},
    {"small_blind": 1, "big_blind": 1, "stack": 9},
    {"ante": 100, "min_raise": 500},
    {"format": "freezeout", "stack": 3000, "ante": 25},
]


def chances_after(game, moves, hole):
    """The house's chance of each action with these cards, after these raises and calls."""
    state, _ = game.start("seed")
    for total in moves:
        game.apply(state, {"action": "raise", "raise_amount": total} if total else {"action": "call"})
    moves, chances = move_chances(game.observe(state, game.pending(state).seat))
    actions = dict.fromkeys(("fold", "check", "call", "raise"), 0.0)
    for move, chance in zip(moves, chances[:, buckets(())[holding_number(read_cards(hole))]], strict=True):
        actions[move["action"]] += chance
    return actions


def test_the_house_sits_only_heads_up():
    assert "house" in table().bots
    assert "house" not in table(seats=3).bots


@pytest.mark.parametrize("options", TABLES, ids=str)
def test_every_move_that_the_house_might_make_is_legal(options):
    game = table(hands=6, **options)

    def check(state, decision):
        moves, chances = move_chances(game.observe(state, decision.seat))
        assert chances.min() >= 0 and chances.sum(axis=0) == pytest.approx(np.ones(169))
        for move in moves:
            assert game.apply(deepcopy(state), move)[0] == move

    for rival in ("random", "maniac"):
        assert np.isfinite(game.scoring.score(play_bots(game, "seed", ["house", rival], check)).seats[0].score)


@pytest.mark.parametrize("stack", [800, 3000, 10_000, 10**6])
def test_the_house_calls_an_all_in_with_aces_and_not_with_seven_deuce(stack):
    game = table(stack=stack)
    assert chances_after(game, [], "AsAd")["fold"] == 0
    assert chances_after(game, [stack], "AsAd")["call"] == 1
    assert chances_after(game, [stack], "7s2d")["fold"] == 1


def test_only_the_best_hands_raise_beyond_the_stakes_that_were_trained():
    game, war = table(stack=30_000), [3000, 9000]
    raising = [hole for hole in ("AsAd", "QsQd", "AsKs", "7s2d") if chances_after(game, war, hole)["raise"]]
    assert raising == ["AsAd"]


def test_sizes_between_the_trained_ones_are_a_pseudo_harmonic_mix():
    assert share_to_smaller(0.5, 0.75, 1) == pytest.approx(3 / 7)
    folds = [chances_after(table(), [total], "Ts6d")["fold"] for total in (200, 250, 300)]
    assert folds[0] < folds[2]
    assert folds[1] == pytest.approx(3 / 7 * folds[0] + 4 / 7 * folds[2])


def test_the_bot_moves_with_the_chances_that_scoring_assumes():
    game = table()
    state, _ = game.start("seed")
    turn = bot_turn(game, state, game.pending(state), Chance())
    moves, chances = move_chances(turn.observation)
    chances = chances[:, buckets(())]
    mixed = int(chances.max(axis=0).argmin())
    cards = [card for number, card in enumerate(DECK) if HOLDINGS.mask[mixed] >> number & 1]
    made = [house(replace(turn, observation={**turn.observation, "cards": cards})) for _ in range(600)]
    assert [made.count(move) / 600 for move in moves] == pytest.approx(chances[:, mixed], abs=0.07)
