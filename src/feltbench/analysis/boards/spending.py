"""This module adds up what each player's calls took in tokens, dollars and time, and how they went wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from feltbench.analysis.boards.pools import MatchPool
from feltbench.analysis.formatting import cost_text
from feltbench.store.reader import CallSummary, RunReader
from feltbench.store.sittings import answer_days


@dataclass
class Spending:
    """These sums are over all matches, since unfinished ones were paid for as well."""

    calls: int = 0
    unpriced_calls: int = 0
    pending_calls: int = 0
    """So many calls await a batch or an answer sheet. They are not among `calls`, and their cost is unknown."""
    pending_usd: float = 0.0
    """The pending calls can cost at most this much."""
    known_usd: float = 0.0
    counted_usd: float = 0.0
    """This much of the known cost went on matches that count."""
    tokens: Counter[str] = field(default_factory=Counter)
    unmeasured_calls: int = 0
    """The tokens of so many calls are unknown."""
    latencies_ms: list[float] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)
    illegal_moves: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    served_models: Counter[str] = field(default_factory=Counter)
    hosts: Counter[str] = field(default_factory=Counter)
    served_by: Counter[str] = field(default_factory=Counter)
    """This names each served model together with its host, where a gateway gave one."""
    days: Counter[str] = field(default_factory=Counter)
    """This counts, for each day in UTC, the matches in which the player replied."""

    @property
    def cost_usd(self) -> float | None:
        """The cost is None if any call's is unknown. Rounding hides the order in which the calls were added up."""
        return None if self.unpriced_calls else round(self.known_usd, 10)

    @property
    def cost(self) -> str:
        return cost_text(round(self.known_usd, 10), whole=not self.unpriced_calls)

    def cost_of_one(self, matches: int) -> str:
        """Return in words the cost of each of the `matches` that count."""
        return cost_text(self.counted_usd / matches, whole=not self.unpriced_calls)

    def add(self, call: CallSummary, counted: bool) -> None:
        """Add a call. `counted` says whether its match counts."""
        self.calls += 1
        self.unpriced_calls += call.cost_usd is None
        self.known_usd += call.cost_usd or 0
        self.counted_usd += counted * (call.cost_usd or 0)
        self.unmeasured_calls += call.usage is None
        for kind in ("input", "output", "cached", "reasoning") if call.usage else ():
            self.tokens[kind] += getattr(call.usage, kind)
        if call.latency_ms is not None:
            self.latencies_ms.append(call.latency_ms)
        if call.failure:
            self.failures[call.failure] += 1
        if call.failure == "illegal" and call.kind:
            self.illegal_moves[call.kind] += 1
        if call.served_model:
            self.served_models[call.served_model] += 1
            self.served_by[f"{call.served_model} at {call.host}" if call.host else call.served_model] += 1
        if call.host:
            self.hosts[call.host] += 1

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        total = cls()
        for part in parts:
            for name, value in vars(part).items():
                vars(total)[name] += value
        return total


def load_spending(reader: RunReader, pools: Sequence[MatchPool]) -> dict[str, dict[str, Spending]]:
    """Return the spending by pool key, and then by the key of each entrant."""
    pool_of = {spec.id: pool.key for pool in pools for spec in pool.specs}
    counted = {match.spec.id for pool in pools for match in pool.matches}
    spending = {pool.key: defaultdict(Spending, {key: Spending() for key in pool.entrants}) for pool in pools}
    for pool in pools:
        # An import's calls were paid for, but it does not say how dearly.
        for spent in spending[pool.key].values() if pool.imported else ():
            spent.unpriced_calls += 1
    for call in reader.calls():
        if call.match_id in pool_of:
            spending[pool_of[call.match_id]][call.player_key].add(call, call.match_id in counted)
    for match_id, player_key, usd in reader.pending():
        if match_id in pool_of:
            spent = spending[pool_of[match_id]][player_key]
            spent.pending_calls += 1
            spent.unpriced_calls += 1
            spent.pending_usd += usd
    for match_id, player_key, kind in reader.faults():
        if match_id in pool_of:
            spending[pool_of[match_id]][player_key].faults[kind] += 1
    # An import's replies were stored on the day of the import, which says nothing of when they were given.
    played = {pool.key for pool in pools if not pool.imported}
    for match_id, player_key, day in answer_days(reader) if played else ():
        if pool_of.get(match_id) in played:
            spending[pool_of[match_id]][player_key].days[day] += 1
    return {key: dict(by_player) for key, by_player in spending.items()}
