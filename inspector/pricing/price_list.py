"""Prices: the operator's own, and then the list prices."""

from collections.abc import Sequence

from msgspec import msgpack

from inspector.cache.cache import Cache
from inspector.model.cost import PricePeriod
from inspector.pricing.own_prices import read_prices

_PERIODS = msgpack.Decoder(tuple[PricePeriod, ...])


class PriceList:
    """Call it to get a model's prices. `path` is the operator's file of them."""

    def __init__(self, cache: Cache, path: str | None = None) -> None:
        self.missing: set[str] = set()
        """The models for which `at_hand` had no answer."""
        self._cache, self._own = cache, read_prices(path) if path else {}
        self._known: dict[str, Sequence[PricePeriod]] = {}

    def __call__(self, model: str) -> Sequence[PricePeriod]:
        if (periods := self._known.get(model)) is None:
            periods = self._recall(model)
        if periods is None:
            from inspector.pricing.listed_prices import history_of  # It takes 0.2 s and 35 MB to import.

            periods = self._known[model] = history_of(model)
            self._cache.put("prices", __file__, periods, model)
        return periods

    def at_hand(self, model: str) -> Sequence[PricePeriod]:
        """Return a model's prices only if that takes no time, and otherwise note it as missing."""
        if (periods := self._known.get(model)) is None and (periods := self._recall(model)) is None:
            self.missing.add(model)
        return periods or ()

    def look_up_missing(self) -> None:
        while self.missing:
            self(self.missing.pop())

    def _recall(self, model: str) -> Sequence[PricePeriod] | None:
        periods = self._own.get(model.lower()) or self._cache.take("prices", __file__, _PERIODS, model)
        if periods is not None:
            self._known[model] = periods
        return periods
