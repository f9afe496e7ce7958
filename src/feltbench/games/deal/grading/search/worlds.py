"""This module measures positions by short rollouts in worlds, which are deals of the cards that a seat cannot see.

All positions of one turn meet the same worlds, so their differences are far surer than their chances.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from feltbench.games.deal.engine.state import Play
from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.search import kernels
from feltbench.games.deal.grading.search.tree import TREE
from feltbench.games.deal.grading.search.turns import Table

ROUNDS = 2
"""A rollout ends, and the network values it, once the seat has played this many further turns."""

# The less alike two positions are, the more their rollouts differ in one world. That is their spread. The network's
# error in the distance between them grows with it, and so does the error that endless short rollouts would still have.
_NETWORK_ERROR, _NETWORK_ERROR_BY_SPREAD, _ROLLOUT_ERROR_BY_SPREAD = 0.009, 0.125, 0.06
_NO_GUESS_ERROR_BY_SPREAD = 0.5
_USUAL_SPREAD, _USUAL_WORLDS = 0.13, 6
_NEARLY_SURE = 0.9999


class Stop:
    """A stop is a position from which rollouts start. `guess` is the network's value of it, if it has one."""

    def __init__(self, table: Table, guess: float | None, play: Play | None = None) -> None:
        """The rollouts begin with `play`, if it is given."""
        self.guess, self.tables = guess, np.frombuffer(bytearray(2 * table.tobytes()), t.TABLE)
        self.shares: NDArray[np.float64] = np.empty((0, table[0]["seat_count"]))
        """This has a row for each world so far, with each seat's chance to win."""
        start = self.tables[0]
        if play:
            t.write_move(start, play)
            return
        start["move"]["action"] = t.NONE
        # The policy breaks ties by the order of sets and cards, which must not depend on the order of play.
        for seat in start["seats"][: start["seat_count"]]:
            sets = seat["sets"][: seat["set_count"]]
            for cards, size in zip(sets["cards"], sets["size"].tolist(), strict=True):
                cards[:] = sorted(cards[:size].tolist()) + [0] * (len(cards) - size)
            sets[:] = sets[sorted(range(len(sets)), key=lambda at: sets[at].tobytes())]


class Estimate(NamedTuple):
    """A stop's estimate has the standard error of its distance from the anchor, which is one chosen stop."""

    mean: float
    error: float
    level_error: float = 0.0
    """This is the standard error of the anchor's own mean, which matters only beside a sure win."""


class Worlds:
    """The numbered worlds follow from the seed, the turn and the unseen cards, and not from any move of the turn."""

    def __init__(self, root: Table, seat: int, seed: str, rounds: int = ROUNDS) -> None:
        """More `rounds` are for checking the grader."""
        self._rounds = rounds
        named = f"{seed}:{root[0]['turn']}:{root[0]['unseen'].tolist()}"
        self.seat, self._dice = seat, int.from_bytes(sha256(named.encode()).digest()[:7], "big")
        self._trees = np.empty(1, TREE)

    def extend(self, stop: Stop, count: int) -> None:
        """Roll a stop out until it has had the first `count` worlds."""
        had, seats = stop.shares.shape
        if count > had:
            more, stop.tables["dice"] = np.empty((count - had, seats)), self._dice
            kernels.play_out(stop.tables, self._trees, kernels.fitted(), self.seat, self._rounds, had, more)
            stop.shares = np.concatenate([stop.shares, more])

    def _measured(self, stop: Stop, anchor: NDArray[np.float64]) -> tuple[float, float, int]:
        """Return a stop's mean less the anchor's luck in the same worlds, its sum of squares, and its worlds."""
        own = stop.shares[:, self.seat]
        if not (count := len(own)):
            return 0.5, 0.0, 0
        mean, luck = own.sum() / count, anchor[:count]
        rest, drift = own - mean, luck.sum() / count
        weight = min(1.0, (rest @ rest / (max(luck @ luck - count * drift**2, 0.0) + 1e-12)) ** 0.5)
        rest -= weight * (luck - drift)
        return mean - weight * drift, rest @ rest, count

    def estimates(self, stops: Sequence[Stop], anchor: Stop) -> list[Estimate]:
        """Weigh each stop's rollouts against the network's guess. No stop may have had more worlds than the anchor."""
        level = float(anchor.shares[:, self.seat].mean())
        luck, scale = anchor.shares[:, self.seat] - level, max(4 * level * (1 - level), 0.02) ** 0.5
        means, squares, counts = np.array([self._measured(stop, luck) for stop in stops]).T
        spreads = ((squares + _USUAL_WORLDS * (scale * _USUAL_SPREAD) ** 2) / (counts + _USUAL_WORLDS)) ** 0.5
        by_spread = _NO_GUESS_ERROR_BY_SPREAD if anchor.guess is None else _NETWORK_ERROR_BY_SPREAD
        doubt = (scale * _NETWORK_ERROR + by_spread * spreads) ** 2
        trust = doubt / (doubt + spreads**2 * (_ROLLOUT_ERROR_BY_SPREAD**2 + 1 / (counts + 1e-9)))
        # Much of the network's error is shared by all ends of a turn. It is measured at the anchor, and taken out.
        given = [level, *(0.5 if stop.guess is None else stop.guess for stop in (anchor, *stops))]
        logits = logit(np.clip(given, 1 - _NEARLY_SURE, _NEARLY_SURE))
        guesses = expit(logits[2:] + logits[0] - logits[1])
        values = (guesses + trust * (means - guesses)).clip(0, _NEARLY_SURE)
        errors = (doubt * (1 - trust)) ** 0.5 * [stop is not anchor for stop in stops]
        level_error = float(luck.std()) / len(luck) ** 0.5
        return [
            Estimate(value, error, level_error) for value, error in zip(values.tolist(), errors.tolist(), strict=True)
        ]


def distance_error(one: Mapping[Stop, float], other: Mapping[Stop, float], found: Mapping[Stop, Estimate]) -> float:
    """Return the standard error of the distance between two ways to play, each given as the chances of its stops."""
    gaps = [(one.get(stop, 0.0) - other.get(stop, 0.0), found[stop]) for stop in {**one, **other}]
    return hypot(sum(gap * each.level_error for gap, each in gaps), *(gap * each.error for gap, each in gaps))
