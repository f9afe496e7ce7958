import random

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot

from feltbench.core.calls import Reply, Usage
from feltbench.players.models import cost_of, pricing_of
from feltbench.players.spec import parse_player

SELLERS = {"openai": "openai", "anthropic": "anthropic", "google": "google", "xai": "x-ai", "deepseek": "deepseek"}


def cost(name, **settings):
    price = pricing_of(parse_player(name, settings))
    return price and price.cost(Usage(100_000, 10_000))


@pytest.mark.slow
def test_costs_match_the_librarys_own_sums_and_never_pass_the_worst_case():
    draw = random.Random(0).randint
    checked = 0
    for provider, seller in SELLERS.items():
        for model in next(listed for listed in get_snapshot().providers if listed.id == seller).models:
            price = pricing_of(parse_player(f"{provider}:{model.id}"))
            for prompt in (draw(2, 5000), 200_000, 200_001, 900_000) if price else ():
                usage = Usage(prompt, 3000, draw(0, prompt // 2), draw(0, 3000), draw(0, prompt // 2))
                theirs = genai_prices.Usage(
                    input_tokens=usage.input,
                    output_tokens=usage.output,
                    cache_read_tokens=usage.cached,
                    cache_write_tokens=usage.cache_written,
                    output_reasoning_tokens=usage.reasoning,
                )
                exact = genai_prices.calc_price(theirs, model.id, provider_id=seller).total_price
                assert price.cost(usage) == pytest.approx(float(exact), rel=1e-9), model.id
                assert price.cost(usage) <= price.worst_case(prompt, 3000) <= price.worst_case(prompt + 1, 3001)
                checked += 1
    assert checked > 400


def test_a_stated_price_wins():
    assert cost("openai:gpt-4o", price="1/10") == pytest.approx(0.2)
    assert cost("m@http://127.0.0.1:1/v1", price="0/0") == 0


def test_every_route_to_a_seller_has_its_price_without_a_key(llm_models):
    llm_models({"model_id": "ds", "model_name": "deepseek-v4-pro", "api_base": "https://api.deepseek.com"})
    routes = ("openai:gpt-4o", "openai-chat:gpt-4o", "gpt-4o@https://api.openai.com/v1", "4o")
    assert [cost(name) for name in routes] == pytest.approx([0.25 + 0.10] * 4)
    assert cost("ds") == cost("deepseek:deepseek-v4-pro") > 0


def test_unknown_is_never_zero_or_another_sellers_price(llm_models):
    llm_models({"model_id": "mine", "model_name": "gpt-4o", "api_base": "http://127.0.0.1:1/v1"})
    unknown = ["gpt-4o@http://127.0.0.1:1/v1", "ollama:gpt-4o", "litellm:gpt-4o", "mine", "openai:unheard-of"]
    unknown += ["openai:whisper-1", "no-such-name", "bot:random"]
    assert [cost(name) for name in unknown] == [None] * len(unknown)
    assert cost("openai:gpt-4o", extra_body={"service_tier": "unheard-of"}) is None


def test_fast_mode_costs_double_by_either_name():
    usual = cost("anthropic:claude-opus-5")
    for extra in ({"speed": "fast"}, {"fast": True}):
        assert cost("anthropic:claude-opus-5", extra_body=extra) == pytest.approx(2 * usual)


def test_the_bill_wins_then_the_served_model_then_the_one_asked_for():
    price, usage = pricing_of(parse_player("openai:gpt-4o-mini")), Usage(100_000, 10_000)
    assert cost_of(price, Reply("", usage=usage, served_model="gpt-4o", billed_usd=0.6)) == 0.6
    assert cost_of(None, Reply("", billed_usd=0.0)) == 0
    assert cost_of(price, Reply("", usage=usage, served_model="gpt-4o-2024-08-06")) == pytest.approx(0.35)
    assert cost_of(price, Reply("", usage=usage, served_model="unheard-of")) == pytest.approx(0.021)
    assert cost_of(price, Reply("")) is None
