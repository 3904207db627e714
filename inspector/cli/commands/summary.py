"""The `summary` command. It has its own module so that it starts without the imports of the other commands."""

from argparse import Namespace
from collections.abc import Sequence

from inspector.cli.output import Output
from inspector.kit.feed import Depth
from inspector.present.labels import skipped_records
from inspector.present.spans import Span, Tone, width
from inspector.present.summary_text import group_lines, outcomes_line, summary_lines
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once
from inspector.rules.step_totals import condense
from inspector.rules.summary import Group, Summary, summarise, summarise_by


def run(inspection: Inspection, options: Namespace, out: Output) -> int:
    tree = read_once(inspection, Depth.WHOLE, out.progress, send=condense)
    totals = summarise(tree, options.period, inspection.prices)
    groups = summarise_by(options.by, tree, options.period, inspection.prices) if options.by else []
    if options.json:
        from inspector.cli import documents

        skipped = sum(count for each in tree for _, count in each.facts.skipped)
        documents.print_document(out, documents.summary_with_groups(totals, skipped, options.by, groups))
    else:
        print_summary(out, totals, skipped_records(tree), options.by, groups)
    return 0


def print_summary(out: Output, totals: Summary, skipped: str | None, by: str, groups: Sequence[Group]) -> None:
    lines = list(summary_lines(totals, skipped, out.clock.now()))
    indent = max(width(label) for label, _ in lines) + 2
    for label, line in lines:
        out.paragraph(line, [Span(label.ljust(indent), Tone.DIM)])
    if totals.stop_reasons.total():
        out.lines(([], outcomes_line(totals)))
    if groups:
        out.lines(([], *group_lines(by, groups, out.width)))
