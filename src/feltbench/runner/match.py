"""The match loop: from a specification, and whatever was stored before, to a stored result."""

import asyncio
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from feltbench.core.errors import CheckFailed, IllegalMove, StorageError
from feltbench.core.facts import Answered, Fact, Played, Rejected, Started, finished
from feltbench.core.game import bot_turn
from feltbench.core.play import Decision, Event, Move
from feltbench.core.records import MatchRecord, MatchSpec, Rejection, Reply, Step
from feltbench.core.selfplay import bot_chance
from feltbench.players.asking import Outcome, Paused, Question, ask_for_move, first_question
from feltbench.players.backend import Fault
from feltbench.players.function import ask_function
from feltbench.runner.calls.coordinator import Coordinator
from feltbench.runner.calls.request import call_model, most_input_tokens, request_for
from feltbench.runner.players import OpenPlayers
from feltbench.store.reader import Progress

_SECONDS_BETWEEN_BREATHS = 0.01


class Match:
    """Moves and verdicts follow from the replies, so they wait in memory and go to disk with the next reply."""

    def __init__(self, spec: MatchSpec, progress: Progress, lineup: OpenPlayers, coordinator: Coordinator) -> None:
        self._spec = spec
        self._progress = progress
        self._lineup = lineup
        self._coordinator = coordinator
        self._names = [player.display_name or player.name for player in spec.players]
        self._game = lineup.game_of(spec)
        self._players = [lineup.players[player.key] for player in spec.players]
        self._moves: list[tuple[Move, bool]] = []
        # A thousand matches may wait on models at once, and all their steps would fill the memory.
        self._steps: list[Step] | None = [] if all(player.kind == "bot" for player in self._players) else None
        self._unwritten: list[Fact] = []

    async def play(self) -> None:
        """Raises `Paused` if a player cannot go on."""
        game, spec = self._game, self._spec
        state, opening = game.start(spec.seed)
        self._unwritten.append(Started(spec, opening))
        self._announce(opening)
        breathed = time.perf_counter()
        try:
            while (decision := game.pending(state)) is not None:
                await self._play_step(state, decision)
                # Bots never wait, and must not hold up the calls of other matches.
                if time.perf_counter() - breathed > _SECONDS_BETWEEN_BREATHS:
                    await asyncio.sleep(0)
                    breathed = time.perf_counter()
        except Paused:
            with suppress(StorageError):
                await self._coordinator.commit(self._take_unwritten())
            raise
        ending = finished(MatchRecord(spec, opening, self._steps or self._retraced(), game.result(state)), game.scoring)
        await self._coordinator.commit([*self._take_unwritten(), ending])

    def _retraced(self) -> list[Step]:
        """The steps that were not kept, from the moves."""
        game, steps = self._game, []
        state, _ = game.start(self._spec.seed)
        for number, (move, fallback) in enumerate(self._moves):
            decision = game.pending(state)
            assert decision is not None
            observation = game.observe(state, decision.seat)
            steps.append(Step.of(number, decision, observation, *game.apply(state, move), fallback))
        return steps

    def _take_unwritten(self) -> list[Fact]:
        facts, self._unwritten = self._unwritten, []
        return facts

    def _announce(self, events: Sequence[Event]) -> None:
        if self._lineup.onlooker:
            self._lineup.onlooker(self._game, self._names, events)
        for seat, player in enumerate(self._players):
            if player.kind == "human" and self._lineup.person:
                seen = [event for event in events if event.visible_to(seat)]
                self._lineup.person.see(self._game, self._names, seat, seen)

    async def _play_step(self, state: Any, decision: Decision) -> None:
        game, number, player = self._game, len(self._moves), self._players[decision.seat]
        turn = bot_turn(game, state, decision, bot_chance(self._spec.seed, player.name, number))
        is_stored = number < len(self._progress.moves)
        if is_stored:
            outcome = self._replay(state, number)
        elif player.kind == "bot":
            outcome = Outcome(*game.apply(state, game.bots[player.bot](turn)))
        else:
            retries = None if player.kind == "human" else player.settings.retries
            question = first_question(game, decision, turn.observation)
            outcome = await ask_for_move(question, state, self._answer, retries, self._note_rejection)
        step = Step.of(number, decision, turn.observation, *outcome)
        self._moves.append((step.move, outcome.fallback))
        if self._steps is not None:
            self._steps.append(step)
        if not is_stored:
            self._unwritten.append(Played(self._spec.id, step))
        self._announce(outcome.events)

    def _replay(self, state: Any, number: int) -> Outcome:
        move, fallback = self._progress.moves[number]
        try:
            return Outcome(*self._game.apply(state, move), fallback)
        except IllegalMove as error:
            raise CheckFailed(f"Match {self._spec.id} cannot resume: its step {number} is illegal. {error}") from None

    def _note_rejection(self, attempt: int, rejection: Rejection) -> None:
        self._unwritten.append(Rejected(self._spec.id, len(self._moves), attempt, rejection))

    async def _answer(self, question: Question) -> Reply:
        """The stored reply if there is one; otherwise a new one, which is on disk before it is returned."""
        moves, stored = self._progress
        if len(self._moves) == len(moves) and question.attempt < len(stored):
            return stored[question.attempt]
        player = self._players[question.decision.seat]
        if player.kind == "model":
            return await self._ask_model(question)
        if player.function:
            reply = await ask_function(player.function, question)
        else:
            assert self._lineup.person is not None
            # So that a live report knows to hold back this seed's other replays.
            await self._coordinator.commit(self._take_unwritten())
            reply = Reply(json.dumps(await self._lineup.person.choose(question), ensure_ascii=False), cost_usd=0.0)
        await self._coordinator.commit([*self._take_unwritten(), self._answered(question, reply)])
        return reply

    def _answered(self, question: Question, reply: Reply) -> Answered:
        seat, spec = question.decision.seat, self._spec
        return Answered(
            spec.id, len(self._moves), question.attempt, seat, spec.players[seat].key, question.messages, reply
        )

    async def _ask_model(self, question: Question) -> Reply:
        seat, match_id = question.decision.seat, self._spec.id
        key, player = self._spec.players[seat].key, self._players[seat]
        backend, request = self._lineup.backends[key], request_for(player, question)
        while True:
            await self._coordinator.admit(match_id, key, most_input_tokens(request), backend.max_tokens)
            try:
                reply = await call_model(player, backend, request)
            except Fault as fault:
                await self._coordinator.faulted(match_id, fault)
            else:
                await self._coordinator.answered(self._take_unwritten(), self._answered(question, reply))
                return reply
