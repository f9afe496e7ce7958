"""The deck, drawing, banking, laying, moving, building, discarding and winning."""

from collections import Counter

import pytest

from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.games.deal.engine.cards import CARDS, DECK, cash
from tests.games.deal.table import GREENS, TWO_SETS, Table, seat


def test_the_deck_is_the_published_one():
    kinds = Counter(CARDS[card].kind for card in DECK)
    assert kinds == {"money": 20, "property": 28 + 11, "rent": 13, "action": 34}
    worth = {kind: cash(card for card in DECK if CARDS[card].kind == kind) for kind in kinds}
    assert worth == {"money": 57, "property": 67 + 25, "rent": 19, "action": 84}


@pytest.mark.parametrize("seats", [2, 5])
def test_each_player_is_dealt_five_and_the_first_draws_two(seats):
    state, _ = load_game("deal", {"seats": seats}).start("seed")
    assert [len(player.hand) for player in state.players] == [7] + [5] * (seats - 1)


@pytest.mark.parametrize("options", [{"seats": 1}, {"seats": 6}, {"max_turns": 0}, {"max_moves": -1}])
def test_options_out_of_range_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        load_game("deal", options)


@pytest.mark.parametrize(("hand", "drawn"), [("", 5), ("2M", 2)])
def test_a_turn_starts_with_two_cards_or_five_for_an_empty_hand(hand, drawn):
    table = Table(seat("1M"), seat(hand))
    table.play("end_turn")
    assert table.facts("draw") == [{"seat": 1, "count": drawn}]


def test_three_plays_each_have_a_prompt_and_end_the_turn():
    table = Table(seat("1M 2M 3M 4M"))
    for card in ("1M", "2M", "3M"):
        assert table.asked == (1, "play")
        table.play("bank", card=card)
    assert (table.asked, table.bank(1)) == ((2, "play"), "1M 2M 3M")


def test_the_default_move_skips_the_turn():
    table = Table(seat("1M red"))
    table.fall_back()
    assert (table.asked, table.hand(1)) == ((2, "play"), "1M red")


def test_pass_go_draws_two():
    table = Table(seat("pass_go"), deck="red 5M 1M")
    table.play("pass_go")
    assert (table.hand(1), table.state.plays_left, table.state.discards[-1]) == ("red 5M", 2, "pass_go")


def test_an_empty_draw_pile_is_refilled_from_the_discards_by_the_seed():
    def after(seed):
        table = Table(seat("1M"), deck="10M")
        table.state.seed = seed
        table.play("end_turn")
        assert [event.kind for event in table.events] == ["turn", "draw", "drawn", "reshuffle", "draw", "drawn"]
        assert table.hand(2).startswith("1M 10M ") and not table.state.discards
        return table.state.deck

    assert after("a") == after("a") != after("b")


def test_nothing_is_drawn_when_both_piles_are_empty():
    table = Table(seat("pass_go 1M"), deck="")
    table.state.players[1].hand += table.state.discards
    table.state.discards = ()
    table.play("pass_go")
    assert (table.hand(1), table.facts("draw"), table.asked) == ("1M", [], (1, "play"))


@pytest.mark.parametrize("card", ["red", "wild_pink_orange", "wild_any"])
def test_a_property_cannot_be_banked(card):
    Table(seat(f"{card} 1M")).refuses("property_banked", "bank", card=card)
    Table(seat(card)).refuses("property_banked", "bank", card=card)


def test_a_banked_action_is_only_money():
    table = Table(seat("debt_collector rent_any just_say_no"), seat("birthday"))
    table.play("bank", card="debt_collector")
    table.refuses("card_not_in_hand", "debt_collector")
    table.play("bank", card="rent_any")
    table.play("bank", card="just_say_no")
    table.play("birthday")
    assert table.asked == (1, "pay")
    table.play("pay", cards=["just_say_no"])
    assert table.bank(2) == "just_say_no"


def test_laying_needs_a_held_property_in_one_of_its_colours():
    table = Table(seat("1M wild_red_yellow pink"))
    table.refuses("card_not_in_hand", "lay", card="green")
    table.refuses("wrong_card_type", "lay", card="1M")
    table.refuses("unknown_card", "lay", card="Boardwalk")
    table.refuses("unknown_set", "lay", card="pink", set="purple")
    table.refuses("wrong_colour", "lay", card="wild_red_yellow", set="green")
    assert "red or yellow" in table.refuses("ambiguous", "lay", card="wild_red_yellow")
    table.play("lay", card="wild_red_yellow", set="yellow")
    table.play("lay", card="pink")
    assert table.sets(1) == "yellow: wild_red_yellow; pink: pink"


def test_a_surplus_card_starts_a_second_set():
    table = Table(seat("wild_light_blue_brown 1M", sets="brown: brown brown"))
    table.refuses("no_room", "lay", card="wild_light_blue_brown", set="brown_1")
    table.play("lay", card="wild_light_blue_brown", set="brown")
    assert table.sets(1) == "brown: brown brown; brown: wild_light_blue_brown"
    assert "Set brown_2, 1/2, rent 1M" in table.prompt


def test_any_colour_wilds_alone_are_no_set_and_earn_no_rent():
    table = Table(seat("rent_any house dark_blue", sets=f"{TWO_SETS}; dark_blue: wild_any wild_any"))
    table.refuses("no_rent", "rent", card="rent_any", set="dark_blue")
    table.refuses("set_not_complete", "house", set="dark_blue")
    table.play("bank", card="house")
    assert table.state.winner is None
    table.play("lay", card="dark_blue")
    assert table.sets(1).endswith("dark_blue: wild_any dark_blue; dark_blue: wild_any")
    assert table.state.winner == 0


def test_moves_are_free_and_limited():
    table = Table(seat("1M", sets="red: wild_red_yellow"))
    for colour in ("yellow", "red", "yellow", "red", "yellow"):
        table.play("move", card="wild_red_yellow", set=colour)
    assert (table.sets(1), table.state.plays_left) == ("yellow: wild_red_yellow", 3)
    table.refuses("no_moves_left", "move", card="wild_red_yellow", set="red")
    Table(seat("1M", sets="red: wild_red_yellow"), max_moves=0).refuses("no_moves_left", "move", card="wild_red_yellow")


def test_a_move_must_change_something():
    table = Table(seat("1M", sets="red: red wild_red_yellow"))
    table.refuses("no_room", "move", card="wild_red_yellow", set="red")
    table.refuses("wrong_colour", "move", card="red", set="yellow")
    table.refuses("card_not_on_table", "move", card="wild_any", set="red")
    table.play("move", card="wild_red_yellow")
    assert table.sets(1) == "red: red; yellow: wild_red_yellow"


def test_a_wild_may_be_moved_after_the_last_play():
    table = Table(seat("1M 2M dark_blue 3M", sets=f"{TWO_SETS}; green: wild_dark_blue_green"))
    table.play("bank", card="1M")
    table.play("bank", card="2M")
    table.play("lay", card="dark_blue")
    assert table.decision.actions == ("move", "end_turn")
    table.refuses("no_plays_left", "bank", card="3M")
    table.play("move", card="wild_dark_blue_green", set="dark_blue")
    assert table.game.result(table.state).payoffs == (1, 0)


def test_wilds_move_only_on_ones_own_turn():
    table = Table(seat("birthday"), seat("just_say_no", "1M 5M", "red: wild_red_yellow"))
    table.play("birthday")
    table.refuses("action_not_open", "move", card="wild_red_yellow", set="yellow")
    table.play("accept")
    table.refuses("action_not_open", "move", card="wild_red_yellow", set="yellow")


def test_two_sets_of_a_colour_can_be_regrouped():
    table = Table(seat("1M", sets="red: red red; red: red"))
    assert "red@red_1 or red@red_2" in table.refuses("ambiguous", "move", card="red", set="red")
    table.refuses("unknown_set", "move", card="red@red_2", set="red_3")
    table.play("move", card="red", set="red_1")
    assert table.sets(1) == "red: red red red"


def test_a_house_then_a_hotel_add_to_the_rent():
    table = Table(seat("house house hotel rent_any", sets=f"{GREENS}; red: red; utility: utility utility"))
    assert "needs a house" in table.refuses("cannot_build", "hotel", set="green")
    table.refuses("cannot_build", "house", set="utility")
    table.refuses("set_not_complete", "house", set="red")
    table.refuses("colour_not_owned", "house", set="pink")
    table.play("house")
    assert "Set green, 3/3 complete, rent 10M" in table.prompt
    assert "has a house already" in table.refuses("cannot_build", "house", set="green")
    table.play("hotel", set="green")
    table.play("rent", set="green")
    assert table.facts("action")[0]["debt"] == 14


def test_railroads_take_no_building():
    Table(seat("house", sets="railroad: railroad railroad railroad railroad")).refuses("cannot_build", "house")


def test_buildings_of_a_broken_set_go_to_the_bank_and_earn_no_more():
    table = Table(seat("rent_any", sets="green: green green wild_any house hotel"))
    table.play("move", card="wild_any", set="red")
    assert (table.bank(1), table.sets(1)) == ("house hotel", "green: green green; red: wild_any")
    table.play("move", card="wild_any", set="green")
    table.play("rent", card="rent_any")
    assert table.facts("action")[0]["debt"] == 7


def test_a_hand_is_discarded_down_to_seven():
    table = Table(seat("5M 1M 1M red green 10M pass_go 3M 4M"))
    table.play("end_turn")
    assert table.asked == (1, "discard")
    table.refuses("wrong_discard_count", "discard", cards=["1M"])
    table.refuses("wrong_discard_count", "discard", cards=["1M", "1M", "red"])
    table.refuses("card_not_in_hand", "discard", cards=["red", "red"])
    table.refuses("action_not_open", "bank", card="1M")
    assert table.game.default_move(table.state) == {"action": "discard", "cards": ["1M", "1M"]}
    table.play("discard", cards=["10M", "red"])
    assert (table.asked, table.state.discards) == ((2, "play"), ("10M", "red"))


def test_three_sets_of_different_colours_win_at_once():
    table = Table(seat("green 1M", sets=f"{TWO_SETS}; green: green green"))
    table.play("lay", card="green")
    assert table.decision is None
    assert table.facts("win") == [{"seat": 0, "colours": ["brown", "utility", "green"]}]
    table.refuses("match_over", "end_turn")


def test_two_sets_of_one_colour_count_once():
    table = Table(seat("wild_any 1M", sets=f"{TWO_SETS}; brown: wild_light_blue_brown"))
    table.play("lay", card="wild_any", set="brown")
    assert table.asked == (1, "play")


@pytest.mark.parametrize("robbed", [False, True])
def test_a_set_completed_on_anothers_turn_waits(robbed):
    rival = seat("1M", sets=f"{TWO_SETS}; green: green green; pink: pink")
    table = Table(seat("forced_deal deal_breaker", sets="green: green"), rival)
    table.play("forced_deal", give="green", take="pink")
    assert table.asked == (1, "play")
    table.play("deal_breaker", set="green") if robbed else table.play("end_turn")
    assert table.state.winner == (None if robbed else 1)
    assert bool(table.facts("draw")) == robbed


def test_a_game_is_drawn_after_max_turns():
    table = Table(seat("1M"), seat("1M"), seat("1M"), max_turns=2)
    table.play("end_turn")
    table.play("end_turn")
    result = table.game.result(table.state)
    assert (table.decision, result.payoffs, result.data) == (None, (1 / 3,) * 3, {"winner": None, "turns": 2})


@pytest.mark.parametrize(
    ("reply", "sets"),
    [
        ('{"action": "Lay", "card": "Light Blue"}', "light_blue: light_blue"),
        ("{'action': 'play property', 'card': 'LIGHT-BLUE', 'set': null,}", "light_blue: light_blue"),
        ('{"action": "lay", "card": "Yellow/Red Wild", "color": "Red"}', "red: wild_red_yellow"),
        ('{"action": "lay", "card": "wild any", "set": "Dark Blue 1"}', "dark_blue: wild_any"),
    ],
)
def test_names_are_read_forgivingly(reply, sets):
    table = Table(seat("light_blue wild_red_yellow wild_any"))
    table.reply(reply)
    assert table.sets(1) == sets


@pytest.mark.parametrize("name", ["1.0M", "10", "blue", "wild", ""])
def test_a_doubtful_name_is_not_guessed(name):
    Table(seat("1M 10M dark_blue wild_any")).refuses("unknown_card", "bank", card=name)
