"""An episode gives questions and matches one shape, for libraries that play each task to one reward."""

from collections import defaultdict
from statistics import fmean
from typing import Annotated, Any, Protocol, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field

from feltbench.config.plan import MAX_QUESTIONS
from feltbench.core.calls import Reply
from feltbench.core.exam.scoring import MASTERY, SKILL
from feltbench.core.registry import Recipe, build, load_game
from feltbench.core.seeds import seed_from_text
from feltbench.match.prompts import system_prompt
from feltbench.match.stepper import DEFAULT_RETRIES
from feltbench.training.answering import Answering, question_in, weight_of
from feltbench.training.opponents import opponent_spec
from feltbench.training.rows import Row
from feltbench.training.seating import Seating
from feltbench.training.supply import prompt_rows

Figures: TypeAlias = dict[str, float]


class Episode(Protocol):
    @property
    def messages(self) -> list[dict[str, str]]:
        """Return the whole of the next request, or nothing once there is no more to ask."""

    def answer(self, reply: Reply) -> None: ...

    def finish(self) -> Figures:
        """Return the `reward` and other figures. What was left unanswered counts as unusable."""


class _QuestionEpisode(Answering):
    def __init__(self, task: Row, settings: "ExamSettings") -> None:
        super().__init__(task, settings.retries)
        self._unit, self._settings = task["mean_weight"], settings

    def finish(self) -> Figures:
        mark = self.mark()
        return {
            "reward": self.reward(mark, self._unit, self._settings.penalty),
            self._settings.metric: 100 * self.reward(mark, self._unit, penalty=False),
            "unusable": float(mark.answer is None),
        }


class ExamSettings(BaseModel):
    """These settings say which questions are asked, and how."""

    games: Annotated[
        list[str], BeforeValidator(lambda games: games.split(",") if isinstance(games, str) else games)
    ] = []
    """By default, every game that has the exam is set."""
    advanced: bool = False
    """Set the advanced exam, and not the basic one."""
    questions: int | None = Field(None, ge=1, le=MAX_QUESTIONS)
    """This is the number of questions for each game. By default it is that of `feltbench exam`."""
    seed: str | None = None
    """A seed sets a private paper, and not the standard one."""
    training: bool = False
    """Leave out every position of the standard exam. It needs a seed."""
    retries: int = Field(DEFAULT_RETRIES, ge=0, le=100)
    penalty: bool = False
    """With no usable reply, the reward is less than any legal answer's, and not what random play earns."""

    @property
    def metric(self) -> str:
        return MASTERY if self.advanced else SKILL

    def tasks(self) -> list[Row]:
        """Each task carries its game's mean weight, so that the plain mean of the episodes' scores is the exam's."""
        rows = prompt_rows(self.games, self.questions, self.seed, self.training, self.advanced)
        weights = defaultdict(list)
        for row in rows:
            weights[row["game"]].append(weight_of(question_in(row)))
        means = {game: fmean(each) for game, each in weights.items()}
        return [row | {"mean_weight": means[row["game"]]} for row in rows]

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
    """These settings choose the matches. The rest mean what they do for `Environment`, but the penalty is on."""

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
