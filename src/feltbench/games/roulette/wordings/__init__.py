"""These are other ways to word a match and the exam. Each carries the facts of the standard prompt, and no more."""

from feltbench.core import Wording
from feltbench.games.roulette.observation import ExamObservation, Observation
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.wordings.brief import Brief, BriefExam
from feltbench.games.roulette.wordings.neutral import Neutral, NeutralExam
from feltbench.games.roulette.wordings.prose import Prose, ProseExam

EXAM_WORDINGS: dict[str, Wording[ExamObservation]] = {
    "brief": BriefExam(),
    "prose": ProseExam(),
    "neutral": NeutralExam(),
}


def wordings_for(options: RouletteOptions) -> dict[str, Wording[Observation]]:
    return {"brief": Brief(options), "prose": Prose(options), "neutral": Neutral(options)}
