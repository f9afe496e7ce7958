import pytest

logs = pytest.importorskip("inspect_ai.log")
pytestmark = pytest.mark.slow


def test_inspect_sends_the_requests_and_gives_the_skill_of_feltbench_exam(sat, command, tmp_path):
    task = ["-T", f"games={','.join(sat.games)}", "-T", f"questions={sat.questions}", "-T", "retries=1"]
    command("inspect", sat.server.url, "--display", "plain", *task)
    log = logs.read_eval_log(next((tmp_path / "logs").glob("*.eval")))
    assert log.status == "success", log.error
    assert sat.take_requests() == sat.requests
    metrics = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
    expected = {game: sat.rows[game].score for game in sat.games}
    # A board's interval reaches about two standard errors up, and further down, where a slip would take it.
    assert 1.5 < (sat.overall.high - sat.overall.score) / metrics.pop("stderr") < 3
    assert metrics == pytest.approx({"skill": sat.overall.score, **expected})


def test_inspect_gives_the_mastery_of_the_advanced_exam(estimator, stand_in, command, tmp_path):
    task = ["-T", "games=blackjack", "-T", "questions=6", "-T", "advanced=true"]
    command("inspect", stand_in.url, "--display", "plain", *task)
    log = logs.read_eval_log(next((tmp_path / "logs").glob("*.eval")))
    assert log.status == "success", log.error
    metrics = log.results.scores[0].metrics
    assert "skill" not in metrics
    assert (metrics["mastery"].value, metrics["blackjack"].value) == pytest.approx((estimator, estimator))
