"""The `steps` command."""

from argparse import Namespace
from collections.abc import Iterable, Mapping

from inspector.cli.csv_output import STEP_COLUMNS, print_csv
from inspector.cli.output import Output
from inspector.present import labels
from inspector.present.cost_text import money
from inspector.present.spans import Line, Span, Tone, joined
from inspector.present.step_table import step_cells, step_columns
from inspector.present.table import Table
from inspector.present.text import one_line
from inspector.queries.history import History
from inspector.queries.steps import conversations_of
from inspector.schema.steps import Conversation, StepsDocument, flat_steps


def run(history: History, options: Namespace, out: Output) -> int:
    print_steps(conversations_of(history, history.open(), with_content=options.content), options, out)
    return 0


def print_steps(conversations: Iterable[Conversation], options: Namespace, out: Output) -> None:
    rows = (row for each in conversations for row in flat_steps(each, with_content=options.content))
    if options.csv:
        print_csv(out, rows, STEP_COLUMNS)
    elif options.jsonl:
        for row in rows:
            out.json_line(row)
    elif options.json:
        out.document(StepsDocument(conversations=tuple(conversations)))
    else:
        skipped: list[Mapping[str, int]] = []
        for each in conversations:
            out.lines(([],) if skipped else ())
            _print_table(each, out)
            skipped.append(each.skipped_records)
        if not skipped:
            out.paragraph(_dim("No conversations."))
        out.warn_after_output(labels.skipped_records(skipped))


def _dim(text: str) -> Line:
    return [Span(text, Tone.DIM)]


def _print_table(conversation: Conversation, out: Output) -> None:
    name = [Span(labels.full_name(conversation), Tone.STRONG)]
    state = _dim(labels.words(conversation.state) + ("" if conversation.state_certain else "?"))
    cost = [] if conversation.cost.usd is None else [Span(money(conversation.cost))]
    whose = _dim(labels.project_name(conversation.project)), _dim(one_line(conversation.id))
    out.paragraph(joined((name, labels.verdict_label(conversation), state, cost, *whose)))
    if conversation.state_doubt:
        out.paragraph(_dim(f"Not certain, because {one_line(conversation.state_doubt)}."))
    for warning in conversation.warnings:
        out.paragraph([Span(f"! {one_line(warning.message, 1000)}", Tone.WARN)])
    if steps := conversation.steps:
        table, now = Table(step_columns(steps[-1]), out.room), out.clock.now()
        out.lines((table.heading(), *(table.row(step_cells(step, now, conversation)) for step in steps)))
    else:
        out.paragraph(_dim(one_line(conversation.message)))
