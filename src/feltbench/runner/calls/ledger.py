"""The ledger accounts for every call of a run, whether it is sent directly or in a batch."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from feltbench.core.errors import InputError, Paused
from feltbench.match.facts import Answered, Fact, Faulted, Held, Released
from feltbench.players.backend import Fault
from feltbench.players.models import Pricing, cost_of, pricing_of
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.asking import LONGEST_RETRY_AFTER
from feltbench.runner.calls.budget import Budget
from feltbench.runner.calls.standing import CallStanding
from feltbench.runner.calls.warnings import EarlyWarnings
from feltbench.runner.progress import Reporter
from feltbench.store.journal import Journal


@dataclass(frozen=True, slots=True)
class OpenCall:
    """A call whose reply or fault is still to come. `worst_case` is in dollars, and is 0 if no price is known."""

    match_id: str
    player_key: str
    worst_case: float
    id: str = field(default_factory=lambda: secrets.token_hex(10))
    sent_at: float = field(default_factory=time.monotonic)


def price_list(players: Sequence[PlayerSpec], budget: float | None) -> dict[str, Pricing | None]:
    """Return the price of each player that is called, by its key. A budget needs every model's price."""
    prices = {player.key: pricing_of(player) for player in players if player.is_called}
    for player in players:
        if budget is not None and player.kind == "model" and prices[player.key] is None:
            raise InputError(
                f"A budget needs every model's price, and that of {player.name} is unknown. Give it in dollars "
                f'per million tokens: --price "{player.name}=IN/OUT" (0/0 for a free one).'
            )
    return prices


class Ledger:
    """It keeps the budget, prices and stores each reply, and pauses a player whose calls keep failing."""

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
        self.has_budget = budget is not None
        self.warnings = EarlyWarnings(players, reporter.warn)
        self.standings = {key: CallStanding(players[key], price) for key, price in prices.items()}
        self._failing: dict[str, tuple[float, int]] = {}
        """For each match, this holds when its call first failed and how often it has been sent again."""
        self.stopped = False
        """Once this is set, no further call is sent."""

    def why_paused(self, player_key: str) -> str | None:
        """Return why no call may be sent to this player, or None if one may."""
        if self.stopped:
            return "The run was stopped."
        standing = self.standings.get(player_key)
        budget = self._budget_for(player_key)
        return (budget.exhausted if budget else None) or (standing.paused if standing else None)

    def _budget_for(self, player_key: str) -> Budget | None:
        """Someone else pays for the replies to an answer sheet, so the budget never holds one up."""
        standing = self.standings.get(player_key)
        return None if standing and standing.player.kind == "sheet" else self._budget

    def check_not_paused(self, player_key: str) -> None:
        """Raise `Paused` if no call may be sent to this player."""
        if reason := self.why_paused(player_key):
            raise Paused(reason)

    async def commit(self, facts: Sequence[Fact]) -> None:
        """Return once these facts are on disk."""
        self.warnings.note(facts)
        await self._journal.commit(facts)

    async def open_call(self, match_id: str, player_key: str, worst_case: float) -> OpenCall:
        """Wait until the budget has room for a call, and reserve that room. Raise `Paused` if it cannot be sent."""
        call = OpenCall(match_id, player_key, worst_case)
        self.check_not_paused(player_key)
        if budget := self._budget_for(player_key):
            await budget.reserve(call.id, worst_case)
        return call

    def reopen_call(self, match_id: str, player_key: str, worst_case: float) -> OpenCall:
        """Take over a call that an earlier command left in a batch."""
        call = OpenCall(match_id, player_key, worst_case)
        if self._budget:
            self._budget.take_over(call.id, worst_case)
        return call

    async def hold(self, call: OpenCall) -> None:
        """Store a call's worst case before it is sent, so that it counts against the budget even after a crash."""
        if facts := self._settlement(call, None):
            await self._journal.commit(facts)

    def cancel(self, call: OpenCall) -> None:
        """Give back what was reserved for a call that was never sent."""
        self._journal.add(self._settlement(call, 0.0))
        self.settle(call, 0.0)

    def settle(self, call: OpenCall, cost: float | None) -> None:
        """Count a call against the budget, at its worst case if `cost` is None. Only the first settlement counts."""
        if self._budget:
            self._budget.settle(call.id, cost)

    def _settlement(self, call: OpenCall, cost: float | None) -> list[Fact]:
        if not (self._budget and call.worst_case):
            return []
        return [Held(call.id, call.worst_case) if cost is None else Released(call.id)]

    async def answered(self, call: OpenCall, facts: Sequence[Fact], answer: Answered) -> None:
        """Price a reply, and store it in one transaction with the facts that go with it."""
        standing = self.standings[call.player_key]
        cost = cost_of(standing.pricing, answer.reply)
        answer = replace(answer, reply=replace(answer.reply, cost_usd=cost))
        standing.answered(answer)
        if self._budget and cost is None and not call.worst_case and standing.player.kind in ("function", "command"):
            self.warnings.note_unknown_cost(call.player_key)
        self._failing.pop(call.match_id, None)
        await self.commit([*facts, answer, *self._settlement(call, cost)])
        self.settle(call, cost)
        self._reporter.call_answered(cost)

    def faulted(self, call: OpenCall, fault: Fault, facts: Sequence[Fact] = ()) -> int:
        """Store a fault, and return how often its call has been sent again. Raise `Paused` if it is given up."""
        standing, cost = self.standings[call.player_key], None if fault.may_be_billed else 0.0
        stored = Faulted(call.id, call.match_id, call.player_key, fault.kind, str(fault))
        self._journal.add([stored, *facts, *self._settlement(call, cost)])
        self.settle(call, cost)
        self.warnings.note_fault(call.player_key, fault)

        failing_since, retries = self._failing.get(call.match_id, (call.sent_at, 0))
        if fault.kind == "rate_limit" and (standing.last_success or 0) > failing_since:
            # Other calls get through, so this one's turn will come.
            failing_since, retries = call.sent_at, 0
        self._failing[call.match_id] = failing_since, retries + 1

        reason = f"{standing.player.name}: {fault}"
        if (wait := fault.retry_after or 0) > LONGEST_RETRY_AFTER:
            standing.paused = f"{reason} It asks for a wait of {wait / 60:,.0f} minutes."
        gives_up = retries >= standing.retries_allowed(fault)
        if gives_up and standing.is_down(fault, failing_since):
            standing.paused = standing.paused or reason
        if gives_up or standing.paused:
            raise Paused(standing.paused or reason)
        return retries
