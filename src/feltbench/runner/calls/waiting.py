"""These notices say who is being waited for, since one silent server holds up every player."""

import asyncio
import time
from collections.abc import Callable

from feltbench.analysis.formatting import plural
from feltbench.players.spec import PlayerSpec

PATIENCE_SECONDS = 60.0

_LONGEST_SILENCE = 15
"""Notices come at doubling intervals, up to this many times the patience."""


class WaitNotices:
    """A player is waited for while it has calls in flight and none of them ends."""

    def __init__(self, player: PlayerSpec, inform: Callable[[str], None]) -> None:
        self._player = player
        self._inform = inform
        self._in_flight = 0
        self._quiet_since = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def call_sent(self) -> None:
        self._in_flight += 1
        if self._in_flight == 1:
            self._restart()

    def call_ended(self) -> None:
        self._in_flight -= 1
        self._restart()

    def _restart(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._quiet_since = time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._say) if self._in_flight else None

    def _say(self) -> None:
        waited = time.monotonic() - self._quiet_since
        self._inform(
            f"Waiting for {self._player.name}: no answer for {waited:,.0f} s, with {plural(self._in_flight, 'call')} "
            f"in flight. A call is given up after {self._player.settings.timeout:,g} s (--timeout)."
        )
        self._timer = asyncio.get_running_loop().call_later(min(waited, _LONGEST_SILENCE * PATIENCE_SECONDS), self._say)
