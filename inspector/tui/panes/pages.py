"""The help, the summary and the comparison of two runs."""

from collections.abc import Iterator

from inspector.model.vocabulary import Framing, Verdict
from inspector.present import labels
from inspector.present.history.comparison_text import comparison_lines
from inspector.present.history.group_table import block_lines, group_lines
from inspector.present.history.summary_text import outcomes_line, summary_lines
from inspector.present.spans import Span, Tone
from inspector.schema.comparison import Comparison
from inspector.schema.totals import Totals
from inspector.tui.keys import KEYS
from inspector.tui.widgets.paragraphs import BLANK, Paragraph, labelled, sentence

_MOST_GROUPS = 300
_VERDICTS = {
    Verdict.RUNNING: "Its driver is there. Also shown as retrying, or as stalled if long silent.",
    Verdict.FINISHED: "It ended with an answer.",
    Verdict.FAILED: "Its last call ended in an error.",
    Verdict.KILLED: "Its driver went away, or was stopped, in the middle of the work.",
    Verdict.INCOMPLETE: "It ended on an output limit, a budget, a refusal, a pause, or no text.",
    Verdict.WAITING: "It needs an approval or an answer, or has mail that nobody answered.",
    Verdict.EMPTY: "It made no model call.",
}
_FRAMINGS = {
    Framing.IN_FLIGHT: "The call is being made now, or waiting to be retried.",
    Framing.COMPLETE: "The stream closed cleanly. Ending then says what ended the turn.",
    Framing.FAILED: "The last attempt ended in an error.",
    Framing.KILLED: "The stream never closed, and no driver is there.",
}
_SIGNS = {
    "◇ your turn": "It has ended its turn, and its process is waiting for you.",
    "!": "It finished, but with a warning.",
    "1 seen": "Attempts: this format hides retries, so there may have been more.",
    "~3h": "A time that only the file's modification time gives, which a copy loses.",
    "?": "Not certain. The sentence above the steps says why.",
    "–": "Unknown, which is not zero.",
    "~$0.10 ≥$0.10": "A cost estimated from list prices, and one that leaves out steps with no price.",
    "↓": "In the chart of the context: a compaction.",
    "[0,1]": "An error's path: the second child of the root's first child.",
    "✗2↓": "Two conversations below this one are in trouble.",
    "▪ ↻": "In the strip of steps: whole at once, and whole after a retry.",
}


def _term(term: Span, meaning: str) -> Paragraph:
    return Paragraph((Span(meaning),), Span(f"  {term.text:<14}", term.tone), hanging=True)


def help_page() -> Iterator[Paragraph]:
    for group, keys in KEYS.items():
        yield from (
            sentence(group, Tone.STRONG),
            *(_term(Span(key.shown, Tone.ACCENT), key.does) for key in keys),
            BLANK,
        )
    yield sentence("A conversation's verdict", Tone.STRONG)
    for verdict, glyph in labels.VERDICTS.items():
        yield _term(Span(f"{glyph.text} {verdict}", glyph.tone), _VERDICTS[verdict])
    yield from (BLANK, sentence("A step is one model call and its tools. Its framing", Tone.STRONG))
    for framing, glyph in labels.FRAMINGS.items():
        yield _term(Span(f"{glyph.text} {labels.words(framing)}", glyph.tone), _FRAMINGS[framing])
    yield from (
        BLANK,
        sentence("Signs", Tone.STRONG),
        *(_term(Span(sign), meaning) for sign, meaning in _SIGNS.items()),
    )
    yield from (
        BLANK,
        sentence("Copying needs a terminal that allows OSC 52. Hold Shift to select text with the mouse.", Tone.DIM),
    )


def summary_page(summary: Totals, cells: int, now: float) -> Iterator[Paragraph]:
    by, groups = summary.by or "", summary.groups
    yield from (labelled(label, line, 15) for label, line in summary_lines(summary, now))
    if groups:
        yield from (BLANK, Paragraph(tuple(outcomes_line(summary))), BLANK)
        yield from (Paragraph(tuple(line)) for line in group_lines(summary, cells, _MOST_GROUPS))
        yield from (Paragraph(tuple(line)) for line in block_lines(summary, now))
    if len(groups) > _MOST_GROUPS:
        yield sentence(f"… and {len(groups) - _MOST_GROUPS:,} more: run yog-inspect summary --by {by}", Tone.WARN)


def comparison_page(both: Comparison | None, cells: int) -> list[Paragraph]:
    if both is None:
        return [sentence("Reading…", Tone.DIM)]
    return [Paragraph(tuple(line)) for line in comparison_lines(both, cells)]
