"""Draws a timeline as lines of text, for the screen and for `show`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from inspector.model.judged.standing import Standing
from inspector.model.step import Step
from inspector.model.tool import Tool
from inspector.model.vocabulary import Framing
from inspector.present import labels, units
from inspector.present.spans import Line, Span, Tone, fit, joined
from inspector.present.text import one_line
from inspector.rules.timeline import Activity, Timeline, TimelineRow, bars_of

BARS = {
    Activity.MODEL: Span("█", Tone.ACCENT),
    Activity.FAILED_ATTEMPT: Span("▚", Tone.BAD),
    Activity.BACKOFF: Span("·", Tone.WARN),
    Activity.RETRIED_CALL: Span("▓", Tone.WARN),
    Activity.TOOL: Span("▒", Tone.GOOD),
    Activity.CHILD: Span("═", Tone.LIVE),
    Activity.WAIT: Span("┊", Tone.DIM),
}
_TIME_WIDTH = 7
_TICK_WIDTH = 12


class Window(NamedTuple):
    """The part of the axis that is in view, in seconds."""

    start: float
    end: float


def window_around(rows: Sequence[TimelineRow]) -> Window:
    start = min((row.start for row in rows), default=0.0)
    return Window(start, max(start + 0.1, *(row.end for row in rows), 0.0))


def legend(rows: Iterable[TimelineRow]) -> list[Span]:
    used = {activity for row in rows for activity, _, _ in bars_of(row)} - {Activity.WAIT}
    return joined(([bar, Span(f" {labels.words(kind)}", Tone.DIM)] for kind, bar in BARS.items() if kind in used), "  ")


def axis_line(window: Window, cells: int) -> list[Span]:
    label_width, room = _widths(cells)
    seconds = window.end - window.start
    marks = (window.start + seconds * at / room for at in range(0, max(1, room - _TICK_WIDTH + 4), _TICK_WIDTH))
    ticks = "".join(f"│{_offset(mark, seconds)}".ljust(_TICK_WIDTH) for mark in marks)
    return [Span(f"{'Step':<{label_width}}{'Took':>{_TIME_WIDTH}} {ticks[:room]}", Tone.DIM)]


def row_line(row: TimelineRow, window: Window, cells: int) -> list[Span]:
    label_width, room = _widths(cells)
    if isinstance(row.subject, float):
        said = f"┄┄┄ waited {units.duration(row.subject)} for the user, cut out "
        return [Span(said.ljust(cells, "┄")[:cells], Tone.DIM)]
    took = units.duration(row.end - row.start if row.has_end else None)
    return [*fit(label_of(row), label_width), Span(f"{took:>{_TIME_WIDTH}} ", Tone.DIM), *_bars(row, window, room)]


def label_of(row: TimelineRow) -> list[Span]:
    match row.subject:
        case Step() as step:
            tries = step.tail.attempts + step.tail.attempt_open
            said = "model" if step.framing is Framing.COMPLETE else labels.words(step.framing)
            more = [Span(f", {tries} attempts", Tone.WARN)] if tries > 1 else []
            return [Span(f"{step.seq:03} "), labels.step_glyph(step), Span(f" {said}"), *more]
        case Tool() as tool:
            return [Span("    "), labels.TOOL_STATES[tool.state], Span(f" {one_line(tool.brief, 120)}")]
        case Standing() as child:
            return [Span("  └ ", Tone.DIM), labels.verdict_glyph(child), Span(f" {one_line(child.label, 120)}")]
    return [Span("waited for the user", Tone.DIM)]


def tool_rankings(timeline: Timeline) -> Iterator[tuple[str, Line]]:
    """Yield the slowest and the most failing tools, each line with its label."""
    if timeline.slowest:
        slowest = (
            [Span(units.duration(tool.seconds), Tone.STRONG), Span(f" {one_line(tool.brief, 32)} (step {seq})")]
            for tool, seq in timeline.slowest
        )
        yield "Slowest tools", joined(slowest)
    if timeline.most_failing:
        failing = (
            [Span(f"{one_line(name, 32)} "), Span(f"{failed:,} of {calls:,}", Tone.BAD)]
            for name, failed, calls in timeline.most_failing
        )
        yield "Most failing", joined(failing)


def length_of(timeline: Timeline) -> str:
    waits = f", without {units.duration(timeline.waited)} of waiting for the user" if timeline.waited else ""
    return f"{units.duration(timeline.seconds)}{waits}"


def _widths(cells: int) -> tuple[int, int]:
    label_width = max(12, min(44, cells // 3))
    return label_width, max(4, cells - label_width - _TIME_WIDTH - 1)


def _offset(mark: float, seconds_in_view: float) -> str:
    """Write a place on the axis, finely enough to tell it from the next."""
    minutes, second = divmod(mark if seconds_in_view < 20 else round(mark), 60)
    hours, minute = divmod(int(minutes), 60)
    shown = f"{second:04.1f}" if seconds_in_view < 20 else f"{second:02.0f}"
    return f"{hours}:{minute:02}:{shown}" if hours else f"{minute}:{shown}"


def _bars(row: TimelineRow, window: Window, room: int) -> list[Span]:
    if row.end < window.start or row.start > window.end:
        return fit([Span("◀" if row.end < window.start else "▶", Tone.DIM)], room, right=row.start > window.end)
    scale, drawn, line = room / (window.end - window.start), 0, list[Span]()
    for activity, start, end in bars_of(row):
        first = max(drawn, min(room - 1, int((start - window.start) * scale)))
        if end >= window.start and first < room and start <= window.end:
            # Whatever happened gets a cell, however brief it was.
            last = min(room, max(first + 1, round((end - window.start) * scale)))
            line += (Span(" " * (first - drawn)), Span(BARS[activity].text * (last - first), BARS[activity].tone))
            drawn = last
    return line if row.has_end or drawn == room else [*line, Span("?", Tone.BAD)]


def zoomed(window: Window, levels: int, around: TimelineRow, total: float) -> Window:
    """Halve the window for each level, or double it below 0, and keep the row in it."""
    if not levels:
        return window
    seconds = max(0.1, min(total, (window.end - window.start) / 2.0**levels))
    margin = max(0.0, seconds - (around.end - around.start)) / 2
    start = max(0.0, min(around.start - margin, total - seconds))
    return Window(start, start + seconds)
