"""A filter says which topics and difficulties are wanted as training rows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from feltbench.core.errors import InputError, unknown_name
from feltbench.core.exam.exam import AnyExam
from feltbench.core.parsing import read_word
from feltbench.core.question import Question
from feltbench.training.difficulty import DIFFICULTIES, difficulty_of


def _named(what: str, given: str | Sequence[str], known: Iterable[str]) -> frozenset[str]:
    """Return the known names that are given, whatever their case, spaces or hyphens."""
    by_word = {read_word(name): name for name in known}
    names = [given] if isinstance(given, str) else list(map(str, given))
    for name in names:
        if read_word(name) not in by_word:
            raise unknown_name(what, name, by_word.values())
    return frozenset(by_word[read_word(name)] for name in names)


class QuestionFilter(NamedTuple):
    """Where no topic is named every topic is wanted, and likewise for difficulties."""

    topics: frozenset[str] = frozenset()
    difficulties: frozenset[str] = frozenset()

    @classmethod
    def read(
        cls, topics: str | Sequence[str], difficulties: str | Sequence[str], papers: Iterable[Sequence[Question]]
    ) -> Self:
        """Read the names that a user gave. The topics that exist are those of the standard `papers`."""
        known = sorted({question.topic for paper in papers for question in paper if question.scored})
        return cls(_named("topic", topics, known), _named("difficulty", difficulties, DIFFICULTIES))

    def has_topic(self, topic: str) -> bool:
        return not self.topics or topic in self.topics

    def difficulty_if_wanted(self, exam: AnyExam, question: Question) -> str | None:
        if not question.scored or not self.has_topic(question.topic):
            return None
        difficulty = difficulty_of(exam, question)
        return difficulty if not self.difficulties or difficulty in self.difficulties else None

    def exams_with_any(self, papers: Mapping[AnyExam, Sequence[Question]], all_needed: bool) -> list[AnyExam]:
        """Return the exams whose standard paper has a wanted question. Searching the others would be in vain."""
        found = [exam for exam, paper in papers.items() if any(self.difficulty_if_wanted(exam, each) for each in paper)]
        if (lacking := [exam.title for exam in papers if exam not in found]) and (all_needed or not found):
            kind = f"{' or '.join(sorted(self.difficulties))} questions".strip()
            about = f" on {' or '.join(map(repr, sorted(self.topics)))}" if self.topics else ""
            raise InputError(f"There are no {kind}{about} in the {' or the '.join(lacking)}.")
        return found
