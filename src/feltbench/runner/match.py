"""This module drives one match's stepper: it asks the players, and stores each reply before it is played."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

from feltbench.core.calls import EXCUSED, Rejection, Reply, ToolResult
from feltbench.core.errors import CheckFailed, IllegalMove, Paused, StorageError
from feltbench.core.moves import Event
from feltbench.core.records import MatchSpec, Step
from feltbench.core.registry import game_of
from feltbench.match.stepper import Stepper
from feltbench.runner.calls.asking import ask
from feltbench.runner.calls.coordinator import Coordinator
from feltbench.runner.calls.tool_use import run_tools
from feltbench.runner.cut_offs import is_excused, wait_for_higher_limit
from feltbench.runner.players import OpenPlayers
from feltbench.store.reader import SavedPlay

_SECONDS_BETWEEN_BREATHS = 0.01

LoadSaved: TypeAlias = Callable[[], Awaitable[SavedPlay]]
"""This returns what is stored of a match. It is called at each start, as when the match's worker was lost."""

Venue: TypeAlias = Callable[[MatchSpec, LoadSaved, Coordinator], Awaitable[None]]
"""A venue plays one match, here or on a cluster."""


class Match:
    """Moves and verdicts follow from the replies, so they wait in the stepper and go to disk with the next reply."""

    def __init__(self, spec: MatchSpec, saved: SavedPlay, players: OpenPlayers, coordinator: Coordinator) -> None:
        self._stepper = Stepper(game_of(spec), spec)
        self._saved = saved
        self._last_spare: Reply | None = None
        self._players = players
        self._coordinator = coordinator
        self._seated_person = players.person if any(player.kind == "human" for player in spec.players) else None

    async def play(self) -> None:
        """Play the match to its end, or raise `Paused` if a player cannot go on."""
        stepper = self._stepper
        self._announce(stepper.opening)
        try:
            await self._resume()
            breathed = time.perf_counter()
            while not stepper.is_over:
                if stepper.player.kind == "bot":
                    self._played(stepper.play(stepper.bot_move()))
                elif stepper.calls_tools(reply := await self._ask()):
                    await self._run_tools(reply)
                else:
                    self._wait_if_excused(reply, self._judge(reply))
                # Bots never wait, and must not hold up the calls of other matches.
                if time.perf_counter() - breathed > _SECONDS_BETWEEN_BREATHS:
                    await asyncio.sleep(0)
                    breathed = time.perf_counter()
        except Paused:
            with suppress(StorageError):
                await self._coordinator.commit(stepper.take_facts())
            raise
        await self._coordinator.commit(stepper.take_facts())

    async def _resume(self) -> None:
        stepper = self._stepper
        for move, fallback in self._saved.moves:
            stepper.take_facts()
            try:
                self._played(stepper.play(move, fallback))
            except IllegalMove as error:
                where = f"Match {stepper.spec.id} cannot resume: its step {stepper.number}"
                raise CheckFailed(f"{where} is illegal. {error}") from None
        for attempt in self._saved.attempts:
            # A stored refusal stands, though a later release might have read the reply otherwise.
            reply, rejection = attempt.reply, attempt.rejection
            if rejection:
                self._played(stepper.refuse(reply, rejection).step)
            elif stepper.calls_tools(reply):
                await self._run_tools(reply, attempt.tool_results)
            else:
                rejection = self._judge(reply)
            if attempt is self._saved.attempts[-1]:
                self._wait_if_excused(reply, rejection, is_resuming=True)

    async def _run_tools(self, reply: Reply, stored: Sequence[ToolResult] = ()) -> None:
        await run_tools(self._stepper, reply, self._players.sandbox, self._coordinator.commit, stored)

    def _judge(self, reply: Reply) -> Rejection | None:
        step, rejection = self._stepper.answer(reply, is_excused(reply, self._stepper.is_last_try))
        self._played(step)
        return rejection

    def _wait_if_excused(self, reply: Reply, rejection: Rejection | None, is_resuming: bool = False) -> None:
        if rejection and rejection.kind == EXCUSED:
            wait_for_higher_limit(self._players.specs[self._stepper.player.key], reply, is_resuming)

    def _played(self, step: Step | None) -> None:
        if step is None:
            return
        if step.fallback and (person := self._seated_person) and step.kind not in self._stepper.game.secret_kinds:
            player = self._stepper.spec.players[step.seat]
            person.see_fallback(player.display_name or player.name)
        self._announce(step.events)

    def _announce(self, events: Sequence[Event]) -> None:
        game, seated = self._stepper.game, self._stepper.spec.players
        names = [player.display_name or player.name for player in seated]
        if self._players.onlooker:
            self._players.onlooker(game, names, events)
        for seat, player in enumerate(seated):
            if player.kind == "human" and self._players.person:
                self._players.person.see(game, names, seat, [event for event in events if event.visible_to(seat)])

    async def _ask(self) -> Reply:
        """Return a new reply, once it is on disk."""
        stepper = self._stepper
        player = self._players.specs[stepper.player.key]
        is_discreet = stepper.decision.kind in (*stepper.game.secret_kinds, *stepper.game.unannounced_kinds)
        if self._seated_person and player.kind != "human" and not is_discreet:
            self._seated_person.wait_for(stepper.decision.seat)
        # After an excused reply the prompt is the same, and its spare has been used.
        if (spare := self._saved.spare_for(stepper.number, stepper.prompt.messages)) and spare is not self._last_spare:
            reply = self._last_spare = spare
        elif player.is_called:
            backend = self._players.backends[player.key]
            if player.key in self._players.batched:
                # The reply may come to a later command, and until then the boards should show the question as asked.
                await self._coordinator.commit(stepper.take_facts())
            reply = await ask(player, backend, stepper.prompt, self._coordinator, stepper.spec.id)
            await self._coordinator.answered(stepper.take_facts(), stepper.answered(reply))
            return reply
        else:
            assert self._players.person is not None
            # So that a live report knows to hold back this seed's other replays.
            await self._coordinator.commit(stepper.take_facts())
            move = await self._players.person.choose(stepper.prompt)
            reply = Reply(json.dumps(move, ensure_ascii=False), cost_usd=0.0)
        await self._coordinator.commit([*stepper.take_facts(), stepper.answered(reply)])
        return reply
