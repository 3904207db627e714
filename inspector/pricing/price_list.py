"""Prices: the operator's own, and then the list prices."""

from collections.abc import Sequence

from msgspec import msgpack

from inspector.cache.cache import Cache
from inspector.model.cost import PricePeriod, Tariff
from inspector.pricing.own_prices import read_prices

_PERIODS = msgpack.Decoder(tuple[PricePeriod, ...])


class PriceList:
    """Call it to get a model's prices. `path` is the operator's file of them, whose default serves any other."""

    def __init__(self, cache: Cache, path: str | None = None) -> None:
        self.missing: set[tuple[str, Tariff | None]] = set()
        """What `at_hand` had no answer for."""
        self._cache, self._own = cache, read_prices(path) if path else {}
        self._default = self._own.get("default") or self._own.get("*") or ()
        self._known: dict[tuple[str, Tariff | None], Sequence[PricePeriod]] = {}

    def __call__(self, model: str | None, tariff: Tariff | None) -> Sequence[PricePeriod]:
        if model is None:
            return self._default
        if (periods := self._known.get((model, tariff))) is None and (periods := self._recall(model, tariff)) is None:
            from inspector.pricing.listed_prices import history_of  # It takes 0.2 s and 35 MB to import.

            periods = self._known[model, tariff] = history_of(model, tariff)
            self._cache.put("prices", __file__, periods, f"{model} {tariff}")
        return periods or self._default

    def at_hand(self, model: str | None, tariff: Tariff | None) -> Sequence[PricePeriod]:
        """Return a model's prices only if that takes no time, and otherwise note it as missing."""
        if model is not None and (model, tariff) not in self._known and self._recall(model, tariff) is None:
            self.missing.add((model, tariff))
            return ()
        return self(model, tariff)

    def look_up_missing(self) -> None:
        while self.missing:
            self(*self.missing.pop())

    def _recall(self, model: str, tariff: Tariff | None) -> Sequence[PricePeriod] | None:
        periods = self._own.get(model.lower()) or self._cache.take("prices", __file__, _PERIODS, f"{model} {tariff}")
        if periods is not None:
            self._known[model, tariff] = periods
        return periods
