"""The grader solves a problem for its key, and measures what an answer loses against that.

Its functions import the solver only when they run, since Numba is slow to load and sitting a paper has no need of it.
"""

from typing import TYPE_CHECKING

from feltbench.core import Answer, Appraisal, Decision, Grader, Move, Question
from feltbench.games.holdem.exam.advanced.bots import equal_shares
from feltbench.games.holdem.exam.advanced.habits import tallies
from feltbench.games.holdem.exam.advanced.key import key_data, key_of
from feltbench.games.holdem.exam.advanced.problem import STRATEGY, Problem, as_move, asked_in, subgame_of
from feltbench.games.holdem.solver.strategy import read_strategy, write_strategy

if TYPE_CHECKING:
    from feltbench.games.holdem.solver.solving import Solver

BEST = "the solver's strategy"


class StrategyGrader(Grader):
    """Losses are in per cent of the pot."""

    is_slow = True

    def appraise(self, decision: Decision, observation: Problem, move: Move) -> Appraisal:
        return appraise(keyed(decision.kind, observation), move)


def keyed(topic: str, problem: Problem, begun: "Solver | None" = None) -> Question:
    """Solve a problem into a question. A solver that has `begun` on it ends just where a new one would."""
    from feltbench.games.holdem.solver.loss import chips_lost, locked, solution_at, target_for
    from feltbench.games.holdem.solver.solving import Solver

    subgame = subgame_of(problem)
    solver, target = begun or Solver(subgame), target_for(subgame)
    solver.solve(target)
    asked = asked_in(subgame, problem)
    solution = solution_at(solver, asked)
    best = Answer(BEST, as_move(write_strategy(subgame, {number: solution.strategy[number] for number in asked})), 0.0)
    at_random = locked(subgame, read_strategy(subgame, equal_shares(problem)["decisions"]), target)
    random_loss = 100 * chips_lost(solution.value, at_random, problem["player"]) / problem["pot"]
    data = key_data(subgame, solution, problem["player"])
    return Question(topic, Decision(0, topic, (STRATEGY,)), problem, (best,), data, random_losses=(random_loss,))


def appraise(question: Question, move: Move) -> Appraisal:
    from feltbench.games.holdem.solver.loss import loss_of

    subgame, solution = key_of(question)
    strategy = read_strategy(subgame, move["decisions"])
    chips, bound, remark = loss_of(subgame, solution, strategy)
    loss, error = (100 * amount / subgame.betting.pot for amount in (chips, bound))
    leanings = tallies(subgame, strategy, solution.strategy)
    # The solver's error is a bound, and a loss counts once it is over two standard errors.
    return Appraisal(
        {BEST: 0.0, STRATEGY: -loss}, BEST, STRATEGY, loss, question.random_regret, error / 2, remark, leanings
    )
