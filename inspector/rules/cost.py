"""What steps cost: as the harness recorded it, or else estimated from list prices."""

import math
from collections.abc import Iterable, Sequence

from inspector.model.cost import Basis, Charge, Cost, Prices, Rates
from inspector.model.facts import Facts
from inspector.model.step import Step
from inspector.model.tokens import NO_TOKENS
from inspector.model.vocabulary import Framing

UNPRICED = Cost(unpriced_steps=1)
_RECORDED, _ESTIMATED, _MIXED = Basis
_FAILED = Framing.FAILED


def no_prices(model: str, at: float | None) -> Sequence[Rates]:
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


def step_cost(step: Step, prices: Prices) -> Cost:
    return step.given_cost or (UNPRICED if step.run_usage else cost_of((charges_of(step),), prices))


def cost_of(steps: Iterable[Sequence[Charge]], prices: Prices) -> Cost:
    """Price the charges of each step, and add them up. A step that lacks a price or a count is counted as unpriced."""
    recorded, estimated, unpriced = [], [], 0
    for charges in steps:
        is_partial = not charges
        for charge in charges:
            if charge.usd:  # A harness writes 0 where it has no price.
                recorded.append(charge.usd)
                continue
            prompt, output, read, written = charge.tokens
            if prompt is None or (output is None and not charge.failed):
                is_partial = True
            prompt, read, written = prompt or 0, read or 0, written or 0
            for rates in prices(charge.model, charge.at) if charge.model else ():
                above, given_rate, output_rate, read_rate, write_rate, hour_rate = rates
                if not above or (prompt > above and not charge.is_turn):
                    usd = (output or 0) * output_rate + read * read_rate + written * write_rate
                    if charge.hour_cache_write:
                        usd += min(written, charge.hour_cache_write) * (hour_rate - write_rate)
                    if (uncached := prompt - read - written) > 0:
                        usd += uncached * given_rate
                    estimated.append(usd / 1e6)
                    break
            else:
                is_partial = True
        if is_partial:
            unpriced += 1
    if recorded and estimated:
        return Cost(math.fsum(recorded + estimated), _MIXED, unpriced)
    if recorded or estimated:
        return Cost(math.fsum(recorded or estimated), _RECORDED if recorded else _ESTIMATED, unpriced)
    return Cost(unpriced_steps=unpriced)


def add_costs(costs: Iterable[Cost]) -> Cost:
    amounts, bases, unpriced = tuple(zip(*costs, strict=True)) or ((), (), ())
    known = set(bases) - {None}
    if not known:
        return Cost(unpriced_steps=sum(unpriced))
    return Cost(math.fsum(filter(None, amounts)), known.pop() if len(known) == 1 else _MIXED, sum(unpriced))


class CostCache:
    """Adds up each conversation's steps, and prices again only the last few of one that has grown."""

    _UNSETTLED = 8

    def __init__(self, prices: Prices) -> None:
        self.prices = prices
        self._settled: dict[str, tuple[tuple[Step, ...], Cost]] = {}

    def cost(self, facts: Facts) -> Cost | None:
        """Return None until every step has been read."""
        if facts.progress < 1 or facts.earlier:
            return None
        known, cost = self._settled.get(facts.key, ((), Cost()))
        if known != facts.steps[: len(known)]:
            known, cost = (), Cost()
        settled = facts.steps[: max(len(known), len(facts.steps) - self._UNSETTLED)]
        cost = add_costs((cost, cost_of(map(charges_of, settled[len(known) :]), self.prices)))
        self._settled[facts.key] = settled, cost
        return add_costs((cost, cost_of(map(charges_of, facts.steps[len(settled) :]), self.prices)))
