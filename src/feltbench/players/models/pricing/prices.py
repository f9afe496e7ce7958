"""A call costs what its provider billed, or else the player's own price, or else what genai-prices lists."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from feltbench.core.calls import Reply, Usage
from feltbench.players.models.providers import provider_of
from feltbench.players.spec import PlayerSpec

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

_BATCH_SHARE = 0.5
"""A call in a batch costs this share of its price, wherever no batch price is listed."""

_SELLERS = {
    "openai-chat": "openai",
    "openai-responses": "openai",
    "azure-responses": "azure",
    "gemini": "google",
    "xai": "x-ai",
    "grok": "x-ai",
    "moonshot": "moonshotai",
}
_USUAL_SERVICE = ("default", "standard", "standard_only")
# A prompt's size is rounded up to a multiple of this, so that few worst cases need working out.
_SIZE_STEP = 64


class Pricing(ABC):
    """These are one player's prices."""

    name: str
    """This differs between two pricings of a player that can give different costs."""
    is_a_guide = False
    """The seller picks a host for each call, whose price may be far from the listed one."""

    @property
    @abstractmethod
    def in_batch(self) -> Pricing:
        """Return the prices of the same player's calls in a batch."""

    @abstractmethod
    def cost(self, usage: Usage, served_model: str | None = None, at: datetime | None = None) -> float:
        """Return the dollars for a call made at that time, or now."""

    @abstractmethod
    def worst_case(self, input_tokens: int, output_tokens: int) -> float:
        """Return the most that a call of these tokens to the model asked for can cost, at any hour."""


def cost_of(price: Pricing | None, reply: Reply, at: datetime | None = None) -> float | None:
    """Return the cost in dollars, or None if that is unknown."""
    if reply.billed_usd is not None:
        return reply.billed_usd
    if price is None or reply.usage is None:
        return None
    return (price.in_batch if reply.sent.get("batch") else price).cost(reply.usage, reply.served_model, at)


@dataclass(frozen=True)
class _OwnPricing(Pricing):
    price_in: float
    price_out: float
    name: str
    is_a_guide: bool

    @property
    def in_batch(self) -> Pricing:
        return replace(self, price_in=self.price_in * _BATCH_SHARE, price_out=self.price_out * _BATCH_SHARE)

    def cost(self, usage: Usage, served_model: str | None = None, at: datetime | None = None) -> float:
        return (usage.input * self.price_in + usage.output * self.price_out) / 1e6

    def worst_case(self, input_tokens: int, output_tokens: int) -> float:
        return self.cost(Usage(input_tokens, output_tokens))


class _ListPricing(Pricing):
    def __init__(self, seller: Provider, model: ModelInfo, context: Mapping[str, str]) -> None:
        from genai_prices import __version__

        self.name = f"genai-prices {__version__}: {seller.id} {model.id}"
        self.is_a_guide = seller.id == "openrouter"
        self._seller, self._model, self._context = seller, model, context
        self._model_named = cache(lambda served: (served and _priced_model(seller, served)) or model)
        self._most = cache(self._most_for)
        now = datetime.now(UTC)
        hours = [now.replace(hour=minute // 60, minute=minute % 60) for minute in range(0, 24 * 60, 15)]
        # Prices of the past are left out; those of other hours and of the next listed date are not.
        prices = [self._prices(model, moment) for moment in (*hours, now.replace(now.year + 1, day=1))]
        self._possible = list({repr(price): price for price in prices}.values())

    @cached_property
    def in_batch(self) -> Pricing:
        return _ListPricing(self._seller, self._model, {**self._context, "processing": "batch"})

    def _prices(self, model: ModelInfo, at: datetime) -> tuple[ModelPrice, float]:
        """Return the listed prices, and the share of them that is charged."""
        prices = model.get_prices(at, self._context)
        lacks_batch_price = "processing" in self._context and prices == model.get_prices(at)
        return prices, _BATCH_SHARE if lacks_batch_price else 1.0

    def cost(self, usage: Usage, served_model: str | None = None, at: datetime | None = None) -> float:
        prices, share = self._prices(self._model_named(served_model), at or datetime.now(UTC))
        return _total(prices, usage) * share

    def worst_case(self, input_tokens: int, output_tokens: int) -> float:
        return self._most(-(-input_tokens // _SIZE_STEP) * _SIZE_STEP, output_tokens)

    def _most_for(self, prompt: int, output: int) -> float:
        extremes = [
            Usage(prompt, output, cached, reasoning, written)
            for cached, written in ((0, 0), (prompt, 0), (0, prompt))
            for reasoning in (0, output)
        ]
        return max(_total(price, usage) * share for price, share in self._possible for usage in extremes)


def _total(price: ModelPrice, usage: Usage) -> float:
    import genai_prices

    # The library refuses parts that are more than their whole, which some servers report.
    cached = min(usage.cached, usage.input)
    tokens = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=cached,
        cache_write_tokens=min(usage.cache_written, usage.input - cached),
        output_tokens=usage.output,
        output_reasoning_tokens=min(usage.reasoning, usage.output),
    )
    return float(price.calc_price(tokens)["total_price"])


def _priced_model(seller: Provider, name: str) -> ModelInfo | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        model = get_snapshot().find_provider_model(name, seller, None, None)[1]
    except LookupError:
        return None
    # The list has no rates both for free models and for those sold some other way.
    return model if model.get_prices(datetime.now(UTC)).output_mtok is not None or model.id.endswith(":free") else None


def listed_seller(player: PlayerSpec) -> tuple[Provider | None, str]:
    """Return who sells a player's model, and its name there. A local "gpt-4o" is not OpenAI's."""
    from genai_prices.data_snapshot import get_snapshot

    name, seller, url = player.source, None, player.url
    if provider := provider_of(player):
        name, seller = player.source.partition(":")[2], provider
    elif url is None:
        from feltbench.players.models.llm_catalogue import seller_of

        name, seller, url = seller_of(player.source)
    if url is None:
        # The library would match part of a seller's name, or guess the seller from the model.
        seller = _SELLERS.get(seller or "", seller)
        return next((listed for listed in get_snapshot().providers if listed.id == seller), None), name
    try:
        return get_snapshot().find_provider(None, None, url), name
    except LookupError:
        return None, name


def _price_context(player: PlayerSpec) -> dict[str, str]:
    """Return the settings that select another price. `fast` is llm-anthropic's name for one."""
    extra = player.settings.extra_body or {}
    chosen = {"speed": "fast" if extra.get("fast") else extra.get("speed"), "service_tier": extra.get("service_tier")}
    return {name: str(value) for name, value in chosen.items() if value and value not in _USUAL_SERVICE}


def pricing_of(player: PlayerSpec) -> Pricing | None:
    """Return None where the price is unknown. It needs no key and no network."""
    if (own := player.settings.price) is not None:
        is_a_guide = "openrouter" in f"{player.source} {player.url}".lower()
        return _OwnPricing(*own, f"{own[0]}/{own[1]}", is_a_guide)
    if player.kind != "model":
        return None
    seller, name = listed_seller(player)
    if seller is None or (model := _priced_model(seller, name)) is None:
        return None
    context = _price_context(player)
    listed = {setting for variant in model.price_variants or () for setting in variant.when.items()}
    return _ListPricing(seller, model, context) if listed >= context.items() else None
