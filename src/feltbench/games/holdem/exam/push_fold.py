"""Push-or-fold questions are set at stacks and antes that no printed chart covers."""

from typing import NamedTuple

import numpy as np

from feltbench.core import Answer, Chance, Question
from feltbench.games.holdem.engine.holdings import STARTING_HAND, Floats, holding_cards, holding_number
from feltbench.games.holdem.exam import topics
from feltbench.games.holdem.exam.exhibits import Key
from feltbench.games.holdem.exam.position import BIG_BLIND, BUTTON, FIRST, SMALL_BLIND, Line, Position, pose
from feltbench.games.holdem.exam.selection import CALLING, PUSHING, percentages, pick_pair
from feltbench.games.holdem.solver.push_fold import solve_push_fold

_STACKS = (3 * BIG_BLIND, 20 * BIG_BLIND)
_ANTES = (0, 0, 5, 10, 12, 15, 20, 25, 40)


class _Choice(NamedTuple):
    """A player folds or takes the one other `action`. The arrays have an entry for each starting hand."""

    action: str
    gains: Floats
    """The action brings in this many pots more than a fold."""
    rates: Floats
    rival_held: Floats

    def answers(self, hand: int) -> tuple[Answer, ...]:
        going_on = Answer(
            self.action.replace("_", " "), {"action": self.action}, float(self.gains[STARTING_HAND[hand]])
        )
        return Answer("fold", {"action": "fold"}, 0.0), going_on


def scored_pair(chance: Chance) -> list[Question]:
    """Set two hands at one stack: one that should go all-in, and one that should fold."""
    player, topic, limits = chance.choice([(BUTTON, topics.PUSHING, PUSHING), (FIRST, topics.CALLING_A_PUSH, CALLING)])
    while True:
        line = Line(chance.between(*_STACKS) // 10 * 10, chance.choice(_ANTES))
        choice = _solved(line.stack, line.ante, player)
        gains = choice.gains[STARTING_HAND]
        if pair := pick_pair(chance, np.maximum([gains, -gains], 0), np.ones(len(gains)), limits):
            break
    line = line.then({"action": "all_in"}) if player == FIRST else line
    questions = []
    for hand in pair:
        rate, answers = round(float(choice.rates[STARTING_HAND[hand]]), 3), choice.answers(hand)
        key = Key(
            mix=[round(1 - rate, 3), rate],
            held=[100] * len(choice.rates),
            rival_held=percentages(choice.rival_held),
            mixes=[percentages(1 - choice.rates), percentages(choice.rates)],
        )
        questions.append(Question(topic, *pose(line.hand(player, holding_cards(hand)), answers), answers, key))
    return questions


def answers_at(position: Position) -> tuple[Answer, ...]:
    """Solve a push-or-fold question again from what it states."""
    stack = position["stacks"][0] + position["bets"][0] + position["ante"]
    return _solved(stack, position["ante"], position["order"].index(0)).answers(holding_number(position["cards"]))


def _solved(stack: int, ante: int, player: int) -> _Choice:
    solution, pot = solve_push_fold(stack / BIG_BLIND, ante / BIG_BLIND), SMALL_BLIND + BIG_BLIND + 2 * ante
    pushes, push_gains, call_gains = solution.pushes, solution.push_gains, solution.call_gains
    if player == BUTTON:
        return _Choice("all_in", (push_gains * BIG_BLIND / pot).round(4), pushes, np.ones_like(pushes))
    return _Choice("call", (call_gains * BIG_BLIND / pot).round(4), solution.calls, pushes)
