"""The win rate against the house is split by street and by kind of move."""

from collections.abc import Mapping

from feltbench.core import Leak, Leaks
from feltbench.games.holdem.engine.rules import STREETS

GRADED_HANDS = "graded_hands"

_DOING = {"fold": "folding", "check": "checking", "call": "calling", "bet": "betting", "raise": "raising"}
_LEAKS = {
    (street, kind): Leak(
        f"{street}_{kind}", f"{doing} {street if street == 'preflop' else f'the {street}'}", street, kind
    )
    for street in STREETS.values()
    for kind, doing in _DOING.items()
    if (street, kind) != ("preflop", "bet")
}
LEAKS = Leaks(
    tuple(_LEAKS.values()),
    GRADED_HANDS,
    "bb/100",
    "street",
    "A move counts for its value less that of the house's own mix in its place. The parts add up to the win rate "
    "against bot:house, which is far from equilibrium, so a leak against it need not be one against others.",
)


def leak_tallies(street: str, kind: str, advantage: float) -> dict[str, float]:
    """Return the tallies of one move, whose advantage is in big blinds."""
    leak = _LEAKS[street, kind]
    return {leak.won: 100 * advantage, leak.moves: 1}


def advantage_in(tallies: Mapping[str, float]) -> float:
    """Return the sum of the leaks in some tallies, in hundredths of a big blind."""
    return sum(tallies.get(leak.won, 0.0) for leak in _LEAKS.values())
