import asyncio

import pytest

import feltbench
from feltbench.core.calls import Usage
from tests.support.runs import play_of, rows_of, sql
from tests.support.server import Answer, fault, legal_move

PRICED = {"prices": {"m": (2, 10)}, "max_tokens": 100, "seed": "budget"}
DOLLARS_A_CALL = (300 * 2 + 100 * 10) / 1e6


@pytest.fixture
def billing(stand_in):
    stand_in.responder = lambda call: Answer(legal_move(call), usage=Usage(300, 100))
    return stand_in


def test_the_budget_holds_at_256_concurrent_calls(billing, tmp_path):
    answer = billing.responder

    async def once_all_are_in_flight(call):
        while billing.peak < 256:
            await asyncio.sleep(0.05)
        return answer(call)

    billing.responder = once_all_are_in_flight
    with pytest.raises(feltbench.RunPaused, match="higher --budget"):
        feltbench.run(
            "roulette", f"m@{billing.url}", out=tmp_path, seeds=300, concurrency=256, budget=1.6, timeout=60, **PRICED
        )
    assert billing.peak == 256
    # It stops only when one more worst case, of under a cent, no longer fits.
    assert 1.59 < billing.count * DOLLARS_A_CALL <= 1.6
    assert sql(tmp_path, "SELECT count(*) FROM attempts") == [(billing.count,)]


def test_the_budget_covers_all_resumes_and_a_higher_one_continues(billing, tmp_path):
    def play(folder, budget):
        return feltbench.run("roulette", f"m@{billing.url}", out=tmp_path / folder, seeds=2, budget=budget, **PRICED)

    counts = []
    for budget in (0.03, 0.03, 0.06):
        with pytest.raises(feltbench.RunPaused):
            play("paused", budget)
        counts.append(billing.count)
        assert billing.count * DOLLARS_A_CALL <= budget
    assert 0 < counts[0] == counts[1] < counts[2]
    assert rows_of(play("paused", 1))["m"].cost_usd == pytest.approx(50 * DOLLARS_A_CALL)
    assert billing.count == 50
    play("unbroken", None)
    assert play_of(tmp_path / "paused") == play_of(tmp_path / "unbroken")


def test_a_stopped_run_has_treated_its_players_alike(billing, tmp_path):
    players = [f"{name}=m@{billing.url}" for name in "abc"]
    with pytest.raises(feltbench.RunPaused) as pause:
        feltbench.run(
            "roulette", players, out=tmp_path, seeds=50, options={"rounds": 2}, concurrency=1, budget=0.1, **PRICED
        )
    matches = [row.matches for row in pause.value.run.leaderboard()]
    assert len(matches) == 3 and min(matches) >= 7 and max(matches) - min(matches) <= 1


@pytest.mark.usefixtures("no_backoff")
@pytest.mark.parametrize(
    "outcome", [lambda call: fault("cut_body"), lambda call: Answer(legal_move(call), usage=False)]
)
def test_a_call_of_unknown_cost_counts_at_its_worst_case_on_every_resume(stand_in, tmp_path, outcome):
    stand_in.responder = outcome
    for _ in range(2):
        with pytest.raises(feltbench.RunPaused, match="budget"):
            feltbench.run(
                "roulette", f"m@{stand_in.url}", out=tmp_path, prices={"m": (0, 100)}, max_tokens=100, budget=0.035
            )
        assert stand_in.count == 3


@pytest.mark.usefixtures("no_backoff")
def test_a_refused_call_costs_nothing(billing, tmp_path):
    billing.inject("rate_limit", "server")
    feltbench.run("roulette", f"m@{billing.url}", out=tmp_path, seeds=1, budget=1, **PRICED)
    assert sql(tmp_path, "SELECT * FROM holds") == []


def test_a_budget_with_an_unpriced_model_is_refused_before_anything_is_made(stand_in, tmp_path):
    with pytest.raises(feltbench.InputError, match='--price "m=IN/OUT"'):
        feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path / "run", budget=5)
    assert stand_in.count == 0 and not (tmp_path / "run").exists()


def test_an_unknown_cost_reads_as_unknown_until_a_price_is_given(billing, tmp_path):
    def cost(**arguments):
        run = feltbench.run("roulette", [f"m@{billing.url}", "bot:flat"], out=tmp_path, seeds=1, **arguments)
        return {name: row.cost_usd for name, row in rows_of(run).items()}

    assert cost() == {"m": None, "bot:flat": 0}
    assert cost(prices={"m": "$2/$10"}) == {"m": pytest.approx(25 * DOLLARS_A_CALL), "bot:flat": 0}
    assert billing.count == 25


def test_a_dry_run_calls_no_one_and_is_close(stand_in, tmp_path):
    def estimate():
        return feltbench.estimate("roulette", f"m@{stand_in.url}", out=tmp_path / "run", seeds=4, **PRICED)[0]

    before = estimate()
    assert stand_in.count == 0 and not (tmp_path / "run").exists()
    row = rows_of(feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path / "run", seeds=3, **PRICED))["m"]
    assert (before.calls, estimate().calls) == (100, 25)
    assert before.input_tokens * 3 / 4 == pytest.approx(row.input_tokens, rel=0.4)
    assert before.cost_usd == pytest.approx((before.input_tokens * 2 + before.output_tokens * 10) / 1e6)
