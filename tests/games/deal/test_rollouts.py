"""The compiled engine is a second copy of the rules. These tests hold it to the first, move by move."""

from collections import Counter

import numpy as np
import pytest

from feltbench.core import Chance
from feltbench.games.deal.bots.candidates import play_meant, standard
from feltbench.games.deal.bots.simple import greedy_policy, random_policy
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import CARDS, DECK, cash
from feltbench.games.deal.engine.legal_moves import all_plays, as_move, eligible
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.options import DealOptions

pytestmark = pytest.mark.slow

GAMES = 2000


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
    assert len(seen) == 20 and min(seen.values()) > 50, seen


def test_the_policy_makes_only_legal_moves():
    from feltbench.games.deal.grading.rollouts.worlds import Worlds

    kinds = Counter()
    for number in range(60):
        chance, state = Chance("policy", number), rules.new_game(DealOptions(seats=2 + number % 4), f"policy:{number}")
        rules.deal(state, rules.Log())
        while state.phase != "over":
            play = standard(state, Worlds(as_seen(state)).policy_move())
            assert play_meant(state, as_move(state, play)) == play
            assert state.phase in ("pay", "discard") or play in all_plays(state)
            kinds[state.phase] += 1
            rules.perform(state, play if chance.below(3) else random_policy(state, chance), rules.Log())
    assert len(kinds) == 4


def test_a_world_deals_each_unseen_card_fairly(engine):
    state = rules.new_game(DealOptions(seats=3), "fair")
    rules.deal(state, rules.Log())
    unseen = Counter(DECK) - Counter(state.players[0].hand)
    held = engine.hands_dealt(as_seen(state), seat=2, worlds=20_000)
    expected = np.array([unseen[card] for card in CARDS]) * held.sum() / unseen.total()
    assert held.sum() == 5 * 20_000
    assert np.all(np.abs(held - expected) <= 4 * np.sqrt(expected))
