"""A coordinator stands between matches and the ledger. A run has its coordinators once, however many machines play."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from feltbench.match.facts import Answered, Fact
from feltbench.players.backend import Fault
from feltbench.runner.calls.asking import LONGEST_RETRY_AFTER, CallGate, backoff
from feltbench.runner.calls.concurrency import ConcurrencyLimit
from feltbench.runner.calls.ledger import Ledger, OpenCall
from feltbench.runner.calls.waiting import WaitNotices
from feltbench.runner.progress import Reporter


class Coordinator(CallGate, Protocol):
    """A match has at most one call at a time: it calls `admit`, and then `answered` or `faulted`.

    `admit` and `faulted` raise `Paused` if the match cannot go on.
    """

    async def commit(self, facts: Sequence[Fact]) -> None:
        """Return once these facts are on disk."""

    async def answered(self, facts: Sequence[Fact], answer: Answered) -> None:
        """Price the reply and commit it, after the facts that led up to it."""


class DirectCoordinator:
    """It admits the calls that are answered while we wait, up to each player's concurrency."""

    def __init__(self, ledger: Ledger, reporter: Reporter) -> None:
        self._ledger = ledger
        self._limits: dict[str, ConcurrencyLimit] = {}
        self._notices: dict[str, WaitNotices] = {}
        self._on_trial: set[str] = set()
        """Under a budget, a player with no sure price makes one call at a time until it has answered one."""
        for key, standing in ledger.standings.items():
            self._limits[key] = ConcurrencyLimit(standing.player.settings.concurrency)
            self._notices[key] = WaitNotices(standing.player, reporter.inform)
            if ledger.has_budget and not standing.has_sure_price:
                self._on_trial.add(key)
                self._limits[key].limit = 1
        self._calls: dict[str, OpenCall] = {}
        self._jitter = random.Random()

    @property
    def calls_in_flight(self) -> int:
        return len(self._calls)

    async def commit(self, facts: Sequence[Fact]) -> None:
        await self._ledger.commit(facts)

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> float:
        standing, limit, call = self._ledger.standings[player_key], self._limits[player_key], None
        await limit.enter()
        try:
            call = await self._ledger.open_call(match_id, player_key, standing.worst_case(most_input, most_output))
            await self._ledger.hold(call)
            self._ledger.check_not_paused(player_key)
        except BaseException:
            if call:
                self._ledger.cancel(call)
            limit.leave()
            raise
        self._calls[match_id] = replace(call, sent_at=time.monotonic())
        self._notices[player_key].call_sent()
        return standing.player.settings.timeout

    async def answered(self, facts: Sequence[Fact], answer: Answered) -> None:
        key, limit = answer.player_key, self._limits[answer.player_key]
        # The place is kept until the reply is on disk, so a crash never loses more calls than the concurrency.
        await self._ledger.answered(self._calls[answer.match_id], facts, answer)
        if key in self._on_trial:
            self._on_trial.remove(key)
            limit.limit = self._ledger.standings[key].player.settings.concurrency
        limit.succeeded()
        self.end_call(answer.match_id)

    async def faulted(self, match_id: str, fault: Fault) -> None:
        call = self._calls[match_id]
        if fault.kind == "rate_limit" and (fault.retry_after or 0) <= LONGEST_RETRY_AFTER:
            self._limits[call.player_key].rate_limited(call.sent_at, fault.retry_after)
        try:
            retries = self._ledger.faulted(call, fault)
        finally:
            self.end_call(match_id)
        await asyncio.sleep(backoff(fault, retries, self._jitter.random()))

    def end_call(self, match_id: str) -> None:
        """Free the place of the match's call, if it has one. A call that was abandoned counts at its worst case."""
        if call := self._calls.pop(match_id, None):
            self._notices[call.player_key].call_ended()
            self._limits[call.player_key].leave()
            self._ledger.settle(call, None)
