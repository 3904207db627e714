"""A summary as lines, for the screen and the command alike."""

from collections.abc import Iterator, Sequence

from inspector.model.vocabulary import STOP_REASON_KEYS, Framing, StopReason
from inspector.present import labels, units
from inspector.present.cost_text import cost_in_words, limit_in_words, money, waste_in_words
from inspector.present.spans import Line, Span, Tone, joined, width
from inspector.present.table import Column, Table
from inspector.present.text import one_line
from inspector.schema.totals import TimeSpent, Totals

_COMMONEST = 5
_USUAL_REASONS = {
    StopReason.END_TURN: "end_turn",
    StopReason.MAX_TOKENS: "max_tokens",
    StopReason.REFUSAL: "refusal",
    StopReason.PAUSE_TURN: "pause",
}
_RARER_REASONS = (StopReason.TOOL_USE, StopReason.STOP_SEQUENCE, StopReason.SILENT, None)


def summary_lines(summary: Totals, now: float) -> Iterator[tuple[str, Line]]:
    """Yield each line with its label."""
    verdicts = [
        [Span(f"{glyph.text} {summary.verdicts[verdict]:,} {verdict}", glyph.tone)]
        for verdict, glyph in labels.VERDICTS.items()
        if summary.verdicts.get(verdict)
    ]
    yield "Conversations", joined(([Span(f"{summary.conversations:,}", Tone.STRONG)], *verdicts))
    framings = [
        [Span(f"{glyph.text} {summary.framing[framing]:,} {labels.words(framing)}", glyph.tone)]
        for framing, glyph in labels.FRAMINGS.items()
        if summary.framing.get(framing)
    ]
    copies = [Span(f"{summary.copied_steps:,} more are forks' copies", Tone.DIM)] if summary.copied_steps else []
    yield "Steps", joined(([Span(f"{summary.steps:,}", Tone.STRONG)], *framings, copies))
    hidden = [] if summary.attempts_exact else [Span("at least: some formats hide retries", Tone.DIM)]
    retries = [Span(f"{summary.retries:,} {'retry' if summary.retries == 1 else 'retries'}")]
    yield "Attempts", joined(([Span(f"{summary.attempts:,}", Tone.STRONG)], retries, hidden))
    tokens, share = summary.tokens, summary.cached_share
    cached = "" if share is None else f" ({share:.0%} read from cache)"
    yield "Tokens", [Span(f"{units.count(tokens.prompt)} prompt{cached}, {units.count(tokens.output)} output")]
    yield "Cost", [Span(cost_in_words(summary.cost))]
    for at, wasted in enumerate(waste_in_words(summary.waste)):
        yield "" if at else "Wasted", [Span(wasted, Tone.WARN)]
    for at, limit in enumerate(summary.limits):
        yield "" if at else "Plans", [Span(f"{one_line(limit.source)}: {limit_in_words(limit, now)}")]
    yield "Time", [Span(time_text(summary.seconds) or "not recorded")]
    for at, each in enumerate(summary.errors[:_COMMONEST]):
        yield "" if at else "Errors", [Span(f"{each.count:,} × ", Tone.BAD), Span(one_line(each.error, 160))]
    if len(summary.errors) > _COMMONEST:
        yield "", [Span(f"… and {units.plural(len(summary.errors) - _COMMONEST, 'other kind')}", Tone.DIM)]
    if skipped := labels.skipped_records((summary.skipped_kinds,)):
        yield "Records", [Span(skipped, Tone.WARN)]


def outcomes_line(summary: Totals) -> Line:
    counts = {reason: summary.stopReasons.get(key, 0) for key, reason in STOP_REASON_KEYS.items()}
    parts = [f"{counts[reason]:,} {word}" for reason, word in _USUAL_REASONS.items()]
    parts += [f"{counts[reason]:,} {reason or 'none'}" for reason in _RARER_REASONS if counts[reason]]
    return [Span(f"Turn outcomes: {', '.join(parts)}")]


def time_text(time: TimeSpent) -> str:
    parts = zip((time.model, time.retries or None, time.tools), ("model", "waiting to retry", "tools"), strict=True)
    return ", ".join(f"{units.duration(seconds)} {name}" for seconds, name in parts if seconds is not None)


def group_lines(grouping: str, groups: Sequence[Totals], room: int | None) -> Iterator[Line]:
    names = [
        labels.path_end(label, 60) if grouping == "project" else one_line(label, 60)
        for label in (group.label or "" for group in groups)
    ]
    numbers = ("Steps", 0), ("Failed", 2), ("Killed", 3), ("Retries", 4), ("Prompt", 0), ("Cached", 6), ("Output", 5)
    columns = [
        Column(grouping.capitalize(), max(map(width, (grouping, *names))), least=22),
        *(Column(title, 7, right=True, spare=spare) for title, spare in numbers),
        Column("Time", 7, right=True, spare=1),
        Column("Cost", 9, right=True),
    ]
    table = Table(columns, room or 200, snug=True)
    yield table.heading()
    for name, summary in zip(names, groups, strict=True):
        counts = (summary.steps, summary.framing.get(Framing.FAILED, 0), summary.framing.get(Framing.KILLED, 0))
        share = summary.cached_share
        cells = (
            name,
            *(f"{count:,}" for count in (*counts, summary.retries)),
            units.count(summary.tokens.prompt),
            units.UNKNOWN if share is None else f"{share:.0%}",
            units.count(summary.tokens.output),
            units.duration(summary.seconds.total),
            money(summary.cost),
        )
        yield table.row([[Span(cell)] for cell in cells])
