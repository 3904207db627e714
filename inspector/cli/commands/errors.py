"""The `errors` command."""

from argparse import Namespace
from collections.abc import Callable, Sequence

from inspector.cli.output import Output
from inspector.present import units
from inspector.present.error_table import error_cells, error_columns, tool_cells, tool_columns
from inspector.present.spans import Line, Span, Tone
from inspector.present.table import Column, Table
from inspector.queries.errors import error_report
from inspector.queries.history import History
from inspector.schema.codec import fields_of
from inspector.schema.findings import Errors

_Rows = Sequence[Sequence[Line]]


def run(history: History, options: Namespace, out: Output) -> int:
    print_errors(error_report(history.read(), history.filter, with_tools=options.tools), options, out)
    return 0


def print_errors(found: Errors, options: Namespace, out: Output) -> None:
    if options.json:
        out.document(fields_of(found) | {"errors": [each.with_own_keys() for each in found.errors]})
        return
    now = out.clock.now()
    _print_table([error_cells(each, now) for each in found.errors], error_columns, out)
    _print_table([tool_cells(each, now) for each in found.tools or ()], tool_columns, out, follows=bool(found.errors))
    if found.failed_tools:
        calls = "" if found.errors else "No model call has an error. "
        more = "" if found.tools else ". --tools lists them"
        out.paragraph([Span(f"{calls}{units.plural(found.failed_tools, 'tool call')} failed{more}.", Tone.DIM)])
    elif not found.errors:
        out.paragraph([Span("No errors are recorded.", Tone.DIM)])


def _print_table(
    rows: _Rows, columns: Callable[[_Rows], Sequence[Column]], out: Output, *, follows: bool = False
) -> None:
    if rows:
        table = Table(columns(rows), out.room)
        out.lines((*([[]] if follows else ()), table.heading(), *map(table.row, rows)))
