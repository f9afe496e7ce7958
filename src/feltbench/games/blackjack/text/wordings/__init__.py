"""Other ways to word a match and the exam. Each carries the facts of the standard prompt, and no more."""

from feltbench.core import Wording
from feltbench.games.blackjack.engine.observation import ExamObservation, Observation
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.text.wordings.brief import Brief, BriefExam
from feltbench.games.blackjack.text.wordings.neutral import Neutral, NeutralExam
from feltbench.games.blackjack.text.wordings.prose import Prose, ProseExam

EXAM_WORDINGS: dict[str, Wording[ExamObservation]] = {
    "brief": BriefExam(),
    "prose": ProseExam(),
    "neutral": NeutralExam(),
}


def wordings_for(options: BlackjackOptions) -> dict[str, Wording[Observation]]:
    return {"brief": Brief(options), "prose": Prose(options), "neutral": Neutral(options)}
