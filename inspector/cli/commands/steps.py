"""The commands that read once, print and exit."""

from argparse import Namespace
from collections.abc import Iterator

from inspector.cli import documents, tables
from inspector.cli.documents import print_document
from inspector.cli.output import Output
from inspector.kit.feed import Depth
from inspector.reading.inspection import Inspection
from inspector.reading.once import details_of, read_once, whole
from inspector.rules.errors import find_errors
from inspector.system.json_values import Json


def steps(inspection: Inspection, options: Namespace, out: Output) -> int:
    tree = read_once(inspection, Depth.WHOLE, out.progress, send=None if options.content else whole)
    details, now = details_of(inspection, tree if options.content else ()), inspection.clock.now()
    listed = (
        documents.conversation(each, inspection.prices, now, with_steps=True, details=details[each.key])
        for each in tree
    )
    if options.csv or options.jsonl:
        print_rows(out, (row for each in listed for row in documents.flat_steps(each, options.content)), options)
    elif options.json:
        print_document(out, {"conversations": list(listed)})
    else:
        tables.print_steps(out, tree, now, inspection.prices)
    return 0


def print_rows(out: Output, rows: Iterator[Json], options: Namespace) -> None:
    if options.csv:
        from inspector.cli.steps_csv import print_csv

        print_csv(out, rows)
    else:
        for row in rows:
            out.write(documents.encode(row) + "\n")


def errors(inspection: Inspection, options: Namespace, out: Output) -> int:
    findings = list(find_errors(read_once(inspection, Depth.WHOLE, out.progress, send=whole), options.period))
    if options.json:
        print_document(out, {"errors": [documents.finding(each) for each in findings]})
    else:
        tables.print_errors(out, findings)
    return 0
