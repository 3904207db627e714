"""A plan's five-hour windows: as the harness recorded them, or else as ccusage guesses them from the calls' times."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from inspector.model.judged.assessment import Assessment
from inspector.queries.counting.portions import Portion, extreme_times
from inspector.rules.tally import calls_in
from inspector.schema.codec import time_text
from inspector.schema.totals import Block

_HOUR = 3600
_LENGTH = 5 * _HOUR
_RECORDED_AS = "5-hour"


class Window(NamedTuple):
    start: float
    end: float
    source: str
    is_recorded: bool

    @property
    def key(self) -> str:
        return time_text(datetime.fromtimestamp(self.start, UTC))

    @property
    def label(self) -> str:
        return f"{datetime.fromtimestamp(self.start, UTC).astimezone():%Y-%m-%d %H:%M} {self.source}"


class Windows:
    """Each harness has a plan of its own, whose windows are opened by all its calls, whatever the filter."""

    def __init__(self, runs: Sequence[Assessment]) -> None:
        by_source = defaultdict(list)
        for run in runs:
            by_source[run.source].append(run)
        self._windows = {source: list(_windows_of(own)) for source, own in by_source.items()}

    def holding(self, run: Assessment, at: float | None) -> Window | float | None:
        """Return the time itself if no window holds it, and None if there is no time."""
        windows = self._windows[run.source]
        before = bisect_right(windows, at, key=lambda each: each.start) if at else 0
        return windows[before - 1] if at and before and at <= windows[before - 1].end else at


def _windows_of(runs: Sequence[Assessment]) -> Iterator[Window]:
    limits = (limit for run in runs for limit in run.facts.limits if limit.name == _RECORDED_AS)
    resets, end = sorted({each.resets_at for each in limits if each.resets_at}), 0.0
    for at in sorted(_times_that_matter(runs)):
        if at <= end:
            continue
        following = bisect_right(resets, at)
        recorded_start = resets[following] - _LENGTH if following < len(resets) else float("inf")
        is_recorded = recorded_start <= at
        start = max(end, recorded_start if is_recorded else at - at % _HOUR)
        end = resets[following] if is_recorded else min(start + _LENGTH, recorded_start)
        yield Window(start, end, runs[0].source, is_recorded)


def _times_that_matter(runs: Sequence[Assessment]) -> Iterator[float]:
    """Windows end on the hour unless they are recorded, so calls within one hour need not be unpacked."""
    for run in runs:
        for batch in run.digest.batches:
            first, last = batch.tally.earliest, batch.tally.latest
            if batch.tally.undated and run.last_active:
                yield run.last_active
            if first and last and first // _HOUR == last // _HOUR:
                yield from (first, last)
            elif first:
                yield from filter(None, [call.ended_at or call.started_at for call in calls_in(batch)])


def block_of(window: Window, portions: Sequence[Portion], usd: float | None, now: float) -> Block:
    """The rate is the cost over the time from the first call to the last."""
    times = [at for each in portions for at in extreme_times(each) if at]
    is_open, rate, projected = now < window.end, None, None
    if is_open and usd is not None and max(times) > min(times):
        rate = round(usd / (max(times) - min(times)) * _HOUR, 6)
        projected = round(usd + rate * (window.end - now) / _HOUR, 6)
    return Block(
        started_at=datetime.fromtimestamp(window.start, UTC),
        ends_at=datetime.fromtimestamp(window.end, UTC),
        recorded=window.is_recorded,
        is_open=is_open,
        usd_per_hour=rate,
        projected_usd=projected,
    )
