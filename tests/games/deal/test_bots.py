"""The bots' strength, and plays that a sound player must find."""

import json

import pytest

from feltbench.core import Chance
from feltbench.core.game import bot_turn
from feltbench.core.registry import load_game
from feltbench.games.deal.bots.house import strength
from feltbench.games.deal.bots.house.search import House
from feltbench.match.selfplay import play_bots
from scripts import train_deal_house
from tests.games.deal.table import GREENS, TWO_SETS, Table, seat

GAME = load_game("deal")


def share(bot, rival, seeds):
    seatings = ([bot, rival], [rival, bot])
    payoffs = [play_bots(GAME, f"bots:{n}", seatings[own]).result.payoffs[own] for n in range(seeds) for own in (0, 1)]
    return sum(payoffs) / len(payoffs)


def let_play(table, bot):
    turn = bot_turn(table.game, table.state, table.decision, Chance("bot"))
    table.reply(json.dumps(table.game.bots[bot](turn)))


def test_greedy_beats_random():
    assert share("greedy", "random", 15) >= 0.85


@pytest.mark.slow
def test_the_house_beats_greedy():
    assert share("house", "greedy", 8) > 0.5


@pytest.mark.parametrize("bot", ["greedy", "house"])
def test_it_refuses_a_deal_breaker(bot):
    table = Table(seat("deal_breaker 1M"), seat("just_say_no 1M", sets=GREENS))
    table.play("deal_breaker")
    let_play(table, bot)
    assert table.sets(2) == GREENS


@pytest.mark.parametrize("bot", ["greedy", "house"])
def test_it_does_not_pay_with_the_card_that_it_needs(bot):
    table = Table(seat("birthday 1M"), seat("1M", "3M", f"{TWO_SETS}; pink: pink pink"))
    table.play("birthday")
    let_play(table, bot)
    assert table.bank(1) == "3M"


@pytest.mark.parametrize(
    ("own", "rival"),
    [
        (seat("red red red 10M pass_go debt_collector", sets=TWO_SETS), seat(bank="5M 5M")),
        (seat("sly_deal red 5M pass_go", sets=f"{TWO_SETS}; red: red"), seat(sets="yellow: wild_red_yellow")),
        (seat("deal_breaker brown utility 10M", sets="brown: brown; utility: utility"), seat(sets=GREENS)),
    ],
)
def test_the_house_finds_a_win_that_takes_several_moves(own, rival):
    table = Table(own, rival)
    while table.asked == (1, "play"):
        let_play(table, "house")
    assert table.state.winner == 0


def test_a_strength_is_the_weighted_sum_of_the_features_that_training_sees():
    states = []
    play_bots(GAME, "values", ["random", "greedy"], lambda state, _: states.append(state.copy()))
    found = [strength.features(state.players, 1, 2) for state in states]
    weights = {name: Chance(name).between(-99, 99) for features in found for name, _ in features}
    values = strength.Values({"next": weights, "waiting": {}})
    for state, features in zip(states, found, strict=True):
        assert values.strength(state.players, 1, 1, 2) == sum(weights[name] * amount for name, amount in features)


def test_training_learns_that_sets_win_and_gives_a_house_that_plays():
    weights = train_deal_house.train((20,))
    assert weights["waiting"]["properties"] > 0
    assert (
        House(strength.Values(weights)).decide(Table(seat("red", sets=f"{TWO_SETS}; red: red red")).state).card == "red"
    )
