"""The `summary` command."""

from argparse import Namespace

from inspector.cli.output import Output
from inspector.present.spans import Span, Tone, width
from inspector.present.summary_text import group_lines, outcomes_line, summary_lines
from inspector.queries.history import History
from inspector.queries.totals import totals_of
from inspector.schema.totals import Totals


def run(history: History, options: Namespace, out: Output) -> int:
    print_summary(totals_of(history.read(), history.filter, history.prices, options.by), options, out)
    return 0


def print_summary(totals: Totals, options: Namespace, out: Output) -> None:
    if options.json:
        out.document(totals)
        return
    lines = list(summary_lines(totals, out.clock.now()))
    indent = max(width(label) for label, _ in lines) + 2
    for label, line in lines:
        out.paragraph(line, [Span(label.ljust(indent), Tone.DIM)])
    if totals.steps:
        out.lines(([], outcomes_line(totals)))
    if totals.by and totals.groups:
        out.lines(([], *group_lines(totals.by, totals.groups, out.width)))
