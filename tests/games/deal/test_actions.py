"""Rent, debts, thefts, paying and Just Say No."""

import pytest

from tests.games.deal.table import GREENS, TWO_SETS, Table, seat

RENTS = {
    "brown": [1, 2],
    "light_blue": [1, 2, 3],
    "pink": [1, 2, 4],
    "orange": [1, 3, 5],
    "red": [2, 3, 6],
    "yellow": [2, 4, 6],
    "green": [2, 4, 7],
    "dark_blue": [3, 8],
    "railroad": [1, 2, 3, 4],
    "utility": [1, 2],
}
ATTACKS = {
    "rent": {"card": "rent_any", "double": 1},
    "birthday": {},
    "debt_collector": {},
    "sly_deal": {"take": "pink"},
    "forced_deal": {"take": "pink", "give": "red"},
    "deal_breaker": {},
}


def attacked(action, attacker="", defender="just_say_no"):
    hand = f"{'rent_any double_rent' if action == 'rent' else action} 2M {attacker}"
    table = Table(seat(hand, sets="red: red"), seat(defender, "1M 5M", f"pink: pink; {GREENS}"))
    table.play(action, **ATTACKS[action])
    return table


def owing(debt_card, bank="", sets="", hand="2M"):
    table = Table(seat(f"{debt_card} 2M"), seat(hand, bank, sets))
    table.play(debt_card)
    return table


@pytest.mark.parametrize("colour", RENTS)
def test_rent_follows_the_size_of_the_set(colour):
    for size, rent in enumerate(RENTS[colour], start=1):
        table = Table(seat("rent_any", sets=f"{colour}: {f'{colour} ' * size}"))
        assert f"rent {rent}M" in table.prompt
        table.play("rent", card="rent_any", set=colour)
        assert table.facts("pay")[0]["debt"] == rent


@pytest.mark.parametrize(
    ("move", "banks"),
    [
        ({"action": "rent", "card": "rent_red_yellow"}, ["3M 4M", "", ""]),
        ({"action": "rent", "card": "rent_any", "player": 3}, ["4M", "3M", ""]),
        ({"action": "birthday"}, ["3M 4M", "", ""]),
        ({"action": "debt_collector", "player": "Player 2"}, ["3M", "", "4M"]),
    ],
)
def test_who_is_charged(move, banks):
    hand = "rent_red_yellow rent_any birthday debt_collector"
    table = Table(seat(hand, sets="red: red"), seat(bank="3M"), seat(bank="4M"))
    table.play(**move)
    assert [table.bank(number) for number in (1, 2, 3)] == banks
    assert {paid["debt"] for paid in table.facts("pay")} == {5 if move["action"] == "debt_collector" else 2}


def test_a_target_must_be_one_opponent():
    table = Table(seat("debt_collector"), seat(), seat())
    assert "2 or 3" in table.refuses("ambiguous", "debt_collector")
    for number in (0, 1, 4):
        table.refuses("bad_target", "debt_collector", player=number)
    table.refuses("malformed", "debt_collector", player="everyone")


def test_rent_needs_a_set_that_the_card_shows():
    table = Table(seat("rent_red_yellow rent_pink_orange 1M", sets="red: red; yellow: yellow; green: green"))
    table.refuses("colour_not_owned", "rent", card="rent_pink_orange", set="pink")
    table.refuses("colour_not_owned", "rent", card="rent_pink_orange")
    table.refuses("wrong_colour", "rent", card="rent_red_yellow", set="green")
    table.refuses("card_not_in_hand", "rent", card="rent_any", set="green")
    table.refuses("wrong_card_type", "rent", card="1M", set="green")
    table.refuses("ambiguous", "rent", card="rent_red_yellow")
    Table(seat("rent_any")).refuses("colour_not_owned", "rent", card="rent_any", set="red", player=2)


@pytest.mark.parametrize(("name", "debt"), [("red", 6), ("red_1", 2), ("red_2", 6)])
def test_rent_is_for_one_set_of_a_colour(name, debt):
    table = Table(seat("rent_red_yellow", sets="red: wild_red_yellow; red: red red red"))
    table.play("rent", set=name)
    assert table.facts("action")[0]["debt"] == debt


@pytest.mark.parametrize(("double", "debt", "hand"), [(1, 4, "double_rent"), (2, 8, "")])
def test_each_doubling_takes_a_card_and_a_play(double, debt, hand):
    table = Table(seat("rent_any double_rent double_rent", sets="red: red"), seat(bank="10M 1M"))
    table.play("rent", card="rent_any", double=double)
    assert (table.state.debt, table.hand(1), table.state.plays_left) == (debt, hand, 2 - double)


def test_doubling_needs_a_rent_card_its_own_card_and_a_play():
    table = Table(seat("rent_any double_rent 1M 2M", sets="red: red"))
    table.refuses("double_without_rent", "Double the Rent")
    table.refuses("card_not_in_hand", "rent", double=2)
    table.refuses("malformed", "rent", double=4)
    table.play("bank", card="1M")
    table.play("bank", card="2M")
    table.refuses("no_plays_left", "rent", double=1)


def test_a_payment_must_cover_the_debt_and_gets_no_change():
    table = owing("debt_collector", "1M 10M", hand="5M")
    assert table.refuses("underpayment", "pay", cards=["1M"]) == "Those cards come to 1M, and you owe 5M."
    table.refuses("underpayment", "pay", cards=[])
    table.refuses("card_not_on_table", "pay", cards=["1M"] * 5)
    table.refuses("paid_from_hand", "pay", cards=["5M"])
    table.refuses("action_not_open", "end_turn")
    table.play("pay", cards=["10M"])
    assert (table.bank(1), table.bank(2)) == ("10M", "1M")


def test_paid_properties_go_to_sets_and_all_else_to_the_bank():
    table = owing("debt_collector", "5M pass_go", f"yellow: wild_red_yellow; {GREENS} house")
    table.play("pay", cards=["pass_go", "wild_red_yellow", "house"])
    assert (table.bank(1), table.sets(1)) == ("pass_go house", "yellow: wild_red_yellow")
    assert (table.bank(2), table.sets(2)) == ("5M", GREENS)


def test_an_any_colour_wild_cannot_pay():
    table = owing("birthday", "2M 3M", "red: wild_any")
    table.refuses("any_wild_paid", "pay", cards=["wild_any", "2M"])


@pytest.mark.parametrize(
    ("bank", "sets", "paid"),
    [
        ("", "", []),
        ("1M", "red: red wild_any", ["1M", "red"]),
        ("2M 3M", "", ["2M", "3M"]),
        ("3M 4M", "", ["3M", "4M"]),
        ("10M", "", ["10M"]),
    ],
)
def test_nobody_is_asked_to_pay_without_a_choice(bank, sets, paid):
    table = owing("debt_collector", bank, sets)
    assert (table.asked, table.facts("pay")[0]["cards"]) == ((1, "play"), paid)


@pytest.mark.parametrize(
    ("bank", "sets", "paid"),
    [
        ("10M 4M 3M 2M", "", ["2M", "3M"]),
        ("10M", "red: red; pink: pink", ["10M"]),
        ("1M 2M", "green: green; pink: pink", ["1M", "2M", "pink"]),
        ("1M 1M", "green: green", ["1M", "green"]),
    ],
)
def test_the_default_payment_is_the_least_with_the_bank_first(bank, sets, paid):
    table = owing("debt_collector", bank, sets)
    table.fall_back()
    assert table.facts("pay")[0]["cards"] == paid


@pytest.mark.parametrize(
    ("card", "bank", "sets"),
    [
        ("green", "house hotel", "green: green green"),
        ("house", "hotel", GREENS),
        ("hotel", "", f"{GREENS} house"),
    ],
)
def test_paying_from_a_built_set(card, bank, sets):
    table = owing("birthday", sets=f"{GREENS} house hotel")
    table.play("pay", cards=[card])
    assert (table.bank(2), table.sets(2)) == (bank, sets)


def test_copies_in_different_places_are_told_apart():
    sets = f"red: wild_red_yellow; yellow: wild_red_yellow; {GREENS} house"
    table = owing("debt_collector", "house", sets)
    table.refuses("ambiguous", "pay", cards=["wild_red_yellow", "house"])
    table.play("pay", cards=["wild_red_yellow @ Yellow", "house"])
    assert (table.bank(2), table.sets(2)) == ("", f"red: wild_red_yellow; {GREENS} house")
    table = owing("debt_collector", "house", sets)
    table.play("pay", cards=["wild_red_yellow", "wild_red_yellow@red", "house@green"])
    assert (table.bank(2), table.sets(2)) == ("house", GREENS)


def test_a_payment_that_wins_ends_the_game_before_others_are_asked():
    charger = seat("birthday", sets=f"{TWO_SETS}; green: green green")
    table = Table(charger, seat(sets="green: green"), seat("just_say_no", "1M 5M"))
    table.play("birthday")
    assert (table.decision, table.state.winner) == (None, 0)


def test_a_received_wild_keeps_its_colour_until_it_is_moved():
    table = Table(seat("sly_deal", sets="red: red red"), seat(sets="yellow: wild_red_yellow"))
    table.play("sly_deal", take="wild_red_yellow")
    assert (table.sets(1), table.sets(2)) == ("red: red red; yellow: wild_red_yellow", "")
    table.play("move", card="wild_red_yellow", set="red")
    assert table.sets(1) == "red: red red wild_red_yellow"


def test_sly_deal_and_forced_deal_never_touch_a_complete_set():
    table = Table(seat("sly_deal forced_deal", sets=f"{TWO_SETS}; red: red"), seat(sets=f"{GREENS}; pink: wild_any"))
    table.refuses("set_is_complete", "sly_deal", take="green")
    table.refuses("set_is_complete", "forced_deal", take="green", give="red")
    table.refuses("set_is_complete", "forced_deal", take="wild_any", give="brown")
    table.refuses("card_not_on_table", "sly_deal", take="red")
    table.play("forced_deal", take="wild_any", give="red")
    assert (table.sets(1), table.sets(2)) == (f"{TWO_SETS}; pink: wild_any", f"{GREENS}; red: red")


def test_a_surplus_card_beside_a_complete_set_can_be_taken():
    table = Table(seat("sly_deal"), seat(sets="brown: brown wild_any; brown: brown"))
    table.play("sly_deal", take="brown")
    assert table.sets(2) == "brown: brown wild_any"


def test_an_action_with_nothing_to_aim_at_says_so():
    table = Table(seat("sly_deal deal_breaker"), seat(sets="red: wild_any"), seat())
    assert "complete set" in table.refuses("action_not_open", "deal_breaker")
    table.refuses("set_not_complete", "deal_breaker", player=2, set="red")
    assert "outside a complete set" in Table(seat("sly_deal")).refuses("action_not_open", "sly_deal")


def test_deal_breaker_takes_the_buildings_and_leaves_the_takers_cards():
    table = Table(seat("deal_breaker", sets="green: wild_green_railroad"), seat(sets=f"{GREENS} house hotel; red: red"))
    table.refuses("set_not_complete", "deal_breaker", set="red")
    table.play("deal_breaker", player=2, set="green")
    assert (table.sets(1), table.sets(2)) == (f"green: wild_green_railroad; {GREENS} house hotel", "red: red")


@pytest.mark.parametrize("action", ATTACKS)
def test_just_say_no_cancels_any_action_whole(action):
    table = attacked(action)
    plays_left = table.state.plays_left
    assert (table.asked, table.decision.actions) == ((2, "respond"), ("just_say_no", "accept"))
    table.play("just_say_no")
    assert (table.asked, table.state.plays_left, table.hand(1), table.hand(2)) == ((1, "play"), plays_left, "2M", "")
    assert (table.sets(1), table.bank(2), table.sets(2)) == ("red: red", "1M 5M", f"pink: pink; {GREENS}")


@pytest.mark.parametrize("refusals", [0, 1, 2, 3])
def test_just_say_no_can_be_countered(refusals):
    table = attacked("sly_deal", attacker="just_say_no", defender="just_say_no just_say_no")
    for count in range(refusals):
        assert table.asked == (2 - count % 2, "respond")
        table.play("Just Say No")
    if refusals < 3:
        table.fall_back()
    assert ("pink" in table.sets(1), table.asked, table.state.plays_left) == (refusals % 2 == 0, (1, "play"), 2)


def test_just_say_no_protects_only_its_player():
    table = Table(seat("birthday 1M"), seat("just_say_no", "2M"), seat("just_say_no", "3M"), seat(bank="4M"))
    table.play("birthday")
    table.play("just_say_no")
    assert table.asked == (3, "respond")
    table.play("accept")
    assert [table.bank(number) for number in (1, 2, 3, 4)] == ["3M 4M", "2M", "", ""]


def test_just_say_no_can_be_banked_but_not_led():
    table = Table(seat("just_say_no 1M"))
    table.refuses("just_say_no_led", "just_say_no")
    table.play("bank", card="just_say_no")
    assert table.bank(1) == "just_say_no"


def seen_by(table, number):
    """All that a player has been shown once it is next asked to play."""
    while table.asked != (number, "play"):
        table.fall_back()
    return [event for event in table.events if event.visible_to(number - 1)], table.observation, table.prompt


@pytest.mark.parametrize("action", ATTACKS)
def test_holding_back_a_just_say_no_looks_like_having_none(action):
    holder, other = attacked(action), attacked(action, defender="4M")
    assert holder.asked == (2, "respond") and other.asked != (2, "respond")
    assert seen_by(holder, 1) == seen_by(other, 1)


def test_holding_back_a_counter_looks_like_having_none():
    holder, other = (attacked("sly_deal", attacker=card) for card in ("just_say_no", "4M"))
    holder.play("just_say_no")
    other.play("just_say_no")
    assert (holder.asked, other.asked) == ((1, "respond"), (1, "play"))
    assert seen_by(holder, 2) == seen_by(other, 2)
