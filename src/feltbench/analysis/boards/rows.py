"""A row is one player's line on a board."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.estimators import Estimator
from feltbench.analysis.boards.estimators.answers import Mistake
from feltbench.analysis.boards.labels import display_label
from feltbench.analysis.boards.ranks import Rank
from feltbench.analysis.boards.spending import Spending
from feltbench.analysis.formatting import NOT_APPLICABLE, cost_text
from feltbench.analysis.statistics.habits import HabitRate, habit_rates
from feltbench.analysis.statistics.leaks import LeakSize, leak_sizes
from feltbench.core.records import Entrant, MatchSpec
from feltbench.core.scoring import Stat
from feltbench.store.grades import SeatSummary


@dataclass(frozen=True, slots=True)
class TopicSkill:
    """This is the skill or mastery on one topic of an exam, with its 95% interval."""

    skill: float
    low: float
    high: float
    questions: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A row gives one player's figures at one game, or `overall`. Intervals are 95%, and None means unknown.

    In an exam, a match is one answer to a question.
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
    loss: float | None
    """In one game's exam, this is what an answer loses on average, in that game's unit."""
    rank: int | None
    """Players who are not told apart share a rank. It is never better than that of a higher score."""
    rank_best: int | None
    rank_worst: int | None
    """The evidence allows any place from `rank_best` to this."""
    tied: bool
    why_unranked: str | None
    matches: int
    unfinished: int
    """So many matches were started, and wait for this player's move."""
    not_started: int
    seeds: int
    questions: int | None
    """The player answered so many scored questions of an exam, however many samples each has."""
    samples: int
    """The player was asked a question at most so many times."""
    agreement: float | None
    """This is how often two of its samples of one question are the same answer."""
    decisions: int
    fallback_rate: float | None
    fallback_rates: Mapping[str, float]
    """These are keyed by the kind of decision."""
    stats: Mapping[str, float | None]
    """These are the game's own figures, such as `accuracy`."""
    stat_counts: Mapping[str, tuple[int, int]]
    """For each of the `stats` that has a stage, this gives the times that a play was made, and the chances to."""
    leaks: Mapping[str, LeakSize]
    """These parts add up to the score in graded matches. They are keyed by part, stage, kind of move and `total`."""
    topics: Mapping[str, TopicSkill]
    mistakes: Sequence[Mistake]
    """In one game's basic exam, these say what was played, what was best and what that cost."""
    habits: Mapping[str, HabitRate]
    head_to_head: Mapping[str, tuple[float, float, float]]
    """For each opponent, this gives the result at the tables where both sat, and its interval."""
    calls: int
    failures: Mapping[str, int]
    """This counts the unusable replies by their cause."""
    refusals: int
    """So many replies had the cause `refused`."""
    illegal_moves: Mapping[str, int]
    faults: Mapping[str, int]
    """This counts the failed calls that were not the model's doing."""
    served_models: Mapping[str, int]
    """This counts the calls that each model answered, as the provider names it."""
    hosts: Mapping[str, int]
    """This counts the calls that each host served, where a gateway such as OpenRouter names one."""
    median_latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    reasoning_tokens: int | None
    cost_usd: float | None
    """This is the cost of every call, including those in unfinished matches."""
    known_cost_usd: float
    """This is the part of the cost that is known, which is all of it unless `cost_usd` is None."""
    cost_per_match_usd: float | None
    """This is the mean cost of the matches that count."""
    first_answered: str | None
    last_answered: str | None
    """These are the days of its first and last replies, in UTC. A bot or an import has none."""
    settings: Mapping[str, Any]
    options: Mapping[str, Any]
    rules_version: int
    prompt_version: int
    imported: bool
    self_reported: bool
    """The replies came on an answer sheet, so nothing shows what wrote them."""

    @property
    def cost(self) -> str:
        """The cost is given in words, such as `$1.82`, `over $1.82` or `unknown`."""
        return cost_text(self.known_cost_usd, whole=self.cost_usd is not None)

    @property
    def place(self) -> str:
        """The range of ranks is given as text, such as `2` or `1–3`."""
        if self.rank is None:
            return NOT_APPLICABLE
        return str(self.rank) if self.rank_best == self.rank_worst else f"{self.rank_best}–{self.rank_worst}"


class Entry(NamedTuple):
    """An entry is a player on a board, whether or not it has a score."""

    player: Entrant
    label: str
    completion: Completion
    spent: Spending

    @property
    def display_name(self) -> str:
        return display_label(self.player, self.label)


def _totals(seats: Sequence[SeatSummary]) -> dict[str, float]:
    """Add up each tally exactly, so that the order of the matches does not show."""
    amounts = defaultdict(list)
    for seat in seats:
        for name, amount in seat.score.tallies.items():
            amounts[name].append(amount)
    return defaultdict(float, {name: math.fsum(each) for name, each in amounts.items()})


def _stat(stat: Stat, totals: Mapping[str, float]) -> float | None:
    if stat.per is None:
        return totals[stat.of]
    return totals[stat.of] / totals[stat.per] if totals[stat.per] else None


def _head_to_head(
    estimator: Estimator, key: str, entries: Mapping[str, Entry]
) -> dict[str, tuple[float, float, float]]:
    met = estimator.head_to_head(key)
    return {entry.label: (met[other].value, *met[other].interval()) for other, entry in entries.items() if other in met}


def make_row(
    game: str, spec: MatchSpec, estimator: Estimator, key: str, entries: Mapping[str, Entry], ranks: Mapping[str, Rank]
) -> Row:
    """Return the row of the player `key`. `spec` is any match of the board."""
    entry, rank, watched = entries[key], ranks.get(key), estimator.watched
    spent, seats = entry.spent, [seat for _, seat in estimator.seats[key]]
    score, raw = estimator.score(key), estimator.raw(key)
    (low, high), (raw_low, raw_high) = score.interval(anytime=watched), raw.interval()
    matches, decisions = (
        len({match.spec.id for match, _ in estimator.seats[key]}),
        sum(seat.decisions for seat in seats),
    )
    by_kind, totals, tallies = estimator.fallbacks(key), _totals(seats), estimator.tallies(key)
    tokens = None if spec.imported or spent.unmeasured_calls else spent.tokens
    cost = spent.cost_usd
    return Row(
        game=game,
        player=entry.label,
        display_name=entry.display_name,
        metric=estimator.metric.name,
        score=score.value,
        low=low,
        high=high,
        raw=raw.value,
        raw_low=raw_low,
        raw_high=raw_high,
        loss=estimator.loss(key),
        rank=rank.shared if rank else None,
        rank_best=rank.best if rank else None,
        rank_worst=rank.worst if rank else None,
        tied=rank is not None and rank.tied,
        why_unranked=estimator.why_unranked(key),
        matches=matches,
        unfinished=entry.completion.held_up,
        not_started=entry.completion.not_started,
        seeds=score.seeds,
        questions=estimator.questions(key),
        samples=1 + max(match.spec.sample for match, _ in estimator.seats[key]),
        agreement=estimator.agreement(key),
        decisions=decisions,
        fallback_rate=None if by_kind is None else sum(failed for failed, _ in by_kind.values()) / max(1, decisions),
        fallback_rates={kind: failed / made for kind, (failed, made) in (by_kind or {}).items()},
        stats={stat.name: _stat(stat, totals) for stat in estimator.metric.stats},
        stat_counts={
            stat.name: (round(totals[stat.of]), round(totals[stat.per]))
            for stat in estimator.metric.stats
            if stat.stage and stat.per and totals[stat.per]
        },
        leaks=leak_sizes(estimator.metric, tallies, watched),
        topics={
            topic: TopicSkill(skill.value, *skill.interval(anytime=watched), questions)
            for topic, (skill, questions) in estimator.topics(key).items()
        },
        mistakes=estimator.mistakes(key),
        habits=habit_rates(estimator.metric.habits, tallies, watched),
        head_to_head=_head_to_head(estimator, key, entries),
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
        first_answered=min(spent.days, default=None),
        last_answered=max(spent.days, default=None),
        settings=entry.player.settings,
        options=spec.options,
        rules_version=spec.rules_version,
        prompt_version=spec.prompt_version,
        imported=spec.imported,
        self_reported=entry.player.kind == "sheet",
    )
