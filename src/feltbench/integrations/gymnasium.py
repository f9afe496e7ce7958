"""One seat is a Gymnasium environment. Importing this registers `feltbench/GAME-v0` for each installed game."""

from copy import deepcopy
from typing import Any

from feltbench.api.environment import Environment
from feltbench.core.errors import unknown_name
from feltbench.core.game import AnyGame
from feltbench.core.registry import game_names
from feltbench.integrations import needs_extra
from feltbench.training.seating import Feedback

with needs_extra("gymnasium"):
    import gymnasium

    from feltbench.integrations.spaces import AnyText, info_of, match_seed, request_of


class FeltbenchEnv(gymnasium.Env[str, str]):
    """The observation is the request, and the action is the reply. Other arguments are those of `Environment`."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, game: AnyGame | str, render_mode: str | None = None, **arguments: Any) -> None:
        if render_mode not in (None, "ansi"):
            raise unknown_name("render mode", str(render_mode), ["ansi"])
        self.render_mode = render_mode
        self.observation_space, self.action_space = AnyText(), AnyText()
        self._environment = Environment(game, **arguments)
        self._feedback = Feedback((), (), 0.0, False)
        self._ended_unplayed = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Start a match. The game's options are set once, when the environment is made."""
        super().reset(seed=seed)
        self._feedback = self._environment.reset(match_seed(seed, self.np_random))
        self._ended_unplayed = self._feedback.done
        return request_of(self._feedback), info_of(self._feedback)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Take reply text or a move."""
        # Only a step can end an episode here, though a match can end before the seat has moved.
        feedback = deepcopy(self._feedback) if self._ended_unplayed else self._environment.step(action)
        self._feedback, self._ended_unplayed = feedback, False
        return request_of(feedback), feedback.reward, feedback.done, False, info_of(feedback)

    def render(self) -> Any:
        """Return the position that the seat is asked about."""
        if self.render_mode == "ansi":
            return self._feedback.messages[1]["content"] if self._feedback.messages else ""
        return None

    def close(self) -> None:
        """Let go of the connections to any opponents that are models."""
        self._environment.close()


for _game in game_names():
    gymnasium.register(f"feltbench/{_game}-v0", f"{__name__}:FeltbenchEnv", kwargs={"game": _game})
