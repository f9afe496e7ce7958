"""A question is set by dealing subgames until one has decisions at which the cards matter."""

from collections.abc import Iterator
from math import log1p

import numpy as np

from feltbench.core import Chance
from feltbench.games.holdem.engine.holdings import weight_apart
from feltbench.games.holdem.exam.advanced.problem import (
    COMPLETE_RIVER,
    GRAIN,
    RIVER_DECISION,
    TURN_DECISION,
    Problem,
)
from feltbench.games.holdem.exam.position import subgame_at
from feltbench.games.holdem.exam.self_play import Menu, deal_street
from feltbench.games.holdem.solver.leanings import frequencies
from feltbench.games.holdem.solver.loss import chips_lost, locked
from feltbench.games.holdem.solver.names import decision_name
from feltbench.games.holdem.solver.ranges import card_letters
from feltbench.games.holdem.solver.solving import Solver
from feltbench.games.holdem.solver.strategy import same_for_all
from feltbench.games.holdem.solver.subgame import Strategy, Subgame

_MENUS = {
    # With two bets and no raise short of all-in, a complete strategy has six decisions.
    COMPLETE_RIVER: Menu(5, (1.6, 4), ([33, 100], [50, 100], [33, 75], [50, 150]), ([],)),
    RIVER_DECISION: Menu(5, (0.75, 4), ([50, 100], [33, 100], [75], [50, 150], [33, 75, 150]), ([], [50], [100])),
    TURN_DECISION: Menu(4, (1.5, 4), ([50], [75], [100]), ([],)),
}
_MOST_TURN_HOLDINGS = 500
"""The two ranges of a turn hold no more than this together, since the time to grade an answer grows with them."""
_ROUGH = 0.004
"""A first look at a subgame stops at this exploitability, as a share of the pot."""
_RAREST_DECISION = 0.1
_LEAST_BLIND_LOSS = 2.5
"""A strategy that ignores the cards must lose at least this many per cent of the pot."""
_MOST_BLIND_MASTERY = 30


def find_problem(chance: Chance, topic: str) -> tuple[Problem, Solver]:
    """Return a problem with the solver that has begun on it."""
    while True:
        line, terms = deal_street(chance, _MENUS[topic])
        subgame = subgame_at(line.board, terms)
        if topic == TURN_DECISION and sum(map(np.count_nonzero, subgame.ranges)) > _MOST_TURN_HOLDINGS:
            continue
        solver, tree = Solver(subgame), subgame.tree
        solver.solve(_ROUGH)
        choices = (
            [tree.decisions(player) for player in (0, 1)] if topic == COMPLETE_RIVER else _often_met(subgame, solver)
        )
        for asked in chance.shuffled(choices):
            if _cards_matter(subgame, solver, asked):
                problem = Problem(
                    board=" ".join(map(card_letters, line.board)),
                    first=terms["ranges"][0],
                    second=terms["ranges"][1],
                    pot=terms["pot"],
                    stack=terms["stack"],
                    bets=terms["bets"],
                    raises=terms["raises"],
                    player=tree.nodes[asked[0]].player,
                    decisions={decision_name(tree, at): [move.label for move in tree.moves(at)] for at in asked},
                )
                return problem, solver


def _often_met(subgame: Subgame, solver: Solver) -> list[list[int]]:
    spots = {number: solver.spot(number) for player in (0, 1) for number in solver.tree.decisions(player)}
    deals = {number: (spot.reach * weight_apart(spot.rival_reach)).sum() for number, spot in spots.items()}
    return [[number] for number in deals if deals[number] >= _RAREST_DECISION * subgame.deals]


def _cards_matter(subgame: Subgame, solver: Solver, asked: list[int]) -> bool:
    def loss(strategy: Strategy) -> float:
        lost = chips_lost(solver.value, locked(subgame, strategy, _ROUGH), subgame.tree.nodes[asked[0]].player)
        return 100 * lost / subgame.betting.pot

    least = np.inf
    for strategy in _blind_strategies(solver, asked):
        if (least := min(least, loss(strategy))) < _LEAST_BLIND_LOSS:
            return False
    at_random = loss({number: same_for_all(np.ones(len(subgame.tree.moves(number)))) for number in asked})
    return log1p(least / GRAIN) >= (1 - _MOST_BLIND_MASTERY / 100) * log1p(at_random / GRAIN)


def _blind_strategies(solver: Solver, asked: list[int]) -> Iterator[Strategy]:
    """Yield the likeliest of the strategies that ignore the cards: the solver's frequencies, and each single move."""
    spots = {number: solver.spot(number) for number in asked}
    usual = {number: same_for_all(frequencies(spot.mix, spot.reach)) for number, spot in spots.items()}
    yield usual
    moves = len(spots[asked[0]].mix)
    for only in np.eye(moves):
        yield usual | {asked[0]: same_for_all(only)}
