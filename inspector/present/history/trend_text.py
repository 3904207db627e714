"""What moved the bill, in a few lines whose dollars add up to the difference."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from inspector.present import labels, units
from inspector.present.cost_text import change_in_dollars, money
from inspector.present.spans import Line, Span, Tone
from inspector.present.text import one_line
from inspector.schema.totals import Move, Reason, Totals

_WORDS = {
    Reason.CALLS: ("fewer calls", "more calls"),
    Reason.PROMPTS: ("shorter prompts", "longer prompts"),
    Reason.OUTPUT: ("shorter answers", "longer answers"),
    Reason.MODEL: ("a cheaper model", "a dearer model"),
    Reason.CACHE: ("a better cache", "a lost cache"),
    Reason.OTHER: ("other charges", "other charges"),
}
_MOST_LINES, _MOST_NAMED = 5, 2
_WORTH_A_LINE = 0.02


def trend_lines(summary: Totals, now: float) -> Iterator[tuple[Line, Line]]:
    """Yield each line after its lead."""
    trend, previous = summary.trend, summary.previous
    if trend is None or previous is None:
        return
    since, until = trend.since.timestamp(), trend.until.timestamp()
    length, start = units.duration(until - since).removesuffix("00h"), units.short_time(since, now)
    growth = f" ({trend.difference / previous.cost.usd:+.0%})" if previous.cost.usd else ""
    before = money(previous.cost) if previous.steps else "nothing"
    present, earlier = money(summary.cost) if summary.steps else "nothing", trend.previous_since.timestamp()
    said = f"in all: {present} in the {length} from {start}, against {before} from {units.short_time(earlier, now)}"
    yield _lead(trend.difference, Tone.STRONG), [Span(f"{said}{growth}", Tone.STRONG)]
    alike = defaultdict(list)
    for move in trend.parts:
        alike[move.reason, move.usd > 0].append(move)
    least = _WORTH_A_LINE * sum(abs(each.usd) for each in trend.parts)
    told = sorted((own for own in alike.values() if abs(_sum(own)) >= least), key=lambda own: -abs(_sum(own)))
    for own in told[:_MOST_LINES]:
        yield _lead(_sum(own), Tone.WARN if own[0].usd > 0 else Tone.GOOD), _sentence(own)
    rest = trend.difference - sum(map(_sum, told[:_MOST_LINES]))
    if abs(rest) >= 0.005:
        yield _lead(rest, Tone.DIM), [Span("all else", Tone.DIM)]


def _sum(moves: Sequence[Move]) -> float:
    return math.fsum(each.usd for each in moves)


def _lead(usd: float, tone: Tone) -> Line:
    return [Span(f"{change_in_dollars(usd):>10}  ", tone)]


def _sentence(moves: Sequence[Move]) -> Line:
    first, named = moves[0], []
    for move in moves[:_MOST_NAMED]:
        notes = filter(None, (change_in_dollars(move.usd) if len(moves) > 1 else "", _detail(move)))
        project = one_line(labels.on_host(labels.project_name(move.project), move.host))
        named.append(f"{project} ({said})" if (said := ", ".join(notes)) else project)
    more = f" and {units.plural(len(moves) - _MOST_NAMED, 'other')}" if len(moves) > _MOST_NAMED else ""
    words = _WORDS[first.reason][first.usd > 0]
    if first.reason is Reason.MODEL and first.model is None:
        words = "a higher price" if first.usd > 0 else "a lower price"
    return [Span(f"{words} in {', '.join(named)}{more}")]


def _detail(move: Move) -> str:
    if move.model and move.previous_model:
        return f"{one_line(move.previous_model, 60)} to {one_line(move.model, 60)}"
    if move.before is None or move.after is None:
        return ""
    if move.reason is Reason.CACHE:
        return f"{move.before:.0%} to {move.after:.0%} read from it"
    unit = "" if move.reason is Reason.CALLS else " tokens a call"
    return f"{units.count(int(move.before))} to {units.count(int(move.after))}{unit}"
