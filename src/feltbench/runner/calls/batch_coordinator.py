"""The coordinator of a run whose calls go in batches, where a call outlives the process that made it."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from feltbench.match.facts import Collected, Fact, Held
from feltbench.players.models.pricing.prices import BATCH_SHARE
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.coordinator import CallCoordinator, CallInFlight
from feltbench.store.batches import StoredLine


def all_at_once(player: PlayerSpec) -> PlayerSpec:
    """A model with no limit on its calls in flight, or on how long they take."""
    unlimited = {"concurrency": 10**7, "timeout": 10**9, "stream": False}
    return replace(player, settings=player.settings.model_copy(update=unlimited)) if player.kind == "model" else player


class BatchCoordinator(CallCoordinator):
    """A call's worst case is stored with its batch, and not before, since a call that never left costs nothing."""

    _price_share = BATCH_SHARE
    _jitter_share = 0.0  # Calls that failed together are to wake together, and share the next batch.

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._notices.clear()
        self.awaited: dict[str, StoredLine] = {}
        """By match: the lines that an earlier command submitted, until their batch's queue takes them over."""
        self._resumed: dict[str, CallInFlight] = {}
        self._resumed_counts: Counter[str] = Counter()

    @property
    def calls_in_flight(self) -> int:
        """None is waited for when the run stops: the same command collects them."""
        return 0

    def resume_lines(self, lines: Mapping[str, StoredLine]) -> None:
        self.awaited |= lines
        for match_id, line in lines.items():
            call = CallInFlight(secrets.token_hex(10), line.batch.player_key, time.monotonic(), line.usd)
            self._resumed[match_id] = call
            self._resumed_counts[call.player_key] += 1
            if self._budget:
                self._budget.take_over(call.id, call.worst_case)

    def why_paused(self, player_key: str) -> str | None:
        # What was submitted is paid for, so nothing keeps it from being collected.
        return None if self._resumed_counts[player_key] and not self.stopped else super().why_paused(player_key)

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> None:
        if call := self._resumed.pop(match_id, None):
            self._resumed_counts[player_key] -= 1
            await self._providers[player_key].limit.enter()
            self._calls[match_id] = call
        else:
            await super().admit(match_id, player_key, most_input, most_output)

    def worst_case_of(self, match_id: str) -> float:
        """Of the call that the match has in flight."""
        return self._calls[match_id].worst_case

    async def _hold(self, call_id: str, usd: float) -> None:
        pass

    def _settling(self, match_id: str, call: CallInFlight, cost: float | None) -> list[Fact]:
        return [Collected(match_id), *([Held(call.id, call.worst_case)] if self._budget and cost is None else [])]
