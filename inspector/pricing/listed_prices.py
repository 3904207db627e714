"""Looks a model's prices up in genai-prices. Nothing is fetched."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Any

from genai_prices.data_snapshot import get_snapshot

from inspector.model.cost import DAY, PRICE_NAMES, PricePeriod, PriceSteps, tiers_of

_GATEWAY_PREFIX = re.compile(r".*/|(?:[a-z]+\.){1,2}(?=claude)")


def history_of(model: str) -> tuple[PricePeriod, ...]:
    """Return the model's past and present prices, or none if it is not listed."""
    # A gateway puts a provider or a region before the maker's own name for a model.
    for name, provider in ((model, None), (_GATEWAY_PREFIX.sub("", model[:200], 1), None), (model, "openrouter")):
        with suppress(LookupError):
            prices = get_snapshot().find_provider_model(name, None, provider, None)[1].prices
            if isinstance(prices, list):
                return tuple(_period(each.prices, each.constraint) for each in prices)
            return (_period(prices, None),)
    return ()


def _period(prices: Any, constraint: Any) -> PricePeriod:
    tiers = tiers_of([_steps_of(getattr(prices, f"{name}_mtok", None)) for name in PRICE_NAMES])
    if hasattr(constraint, "start_date"):
        return PricePeriod(tiers, since=datetime.combine(constraint.start_date, time(), UTC).timestamp())
    if hasattr(constraint, "start_time"):
        start, end = _since_midnight(constraint.start_time), _since_midnight(constraint.end_time)
        return PricePeriod(tiers, daily_from=start, daily_for=(end - start) % DAY)
    return PricePeriod(tiers)


def _since_midnight(at: time) -> float:
    return datetime.combine(datetime.fromtimestamp(0, UTC), at, at.tzinfo or UTC).timestamp() % DAY


def _steps_of(price: Any) -> PriceSteps:
    if price is None:
        return []
    higher = [(tier.start, float(tier.price)) for tier in getattr(price, "tiers", ())]
    return [(0, float(getattr(price, "base", price))), *higher]
