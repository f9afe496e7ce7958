"""Ratings follow Bradley and Terry, on the Elo scale. At any table, a seat wins in proportion to its strength."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.likelihood import Floats, Likelihood

CENTRE = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_SD_ELO = 600.0

_PRIOR_SD = PRIOR_SD_ELO / ELO_PER_LOGIT
# The information (about games / 4, in even play) at which the spread seen between seeds gets half of the say.
_HALF_TRUST_AT = 2.0


class Contest(NamedTuple):
    seed: str
    players: Sequence[str]
    shares: Sequence[float]
    """Each seat has this share of the one win."""
    luck: Sequence[float] | None = None
    """This part of each share was luck. It has mean zero, and sums to zero over the seats."""


@dataclass
class _Profile:
    """This profiles one contrast, in Elo points. `spread` is its standard error divided by the model's own."""

    likelihood: Likelihood
    contrast: Floats
    value: float
    spread: float
    limit: float

    def reach(self, errors: float) -> tuple[float, float]:
        down, up = (
            ELO_PER_LOGIT * self.likelihood.reach(way * self.contrast, errors * self.spread, self.limit / ELO_PER_LOGIT)
            for way in (-1, 1)
        )
        return down, up

    @cached_property
    def _rough_rise(self) -> tuple[float, float]:
        return self.likelihood.rough_rise(self.contrast, -self.value / ELO_PER_LOGIT)

    @cached_property
    def _rise(self) -> float:
        return self.likelihood.rise(self.contrast, -self.value / ELO_PER_LOGIT)

    def excludes_zero(self, errors: float) -> bool:
        needed, (least, most) = (errors * self.spread) ** 2 / 2, self._rough_rise
        return needed < least or (needed < most and needed < self._rise)


class Ratings:
    """Ratings are fitted to all contests at once, so their order does not matter. All have equally many seats."""

    def __init__(self, contests: Sequence[Contest], bounds: tuple[float, float], anchor: str | None = None) -> None:
        self._bounds = bounds
        self._anchor = anchor
        players = sorted({player for contest in contests for player in contest.players})
        self._index = {player: index for index, player in enumerate(players)}
        self._seated = np.array([[self._index[player] for player in contest.players] for contest in contests])
        shares = np.array([contest.shares for contest in contests], dtype=float)
        self._seeds_of: dict[str, set[str]] = defaultdict(set)
        for contest in contests:
            for player in contest.players:
                self._seeds_of[player].add(contest.seed)

        luck = np.array([contest.luck or [0.0] * len(contest.shares) for contest in contests])
        if luck.any():
            shares -= self._closeness(Likelihood(self._seated, shares, _PRIOR_SD).best)[:, None] * luck
        self._likelihood = Likelihood(self._seated, shares, _PRIOR_SD)
        seeds, seed_index = np.unique([contest.seed for contest in contests], return_inverse=True)
        self._surprises = np.zeros((len(seeds), len(players)))
        np.add.at(self._surprises, (seed_index[:, None], self._seated), shares - self._chances(self._likelihood.best))

    def _chances(self, strengths: Floats) -> Floats:
        chances: Floats = softmax(strengths[self._seated], axis=1)
        return chances

    def _closeness(self, strengths: Floats) -> Floats:
        """Return 1 for an even contest, and 0 for a foregone one, where removing luck would only add noise."""
        chances = self._chances(strengths)
        closeness: Floats = (1 - (chances**2).sum(axis=1)) / (1 - 1 / chances.shape[1])
        return closeness

    def _only(self, player: str) -> Floats:
        contrast = np.zeros(len(self._index))
        contrast[self._index[player]] = 1
        return contrast

    def _estimate(self, contrast: Floats, seeds: int, offset: float, bounds: tuple[float, float]) -> Estimate:
        leverage = self._likelihood.covariance @ contrast
        by_model = float(contrast @ leverage)
        by_seeds = float(((self._surprises @ leverage) ** 2).sum()) * seeds / max(seeds - 1, 1)
        # With few upsets the seeds show too little spread (an unbeaten player shows none), so the model speaks instead.
        trust = 1 / (1 + _HALF_TRUST_AT * by_model)
        variance = trust * by_seeds + (1 - trust) * by_model
        value = offset + ELO_PER_LOGIT * float(contrast @ self._likelihood.best)
        if not contrast.any():
            return Estimate(value, 0.0, seeds, bounds)
        profile = _Profile(self._likelihood, contrast, value, math.sqrt(variance / by_model), bounds[1] - bounds[0])
        return Estimate(value, ELO_PER_LOGIT**2 * variance, seeds, bounds, profile=profile)

    def rating(self, player: str) -> Estimate:
        """A rating is measured from the anchor, or without one from the mean of all players."""
        origin = self._only(self._anchor) if self._anchor else 1 / len(self._index)
        return self._estimate(self._only(player) - origin, len(self._seeds_of[player]), CENTRE, self._bounds)

    def difference(self, first: str, second: str) -> Estimate:
        seeds = min(len(self._seeds_of[first]), len(self._seeds_of[second]))
        span = self._bounds[1] - self._bounds[0]
        return self._estimate(self._only(first) - self._only(second), seeds, 0.0, (-span, span))
