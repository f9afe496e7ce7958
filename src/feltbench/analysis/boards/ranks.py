"""Ranks claim only what the evidence supports. This module also decides when more seeds would add nothing."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

from feltbench.analysis.boards.estimators import MOST_PLAYERS_PAIRED, Estimator, GameEstimator
from feltbench.analysis.statistics.intervals import ALPHA, MIN_SEEDS_TO_STOP


class Rank(NamedTuple):
    """The evidence allows a player any place from `best` to `worst`."""

    best: int
    worst: int
    shared: int
    """This is `best`, but no better than that of any player with a higher score, so a wide interval earns nothing."""
    tied: bool = False
    """Another player has the same `shared` place."""


class Ranks(NamedTuple):
    """The `places` are in order of score. A pair is settled if its difference is sure at the level `alpha`."""

    places: dict[str, Rank]
    alpha: float


def _sure_wins(estimator: Estimator, players: Sequence[str]) -> list[tuple[str, str]]:
    """Return the better and the worse of each settled pair, with Holm's allowance for the number of pairs."""
    wins = []
    undecided = {pair: estimator.difference(*pair) for pair in combinations(players, 2)}
    while undecided:
        alpha = ALPHA / len(undecided)
        signs = {pair: sign for pair, gap in undecided.items() if (sign := gap.sign(alpha, estimator.watched))}
        if not signs:
            break
        for (first, second), sign in signs.items():
            wins.append((first, second) if sign > 0 else (second, first))
            del undecided[first, second]
    return wins


def _wins_and_losses(estimator: Estimator, players: Sequence[str]) -> tuple[Mapping[str, int], Mapping[str, int]]:
    """Count the others whom each player is surely above, and surely below."""
    if len(players) <= MOST_PLAYERS_PAIRED:
        wins = _sure_wins(estimator, players)
        return Counter(better for better, _ in wins), Counter(worse for _, worse in wins)
    # Intervals that all hold at once settle every pair that does not overlap, with no pair looked at.
    spans = {player: estimator.score(player).interval(ALPHA / len(players), estimator.watched) for player in players}
    lows, highs = map(sorted, zip(*spans.values(), strict=True))
    won = {player: bisect_left(highs, low) for player, (low, _) in spans.items()}
    return won, {player: len(lows) - bisect_right(lows, high) for player, (_, high) in spans.items()}


def rank_players(estimator: Estimator, players: Sequence[str]) -> Ranks:
    won, lost = _wins_and_losses(estimator, players)
    ranks, shared = {}, 1
    for player in sorted(players, key=lambda player: (-estimator.score(player).value, -lost[player], -won[player])):
        shared = max(shared, 1 + lost[player])
        ranks[player] = Rank(1 + lost[player], max(shared, len(players) - won[player]), shared)
    sharing = Counter(rank.shared for rank in ranks.values())
    places = {player: rank._replace(tied=sharing[rank.shared] > 1) for player, rank in ranks.items()}
    return Ranks(places, ALPHA / max(1, comb(len(players), 2) - sum(won.values())))


def open_places(estimator: GameEstimator, players: Sequence[str], margin: float) -> set[str]:
    """Return the players who are neither separated from a neighbour nor shown to be within `margin` of it."""
    ranked = [player for player in estimator.players if player in players and estimator.may_be_placed(player)]
    ranked.sort(key=lambda player: estimator.score(player).value)
    # Any two players might turn out to be neighbours, so every pair takes its share of the error.
    alpha = ALPHA / max(1, comb(len(players), 2))
    still_open: set[str] = set()
    for pair in pairwise(ranked):
        gap = estimator.difference(*pair)
        decided = gap.sign(alpha, anytime=True) or gap.within(margin, alpha, anytime=True)
        if gap.seeds < MIN_SEEDS_TO_STOP or not decided:
            still_open.update(pair)
    return still_open
