"""A whole timeline in a few lanes, however many rows it has."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.rules.timeline import Activity, Timeline, bars_of

_SLOTS = 250
_LANES = {
    "Model": (Activity.MODEL, Activity.RETRIED_CALL),
    "Retries": (Activity.FAILED_ATTEMPT, Activity.BACKOFF),
    "Tools": (Activity.TOOL,),
    "Children": (Activity.CHILD,),
}


class Mark(NamedTuple):
    activity: Activity
    seq: int
    start: float
    width: float
    """These two are percentages of the axis."""


def lanes_of(timeline: Timeline) -> Iterator[tuple[str, list[Mark]]]:
    """Where several bars fall in one slot, the first stands for them."""
    scale = _SLOTS / (timeline.seconds or 1.0)
    bars = sorted(((start, end, kind, row.seq) for row in timeline.rows for kind, start, end in bars_of(row)))
    for name, kinds in _LANES.items():
        marks, drawn = [], 0
        for start, end, kind, seq in (each for each in bars if each[2] in kinds):
            own = min(_SLOTS - 1, int(start * scale))
            first, last = max(drawn, own), min(_SLOTS, max(own + 1, round(end * scale)))
            if first < last:
                marks.append(Mark(kind, seq, first * 100 / _SLOTS, (last - first) * 100 / _SLOTS))
                drawn = last
        yield from ((name, marks),) if marks else ()
