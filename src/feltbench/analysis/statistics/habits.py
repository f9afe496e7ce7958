"""A habit is tested by how often a player does a thing, beside how often a player without the habit would."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from feltbench.analysis.statistics.intervals import ALPHA, Estimate
from feltbench.analysis.statistics.means import Mean, Sample
from feltbench.core.scoring import Habit, Scale

# One chance more or less taken is the shock, so that a few chances all taken prove nothing.
_EXCESS = Scale("rate less expected rate", (-1, 1), shocks=(1, 1))

Tallies = Sequence[tuple[str, Mapping[str, float]]]
"""These are the seed and the tallies of each of a player's seats."""


@dataclass(frozen=True, slots=True, kw_only=True)
class HabitRate:
    """Of `chances`, the player took `count`. `low` and `high` are the 95% interval of the `rate`."""

    count: float
    chances: float
    rate: float
    low: float
    high: float
    expected: float
    """This is the rate of a player without the habit, given the same chances."""
    flagged: bool
    """The rate is surely off. A player with none of a game's habits gets any flag at most one time in twenty."""


@dataclass(frozen=True, slots=True, kw_only=True)
class HabitGap:
    """One player's rate is this much further above its expected rate than another's. The interval is 95%."""

    label: str
    difference: float
    low: float
    high: float
    settled: bool
    """The players surely differ, allowing for the number of habits that are compared."""


def _excess(habit: Habit, played: Tallies) -> Mean | None:
    samples = [
        Sample(seed, (tallies.get(habit.of, 0) - tallies.get(habit.expected, 0)) / chances, chances)
        for seed, tallies in played
        if (chances := tallies.get(habit.per, 0)) > 0
    ]
    return Mean.of(samples) if samples else None


def _count(habit: Habit, played: Tallies) -> float:
    return math.fsum(tallies.get(habit.of, 0) for _, tallies in played if tallies.get(habit.per, 0) > 0)


def _is_flagged(habit: Habit, excess: Estimate, habits: int, watched: bool) -> bool:
    sign = excess.sign(ALPHA / habits, watched)
    return sign > 0 or (habit.two_sided and sign < 0)


def habit_rates(habits: Sequence[Habit], played: Tallies, watched: bool = False) -> dict[str, HabitRate]:
    """Return, by name, the habits that the player had a chance to show."""
    rates = {}
    for habit in habits:
        if mean := _excess(habit, played):
            count = _count(habit, played)
            excess, rate = mean.estimate(_EXCESS), count / mean.weight
            expected = rate - excess.value
            low, high = (min(1.0, max(0.0, expected + end)) for end in excess.interval(anytime=watched))
            rates[habit.name] = HabitRate(
                count=count,
                chances=mean.weight,
                rate=rate,
                low=min(low, rate),
                high=max(high, rate),
                expected=expected,
                flagged=_is_flagged(habit, excess, len(habits), watched),
            )
    return rates


def habit_gaps(habits: Iterable[Habit], first: Tallies, second: Tallies, watched: bool = False) -> dict[str, HabitGap]:
    """Compare the habits that both had a chance to show. Each player's chances are its own, so all count."""
    means = {
        habit: (ours, theirs)
        for habit in habits
        if (ours := _excess(habit, first)) and (theirs := _excess(habit, second))
    }
    found = {}
    for habit, (ours, theirs) in means.items():
        gap = ours.less(theirs, _EXCESS)
        low, high = gap.interval(anytime=watched)
        # A player who never does a thing shows no more of it than one who is merely expected to.
        more_often = _count(habit, first) / ours.weight - _count(habit, second) / theirs.weight
        sign = gap.sign(ALPHA / len(means), watched)
        settled = bool(sign) and (habit.two_sided or sign * more_often > 0)
        found[habit.name] = HabitGap(label=habit.label, difference=gap.value, low=low, high=high, settled=settled)
    return found
