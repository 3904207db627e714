"""The `errors` command."""

import shlex
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from inspector.cli.output import Output
from inspector.present import labels, units
from inspector.present.history.error_table import (
    error_cells,
    error_columns,
    group_cells,
    group_columns,
    tool_cells,
    tool_columns,
)
from inspector.present.spans import Line, Span, Tone
from inspector.present.table import Column, Table
from inspector.queries.errors import error_report
from inspector.queries.history import History
from inspector.queries.recurring import error_groups
from inspector.schema.codec import fields_of
from inspector.schema.findings import ErrorGroup, Errors

_MOST_GROUPS = 10
_Rows = Sequence[Sequence[Line]]


def run(history: History, options: Namespace, out: Output) -> int:
    print_errors(error_report(history.read(), history.filter, with_tools=options.tools or options.group), options, out)
    return 0


def print_errors(found: Errors, options: Namespace, out: Output) -> None:
    if options.group:
        found = replace(
            found,
            groups=error_groups(found)[: options.limit if options.json else None],
            tools=found.tools if options.tools else None,
        )
    if options.json:
        out.document(fields_of(found) | {"errors": [each.with_own_keys() for each in found.errors]})
        return
    now = out.clock.now()
    if found.groups:
        _print_groups(found.groups, options.limit or _MOST_GROUPS, out)
        return
    _print_table([error_cells(each, now) for each in found.errors], error_columns, out)
    _print_table([tool_cells(each, now) for each in found.tools or ()], tool_columns, out, follows=bool(found.errors))
    if found.failed_tools:
        calls = "" if found.errors else "No model call has an error. "
        more = "" if found.tools else ". --tools lists them, and --group folds them"
        out.paragraph([Span(f"{calls}{units.plural(found.failed_tools, 'tool call')} failed{more}.", Tone.DIM)])
    elif not found.errors:
        out.paragraph([Span("No errors are recorded.", Tone.DIM)])


def _print_groups(groups: Sequence[ErrorGroup], most: int, out: Output) -> None:
    rows = [group_cells(each, out.clock.now()) for each in groups[:most]]
    table = Table(group_columns(rows), out.room)
    out.lines((table.heading(),))
    for group, row in zip(groups, rows, strict=False):
        example = group.example
        words = ("yog-inspect", "show", *([f"--on={example.host}"] if example.host else ()), example.path)
        step = () if example.step is None else ("--step", str(example.step))
        command = labels.command(shlex.join((*words, f"--conversation={example.conversation}", *step)))
        out.lines((table.row(row), [Span(f"       $ {command}", Tone.DIM)]))
    if len(groups) > most:
        out.paragraph([Span(f"… and {units.plural(len(groups) - most, 'rarer kind')}, past --limit.", Tone.DIM)])


def _print_table(
    rows: _Rows, columns: Callable[[_Rows], Sequence[Column]], out: Output, *, follows: bool = False
) -> None:
    if rows:
        table = Table(columns(rows), out.room)
        out.lines((*([[]] if follows else ()), table.heading(), *map(table.row, rows)))
