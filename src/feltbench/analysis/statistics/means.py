"""These weighted means take their uncertainty from whole seeds, and can be compared in pairs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, starmap
from typing import NamedTuple, Self

import numpy as np

from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.likelihood import Floats
from feltbench.core.scoring import Scale

_PARTS_KEPT = 4


class Sample(NamedTuple):
    """A sample is one seat's figure in one match."""

    unit: str
    """Samples with the same unit share their luck."""
    value: float
    weight: float = 1.0
    stratum: Hashable = None
    """Each stratum counts equally, however many samples it has."""


def _mean(samples: Sequence[Sample]) -> float:
    # Measured from one of them, so that the mean of equal values is that value, to the last digit.
    origin = samples[0].value
    return origin + math.fsum((sample.value - origin) * sample.weight for sample in samples) / _weight(samples)


def _weight(samples: Sequence[Sample]) -> float:
    return math.fsum(sample.weight for sample in samples)


@dataclass(frozen=True, slots=True)
class Mean:
    """A mean records how far each of its `units` pulls it. The squared pulls add up to its variance."""

    value: float
    units: tuple[str, ...]
    pulls: Floats
    weight: float
    typical_share: float
    """A sample that is drawn by weight has this share of the weight, on average."""

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        """There must be at least one sample."""
        strata = defaultdict(list)
        for sample in samples:
            strata[sample.stratum].append(sample)
        means = [_mean(members) for members in strata.values()]
        mean = math.fsum(means) / len(strata)
        pulls = dict.fromkeys(sorted({sample.unit for sample in samples}), 0.0)
        for members, own_mean in zip(strata.values(), means, strict=True):
            units = len({sample.unit for sample in members})
            # A lone unit shows no spread of its own, so it is measured from the overall mean.
            centre, correction = (own_mean, math.sqrt(units / (units - 1))) if units > 1 else (mean, 1.0)
            share = correction / _weight(members) / len(strata)
            for sample in members:
                pulls[sample.unit] += (sample.value - centre) * sample.weight * share
        weight = _weight(samples)
        typical = sum(sample.weight**2 for sample in samples) / weight**2
        return cls(mean, tuple(pulls), np.array(list(pulls.values())), weight, typical)

    def pulls_less(self, other: Self) -> Floats:
        """Return how far each unit of either pulls this mean less the other."""
        if self.units == other.units:
            return self.pulls - other.pulls
        pulls = defaultdict(float, zip(self.units, self.pulls, strict=True))
        for unit, pull in zip(other.units, other.pulls, strict=True):
            pulls[unit] -= pull
        return np.array(list(pulls.values()))

    def estimate(self, scale: Scale) -> Estimate:
        """Return an estimate with room for the rare shocks that the scale declares."""
        loss, gain = (shock / self.weight for shock in scale.shocks)
        return Estimate(self.value, float(self.pulls @ self.pulls), len(self.units), scale.bounds, (loss, gain))

    def less(self, other: Self, scale: Scale) -> Estimate:
        """Return this mean less the other."""
        pulls, (loss, gain) = self.pulls_less(other), scale.shocks
        jumps = (max(loss / self.weight, gain / other.weight), max(gain / self.weight, loss / other.weight))
        span = scale.bounds[1] - scale.bounds[0]
        units = min(len(self.units), len(other.units))
        return Estimate(self.value - other.value, float(pulls @ pulls), units, (-span, span), jumps)


class Series:
    """A series holds one player's samples, by column to save memory, and keeps the means that are asked for again."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._columns = tuple(zip(*samples, strict=True))
        self.unit_count = len({sample.unit for sample in samples})
        self._whole: Mean | None = None
        self._parts: dict[frozenset[str], Mean] = {}

    @property
    def samples(self) -> list[Sample]:
        return list(map(Sample, *self._columns)) if self._columns else []

    @cached_property
    def units(self) -> frozenset[str]:
        return frozenset(self._columns[0] if self._columns else ())

    def mean(self, units: frozenset[str] = frozenset()) -> Mean:
        """Return the mean on these units, or on all if none is given."""
        if len(units) in (0, self.unit_count):
            self._whole = self._whole or Mean.of(self.samples)
            return self._whole
        if units not in self._parts:
            # In imported hands each pair of players shares other units, and those are never asked for again.
            if len(self._parts) == _PARTS_KEPT:
                del self._parts[next(iter(self._parts))]
            rows = compress(zip(*self._columns, strict=True), map(units.__contains__, self._columns[0]))
            self._parts[units] = Mean.of(list(starmap(Sample, rows)))
        return self._parts[units]

    def shared_units(self, other: Self) -> frozenset[str]:
        """Return the units to pair on, or none if they are too few to show any spread while others go unused."""
        shared = self.units & other.units
        return shared if len(shared) >= min(2, len(self.units), len(other.units)) else frozenset()

    def beside(self, other: Self) -> tuple[Mean, Mean]:
        """Return the two means to compare, on the units that they share or else on all."""
        shared = self.shared_units(other)
        return self.mean(shared), other.mean(shared)


def mean_of(samples: Sequence[Sample], scale: Scale) -> Estimate:
    return Mean.of(samples).estimate(scale)


def difference_of(first: Sequence[Sample], second: Sequence[Sample], scale: Scale) -> Estimate:
    """Return the first mean less the second, paired on the units that they share, or else unpaired on all."""
    ours, theirs = Series(first).beside(Series(second))
    return ours.less(theirs, scale)
