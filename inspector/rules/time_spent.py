"""Wall time. Calls and tools that overlap count once."""

import math
from collections.abc import Iterable

from inspector.model.digest import BusyTime, Call

_Interval = tuple[float, float]


def busy_time(calls: Iterable[Call]) -> BusyTime | None:
    """Return the time that some calls and their tools took, or None if none of it is recorded."""
    in_calls: list[_Interval] = []
    in_tools: list[_Interval] = []
    waited = 0.0
    for call in calls:
        waited += call.retry_seconds
        if call.started_at is not None and call.ended_at is not None:
            in_calls.append((call.started_at, call.ended_at))
        for tool in call.tools:
            if tool.started_at is not None and tool.ended_at is not None:
                in_tools.append((tool.started_at, tool.ended_at))
    both = in_calls + in_tools
    if not both:
        return None
    model = _covered(in_calls) if in_calls else None
    tools = _covered(in_tools) if in_tools else None
    end = max([end for _, end in both])
    return BusyTime(min(both)[0], end, model, min(model or 0.0, waited), tools, _covered(both))


def _covered(intervals: list[_Interval]) -> float:
    seconds, reached = 0.0, -math.inf
    for start, end in sorted(intervals):
        if end > reached and end > start:
            seconds, reached = seconds + end - (start if start > reached else reached), end
    return seconds
