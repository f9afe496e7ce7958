"""This module gathers an exam's questions with everyone's answers. Many share a file, since each is small."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from feltbench.analysis.boards.leaderboard import GameBoard
from feltbench.analysis.boards.pools import ScoredMatch, match_score
from feltbench.analysis.formatting import figure
from feltbench.core.display.exhibits import Exhibit
from feltbench.core.exam.exam import Exam
from feltbench.core.moves import Event, Move
from feltbench.core.question import Question
from feltbench.core.records import MatchSpec
from feltbench.core.scoring import SeatScore
from feltbench.core.text import printable
from feltbench.match.prompts import first_prompt
from feltbench.report import addresses
from feltbench.report.display import amount, capital, move_outline, spoken
from feltbench.report.rendering import exhibit_html
from feltbench.report.replay.decisions import decision_data, messages_data, values_data, verdict_data
from feltbench.report.replay.frames import Lexicon, tell
from feltbench.store.reader import RunReader

_ANSWERS_A_FILE = 200
_ADVANCED_ANSWERS_A_FILE = 20
"""An advanced answer comes with figures of its own and a long reply."""
_QUESTIONS_A_PAGE = 500
_COSTLIEST = 8


class ShownAnswer(NamedTuple):
    """This is one answer to one question. A player that was sampled several times has several."""

    spec: MatchSpec
    score: SeatScore
    loss: float
    sample: int
    """It counts from 1 among the player's answers to this question, and is 0 where the player gave only one."""


class Asked(NamedTuple):
    """The `number` counts from 1, and the answers are in the order of the board."""

    number: int
    question: Question
    answers: Sequence[ShownAnswer]

    @property
    def best_answers(self) -> int:
        return sum(not given.loss for given in self.answers)

    @property
    def mean_loss(self) -> float:
        return fmean(given.loss for given in self.answers)

    @property
    def scores(self) -> list[float]:
        return [given.score.score for given in self.answers]


class Paper:
    """It holds the questions that anyone has answered. `name` is that of its board."""

    def __init__(self, board: GameBoard, name: str, reader: RunReader) -> None:
        assert isinstance(board.pool.game, Exam)
        self._board, self._name, self._exam = board, name, board.pool.game
        self._scale = board.metric.grade_scale
        posed: dict[str, tuple[int, Question]] = {}
        answers: dict[str, list[ShownAnswer]] = defaultdict(list)
        by_player: dict[tuple[str, str], list[ScoredMatch]] = defaultdict(list)
        ranks = {key: place for place, key in enumerate(board.rows)}
        shown = [match for match in board.pool.matches if match.spec.players[0].key in ranks]
        for match in sorted(shown, key=lambda match: (ranks[match.spec.players[0].key], match.spec.sample)):
            if question := match.spec.question:
                posed[question.id] = match.spec.seed_number, question
                by_player[question.id, match.spec.players[0].key].append(match)
        for (question_id, _), own in by_player.items():
            for number, (spec, (seat,)) in enumerate(own, int(len(own) > 1)):
                answers[question_id].append(ShownAnswer(spec, seat.score, self._loss(seat.score), number))
        by_seed = reader.questions(board.pool.key).values()
        places = {question.id: place for questions in by_seed for place, question in enumerate(questions)}
        order = sorted(posed, key=lambda each: (posed[each][0], places.get(each, 0)))
        self.asked = [Asked(number, posed[each][1], answers[each]) for number, each in enumerate(order, 1)]
        most = _ADVANCED_ANSWERS_A_FILE if self._exam.is_advanced else _ANSWERS_A_FILE
        self._a_file = max(1, most // max(map(len, answers.values()), default=1))

    def _loss(self, seat: SeatScore) -> float:
        """A basic question weighs what random play loses, and its score is the percentage of that which was saved."""
        return seat.raw if self._exam.is_advanced else seat.weight * (1 - seat.score / 100)

    def pages(self) -> list[Sequence[Asked]]:
        return _runs(self.asked, _QUESTIONS_A_PAGE) or [[]]

    def files(self) -> list[Sequence[Asked]]:
        return _runs(self.asked, self._a_file)

    def costliest(self, player_key: str) -> list[Asked]:
        """Return the questions on which the player lost most, each with its worst answer alone."""
        mistakes = [
            each._replace(answers=[max(own, key=lambda given: given.loss)])
            for each in self.asked
            if (own := [given for given in each.answers if given.loss and given.spec.players[0].key == player_key])
        ]
        return sorted(mistakes, key=lambda each: -each.mean_loss)[:_COSTLIEST]

    def index_data(self) -> dict[str, Any]:
        return {
            "title": printable(self._board.title),
            "board": addresses.board_page(self._name),
            "list": addresses.matches_page(self._name),
            "perFile": self._a_file,
            "ids": [addresses.plain(each.question.id) for each in self.asked],
        }

    def data(self, asked: Sequence[Asked], reader: RunReader) -> dict[str, Any]:
        """Return what question.js draws."""
        lexicon = Lexicon()
        questions = [self._question(each, reader, lexicon) for each in asked]
        words = {"gradeUnit": printable(self._scale.label), "scoreName": self._board.words.score}
        return {"board": self._name, **words, "questions": questions, "lexicon": lexicon.tables()}

    def _question(self, asked: Asked, reader: RunReader, lexicon: Lexicon) -> dict[str, Any]:
        question, exam = asked.question, self._exam
        answers = [self._answer(question, given, reader, lexicon) for given in asked.answers]
        values = {} if exam.is_advanced else {answer.label: answer.value for answer in question.answers}
        data = {
            "id": addresses.plain(question.id),
            "number": asked.number,
            "topic": lexicon.text(capital(spoken(question.topic))),
            "scored": question.scored,
            "frame": lexicon.frames(tell(exam.view, [Event("question", question.observation)], [""]))[0],
            "values": values_data(values, self._scale, lexicon),
            "exhibits": _exhibits_data(exam.exhibits(question), lexicon),
            "answers": answers,
        }
        if outline := self._outline(question, question.best.move):
            data["key"] = lexicon.text(outline)
        if not all("attempts" in answer for answer in answers):
            # A bot is sent no prompt, but the reader needs the position in words all the same.
            prompt = first_prompt(exam, question.decision, question.observation)
            data["prompt"] = messages_data(prompt.messages, lexicon)
        return data

    def _outline(self, question: Question, move: Move) -> str:
        """Set out an advanced answer whose name, such as `strategy`, does not tell what it is."""
        is_unnamed = self._exam.is_advanced and self._exam.label(question, move) == move["action"]
        return move_outline(move) if is_unnamed else ""

    def _answer(self, question: Question, given: ShownAnswer, reader: RunReader, lexicon: Lexicon) -> dict[str, Any]:
        exam, player = self._exam, given.spec.players[0]
        (step,), grade = reader.record(given.spec.id).steps, match_score(reader, exam, given.spec.id).grades[0]
        data = {
            **decision_data(step, "no usable answer" if step.fallback else exam.label(question, step.move), lexicon),
            "player": addresses.player_name(player.key),
            "name": lexicon.text(self._board.entries[player.key].display_name),
            "kind": player.kind,
            "grade": verdict_data(grade, self._scale, lexicon),
        }
        if given.sample:
            data["sample"] = given.sample
        if exam.is_advanced:
            data["loss"] = amount(self._scale, given.loss)
            data["score"] = figure(self._board.metric.score.format, given.score.score)
        # The move that closes an unanswered question is not the player's.
        if not step.fallback:
            if outline := self._outline(question, step.move):
                data["outline"] = lexicon.text(outline)
            if explained := exam.explain(question, step.move):
                data["explained"] = _exhibits_data(explained, lexicon)
        return data


def _exhibits_data(exhibits: Sequence[Exhibit], lexicon: Lexicon) -> list[int]:
    return [lexicon.text(exhibit_html(exhibit)) for exhibit in exhibits]


def _runs(asked: Sequence[Asked], size: int) -> list[Sequence[Asked]]:
    return [asked[start : start + size] for start in range(0, len(asked), size)]
