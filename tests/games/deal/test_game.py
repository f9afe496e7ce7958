"""Properties of whole games."""

from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.deal_games import play_random_games
from feltbench import check_game
from feltbench.core import Chance, IllegalMove
from feltbench.core.registry import load_game
from feltbench.games.deal.engine.cards import CARDS, COLOURS
from feltbench.games.deal.engine.judge import judge
from feltbench.games.deal.engine.legal_moves import all_plays, as_move
from feltbench.games.deal.engine.move_forms import FORMS
from feltbench.games.deal.engine.sets import properties, set_name
from feltbench.match.selfplay import play_bots
from tests.support.playthrough import assert_playthrough

GAME = load_game("deal", {"seats": 3, "max_turns": 60})
KINDS = ("play", "respond", "pay", "discard")
FIELDS = ("card", "cards", "set", "player", "take", "give", "double")


@cache
def positions(kind):
    return [state for state in _positions() if state.phase == kind]


@cache
def _positions():
    found = []
    for number in range(4):
        play_bots(GAME, f"positions:{number}", ["random"] * 3, lambda state, _: found.append(state.copy()))
    return found


def test_it_passes_the_conformance_check():
    check_game(load_game("deal"), matches=1)


@pytest.mark.slow
def test_it_passes_the_conformance_check_with_every_bot_and_option():
    options = {"seats": 5, "max_turns": 7, "max_moves": 1, "list_moves": True, "full_history": True}
    check_game(load_game("deal", options), matches=1)


def test_playthrough():
    assert_playthrough("deal", load_game("deal"), ["greedy", "house"])


def test_random_games_end_with_every_card_accounted_for():
    totals = play_random_games(16)
    assert totals["won"] + totals["drawn"] == 16
    assert totals["reshuffles"] > 0


def test_the_audit_notices_a_lost_card():
    state, _ = GAME.start("seed")
    state.deck = state.deck[1:]
    with pytest.raises(AssertionError, match="105 cards"):
        GAME.audit(state)


def fully_stated_moves(state):
    """Every way to fill in each action with the cards and sets in sight, legal or not."""
    player = state.players[state.active]

    def addresses(sets):
        return [f"{card}@{set_name(sets, at)}" for card, at in properties(sets)]

    def names(sets):
        return [*COLOURS, *(set_name(sets, at) for at in range(len(sets)))]

    own, homes = addresses(player.sets), names(player.sets)
    options = [
        *((action, {}) for action in FORMS),
        ("bank", {"card": player.hand}),
        ("lay", {"card": player.hand, "set": homes}),
        ("move", {"card": own, "set": homes}),
        ("house", {"set": homes}),
        ("hotel", {"set": homes}),
    ]
    rents = [card for card in player.hand if card.startswith("rent")]
    for number, other in enumerate(state.players, start=1):
        options += [
            ("rent", {"player": [number], "card": rents, "set": homes, "double": [0, 1, 2]}),
            ("debt_collector", {"player": [number]}),
            ("sly_deal", {"player": [number], "take": addresses(other.sets)}),
            ("forced_deal", {"player": [number], "take": addresses(other.sets), "give": own}),
            ("deal_breaker", {"player": [number], "set": names(other.sets)}),
        ]
    for action, fields in options:
        if action not in CARDS or action in player.hand:
            for values in product(*fields.values()):
                yield {"action": action, **dict(zip(fields, values, strict=True))}


def judged(state, move):
    return judge(state, GAME.read_move(state, move))


def test_the_judge_accepts_exactly_the_listed_moves():
    for state in Chance("sample").sample(positions("play"), 40):
        accepted = set()
        for move in fully_stated_moves(state):
            try:
                accepted.add(judged(state, move))
            except IllegalMove:
                continue
        assert accepted == set(all_plays(state))


def test_each_listed_move_is_read_back_as_itself():
    for state in positions("play")[::2]:
        for play in all_plays(state):
            assert judged(state, as_move(state, play)) == play


names = st.sampled_from([*CARDS, *COLOURS, "red_2", "red_0", "red@", "@red", "house@bank", "wild_any@green_9", "@@"])
scalars = names | st.integers(-2, 7) | st.none() | st.booleans() | st.floats() | st.text(max_size=8)
values = (
    scalars | st.lists(names, max_size=4) | st.lists(scalars, max_size=3) | st.dictionaries(names, scalars, max_size=1)
)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(number=st.integers(0, 10_000), fields=st.dictionaries(st.sampled_from(FIELDS), values, max_size=4), junk=values)
def test_no_bad_move_crashes_the_game_or_changes_it(kind, number, fields, junk):
    before = positions(kind)[number % len(positions(kind))]
    legal = [as_move(before, play) for play in {play.action: play for play in all_plays(before)}.values()]
    spoiled = [{**move, name: value} for move in legal for name, value in fields.items() if name in move]
    for move in [junk, {"action": junk}, *({**fields, "action": action} for action in FORMS), *spoiled]:
        state = before.copy()
        try:
            GAME.apply(state, move)
        except IllegalMove as error:
            assert state == before and error.reason.endswith(".") and error.kind != "illegal"
        else:
            GAME.audit(state)
