"""What a plan would cost, worked out from matches among bots. No model is called and nothing is written."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from feltbench.analysis.skill import resolvable_gap
from feltbench.config.plan import Plan, Task
from feltbench.core.chance import hash_hex
from feltbench.core.exam import AnyExam, Exam
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.papers import first_questions, shipped, solved
from feltbench.core.play import Decision
from feltbench.core.prompts import first_prompt
from feltbench.core.questions import Question
from feltbench.core.records import Usage
from feltbench.core.selfplay import play_bots
from feltbench.players.models import Pricing, is_reasoning, reply_limit
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.coordinator import price_list
from feltbench.runner.schedule import Schedule
from feltbench.runner.seeds import seeds_of
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import RunReader, read_run

CHARACTERS_PER_TOKEN = 3.3
REPLY_TOKENS = 120
REASONING_TOKENS = 1500

_SAMPLED_MATCHES = 20
_SAMPLED_DECISIONS = 3000
_SAMPLED_QUESTIONS = 200


@dataclass(frozen=True, slots=True)
class CostEstimate:
    """For one player at one game, over the matches that are still to be played. Retries are not counted."""

    game: str
    player: str
    matches: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    most_cost_usd: float | None
    """If every reply ran to the token limit."""
    resolvable_gap: float | None = None
    """For an exam: the gap in skill between two players that its questions settle four times in five."""


def _paper(exam: AnyExam, task: Task, seeds: Sequence[str], reader: RunReader | None) -> list[list[Question]]:
    """Questions that are not solved yet are stood in for by the standard exam's, or else by a few solved now."""
    stored = reader.questions(setup_key(exam)) if reader else {}
    others = list(islice(shipped(exam), task.seeds)) or [
        solved(exam, seed, number) for number, seed in enumerate(seeds[: min(task.seeds, _SAMPLED_MATCHES)])
    ]
    found = (stored.get(seed, other) for seed, other in zip(seeds, cycle(others)))
    return first_questions(found, task.questions or 0)


def _prompt_tokens(exam: AnyGame, sample: Sequence[Question]) -> int:
    prompts = [first_prompt(exam, question.decision, question.observation) for question in sample]
    characters = sum(len(message.text) for prompt in prompts for message in prompt.messages)
    return round(characters / len(prompts) / CHARACTERS_PER_TOKEN)


def _calls_and_prompt_tokens(game: AnyGame) -> tuple[float, int]:
    """The mean number of decisions of one seat in a match, and the mean size of a prompt."""
    sizes = []

    def measure(state: Any, decision: Decision) -> None:
        messages = first_prompt(game, decision, game.observe(state, decision.seat)).messages
        sizes.append(sum(len(message.text) for message in messages))

    matches = 0
    while matches < _SAMPLED_MATCHES and len(sizes) < _SAMPLED_DECISIONS:
        play_bots(game, hash_hex(f"estimate:{matches}"), [next(iter(game.bots))] * game.seats, measure)
        matches += 1
    return len(sizes) / matches / game.seats, round(sum(sizes) / max(1, len(sizes)) / CHARACTERS_PER_TOKEN)


def _estimate(
    game: AnyGame, player: PlayerSpec, matches: int, calls: int, prompt: int, price: Pricing | None
) -> CostEstimate:
    if player.kind != "model":
        return CostEstimate(game.name, player.name, matches, 0, 0, 0, 0.0, 0.0)
    limit = reply_limit(player)
    reply = min(limit, REASONING_TOKENS if is_reasoning(player) else REPLY_TOKENS)
    likely, most = (calls * price.cost(Usage(prompt, output)) if price else None for output in (reply, limit))
    return CostEstimate(game.name, player.name, matches, calls, calls * prompt, calls * reply, likely, most)


def estimate_plan(plan: Plan, folder: Path | None) -> list[CostEstimate]:
    prices = price_list(plan.everyone, plan.settings.budget)
    with ExitStack() as stack:
        reader = stack.enter_context(read_run(folder)) if folder and (folder / FILE_NAME).exists() else None
        done = reader.finished_ids() if reader else set()
        finished = [spec for spec in reader.specs() if spec.id in done] if reader else []
        schedule = Schedule(plan, seeds_of(plan, reader)[1])
        for task in plan.tasks:
            if isinstance(task.game, Exam):
                schedule.papers[task] = _paper(task.game, task, schedule.seeds, reader)
    estimates = []
    for task in plan.tasks:
        matches = schedule.left(task, finished)
        if task.questions:
            sample = list(islice((each for asked in schedule.papers[task] for each in asked), _SAMPLED_QUESTIONS))
            calls, prompt, gap = 1.0, _prompt_tokens(task.game, sample), resolvable_gap(sample, task.questions)
        else:
            calls, prompt, gap = *(_calls_and_prompt_tokens(task.game) if prices else (0.0, 0)), None
        for player in plan.everyone if task.game.seats > 1 else plan.players:
            key = player.entrant().key
            seats = matches[key] * (task.game.seats - 1 if player == plan.against else 1)
            row = _estimate(task.game, player, matches[key], round(calls * seats), prompt, prices.get(key))
            estimates.append(replace(row, resolvable_gap=gap))
    return estimates
