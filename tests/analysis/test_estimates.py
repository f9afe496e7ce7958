import math
import random
from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, stats

import feltbench
from feltbench.analysis.statistics.intervals import Estimate, anytime_alpha
from feltbench.analysis.statistics.likelihood import Likelihood
from feltbench.analysis.statistics.means import Sample, difference_of, mean_of
from feltbench.analysis.statistics.ratings import CENTRE, PRIOR_SD_ELO, Contest, Ratings
from feltbench.core import Scale
from tests.support.runs import rows_of, sql

PLAIN = Scale("x", (-math.inf, math.inf))
ELO = (0, 3000)


def samples(values):
    return [Sample(str(unit), value) for unit, value in enumerate(values)]


def test_without_shocks_intervals_are_students():
    a, b = np.random.default_rng(0).normal(size=(2, 9))
    assert mean_of(samples(a), PLAIN).interval() == pytest.approx(tuple(stats.ttest_1samp(a, 0).confidence_interval()))
    paired = difference_of(samples(a), samples(b), PLAIN).interval()
    assert paired == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval()))


def test_more_matches_on_the_same_seeds_are_no_more_evidence():
    few = samples([1.0, 2.0, 4.0])
    assert mean_of(few * 10, PLAIN).interval() == pytest.approx(mean_of(few, PLAIN).interval())


def test_players_with_no_seed_in_common_are_compared_unpaired():
    a, b = np.random.default_rng(1).normal(size=(2, 9))
    gap = difference_of(samples(a), [Sample(f"other {n}", value) for n, value in enumerate(b)], PLAIN)
    assert gap.value / math.sqrt(gap.variance) == pytest.approx(stats.ttest_ind(a, b, equal_var=False).statistic)


def test_each_opponent_counts_equally_however_often_it_was_met():
    met = [Sample(str(n), 10, 1, "weak") for n in range(9)] + [Sample(str(n), -10, 1, "strong") for n in range(3)]
    assert mean_of(met, PLAIN).value == 0


def test_no_error_in_50_rounds_is_no_proof_of_perfection(tmp_path):
    (row,) = feltbench.run("blackjack", "bot:optimal", out=tmp_path, seeds=2).leaderboard()
    assert row.score == row.high == pytest.approx(-0.003303, abs=1e-4)
    assert row.low == pytest.approx(row.score - 1.96**2 * 0.5 / 50, abs=1e-4)


def test_one_seed_gives_the_whole_range():
    assert Estimate(0.5, 0, 1, bounds=(0, 1)).interval() == (0, 1)


def test_a_walk_crosses_the_anytime_boundary_less_than_one_time_in_twenty():
    steps = np.arange(1, 1001)
    z = np.random.default_rng(2).normal(size=(2000, 1000)).cumsum(axis=1) / np.sqrt(steps)
    boundary = stats.norm.isf([anytime_alpha(0.05, step) / 2 for step in steps])
    assert (np.abs(z) > boundary).any(axis=1).mean() < 0.05 < (np.abs(z) > 1.96).any(axis=1).mean()


def tournament(strengths, seats, seeds, dice):
    contests = []
    for seed in range(seeds):
        table = dice.sample(list(strengths), seats)
        for shift in range(seats):
            seated = table[shift:] + table[:shift]
            (winner,) = dice.choices(seated, [10 ** (strengths[player] / 400) for player in seated])
            contests.append(Contest(str(seed), seated, [float(player == winner) for player in seated]))
    return contests


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_ratings_recover_the_order_whatever_the_order_of_games(seats):
    strengths = {name: 1200 + 150 * place for place, name in enumerate("cebad")}
    contests = tournament(strengths, seats, 500, random.Random(seats))
    ratings, backwards = Ratings(contests, ELO), Ratings(contests[::-1], ELO)
    assert sorted(strengths, key=lambda player: ratings.rating(player).value) == list("cebad")
    for player, truth in strengths.items():
        assert ratings.rating(player).value == pytest.approx(truth, abs=60)
        assert backwards.rating(player).interval() == pytest.approx(ratings.rating(player).interval())


def test_the_fit_is_the_maximum_that_a_general_optimiser_finds():
    contests = tournament({"a": 1400, "b": 1500, "c": 1700}, 2, 30, random.Random(0))

    def loss(elos):
        elo = dict(zip("abc", elos, strict=True))
        gaps = [(elo[first] - elo[second]) * (1 if shares[0] else -1) for _, (first, second), shares, _ in contests]
        return sum(math.log1p(10 ** (-gap / 400)) for gap in gaps) + sum(elos**2) / 2 / PRIOR_SD_ELO**2

    best = optimize.minimize(loss, np.zeros(3), method="Powell", tol=1e-10).x
    assert [Ratings(contests, ELO).rating(player).value for player in "abc"] == pytest.approx(best + CENTRE, abs=0.1)


def test_an_unbeaten_player_is_finite_uncertain_and_better():
    ratings = Ratings([Contest(str(game // 2), "ab", [1, 0]) for game in range(40)], ELO, anchor="b")
    low, high = ratings.rating("a").interval()
    assert CENTRE == ratings.rating("b").value < low < ratings.rating("a").value < high <= 3000
    assert high - low > 400


@pytest.mark.slow
def test_a_sweep_is_settled_at_the_first_look(tmp_path):
    run = feltbench.run("deal", ["bot:greedy", "bot:random"], out=tmp_path, seed="a", seeds=100, until_decided=True)
    assert [(row.rank, row.seeds, row.raw) for row in run.leaderboard()] == [(1, 10, 1), (2, 10, 0)]


@pytest.mark.parametrize("way", [1, -1])
def test_the_reach_of_a_gap_is_where_a_general_optimiser_finds_the_profile_fallen(way):
    winners_first = np.array([[0, 1]] * 9 + [[1, 2]] * 5 + [[2, 1]] * 2 + [[0, 2]] * 4)
    likelihood = Likelihood(winners_first, np.array([[1.0, 0.0]] * 20), prior_sd=3)

    def least_loss(gap):
        def loss(others):
            strengths = np.array([others[0] + gap, *others])
            return np.logaddexp(0, np.diff(strengths[winners_first])).sum() + strengths @ strengths / 18

        return optimize.minimize(loss, np.zeros(2)).fun

    gap = likelihood.best[0] - likelihood.best[1]
    reach = likelihood.reach(way * np.array([1.0, -1.0, 0.0]), errors=2.5)
    assert 2 * (least_loss(gap + way * reach) - least_loss(gap)) == pytest.approx(2.5**2, abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_rating_intervals_widen_with_confidence_however_few_or_lopsided_the_games(seed):
    dice = random.Random(seed)
    strengths = {name: dice.uniform(0, 3000) for name in "abcde"}
    contests = tournament(strengths, dice.randint(2, 5), dice.choice([2, 3, 10]), dice)
    gap = Ratings(contests * dice.choice([1, 50]), ELO).difference(*contests[0].players[:2])
    lows, highs = zip(gap.interval(0.5), gap.interval(), gap.interval(1e-4, anytime=True), strict=True)
    ends = [-3000, *lows[::-1], gap.value, *highs, 3000]
    assert ends == sorted(ends)


def test_luck_is_taken_out_of_an_even_contest_but_adds_no_noise_to_a_foregone_one():
    def spread(wins):
        dice, ratings = random.Random(0), []
        for _ in range(40):
            lucks = [dice.uniform(-0.5, 0.5) for _ in range(40)]
            contests = [Contest(str(n), "ab", [wins(x), 1 - wins(x)], [x, -x]) for n, x in enumerate(lucks)]
            plain = [contest._replace(luck=None) for contest in contests]
            ratings.append([Ratings(games, ELO, "b").rating("a").value for games in (plain, contests)])
        return np.std(ratings, axis=0)

    plain, adjusted = spread(lambda luck: float(luck > 0))
    assert adjusted < 0.7 * plain
    assert spread(lambda luck: 1.0)[1] < 30


def test_a_deal_counts_only_once_it_was_played_from_every_seat(tmp_path):
    run = feltbench.run("holdem", ["bot:tight", "bot:maniac"], out=tmp_path, seeds=3, options={"hands": 5})
    for table in ("scores", "results"):
        sql(tmp_path, f"DELETE FROM {table} WHERE match_id = ?", run.match_ids()[0])
    assert [(row.matches, row.seeds) for row in run.leaderboard()] == [(4, 2)] * 2


def test_a_common_opponent_is_the_yardstick(tmp_path):
    players = ["bot:random", "other=bot:random"]
    holdem = rows_of(
        feltbench.run("holdem", players, out=tmp_path / "h", seeds=2, options={"hands": 5}, against="bot:tight")
    )
    assert holdem["bot:tight"].rank is None
    assert holdem["other"].head_to_head["bot:tight"][0] == pytest.approx(holdem["other"].score)
    deal = rows_of(
        feltbench.run("deal", players, out=tmp_path / "d", seeds=2, options={"max_turns": 10}, against="bot:greedy")
    )
    assert (deal["bot:greedy"].score, deal["bot:greedy"].rank) == (CENTRE, None)
    assert deal["bot:greedy"].why_unranked == holdem["bot:tight"].why_unranked


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_test_of_a_rating_gap_agrees_with_its_interval(seed):
    dice = random.Random(seed)
    strengths = {name: dice.uniform(0, dice.choice([300, 2000])) for name in "abcde"}
    ratings = Ratings(tournament(strengths, dice.randint(2, 4), dice.choice([20, 60]), dice), ELO)
    for pair in combinations(strengths, 2):
        gap = ratings.difference(*pair)
        for alpha in (0.3, 0.01):
            low, high = gap.interval(alpha)
            assert gap.sign(alpha) == (low > 0) - (high < 0)
