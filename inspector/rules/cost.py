"""What calls cost: as the harness recorded it, or else estimated from list prices."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from inspector.model.cost import DAY, Basis, Charge, Cost, PricePeriod, Prices, Rates, Spend
from inspector.model.digest import Tally
from inspector.model.step import Step
from inspector.model.tokens import NO_TOKENS
from inspector.model.vocabulary import Framing

UNPRICED = Cost(unpriced_steps=1)
_RECORDED, _ESTIMATED, _MIXED = Basis
_FAILED = Framing.FAILED
_DIGITS = 10


def no_prices(model: str) -> Sequence[PricePeriod]:
    return ()


def charges_of(step: Step) -> tuple[Charge, ...]:
    model, at, is_turn = step.tail.model, step.started_at or step.ended_at, step.is_turn
    charges: tuple[Charge, ...] = ()
    for each in step.tail.history:
        if each.usd or each.tokens != NO_TOKENS:
            failed = each.framing is _FAILED
            charges += (Charge(model, at, each.tokens, each.hour_cache_write, each.usd, failed, is_turn),)
    if step.side_calls or step.run_usage:
        side = (Charge(each.model or model, at, each.tokens, usd=each.usd, is_turn=is_turn) for each in step.side_calls)
        runs = (Charge(each.model or model, at, each.tokens, is_turn=True, is_sum=True) for each in step.run_usage)
        charges += (*side, *runs)
    return charges


def lacks_a_count(charges: Sequence[Charge]) -> bool:
    """Say whether a step's price cannot be whole, whatever its models cost."""
    for charge in charges:
        # A harness writes 0 where it has no price.
        if not charge.usd and (charge.tokens[0] is None or (charge.tokens[1] is None and not charge.failed)):
            return True
    return not charges


def spends_of(charges: Iterable[Charge]) -> tuple[Spend, ...]:
    """Add up the charges that have no recorded price, for each model."""
    groups: dict[tuple[str | None, bool], list[Charge]] = defaultdict(list)
    for charge in charges:
        if not charge.usd:
            groups[charge.model, charge.at is None].append(charge)
    return tuple(map(_spend_of, groups.values()))


def _spend_of(charges: Sequence[Charge]) -> Spend:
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
    return Spend(charges[0].model, *bounds, uncached, output, read, written - for_an_hour, for_an_hour)


def step_cost(step: Step, prices: Prices) -> Cost:
    return UNPRICED if step.run_usage else cost_of((charges_of(step),), prices)


def cost_of(steps: Iterable[Sequence[Charge]], prices: Prices) -> Cost:
    """Price the charges of each step, and add them up. A step that lacks a price or a count is counted as unpriced."""
    recorded, estimated, unpriced = [], [], 0
    for charges in steps:
        is_partial = lacks_a_count(charges)
        for charge in charges:
            if charge.usd:
                recorded.append(charge.usd)
            elif (usd := _estimate(_spend_of((charge,)), prices)) is not None:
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
            is_all_unknown = tally.recorded_usd is None and not any(prices(each.model or "") for each in tally.spends)
            return Cost(unpriced_steps=tally.steps) if is_all_unknown else None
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
    """Return None if the model has no price, or if its charges fall under different rates."""
    periods = prices(spend.model) if spend.model else ()
    if not periods:
        return None
    period = periods[0]
    if len(periods) > 1:
        period = _period_at(periods, spend.earliest)
        may_differ = spend.earliest != spend.latest
        if may_differ and (period is not _period_at(periods, spend.latest) or any(map(_is_part_of_a_day, periods))):
            return None
    rates = _tier_for(period, spend.largest_prompt)
    if rates is None or (rates.above and rates is not _tier_for(period, spend.smallest_prompt)):
        return None
    _, given, output, read, written, for_an_hour = rates
    usd = spend.uncached * given + spend.output * output + spend.cache_read * read
    return (usd + spend.cache_write * written + spend.hour_cache_write * for_an_hour) / 1e6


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
