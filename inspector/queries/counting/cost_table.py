"""The cost of each day, week or month, divided among projects or models. The history screen draws it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from inspector.model.cost import Cost, Prices
from inspector.model.judged.assessment import Assessment
from inspector.queries.counting.groupings import KEYS, UNKNOWN, date_key
from inspector.queries.counting.moments import days_of
from inspector.queries.counting.portions import Portion, credit, grouped
from inspector.queries.counting.totals import portion_cost
from inspector.queries.filter import Filter
from inspector.rules.cost import add_costs
from inspector.schema.cost_table import CostTable, Division, PeriodCost

_LONGEST_GAP = 60
"""Periods with no call are shown, but only so many in a row."""


def cost_table(runs: Sequence[Assessment], filter: Filter, prices: Prices, division: Division) -> CostTable:
    by_start: dict[date, list[Portion]] = defaultdict(list)
    for key, portion in grouped(credit(runs, filter).portions, date_key(division.unit)):
        if key != UNKNOWN:
            by_start[date.fromisoformat(f"{key}-01"[:10])].append(portion)
    periods = [
        _period_cost(first, by_start.get(first, ()), prices, division)
        for first in _with_gaps(sorted(by_start), division.unit)
    ]
    totals: dict[str, float] = defaultdict(float)
    for name, usd in (pair for each in periods for pair in each.usd_by_name.items()):
        totals[name] += usd
    return CostTable(division, sorted(totals, key=lambda name: -totals[name]), periods[::-1])


def _with_gaps(starts: Sequence[date], unit: str) -> Iterator[date]:
    for start, following in pairwise(starts):
        day = start
        for _ in range(_LONGEST_GAP):
            yield day
            if (day := days_of(unit, day)[1]) >= following:
                break
    yield from starts[-1:]


def _period_cost(first: date, portions: Sequence[Portion], prices: Prices, division: Division) -> PeriodCost:
    costs: dict[str, list[Cost]] = defaultdict(list)
    for name, portion in grouped(portions, KEYS[division.by]):
        costs[str(name)].append(portion_cost(portion, prices))
    totals = {name: add_costs(own) for name, own in costs.items()}
    return PeriodCost(
        first_day=first,
        cost=add_costs(totals.values()),
        usd_by_name={name: cost.usd for name, cost in totals.items() if cost.usd},
        keys=frozenset(each.run.key for each in portions),
    )
