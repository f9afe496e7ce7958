"""A player's leanings are how often its whole range makes each kind of move, beside how often the solver's does."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from feltbench.core import Habit
from feltbench.games.holdem.engine.holdings import Flags
from feltbench.games.holdem.solver.leanings import WEAK, frequencies, hand_groups
from feltbench.games.holdem.solver.subgame import Strategy, Subgame

_LEAST_REACH = 0.05
"""A decision counts where at least this share of the player's range gets to it, and as much of the solver's."""


def _habit(name: str, label: str, meaning: str) -> Habit:
    meaning = f"This is the share of {meaning}. The expected rate is the solver's, at the same decisions."
    return Habit(name, label, name, f"{name}_chances", f"{name}_expected", meaning, two_sided=True)


_FOLDS, _RAISES, _BETS, _BLUFFS = HABITS = (
    _habit("folds_to_bets", "Folds to a bet", "its range that folds to a bet or a raise"),
    _habit("raises_bets", "Raises a bet", "its range that raises, where a raise is open"),
    _habit("bets", "Bets when it may check", "its range that bets when there is nothing to call"),
    _habit("bluffs", "Bluffs with a weak hand", "its weak hands that bet when there is nothing to call"),
)


def tallies(subgame: Subgame, strategy: Strategy, solved: Strategy) -> dict[str, float]:
    """Count an answer as one chance at each habit that it can show, with its mean rate over those decisions."""
    player = subgame.tree.nodes[next(iter(strategy))].player
    is_weak, least = hand_groups(subgame, player) == WEAK, _LEAST_REACH * subgame.ranges[player].sum()
    rates = defaultdict(list)
    for number, shares in strategy.items():
        both = [(plays[number], subgame.reach(number, plays)) for plays in ({**solved, **strategy}, solved)]
        kinds: list[tuple[Habit, slice, Flags | bool]] = [(_BETS, np.s_[1:], True), (_BLUFFS, np.s_[1:], is_weak)]
        if subgame.tree.nodes[number].level:
            kinds = [(_FOLDS, np.s_[:1], True), *[(_RAISES, np.s_[2:], True)] * (len(shares) > 2)]
        for habit, moves, among in kinds:
            counted = [(mix[moves], reach * among) for mix, reach in both]
            if all(hands.sum() >= least for _, hands in counted):
                rates[habit].append([frequencies(made, hands).sum() for made, hands in counted])
    found: dict[str, float] = {}
    for habit, pairs in rates.items():
        own, solvers = map(fmean, zip(*pairs, strict=True))
        found |= {habit.per: 1.0, habit.of: own, habit.expected: solvers}
    return found
