"""The `summary` command."""

from argparse import Namespace
from collections.abc import Iterator

from inspector.cli.csv_output import print_csv
from inspector.cli.output import Output
from inspector.present.history.group_table import block_lines, group_lines
from inspector.present.history.summary_text import outcomes_line, summary_lines
from inspector.present.history.trend_text import trend_lines
from inspector.present.spans import Span, Tone, width
from inspector.queries.counting.summary import summary_of
from inspector.queries.history import History
from inspector.rules.cost import add_costs
from inspector.schema.codec import fields_of
from inspector.schema.totals import Totals
from inspector.system.json_values import Json


def run(history: History, options: Namespace, out: Output) -> int:
    print_summary(summary_of(history, history.read(), history.filter, options.by, trend=options.trend), options, out)
    return 0


def print_summary(totals: Totals, options: Namespace, out: Output) -> None:
    if options.json:
        out.document(totals)
    elif options.csv:
        print_csv(out, _flat_rows(totals, {}), totals.by.split(",") if totals.by else ())
        out.warn_once(each.message for each in totals.retention)
    else:
        _print_text(totals, out)


def _print_text(totals: Totals, out: Output) -> None:
    now = out.clock.now()
    lines = list(summary_lines(totals, now))
    indent = max(width(label) for label, _ in lines) + 2
    for label, line in lines:
        out.paragraph(line, [Span(label.ljust(indent), Tone.DIM)])
    if totals.steps:
        out.lines(([], outcomes_line(totals)))
    if totals.groups:
        out.lines(([], *group_lines(totals, out.width)))
    for line in block_lines(totals, now):
        out.paragraph(line)
    out.lines([[]] if totals.trend else ())
    for lead, line in trend_lines(totals, now):
        out.paragraph(line, lead)


def _flat_rows(totals: Totals, names: Json) -> Iterator[Json]:
    """Yield a row for each innermost group, so that the rows add up."""
    if totals.by is None:
        yield names | _figures(totals)
    for group in totals.groups:
        yield from _flat_rows(group, names | {(totals.by or "").partition(",")[0]: group.label})


def _figures(totals: Totals) -> Json:
    counts = ("key", "conversations", "steps", "retries", "tool_calls", "failed_tools", "graded", "reward")
    return {
        **{name: getattr(totals, name) for name in counts},
        **{str(verdict): count for verdict, count in totals.verdicts.items()},
        **{f"{name}_tokens": count for name, count in fields_of(totals.tokens).items()},
        "seconds": totals.seconds.total,
        "cost_usd": totals.cost.usd,
        "unpriced_steps": totals.cost.unpriced_steps,
        **{f"{name}_usd": usd for name, usd in fields_of(totals.cost_split).items()},
        "waste_usd": add_costs(each.cost for each in totals.waste.parts).usd,
        **({"previous_cost_usd": totals.previous.cost.usd} if totals.previous else {}),
    }
