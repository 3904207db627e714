"""Wall time. Calls and tools that overlap count once."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from inspector.model.facts import StepTotals
from inspector.model.step import Step
from inspector.rules.step_totals import totals_of

Interval = tuple[float, float]


class TimeSpent(NamedTuple):
    """Seconds, as far as the files record them. `retries` is the waits that providers or drivers announced."""

    model: float | None = None
    retries: float | None = None
    tools: float | None = None
    total: float | None = None
    """The time in which any of those was under way."""


def covered(intervals: Iterable[Interval]) -> float:
    seconds, reached = 0.0, -math.inf
    for start, end in sorted(intervals):
        if end > reached:
            seconds, reached = seconds + end - (start if start > reached else reached), end
    return seconds


def family_time(totals: Iterable[StepTotals]) -> TimeSpent:
    """Return the time that the steps of one family took."""
    calls: list[Interval] = []
    tools: list[Interval] = []
    waited = 0.0
    for each in totals:
        if each.call_time:
            calls.append(each.call_time)
        tools += each.tool_times
        waited += each.retry_seconds
    in_calls = covered(calls)
    waited = min(in_calls, waited)
    return TimeSpent(
        in_calls - waited if calls else None,
        waited if calls else None,
        covered(tools) if tools else None,
        covered(calls + tools) if calls or tools else None,
    )


def add_times(times: Iterable[TimeSpent]) -> TimeSpent:
    columns = ([each for each in column if each is not None] for column in zip(*times, strict=True))
    return TimeSpent(*(sum(known) if known else None for known in columns))


def time_spent(steps: Iterable[Step]) -> TimeSpent:
    return family_time(totals_of(steps))
