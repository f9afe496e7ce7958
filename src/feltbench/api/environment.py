"""One match driven step by step, as a training loop needs: text in, reward out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from feltbench.core.errors import IllegalMove, InputError, unknown_name
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.records import Entrant, Reply
from feltbench.core.selfplay import bot_entrant
from feltbench.core.stepper import DEFAULT_RETRIES, Stepper


@dataclass(frozen=True, slots=True)
class Feedback:
    """`reward` is 0 until the match is done, and then the seat's score with the luck taken out."""

    messages: tuple[dict[str, str], ...]
    """The next request, as chat messages with `role` and `content`. Empty once the match is done."""
    valid_actions: tuple[str, ...]
    reward: float
    done: bool
    error: str | None = None
    """Why the last reply was refused, if it was."""


class Environment:
    """One seat of a game, with the prompts, parser, retries and scoring of a run. Bots take the other seats."""

    def __init__(
        self, game: AnyGame, *, seat: int = 0, opponent: str | None = None, retries: int = DEFAULT_RETRIES
    ) -> None:
        self._bot = (opponent or next(iter(game.bots))).removeprefix("bot:")
        if self._bot not in game.bots:
            raise unknown_name(f"{game.name} bot", self._bot, game.bots)
        if not 0 <= seat < game.seats:
            raise InputError(f"The seat must be from 0 to {game.seats - 1}.")
        self._game, self._seat, self._retries = game, seat, retries
        self._match: Stepper | None = None

    def reset(self, seed: str | int) -> Feedback:
        players = [bot_entrant(self._bot)] * self._game.seats
        players[self._seat] = Entrant("agent", "agent", "function", {"retries": self._retries})
        self._match = Stepper(self._game, match_spec(self._game, str(seed), 0, players))
        return self._advance(self._match, None)

    def step(self, reply: str | Mapping[str, Any]) -> Feedback:
        """Take reply text or a move. A refused one is asked for again, and after the last retry falls back."""
        if self._match is None or self._match.is_over:
            raise IllegalMove("No match is being played. Call reset.", "match_over")
        rejection = self._match.answer(Reply(reply if isinstance(reply, str) else json.dumps(dict(reply)))).rejection
        return self._advance(self._match, rejection.reason if rejection else None)

    def _advance(self, match: Stepper, error: str | None) -> Feedback:
        while not match.is_over and match.decision.seat != self._seat:
            match.play(match.bot_move())
        if match.is_over:
            return Feedback((), (), self._game.scoring.score(match.record()).seats[self._seat].score, True, error)
        messages = tuple({"role": role, "content": text} for role, text in match.prompt.messages)
        return Feedback(messages, match.decision.actions, 0.0, False, error)
