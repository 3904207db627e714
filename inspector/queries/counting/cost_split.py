"""Divides dollars among input, cache reads, cache writes and output."""

import math
from collections.abc import Iterable, Iterator, Sequence

from inspector.model.cost import CostSplit, Prices
from inspector.queries.counting.portions import Portion
from inspector.rules.cost import dollars_in, spend_of


def split_of(portions: Iterable[Portion], prices: Prices) -> CostSplit:
    return add_parts([parts for each in portions for parts in _parts_of(each, prices)])


def add_parts(parts: Sequence[Sequence[float]]) -> CostSplit:
    return CostSplit(*(round(math.fsum(column), 10) for column in zip(*parts, strict=True)))


def _parts_of(portion: Portion, prices: Prices) -> Iterable[Sequence[float]]:
    if portion.tally.recorded_usd is None:
        priced = [dollars_in(each, prices) for each in portion.tally.spends if prices(each.model, each.tariff)]
        if all(priced):
            return filter(None, priced)
    return _call_by_call(portion, prices)


def _call_by_call(portion: Portion, prices: Prices) -> Iterator[Sequence[float]]:
    """A price that the harness recorded is divided as the list price would be."""
    for charge in (charge for call in portion.calls for charge in call.charges):
        parts = dollars_in(spend_of((charge,)), prices) or ()
        listed = sum(parts[:-1])
        if charge.usd:
            yield [each * charge.usd / listed for each in parts] if listed else (0.0, 0.0, 0.0, 0.0, charge.usd, 0.0)
        elif parts:
            yield parts
