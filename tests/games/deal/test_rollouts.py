"""The compiled engine is a second copy of the rules. These tests hold it to the first, move by move."""

from collections import Counter

import numpy as np
import pytest

from feltbench.core import Chance
from feltbench.games.deal.bots.candidates import play_meant, standard
from feltbench.games.deal.bots.simple import greedy_policy, random_policy
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import CARDS, COLOURS, DECK, PROPERTIES, cash
from feltbench.games.deal.engine.legal_moves import all_plays, as_move, eligible
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.engine.sets import with_property
from feltbench.games.deal.options import DealOptions
from tests.games.deal.table import Table, seat

pytestmark = pytest.mark.slow

GAMES = 600


@pytest.fixture(scope="module")
def engine():
    from tests.games.deal import engine

    return engine


def any_legal_play(state, chance):
    """Mostly sound, so that sets are built and games end; and unlike any bot, it may overpay."""
    if state.phase == "pay" and chance.below(4) == 0:
        cards = [held for held in eligible(state) if chance.below(3)]
        if cash(held.card for held in cards) >= state.debt:
            return standard(state, rules.Play("pay", cards=tuple(cards)))
    return standard(state, (greedy_policy if chance.below(2) else random_policy)(state, chance))


def test_the_same_legal_moves_and_next_state_on_every_move(engine, monkeypatch):
    seen = Counter()
    for number in range(GAMES):
        chance = Chance("differential", number)
        options = DealOptions(
            seats=(2, 2, 2, 3, 4, 5)[number % 6],
            max_turns=chance.choice((8, 20, 45)),
            max_moves=chance.choice((0, 2, 5)),
        )
        state = rules.new_game(options, f"differential:{number}")
        rules.deal(state, rules.Log())
        copy = engine.Copy(state)
        with monkeypatch.context() as patch:
            patch.setattr(rules, "Chance", lambda *labels, copy=copy: copy)
            while state.phase != "over":
                if state.phase in ("play", "respond"):
                    assert copy.legal_moves() == sorted(all_plays(state), key=repr)
                play = any_legal_play(state, chance)
                seen[play.action] += 1
                copy.perform(play)
                rules.perform(state, play, rules.Log())
                assert copy.contents() == engine.contents(state), (number, play)
        seen.update(["drawn" if state.winner is None else "won", *["reshuffled"] * state.reshuffles])
    assert len(seen) == 20 and min(seen.values()) > 15, seen


def test_the_policy_makes_only_legal_moves():
    from feltbench.games.deal.grading.search.turns import quick_game

    kinds = Counter()
    for number in range(40):
        chance, state = Chance("policy", number), rules.new_game(DealOptions(seats=2 + number % 4), f"policy:{number}")
        rules.deal(state, rules.Log())
        while play := next(quick_game(state), None):
            play = standard(state, play)
            assert play_meant(state, as_move(state, play)) == play
            assert state.phase in ("pay", "discard") or play in all_plays(state)
            kinds[state.phase] += 1
            rules.perform(state, play if chance.below(3) else random_policy(state, chance), rules.Log())
    assert len(kinds) == 4


def test_an_opening_hand_is_dealt_fairly(engine):
    state = rules.new_game(DealOptions(seats=3), "fair")
    rules.deal(state, rules.Log())
    unseen = Counter(DECK) - Counter(state.players[0].hand)
    held = engine.hands_dealt(as_seen(state), seat=2, worlds=20_000)[0].sum(axis=0)
    expected = np.array([unseen[card] for card in CARDS]) * held.sum() / unseen.total()
    assert held.sum() == 5 * 20_000
    assert np.all(np.abs(held - expected) <= 4 * np.sqrt(expected))


def test_a_later_hand_holds_what_players_keep_and_the_search_knows_its_odds(engine):
    table = Table(seat("1M"), seat("2M 2M 2M"))
    table.state.turn = 9
    hands, odds = engine.hands_dealt(as_seen(table.state), seat=1, worlds=20_000)
    refusals, passes = (hands[:, list(CARDS).index(card)] for card in ("just_say_no", "pass_go"))
    assert refusals.mean() > 2 * 3 * 3 / 105 > 2 * passes.mean()
    assert odds[1:3] == pytest.approx([np.mean(refusals >= 1), np.mean(refusals >= 2)], abs=0.012)


def steps_by_trying_everything(state):
    """Search breadth first through every lay and free move, with the readable rules."""
    level, seen = [state], set()
    for steps in range(state.plays_left + state.moves_left + 1):
        if any(rules.has_won(each.players[0]) for each in level):
            return steps
        onward = []
        for each in level:
            for play in (play for play in all_plays(each) if play.action in ("lay", "move")):
                after = each.copy()
                rules.act(after, play, rules.Log())
                sets = sorted((group.colour, sorted(group.cards)) for group in after.players[0].sets)
                if (key := repr(sets)) not in seen:
                    seen.add(key)
                    onward.append(after)
        level = onward
    return None


def test_a_win_by_laying_and_moving_is_found_exactly_when_there_is_one(engine):
    found = Counter()
    for number in range(150):
        chance, table = Chance("wins", number), Table(seat())
        colours = set(chance.sample(list(COLOURS), 3))
        fitting = [card for card in DECK if card in PROPERTIES and colours & set(CARDS[card].colours)]
        cards, player = chance.sample(fitting, min(len(fitting), 9)), table.state.players[0]
        held = chance.below(4)
        player.hand = tuple(cards[:held])
        for card in cards[held:]:
            fits = [colour for colour in CARDS[card].colours if colour in colours or card != "wild_any"]
            player.sets = with_property(player.sets, card, chance.choice(fits))
        table.state.plays_left, table.state.moves_left = chance.below(4), chance.below(3)
        steps = steps_by_trying_everything(table.state)
        assert engine.fewest_steps(table.state) == steps, player
        found[steps] += 1
    assert found[None] > 30 and min(found[steps] for steps in (1, 2, 3)) > 3, found
