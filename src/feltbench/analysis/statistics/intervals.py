"""An estimate carries its uncertainty, and gives intervals at any level. docs/scoring.md gives the reasoning."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol

from scipy.special import ndtr, ndtri, stdtrit

ALPHA = 0.05
MIN_SEEDS_TO_STOP = 10

_TIGHTEST_AT_SEEDS = 40
_ROUNDING = 1e-12
_POWER = 0.8
_MOST_SEEDS = 10_000_000


def anytime_alpha(alpha: float, seeds: int) -> float:
    """Return the level to use at each look, so that all looks together err with chance `alpha`.

    This is the boundary of the normal-mixture asymptotic confidence sequence, expressed as a two-sided tail.
    """
    surprise = -2 * math.log(alpha)
    information = seeds * (surprise + math.log(surprise + 1)) / _TIGHTEST_AT_SEEDS
    boundary = math.sqrt((1 + 1 / information) * (math.log(information + 1) + surprise))
    return 2 * float(ndtr(-boundary))


@lru_cache(maxsize=1024)
def _quantiles(alpha: float, seeds: int, anytime: bool, freedom: float | None = None) -> tuple[float, float]:
    """Return Student's quantile and the normal one."""
    tail = (anytime_alpha(alpha, seeds) if anytime else alpha) / 2
    return -float(stdtrit(freedom or seeds - 1, tail)), -float(ndtri(tail))


class Profile(Protocol):
    """A profile gives the shape of a skewed estimate's uncertainty."""

    def reach(self, errors: float) -> tuple[float, float]:
        """Return how far down, and up, so many standard errors go."""

    def excludes_zero(self, errors: float) -> bool:
        """Say whether that reach stops short of zero, which takes far less work to learn."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """An estimate is a figure, together with what its intervals are made from."""

    value: float
    variance: float
    seeds: int
    """It rests on so many independent units."""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    jumps: tuple[float, float] = (0.0, 0.0)
    """One more rare loss, or gain, would move the value so far."""
    profile: Profile | None = None
    freedom: float | None = None
    """The degrees of freedom are given here if they are not one fewer than the seeds."""

    def interval(self, alpha: float = ALPHA, anytime: bool = False) -> tuple[float, float]:
        """Return the ends of the interval. With `anytime`, it holds however often it is looked at."""
        low, high = map(float, self.bounds)
        if self.seeds >= 2:
            down, up = self._distances(*_quantiles(alpha, self.seeds, anytime, self.freedom))
            low, high = max(low, self.value - down), min(high, self.value + up)
        return min(low, self.value), max(high, self.value)

    def _distances(self, errors: float, normal: float) -> tuple[float, float]:
        if self.profile:
            return self.profile.reach(errors)
        # A true mean at distance d, made of rare jumps, adds d * jump to the variance. Solve for d, as Wilson did.
        halves = (normal**2 * jump / 2 for jump in self.jumps)
        down, up = (half + math.sqrt(errors**2 * self.variance + half**2) for half in halves)
        return down, up

    def sign(self, alpha: float = ALPHA, anytime: bool = False) -> int:
        """Return 1 if the value is surely above zero, -1 if it is surely below, and otherwise 0."""
        if self.profile and self.seeds >= 2:
            sure = self.profile.excludes_zero(_quantiles(alpha, self.seeds, anytime)[0])
            return sure * ((self.value > _ROUNDING) - (self.value < -_ROUNDING))
        low, high = self.interval(alpha, anytime)
        return (low > _ROUNDING) - (high < -_ROUNDING)

    def within(self, margin: float, alpha: float = ALPHA, anytime: bool = False) -> bool:
        """Say whether the value is surely no further from zero than `margin`."""
        low, high = self.interval(alpha, anytime)
        return -margin <= low and high <= margin

    def resolution(self, anytime: bool = False) -> float:
        """Return the true distance from zero that an interval like this one shows four times in five."""
        low, high = replace(self, value=0, bounds=(-math.inf, math.inf)).interval(anytime=anytime)
        return (high - low) / 2 + float(ndtri(_POWER)) * math.sqrt(self.variance)

    def seeds_to_resolve(self, distance: float, anytime: bool = False, at_least: int = 2) -> int | None:
        """Count the seeds like these that give an 80% chance of an interval that reaches no further than `distance`."""
        seeds = at_least
        while self.seeds >= 2 and seeds <= _MOST_SEEDS:
            shrink = self.seeds / seeds
            jumps = (self.jumps[0] * shrink, self.jumps[1] * shrink)
            if Estimate(0, self.variance * shrink, seeds, jumps=jumps).resolution(anytime) <= distance:
                return seeds
            seeds = math.ceil(seeds * 1.02)
        return None
