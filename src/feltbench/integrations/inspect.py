"""This module offers the exams as an Inspect AI task: `inspect eval feltbench/exam`.

Inspect imports this whenever it starts, so the rest of Feltbench is loaded only when the task is made.
"""

import asyncio
import math
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from feltbench.core.calls import Reply
from feltbench.integrations import needs_extra
from feltbench.match.stepper import DEFAULT_RETRIES

with needs_extra("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, ModelOutput
    from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
    from inspect_ai.solver import Generate, Solver, TaskState, solver

if TYPE_CHECKING:
    from feltbench.analysis.statistics.means import Mean

_ROLES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}


def _chat(messages: list[dict[str, str]]) -> list[Any]:
    return [_ROLES[message["role"]](content=message["content"]) for message in messages]


def _reply(output: ModelOutput) -> Reply:
    stop = output.stop_reason if output.choices else None
    refusal = "content filter" if stop == "content_filter" else None
    return Reply(output.completion, truncated=stop in ("max_tokens", "model_length"), refusal=refusal)


@solver
def ask(retries: int = DEFAULT_RETRIES) -> Solver:
    """Ask the question, and ask again with the reason while the reply is unusable."""
    from feltbench.training.answering import Answering

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        answering = Answering(state.metadata, retries)
        while True:
            state = await generate(state)
            answering.answer(_reply(state.output))
            if state.completed or not answering.messages:
                return state
            # The refused reply goes back as a run echoes it: bounded, and without its thinking.
            state.messages[-1:] = _chat(answering.messages[-2:])

    return solve


def _means(scores: list[SampleScore]) -> dict[str, "Mean"]:
    from feltbench.analysis.statistics.means import Mean, Sample

    by_game = defaultdict(list)
    for each in scores:
        row, weight = each.sample_metadata, each.score.metadata["weight"]
        by_game[row["game"]].append(Sample(str(row["seed_number"]), each.score.as_float(), weight))
    return {game: Mean.of(samples) for game, samples in by_game.items()}


def _overall(scores: list[SampleScore]) -> tuple[float, float]:
    from feltbench.analysis.statistics.skill import skill
    from feltbench.core.scoring import Scale

    estimate = skill(list(_means(scores).values()), Scale("skill", (-math.inf, math.inf)))
    return estimate.value, math.sqrt(estimate.variance)


@metric
def skill() -> Metric:
    """Skill is 0 for random play and 100 for the best move every time. It is the mean over the games."""

    def compute(scores: list[SampleScore]) -> float:
        return _overall(scores)[0]

    return compute


@metric
def mastery() -> Metric:
    """Mastery is the advanced exam's score. It is 0 for random play and 100 for the key, and the mean over games."""

    def compute(scores: list[SampleScore]) -> float:
        return _overall(scores)[0]

    return compute


@metric
def stderr() -> Metric:
    """This is the standard error of the overall score. Questions that share a seed are one unit of sampling."""

    def compute(scores: list[SampleScore]) -> float:
        return _overall(scores)[1]

    return compute


@metric
def by_game() -> Metric:
    """This is the score in each game."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        return {game: mean.value for game, mean in _means(scores).items()}

    return compute


@scorer(metrics=[skill(), stderr(), by_game()])
def answer_key() -> Scorer:
    """Mark the last reply, so that any solver can take the place of `ask`."""
    from feltbench.training.answering import Answering

    async def score(state: TaskState, target: Target) -> Score:
        answering = Answering(state.metadata, retries=0)
        answering.answer(_reply(state.output))
        mark = await asyncio.to_thread(answering.mark)
        given_up = (
            f"The best move is {mark.grade.best}. This gave up {mark.grade.regret:.4g}. {mark.grade.remark}".strip()
        )
        return Score(
            value=mark.score,
            answer=mark.answer,
            explanation=given_up if mark.answer else "No reply was usable, which earns what random play does.",
            metadata={"weight": mark.weight, "values": dict(mark.grade.values)},
        )

    return score


@task
def exam(
    games: str | list[str] | None = None,
    questions: int | None = None,
    seed: str | int | None = None,
    retries: int = DEFAULT_RETRIES,
    advanced: bool = False,
) -> Task:
    """Set the questions of `feltbench exam`: so many for each game, of the standard paper unless `seed` is given."""
    from feltbench.core.question import Question
    from feltbench.training.seating import agent
    from feltbench.training.supply import prompt_rows

    agent(retries)
    rows = prompt_rows(games or (), questions, None if seed is None else str(seed), advanced=advanced)
    samples = [
        Sample(
            id=number,
            input=_chat(row.pop("prompt")),
            target=Question.from_json(row["answer_key"]).best.label,
            metadata=row,
        )
        for number, row in enumerate(rows, 1)
    ]
    metrics = [mastery(), stderr(), by_game()] if advanced else None
    return Task(dataset=MemoryDataset(samples, "feltbench"), solver=ask(retries), scorer=answer_key(), metrics=metrics)
