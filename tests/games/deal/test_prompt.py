"""Requests, choices, narration and pictures."""

import pytest

from benchmarks import deal_requests
from feltbench.core.registry import load_game
from feltbench.games.deal.engine.cards import CARDS
from feltbench.games.deal.engine.legal_moves import all_plays
from feltbench.games.deal.engine.state import Player
from feltbench.games.deal.text.picture import face_of
from feltbench.match.selfplay import play_bots
from tests.games.deal.table import GREENS, Table, seat


def test_a_request_shows_everyones_table_and_only_ones_own_hand():
    rival = seat("deal_breaker 10M", "1M 1M house", f"{GREENS} house")
    table = Table(seat("sly_deal 2M 2M", "5M", "red: red wild_any"), rival)
    table.play("bank", card="2M")
    for line in [
        "Player 1 banks 2M",
        "Player 1 (you): 0 of 3 sets complete, 2 cards in hand",
        "  Set red, 2/3, rent 3M: red (3M), wild_any (0M)",
        "Player 2: 1 of 3 sets complete, 2 cards in hand",
        "  Bank 5M: 1M x2, house (3M)",
        "  Set green, 3/3 complete, rent 10M: green (4M) x3, house (3M)",
        "Your hand: 2M, sly_deal (3M)",
        "It is your turn. Plays left: 2. Free moves left: 5.",
        "Valid actions: bank, move, end_turn",
    ]:
        assert line in table.prompt.splitlines()
    assert "deal_breaker" not in table.prompt and "Legal moves" not in table.prompt


def test_list_moves_lists_the_legal_moves():
    own = seat("rent_any double_rent forced_deal wild_pink_orange", sets="red: red; brown: brown")
    table = Table(
        own, seat(sets="pink: pink; green: green"), seat(sets=GREENS.replace("green", "yellow")), list_moves=True
    )
    listed = table.prompt.partition("may be used):\n")[2].partition("\n\n")[0]
    assert [line.strip() for line in listed.splitlines()] == [
        "bank card=rent_any|double_rent|forced_deal",
        "lay card=wild_pink_orange set=pink|orange",
        "rent card=rent_any player=2|3 set=red|brown double=0|1",
        "forced_deal player=2 take=pink|green give=red|brown",
        "end_turn",
    ]


def test_a_response_names_what_is_at_stake():
    table = Table(
        seat("forced_deal just_say_no", sets="red: red"), seat("just_say_no just_say_no", sets="pink: wild_any")
    )
    table.play("forced_deal", take="wild_any", give="red")
    stakes = "Player 1 takes Player 2's wild_any@pink and gives red."
    assert f"Player 1 played forced_deal against you. If you accept, {stakes}" in table.prompt
    table.play("just_say_no")
    assert f"If you counter with just_say_no and that stands, {stakes}" in table.prompt
    table.play("just_say_no")
    assert "Player 1 countered your just_say_no" in table.prompt


def test_a_person_is_offered_every_legal_move_under_headings():
    game = load_game("deal", {"seats": 3, "max_turns": 30})

    def check(state, decision):
        if decision.kind == "play":
            choices = game.view.choices(game.observe(state, decision.seat), decision)
            assert len({choice.label for choice in choices}) == len(choices) == len(all_plays(state))
            assert [choice.label for choice in choices if not choice.group] == ["end turn"]

    play_bots(game, "choices", ["random"] * 3, check)


def test_a_person_picks_a_payment_from_items():
    table = Table(seat("birthday"), seat(bank="1M 1M 5M", sets="red: wild_red_yellow wild_any"))
    table.play("birthday")
    [choice] = table.game.view.choices(table.observation, table.decision)
    assert [label for _, label in choice.ask.items] == ["1M", "1M", "5M", "Red / yellow wild in red (3M)"]
    assert (choice.label, choice.ask.suggested) == ("pay at least 2M", (0, 1))
    assert (choice.ask.amounts, choice.ask.needed) == ((1, 1, 5, 3), 2)


def test_nothing_that_a_person_reads_is_in_code_or_calls_them_by_number():
    game, read, kinds = load_game("deal", {"seats": 3, "max_turns": 60}), [], set()

    def check(state, decision):
        asked = (game.observe(state, decision.seat), decision)
        choices = game.view.choices(*asked)
        texts = [game.view.question(*asked), *(f"{each.label} {each.brief} {each.group}" for each in choices)]
        texts += [label for each in choices if each.ask for _, label in each.ask.items]
        assert f"Player {decision.seat + 1}" not in " ".join(texts)
        read.extend(texts)
        kinds.add(decision.kind)

    for seed in "abc":
        record = play_bots(game, seed, ["random"] * 3, check)
        read += [game.view.commentary(event, ["Ann", "Bo", "Cy"]) for event in record.events()]
    read += [game.view.guide(), *(f"{face_of(card).text} {face_of(card).hint}" for card in CARDS)]
    assert kinds >= {"play", "pay", "respond"}
    assert [text for text in read if set(text) & set('_@{"')] == []
    assert all(face_of(name).hint for name, card in CARDS.items() if card.kind != "money")


def test_a_mid_game_request_is_small():
    requests = deal_requests.requests_of(load_game("deal"), "size", "greedy")
    assert len(requests[len(requests) // 2]) / deal_requests.CHARS_PER_TOKEN < deal_requests.TYPICAL_TOKENS


def test_no_request_passes_the_stated_bound():
    met = deal_requests.requests_of(load_game("deal", {"seats": 5, "list_moves": True}), "size", "random")
    built = [deal_requests.worst_request(owners) for owners in range(1, 6)]
    assert max(map(len, met)) < max(map(len, built)) < deal_requests.MOST_CHARS


@pytest.mark.parametrize("viewer", [None, 1])
def test_pictures_follow_the_game_and_hide_other_hands(viewer):
    game, states = load_game("deal", {"seats": 3}), []
    record = play_bots(game, "pictures", ["random"] * 3, lambda state, _: states.append(state.copy()))

    def visible(events):
        return [event for event in events if viewer is None or event.visible_to(viewer)]

    pictures, shown = list(game.view.draw(visible(record.events()))), len(visible(record.opening))
    assert any(state.reshuffles for state in states)
    for state, step in zip(states, record.steps, strict=True):
        middle, *areas = pictures[shown - 1].areas
        assert middle.piles[0].label == f"Draw pile ({len(state.deck)})"
        for area, player in zip(areas, state.players, strict=True):
            assert_shows(area, player, hidden=viewer not in (None, area.seat))
        shown += len(visible(step.events))
    assert pictures[-1].caption.startswith(("Won on turn", "Drawn after"))


def assert_shows(area, player: Player, hidden):
    hand, bank, *sets = area.piles
    assert [face.face_down for face in hand.faces] == [hidden] * len(player.hand)
    assert len(bank.faces) == len(player.bank)
    assert [pile.label.rpartition(" ")[2] for pile in sets] == [f"{group.rent}M" for group in player.sets]
    assert [len(pile.faces) for pile in sets] == [len(group.cards + group.buildings) for group in player.sets]
