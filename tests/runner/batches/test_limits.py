"""An account's queue, an upload limit or a budget may not hold a whole exam at once."""

import re

import pytest

import feltbench
from feltbench.core.calls import Reply, Usage
from feltbench.players.models import cost_of, pricing_of
from feltbench.players.spec import parse_player
from tests.support import cli
from tests.support.batch_exam import PROVIDERS, sit
from tests.support.routes import KEY
from tests.support.runs import rows_of, sql
from tests.support.server import Answer, legal_move

OPENAI, ANTHROPIC, GOOGLE = PROVIDERS


def answered_once(server, row):
    return row.calls == len(server.billed) == server.billed.total() and row.faults == {}


@pytest.mark.parametrize("route", [OPENAI, GOOGLE])
def test_a_queue_that_is_too_small_gets_smaller_batches_in_turn(server, tmp_path, route):
    server.queue_tokens = 700
    row = rows_of(sit(server.url, route, tmp_path, {"retries": 0}, 24, batch=True))["m"]
    assert row.matches == 24 and answered_once(server, row)
    assert 0 < server.refused <= 5 and sum(bool(job.lines) for job in server.jobs.values()) <= 8
    assert sql(tmp_path, "SELECT * FROM batch_lines") == []


@pytest.mark.slow
def test_two_wordings_of_one_model_take_turns_at_its_queue(server, tmp_path):
    server.queue_tokens = 700
    run = sit(server.url, OPENAI, tmp_path, {"retries": 0}, 12, batch=True, wordings=["terse", "formal"])
    assert [row.matches for row in run.leaderboard()] == [12, 12] and set(server.billed.values()) == {1}


@pytest.mark.parametrize("route", [OPENAI, GOOGLE])
@pytest.mark.slow
def test_a_queue_with_no_room_at_all_pauses_and_the_same_command_goes_on(server, tmp_path, route):
    server.queue_tokens = 1
    with pytest.raises(feltbench.RunPaused, match="no room for even one question"):
        sit(server.url, route, tmp_path, batch=True, budget=5)
    assert server.refused <= 4 and sql(tmp_path, "SELECT usd FROM batch_lines UNION SELECT usd FROM holds") == []
    server.queue_tokens = 10**6
    assert answered_once(server, rows_of(sit(server.url, route, tmp_path, batch=True))["m"])


@pytest.mark.parametrize("route", PROVIDERS)
@pytest.mark.slow
def test_an_upload_that_is_too_large_is_split(server, tmp_path, route):
    server.upload_bytes = 4000
    row = rows_of(sit(server.url, route, tmp_path, {"retries": 0}, 16, batch=True))["m"]
    assert server.refused and row.matches == 16 and answered_once(server, row)


@pytest.mark.slow
def test_the_dry_run_and_the_start_give_the_rounds_and_the_budget_for_one(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.responder = lambda call: Answer(legal_move(call), usage=Usage(80, 120))

    def exam(folder, *flags):
        server.jobs.clear()
        common = ("exam", "red", "-p", OPENAI, "--questions", 20, "--batch", "--max-tokens", 10_000)
        return cli.feltbench(*common, "-o", tmp_path / folder, *flags)

    said = " ".join(exam("dry", "--budget", 0.4, "--dry-run").out.split())
    rounds, enough = re.search(r"about (\d+) rounds.*--budget ([\d.]+) makes it one round", said).groups()
    started = exam("tight", "--budget", 0.4)
    assert (started.status, len(server.jobs)) == (0, int(rounds)) and int(rounds) == 3
    assert f"--budget {enough} makes it one" in " ".join(started.err.split())
    assert (exam("enough", "--budget", enough).status, len(server.jobs)) == (0, 1)
    assert (exam("short", "--budget", float(enough) - 0.03).status, len(server.jobs)) == (0, 2)


def test_the_budget_for_one_round_allows_for_the_reply_limit_that_it_brings_back():
    def rounds(budget):
        return feltbench.estimate("red", "openai:gpt-5.4", exam=True, questions=20, batch=True, budget=budget)[
            0
        ].batch_rounds

    assert rounds(0.5).rounds > 1 and rounds(rounds(0.5).one_round_budget_usd).rounds == 1
    assert rounds(0.001).questions_left == 20


@pytest.mark.parametrize("model", ["openai:gpt-4o", "openai:gpt-4.1", "anthropic:claude-haiku-4-5", GOOGLE])
def test_a_batched_call_costs_what_the_price_list_says(model):
    import genai_prices

    seller, _, name = model.partition(":")
    tokens = genai_prices.Usage(input_tokens=2000, cache_read_tokens=1500, output_tokens=300)
    listed = genai_prices.calc_price(tokens, name, provider_id=seller, price_context={"processing": "batch"})
    reply = Reply("", usage=Usage(2000, 300, cached=1500), sent={"batch": True})
    assert cost_of(pricing_of(parse_player(model)), reply) == pytest.approx(float(listed.total_price))


@pytest.mark.parametrize(("model", "settings"), [("anthropic:claude-3-opus", {}), (OPENAI, {"price": "2/8"})])
def test_with_no_listed_batch_price_a_call_costs_half(model, settings):
    price, usage = pricing_of(parse_player(model, settings)), Usage(2000, 300)
    assert cost_of(price, Reply("", usage=usage, sent={"batch": True})) == pytest.approx(price.cost(usage) / 2)
