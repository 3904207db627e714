"""The answer of `summary`: totals, their groups, and the period before."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from inspector.model.cost import Prices
from inspector.model.judged.assessment import Assessment
from inspector.queries.counting.blocks import Window, Windows, block_of
from inspector.queries.counting.groupings import DATES, KEYS, OF_WHOLE_RUNS, TIMES, UNKNOWN, by_tool, date_key, keys_in
from inspector.queries.counting.portions import Portion, credit, grouped
from inspector.queries.counting.retention import shortfalls
from inspector.queries.counting.totals import add_up, totals_in
from inspector.queries.counting.trend import moves_in
from inspector.queries.filter import Filter, Period
from inspector.queries.history import History
from inspector.rules.tally import tally_of
from inspector.schema.totals import Move, Totals, Trend

_NO_CALLS = tally_of(())


def summary_of(
    history: History, runs: Sequence[Assessment], filter: Filter, by: str | None, *, trend: bool = False
) -> Totals:
    """`runs` are those that the filter has selected. With `trend`, its period has both ends."""
    prices, keys, credited = history.prices, keys_in(by), credit(runs, filter)
    (since, until), windows = filter.period, Windows(history.everything if "block" in keys else ())
    before = filter._replace(period=Period(max(0.0, 2 * since - until), since)) if trend else None
    old_runs = before.select(history.everything) if before else ()
    old = credit(old_runs, before) if before else None
    grouper = _Grouper(prices, windows, history.now, until - since if trend else 0.0)
    silent = (each for each in runs if keys and not each.digest.step_count and filter.period.overlaps(each))
    portions = [*credited.portions, *(Portion(each, each.key, _NO_CALLS, []) for each in silent)]
    groups = grouper.groups(keys, portions, old.portions if old else None)
    totals = replace(totals_in(credited, runs, filter, prices, groups), by=by, groups=groups)
    if before and old:
        projects = grouper.groups(("project", "model"), credited.portions, old.portions)
        totals = replace(totals, previous=totals_in(old, old_runs, before, prices))
        times = [datetime.fromtimestamp(at, UTC) for at in (*before.period, until)]
        totals = with_trend(totals, times, (move for each in projects for move in moves_in(each)))
    return replace(totals, retention=shortfalls(history, (before or filter).period.since))


def with_trend(totals: Totals, times: Sequence[datetime], moves: Iterable[Move]) -> Totals:
    difference = round((totals.cost.usd or 0.0) - ((totals.previous and totals.previous.cost.usd) or 0.0), 10)
    parts = tuple(sorted(moves, key=lambda each: -abs(each.usd)))
    trend = Trend(previous_since=times[0], since=times[1], until=times[2], difference=difference, parts=parts)
    return replace(totals, trend=trend)


def in_order(groups: Sequence[Totals], by: str) -> tuple[Totals, ...]:
    """Give each its share. Times come in order, and other groups the dearest first."""
    whole = math.fsum(each.cost.usd or 0.0 for each in groups)
    ordered = sorted(groups, key=lambda each: (each.key or "", each.label or ""))
    if by not in TIMES:
        ordered.sort(key=lambda each: (each.cost.usd or 0.0, each.tokens.total or 0), reverse=True)
    return tuple(
        replace(each, share=None if each.cost.usd is None or not whole else each.cost.usd / whole) for each in ordered
    )


class _Grouper:
    """A call of the period before is in the day or the block that is `length` later."""

    def __init__(self, prices: Prices, windows: Windows, now: float, length: float) -> None:
        self._prices, self._windows, self._now, self._length = prices, windows, now, length

    def groups(
        self, keys: Sequence[str], portions: Sequence[Portion], earlier: Sequence[Portion] | None
    ) -> tuple[Totals, ...]:
        if not keys:
            return ()
        by, *inner = keys
        current, previous = self._divide(by, portions, 0.0), self._divide(by, earlier or (), self._length)
        totals = []
        for group in list(current if by == "block" else current | previous):
            own, old = current[group], None if earlier is None else previous[group]
            key, label = _names_of(group)
            added = self._add_up(own)
            totals.append(
                replace(
                    added,
                    key=key,
                    label=label,
                    by=inner[0] if inner else None,
                    groups=self.groups(inner, own, old),
                    block=block_of(group, own, added.cost.usd, self._now) if isinstance(group, Window) else None,
                    previous=None if old is None else self._add_up(old),
                )
            )
        return in_order(totals, by)

    def _add_up(self, portions: Sequence[Portion]) -> Totals:
        return add_up(list({id(each.run): each.run for each in portions}.values()), portions, self._prices)

    def _divide(self, by: str, portions: Sequence[Portion], later_by: float) -> dict[Hashable, list[Portion]]:
        pairs: Iterable[tuple[Hashable, Portion]]
        if by in OF_WHOLE_RUNS:
            pairs = ((KEYS[by](each.run, None, None), each) for each in portions)
        elif by == "tool":
            pairs = by_tool(each for each in portions if each.tally.calls)
        elif by == "block":
            pairs = grouped(portions, lambda run, at, model: self._windows.holding(run, at and at + later_by))
        else:
            pairs = grouped(portions, date_key(by, later_by) if by in DATES else KEYS[by])
        groups = defaultdict(list)
        for group, portion in pairs:
            groups[group].append(portion)
        return groups


def _names_of(group: Hashable) -> tuple[str, str]:
    if isinstance(group, Window):
        return group.key, group.label
    if isinstance(group, tuple):
        return group
    return (group, group) if isinstance(group, str) else (UNKNOWN, UNKNOWN)
