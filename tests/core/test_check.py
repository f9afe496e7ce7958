"""check_game passes a sound game, and catches each kind of fault in a broken copy of it."""

import pytest
from feltbench_kuhn import Kuhn, KuhnOptions, KuhnView

from feltbench import CheckFailed
from feltbench.core import IllegalMove, check_game

OPTIONS = KuhnOptions(hands=4)


class Peeks(Kuhn):
    def observe(self, state, seat):
        return {**super().observe(state, seat), "theirs": state.cards[1 - seat]}


class ShowsTheSeed(Kuhn):
    def observe(self, state, seat):
        return {**super().observe(state, seat), "seed": state.seed}


class MintsChips(Kuhn):
    def transition(self, state, move):
        state.chips[0] += 1
        return super().transition(state, move)


class ChangesBeforeRefusing(Kuhn):
    def refusal(self, state, move):
        state.actions.append("oops")
        return IllegalMove("No.")


class HasAnIllegalDefault(Kuhn):
    def default_move(self, state):
        return {"action": "fold"}


class WrongExamples(KuhnView):
    def examples(self, observation, decision):
        return [{"action": "call"}]


class HasAnIllegalExample(Kuhn):
    def __init__(self, options):
        super().__init__(options)
        self.view = WrongExamples()


class KeepsTheSeedForBots(Kuhn):
    def redraw(self, state, seat, chance):
        redrawn = super().redraw(state, seat, chance)
        redrawn.seed = state.seed
        return redrawn


class UsesHash(Kuhn):
    def start(self, seed):
        return super().start(f"{seed}{hash(seed)}")


def test_a_sound_game_passes():
    assert check_game(Kuhn(OPTIONS)) is None


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Peeks, "cards it cannot see were redrawn"),
        (ShowsTheSeed, "can see the seed"),
        (MintsChips, "not conserved"),
        (ChangesBeforeRefusing, "changed the state"),
        (HasAnIllegalDefault, "is illegal"),
        (HasAnIllegalExample, "is illegal"),
        (KeepsTheSeedForBots, "still holds the seed"),
        (UsesHash, "another process played the same seeds differently"),
    ],
)
def test_a_broken_game_is_caught(game, message):
    with pytest.raises(CheckFailed, match=message):
        check_game(game(OPTIONS))
