"""Money, in US dollars."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from inspector.model.frozen import Stored
from inspector.model.tokens import Counts

DAY = 86_400.0
PRICE_NAMES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


class Basis(StrEnum):
    """Where a cost comes from."""

    RECORDED = auto()
    ESTIMATED = auto()
    MIXED = auto()


@dataclass(frozen=True)
class Cost:
    """US dollars. None is unknown, never zero. With `unpriced_steps`, `usd` is only the part that is known."""

    usd: float | None = None
    basis: Basis | None = None
    unpriced_steps: int = 0


@dataclass(frozen=True)
class CostSplit:
    """Dollars by what they paid for. The first five add up to the cost."""

    input: float = 0.0
    cache_read: float = 0.0
    cache_write: float = 0.0
    output: float = 0.0
    other: float = 0.0
    """Web searches, and recorded prices of models that have no list price to divide them by."""
    prompts_without_cache: float = 0.0
    """What the first three would have come to at the price of plain input."""

    @property
    def prompts(self) -> float:
        return self.input + self.cache_read + self.cache_write


class Tariff(Stored, frozen=True):
    """What decides a call's price besides its model, where it is not the maker's standard one."""

    seller: str = ""
    tier: str = ""


class Charge(Stored, frozen=True):
    """One attempt or side call that used tokens. `usd` is the harness's own price for it."""

    model: str | None
    at: float | None
    tokens: Counts
    hour_cache_write: int = 0
    usd: float | None = None
    failed: bool = False
    is_turn: bool = False
    """It adds up a whole turn's calls, so the size of its prompt says nothing about a tier."""
    is_totalled: bool = False
    """It comes from a run's totals, or those make up for whatever counts it lacks."""
    tariff: Tariff | None = None
    web_searches: int = 0


class Spend(Stored, frozen=True):
    """Some charges of one model, added up by price class. The first fields tell whether one rate serves them all."""

    model: str | None
    tariff: Tariff | None
    earliest: float | None
    latest: float | None
    smallest_prompt: int
    largest_prompt: int
    uncached: int
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int
    web_searches: int


class Rates(NamedTuple):
    """Dollars for a million tokens, in a call whose prompt has more than `above`."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    hour_cache_write: float


class PricePeriod(NamedTuple):
    """A model's rates from a date on, for all or some seconds of each UTC day. The last period that holds wins."""

    tiers: tuple[Rates, ...]
    """The highest comes first."""
    since: float = 0.0
    daily_from: float = 0.0
    daily_for: float = DAY
    web_search: float | None = None
    """Dollars for a thousand."""


Prices = Callable[[str | None, Tariff | None], Sequence[PricePeriod]]
"""Gives a model's past and present prices. An unknown model has none."""
PriceSteps = Sequence[tuple[int, float]]
"""One price's tiers: the size of prompt above which each holds, and its rate."""


def tiers_of(prices: Sequence[PriceSteps]) -> tuple[Rates, ...]:
    """Join the prices of `PRICE_NAMES`. A missing cache price is plain input's, and an hour's is that of any write."""
    tiers = []
    for above in sorted({start for steps in prices for start, _ in steps}, reverse=True):
        given, output, read, written, hour = (
            max((step for step in steps if step[0] <= above), default=(0, None))[1] for steps in prices
        )
        if given is not None and output is not None:
            read, written = given if read is None else read, given if written is None else written
            tiers.append(Rates(above, given, output, read, written, written if hour is None else hour))
    return tuple(tiers)
