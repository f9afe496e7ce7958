"""One player's line on a board."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.estimator import Estimator
from feltbench.analysis.boards.labels import display_label
from feltbench.analysis.boards.ranks import Rank
from feltbench.analysis.boards.spending import Spending
from feltbench.analysis.formatting import NOT_APPLICABLE, cost_text
from feltbench.analysis.statistics.habits import HabitRate, habit_rates
from feltbench.core.records import Entrant, MatchSpec
from feltbench.core.scoring import Stat
from feltbench.store.reader import SeatSummary


@dataclass(frozen=True, slots=True)
class TopicSkill:
    """Skill on one topic of an exam, with its 95% interval."""

    skill: float
    low: float
    high: float
    questions: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """One player at one game, or `overall`. Intervals are 95%. None means unknown, never zero.

    In an exam, a match is one question.
    """

    game: str
    player: str
    display_name: str
    metric: str
    score: float
    low: float
    high: float
    raw: float
    raw_low: float
    raw_high: float
    rank: int | None
    """Shared by players who are not told apart, and never better than that of a higher score."""
    rank_best: int | None
    rank_worst: int | None
    """With `rank_best`, the range of places that the evidence allows."""
    tied: bool
    why_unranked: str | None
    matches: int
    unfinished: int
    """Matches that were started, and wait for this player's move."""
    not_started: int
    seeds: int
    decisions: int
    fallback_rate: float | None
    fallback_rates: Mapping[str, float]
    """By kind of decision."""
    stats: Mapping[str, float | None]
    """The game's own figures, such as `accuracy`."""
    topics: Mapping[str, TopicSkill]
    habits: Mapping[str, HabitRate]
    head_to_head: Mapping[str, tuple[float, float, float]]
    """By opponent: the result at tables where both sat, and its interval."""
    calls: int
    failures: Mapping[str, int]
    """Unusable replies by class."""
    refusals: int
    """Those of the class `refused`."""
    illegal_moves: Mapping[str, int]
    faults: Mapping[str, int]
    """Failed calls that were not the model's doing."""
    served_models: Mapping[str, int]
    """The calls that each model answered, as the provider names it."""
    hosts: Mapping[str, int]
    """This counts the calls that each host served, where a gateway such as OpenRouter names one."""
    median_latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    reasoning_tokens: int | None
    cost_usd: float | None
    """Of every call, those in unfinished matches too."""
    known_cost_usd: float
    """This is the part of the cost that is known, which is all of it unless `cost_usd` is None."""
    cost_per_match_usd: float | None
    """Of the matches that count."""
    settings: Mapping[str, Any]
    options: Mapping[str, Any]
    rules_version: int
    prompt_version: int
    imported: bool

    @property
    def cost(self) -> str:
        """The cost is given in words, such as `$1.82`, `over $1.82` or `unknown`."""
        return cost_text(self.known_cost_usd, whole=self.cost_usd is not None)

    @property
    def place(self) -> str:
        """The range of ranks as text, such as `2` or `1–3`."""
        if self.rank is None:
            return NOT_APPLICABLE
        return str(self.rank) if self.rank_best == self.rank_worst else f"{self.rank_best}–{self.rank_worst}"


class Entry(NamedTuple):
    """A player on a board, whether or not it has a score."""

    player: Entrant
    label: str
    completion: Completion
    spent: Spending

    @property
    def display_name(self) -> str:
        """What a reader sees."""
        return display_label(self.player, self.label)


def _stat(stat: Stat, seats: Sequence[SeatSummary]) -> float | None:
    def total(tally: str) -> float:
        return math.fsum(seat.score.tallies.get(tally, 0) for seat in seats)

    if stat.per is None:
        return total(stat.of)
    return total(stat.of) / total(stat.per) if total(stat.per) else None


def _head_to_head(
    estimates: Estimator, key: str, entries: Mapping[str, Entry]
) -> dict[str, tuple[float, float, float]]:
    met = estimates.head_to_head(key)
    return {entry.label: (met[other].value, *met[other].interval()) for other, entry in entries.items() if other in met}


def make_row(
    game: str, spec: MatchSpec, estimates: Estimator, key: str, entries: Mapping[str, Entry], ranks: Mapping[str, Rank]
) -> Row:
    """The row of the player `key`. `spec` is any match of the board."""
    entry, rank, watched = entries[key], ranks.get(key), estimates.watched
    spent, seats = entry.spent, [seat for _, seat in estimates.seats[key]]
    score, raw = estimates.score(key), estimates.raw(key)
    (low, high), (raw_low, raw_high) = score.interval(anytime=watched), raw.interval()
    matches, decisions = (
        len({match.spec.id for match, _ in estimates.seats[key]}),
        sum(seat.decisions for seat in seats),
    )
    by_kind = estimates.fallbacks(key)
    tokens = None if spec.imported or spent.unmeasured_calls else spent.tokens
    cost = spent.cost_usd
    return Row(
        game=game,
        player=entry.label,
        display_name=entry.display_name,
        metric=estimates.metric.name,
        score=score.value,
        low=low,
        high=high,
        raw=raw.value,
        raw_low=raw_low,
        raw_high=raw_high,
        rank=rank.shared if rank else None,
        rank_best=rank.best if rank else None,
        rank_worst=rank.worst if rank else None,
        tied=rank is not None and rank.tied,
        why_unranked=estimates.why_unranked(key),
        matches=matches,
        unfinished=entry.completion.held_up,
        not_started=entry.completion.not_started,
        seeds=score.seeds,
        decisions=decisions,
        fallback_rate=None if by_kind is None else sum(failed for failed, _ in by_kind.values()) / max(1, decisions),
        fallback_rates={kind: failed / made for kind, (failed, made) in (by_kind or {}).items()},
        stats={stat.name: _stat(stat, seats) for stat in estimates.metric.stats},
        topics={
            topic: TopicSkill(skill.value, *skill.interval(anytime=watched), questions)
            for topic, (skill, questions) in estimates.topics(key).items()
        },
        habits=habit_rates(estimates.metric.habits, estimates.tallies(key), watched),
        head_to_head=_head_to_head(estimates, key, entries),
        calls=spent.calls,
        failures=dict(sorted(spent.failures.items())),
        refusals=spent.failures["refused"],
        illegal_moves=dict(sorted(spent.illegal_moves.items())),
        faults=dict(sorted(spent.faults.items())),
        served_models=dict(sorted(spent.served_models.items())),
        hosts=dict(sorted(spent.hosts.items())),
        median_latency_ms=median(spent.latencies_ms) if spent.latencies_ms else None,
        input_tokens=None if tokens is None else tokens["input"],
        output_tokens=None if tokens is None else tokens["output"],
        cached_tokens=None if tokens is None else tokens["cached"],
        reasoning_tokens=None if tokens is None else tokens["reasoning"],
        cost_usd=cost,
        known_cost_usd=round(spent.known_usd, 10),
        cost_per_match_usd=None if cost is None else round(spent.counted_usd / matches, 10),
        settings=entry.player.settings,
        options=spec.options,
        rules_version=spec.rules_version,
        prompt_version=spec.prompt_version,
        imported=spec.imported,
    )
