"""A question's `data` keeps the solution that its answers are measured against."""

from typing import NamedTuple, TypedDict, cast

import numpy as np

from feltbench.core import Question
from feltbench.games.holdem.exam.advanced.problem import Problem, subgame_of
from feltbench.games.holdem.solver.names import decision_name, find_decision
from feltbench.games.holdem.solver.subgame import Solution, Subgame

_WHOLE = 1000


class KeyData(TypedDict):
    """This is a `Solution` as JSON."""

    value: float
    error: float
    strategy: dict[str, list[list[int]]]
    """Each decision has a row for each move, with its thousandths for each holding of the player's range.

    The best answer says this in ranges too, but reading those would take half of the time to grade an answer.
    """


class Key(NamedTuple):
    subgame: Subgame
    solution: Solution


def problem_of(question: Question) -> Problem:
    return cast(Problem, question.observation)


def key_data(subgame: Subgame, solution: Solution, player: int) -> KeyData:
    held = subgame.ranges[player] > 0
    strategy = {
        decision_name(subgame.tree, number): np.rint(_WHOLE * shares[:, held]).astype(int).tolist()
        for number, shares in solution.strategy.items()
    }
    return KeyData(value=solution.value, error=solution.error, strategy=strategy)


def key_of(question: Question) -> Key:
    data, problem = cast(KeyData, question.data), problem_of(question)
    subgame, strategy = subgame_of(problem), {}
    held = np.flatnonzero(subgame.ranges[problem["player"]])
    for name, rows in data["strategy"].items():
        shares = strategy[find_decision(subgame.tree, name)] = np.zeros((len(rows), len(subgame.possible)))
        shares[:, held] = np.array(rows, np.float64) / _WHOLE
    return Key(subgame, Solution(data["value"], data["error"], strategy))
