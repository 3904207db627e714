"""Two runs side by side, for the screen and `compare` alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

from inspector.model.tool import ToolState
from inspector.present import labels, units
from inspector.present.cost_text import money
from inspector.present.spans import Line, Span, Tone, clip, fit, wrap
from inspector.present.standing import reason, state_glyph, state_word
from inspector.present.text import one_line
from inspector.schema.comparison import ComparedCall, ComparedRow, Comparison, Pair

_LEAD = 9
_WIDEST_SIDE = 90
_AROUND = 2
_MOST_FILES = 12


def _tokens(row: ComparedRow) -> str:
    return f"{units.count(row.tokens.prompt)} prompt, {units.count(row.tokens.output)} output"


def _cost(row: ComparedRow) -> str:
    return money(row.cost) + (
        f", or {money(row.subtree_cost)} with its children" if row.subtree_cost != row.cost else ""
    )


def _tools(row: ComparedRow) -> str:
    counts = ", ".join(f"{count:,} {name}" for name, count in row.tool_counts.items())
    return f"{counts or 'none'}{f' ({row.failed_tools:,} failed)' if row.failed_tools else ''}"


_FACTS: Mapping[str, Callable[[ComparedRow], str]] = {
    "Id": lambda row: f"{row.short_id} · {row.source} · {labels.project_name(row.project)}",
    "Model": lambda row: ", ".join(row.models) or units.UNKNOWN,
    "Began": lambda row: units.utc(row.began) or units.UNKNOWN,
    "Steps": lambda row: f"{row.step_count or 0:,}",
    "Time": lambda row: units.duration(row.seconds),
    "Tokens": _tokens,
    "Cost": _cost,
    "Tools": _tools,
}


def comparison_lines(both: Comparison, room: int) -> Iterator[Line]:
    cells, rows = max(10, min(_WIDEST_SIDE, (room - _LEAD - 2) // 2)), (both.a, both.b)

    def beside(lead: str, sides: Sequence[Line], most: int = 3) -> Iterator[Line]:
        for at, (left, right) in enumerate(zip_longest(*(wrap(each, cells)[:most] for each in sides), fillvalue=())):
            yield [Span(("" if at else lead).ljust(_LEAD), Tone.DIM), *fit(left, cells), Span("  "), *right]

    names = zip("AB", rows, strict=True)
    yield from beside("", [[Span(f"{letter}: {labels.full_name(row, 120)}", Tone.STRONG)] for letter, row in names])
    yield from beside("Verdict", [[state_glyph(row), Span(" "), state_word(row)] for row in rows])
    yield from beside("", [clip(reason(row), 2 * cells - 10) for row in rows])
    if any(row.reward is not None for row in rows):
        yield from beside("Reward", [[Span(units.reward(row.reward))] for row in rows])
    for lead, text in _FACTS.items():
        yield from beside(lead, [[Span(one_line(text(row), 400))] for row in rows])
    files = sorted(
        {*both.a.files, *both.b.files}, key=lambda path: (path in both.a.files and path in both.b.files, path)
    )
    for at, path in enumerate(files[:_MOST_FILES]):
        sides = [[Span(labels.path_end(path, cells))] if path in row.files else labels.DASH for row in rows]
        yield from beside("" if at else "Files", sides)
    if len(files) > _MOST_FILES:
        yield [Span(f"{'':<{_LEAD}}… and {units.plural(len(files) - _MOST_FILES, 'more file')}", Tone.DIM)]
    yield []
    yield from wrap([Span(_parting(both), Tone.STRONG)], room)
    for pair in _with_folds(both.calls):
        if isinstance(pair, int):
            yield [Span(f"{'':<{_LEAD}}… {pair:,} more of the same", Tone.DIM)]
        else:
            yield from beside(_mark(pair), [clip(_call(each, pair.same), cells) for each in (pair.a, pair.b)])


def _parting(both: Comparison) -> str:
    if both.first_difference is None:
        return "They made the same tool calls." if both.calls else "Neither called a tool."
    steps = zip("AB", (both.first_difference.a, both.first_difference.b), strict=True)
    a, b = (f"the end of {letter}" if step is None else f"step {step} of {letter}" for letter, step in steps)
    return f"They part at {a} and {b}."


def _mark(pair: Pair) -> str:
    if not (pair.a and pair.b):
        return "only A" if pair.a else "only B"
    if not pair.same:
        return "input" if pair.a.brief == pair.b.brief else "differ"
    return "result" if (pair.a.state == ToolState.FAILED) != (pair.b.state == ToolState.FAILED) else "same"


def _with_folds(pairs: Sequence[Pair]) -> Iterator[Pair | int]:
    """A number stands for the middle of a long stretch that is the same in both."""
    for is_same, group in groupby(pairs, lambda pair: _mark(pair) == "same"):
        own = list[Pair | int](group)
        if is_same and (folded := len(own) - 2 * _AROUND) > 1:
            own[_AROUND:-_AROUND] = [folded]
        yield from own


def _call(call: ComparedCall | None, is_same: bool) -> Line:
    if call is None:
        return []
    failed = [Span("✗ ", Tone.BAD)] if call.state == ToolState.FAILED else []
    return [
        Span(f"{call.step:03} ", Tone.DIM),
        *failed,
        Span(one_line(call.brief), Tone.DIM if is_same else Tone.PLAIN),
    ]
