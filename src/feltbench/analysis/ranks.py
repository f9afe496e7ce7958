"""Ranks that claim only what the evidence supports, and the rule for when more seeds would add nothing."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

from feltbench.analysis.estimator import Estimates
from feltbench.analysis.intervals import ALPHA, MIN_SEEDS_TO_STOP


class Rank(NamedTuple):
    """The places that the evidence allows a player, from `best` to `worst`."""

    best: int
    worst: int
    shared: int
    """`best`, but no better than that of any player with a higher score: a wide interval earns nothing."""


def _sure_wins(estimates: Estimates, players: Sequence[str]) -> list[tuple[str, str]]:
    """The better and the worse of each settled pair, with Holm's allowance for the number of pairs."""
    wins = []
    undecided = {pair: estimates.difference(*pair) for pair in combinations(players, 2)}
    while undecided:
        alpha = ALPHA / len(undecided)
        signs = {pair: sign for pair, gap in undecided.items() if (sign := gap.sign(alpha, estimates.watched))}
        if not signs:
            break
        for (first, second), sign in signs.items():
            wins.append((first, second) if sign > 0 else (second, first))
            del undecided[first, second]
    return wins


def rank_players(estimates: Estimates, players: Sequence[str]) -> dict[str, Rank]:
    """Highest score first."""
    wins = _sure_wins(estimates, players)
    won, lost = Counter(better for better, _ in wins), Counter(worse for _, worse in wins)
    ranks, shared = {}, 1
    for player in sorted(players, key=lambda player: (-estimates.score(player).value, -lost[player], -won[player])):
        shared = max(shared, 1 + lost[player])
        ranks[player] = Rank(1 + lost[player], max(shared, len(players) - won[player]), shared)
    return ranks


def open_places(estimates: Estimates, players: Sequence[str], margin: float) -> set[str]:
    """The players who are neither separated from a neighbour nor shown to be within `margin` of it."""
    ranked = [player for player in estimates.players if player in players and not estimates.why_unranked(player)]
    ranked.sort(key=lambda player: estimates.score(player).value)
    # Any two players might turn out to be neighbours, so every pair takes its share of the error.
    alpha = ALPHA / max(1, comb(len(players), 2))
    still_open: set[str] = set()
    for pair in pairwise(ranked):
        gap = estimates.difference(*pair)
        decided = gap.sign(alpha, anytime=True) or gap.within(margin, alpha, anytime=True)
        if gap.seeds < MIN_SEEDS_TO_STOP or not decided:
            still_open.update(pair)
    return still_open
