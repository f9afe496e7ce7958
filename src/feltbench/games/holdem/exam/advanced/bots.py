"""These are the strategies of the bots, which need no solver."""

import numpy as np

from feltbench.core import Move, Turn
from feltbench.games.holdem.engine.holdings import Floats
from feltbench.games.holdem.exam.advanced.problem import Problem, as_move, asked_in, subgame_of
from feltbench.games.holdem.solver.leanings import STRONG, frequencies, hand_groups
from feltbench.games.holdem.solver.strategy import OTHERWISE, write_strategy
from feltbench.games.holdem.solver.subgame import Subgame


def equal_shares(problem: Problem) -> Move:
    """Return random play. Every hand is given wholly to every move, so that the shares are scaled down to be equal."""
    return as_move({name: dict.fromkeys(moves, "any") for name, moves in problem["decisions"].items()})


def meekest(problem: Problem) -> Move:
    """Return the strategy that always checks or folds."""
    return as_move({name: {OTHERWISE: moves[0]} for name, moves in problem["decisions"].items()})


def textbook(turn: Turn[Problem]) -> Move:
    """Call with the top of the range by the minimum defence frequency, and bet strong hands with balanced bluffs."""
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
        is_strong, size = hand_groups(subgame, node.player) == STRONG, moves[1].level
        for_value = frequencies(is_strong[None].astype(np.float64), reach)[0]
        goes_on = is_strong | (place_in_range < for_value * size / (subgame.betting.pot + size))
    return np.eye(len(moves))[:, goes_on.astype(int)]
