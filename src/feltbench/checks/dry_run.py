"""A dry run works out what a plan would cost, from matches among bots. It calls no model and writes nothing."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from feltbench.analysis.boards.labels import labels_of
from feltbench.analysis.statistics.skill import resolvable_gap
from feltbench.checks.batch_rounds import BatchRounds, Lines, batch_rounds
from feltbench.checks.sample_play import Style, default_move, first_action, turns_of
from feltbench.config.plan import Plan, Task
from feltbench.core.calls import Usage
from feltbench.core.exam.exam import AnyExam, Exam
from feltbench.core.exam.paper import first_questions, shipped, solved
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.question import Question
from feltbench.match import tools
from feltbench.match.prompts import first_prompt
from feltbench.players.models import Pricing, is_reasoning, reply_limit
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.asking import most_input_tokens, request_for
from feltbench.runner.calls.ledger import price_list
from feltbench.runner.cut_offs import raised_limits
from feltbench.runner.schedule import Schedule
from feltbench.runner.seeds import seeds_of
from feltbench.store.cut_offs import outgrown_tokens, questions_lost_to_limits
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import RunReader, read_run

CHARACTERS_PER_TOKEN = 3.3
REPLY_TOKENS = 120
REASONING_TOKENS = {
    "none": 600,
    "minimal": 300,
    "low": 600,
    "medium": 1500,
    "high": 4000,
    "xhigh": 10_000,
    "max": 20_000,
}
"""A reasoning model's reply is assumed to be this long. One that cannot stop thinking takes `none` as `low`."""
ADVANCED_REPLY_TOKENS = 1500
ADVANCED_REASONING_TOKENS = {
    "none": 8000,
    "minimal": 4000,
    "low": 8000,
    "medium": 20_000,
    "high": 35_000,
    "xhigh": 60_000,
    "max": 80_000,
}
"""A whole strategy takes far more thought than a move."""
REPLY_SPREAD = 3
"""Models' replies are taken to be between this many times shorter and longer than is assumed."""
TOOL_TURNS = 3
TOOL_TOKENS = 1500
"""A model with the tool is taken to need this many calls for a decision, each with this much more input."""

_SAMPLED_MATCHES = 20
_SAMPLED_DECISIONS = 300
_SAMPLED_QUESTIONS = 200


@dataclass(frozen=True, slots=True)
class CostEstimate:
    """This covers the matches that one player still has to play at one game. Retries are not counted."""

    game: str
    player: str
    matches: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    most_cost_usd: float | None
    """This is the cost if every reply ran to the token limit, on the most calls."""
    resolvable_gap: float | None = None
    """An exam's questions settle this gap in score between two players four times in five."""
    calls_range: tuple[int, int] = (0, 0)
    """The ends are the ways of playing that take the fewest and the most calls."""
    cost_range_usd: tuple[float, float] | None = None
    """It runs from the fewest calls with short replies to the most calls with long ones."""
    batch_rounds: BatchRounds | None = None
    """With `batch`, this says how many rounds the whole exam takes. It is the same in every row."""
    metric: str = ""
    """This names the game's score, which is the unit of `resolvable_gap`."""


class _Load(NamedTuple):
    """This is what one seat asks of its player in a match."""

    calls: float
    fewest_calls: float
    most_calls: float
    prompt_tokens: int
    is_advanced: bool = False
    outgrown_tokens: int = 0
    """The questions that were cut off will take at least this many more tokens in all."""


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


def _longest_request(exam: AnyGame, player: PlayerSpec, sample: Sequence[Question]) -> int:
    """Return the most input tokens that a budget reserves for one of these questions."""
    settings = player.entrant().settings
    prompts = (first_prompt(exam, question.decision, question.observation, settings) for question in sample)
    return max(most_input_tokens(request_for(player, prompt)) for prompt in prompts)


def _load(game: AnyGame, against: PlayerSpec | None) -> _Load:
    """How many calls a match takes depends on how it is played, so each bot is tried, and two blind ways too."""
    bots = [bot for bot in game.bots if bot not in game.slow_bots] or list(game.bots)
    common_bot = against.bot if against and against.kind == "bot" and against.bot in bots and game.seats > 1 else None
    calls, sizes = [], []
    styles: list[Style] = [*bots, default_move, first_action]
    for style in styles:
        opponent = common_bot or (style if isinstance(style, str) else bots[0])
        turns = matches = 0
        while matches < _SAMPLED_MATCHES and (turns < _SAMPLED_DECISIONS or matches % game.seats):
            for match in turns_of(game, matches, style, opponent):
                if (turns := turns + 1) % 5 == 1:
                    sizes.append(sum(len(message.text) for message in match.prompt.messages))
            matches += 1
        calls.append(turns / matches)
    return _Load(calls[0], min(calls), max(calls), round(fmean(sizes or [0]) / CHARACTERS_PER_TOKEN))


def _reply_tokens(player: PlayerSpec, is_advanced: bool) -> int:
    """Return how long a reply is assumed to be. At the advanced exam a model thinks unless its settings say not."""
    settings = player.settings
    effort = settings.reasoning_effort or "medium"
    if not is_advanced:
        return REASONING_TOKENS[effort] if is_reasoning(player) else REPLY_TOKENS
    thinks = is_reasoning(player) or (settings.reasoning is None and effort != "none")
    return ADVANCED_REASONING_TOKENS[effort] if thinks else ADVANCED_REPLY_TOKENS


def _costed(row: CostEstimate, player: PlayerSpec, seats: int, load: _Load, price: Pricing | None) -> CostEstimate:
    limit = reply_limit(player)
    if player.has_tools:
        load = load._replace(
            calls=load.calls * TOOL_TURNS,
            most_calls=load.most_calls * (tools.CALLS + 1),
            prompt_tokens=load.prompt_tokens + TOOL_TOKENS,
        )
    calls, fewest, most = (round(seats * each) for each in (load.calls, load.fewest_calls, load.most_calls))
    usual, known = _reply_tokens(player, load.is_advanced), load.outgrown_tokens // max(1, calls)
    short, assumed, long = known + usual // REPLY_SPREAD, known + usual, (known + usual) * REPLY_SPREAD

    def cost(price: Pricing, calls: int, reply: int) -> float:
        return calls * price.cost(Usage(load.prompt_tokens, min(reply, limit)))

    return replace(
        row,
        calls=calls,
        calls_range=(fewest, most),
        input_tokens=calls * load.prompt_tokens,
        output_tokens=calls * min(assumed, limit),
        cost_usd=cost(price, calls, assumed) if price else None,
        most_cost_usd=cost(price, most, limit) if price else None,
        cost_range_usd=(cost(price, fewest, short), cost(price, most, long)) if price else None,
    )


def estimate_plan(plan: Plan, folder: Path | None) -> list[CostEstimate]:
    """Return an estimate for each player at each game, less what `folder` already holds."""
    prices = price_list(plan.everyone, plan.settings.budget)
    with ExitStack() as stack:
        reader = stack.enter_context(read_run(folder)) if folder and (folder / FILE_NAME).exists() else None
        spent = reader.spent_usd() if reader else 0.0
        done = (
            reader.finished_ids() - questions_lost_to_limits(reader, raised_limits(plan.everyone)) if reader else set()
        )
        outgrown: Mapping[tuple[str, str], int] = outgrown_tokens(reader, done) if reader else {}
        finished = [spec for spec in reader.specs() if spec.id in done] if reader else []
        schedule = Schedule(plan, seeds_of(plan, reader)[1])
        for task in plan.tasks:
            if isinstance(task.game, Exam):
                schedule.papers[task] = _paper(task.game, task, schedule.seeds, reader)
    estimates, labels = [], labels_of(player.entrant() for player in plan.everyone)
    lines = []
    for task in plan.tasks:
        matches = schedule.left(task, finished)
        if isinstance(task.game, Exam) and task.questions:
            sample = list(islice((each for asked in schedule.papers[task] for each in asked), _SAMPLED_QUESTIONS))
            load = _Load(1, 1, 1, _prompt_tokens(task.game, sample), plan.settings.advanced)
            gap = resolvable_gap(task.game, sample, task.questions)
        else:
            load, gap = _load(task.game, plan.against) if prices else _Load(0, 0, 0, 0), None
        for player in plan.everyone if task.game.seats > 1 else plan.players:
            key = player.entrant().key
            seats = matches[key] * (task.game.seats - 1 if player == plan.against else 1)
            row = CostEstimate(task.game.name, labels[key], matches[key], 0, 0, 0, 0.0, 0.0, gap, (0, 0), (0.0, 0.0))
            row = replace(row, metric=task.game.scoring.metric.name)
            price = prices.get(key)
            if task.questions:
                load = load._replace(outgrown_tokens=outgrown.get((task.game.name, key), 0))
            if price and plan.settings.batch and player.kind == "model":
                row = _costed(row, player, seats, load, price.in_batch)
                longest, usual = _longest_request(task.game, player, sample), replace(player, affordable_limit=None)
                worst, usual_worst = (price.in_batch.worst_case(longest, reply_limit(each)) for each in (player, usual))
                lines.append(Lines(row.calls, worst, (row.cost_usd or 0) / max(1, row.calls), usual_worst))
            elif player.is_called:
                row = _costed(row, player, seats, load, price)
            estimates.append(row)
    rounds = batch_rounds(lines, plan.settings.budget, spent)
    return [replace(row, batch_rounds=rounds) for row in estimates]
