"""This coordinator admits the calls that go in batches, which outlive the process that made them."""

import asyncio
from collections.abc import Collection, Mapping, Sequence

from feltbench.core.errors import InputError, Paused
from feltbench.match.facts import Answered, Collected, Fact
from feltbench.players.backend import Fault
from feltbench.runner.calls.asking import backoff
from feltbench.runner.calls.ledger import Ledger, OpenCall
from feltbench.store.batches import StoredLine


class BatchCoordinator:
    """Only the budget limits these calls. Their worst cases are stored with their batch, when it is submitted."""

    def __init__(self, ledger: Ledger, players: Collection[str]) -> None:
        self.players = players
        """These are the keys of the players whose calls go in batches."""
        self._ledger = ledger
        self._calls: dict[str, OpenCall] = {}
        self._resumed: dict[str, OpenCall] = {}
        self.awaited: dict[str, StoredLine] = {}
        """By match, these are the lines that an earlier command submitted, until their queue takes them over."""

    def resume_lines(self, lines: Mapping[str, StoredLine]) -> None:
        """Take over the lines that an earlier command submitted for matches that are about to be played."""
        if direct := sum(line.batch.player_key not in self.players for line in lines.values()):
            raise InputError(
                f"Questions here that were submitted in a batch, and are paid for: {direct:,}. "
                "Run with --batch to collect them."
            )
        self.awaited |= lines
        for match_id, line in lines.items():
            self._resumed[match_id] = self._ledger.reopen_call(match_id, line.batch.player_key, line.usd)

    def worst_case_of(self, match_id: str) -> float:
        """Return the most that the match's open call can cost."""
        return self._calls[match_id].worst_case

    async def commit(self, facts: Sequence[Fact]) -> None:
        await self._ledger.commit(facts)

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> None:
        # What was submitted is paid for, so nothing keeps it from being collected.
        if not (call := self._resumed.pop(match_id, None)):
            standing = self._ledger.standings[player_key]
            worst_case = (
                0.0 if standing.player.kind == "sheet" else standing.worst_case(most_input, most_output, in_batch=True)
            )
            call = await self._ledger.open_call(match_id, player_key, worst_case)
            if reason := self._ledger.why_paused(player_key):
                self._ledger.cancel(call)
                raise Paused(reason)
        self._calls[match_id] = call

    async def answered(self, facts: Sequence[Fact], answer: Answered) -> None:
        await self._ledger.answered(self._calls[answer.match_id], [*facts, Collected(answer.match_id)], answer)
        self.end_call(answer.match_id)

    async def faulted(self, match_id: str, fault: Fault) -> None:
        retries = self._ledger.faulted(self._calls.pop(match_id), fault, [Collected(match_id)])
        # With no jitter, calls that failed together wake together and share the next batch.
        await asyncio.sleep(backoff(fault, retries))

    def end_call(self, match_id: str) -> None:
        """Close the match's call, if it has one. A line that is still in its batch counts at its worst case."""
        if call := self._calls.pop(match_id, None) or self._resumed.pop(match_id, None):
            self._ledger.settle(call, None)
