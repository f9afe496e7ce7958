"""An exam is a game whose match is one question, so it is played, stored and verified as any game is."""

import json
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from feltbench.core.chance import Chance
from feltbench.core.display.choices import Choice
from feltbench.core.display.exhibits import Exhibit
from feltbench.core.display.picture import Picture
from feltbench.core.display.view import ObservationT, View, Wording
from feltbench.core.errors import CheckFailed, IllegalMove
from feltbench.core.exam.scoring import SkillScoring
from feltbench.core.game import AnyGame, Bot, Game, Turn
from feltbench.core.grader import Appraisal, Grader
from feltbench.core.moves import Decision, Event, Move, MoveForm, Result
from feltbench.core.options import Options
from feltbench.core.question import Answer, Question
from feltbench.core.records import MatchSpec
from feltbench.core.scoring import Habit, Scale, Scoring

STANDARD_PAPER = "standard"


class ExamOptions(Options):
    paper: str = STANDARD_PAPER
    """This names the questions. Each paper has a board of its own."""
    advanced: bool = False


@dataclass
class ExamState:
    """An exam's match holds one question, and ends once it is answered."""

    question: Question
    is_answered: bool = False


class Exam(Game[ExamOptions, ExamState, ObservationT]):
    """An exam is a game's graded positions. A subclass gives `questions`.

    The score, `bot:best`, `bot:careless` and `bot:random` come with the class. Raise `rules_version` when the
    same seed gives other positions, and the grader's `version` when only their keys change.
    """

    is_exam = True
    options_type = ExamOptions

    is_advanced: ClassVar[bool] = False
    default_questions: ClassVar[int] = 200
    per_seed: ClassVar[int] = 1
    """Each seed gives this many scored questions."""
    standard_file: ClassVar[Path | None] = None
    """The standard exam is kept solved in this file. Without one it is solved when it is sat."""
    unit: ClassVar[str] = ""
    """The answers' values are counted in this unit, such as "bets"."""
    value_format: ClassVar[str] = "{:+.3f}"
    method: ClassVar[str] = ""
    """These few plain sentences say where the values come from."""
    simple_bot: ClassVar[str | None] = None
    """This bot follows a rule of thumb. It sits as `bot:simple` too, and so has an overall score."""
    habits: ClassVar[tuple[Habit, ...]] = ()
    """Habits are made of the figures that `tallies` gives."""

    def __init__(
        self,
        game: AnyGame,
        view: View[ObservationT] | None = None,
        bots: Mapping[str, Bot[ObservationT]] | None = None,
        wordings: Mapping[str, Wording[ObservationT]] | None = None,
        grader: Grader | None = None,
    ) -> None:
        """`view` puts a question into words, and is the game's own unless given. `bots` are those that can sit it.

        `grader` values the questions' positions, so that stored answers can be graded again when it improves.
        """
        super().__init__(ExamOptions(advanced=self.is_advanced))
        self.grader = grader or self.grader
        self.game = game
        vars(self).update(name=game.name, title=f"{game.title} {'advanced ' * self.is_advanced}exam")
        vars(self).update(forms=getattr(self, "forms", game.forms), synonyms={**game.synonyms, **self.synonyms})
        self.view = _ExamView(self, view or game.view)
        self.wordings = wordings or {}
        self.bots = {**(bots or {}), "best": _best_bot, "careless": self._careless_bot, "random": self._random_bot}
        if self.simple_bot:
            self.bots = {**self.bots, "simple": self.bots[self.simple_bot]}
        self.scoring = self._make_scoring(Scale(self.unit, (-math.inf, math.inf), self.value_format))

    def _make_scoring(self, values: Scale) -> Scoring:
        return SkillScoring(self.appraise, values, self.method, self.habits)

    @property
    def review_version(self) -> int:
        """Return 0, since an answer's grade is its score and there is nothing more to review."""
        return 0

    @abstractmethod
    def questions(self, seed: str, number: int) -> list[Question]:
        """Return `per_seed` scored questions, and any unscored ones among them, all asked of seat 0.

        They are one unit of sampling, so they may share a deal. `number` is the seed's place in the exam, from 0, for
        taking topics in turn. It may be slow: it runs on all cores, and what it gives is kept.
        """

    def topic_at(self, number: int) -> str | None:
        """Return the topic of the seed at this place, if the place decides it. Others then need no solving."""
        return None

    def answer_to(self, question: Question, move: MoveForm) -> Answer:
        """Return the answer that a well-formed move amounts to, or raise `IllegalMove`."""
        for answer in question.answers:
            if answer.move["action"] == move.action and type(move).model_validate(answer.move) == move:
                return answer
        raise IllegalMove("That is not one of the moves on offer.", "not_on_offer")

    def check(self, question: Question, move: MoveForm) -> None:
        """Raise `IllegalMove` unless a well-formed move is a legal answer."""
        self.answer_to(question, move)

    def _listed(self, question: Question, move: Move) -> Answer:
        return self.answer_to(question, self.forms[move["action"]].model_validate(move))

    def label(self, question: Question, move: Move) -> str:
        """Name a legal answer for a reader."""
        return self._listed(question, move).label

    def contrast(self, question: Question, move: Move) -> tuple[str, str]:
        """Name the kind of a mistaken answer and the kind of the best one, for a board's table of mistakes."""
        played, best = move["action"], question.best.move["action"]
        return played, f"{best}, in another way" if played == best else best

    def appraise(self, question: Question, move: Move) -> Appraisal:
        """Say what a legal answer loses, by the question's key."""
        answer = self._listed(question, move)
        return replace(Appraisal.among(question.answers, answer), tallies=self.tallies(question, answer))

    def solve(self, question: Question, seed: str, number: int) -> Question:
        """Return a stored question with the key that the present grader gives it."""
        if self.grader and (answers := self.grader.answers(question.decision, question.observation)):
            return replace(question, answers=answers)
        return self._set_again(question, seed, number)

    def _set_again(self, question: Question, seed: str, number: int) -> Question:
        for again in self.questions(seed, number):
            if again.id == question.id:
                return again
        raise CheckFailed(f"{self.title}: the question {question.id} is not one that its seed gives.")

    def random_move(self, question: Question, chance: Chance) -> Move:
        """Return an answer of random play."""
        left = chance.fraction() * sum(answer.weight for answer in question.answers)
        for answer in question.answers:
            if (left := left - answer.weight) < 0:
                break
        return answer.move

    def _random_bot(self, turn: Turn[Any]) -> Move:
        return self.random_move(turn.imagine().question, turn.chance)

    def _careless_bot(self, turn: Turn[Any]) -> Move:
        return _best_bot(turn) if turn.chance.below(4) else self._random_bot(turn)

    def picture(self, observation: ObservationT) -> Picture:
        """Draw the position as the player sees it."""
        return Picture(areas=())

    def exhibits(self, question: Question) -> list[Exhibit]:
        """Return figures that explain the answer key. They are shown only once the question is answered."""
        return []

    def explain(self, question: Question, move: Move) -> list[Exhibit]:
        """Return figures that set one legal answer beside the key."""
        return []

    def tallies(self, question: Question, answer: Answer) -> Mapping[str, float]:
        """Return figures that add up over a player's own answers, for `habits`."""
        return {}

    def start(self, seed: str) -> tuple[ExamState, list[Event]]:
        return _posed(self.questions(seed, 0)[0])

    def start_match(self, spec: MatchSpec) -> tuple[ExamState, list[Event]]:
        return _posed(spec.question) if spec.question else self.start(spec.seed)

    def pending(self, state: ExamState) -> Decision | None:
        return None if state.is_answered else state.question.decision

    def observe(self, state: ExamState, seat: int) -> ObservationT:
        observation: Any = state.question.observation
        return observation  # type: ignore[no-any-return]

    def name_action(self, decision: Decision, word: str) -> str:
        return word if word in decision.actions else self.game.name_action(decision, self.synonyms.get(word, word))

    def transition(self, state: ExamState, move: MoveForm) -> list[Event]:
        self.check(state.question, move)
        state.is_answered = True
        return [Event("answer", {"move": move.model_dump(mode="json", exclude_none=True)})]

    def default_move(self, state: ExamState) -> Move:
        return self._closing_move(state.question)

    def _closing_move(self, question: Question) -> Move:
        return question.answers[0].move

    def result(self, state: ExamState) -> Result:
        """Return no winnings, since what an answer is worth is a grade and not a fact."""
        return Result((0.0,))

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        asked = {part: unit for part, unit in self.game.units(opening).items() if part in ("observation", "move")}
        return {**asked, "payoff": self.unit}

    def redraw(self, state: ExamState, seat: int, chance: Chance) -> ExamState:
        return replace(state)


AnyExam: TypeAlias = Exam[Any]


def _posed(question: Question) -> tuple[ExamState, list[Event]]:
    return ExamState(question), [Event("question", question.observation)]


def _best_bot(turn: Turn[Any]) -> Move:
    question: Question = turn.imagine().question
    return question.best.move


class _ExamView(View[ObservationT]):
    """This puts the game's words around an exam's two events."""

    def __init__(self, exam: Exam[ObservationT], words: View[ObservationT]) -> None:
        self._exam = exam
        self.words = words

    def rules(self) -> str:
        return self.words.rules()

    def position(self, observation: ObservationT, decision: Decision) -> str:
        return self.words.position(observation, decision)

    def examples(self, observation: ObservationT, decision: Decision) -> list[Move]:
        return self.words.examples(observation, decision)

    def formats(self, observation: ObservationT, decision: Decision) -> list[Move]:
        return self.words.formats(observation, decision)

    def guide(self) -> str:
        return self.words.guide()

    def question(self, observation: ObservationT, decision: Decision) -> str:
        return self.words.question(observation, decision)

    def choices(self, observation: ObservationT, decision: Decision) -> list[Choice]:
        return self.words.choices(observation, decision)

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        if event.kind != "answer":
            return ""
        fields = dict(event.data["move"])
        action = fields.pop("action")
        return f"{names[0]} answers: {action} {json.dumps(fields, ensure_ascii=False) if fields else ''}".strip()

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        picture = Picture(areas=())
        for event in events:
            if event.kind == "question":
                observation: Any = event.data
                picture = self._exam.picture(observation)
            yield picture
