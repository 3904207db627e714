"""The `changes` command."""

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping, Sequence

from inspector.cli.output import Output, is_in_ci
from inspector.cli.output_file import write_whole
from inspector.export.patch import Patch, patch_of
from inspector.model.edit import Change
from inspector.model.vocabulary import EXIT_USAGE
from inspector.present import labels, units
from inspector.present.changes_text import changes_total, file_lines
from inspector.present.log_guard import LogGuard
from inspector.present.spans import Line, Span, Tone, joined
from inspector.present.text import one_line, safe
from inspector.queries.changes import Changes, changes_of, public_change, public_file, touching
from inspector.queries.counting.shares import shares_of
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.shell_commands import commands_in
from inspector.rules.patching.net_changes import net_changes
from inspector.schema.findings import Command
from inspector.schema.row import Row


def run(history: History, options: Namespace, out: Output) -> int:
    if options.file is None:
        found = changes_of(history, tree := history.open())
    else:
        tree, found = touching(history, options.file)
    rows = {each.key: each.row for each in tree}
    if options.patch and not options.json:
        return _give_patch(patch_of(found.changes, _root_of(tree, found.changes)), rows, history, options, out)
    shares = shares_of(history.read(), history.filter) if options.commands else {}
    commands = {each.key: list(commands_in(history, each, shares[each.key])) for each in tree if options.commands}
    if options.json:
        document = {
            "changes": [public_change(rows[change.key], change) for change in found.changes],
            "files": [public_file(rows, each) for each in net_changes(found.changes)],
            "shell_commands": found.shell_commands,
            "commands": [each for own in commands.values() for each in own] if options.commands else None,
        }
        out.document(document)
    elif options.file is not None and not found.changes:
        out.paragraph([Span(f"No tool wrote {one_line(options.file)}. What a shell command changes is not recorded.")])
    else:
        _print_runs(rows, found, commands, out, with_titles=len(tree) > 1 or options.file is not None)
    return 0


def _print_runs(
    rows: Mapping[str, Row],
    found: Changes,
    commands: Mapping[str, Sequence[Command]],
    out: Output,
    *,
    with_titles: bool,
) -> None:
    by_run: dict[str, list[Change]] = defaultdict(list)
    for change in found.changes:
        by_run[change.key].append(change)
    for key, row in rows.items():
        lines = [
            *(line for _, line in file_lines(net_changes(by_run[key]), by_run[key])),
            *map(_command_line, commands.get(key, ())),
        ]
        if lines and with_titles:
            at = units.short_time(
                max((each.at or 0.0 for each in by_run[key]), default=0.0) or row.last_active, out.clock.now()
            )
            about = ([Span(one_line(each), Tone.DIM)] for each in (row.project, at, row.short_id))
            out.lines((joined(([Span(labels.full_name(row), Tone.ACCENT)], *about)),))
        out.lines((*lines, []) if lines else ())
    out.paragraph(changes_total(*found))


def _command_line(each: Command) -> Line:
    outcome = labels.words(each.state) if each.exit_code is None else f"exit {each.exit_code}"
    about = Span(f"  {outcome} · step {each.step}", Tone.BAD if each.state == "failed" else Tone.DIM)
    return [Span("$ ", Tone.DIM), Span(one_line(each.command, 2000)), about]


def _root_of(tree: Sequence[Opened], changes: Sequence[Change]) -> str:
    """Return the working folder of the first run that edited. Some captures record none, and then it is ours."""
    by_key = {each.key: each for each in tree}
    run = by_key[changes[0].key] if changes else None
    while run and run.row.parent_key in by_key:
        run = by_key[run.row.parent_key]
    if run and not run.facts.folder and changes[0].edit.path.startswith("/"):
        return os.getcwd()
    return (run.facts.folder or changes[0].folder) if run else ""


def _give_patch(patch: Patch, rows: Mapping[str, Row], history: History, options: Namespace, out: Output) -> int:
    is_exact = True
    if options.output not in (None, "-"):
        write_whole(options.output, patch.text.encode(), history.inspection)
    elif out.is_terminal or (is_in_ci() and not out.is_file):
        is_exact = _print_made_safe(patch, out) or out.is_terminal
    elif options.color == "always":
        out.lines([line] for line in patch.lines)
    else:
        out.write_exactly(patch.text.encode())
    for change, why in patch.problems:
        whose = f" of {labels.full_name(rows[change.key])}" if len(rows) > 1 else ""
        out.warn_after_output(f"{change.edit.path}: the edit in step {change.seq}{whose} cannot be expressed: {why}.")
    return 0 if is_exact and not patch.problems else EXIT_USAGE


def _print_made_safe(patch: Patch, out: Output) -> bool:
    """Return whether it is still exact."""
    exact = patch.text
    lines = out.without_secrets(exact).split("\n")[:-1]
    tones = [line.tone for line in patch.lines] if len(lines) == len(patch.lines) else [Tone.PLAIN] * len(lines)
    out.write("".join(f"{out.paint([Span(*each)])}\n" for each in zip(lines, tones, strict=True)))
    if LogGuard()("".join(f"{safe(line)}\n" for line in lines)) == exact:
        return True
    out.warn_after_output("the patch was changed to make it safe to show, so it is not exact. Write it with -o FILE.")
    return False
