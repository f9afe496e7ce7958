"""All that matches share: the store, each player's limits, and the budget. There is one, however many machines play."""

import asyncio
import random
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from feltbench.core.errors import InputError, Paused
from feltbench.match.facts import Answered, Fact, Faulted, Held, Released
from feltbench.players.backend import Fault
from feltbench.players.models import Pricing, cost_of, pricing_of
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.budget import Budget
from feltbench.runner.calls.provider import Provider
from feltbench.runner.calls.waiting import WaitNotices
from feltbench.runner.calls.warnings import EarlyWarnings
from feltbench.runner.progress import Reporter
from feltbench.store.batches import StoredLine
from feltbench.store.journal import Journal

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0
LONGEST_RETRY_AFTER = 900.0


class Coordinator(Protocol):
    """A match has at most one call at a time: `admit`, then `answered` or `faulted`."""

    async def commit(self, facts: Sequence[Fact]) -> None: ...

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> None:
        """Wait until a call of at most these tokens may be sent; or raise `Paused`."""

    async def answered(self, facts: Sequence[Fact], answer: Answered) -> None:
        """Price the reply and commit it, after the facts that led up to it."""

    async def faulted(self, match_id: str, fault: Fault) -> None:
        """Wait until the call may be tried again; or raise `Paused`."""


@dataclass(frozen=True, slots=True)
class CallInFlight:
    """`worst_case` is in dollars, and 0 where the price is unknown."""

    id: str
    player_key: str
    sent_at: float
    worst_case: float


def price_list(players: Sequence[PlayerSpec], budget: float | None) -> dict[str, Pricing | None]:
    """By player key, for the models."""
    prices = {}
    for player in players:
        if player.kind == "model":
            price = prices[player.entrant().key] = pricing_of(player)
            if price is None and budget is not None:
                raise InputError(
                    f"A budget needs every model's price, and that of {player.name} is unknown. Give it in dollars "
                    f'per million tokens: --price "{player.name}=IN/OUT" (0/0 for a free one).'
                )
    return prices


class CallCoordinator:
    """The coordinator itself, in the process that has the store."""

    _price_share = 1.0
    _jitter_share = 1.0

    def __init__(
        self,
        journal: Journal,
        players: Mapping[str, PlayerSpec],
        prices: Mapping[str, Pricing | None],
        budget: Budget | None,
        reporter: Reporter,
    ) -> None:
        self._journal = journal
        self._budget = budget
        self._reporter = reporter
        self.warnings = EarlyWarnings(players, reporter.warn)
        self._providers = {key: Provider(players[key], price, budget is not None) for key, price in prices.items()}
        self._notices = {key: WaitNotices(players[key], reporter.inform) for key in prices}
        self._calls: dict[str, CallInFlight] = {}
        self._failing: dict[str, tuple[float, int]] = {}
        """By match: since when its call has been failing, and how often it was sent again."""
        self._jitter = random.Random()
        self.stopped = False
        """Once set, no further call is sent."""

    @property
    def calls_in_flight(self) -> int:
        return len(self._calls)

    def why_paused(self, player_key: str) -> str | None:
        if self.stopped:
            return "The run was stopped."
        provider = self._providers.get(player_key)
        return (self._budget.exhausted if self._budget else None) or (provider.paused if provider else None)

    def resume_lines(self, lines: Mapping[str, StoredLine]) -> None:
        """These matches, which are about to be played, have calls in batches that an earlier command submitted."""
        raise InputError(
            f"Questions here that were submitted in a batch, and are paid for: {len(lines):,}. "
            "Run with --batch to collect them."
        )

    async def commit(self, facts: Sequence[Fact]) -> None:
        self.warnings.note(facts)
        await self._journal.commit(facts)

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> None:
        provider = self._providers[player_key]
        call_id = secrets.token_hex(10)
        held = False
        await provider.limit.enter()
        try:
            worst_case = provider.worst_case(most_input, most_output) * self._price_share
            if self._budget and not self.why_paused(player_key):
                await self._budget.reserve(call_id, worst_case)
                held = True
                await self._hold(call_id, worst_case)
            if reason := self.why_paused(player_key):
                raise Paused(reason)
        except BaseException:
            if held:
                self._journal.add([Released(call_id)])
            self._release(call_id, provider, cost=0.0)
            raise
        self._calls[match_id] = CallInFlight(call_id, player_key, time.monotonic(), worst_case)
        if notices := self._notices.get(player_key):
            notices.call_sent()

    async def _hold(self, call_id: str, usd: float) -> None:
        """On disk before the call is sent, so that one lost in a crash still counts when the run resumes."""
        await self._journal.commit([Held(call_id, usd)])

    def _settling(self, match_id: str, call: CallInFlight, cost: float | None) -> list[Fact]:
        """What is stored with a call's reply or fault. One whose cost is unknown stays held."""
        return [Released(call.id)] if self._budget and cost is not None else []

    def _release(self, call_id: str, provider: Provider, cost: float | None) -> None:
        provider.limit.leave()
        if self._budget:
            self._budget.settle(call_id, cost)

    def end_call(self, match_id: str, cost: float | None = None) -> None:
        """Free the place of the match's call, if it has one."""
        if call := self._calls.pop(match_id, None):
            if notices := self._notices.get(call.player_key):
                notices.call_ended()
            self._release(call.id, self._providers[call.player_key], cost)

    async def answered(self, facts: Sequence[Fact], answer: Answered) -> None:
        call, provider = self._calls[answer.match_id], self._providers[answer.player_key]
        cost = cost_of(provider.pricing, answer.reply)
        answer = replace(answer, reply=replace(answer.reply, cost_usd=cost))
        provider.answered(answer)
        self._failing.pop(answer.match_id, None)
        # The place is kept until the reply is on disk, so a crash never loses more calls than the concurrency.
        await self.commit([*facts, answer, *self._settling(answer.match_id, call, cost)])
        self.end_call(answer.match_id, cost)
        self._reporter.call_answered(cost)

    async def faulted(self, match_id: str, fault: Fault) -> None:
        call = self._calls[match_id]
        provider = self._providers[call.player_key]
        self._journal.add([Faulted(call.id, match_id, call.player_key, fault.kind, str(fault))])
        cost = None if fault.may_be_billed else 0.0
        self._journal.add(self._settling(match_id, call, cost))
        self.warnings.note_fault(call.player_key, fault)
        failing_since, retries = self._failing.get(match_id, (call.sent_at, 0))
        if fault.kind == "rate_limit" and (provider.last_success or 0) > failing_since:
            # Other calls get through, so this one's turn will come.
            failing_since, retries = call.sent_at, 0
        self._failing[match_id] = failing_since, retries + 1
        too_long = (fault.retry_after or 0) > LONGEST_RETRY_AFTER
        if fault.kind == "rate_limit" and not too_long:
            provider.limit.rate_limited(call.sent_at, fault.retry_after)

        reason = f"{provider.player.name}: {fault}"
        if too_long:
            provider.paused = f"{reason} It asks for a wait of {(fault.retry_after or 0) / 60:,.0f} minutes."
        gives_up = retries >= provider.retries_allowed(fault)
        if gives_up and provider.is_down(fault, failing_since):
            provider.paused = provider.paused or reason
        self.end_call(match_id, cost)
        if gives_up or provider.paused:
            raise Paused(provider.paused or reason)

        backoff = min(LONGEST_BACKOFF, FIRST_BACKOFF * 2 ** min(retries, 32))
        jitter = self._jitter.random() * self._jitter_share
        await asyncio.sleep(max(backoff * (1 - jitter / 2), (fault.retry_after or 0) * (1 + jitter / 5)))
