"""A person sits an exam one question at a time, and each answer is marked before the next is asked."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from feltbench.core.exam import AnyExam
from feltbench.core.game import match_spec, setup_key
from feltbench.core.papers import seeds_needed
from feltbench.core.records import MatchSpec
from feltbench.grading.questions import questions_for
from feltbench.players.spec import PlayerSpec
from feltbench.players.threads import in_daemon_thread
from feltbench.runner.seeds import choose_seeds, commit_to
from feltbench.runner.session import Session, open_session
from feltbench.store.reader import Planned
from feltbench.web.marking import exam_review, marked_answer
from feltbench.web.sitting import Room, Sitting


class ExamSitting(Sitting):
    """The next `questions` of a paper that this person has not answered. Unscored ones are for models' habits."""

    def __init__(self, room: Room, exam: AnyExam, seed_text: str, person: PlayerSpec, questions: int) -> None:
        super().__init__(room, exam, [person])
        self._exam = exam
        self._seed_text = seed_text
        self._person = person
        self._questions = questions
        self._marks: list[bool] = []
        self._marked: dict[str, Any] | None = None
        self._may_go_on = asyncio.Event()

    def resumed(self) -> Self:
        return type(self)(self.room, self._exam, self._seed_text, self._person, self._questions - len(self._marks))

    @property
    def status(self) -> str:
        status = super().status
        return "answered" if status == "waiting" and self._marked else status

    def state(self) -> dict[str, Any]:
        """An answer key is in it only as `marked`, which is read back from the stored answer."""
        again = {"game": self._exam.name, "paper": self._exam.options.paper, "name": self._person.name}
        exam = {**again, "questions": self._questions, "marks": self._marks, "marked": self._marked}
        return {**super().state(), "exam": exam}

    def go_on(self) -> None:
        self._marked = None
        self._may_go_on.set()

    def working(self, label: str, done: int, total: int) -> None:
        if not self._marks and total:
            self.work = f"{label}: {done} of {total} questions" if done < total else None
            self.room.on_change()

    async def _unanswered(self, session: Session) -> Sequence[MatchSpec]:
        exam, entrant, setup = self._exam, self._person.entrant(), setup_key(self._exam)
        async with session.journal.alone() as writer:
            finished = writer.reader.finished_ids()
            own = [spec for spec in writer.reader.specs() if spec.id in finished and spec.players[0].key == entrant.key]
            known = {question.id for seed in writer.reader.questions(setup).values() for question in seed}
            answered = [spec.question for spec in own if spec.question and spec.question.id in known]
            scored = sum(question.scored for question in answered)
            series, seeds = choose_seeds(None, self._seed_text, seeds_needed(exam, scored + self._questions))
            self.inform(commit_to(writer, series, seeds))
            writer.set_planned([Planned(setup, entrant, exam.name, exam.title, len(answered) + self._questions, 1)])
        paper = await questions_for(exam, seeds, session.journal, session.workers, self.working)
        specs = [
            match_spec(exam, seeds[number], number, [entrant], question=question)
            for number, questions in enumerate(paper)
            for question in questions
            if question.scored
        ]
        return [spec for spec in specs if spec.id not in finished][: self._questions]

    async def play(self) -> None:
        folder = self.room.folder
        async with open_session(folder, [self._exam], self.players, self, person=self.seat) as session:
            self.seat.sit_down([self._person.name])
            for spec in await self._unanswered(session):
                self.seat.clear()
                await session.play([spec], 1)
                if session.paused:
                    return
                await session.grade(only={spec.id})
                self._marked = await in_daemon_thread(partial(marked_answer, folder, self._exam, spec.id))
                self._marks.append(self._marked["right"])
                self._may_go_on.clear()
                self.room.on_change()
                await self._may_go_on.wait()
        self.review = await in_daemon_thread(lambda: exam_review(folder, self._exam, self._person.entrant()))
