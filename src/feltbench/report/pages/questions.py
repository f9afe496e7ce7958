"""An exam's questions with everyone's answers. They are stored many to a file, as each is too slight for a replay."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from feltbench.analysis.boards.leaderboard import GameBoard
from feltbench.analysis.boards.pools import match_score
from feltbench.core.exam.exam import Exam
from feltbench.core.moves import Event
from feltbench.core.question import Question
from feltbench.core.records import MatchSpec
from feltbench.core.scoring import SeatScore
from feltbench.core.text import printable
from feltbench.match.prompts import first_prompt
from feltbench.report import addresses
from feltbench.report.display import capital, spoken
from feltbench.report.rendering import exhibit_html
from feltbench.report.replay.decisions import decision_data, messages_data, values_data, verdict_data
from feltbench.report.replay.frames import Lexicon, tell
from feltbench.store.reader import RunReader

_ANSWERS_A_FILE = 200
_QUESTIONS_A_PAGE = 500
_COSTLIEST = 8


class Given(NamedTuple):
    """One player's answer to one question."""

    spec: MatchSpec
    score: SeatScore

    @property
    def regret(self) -> float:
        """A question weighs what random play gives up, and its score is the percentage of that which was saved."""
        return self.score.weight * (1 - self.score.score / 100)


class Asked(NamedTuple):
    number: int
    """From 1, in the order of the exam."""
    question: Question
    answers: dict[str, Given]
    """By player key."""

    @property
    def best_answers(self) -> int:
        return sum(bool(given.score.raw) for given in self.answers.values())

    @property
    def mean_regret(self) -> float:
        return fmean(given.regret for given in self.answers.values())


class Paper:
    """The questions that anyone has answered. `name` is that of its board."""

    def __init__(self, board: GameBoard, name: str, reader: RunReader) -> None:
        assert isinstance(board.pool.game, Exam)
        self._board, self._name, self._exam = board, name, board.pool.game
        self._scale = board.metric.grade_scale
        posed: dict[str, tuple[int, Question]] = {}
        answers: dict[str, dict[str, Given]] = defaultdict(dict)
        for spec, (seat,) in board.pool.matches:
            if spec.question:
                posed[spec.question.id] = spec.seed_number, spec.question
                answers[spec.question.id][spec.players[0].key] = Given(spec, seat.score)
        by_seed = reader.questions(board.pool.key).values()
        places = {question.id: place for questions in by_seed for place, question in enumerate(questions)}
        order = sorted(posed, key=lambda each: (posed[each][0], places.get(each, 0)))
        self.asked = [Asked(number, posed[each][1], answers[each]) for number, each in enumerate(order, 1)]
        self._a_file = max(1, _ANSWERS_A_FILE // len(board.entries))

    def pages(self) -> list[Sequence[Asked]]:
        return _runs(self.asked, _QUESTIONS_A_PAGE) or [[]]

    def files(self) -> list[Sequence[Asked]]:
        return _runs(self.asked, self._a_file)

    def costliest(self, player_key: str) -> list[Asked]:
        """The player's mistakes that gave up most, with its own answers alone."""
        mistakes = [
            each._replace(answers={player_key: given})
            for each in self.asked
            if (given := each.answers.get(player_key)) and each.question.scored and not given.score.raw
        ]
        return sorted(mistakes, key=lambda each: -each.mean_regret)[:_COSTLIEST]

    def index_data(self) -> dict[str, Any]:
        return {
            "title": printable(self._board.title),
            "board": addresses.board_page(self._name),
            "list": addresses.matches_page(self._name),
            "perFile": self._a_file,
            "ids": [addresses.plain(each.question.id) for each in self.asked],
        }

    def data(self, asked: Sequence[Asked], reader: RunReader) -> dict[str, Any]:
        """What question.js draws."""
        lexicon = Lexicon()
        questions = [self._question(each, reader, lexicon) for each in asked]
        unit = printable(self._scale.label)
        return {"board": self._name, "gradeUnit": unit, "questions": questions, "lexicon": lexicon.tables()}

    def _question(self, asked: Asked, reader: RunReader, lexicon: Lexicon) -> dict[str, Any]:
        question, exam = asked.question, self._exam
        keys = [key for key in self._board.rows if key in asked.answers]
        answers = [self._answer(asked.answers[key].spec, reader, lexicon) for key in keys]
        data = {
            "id": addresses.plain(question.id),
            "number": asked.number,
            "topic": lexicon.text(capital(spoken(question.topic))),
            "scored": question.scored,
            "frame": lexicon.frames(tell(exam.view, [Event("question", question.observation)], [""]))[0],
            "values": values_data({answer.label: answer.value for answer in question.answers}, self._scale, lexicon),
            "exhibits": [lexicon.text(exhibit_html(exhibit)) for exhibit in exam.exhibits(question)],
            "answers": answers,
        }
        if not all("attempts" in answer for answer in answers):
            # A bot is sent no prompt, but the reader needs the position in words all the same.
            data["prompt"] = messages_data(
                first_prompt(exam, question.decision, question.observation).messages, lexicon
            )
        return data

    def _answer(self, spec: MatchSpec, reader: RunReader, lexicon: Lexicon) -> dict[str, Any]:
        record, player = reader.record(spec.id), spec.players[0]
        (step,), grade = record.steps, match_score(reader, self._exam, spec.id).grades[0]
        assert spec.question is not None
        return {
            **decision_data(
                step, "no usable answer" if step.fallback else self._exam.label(spec.question, step.move), lexicon
            ),
            "player": addresses.player_name(player.key),
            "name": lexicon.text(self._board.entries[player.key].display_name),
            "kind": player.kind,
            "grade": verdict_data(grade, self._scale, lexicon),
        }


def _runs(asked: Sequence[Asked], size: int) -> list[Sequence[Asked]]:
    return [asked[start : start + size] for start in range(0, len(asked), size)]
