from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.holdem_luck import duel
from feltbench.core import Chance, Event
from feltbench.core.cards import DECK
from feltbench.core.game import bot_turn
from feltbench.core.records import Step
from feltbench.formats.phh.notation import read_cards
from feltbench.games.holdem.engine.holdings import HOLDINGS, holding_number, one_set
from feltbench.games.holdem.grading.aivat import Reckoning
from feltbench.games.holdem.grading.luck import sampler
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


class Line:
    """A hand with the house in seat 0, and the chance that each holding would have played it so."""

    def __init__(self, seed):
        self.game = table(hands=1)
        self.state, self.events = self.game.start(seed)
        self.steps = []
        self.range = 1.0 * HOLDINGS.apart_from(one_set(self.state.hand.holes[1]))

    def house_moves(self):
        seen = self.game.observe(self.state, 0)
        moves, chances = move_chances(seen)
        for move, row in zip(moves, chances[:, buckets(tuple(seen["board"]))], strict=True):
            if (row * self.range).any():
                after = self.then(move)
                after.steps.append(Step(0, 0, "", (), seen, move, []))
                after.range *= row
                yield after

    def then(self, move):
        after = deepcopy(self, {id(self.game): self.game})
        after.events += self.game.apply(after.state, move)[1]
        return after

    def see_board(self):
        self.range *= HOLDINGS.apart_from(one_set(self.state.hand.board))
        return self

    def luck(self, events):
        return Reckoning(events, self.steps, 0, sampler("seed", 1)).luck


def lines_to_the_turn(seed):
    """The likeliest line of the house against a rival who calls, before each of its moves."""
    line = Line(seed)
    while len(line.state.hand.board) < 5 and (decision := line.game.pending(line.state)):
        if decision.seat == 0:
            yield line.see_board()
            line = max(line.house_moves(), key=lambda after: after.range.sum())
        else:
            line = line.then({"action": "call"})


@pytest.mark.parametrize("seed", "abc")
def test_the_term_of_a_house_move_averages_to_exactly_zero_in_every_feature(seed):
    for line in lines_to_the_turn(seed):
        terms = [
            (after.luck(after.events[: len(line.events) + 1]) - line.luck(line.events)) * after.range.sum()
            for after in line.house_moves()
        ]
        assert np.abs(terms).max() > 1
        assert np.abs(np.sum(terms, axis=0)).max() < 1e-6


@pytest.mark.parametrize("seed", "abc")
def test_the_term_of_a_card_averages_to_exactly_zero_in_every_feature(seed):
    line = list(lines_to_the_turn(seed))[-1]
    before, terms = line.luck(line.events), []
    for card in DECK:
        if (
            chance := line.range
            @ HOLDINGS.apart_from(one_set([card]))
            * (card not in line.state.hand.board + line.state.hand.holes[1])
        ):
            terms.append(chance * (line.luck([*line.events, Event("board", {"cards": [card]})]) - before))
    assert np.abs(terms).max() > 1
    assert np.abs(np.sum(terms, axis=0)).max() < 1e-5


def test_the_estimate_does_not_depend_on_the_cards_that_the_house_really_held():
    game = table(hands=3)
    record = play_bots(game, "seed", ["house", "station"])

    def hidden(events):
        return [
            replace(event, data={**event.data, "cards": ["??"] * 2})
            if event.kind in ("hole", "show") and event.data["seat"] == 0
            else event
            for event in events
        ]

    steps = [replace(step, events=hidden(step.events)) for step in record.steps]
    assert game.scoring.score(replace(record, opening=hidden(record.opening), steps=steps)) == game.scoring.score(
        record
    )


@pytest.mark.parametrize("rival", ["random", "maniac"])
def test_the_house_wins_and_aivat_keeps_the_mean_with_a_fifth_of_the_variance(rival):
    found = duel(table(hands=1), "house", rival, 100)
    assert found.low > 0
    assert abs(found.bias_z) < 3
    assert found.variance_cut > 5


@pytest.mark.parametrize("change", [{"imported": True}, {"rules_version": 0}])
def test_a_house_that_may_have_played_otherwise_gets_only_the_luck_of_the_cards(change):
    game = table(hands=5)
    record = play_bots(game, "seed", ["house", "loose"])
    strangers = tuple(replace(player, source="bot:other") for player in record.spec.players)
    plain = game.scoring.score(replace(record, spec=replace(record.spec, players=strangers)))
    assert (
        game.scoring.score(replace(record, spec=replace(record.spec, **change))) == plain != game.scoring.score(record)
    )
