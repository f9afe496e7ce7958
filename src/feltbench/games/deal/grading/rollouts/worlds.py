"""Plays a move out in many worlds: deals of the cards that its seat cannot see."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from feltbench.core import announce_compiling, compiled
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.outlook import MIND
from feltbench.games.deal.grading.rollouts.piles import deal_unseen, roll
from feltbench.games.deal.grading.rollouts.policy import LOGIT, POINTLESS, choose
from feltbench.games.deal.grading.rollouts.rules import perform
from feltbench.games.deal.grading.rollouts.sets import recount

WEIGHTS_FILE = Path(__file__).with_name("weights.npy")
HORIZON = 100
"""Turns after which a rollout is a draw. By then the cards that could decide it lie in the banks."""


def _compile(sources: bytes) -> Callable[..., None]:
    # Numba's cache notices a change to this file or to a closure, but not to the other files that are compiled in.
    @compiled
    def play_out(root: Any, tables: Any, minds: Any, weights: Any, first_world: int, winners: Any) -> None:
        """A root with no move gets the policy's. Then the game is finished in a world for each of `winners`."""
        assert len(sources)
        start, table, mind = root[0], tables[0], minds[0]
        for seat in range(start.seat_count):
            recount(start.seats[seat])
        if start.move[0].action == t.NONE:
            start.move[0] = choose(mind, start, weights)
        for world in range(len(winners)):
            tables[0] = start
            table.dice += first_world + world
            table.dice = roll(table, 1 << 31) << 31 | roll(table, 1 << 31)
            deal_unseen(table)
            play = table.move[0]
            while True:
                perform(table, play)
                if table.phase == t.OVER:
                    break
                play = choose(mind, table, weights)
            winners[world] = table.winner

    announce_compiling(play_out, "Deal's rollouts")
    return play_out


_FOLDER = Path(__file__).parent
_ENGINE = _FOLDER.parents[1] / "engine"
_SOURCES = [*sorted(_FOLDER.glob("*.py")), _ENGINE / "cards.py", _ENGINE / "state.py"]
_play_out = _compile(sha256(b"".join(path.read_bytes() for path in _SOURCES)).digest())


@cache
def _weights() -> NDArray[np.int32]:
    weights: NDArray[np.int32] = np.load(WEIGHTS_FILE)
    return weights


class Worlds:
    """The numbered worlds of a pictured state. They follow from it and the seed alone, whatever the move."""

    def __init__(self, state: State, seed: str = "") -> None:
        self._root = root = t.table_of(state)
        root["max_turns"] = min(state.options.max_turns, state.turn + HORIZON)
        root["dice"] = int.from_bytes(sha256(seed.encode() + root.tobytes()).digest()[:7], "big")
        self._scratch = (np.empty(1, t.TABLE), np.empty(1, MIND))

    def winners(self, play: Play, first: int, count: int) -> NDArray[np.int8]:
        """The seat that wins in each world, or -1 for a draw."""
        winners = np.empty(count, np.int8)
        t.write_move(self._root[0], play)
        _play_out(self._root, *self._scratch, _weights(), first, winners)
        return winners

    def policy_move(self) -> Play:
        """What the rollouts' own player does here."""
        self._root["move"]["action"], self._root["basket_size"] = t.NONE, 0
        _play_out(self._root, *self._scratch, _weights(), 0, np.empty(0, np.int8))
        return t.read_move(self._root[0])

    def appeals(self) -> dict[Play, float]:
        """In logits, how the policy likes the moves that it weighs. It weighs no whole payment or discard."""
        if self.policy_move().cards:
            return {}
        mind = self._scratch[1][0]
        weighed = zip(mind["plays"][: mind["count"]], mind["appeals"].tolist(), strict=False)
        return {t.play_of(play): appeal / LOGIT for play, appeal in weighed if appeal != POINTLESS}
