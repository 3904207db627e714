"""Cost over time, as stacked bars and as a table. Each part has a shade of its own, so it reads without colour."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from inspector.present import labels
from inspector.present.cost_text import dollars, money
from inspector.present.spans import Line, Span, Tone, width
from inspector.present.table import Column
from inspector.present.text import one_line
from inspector.schema.cost_table import CostTable, PeriodCost

_SHADES = (Span("█", Tone.ACCENT), Span("▓", Tone.WARN), Span("▒", Tone.GOOD), Span("░", Tone.BAD), Span("▪", Tone.DIM))
_NAMED = len(_SHADES) - 1
_AXIS = 9
_WIDEST_BAR = 7
_PERIODS = {"day": "%a %Y-%m-%d", "week": "from %Y-%m-%d", "month": "%b %Y"}
_TICKS = {"day": "%b %d", "week": "%b %d", "month": "%b %y"}


def _parts(table: CostTable, period: PeriodCost) -> list[float]:
    """The dearest have a part each, and the others share the last."""
    usd = [period.usd_by_name.get(name, 0.0) for name in table.names]
    return usd if len(usd) <= len(_SHADES) else [*usd[:_NAMED], sum(usd[_NAMED:])]


def _legend(table: CostTable) -> list[Line]:
    names = [labels.project_name(each) if table.division.by == "project" else each for each in table.names]
    if len(names) > len(_SHADES):
        names[_NAMED:] = [f"{len(names) - _NAMED:,} others"]
    shortened = (one_line(name.removeprefix("claude-") if table.division.by == "model" else name, 20) for name in names)
    return [[shade, Span(f" {name}")] for shade, name in zip(_SHADES, shortened, strict=False)]


def bars_that_fit(table: CostTable, room: int) -> int:
    return max(1, min(len(table.periods), (room - _AXIS) // 2))


def chart_lines(table: CostTable, shown: range, chosen: int, room: int, height: int) -> Iterator[Line]:
    """Draw the periods with these indexes, the newest on the right, and mark the chosen one on the axis."""
    periods = [table.periods[at] for at in reversed(shown)]
    step = max(2, min(_WIDEST_BAR + 1, (room - _AXIS) // len(periods)))
    dearest = max(each.cost.usd or 0.0 for each in periods)
    stacks = [_stack(_parts(table, each), dearest, height) for each in periods]
    for level in reversed(range(height)):
        label = f"{dollars(dearest)} ┤" if level == height - 1 else "│"
        shades = (stack[level] if level < len(stack) else Span(" ") for stack in stacks)
        yield [Span(label.rjust(_AXIS), Tone.DIM), *(Span(f" {each.text * (step - 1)}", each.tone) for each in shades)]
    marks = (Span(" " + "▲" * (step - 1), Tone.STRONG) if at == chosen else Span("─" * step, Tone.DIM) for at in shown)
    yield [Span("$0 └".rjust(_AXIS), Tone.DIM), *reversed(list(marks))]
    every = -(-8 // step)
    ticks = (each.first_day.strftime(_TICKS[table.division.unit]).ljust(every * step) for each in periods[::every])
    line = " " * (_AXIS + 1) + "".join(ticks).rstrip()
    yield [Span(line if len(line) <= room else line[:-6], Tone.DIM)]


def _stack(parts: Sequence[float], dearest: float, height: int) -> list[Span]:
    """Each cell has the shade of the part at its middle. Any cost at all shows."""
    total = sum(parts)
    cells = round(height * total / dearest) if total else 0
    if total and not cells:
        return [Span("▁", _SHADES[parts.index(max(parts))].tone)]
    tops = list(accumulate(parts))
    middles = ((cell + 0.5) * total / cells for cell in range(cells))
    return [next(shade for shade, top in zip(_SHADES, tops, strict=False) if middle < top) for middle in middles]


def period_columns(table: CostTable) -> list[Column]:
    widths = [max(8, *(width(each.text) + 1 for each in name)) for name in _legend(table)]
    parts = [Column("", cells, right=True, spare=at + 1, least=9) for at, cells in enumerate(widths)]
    dates = len(table.periods[0].first_day.strftime(_PERIODS[table.division.unit])) if table.periods else 5
    return [Column("", dates), Column("", 4, right=True, spare=9), Column("", 9, right=True), *parts, Column("", 0)]


def period_heading(table: CostTable) -> list[Line]:
    titles = (table.division.unit.capitalize(), "Runs", "Cost")
    return [*([Span(title, Tone.DIM)] for title in titles), *_legend(table), []]


def period_cells(table: CostTable, period: PeriodCost) -> list[Line]:
    day = period.first_day.strftime(_PERIODS[table.division.unit])
    return [
        [Span(day, Tone.PLAIN if period.keys else Tone.DIM)],
        [Span(f"{len(period.keys):,}")] if period.keys else labels.DASH,
        [Span(money(period.cost), Tone.STRONG)] if period.keys else labels.DASH,
        *([Span(dollars(usd))] if usd else labels.DASH for usd in _parts(table, period)),
        [],
    ]
