"""A summary as lines, for the screen and the command alike."""

from collections.abc import Iterator

from inspector.model.vocabulary import STOP_REASON_KEYS, StopReason
from inspector.present import labels, units
from inspector.present.cost_text import cost_in_words, limit_in_words, split_in_words, waste_in_words
from inspector.present.spans import Line, Span, Tone, joined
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
    if split := split_in_words(summary.cost_split):
        yield "", [Span(split, Tone.DIM)]
    for short in summary.retention:
        yield "Retention", [Span(one_line(labels.on_host(short.message, short.host), 600), Tone.WARN)]
    if summary.graded:
        yield (
            "Reward",
            [Span(f"{units.reward(summary.reward)} on average, over {units.plural(summary.graded, 'trial')}")],
        )
    if summary.tool_calls:
        yield "Tools", [Span(f"{units.plural(summary.tool_calls, 'call')}, {summary.failed_tools:,} failed")]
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
