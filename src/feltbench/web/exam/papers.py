"""This module finds the exam papers that a person may sit in a run, and counts who else has sat each."""

from collections import Counter
from collections.abc import Iterator

from feltbench.core.exam.exam import AnyExam, Exam
from feltbench.core.exam.paper import paper_of
from feltbench.core.game import outdated_parts
from feltbench.core.records import MatchSpec
from feltbench.core.registry import game_of
from feltbench.core.seeds import STANDARD_SEED, TEXT_SERIES
from feltbench.store.reader import RunReader


def basic_answers(reader: RunReader) -> Iterator[tuple[AnyExam, MatchSpec]]:
    """Yield the questions that were put to anyone in an exam that the table can still set, each with its exam."""
    for spec in reader.specs():
        exam = game_of(spec)
        if isinstance(exam, Exam) and not exam.is_advanced and not outdated_parts(exam, spec):
            yield exam, spec


class Papers:
    """These are the standard paper and each private one whose seed text the run holds."""

    def __init__(self, reader: RunReader | None) -> None:
        finished = reader.finished_ids() if reader else set()
        asked = [spec for _, spec in basic_answers(reader)] if reader else []
        sat = {(spec.game, spec.options["paper"], spec.players[0].key): spec for spec in asked if spec.id in finished}
        self._players = Counter((game, paper) for game, paper, _ in sat)
        self.models = Counter(key[:2] for key, spec in sat.items() if spec.players[0].kind not in ("bot", "human"))
        """It counts the models that sat each paper, by the names of the game and the paper."""
        texts = [series.removeprefix(TEXT_SERIES) for series in (reader.seeds() if reader else ())]
        begun = {spec.options["paper"] for spec in asked}
        private = [text for text in texts if paper_of(text) in begun]
        self.seed_texts = {paper_of(text): text for text in [STANDARD_SEED, *private]}

    def names(self, game: str) -> list[str]:
        """List the papers, beginning with the one that most models sat in this game, or else in any game."""

        def sitters(paper: str) -> list[int]:
            return [
                sum(count for key, count in counts.items() if key[1] == paper and of_game in (None, key[0]))
                for of_game in (game, None)
                for counts in (self.models, self._players)
            ]

        return sorted(self.seed_texts, key=sitters, reverse=True)
