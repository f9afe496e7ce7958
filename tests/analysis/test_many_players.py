from types import SimpleNamespace

from scipy.stats import t

from feltbench.analysis.boards.ranks import rank_players
from feltbench.analysis.statistics.intervals import Estimate


def test_a_crowd_is_ranked_by_intervals_that_all_hold_at_once_and_no_pair_is_compared():
    players, seeds = [str(score) for score in range(300)], 50
    crowd = SimpleNamespace(watched=False, score=lambda player: Estimate(int(player), 1.0, seeds))
    overlapping = int(2 * t.isf(0.025 / len(players), seeds - 1))
    ranks = rank_players(crowd, players).places
    assert list(ranks) == players[::-1]
    for place, rank in enumerate(ranks.values(), 1):
        assert (rank.best, rank.worst) == (max(1, place - overlapping), min(300, place + overlapping))
        assert rank.tied == (place <= overlapping + 1)
