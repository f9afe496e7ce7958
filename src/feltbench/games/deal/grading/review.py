"""Deal's grader values a decision from what its seat could see."""

from statistics import fmean
from typing import Any

from feltbench.core import Appraisal, Decision, Grader, Move
from feltbench.games.deal.bots.candidates import play_meant
from feltbench.games.deal.engine.observation import pictured
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.choices import move_label

_DIGITS = 4


class DealGrader(Grader):
    is_slow = True

    def __init__(self, options: DealOptions, seed: str = "") -> None:
        self._options, self._seed = options, seed

    def appraise(self, decision: Decision, observation: Any, move: Move) -> Appraisal:
        from feltbench.games.deal.grading.grader import Grader as Rollouts

        state = pictured(self._options, observation, decision)
        played = play_meant(state, move)
        best, (loss, error), values, chances = Rollouts(state, self._seed).verdict(played)
        by_action = [[value.mean for play, value in values.items() if play.action == each] for each in decision.actions]
        ranked = sorted(values.items(), key=lambda item: (item[0] != best, -item[1].mean))
        return Appraisal(
            {move_label(state, play): round(value.mean, _DIGITS) for play, value in ranked},
            move_label(state, best),
            move_label(state, played),
            round(loss, _DIGITS),
            round(values[best].mean - fmean(map(fmean, by_action)), _DIGITS),
            round(error, _DIGITS),
            chances=[round(chance, _DIGITS) for chance in chances],
        )
