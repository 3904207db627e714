"""Lays a conversation's calls, tools and children on one time axis, from which waits for the user are cut out."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from operator import itemgetter
from typing import NamedTuple

from inspector.model.frozen import Frozen
from inspector.model.judged.standing import Standing
from inspector.model.step import Step
from inspector.model.tool import NOT_STARTED, Tool, ToolState
from inspector.model.vocabulary import Framing
from inspector.rules.turns import starts_turn

_SHORTEST_CUT = 2.0
_RANKED = 3


class Activity(StrEnum):
    MODEL = auto()
    FAILED_ATTEMPT = auto()
    BACKOFF = auto()
    RETRIED_CALL = auto()
    """A call with failed attempts whose times are not recorded."""
    TOOL = auto()
    CHILD = auto()
    WAIT = auto()


class TimelineRow(Frozen, frozen=True):
    """`start` and `end` are seconds on the axis, and `zero` is the moment that the axis's 0 would be, but for cuts.

    A wait's subject is its length in seconds. `has_end` is False for what was killed, and so has no recorded end.
    """

    subject: Step | Tool | Standing | float
    seq: int
    start: float
    end: float
    zero: float
    has_end: bool = True


class Timeline(NamedTuple):
    rows: Sequence[TimelineRow]
    seconds: float
    """The length of the axis."""
    waited: float
    slowest: Sequence[tuple[Tool, int]]
    """Each with its step."""
    most_failing: Sequence[tuple[str, int, int]]
    """A tool's name, how many of its calls failed, and how many there were."""


def timeline_of(steps: Sequence[Step], children: Sequence[Standing], now: float) -> Timeline:
    rows: list[TimelineRow] = []
    born = [(start, each) for each in children if (start := each.began or each.last_active)]
    born.sort(key=itemgetter(0), reverse=True)
    zero, reached, waited, before = None, 0.0, 0.0, None

    def add(subject: Step | Tool | Standing, seq: int, start: float, end: float | None, zero: float) -> None:
        nonlocal reached
        start = max(start, zero)
        rows.append(TimelineRow(subject, seq, start - zero, max(start, end or start) - zero, zero, end is not None))
        reached = max(reached, start, end or start)

    def add_children(until: float, zero: float) -> None:
        while born and born[-1][0] <= until:
            start, child = born.pop()
            add(child, rows[-1].seq, start, now if child.running else child.last_active, zero)

    for step in steps:
        start = step.started_at
        if start is not None:
            if zero is None:
                zero = reached = start
            else:
                add_children(start, zero)
            if start - reached > _SHORTEST_CUT and starts_turn(step, before):
                rows.append(TimelineRow(start - reached, step.seq, reached - zero, reached - zero, zero))
                zero, waited = zero + start - reached, waited + start - reached
            add(step, step.seq, start, now if step.in_flight else step.ended_at, zero)
            for tool in step.tail.tools:
                is_running = tool.state is ToolState.RUNNING
                if tool.state not in NOT_STARTED and (begun := tool.started_at or step.ended_at):
                    add(tool, step.seq, begun, now if is_running else tool.ended_at, zero)
        before = step
    if zero is not None:
        add_children(math.inf, zero)
    return Timeline(rows, max((row.end for row in rows), default=0.0), waited, *_rank_tools(steps))


def bars_of(row: TimelineRow) -> Iterator[tuple[Activity, float, float]]:
    """Yield what happened in a row, each with its start and end on the axis."""
    subject, start = row.subject, row.start
    if not isinstance(subject, Step):
        kind = Activity.TOOL if isinstance(subject, Tool) else Activity.CHILD
        yield Activity.WAIT if isinstance(subject, float) else kind, start, row.end
        return
    errors = [each.errors[-1] for each in subject.tail.history if each.framing is Framing.FAILED]
    if any(error.at is None for error in errors):
        yield Activity.FAILED_ATTEMPT if subject.error else Activity.RETRIED_CALL, start, row.end
        return
    for error in errors:
        failed_at = max(start, (error.at or 0.0) - row.zero)
        yield Activity.FAILED_ATTEMPT, start, failed_at
        start = min(failed_at + (error.retry_after or 0.0), max(failed_at, row.end))
        if start > failed_at:
            yield Activity.BACKOFF, failed_at, start
    if not subject.error:
        yield Activity.MODEL, start, max(start, row.end)


def _rank_tools(steps: Sequence[Step]) -> tuple[list[tuple[Tool, int]], list[tuple[str, int, int]]]:
    tools = [(tool, step.seq) for step in steps for tool in step.tail.tools]
    slowest = heapq.nlargest(
        _RANKED, (each for each in tools if each[0].seconds), key=lambda each: each[0].seconds or 0
    )
    calls = Counter(tool.name for tool, _ in tools)
    failures = Counter(tool.name for tool, _ in tools if tool.state is ToolState.FAILED)
    return slowest, [(name, failed, calls[name]) for name, failed in failures.most_common(_RANKED)]
