"""A seating plays matches one reply at a time, with rewards. Every training interface is a view of this."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from feltbench.config.arguments import PlayerLike
from feltbench.core.calls import Reply
from feltbench.core.errors import IllegalMove, InputError, brief
from feltbench.core.game import AnyGame, Game, match_spec
from feltbench.core.grader import Grade, Grader
from feltbench.core.records import Entrant, MatchRecord, Step
from feltbench.core.registry import load_game
from feltbench.match.prompts import Prompt
from feltbench.match.stepper import Stepper
from feltbench.training.opponents import Opponents, opponent_spec

ReplyLike: TypeAlias = str | Mapping[str, Any] | Reply


@dataclass(frozen=True, slots=True)
class Feedback:
    """Feedback is what a seat is told after a reply."""

    messages: tuple[dict[str, str], ...]
    """These are the next request, with a `role` and `content` each. There are none once the match is done."""
    valid_actions: tuple[str, ...]
    reward: float
    """This is the seat's `score` once the match is done, less any regret and penalty that were asked for."""
    done: bool
    error: str | None = None
    """This says why the last reply was refused, if it was."""
    observation: Mapping[str, Any] = field(default_factory=dict)
    """This is what the seat may know now, as plain JSON."""
    grade: Grade | None = None
    """Where moves are graded, this has the `regret` of the move just played, the `best` move, and the `values`."""
    score: float | None = None
    """Once the match is done, this is the seat's score with the luck taken out."""


def game_from(game: AnyGame | str, options: Mapping[str, Any] | None) -> AnyGame:
    if isinstance(game, str):
        return load_game(game, options)
    if not isinstance(game, Game):
        raise InputError(f'A game is a name, such as "holdem", or one from load_game, not {brief(game)}.')
    if options:
        raise InputError("options go with a game's name. A game from load_game has its own.")
    return game


def as_reply(reply: ReplyLike) -> Reply:
    if isinstance(reply, str):
        return Reply(reply)
    if isinstance(reply, Mapping):
        # A policy's NumPy number is written as text, which the game reads as a number.
        return Reply(json.dumps(dict(reply), default=str))
    if not isinstance(reply, Reply):
        raise InputError(f'A reply is text, or a move such as {{"action": "fold"}}, not {brief(reply)}.')
    return reply


def chat_messages(prompt: Prompt) -> list[dict[str, str]]:
    return [{"role": said.role, "content": said.text} for said in prompt.messages]


def agent(retries: int) -> Entrant:
    """Return a player whose replies come from outside."""
    if not isinstance(retries, int) or retries < 0:
        raise InputError(f"retries is a whole number from 0 up, not {brief(retries)}.")
    return Entrant("agent", "agent", "function", {"retries": retries})


def _penalty(game: AnyGame, penalty: bool | float) -> float:
    if penalty is True:
        # A bad move can cost twice: by its own grade, and in the match's score.
        return 2.0 * game.scoring.most_at_stake
    if not isinstance(penalty, int | float) or not 0 <= penalty < math.inf:
        raise InputError(f"penalty is True, or the amount to take off, from 0 up. It cannot be {brief(penalty)}.")
    return float(penalty)


class Seating:
    """The seats that have no opponent in them are the caller's to answer for."""

    def __init__(
        self,
        game: AnyGame,
        opponents: Mapping[int, PlayerLike | None],
        retries: int,
        step_rewards: bool,
        penalty: bool | float,
    ) -> None:
        self.game = game
        self.penalty = _penalty(game, penalty)
        self._step_rewards = step_rewards
        own = agent(retries)
        self._opponents = Opponents({seat: opponent_spec(game, player) for seat, player in opponents.items()})
        self._players = [self._opponents.entrants.get(seat, own) for seat in range(game.seats)]
        self._graders = self._ready_graders() if step_rewards or not game.review_version else {}
        self._match: Stepper | None = None
        self._steps: list[Step] = []
        self._regrets: dict[int, float] = defaultdict(float)
        self._penalties: dict[int, float] = defaultdict(float)
        self._scores: list[float] | None = None

    def _ready_graders(self) -> dict[int, Grader]:
        """Return the grader of each of the caller's seats whose moves can be graded."""
        game, graders = self.game, {}
        spec = match_spec(game, "", 0, self._players)
        for seat in sorted(set(range(game.seats)) - set(self._opponents.entrants)):
            if (reason := game.why_ungraded(spec, seat)) and self._step_rewards:
                raise InputError(f"step_rewards needs moves that can be graded, and {reason}.")
            if game.grader and not reason:
                game.grader.prepare()
                graders[seat] = game.grader
        return graders

    @property
    def match(self) -> Stepper:
        if self._match is None:
            raise IllegalMove("No match is being played. Call reset.", "match_over")
        return self._match

    def reset(self, seed: str | int) -> None:
        self._steps, self._regrets, self._penalties = [], defaultdict(float), defaultdict(float)
        self._advance(Stepper(self.game, match_spec(self.game, str(seed), 0, self._players)))

    def step(self, reply: ReplyLike) -> Feedback:
        """Answer for the seat whose turn it is, and return what that seat is told."""
        match = self.match
        if match.is_over:
            raise IllegalMove("No match is being played. Call reset.", "match_over")
        seat = match.decision.seat
        step, rejection = match.answer(as_reply(reply))
        grade = None
        if step:
            self._steps.append(step)
            grade = self._graders[seat].grade(step) if seat in self._graders else None
        regret, penalty = grade.regret if grade and self._step_rewards else 0.0, self.penalty if rejection else 0.0
        self._regrets[seat] += regret
        self._penalties[seat] += penalty
        self._advance(match)
        return self.feedback(seat, regret + penalty, rejection.reason if rejection else None, grade)

    def feedback(self, seat: int, cost: float = 0.0, error: str | None = None, grade: Grade | None = None) -> Feedback:
        """A seat that is not to move gets no messages."""
        match, score = self.match, None if self._scores is None else self._scores[seat]
        reward = (0.0 if score is None else score - self._forfeit(seat)) - cost
        # The stepper's own copy is scored later, and must not be the caller's to change.
        observation = self.game.observe(match.state, seat)
        if match.is_over or match.decision.seat != seat:
            return Feedback((), (), reward, match.is_over, error, observation, grade, score)
        return Feedback(
            tuple(chat_messages(match.prompt)), match.decision.actions, reward, False, error, observation, grade
        )

    def close(self) -> None:
        self._match = None
        self._opponents.close()

    def _forfeit(self, seat: int) -> float:
        """Return the charge for the rounds that a seat missed, without which ending a match early would save costs.

        Each missed round costs what the seat's played rounds did on average, or the game's own charge if that is more.
        """
        if not self._step_rewards and not self._penalties[seat]:
            return 0.0
        missed = self.game.scoring.shortfall(self._record(self.match), seat)
        if missed is None or not missed.played:
            return 0.0
        regret = max(self._regrets[seat] / missed.played, missed.regret) if self._step_rewards else 0.0
        return missed.unplayed * (regret + self._penalties[seat] / missed.played)

    def _record(self, match: Stepper) -> MatchRecord:
        return MatchRecord(match.spec, match.opening, self._steps, match.result)

    def _advance(self, match: Stepper) -> None:
        # If an opponent raises, the match is given up, so that the next reply is not played from its seat.
        self._match = self._scores = None
        while not match.is_over and match.decision.seat in self._opponents.entrants:
            if step := self._opponents.move(match):
                self._steps.append(step)
        if match.is_over:
            self._scores = [seat.score for seat in self.game.scoring.score(self._record(match)).seats]
        self._match = match
