"""These are other ways to word a match and the exams. Each carries the facts of the standard prompt, and no more."""

from feltbench.core import Wording
from feltbench.games.blackjack.engine.observation import ExamObservation, Observation, ShoeObservation
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.text.wordings.brief import Brief, BriefEdge, BriefExam
from feltbench.games.blackjack.text.wordings.neutral import Neutral, NeutralEdge, NeutralExam
from feltbench.games.blackjack.text.wordings.prose import Prose, ProseEdge, ProseExam

EXAM_WORDINGS: dict[str, Wording[ExamObservation]] = {
    "brief": BriefExam(),
    "prose": ProseExam(),
    "neutral": NeutralExam(),
}
EDGE_WORDINGS: dict[str, Wording[ShoeObservation]] = {
    "brief": BriefEdge(),
    "prose": ProseEdge(),
    "neutral": NeutralEdge(),
}


def wordings_for(options: BlackjackOptions) -> dict[str, Wording[Observation]]:
    return {"brief": Brief(options), "prose": Prose(options), "neutral": Neutral(options)}
