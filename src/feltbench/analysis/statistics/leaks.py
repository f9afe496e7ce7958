"""A player's score is split into the parts that its metric names, each with its interval."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from feltbench.analysis.statistics.habits import Tallies
from feltbench.analysis.statistics.intervals import ALPHA
from feltbench.analysis.statistics.means import Sample, mean_of
from feltbench.core.scoring import Leak, Leaks, Metric

TOTAL = "total"


@dataclass(frozen=True, slots=True, kw_only=True)
class LeakSize:
    """This is what some of a player's `moves` added to its score, with the 95% interval. A leak is below zero."""

    label: str
    value: float
    low: float
    high: float
    moves: int
    flagged: bool
    """It is surely below zero, allowing for the number of parts that are tested."""


def _sums(leaks: Leaks) -> dict[str, tuple[str, Sequence[Leak]]]:
    """Return the label and the parts of each figure: every part, every stage, every kind of move, and the total."""
    by_stage, by_move = defaultdict(list), defaultdict(list)
    for leak in leaks.parts:
        by_stage[leak.stage].append(leak)
        by_move[leak.move].append(leak)
    return {
        **{leak.name: (leak.label, [leak]) for leak in leaks.parts},
        **{name: (name, parts) for name, parts in (by_stage | by_move).items()},
        TOTAL: (TOTAL, leaks.parts),
    }


def leak_sizes(metric: Metric, played: Tallies, watched: bool = False) -> dict[str, LeakSize]:
    """Return the figures by the name of a part, a stage or a kind of move, for those that the player made."""
    if not (leaks := metric.leaks):
        return {}
    graded = [(seed, tallies, weight) for seed, tallies in played if (weight := tallies.get(leaks.per, 0)) > 0]
    sums, sizes = _sums(leaks) if graded else {}, {}
    counts = {part: sum(tallies.get(part.moves, 0) for _, tallies, _ in graded) for part in leaks.parts}
    for name, (label, parts) in sums.items():
        won = [part.won for part in parts]
        if moves := round(sum(counts[part] for part in parts)):
            samples = [
                Sample(seed, sum(tallies.get(tally, 0) for tally in won) / weight, weight)
                for seed, tallies, weight in graded
            ]
            # The score's allowance for a rare result not yet seen is shared out as variance is, by the share of moves.
            loss, gain = (shock * (moves / sum(counts.values())) ** 0.5 for shock in metric.score.shocks)
            found = mean_of(samples, replace(metric.score, shocks=(loss, gain)))
            low, high = found.interval(anytime=watched)
            flagged = found.sign(ALPHA / len(leaks.parts), watched) < 0
            sizes[name] = LeakSize(label=label, value=found.value, low=low, high=high, moves=moves, flagged=flagged)
    return sizes
