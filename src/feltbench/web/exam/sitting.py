"""A person sits an exam one question at a time, and each answer is marked before the next is asked."""

import asyncio
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, Self

from feltbench.core.exam.exam import AnyExam
from feltbench.core.game import match_spec, setup_key
from feltbench.core.records import MatchSpec
from feltbench.core.registry import game_of
from feltbench.grading.questions import questions_for
from feltbench.players.spec import PlayerSpec
from feltbench.players.threads import in_daemon_thread
from feltbench.runner.seeds import choose_seeds, commit_to
from feltbench.runner.session import Session, open_session
from feltbench.store.reader import Planned
from feltbench.store.sittings import set_sitting, sittings
from feltbench.web.exam.marking import exam_review, marked_answer
from feltbench.web.table.sitting import Room, Sitting


class ExamSitting(Sitting):
    """It asks the first scored question of each of the next seeds that this person has not met.

    A seed's questions may share a deal, so the key to one would give away the rest. With no `questions`, it only
    shows the person's result again.
    """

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
            self.work = f"{label}: {done / total:.0%} done" if done < total else None
            self.room.on_change()

    async def _unanswered(self, session: Session) -> Sequence[MatchSpec]:
        exam, entrant, setup = self._exam, self._person.entrant(), setup_key(self._exam)
        async with session.journal.alone() as writer:
            finished, key_of = writer.reader.finished_ids(), cache(setup_key)
            own = [spec for spec in writer.reader.specs() if spec.id in finished and spec.players[0].key == entrant.key]
            answered = [spec.seed for spec in own if key_of(game_of(spec)) == setup]
            series, seeds = choose_seeds(None, self._seed_text, len(set(answered)) + self._questions)
            self.inform(commit_to(writer, series, seeds))
            writer.set_planned([Planned(setup, entrant, exam.name, exam.title, len(answered) + self._questions, 1)])
            # A person who withdrew from this exam has come back to it.
            if before := sittings(writer.reader).get((setup, entrant.key)):
                set_sitting(writer, setup, entrant.key, before._replace(state="ended"))
        paper = await questions_for(exam, seeds, session.journal, session.workers, self.working)
        return [
            match_spec(exam, seed, number, [entrant], question=next(each for each in paper[number] if each.scored))
            for number, seed in enumerate(seeds)
            if seed not in answered
        ][: self._questions]

    async def play(self) -> None:
        if self._questions and not await self._ask_all():
            return
        self.seat.sit_down([self._person.name])
        self.review = await in_daemon_thread(lambda: exam_review(self.room.folder, self._exam, self._person.entrant()))

    async def _ask_all(self) -> bool:
        """Ask each question and mark its answer. Return False if the sitting stops before the last."""
        folder = self.room.folder
        async with open_session(folder, [self._exam], self.players, self, person=self.seat) as session:
            self.seat.sit_down([self._person.name])
            for spec in await self._unanswered(session):
                self.seat.clear()
                await session.play([spec], 1)
                if session.paused:
                    return False
                await session.grade(only={spec.id})
                self._marked = await in_daemon_thread(partial(marked_answer, folder, self._exam, spec.id))
                self._marks.append(self._marked["right"])
                self._may_go_on.clear()
                self.room.on_change()
                await self._may_go_on.wait()
        return True
