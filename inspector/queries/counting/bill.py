"""The cost that a gate can vouch for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from inspector.model.cost import Charge, Prices
from inspector.model.digest import Call
from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import Framing
from inspector.queries.counting.portions import Portion, credit
from inspector.queries.counting.totals import portion_cost
from inspector.queries.filter import Filter
from inspector.rules.cost import add_costs, cost_of
from inspector.schema.listing import Bill

UNNAMED = "unknown"


def bill_of(runs: Sequence[Assessment], filter: Filter, prices: Prices) -> Bill:
    families: dict[str, list[Portion]] = defaultdict(list)
    for portion in credit(runs, filter).portions:
        families[portion.family].append(portion)
    return add_bills(_family_bill(each, families[each.key], prices) for each in runs if each.key in families)


def add_bills(bills: Iterable[Bill]) -> Bill:
    bills = list(bills)
    models = sorted({model for each in bills for model in each.unpriced_models})
    usd = round(math.fsum(each.usd for each in bills), 10)
    return Bill(usd, sum(each.unpriced_calls for each in bills), tuple(models))


def _family_bill(top: Assessment, portions: Sequence[Portion], prices: Prices) -> Bill:
    """A harness's total takes in a conversation's children, and serves only if all of its calls count here."""
    cost, facts = add_costs([portion_cost(each, prices) for each in portions]), top.facts
    usd, covered_through = cost.usd or 0.0, 0
    may_fall_short = facts.is_capture or cost.unpriced_steps or any(each.tally.is_totalled for each in portions)
    is_whole = sum(each.tally.steps for each in portions if each.run is top) == top.digest.step_count
    if facts.reported_usd and may_fall_short and is_whole:
        usd, covered_through = max(usd, facts.reported_usd), facts.reported_through or 0
    if not cost.unpriced_steps or covered_through >= top.digest.step_count > 0:
        return Bill(usd)
    unpriced = [
        call
        for each in portions
        for call in _unpriced(each, prices)
        if each.run is not top or call.seq > covered_through
    ]
    return Bill(usd, len(unpriced), tuple({call.model or UNNAMED for call in unpriced}))


def _unpriced(portion: Portion, prices: Prices) -> Iterator[Call]:
    completed = (call for call in portion.calls if call.framing is Framing.COMPLETE)
    return (call for call in completed if cost_of((_without_failures(call),), prices).unpriced_steps)


def _without_failures(call: Call) -> list[Charge]:
    return [each for each in call.charges if not each.failed]
