"""These are the strategies of the bots, which need no solver."""

import numpy as np

from feltbench.core import Move, Turn
from feltbench.games.holdem.engine.holdings import Floats
from feltbench.games.holdem.exam.advanced.problem import Problem, as_move, asked_in, subgame_of
from feltbench.games.holdem.solver.strategy import OTHERWISE, write_strategy
from feltbench.games.holdem.solver.subgame import Subgame

_FOR_VALUE = 0.25
"""The textbook rule bets this top share of its range, at the smallest size."""


def equal_shares(problem: Problem) -> Move:
    """Return random play. Every hand is given wholly to every move, so that the shares are scaled down to be equal."""
    return as_move({name: dict.fromkeys(moves, "any") for name, moves in problem["decisions"].items()})


def meekest(problem: Problem) -> Move:
    """Return the strategy that always checks or folds."""
    return as_move({name: {OTHERWISE: moves[0]} for name, moves in problem["decisions"].items()})


def textbook(turn: Turn[Problem]) -> Move:
    """Call by the minimum defence frequency, and bet the top of the range with balanced bluffs from the bottom."""
    subgame, played = subgame_of(turn.observation), dict[int, Floats]()
    for number in subgame.tree.decisions(turn.observation["player"]):
        played[number] = _by_the_book(subgame, number, subgame.reach(number, played))
    return as_move(write_strategy(subgame, {number: played[number] for number in asked_in(subgame, turn.observation)}))


def _by_the_book(subgame: Subgame, number: int, reach: Floats) -> Floats:
    node, moves = subgame.tree.nodes[number], subgame.tree.moves(number)
    # The rule must also say what to do where it never gets.
    reach = reach if reach.any() else subgame.ranges[node.player]
    place_in_range = subgame.shares_beaten(reach)
    if node.level:
        goes_on = place_in_range >= subgame.bluff_price(number)
    else:
        bluffs = _FOR_VALUE * moves[1].level / (subgame.betting.pot + moves[1].level)
        goes_on = (place_in_range >= 1 - _FOR_VALUE) | (place_in_range < bluffs)
    return np.eye(len(moves))[:, goes_on.astype(int)]
