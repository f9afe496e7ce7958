"""Each move's chance to win, from rollouts in worlds that its seat cannot tell apart. Importing this imports Numba.

Moves are tried in the same worlds, so their differences are far surer than their chances. The best move is picked in
one sample of worlds and measured in another; otherwise the luck that made it look best would read as regret.
"""

from collections.abc import Sequence
from math import ceil, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from feltbench.games.deal.bots.candidates import candidates, effect, standard
from feltbench.games.deal.engine.observation import as_seen
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.rollouts.worlds import Worlds

EXPERT_ROLLOUTS = 600
RACE_ROLLOUTS = 2500
MEASURING_WORLDS = 1200
AGREEING_WORLDS = 500
"""Where the move that was played won the race, only its chance is left to measure."""

_FEWEST_WORLDS = 16
_SAMPLE_SPAN = 1 << 32
_DOUBT = 1.5
"""A move displaces the rollout policy's own only when it leads by this many standard errors."""


class Estimate(NamedTuple):
    mean: float
    error: float


def _estimate(shares: NDArray[np.float64]) -> Estimate:
    return Estimate(float(shares.mean()), float(shares.std(ddof=1)) / len(shares) ** 0.5)


class Sample:
    """Rollouts of some moves. Each has had the first so many worlds of one series."""

    def __init__(self, state: State, worlds: Worlds, number: int) -> None:
        self._seat, self._seats = state.asked, len(state.players)
        self._worlds, self._first = worlds, number * _SAMPLE_SPAN
        self._winners: dict[object, NDArray[np.int8]] = {}

    def extend(self, plays: Sequence[Play], count: int) -> None:
        """Until each has had `count` worlds."""
        for play in plays:
            had = self._winners.get(effect(play), np.empty(0, np.int8))
            if len(had) < count:
                more = self._worlds.winners(play, self._first + len(had), count - len(had))
                self._winners[effect(play)] = np.concatenate([had, more])

    def _shares(self, play: Play, seat: int) -> NDArray[np.float64]:
        winners = self._winners[effect(play)]
        return np.where(winners < 0, 1 / self._seats, winners == seat)

    def chance(self, play: Play) -> Estimate:
        """The mover's."""
        return _estimate(self._shares(play, self._seat))

    def chances(self, play: Play) -> list[float]:
        """Every seat's."""
        return [float(self._shares(play, seat).mean()) for seat in range(self._seats)]

    def _gaps(self, play: Play, other: Play) -> NDArray[np.float64]:
        ours, theirs = self._shares(play, self._seat), self._shares(other, self._seat)
        return ours[: len(theirs)] - theirs[: len(ours)]

    def lead(self, play: Play, other: Play) -> Estimate:
        """How much more often one move wins than another, in the worlds that both have had."""
        return _estimate(self._gaps(play, other))

    def spread(self, play: Play, other: Play) -> float:
        """The standard deviation of that lead in one world."""
        return float(self._gaps(play, other).std())

    def race(self, plays: Sequence[Play], favourite: Play, rollouts: int) -> Play:
        """Sequential halving: each round spends as much, on the better half of the moves, and on the favourite."""
        alive = list({effect(play): play for play in [*plays, favourite]}.values())
        rounds, worlds = max(1, ceil(log2(len(alive)))), 0
        for _ in range(rounds):
            tried = list(dict.fromkeys([favourite, *alive]))
            worlds += max(_FEWEST_WORLDS, rollouts // rounds // len(tried))
            self.extend(tried, worlds)
            alive = sorted(alive, key=lambda play: -self._sure_lead(play, favourite))[: ceil(len(alive) / 2)]
        return alive[0] if self._sure_lead(alive[0], favourite) > 0 else favourite

    def _sure_lead(self, play: Play, favourite: Play) -> float:
        mean, error = self.lead(play, favourite)
        return mean - _DOUBT * error


class Verdict(NamedTuple):
    """On a move that was played."""

    best: Play
    regret: Estimate
    """Unbiased, so it can be a little below zero."""
    values: dict[Play, Estimate]
    chances: list[float]
    """Each seat's, once the move is made."""


class Grader:
    """Of one position. It forgets whatever the seat that is asked cannot see."""

    def __init__(self, state: State, seed: str = "") -> None:
        self.state = as_seen(state)
        self._worlds = Worlds(self.state, seed)
        self.favourite = standard(self.state, self._worlds.policy_move())
        """The rollout policy's own move."""

    def sample(self, number: int) -> Sample:
        """Samples of different numbers share no world."""
        return Sample(self.state, self._worlds, number)

    def appeals(self) -> dict[Play, float]:
        """In logits, how the rollout policy likes the moves that it weighs. It weighs no whole payment or discard."""
        return self._worlds.appeals()

    def choice(self, rollouts: int = EXPERT_ROLLOUTS) -> Play:
        """The best move that so many rollouts find, of those in which the rollout policy sees any point."""
        plays = list(self.appeals()) or candidates(self.state)
        return plays[0] if len(plays) == 1 else self.sample(0).race(plays, self.favourite, rollouts)

    def verdict(self, played: Play) -> Verdict:
        """The best move and the one played are measured afresh. The rest keep their distance from the race."""
        plays = list({effect(play): play for play in [*candidates(self.state), self.favourite, played]}.values())
        race, fresh = self.sample(0), self.sample(1)
        best = race.race(plays, self.favourite, RACE_ROLLOUTS)
        best = played if effect(best) == effect(played) else best
        fresh.extend([best, played], AGREEING_WORLDS if best == played else MEASURING_WORLDS)
        top = fresh.chance(best).mean
        values = {
            play: Estimate(max(0.0, top - max(0.0, race.lead(best, play).mean)), race.chance(play).error)
            for play in plays
        }
        values |= {play: fresh.chance(play) for play in (best, played)}
        return Verdict(best, fresh.lead(best, played), values, fresh.chances(played))
