"""An exam is a game whose match is one question, so it is played, stored and verified as any game is."""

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
from feltbench.core.errors import IllegalMove
from feltbench.core.game import AnyGame, Bot, Game, Turn
from feltbench.core.moves import Decision, Event, Move, MoveForm, Result
from feltbench.core.options import Options
from feltbench.core.question import Answer, Question
from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.core.scoring import Grade, Habit, MatchScore, Metric, Scale, Scoring, SeatScore, Stat

STANDARD_PAPER = "standard"
SKILL = "skill"

_METHOD = (
    "Skill is 100 × (1 − the value that a player gave up ÷ the value that random play gives up), over the same "
    "questions: 0 is random play, and 100 is the best move every time. It is not a win rate. An answer that is still "
    "unusable after its retries earns what random play does."
)


class ExamOptions(Options):
    paper: str = STANDARD_PAPER
    """Which questions. Each paper has a board of its own."""


@dataclass
class ExamState:
    question: Question
    answer: Answer | None = None


class Exam(Game[ExamOptions, ExamState, ObservationT]):
    """A game's graded positions. Give `questions`.

    The score, `bot:best`, `bot:careless` and `bot:random` come with the class. Raise `rules_version` when the
    same seed gives other questions.
    """

    is_exam = True
    options_type = ExamOptions

    per_seed: ClassVar[int] = 1
    """How many scored questions each seed gives."""
    standard_file: ClassVar[Path | None] = None
    """Where the standard exam is kept solved. Without one it is solved when it is sat."""
    unit: ClassVar[str] = ""
    """What the answers' values are counted in, such as "bets"."""
    value_format: ClassVar[str] = "{:+.3f}"
    method: ClassVar[str] = ""
    """A few plain sentences on where the values come from."""
    simple_bot: ClassVar[str | None] = None
    """The one of its bots that follows a rule of thumb. It sits as `bot:simple` too, and so has an overall skill."""
    habits: ClassVar[tuple[Habit, ...]] = ()
    """Made of the figures that `tallies` gives."""

    def __init__(
        self,
        game: AnyGame,
        view: View[ObservationT] | None = None,
        bots: Mapping[str, Bot[ObservationT]] | None = None,
        wordings: Mapping[str, Wording[ObservationT]] | None = None,
    ) -> None:
        """`view` puts a question into words, and is the game's own unless given. `bots` are those that can sit it."""
        super().__init__(ExamOptions())
        self.game = game
        vars(self).update(name=game.name, title=f"{game.title} exam")
        for shared in ("forms", "synonyms"):
            vars(self)[shared] = getattr(self, shared, None) or getattr(game, shared)
        self.view = _ExamView(self, view or game.view)
        self.wordings = wordings or {}
        self.bots = {**(bots or {}), "best": _best_bot, "careless": _careless_bot, "random": _random_bot}
        if self.simple_bot:
            self.bots = {**self.bots, "simple": self.bots[self.simple_bot]}
        self.scoring = _SkillScoring(self)

    @abstractmethod
    def questions(self, seed: str, number: int) -> list[Question]:
        """`per_seed` scored questions, and any unscored ones among them, all asked of seat 0.

        They are one unit of sampling, so they may share a deal. `number` is the seed's place in the exam, from 0, for
        taking topics in turn. It may be slow: it runs on all cores, and what it gives is kept.
        """

    def answer_to(self, question: Question, move: MoveForm) -> Answer:
        """The answer that a well-formed move amounts to; or raise `IllegalMove`."""
        for answer in question.answers:
            if answer.move["action"] == move.action and type(move).model_validate(answer.move) == move:
                return answer
        raise IllegalMove("That is not one of the moves on offer.", "not_on_offer")

    def picture(self, observation: ObservationT) -> Picture:
        """The position as the player sees it."""
        return Picture(areas=())

    def exhibits(self, question: Question) -> list[Exhibit]:
        """Figures that explain the answer key. They are shown only once the question is answered."""
        return []

    def tallies(self, question: Question, answer: Answer) -> Mapping[str, float]:
        """Figures that add up over a player's own answers, for `habits`."""
        return {}

    def start(self, seed: str) -> tuple[ExamState, list[Event]]:
        return _posed(self.questions(seed, 0)[0])

    def start_match(self, spec: MatchSpec) -> tuple[ExamState, list[Event]]:
        return _posed(spec.question) if spec.question else self.start(spec.seed)

    def pending(self, state: ExamState) -> Decision | None:
        return None if state.answer else state.question.decision

    def observe(self, state: ExamState, seat: int) -> ObservationT:
        observation: Any = state.question.observation
        return observation  # type: ignore[no-any-return]

    def name_action(self, decision: Decision, word: str) -> str:
        return word if word in decision.actions else self.game.name_action(decision, self.synonyms.get(word, word))

    def transition(self, state: ExamState, move: MoveForm) -> list[Event]:
        state.answer = self.answer_to(state.question, move)
        return [Event("answer", {"label": state.answer.label})]

    def default_move(self, state: ExamState) -> Move:
        return state.question.answers[0].move

    def result(self, state: ExamState) -> Result:
        assert state.answer is not None
        return Result((state.answer.value,), {"answer": state.answer.label})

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


def _random_bot(turn: Turn[Any]) -> Move:
    question: Question = turn.imagine().question
    left = turn.chance.fraction() * sum(answer.weight for answer in question.answers)
    for answer in question.answers:
        if (left := left - answer.weight) < 0:
            break
    return answer.move


def _careless_bot(turn: Turn[Any]) -> Move:
    return _best_bot(turn) if turn.chance.below(4) else _random_bot(turn)


class _ExamView(View[ObservationT]):
    """The game's words, around an exam's two events."""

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
        return f"{names[0]} answers: {event.data['label']}" if event.kind == "answer" else ""

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        picture = Picture(areas=())
        for event in events:
            if event.kind == "question":
                observation: Any = event.data
                picture = self._exam.picture(observation)
            yield picture


class _SkillScoring(Scoring):
    """A question weighs what random play gives up on it, so the weighted mean of the scores is the skill."""

    def __init__(self, exam: AnyExam) -> None:
        skill = Scale(SKILL, (-1000, 100), "{:.1f}")
        at_stake = Scale("best, by value at stake", (0, 1), "{:.1%}")
        accuracy = Stat("accuracy", "best answers", "best_answers", "questions", headline=True)
        method = f"{_METHOD} {exam.method}".strip()
        values = Scale(exam.unit, (-math.inf, math.inf), exam.value_format)
        super().__init__(
            Metric(SKILL, skill, at_stake, method, (accuracy,), margin=2.0, habits=exam.habits, grades=values)
        )
        self._exam = exam

    def score(self, record: MatchRecord) -> MatchScore:
        assert record.result is not None
        question = record.spec.question or self._exam.start(record.spec.seed)[0].question
        (step,) = record.steps
        given = next(answer for answer in question.answers if answer.label == record.result.data["answer"])
        values = {answer.label: answer.value for answer in question.answers}
        if step.fallback:
            grade, tallies = Grade(question.random_regret, question.best.label, values), {}
        else:
            error = (given.error**2 + question.best.error**2) ** 0.5
            grade = Grade(question.best.value - given.value, question.best.label, values, error)
            tallies = dict(self._exam.tallies(question, given))
        if not question.scored:
            return MatchScore((SeatScore(0.0, 0.0, 0.0, tallies),), {0: grade})
        is_best = float(not step.fallback and not grade.is_mistake)
        skill = 100 * (1 - grade.regret / question.random_regret) if question.random_regret else 0.0
        tallies |= {"questions": 1, "best_answers": is_best}
        return MatchScore((SeatScore(skill, is_best, question.random_regret, tallies),), {0: grade})
