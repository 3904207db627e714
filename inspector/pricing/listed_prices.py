"""Looks a model's prices up in genai-prices. Nothing is fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Any

from genai_prices.data_snapshot import get_snapshot

from inspector.model.cost import DAY, PRICE_NAMES, PricePeriod, PriceSteps, Rates, Tariff, tiers_of

_BEDROCK = re.compile(r"(?:[a-z-]+\.){1,2}[a-z]")
_BEDROCK_PREFIX = re.compile(r"(?:[a-z-]+\.){1,2}(?=claude)")
_CONTEXT_SUFFIX = re.compile(r"\[\w+\]$")
_FREE = (Rates(0, 0.0, 0.0, 0.0, 0.0, 0.0),)
_KEYS_OF_A_TIER = ("speed", "service_tier", "processing")


def history_of(model: str, tariff: Tariff | None = None) -> tuple[PricePeriod, ...]:
    """Return the model's past and present prices, or none if it is not listed."""
    listing = next(_listings(_CONTEXT_SUFFIX.sub("", model[:200].lower()), tariff.seller if tariff else ""), None)
    if listing is None:
        return ()
    if tariff and tariff.tier and listing.price_variants:
        return _in_tier(listing, tariff.tier)
    if isinstance(listing.prices, list):
        return tuple(_period(each.prices, each.constraint) for each in listing.prices)
    return (_period(listing.prices, None),)


def _listings(name: str, seller: str) -> Iterator[Any]:
    """Yield the listings that may be the model's, the best first. An exact name goes before a shortened one."""
    gateway, _, rest = name.partition("/")
    if rest and (exact := _exactly(name, "openrouter")):
        yield exact
    yield from _matching(name, seller) if seller else ()
    if rest:
        yield from _matching(name, "openrouter")
        if _provider_of(name) in ("fireworks", "cloudflare"):  # Their own names have slashes.
            yield from _matching(name, None)
        yield from _matching(rest, gateway)
        yield from _listings(rest, "")
        return
    yield from _matching(name, "aws") if _BEDROCK.match(name) else ()
    yield from _matching(name, "google") if "@" in name else ()
    # A maker's pattern also takes names that only begin like its own, such as Copilot's for a faster variant.
    yield from filter(None, (_exactly(name, _provider_of(name)), _exactly(name, "github-copilot")))
    yield from _matching(_BEDROCK_PREFIX.sub("", name, 1), None)
    yield from _matching(name, "openrouter")


def _provider_of(name: str) -> str | None:
    with suppress(LookupError):
        return str(get_snapshot().find_provider(name, None, None).id)
    return None


def _exactly(name: str, provider: str | None) -> Any:
    models = (model for each in get_snapshot().providers if each.id == provider for model in each.models)
    return next((model for model in models if model.id.lower() == name), None)


def _matching(name: str, provider: str | None) -> list[Any]:
    with suppress(LookupError):
        return [get_snapshot().find_provider_model(name, None, provider, None)[1]]
    return []


def _in_tier(listing: Any, tier: str) -> tuple[PricePeriod, ...]:
    """A tier's prices are laid over the standard ones, and each has its own dates."""
    dated = (*(listing.prices if isinstance(listing.prices, list) else ()), *listing.price_variants)
    starts = {_start_of(each.constraint) for each in dated if hasattr(each.constraint, "start_date")}
    context = dict.fromkeys(_KEYS_OF_A_TIER, tier)
    return tuple(
        _period(listing.get_prices(datetime.fromtimestamp(start, UTC), context), None)._replace(since=start)
        for start in sorted({0.0, *starts})
    )


def _period(prices: Any, constraint: Any) -> PricePeriod:
    tiers = tiers_of([_steps_of(getattr(prices, f"{name}_mtok", None)) for name in PRICE_NAMES])
    searches = getattr(prices, "web_searches_kcount", None)
    is_free = not any(vars(prices).values())  # That is how the list says so.
    period = PricePeriod(_FREE if is_free else tiers, web_search=None if searches is None else float(searches))
    if hasattr(constraint, "start_date"):
        return period._replace(since=_start_of(constraint))
    if hasattr(constraint, "start_time"):
        start, end = _since_midnight(constraint.start_time), _since_midnight(constraint.end_time)
        return period._replace(daily_from=start, daily_for=(end - start) % DAY)
    return period


def _start_of(constraint: Any) -> float:
    return datetime.combine(constraint.start_date, time(), UTC).timestamp()


def _since_midnight(at: time) -> float:
    return datetime.combine(datetime.fromtimestamp(0, UTC), at, at.tzinfo or UTC).timestamp() % DAY


def _steps_of(price: Any) -> PriceSteps:
    if price is None:
        return []
    higher = [(tier.start, float(tier.price)) for tier in getattr(price, "tiers", ())]
    return [(0, float(getattr(price, "base", price))), *higher]
