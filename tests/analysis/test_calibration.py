"""The short, seeded form of the calibration benchmarks."""

import pytest

from benchmarks import calibration, calls_to_verdict

SHORTER = {"holdem": {"hands": 10}, "deal": {"max_turns": 24}}


@pytest.mark.parametrize("setup", calibration.SETUPS, ids=lambda setup: setup[0])
@pytest.mark.slow
def test_intervals_cover_the_truth_and_equals_stay_tied(setup):
    name, options, *players, _ = setup
    game, unequal, equal = calibration.populations(name, options | SHORTER.get(name, {}), *players, 20)
    score, gap, false_passes = calibration.coverage(game, unequal, seeds=10, experiments=150)
    assert min(score, gap) >= 0.93 and false_passes <= 0.08
    assert calibration.false_winners(game, equal, cap=30, experiments=60) <= 0.05


@pytest.mark.slow
def test_rating_intervals_cover_known_strengths():
    assert 0.93 <= calibration.rating_coverage(seats=2, seeds=40, experiments=80) <= 0.99


@pytest.mark.slow
def test_the_score_reaches_a_verdict_in_far_fewer_calls():
    _, (raw, _, score) = calls_to_verdict.calls_needed("blackjack", {}, "basic", 0.05, None, seeds=60)
    assert raw > 10 * score
