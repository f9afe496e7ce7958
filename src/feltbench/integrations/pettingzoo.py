"""This module offers a whole table as a PettingZoo environment, of the kind in which agents take turns (AEC)."""

from collections.abc import Mapping
from typing import Any

from feltbench.core.errors import unknown_name
from feltbench.core.game import AnyGame
from feltbench.integrations import needs_extra
from feltbench.match.stepper import DEFAULT_RETRIES
from feltbench.training.seating import Feedback, Seating, game_from

with needs_extra("pettingzoo"):
    from gymnasium.utils.seeding import np_random
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    from feltbench.integrations.spaces import AnyText, info_of, match_seed, request_of


class FeltbenchTable(AECEnv[str, str, str]):
    """`player_N` sits in seat N. The agent to move observes its request, and the others observe empty text.

    The arguments mean what they do for `Environment`.
    """

    metadata = {"name": "feltbench_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self,
        game: AnyGame | str,
        *,
        options: Mapping[str, Any] | None = None,
        retries: int = DEFAULT_RETRIES,
        step_rewards: bool = False,
        penalty: bool | float = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise unknown_name("render mode", str(render_mode), ["ansi"])
        self.render_mode = render_mode
        self._table = Seating(game_from(game, options), {}, retries, step_rewards, penalty)
        self.possible_agents = [f"player_{seat}" for seat in range(self._table.game.seats)]
        self.observation_spaces = {agent: AnyText() for agent in self.possible_agents}
        self.action_spaces = {agent: AnyText() for agent in self.possible_agents}
        self._dice, _ = np_random()
        self._told: dict[str, Feedback] = {}

    def observation_space(self, agent: str) -> Any:
        """Return the space of all text."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """Return the space of all text."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a match. The game's options are set once, when the environment is made."""
        if seed is not None:
            self._dice, _ = np_random(seed)
        self._table.reset(match_seed(seed, self._dice))
        self.agents = [*self.possible_agents]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._tell({})

    def step(self, action: str | None) -> None:
        """Take the selected agent's reply text or move; or None, once the match is over."""
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        feedback = self._table.step(action)  # type: ignore[arg-type]
        self._cumulative_rewards[agent] = 0.0
        self._tell({agent: feedback})

    def observe(self, agent: str) -> str:
        """Return the request that the agent has to answer now."""
        return request_of(self._told[agent])

    def render(self) -> str | None:
        """Return the position that the selected agent is asked about."""
        messages = self._told[self.agent_selection].messages
        return (messages[1]["content"] if messages else "") if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Give up the match."""
        self._table.close()

    def _tell(self, moved: Mapping[str, Feedback]) -> None:
        table, match = self._table, self._table.match
        self._told = {agent: moved.get(agent) or table.feedback(seat) for seat, agent in enumerate(self.agents)}
        self.rewards = {agent: told.reward for agent, told in self._told.items()}
        self.infos = {agent: info_of(told) for agent, told in self._told.items()}
        self.terminations = dict.fromkeys(self.agents, match.is_over)
        self.agent_selection = self.agents[0 if match.is_over else match.decision.seat]
        self._accumulate_rewards()


def env(game: AnyGame | str, **arguments: Any) -> AECEnv[str, str, str]:
    """Return a `FeltbenchTable`, in PettingZoo's usual wrapper."""
    return OrderEnforcingWrapper(FeltbenchTable(game, **arguments))
