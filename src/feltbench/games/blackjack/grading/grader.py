"""Blackjack's grader gives the exact value of each action, in a match or in an exam's question."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from feltbench.core import Answer, Appraisal, Decision, Grader, Move
from feltbench.games.blackjack.engine.hands import ACE, POINTS, points
from feltbench.games.blackjack.engine.observation import ExamObservation, HouseRules
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.solver.calculator import Calculator, one_split_calculator

_DIGITS = 6


def options_of(rules: HouseRules) -> BlackjackOptions:
    """Return these rules as a match's options. A table with no doubling shows only in the valid actions."""
    return BlackjackOptions.model_validate({name: value for name, value in rules.items() if name != "double"})


def stated_values(observation: ExamObservation, kind: str) -> Mapping[str, float]:
    """Return each action's exact value, from the observation alone."""
    hand, upcard = points(observation["cards"]), POINTS[observation["upcard"]]
    shoe = [left + [*hand, upcard].count(value) for value, left in enumerate(observation["unseen"], ACE)]
    calculator = one_split_calculator(options_of(observation["rules"]), shoe, one_hand=True)
    return calculator.insurance_values(hand) if kind == "insurance" else calculator.action_values(hand, upcard)


class BlackjackGrader(Grader):
    def __init__(self, calculator: Calculator) -> None:
        self.calculator = calculator

    def values(self, kind: str, observation: Any) -> Mapping[str, float]:
        """Return the value of every action that the hand could take. A question states its own rules and shoe."""
        if "rules" in observation:
            return stated_values(observation, kind)
        return {} if kind == "bet" else self.calculator.decision_values(observation, kind)

    def answers(self, decision: Decision, observation: Any) -> tuple[Answer, ...]:
        values = self.values(decision.kind, observation)
        actions = [action for action in decision.actions if action in values]
        return tuple(Answer(action, {"action": action}, round(values[action], _DIGITS)) for action in actions)

    def appraise(self, decision: Decision, observation: Any, move: Move) -> Appraisal | None:
        """An imported move may be one that was not open, or one with no value, such as a hit on 21."""
        values, played = self.values(decision.kind, observation), move["action"]
        if played not in values:
            return None
        legal = {name: Answer(name, {}, values[name]) for name in (*decision.actions, played) if name in values}
        shown = {name: round(answer.value, _DIGITS) for name, answer in legal.items()}
        return replace(Appraisal.among(list(legal.values()), legal[played]), values=shown)
