"""Small charts of a run: its steps' outcomes, its context's growth, and where its time went."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from inspector.model.step import Step
from inspector.model.vocabulary import Framing
from inspector.present import labels, units
from inspector.present.cost_text import context_in_words
from inspector.present.spans import Span, Tone
from inspector.rules.signs import NEARLY_FULL
from inspector.rules.turns import prompt_size
from inspector.schema.row import Context
from inspector.schema.totals import TimeSpent

_BARS = "▁▂▃▄▅▆▇"
_SHADES = (Span("█", Tone.ACCENT), Span("▒", Tone.WARN), Span("░", Tone.GOOD))


def outcomes(steps: Sequence[Step], cells: int) -> list[Span]:
    """Chart how the latest steps ended, with one cell for each."""
    cut = [Span("…", Tone.DIM)] if len(steps) > cells else []
    return [Span("steps ", Tone.DIM), *cut, *map(_outcome, steps[len(cut) - cells :])]


def _outcome(step: Step) -> Span:
    if step.framing is Framing.COMPLETE and step.tail.whole:
        return Span("↻", Tone.WARN) if step.tail.attempts > 1 else Span("▪", Tone.GOOD)
    return labels.step_glyph(step)


def context(steps: Sequence[Step], now: Context, cells: int) -> list[Span]:
    """Chart the prompt's size at evenly spaced steps, against any window that was recorded. `↓` is a compaction."""
    picked = steps if len(steps) <= cells else [steps[at * (len(steps) - 1) // (cells - 1)] for at in range(cells)]
    sizes = list(map(prompt_size, picked))
    known = [size for size in sizes if size]
    if len(known) < 2 and not now.share:
        return []
    low, high = (0, max((now.window, *known))) if now.window else (min(known), max(known))
    bars = [Span(_BARS[(size - low) * len(_BARS) // (high - low + 1)] if size else "·", Tone.ACCENT) for size in sizes]
    for seq in now.compactions:
        bars[bisect_left(picked, seq, key=attrgetter("seq"))] = Span("↓", Tone.WARN)
    tone = Tone.WARN if (now.share or 0) >= NEARLY_FULL else Tone.PLAIN
    return [Span("context ", Tone.DIM), *bars, Span(f" {context_in_words(now)}", tone)]


def time_bar(time: TimeSpent, cells: int, *, with_legend: bool) -> list[Span]:
    named = zip(_SHADES, ("model", "retries", "tools"), (time.model, time.retries, time.tools), strict=True)
    parts = [(shade, name, took) for shade, name, took in named if took]
    total = sum(took for _, _, took in parts)
    if total < 1:
        return []
    bar = [Span(shade.text * max(1, round(cells * took / total)), shade.tone) for shade, _, took in parts]
    if not with_legend:
        return [Span("time ", Tone.DIM), *bar, Span(f" {units.duration(time.total)}")]
    legend = [
        span for shade, name, took in parts for span in (Span(f" {name} ", shade.tone), Span(units.duration(took)))
    ]
    return [Span("time ", Tone.DIM), *bar, *legend]
