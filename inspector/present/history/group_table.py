"""A summary's groups as a table: beside each one's cost, how its runs went."""

from collections.abc import Callable, Iterator, Sequence

from inspector.present import labels, units
from inspector.present.cost_text import change_in_dollars, dollars, money
from inspector.present.spans import Line, Span, Tone, joined, width, width_of
from inspector.present.table import Column, Table
from inspector.present.text import one_line
from inspector.rules.cost import add_costs
from inspector.schema.totals import Totals

_BAR = 8
_PIPE_WIDTH = 260
_Cell = Callable[[Totals], Line]


def _plain(text: Callable[[Totals], str]) -> _Cell:
    return lambda group: [Span(text(group))]


def _trouble(count: Callable[[Totals], int]) -> _Cell:
    return lambda group: [Span(f"{count(group):,}", Tone.WARN if count(group) else Tone.DIM)]


def _part(name: str) -> _Cell:
    return lambda group: [Span(dollars(usd))] if (usd := getattr(group.cost_split, name)) else labels.DASH


def _endings(group: Totals) -> Line:
    counts = ((group.verdicts.get(verdict), glyph) for verdict, glyph in labels.VERDICTS.items())
    return joined(([Span(f"{count:,}{glyph.text}", glyph.tone)] for count, glyph in counts if count), " ")


def _waste(group: Totals) -> Line:
    cost = add_costs(each.cost for each in group.waste.parts)
    return [Span(dollars(cost.usd), Tone.WARN)] if cost.usd else labels.DASH


def _change(group: Totals) -> Line:
    usd = (group.cost.usd or 0.0) - ((group.previous and group.previous.cost.usd) or 0.0)
    return [Span(change_in_dollars(usd), Tone.WARN if usd > 0 else Tone.GOOD)] if usd else labels.DASH


def _percent(share: float | None) -> str:
    return units.UNKNOWN if share is None else f"{share:.0%}"


# The number says how soon a narrow table drops the column.
_COLUMNS: Sequence[tuple[str, int, _Cell]] = (
    ("Runs ended", 3, _endings),
    ("Reward", 0, _plain(lambda group: units.reward(group.reward))),
    ("Steps", 6, _plain(lambda group: f"{group.steps:,}")),
    ("Retries", 4, _trouble(lambda group: group.retries)),
    ("Tool calls", 12, _plain(lambda group: f"{group.tool_calls:,}")),
    ("Tools ✗", 2, _trouble(lambda group: group.failed_tools)),
    ("Prompt", 8, _plain(lambda group: units.count(group.tokens.prompt))),
    ("Cached", 7, _plain(lambda group: _percent(group.cached_share))),
    ("Output", 9, _plain(lambda group: units.count(group.tokens.output))),
    ("Time", 10, _plain(lambda group: units.duration(group.seconds.total))),
    ("$ input", 13, _part("input")),
    ("$ read", 14, _part("cache_read")),
    ("$ write", 15, _part("cache_write")),
    ("$ output", 16, _part("output")),
    ("Waste", 5, _waste),
    ("Before", 1, _plain(lambda group: money(group.previous.cost if group.previous else None))),
    ("Cost", 0, _plain(lambda group: money(group.cost))),
    ("Change", 0, _change),
    ("Share", 0, _plain(lambda group: _percent(group.share))),
)


def group_lines(summary: Totals, room: int | None, most: int | None = None) -> Iterator[Line]:
    """The bars are of the cost, against the dearest group's."""
    keys = (summary.by or "").split(",")
    left_out = [*(("Before", "Change") if summary.previous is None else ()), *(() if summary.graded else ("Reward",))]
    chosen = [each for each in _COLUMNS if each[0] not in left_out]
    groups = [pair for group in summary.groups[:most] for pair in _with_inner(group, keys)]
    dearest = max((group.cost.usd or 0.0 for _, group in groups), default=0.0)
    rows = [[name, *(cell(group) for _, _, cell in chosen), _bar(group, dearest)] for name, group in groups]
    title = " › ".join(keys).capitalize()
    columns = [Column(title, max(width(title), *(width_of(row[0]) for row in rows)), least=23, ample=23)]
    for at, (title, spare, _) in enumerate(chosen, 1):
        rank = 0 if title == "Tool calls" and "tool" in keys else spare
        cells = max(width(title), *(width_of(row[at]) for row in rows))
        columns.append(Column(title, cells, right=True, spare=rank, is_extra=rank > 5))
    table = Table([*columns, Column("", _BAR)], room or _PIPE_WIDTH, snug=True)
    yield table.heading()
    yield from map(table.row, rows)


def _with_inner(group: Totals, keys: Sequence[str]) -> Iterator[tuple[Line, Totals]]:
    yield [Span(_name(group, keys[0]), Tone.STRONG if group.groups else Tone.PLAIN)], group
    yield from (([Span(f"  {_name(each, keys[-1])}")], each) for each in group.groups)


def _name(group: Totals, by: str) -> str:
    label = group.label or ""
    if by != "project":
        return one_line(label, 60)
    # A long path keeps as many whole folders of its end as fit.
    end = labels.path_end(label, 23)
    return f"…{end[end.index('/') :]}" if end.startswith("…") and "/" in end else end


def _bar(group: Totals, dearest: float) -> Line:
    return [Span("█" * round(_BAR * (group.cost.usd or 0.0) / dearest), Tone.ACCENT)] if dearest else []


def block_lines(summary: Totals, now: float) -> Iterator[Line]:
    blocks = [(group, group.block) for group in summary.groups if group.block]
    for group, block in blocks:
        if block.is_open:
            said = (
                f"The block of {one_line(group.label or '')} ends {units.clock_time(block.ends_at.timestamp(), now)}."
            )
            if block.usd_per_hour is not None and block.projected_usd is not None:
                said += f" At {dollars(block.usd_per_hour)} an hour, it will come to {dollars(block.projected_usd)}."
            yield [Span(said, Tone.LIVE)]
    if guessed := sum(not block.recorded for _, block in blocks):
        which = "These blocks are" if guessed == len(blocks) else f"{guessed:,} of these blocks are"
        yield [Span(f"{which} guessed from the calls' times, and may not be your plan's own windows.", Tone.DIM)]
