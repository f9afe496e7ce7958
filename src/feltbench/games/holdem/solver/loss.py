"""A strategy's loss is the value of a subgame, less its value with those decisions locked and the rest solved again."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from feltbench.games.holdem.solver.leanings import remark_on
from feltbench.games.holdem.solver.solving import TARGET, Solver
from feltbench.games.holdem.solver.subgame import Solution, Strategy, Subgame

_RIVER_TARGET = 0.00005
"""A river is quick to solve, so its losses are measured more finely than a turn's."""
_ROUNDING = 0.00002
"""Writing the solver's strategy to four decimals may cost this share of the pot."""
_RAREST_HAND = 1e-4
"""A hand that gets to a decision less often than this has no settled mix there."""


class Loss(NamedTuple):
    chips: float
    error: float
    """The true loss is within this many chips, and the solver's own strategy loses no more."""
    remark: str
    """This sentence says how the strategy is exploited."""


def target_for(subgame: Subgame) -> float:
    return _RIVER_TARGET if len(subgame.board) == 5 else TARGET


def solution_at(solver: Solver, decisions: Iterable[int]) -> Solution:
    """Read a solved subgame's play at one player's decisions, and at its decisions on the way to them."""
    tree, strategy = solver.tree, {}
    for last in decisions:
        for number in (0, *tree.path(last)):
            if tree.nodes[number].player == tree.nodes[last].player and number not in strategy:
                spot = solver.spot(number)
                best = np.eye(len(spot.mix))[:, spot.values.argmax(axis=0)]
                strategy[number] = np.where(spot.reach > _RAREST_HAND, spot.mix, best)
    return Solution(solver.value, solver.exploitability, strategy)


def locked(
    subgame: Subgame, strategy: Strategy, target: float, on_progress: Callable[[float], None] = lambda _: None
) -> Solver:
    """Solve the subgame with these decisions locked."""
    solver = Solver(subgame)
    solver.lock(strategy)
    solver.solve(target, on_progress)
    return solver


def chips_lost(value: float, solver: Solver, player: int) -> float:
    """Return how much less the player gets in a locked solver than where the first player's share is `value`."""
    return max(solver.value - value if player else value - solver.value, 0.0)


def loss_of(
    subgame: Subgame, solution: Solution, strategy: Strategy, on_progress: Callable[[float], None] = lambda _: None
) -> Loss:
    solver = locked(subgame, strategy, target_for(subgame), on_progress)
    chips = chips_lost(solution.value, solver, subgame.tree.nodes[next(iter(strategy))].player)
    error = solution.error + solver.exploitability + _ROUNDING * subgame.betting.pot
    if chips <= error:
        return Loss(chips, error, "It cannot be exploited by more than the solver's own error.")
    values = solver.switch_to({number: solution.strategy[number] for number in strategy})
    return Loss(chips, error, remark_on(subgame, strategy, solution.strategy, values))
