"""What calls cost: as the harness recorded it, or else estimated from list prices."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from inspector.model.cost import DAY, Basis, Charge, Cost, PricePeriod, Prices, Rates, Spend, Tariff
from inspector.model.digest import Tally
from inspector.model.step import Step
from inspector.model.tokens import NO_TOKENS
from inspector.model.vocabulary import Framing

_RECORDED, _ESTIMATED, _MIXED = Basis
_FAILED = Framing.FAILED
_DIGITS = 10


def no_prices(model: str | None, tariff: Tariff | None) -> Sequence[PricePeriod]:
    return ()


def own_charges(step: Step, *, is_totalled: bool = False) -> tuple[Charge, ...]:
    """Return the charges of a step's attempts. Searches are charged apart, since they may lack a price of their own."""
    model, at, is_turn = step.tail.model, step.started_at or step.ended_at, step.is_turn
    charges: tuple[Charge, ...] = ()
    for each in step.tail.history:
        if each.usd or is_totalled or each.tokens != NO_TOKENS:
            tariff = Tariff(step.seller, each.tier) if step.seller or each.tier else None
            how = each.framing is _FAILED, is_turn, is_totalled, tariff
            charges += (Charge(model, at, each.tokens, each.hour_cache_write, each.usd, *how),)
            if each.web_searches and not each.usd:
                charges += (Charge(model, at, NO_TOKENS, 0, None, *how, each.web_searches),)
    return charges


def side_charges(step: Step) -> Iterator[Charge]:
    at, tariff = step.started_at or step.ended_at, Tariff(step.seller) if step.seller else None
    for each in step.side_calls:
        yield Charge(each.model or step.tail.model, at, each.tokens, usd=each.usd, is_turn=step.is_turn, tariff=tariff)


def run_charges(step: Step) -> Iterator[Charge]:
    at, tariff = step.started_at or step.ended_at, Tariff(step.seller) if step.seller else None
    for each in step.run_usage:
        yield Charge(each.model or step.tail.model, at, each.tokens, is_turn=True, is_totalled=True, tariff=tariff)


def lacks_a_count(charges: Sequence[Charge]) -> bool:
    """Say whether a call's price cannot be whole, whatever its model costs."""
    for charge in charges:
        is_partial = charge.tokens[0] is None or (charge.tokens[1] is None and not charge.failed)
        # A harness writes 0 where it has no price.
        if is_partial and not (charge.usd or charge.is_totalled or charge.web_searches):
            return True
    return not charges


def _is_estimated(charge: Charge) -> bool:
    return not charge.usd and (charge.tokens != NO_TOKENS or charge.web_searches > 0)


def spends_of(charges: Iterable[Charge]) -> tuple[Spend, ...]:
    """Add up the charges that have no recorded price, for each model."""
    groups: dict[tuple[str | None, Tariff | None, bool], list[Charge]] = defaultdict(list)
    for charge in charges:
        if _is_estimated(charge):
            groups[charge.model, charge.tariff, charge.at is None].append(charge)
    return tuple(map(spend_of, groups.values()))


def spend_of(charges: Sequence[Charge]) -> Spend:
    uncached = output = read = written = for_an_hour = 0
    sizes = []
    for charge in charges:
        own_prompt, own_output, own_read, own_written = charge.tokens
        own_prompt, own_read, own_written = own_prompt or 0, own_read or 0, own_written or 0
        if own_prompt > own_read + own_written:
            uncached += own_prompt - own_read - own_written
        if charge.hour_cache_write:
            for_an_hour += min(own_written, charge.hour_cache_write)
        output, read, written = output + (own_output or 0), read + own_read, written + own_written
        sizes.append(0 if charge.is_turn else own_prompt)
    times = [charge.at for charge in charges if charge.at is not None]
    bounds = min(times, default=None), max(times, default=None), min(sizes), max(sizes)
    counts = uncached, output, read, written - for_an_hour, for_an_hour, sum([each.web_searches for each in charges])
    return Spend(charges[0].model, charges[0].tariff, *bounds, *counts)


def step_cost(step: Step, prices: Prices) -> Cost:
    """Price what is recorded of a step itself, and of the calls that count with it."""
    own = own_charges(step)
    cost = cost_of(((*own, *side_charges(step)),), prices)
    return cost if own else replace(cost, unpriced_steps=1)


def cost_of(steps: Iterable[Sequence[Charge]], prices: Prices) -> Cost:
    """Price the charges of each step, and add them up. A step that lacks a price or a count is counted as unpriced."""
    recorded, estimated, unpriced = [], [], 0
    for charges in steps:
        is_partial = lacks_a_count(charges)
        for charge in charges:
            if charge.usd:
                recorded.append(charge.usd)
            elif not _is_estimated(charge):
                continue
            elif (usd := _estimate(spend_of((charge,)), prices)) is not None:
                estimated.append(usd)
            else:
                is_partial = True
        unpriced += is_partial
    return _cost(recorded, estimated, unpriced)


def cost_of_tally(tally: Tally, prices: Prices) -> Cost | None:
    """Price calls by their sums. Return None if that cannot be done, and each call must be priced by itself."""
    estimated = []
    for spend in tally.spends:
        if (usd := _estimate(spend, prices)) is None:
            is_priced = tally.recorded_usd is not None or any(prices(each.model, each.tariff) for each in tally.spends)
            return None if is_priced or tally.is_totalled else Cost(unpriced_steps=tally.calls)
        estimated.append(usd)
    return _cost([] if tally.recorded_usd is None else [tally.recorded_usd], estimated, tally.uncounted)


def add_costs(costs: Iterable[Cost]) -> Cost:
    amounts, bases, unpriced = [], set(), 0
    for cost in costs:
        unpriced += cost.unpriced_steps
        if cost.basis:
            amounts.append(cost.usd or 0.0)
            bases.add(cost.basis)
    if not bases:
        return Cost(unpriced_steps=unpriced)
    return Cost(round(math.fsum(amounts), _DIGITS), bases.pop() if len(bases) == 1 else _MIXED, unpriced)


def _cost(recorded: list[float], estimated: list[float], unpriced: int) -> Cost:
    if not (recorded or estimated):
        return Cost(unpriced_steps=unpriced)
    basis = _MIXED if recorded and estimated else _RECORDED if recorded else _ESTIMATED
    return Cost(round(math.fsum(recorded + estimated), _DIGITS), basis, unpriced)


def _estimate(spend: Spend, prices: Prices) -> float | None:
    parts = dollars_in(spend, prices)
    return sum(parts[:-1]) if parts else None


def dollars_in(spend: Spend, prices: Prices) -> tuple[float, ...] | None:
    """Return the fields of a `CostSplit`, or None if there is no price or the charges fall under different rates."""
    periods = prices(spend.model, spend.tariff)
    if not periods:
        return None
    period = periods[0]
    if len(periods) > 1:
        period = _period_at(periods, spend.earliest)
        may_differ = spend.earliest != spend.latest and (period is not periods[-1] or _is_part_of_a_day(period))
        if may_differ and (period is not _period_at(periods, spend.latest) or any(map(_is_part_of_a_day, periods))):
            return None
    rates = _tier_for(period, spend.largest_prompt)
    if rates is None or (rates.above and rates is not _tier_for(period, spend.smallest_prompt)):
        return None
    if spend.web_searches and period.web_search is None:
        return None
    _, given, output, read, written, for_an_hour = rates
    return (
        spend.uncached * given / 1e6,
        spend.cache_read * read / 1e6,
        (spend.cache_write * written + spend.hour_cache_write * for_an_hour) / 1e6,
        spend.output * output / 1e6,
        spend.web_searches * (period.web_search or 0.0) / 1e3,
        (spend.uncached + spend.cache_read + spend.cache_write + spend.hour_cache_write) * given / 1e6,
    )


def _is_part_of_a_day(period: PricePeriod) -> bool:
    return period.daily_for != DAY


def _period_at(periods: Sequence[PricePeriod], at: float | None) -> PricePeriod:
    """A call with no time gets the latest price that holds all day."""
    for period in reversed(periods):
        if at is None:
            if not _is_part_of_a_day(period):
                return period
        elif at >= period.since and (at - period.daily_from) % DAY < period.daily_for:
            return period
    return periods[0]


def _tier_for(period: PricePeriod, prompt: int) -> Rates | None:
    for rates in period.tiers:
        if prompt > rates.above or not rates.above:
            return rates
    return None
