"""Push-or-fold questions, at stacks and antes that no printed chart covers."""

import numpy as np

from feltbench.core import Answer, Chance, Question
from feltbench.games.holdem.engine.holdings import STARTING_HAND, holding_cards
from feltbench.games.holdem.exam import topics
from feltbench.games.holdem.exam.exhibits import Key
from feltbench.games.holdem.exam.position import BIG_BLIND, BUTTON, FIRST, SMALL_BLIND, Line, pose
from feltbench.games.holdem.exam.selection import CALLING, PUSHING, percentages, pick_pair
from feltbench.games.holdem.solver.push_fold import solve_push_fold

_STACKS = (3 * BIG_BLIND, 20 * BIG_BLIND)
_ANTES = (0, 0, 5, 10, 12, 15, 20, 25, 40)


def scored_pair(chance: Chance, topic: str) -> list[Question]:
    """Two hands at one stack: one that should go all-in, and one that should fold."""
    limits = PUSHING if topic == topics.PUSHING else CALLING
    while True:
        line = Line(chance.between(*_STACKS) // 10 * 10, chance.choice(_ANTES))
        solution = solve_push_fold(line.stack / BIG_BLIND, line.ante / BIG_BLIND)
        everything = np.ones_like(solution.pushes)
        if topic == topics.PUSHING:
            player, action, gains, rates, rival = BUTTON, "all_in", solution.push_gains, solution.pushes, everything
        else:
            player, action, gains, rates, rival = FIRST, "call", solution.call_gains, solution.calls, solution.pushes
            line = line.then({"action": "all_in"})
        pot = SMALL_BLIND + BIG_BLIND + 2 * line.ante
        values = (gains * BIG_BLIND / pot)[STARTING_HAND].round(4)
        if pair := pick_pair(chance, np.maximum([values, -values], 0), np.ones(len(values)), limits):
            break
    questions = []
    for hand in pair:
        answers = (
            Answer("fold", {"action": "fold"}, 0.0),
            Answer(action.replace("_", " "), {"action": action}, float(values[hand])),
        )
        rate = round(float(rates[STARTING_HAND[hand]]), 3)
        mixes = [percentages(1 - rates), percentages(rates)]
        key = Key(
            mix=[round(1 - rate, 3), rate], held=percentages(everything), rival_held=percentages(rival), mixes=mixes
        )
        questions.append(Question(topic, *pose(line.hand(player, holding_cards(hand)), answers, chance), answers, key))
    return questions
