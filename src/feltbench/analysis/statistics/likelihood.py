"""This module fits the Bradley-Terry likelihood with its prior, in logits, and profiles it along a contrast."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

_MOST_STEPS = 100
# Newton's method squares its error, so the step after one this small would change nothing.
_TOLERANCE = 1e-5
# How far the curvature at the best fit may understate what a refit would gain.
_CURVATURE_ALLOWANCE = 4


class Likelihood:
    """`seated` and `shares` have a row for each contest: who sat there, and each seat's share of the one win."""

    def __init__(self, seated: NDArray[np.int_], shares: Floats, prior_sd: float) -> None:
        from scipy.sparse import csr_array

        players = int(seated.max()) + 1
        self._precision = prior_sd**-2
        # Only each player's wins and the games at each table matter, so a fit costs the same for any number of seeds.
        self._wins = np.bincount(seated.ravel(), shares.ravel(), players)
        tables, table_of = np.unique(np.sort(seated, axis=1), axis=0, return_inverse=True)
        self._games = np.bincount(table_of.ravel(), shares.sum(axis=1))
        self._seats = tables.shape[1]
        places = (np.arange(len(tables)).repeat(self._seats), tables.ravel())
        self._by_table = csr_array((np.ones(tables.size), places), shape=(len(tables), players))
        self._by_player = self._by_table.T.tocsr()
        self._neighbours = (tables[:, :, None] * players + tables[:, None, :]).ravel()
        self.best = self._fit(np.zeros(players))
        self._least_loss = self._at(self.best)[0]
        self.covariance = np.linalg.inv(self._curvature(self.best))

    def _at(self, strengths: Floats) -> tuple[float, Floats]:
        """Return the loss and its slope."""
        odds = np.exp(strengths)
        totals = self._by_table @ odds
        loss = self._games @ np.log(totals) - self._wins @ strengths + self._precision * (strengths @ strengths) / 2
        expected = odds * (self._by_player @ (self._games / totals))
        return float(loss), expected - self._wins + self._precision * strengths

    def _curvature(self, strengths: Floats) -> Floats:
        odds = np.exp(strengths)
        totals = self._by_table @ odds
        met = np.bincount(self._neighbours, (self._games / totals**2).repeat(self._seats**2), len(odds) ** 2)
        together = met.reshape(len(odds), -1) * np.outer(odds, odds)
        curvature: Floats = np.diag(together.sum(axis=1) + self._precision) - together
        return curvature

    def _fit(self, strengths: Floats, held: Floats | None = None) -> Floats:
        """Minimise the loss by Newton's method, halving any step that overshoots. The contrast `held` stays fixed."""
        for _ in range(_MOST_STEPS):
            loss, slope = self._at(strengths)
            if held is None:
                step = np.linalg.solve(self._curvature(strengths), -slope)
            else:
                free, along = np.linalg.solve(self._curvature(strengths), np.column_stack([-slope, held])).T
                step = free - along * (held @ free) / (held @ along)
            # A longer step could overflow the odds.
            step /= max(1, np.abs(step).max() / 10)
            while np.abs(step).max() > 0.1 and self._at(strengths + step)[0] > loss:
                step /= 2
            strengths = strengths + step
            if np.abs(step).max() < _TOLERANCE:
                break
        return strengths

    def _direction(self, contrast: Floats) -> Floats:
        """Return how the strengths follow the contrast near the best fit, for each logit that it rises."""
        leverage = self.covariance @ contrast
        direction: Floats = leverage / (contrast @ leverage)
        return direction

    def rise(self, contrast: Floats, distance: float) -> float:
        """Return how far the profile loss rises when the contrast rises by `distance`."""
        moved = self._fit(self.best + distance * self._direction(contrast), contrast)
        return self._at(moved)[0] - self._least_loss

    def rough_rise(self, contrast: Floats, distance: float) -> tuple[float, float]:
        """Return a range for `rise` that needs no refit, and is narrow unless the games are few or lopsided."""
        direction = self._direction(contrast)
        loss, slope = self._at(self.best + distance * direction)
        free = slope - contrast * (slope @ direction)
        most = loss - self._least_loss
        return most - _CURVATURE_ALLOWANCE * float(free @ self.covariance @ free) / 2, most

    def reach(self, contrast: Floats, errors: float, limit: float = 20.0) -> float:
        """Return how far the contrast can rise, up to `limit`, before it is so many standard errors from the fit."""
        direction = self._direction(contrast)
        strengths, distance = self.best, 0.0
        step = min(limit, errors * math.sqrt(contrast @ self.covariance @ contrast))
        # The profile is convex, so Newton's method overshoots once at most.
        for _ in range(_MOST_STEPS):
            distance += step
            if abs(step) < _TOLERANCE:
                break
            strengths = self._fit(strengths + step * direction, contrast)
            loss, slope = self._at(strengths)
            step = min(limit - distance, (errors**2 / 2 + self._least_loss - loss) / float(slope @ direction))
        return distance
