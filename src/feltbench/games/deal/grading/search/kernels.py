"""These are the ways into the compiled code. Numba compiles each at its first call, and keeps it on disk."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from feltbench.core import announce_compiling, compiled
from feltbench.games.deal.engine.state import OPENING_HAND
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.piles import roll
from feltbench.games.deal.grading.rollouts.policy import choose
from feltbench.games.deal.grading.rollouts.rules import act, perform
from feltbench.games.deal.grading.rollouts.sets import recount
from feltbench.games.deal.grading.search.hands import deal_unseen
from feltbench.games.deal.grading.search.network import FITTED
from feltbench.games.deal.grading.search.player import roll_out
from feltbench.games.deal.grading.search.tree import back_up, grow

_FOLDER = Path(__file__).parent
POLICY_FILE = _FOLDER.parent / "rollouts" / "weights.npy"
NETWORK_FILE = _FOLDER / "network.npz"

_ENGINE = _FOLDER.parents[1] / "engine"
_COMPILED = ("breadth", "features", "hands", "network", "player", "replies", "tree", "wins")
_SOURCES = [
    *sorted(POLICY_FILE.parent.glob("*.py")),
    *(_FOLDER / f"{name}.py" for name in _COMPILED),
    *(_ENGINE / f"{name}.py" for name in ("cards", "state")),
]


def _compile(sources: bytes) -> tuple[Callable[..., Any], ...]:
    # Numba's cache notices a change to this file or to a closure, but not to the other files that are compiled in.
    @compiled
    def recount_seats(tables: Any) -> None:
        assert len(sources)
        for seat in range(tables[0].seat_count):
            recount(tables[0].seats[seat])

    @compiled
    def self_play(tables: Any, minds: Any, fits: Any) -> int:
        """Play on from the first table, leaving each position and its move in a table. Return the number of moves."""
        assert len(sources)
        made = 0
        while made + 1 < len(tables) and tables[made].phase != t.OVER and tables[made].deck_left >= OPENING_HAND:
            tables[made].move[0] = choose(minds[0], tables[made], fits[0].policy)
            tables[made + 1] = tables[made]
            made += 1
            perform(tables[made], tables[made - 1].move[0])
        return made

    @compiled
    def search(trees: Any, fits: Any) -> bool:
        assert len(sources)
        return grow(trees[0], fits[0])

    @compiled
    def revalue(trees: Any) -> None:
        """Value every node again, from the values that the stops now have."""
        assert len(sources)
        for number in trees[0].finished[: trees[0].node_count]:
            if not trees[0].nodes[number].is_stop:
                back_up(trees[0], number)

    @compiled
    def play_out(tables: Any, trees: Any, fits: Any, own: int, rounds: int, first_world: int, shares: Any) -> None:
        """Make the first table's move, if it has one, and play on at the second, in a world for each row of shares."""
        assert len(sources)
        table = tables[1]
        for world in range(len(shares)):
            tables[1] = tables[0]
            table.dice += first_world + world
            table.dice = roll(table, 1 << 31) << 31 | roll(table, 1 << 31)
            deal_unseen(table, own, fits[0])
            if table.move[0].action != t.NONE:
                act(table, table.move[0])
            roll_out(trees[0], table, own, rounds, fits[0], shares[world])

    announce_compiling(search, "Deal's search")
    announce_compiling(play_out, "Deal's rollouts")
    return recount_seats, self_play, search, revalue, play_out


recount_seats, self_play, search, revalue, play_out = _compile(
    sha256(b"".join(path.read_bytes() for path in _SOURCES)).digest()
)


@cache
def fitted() -> NDArray[np.void]:
    """Return an array of one `FITTED` record, with the shipped weights."""
    fits = np.zeros(1, FITTED)
    fits["policy"] = np.load(POLICY_FILE)
    with np.load(NETWORK_FILE) as arrays:
        for name, array in arrays.items():
            fits[name] = array
    return fits
