"""A match's decisions, graded from what their seat could see."""

from statistics import fmean
from typing import Any, NamedTuple

from feltbench.core import Decision, Grade, MatchRecord, Review, Step
from feltbench.games.deal.bots.candidates import play_meant
from feltbench.games.deal.engine.observation import pictured
from feltbench.games.deal.grading.grader import Grader
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.choices import move_label

_DIGITS = 4


class GradedStep(NamedTuple):
    grade: Grade
    given_up: float
    """The grade's regret before it is held at zero, so that a sum has no bias."""
    chances: list[float]


def grade_step(record: MatchRecord, step: Step, seed: str = "") -> GradedStep:
    observation: Any = step.observation
    state = pictured(DealOptions(**record.spec.options), observation, Decision(step.seat, step.kind, step.actions))
    played = play_meant(state, step.move)
    best, (given_up, error), values, chances = Grader(state, seed).verdict(played)
    if step.fallback:
        # Failing to answer never earns more than a move at random would.
        by_action = [[value.mean for play, value in values.items() if play.action == action] for action in step.actions]
        given_up, error = max(given_up, values[best].mean - fmean(map(fmean, by_action))), 0.0
    ranked = sorted(values.items(), key=lambda item: (item[0] != best, -item[1].mean))
    shown = {move_label(state, play): round(value.mean, _DIGITS) for play, value in ranked}
    better = move_label(state, best if given_up > 0 else played)
    grade = Grade(round(max(0.0, given_up), _DIGITS), better, shown, round(error, _DIGITS))
    return GradedStep(grade, given_up, [round(chance, _DIGITS) for chance in chances])


def review(record: MatchRecord, seat: int, seed: str = "") -> Review:
    graded = {step.number: grade_step(record, step, seed) for step in record.steps if step.seat == seat}
    tallies = {
        "graded_games": 1,
        "chance_given_up": round(sum(each.given_up for each in graded.values()), _DIGITS),
        "mistakes": sum(each.grade.is_mistake for each in graded.values()),
    }
    grades = {number: each.grade for number, each in graded.items()}
    return Review(grades, tallies, {number: each.chances for number, each in graded.items()})
