"""Questions and matches in one shape, for libraries that take a list of tasks and play each to one reward."""

from collections import defaultdict
from statistics import fmean
from typing import Annotated, Any, Protocol, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field

from feltbench.config.plan import MAX_QUESTIONS
from feltbench.core.calls import Reply
from feltbench.core.exam.paper import DEFAULT_QUESTIONS
from feltbench.core.question import Question
from feltbench.core.registry import Recipe, build, load_game
from feltbench.core.seeds import seed_from_text
from feltbench.match.prompts import system_prompt
from feltbench.match.stepper import DEFAULT_RETRIES
from feltbench.training.opponents import opponent_spec
from feltbench.training.rows import Row
from feltbench.training.seating import Seating
from feltbench.training.sitting import Sitting
from feltbench.training.supply import prompt_rows

Figures: TypeAlias = dict[str, float]


class Episode(Protocol):
    @property
    def messages(self) -> list[dict[str, str]]:
        """The whole of the next request. Empty once there is nothing more to ask."""

    def answer(self, reply: Reply) -> None: ...

    def finish(self) -> Figures:
        """The `reward`, and other figures. What was left unanswered counts as unusable, so stopping never pays."""


class _QuestionEpisode(Sitting):
    def __init__(self, task: Row, settings: "ExamSettings") -> None:
        super().__init__(task, settings.retries)
        self._unit, self._penalty = task["mean_random_regret"], settings.penalty

    def finish(self) -> Figures:
        mark = self.mark()
        skill = 100 * (1 - mark.grade.regret / self._unit)
        reward = self.reward(self._unit) if self._penalty else skill / 100
        return {"reward": reward, "skill": skill, "unusable": float(mark.answer is None)}


class ExamSettings(BaseModel):
    """Which questions are asked, and how."""

    games: Annotated[
        list[str], BeforeValidator(lambda games: games.split(",") if isinstance(games, str) else games)
    ] = []
    """By default, all four."""
    questions: int = Field(DEFAULT_QUESTIONS, ge=1, le=MAX_QUESTIONS)
    """For each game."""
    seed: str | None = None
    """Sets a private exam, and not the standard one."""
    training: bool = False
    """Leave out every position of the standard exam. It needs a seed."""
    retries: int = Field(DEFAULT_RETRIES, ge=0, le=100)
    penalty: bool = False
    """With no usable reply, the reward is 1 less than the worst move's, and not what random play earns."""

    def tasks(self) -> list[Row]:
        """Regret is counted in a game's mean random regret, so that the plain mean of `skill` is the exam's."""
        rows = prompt_rows(self.games, self.questions, self.seed, self.training)
        regrets = defaultdict(list)
        for row in rows:
            regrets[row["game"]].append(Question.from_json(row["answer_key"]).random_regret)
        means = {game: fmean(each) for game, each in regrets.items()}
        return [row | {"mean_random_regret": means[row["game"]]} for row in rows]

    def episode(self, task: Row) -> Episode:
        return _QuestionEpisode(task, self)


class _MatchEpisode:
    def __init__(self, table: Seating, seed: str, seat: int) -> None:
        self._table = table
        table.reset(seed)
        self._feedback = table.feedback(seat)
        self._reward, self._unusable = self._feedback.reward, 0

    @property
    def messages(self) -> list[dict[str, str]]:
        return list(self._feedback.messages)

    def answer(self, reply: Reply) -> None:
        self._feedback = self._table.step(reply)
        self._reward += self._feedback.reward
        self._unusable += self._feedback.error is not None

    def finish(self) -> Figures:
        while self._feedback.score is None:
            self.answer(Reply(""))
        self._table.close()
        return {"reward": self._reward, "score": self._feedback.score, "unusable": self._unusable}


class MatchSettings(BaseModel):
    """Which matches are played. The rest mean what they do for `Environment`, but the penalty is on."""

    game: str = "blackjack"
    options: dict[str, Any] = {}
    matches: int = Field(100, ge=1, le=1_000_000)
    """The seat moves round, so that each seed is played from every seat."""
    seed: str = "feltbench"
    opponent: str | None = None
    retries: int = Field(DEFAULT_RETRIES, ge=0, le=100)
    step_rewards: bool = False
    penalty: bool | float = True

    def tasks(self) -> list[Row]:
        """A task's `prompt` has the rules alone: the first position can depend on an opponent's move."""
        game = load_game(self.game, self.options)
        opponent_spec(game, self.opponent)
        prompt = [{"role": "system", "content": system_prompt(game)}]
        places = (divmod(number, game.seats) for number in range(self.matches))
        return [{"prompt": prompt, "seed": seed_from_text(self.seed, number), "seat": seat} for number, seat in places]

    def episode(self, task: Row) -> Episode:
        game = build(Recipe.of(load_game(self.game, self.options)))
        opponents = {seat: self.opponent for seat in range(game.seats) if seat != task["seat"]}
        table = Seating(game, opponents, self.retries, self.step_rewards, self.penalty)
        return _MatchEpisode(table, task["seed"], task["seat"])
