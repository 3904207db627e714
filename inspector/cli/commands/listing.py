"""The `list` command."""

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from itertools import chain

from inspector.cli import documents
from inspector.cli.output import Output
from inspector.cli.tables import warn_of_skipped_records
from inspector.kit.feed import Depth
from inspector.model.conversation import Conversation
from inspector.present import labels
from inspector.present.conversation_table import ConversationTable, in_order
from inspector.present.spans import Span, Tone, joined
from inspector.present.standing import headcount, roll_up
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once, whole

_PIPE_WIDTH = 360


def run(inspection: Inspection, options: Namespace, out: Output) -> int:
    tree, now = read_once(inspection, Depth.WHOLE, out.progress, send=whole), inspection.clock.now()
    short_ids = inspection.short_ids()
    if options.json:
        rows = [
            documents.conversation(each, inspection.prices, now, with_steps=False)
            | {"short_id": short_ids[each.facts.id]}
            for each in for_json(tree, options)
        ]
        documents.print_document(out, {"conversations": rows})
    else:
        print_list(out, tree, options, short_ids)
    return 0


def for_json(tree: Sequence[Conversation], options: Namespace) -> list[Conversation]:
    chosen = [each for each in tree if _passes(each, options)]
    if options.sort or options.limit:
        return list(chain.from_iterable(in_order(chosen, options.sort or "urgency")))[: options.limit]
    return chosen


def print_list(out: Output, tree: Sequence[Conversation], options: Namespace, short_ids: Mapping[str, str]) -> None:
    listed = [each for each in tree if options.all or not each.is_finished_housekeeping]
    chosen = [each for each in listed if _passes(each, options)]
    families = in_order(chosen, options.sort or "urgency")
    rows = [pair for family in families for pair in zip(family, labels.branches(family), strict=True)][: options.limit]
    if rows:
        table = ConversationTable([each for each, _ in rows], short_ids, out.width or _PIPE_WIDTH)
        out.lines((table.heading(), *(table.row(each, branch, out.clock.now()) for each, branch in rows), []))
    if by_cause := joined(roll_up(chosen)):
        out.paragraph(by_cause)
    left_out = (
        (len(chosen) - len(rows), "past the limit"),
        (len(listed) - len(chosen), "filtered out"),
        (len(tree) - len(listed), "finished housekeeping, shown by --all"),
    )
    notes = ([Span(f"{count:,} {why}", Tone.DIM)] for count, why in left_out if count)
    out.paragraph(joined((*headcount(chosen), *notes)))
    warn_of_skipped_records(out, tree)


def _passes(conversation: Conversation, options: Namespace) -> bool:
    project, cause = conversation.facts.project, conversation.judgement and conversation.judgement.cause
    is_in_project = not options.project or options.project.casefold() in project.casefold()
    if (
        options.project
        and os.path.isdir(options.project)
        and ("/" in options.project or options.project.startswith("."))
    ):
        is_in_project = f"{project}/".startswith(os.path.join(os.path.realpath(options.project), ""))
    return (
        is_in_project
        and (conversation.needs_attention or not options.attention)
        and (not options.verdict or conversation.verdict in options.verdict)
        and (not options.cause or cause in options.cause)
    )
