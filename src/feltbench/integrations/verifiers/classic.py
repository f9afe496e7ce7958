"""These environments serve `verifiers.load_environment` and the `vf-eval` command."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import verifiers as vf
from datasets import Dataset
from verifiers.utils.message_utils import normalize_messages

from feltbench.core.calls import Reply
from feltbench.training.episodes import ExamSettings, MatchSettings

_EPISODE = "feltbench_episode"
_FIGURES = "feltbench_figures"


def _dataset(settings: ExamSettings | MatchSettings) -> Callable[[], Any]:
    """It is built when it is first needed, so an evaluation solves no training questions."""

    def build() -> Any:
        return Dataset.from_list(
            [{"prompt": task.pop("prompt"), "info": json.dumps(task)} for task in settings.tasks()]
        )

    return build


def _figure(name: str) -> Callable[[Any], float]:
    def read(state: Any) -> float:
        return float(state[_FIGURES][name])

    read.__name__ = f"feltbench_{name}" if name == "reward" else name
    return read


class ClassicEnv(vf.MultiTurnEnv):
    """Each turn is a whole request, as in a run. Steps are taken off the event loop, since they can wait."""

    def __init__(self, settings: ExamSettings | MatchSettings, headline: str, **datasets: Any) -> None:
        rubric = vf.Rubric([_figure(name) for name in ("reward", headline, "unusable")], weights=[1.0, 0.0, 0.0])
        super().__init__(rubric=rubric, **datasets)
        self._settings = settings

    async def setup_state(self, state: Any) -> None:
        """Start the episode."""
        episode = state[_EPISODE] = await asyncio.to_thread(self._settings.episode, state["info"])
        state["prompt"] = normalize_messages(episode.messages)

    async def get_prompt_messages(self, state: Any) -> Any:
        """Earlier decisions are not sent again: the request has all that the seat may know."""
        return await self.env_response([], state)

    async def env_response(self, messages: Any, state: Any, **_: Any) -> Any:
        """Return the next request."""
        return normalize_messages(state[_EPISODE].messages)

    async def add_model_response(self, state: Any, prompt_messages: Any, response: Any) -> None:
        """Record the reply, and play it."""
        await super().add_model_response(state, prompt_messages, response)
        reply = Reply(response.message.content or "", truncated=bool(response.message.is_truncated))
        await asyncio.to_thread(state[_EPISODE].answer, reply)

    @vf.stop(priority=200)
    async def episode_over(self, state: Any) -> bool:
        """It comes before the check for errors: verifiers counts an empty reply as one, where a run asks again."""
        if isinstance(state["error"], vf.EmptyModelResponseError):
            state["error"] = None
            await asyncio.to_thread(state[_EPISODE].answer, Reply(""))
        return not state[_EPISODE].messages

    @vf.cleanup
    async def finish_episode(self, state: Any) -> None:
        """Work out the reward, however the rollout ended."""
        if episode := state.pop(_EPISODE, None):
            state[_FIGURES] = await asyncio.to_thread(episode.finish)


def load_exam_environment(**arguments: Any) -> ClassicEnv:
    """With `training=True`, it trains on the questions of `seed`, and evaluates on the standard exam."""
    settings = ExamSettings.model_validate(arguments, extra="forbid")
    if not settings.training:
        return ClassicEnv(settings, settings.metric, eval_dataset=_dataset(settings))
    standard = ExamSettings(games=settings.games, advanced=settings.advanced)
    return ClassicEnv(settings, settings.metric, dataset=_dataset(settings), eval_dataset=_dataset(standard))


def load_match_environment(**arguments: Any) -> ClassicEnv:
    """The arguments are those of `MatchSettings`."""
    settings = MatchSettings.model_validate(arguments, extra="forbid")
    return ClassicEnv(settings, "score", dataset=_dataset(settings))
