"""The `errors` command."""

from argparse import Namespace
from collections.abc import Sequence

from inspector.cli.output import Output
from inspector.present.error_table import error_cells, error_columns
from inspector.present.spans import Span, Tone
from inspector.present.table import Table
from inspector.queries.errors import errors_in
from inspector.queries.history import History
from inspector.schema.findings import StepError


def run(history: History, options: Namespace, out: Output) -> int:
    print_errors(list(errors_in(history.read(), history.filter)), options, out)
    return 0


def print_errors(errors: Sequence[StepError], options: Namespace, out: Output) -> None:
    if options.json:
        out.document({"errors": [each.with_own_keys() for each in errors]})
    elif errors:
        rows = [error_cells(each, out.clock.now()) for each in errors]
        table = Table(error_columns(rows), out.room)
        out.lines((table.heading(), *map(table.row, rows)))
    else:
        out.paragraph([Span("No errors are recorded.", Tone.DIM)])
