"""The `changes` command."""

from argparse import Namespace
from itertools import groupby
from operator import attrgetter

from inspector.cli.output import Output
from inspector.present.changes_text import changes_total, file_lines, patch_lines
from inspector.present.spans import Span, Tone, joined
from inspector.present.text import one_line
from inspector.queries.changes import changes_of, public_change
from inspector.queries.history import History


def run(history: History, options: Namespace, out: Output) -> int:
    tree = history.open()
    changes, shell_commands = changes_of(history, tree)
    by_key = {each.key: each.row for each in tree}
    if options.json:
        published = [public_change(by_key[change.key], change) for change in changes]
        out.document({"changes": published, "shell_commands": shell_commands})
        return 0
    comment = [Span("# ", Tone.DIM)] if options.patch else []
    for key, own in groupby(changes, attrgetter("key")):
        if len(tree) > 1:
            title = [Span(one_line(by_key[key].full_name), Tone.ACCENT)]
            out.lines(([*comment, *joined((title, [Span(one_line(by_key[key].project), Tone.DIM)]))],))
        if options.patch:
            # A diff's trailing spaces are part of it, so these lines are not tidied.
            out.write("".join(f"{out.paint(line)}\n" for change in own for line in patch_lines(change)))
        else:
            out.lines((*(line for _, line in file_lines(list(own))), []))
    out.paragraph(changes_total(changes, shell_commands), comment)
    return 0
