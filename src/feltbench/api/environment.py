"""An environment drives one seat of a match step by step, taking text and giving rewards."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from feltbench.config.arguments import PlayerLike
from feltbench.core.errors import InputError
from feltbench.core.game import AnyGame
from feltbench.match.stepper import DEFAULT_RETRIES
from feltbench.training.opponents import opponent_spec
from feltbench.training.seating import Feedback, ReplyLike, Seating, game_from


class Environment:
    """It plays one seat of a game, with the prompts, parser, retries and scoring of a run.

    `game` is a name, with any `options`, or a game from `load_game`. `opponent` is a bot, a model, a function or a
    `Player` for all the other seats, or a list with one for each. With `step_rewards`, a graded move costs its regret.
    With `penalty`, an unusable reply costs that amount; `True` makes it more than any legal move can. Either
    cost is also charged for the rounds that a seat misses, so that going broke never pays.
    """

    def __init__(
        self,
        game: AnyGame | str,
        *,
        options: Mapping[str, Any] | None = None,
        seat: int = 0,
        opponent: PlayerLike | Sequence[PlayerLike] | None = None,
        retries: int = DEFAULT_RETRIES,
        step_rewards: bool = False,
        penalty: bool | float = False,
    ) -> None:
        self.game = game = game_from(game, options)
        if seat not in range(game.seats):
            raise InputError(f"The seat must be from 0 to {game.seats - 1}.")
        others = [other for other in range(game.seats) if other != seat]
        seated: Sequence[PlayerLike | None]
        if isinstance(opponent, Sequence) and not isinstance(opponent, str):
            seated = opponent
        else:
            opponent_spec(game, opponent)  # A wrong name is an error even at a game for one.
            seated = [opponent] * len(others)
        if len(seated) != len(others):
            raise InputError(
                f"Give one opponent, or a list of {len(others)}: {game.title} has {game.seats} seats here."
            )
        self._seat = seat
        self._table = Seating(game, dict(zip(others, seated, strict=True)), retries, step_rewards, penalty)

    @property
    def penalty(self) -> float:
        """Return what each unusable reply costs."""
        return self._table.penalty

    def reset(self, seed: str | int) -> Feedback:
        """Start the match of this seed. It can be over at once, if the seat never has to move."""
        self._table.reset(seed)
        return self._table.feedback(self._seat)

    def step(self, reply: ReplyLike) -> Feedback:
        """Take reply text or a move. A refused one is asked for again, and after the last retry falls back."""
        return self._table.step(reply)

    def close(self) -> None:
        """Let go of the connections to any opponents that are models."""
        self._table.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
