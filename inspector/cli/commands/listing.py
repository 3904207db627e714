"""The `list` command."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

from inspector.cli.output import Output
from inspector.model.judged.standing import Standing
from inspector.present import labels
from inspector.present.conversation_table import ConversationTable
from inspector.present.spans import Span, Tone, joined
from inspector.present.standing import headcount, roll_up_of_now
from inspector.queries.filter import Filter
from inspector.queries.history import History
from inspector.queries.order import in_order
from inspector.schema.listing import Listing
from inspector.schema.row import Row

_S = TypeVar("_S", bound=Standing)


def run(history: History, options: Namespace, out: Output) -> int:
    chosen = history.read()
    keys, unfiltered = {each.key for each in chosen}, Filter(history.filter.keys).select(history.everything)
    filtered_out = sum(each.key not in keys and not each.is_finished_housekeeping for each in unfiltered)
    print_list(chosen, history.row, filtered_out, options, out)
    if not options.json:
        out.warn_after_output(labels.skipped_records(dict(each.facts.skipped) for each in chosen if each.facts.skipped))
    return 0


def print_list(
    chosen: Sequence[_S], row_of: Callable[[_S], Row], filtered_out: int, options: Namespace, out: Output
) -> None:
    """Only the rows that are printed are put into words."""
    sort = options.sort or "urgency"
    if options.json:
        if options.sort or options.limit or options.attention:
            chosen = list(chain.from_iterable(in_order(chosen, row_of, sort)))[: options.limit]
        out.document(Listing(conversations=tuple(map(row_of, chosen)), filtered_out=filtered_out))
        return
    listed = [each for each in chosen if options.all or not each.is_finished_housekeeping]
    families = in_order(listed, row_of, sort)[: options.limit]
    shown = [pair for family in families for pair in zip(family, labels.branches(family), strict=True)][: options.limit]
    if shown:
        table, now = ConversationTable([row_of(each) for each, _ in shown], out.room), out.clock.now()
        out.lines((table.heading(), *(table.row(row_of(each), branch, now) for each, branch in shown), []))
    if by_cause := joined(roll_up_of_now(listed)):
        out.paragraph(by_cause)
    left_out = (
        (len(listed) - len(shown), "past the limit"),
        (filtered_out, "filtered out"),
        (len(chosen) - len(listed), "finished housekeeping, shown by --all"),
    )
    notes = ([Span(f"{count:,} {why}", Tone.DIM)] for count, why in left_out if count)
    out.paragraph(joined((*headcount(listed, of_now=True), *notes)))
