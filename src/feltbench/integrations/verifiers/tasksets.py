"""These tasksets serve `verifiers.v1` and its `eval` command."""

import asyncio
from collections.abc import Iterator
from typing import Any

import verifiers.v1 as vf
from openai import AsyncOpenAI

from feltbench.core.calls import Reply
from feltbench.core.errors import InputError
from feltbench.training.episodes import ExamSettings, MatchSettings


class RequestHarness(vf.Harness[vf.HarnessConfig]):
    """It sends each turn as a whole request, as a run does. It runs no program, so it needs no sandbox."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: Any, data: Any
    ) -> Any:
        """A task has no prompt of its own: its environment sends every turn."""
        raise InputError("Feltbench's tasks are played by their own environment. Leave --env.id unset.")

    async def resume(
        self,
        ctx: Any,
        trace: Any,
        runtime: Any,
        endpoint: str,
        secret: str,
        mcp_urls: Any,
        data: Any,
        messages: Any,
        tool_interception_url: str | None = None,
    ) -> Any:
        """Ask `messages` alone. A system prompt that was configured for the taskset is added to the game's."""
        request: Any = [{"role": message.role, "content": message.content} for message in messages]
        if data.system_prompt:
            request[0]["content"] += f"\n\n{data.system_prompt}"
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            await client.chat.completions.create(model=ctx.model, messages=request)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class FeltbenchData(vf.TaskData):
    """`info` is what an episode starts from."""

    info: dict[str, Any]


class FeltbenchTask(vf.Task[FeltbenchData]):
    """A task is a question or a match."""


class FeltbenchEnvConfig(vf.EnvConfig):
    """One agent plays, on this machine."""

    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class FeltbenchEnv(vf.Env[FeltbenchEnvConfig]):
    """It plays a task's episode. A step can wait on an opponent or a grader, so it is taken off the event loop."""

    async def run(self, task: FeltbenchTask, agents: Any) -> None:
        """Record one trace, with a branch for each decision."""
        episode = await asyncio.to_thread(self.config.taskset.episode, task.data.info)
        async with agents.agent.interaction(task) as interaction:
            while episode.messages and not (segment := await interaction.turn(episode.messages)).terminated:
                truncated = interaction.trace.calls[-1].finish_reason == "length"
                await asyncio.to_thread(episode.answer, Reply(segment.last_reply, truncated=truncated))
            figures = await asyncio.to_thread(episode.finish)
            interaction.trace.record_reward("feltbench", figures.pop("reward"))
            interaction.trace.record_metrics(figures)


def _tasks(config: Any) -> Iterator[FeltbenchTask]:
    for number, task in enumerate(config.tasks()):
        del task["prompt"]
        yield FeltbenchTask(FeltbenchData(idx=number, info=task), config.task)


class ExamConfig(vf.TasksetConfig, ExamSettings):
    """These are the flags under `--env.taskset`."""


class ExamTaskset(vf.Taskset[FeltbenchTask, ExamConfig]):
    """It has a task for each question."""

    def load(self) -> Iterator[FeltbenchTask]:
        """The games take turns."""
        return _tasks(self.config)


class MatchConfig(vf.TasksetConfig, MatchSettings):
    """These are the flags under `--env.taskset`."""


class MatchTaskset(vf.Taskset[FeltbenchTask, MatchConfig]):
    """It has a task for each match."""

    def load(self) -> Iterator[FeltbenchTask]:
        """The seats take turns."""
        return _tasks(self.config)
