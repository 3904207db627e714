"""Edits as lines, for the screen, `changes` and `show`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from inspector.model.edit import Action, Change, Edit, EditState
from inspector.present import labels, units
from inspector.present.spans import Line, Span, Tone, fit, width_of
from inspector.present.text import one_line, safe

STATES = {
    EditState.OK: Span("✓", Tone.GOOD),
    EditState.FAILED: Span("✗", Tone.BAD),
    EditState.NEVER_RETURNED: Span("■", Tone.BAD),
    EditState.NOT_RUN: Span("○", Tone.WARN),
    EditState.RUNNING: Span("●", Tone.LIVE),
}
_NOT_APPLIED = {
    EditState.FAILED: "failed, and changed nothing",
    EditState.NEVER_RETURNED: "was under way when the run died, and may be half done",
    EditState.NOT_RUN: "never ran",
    EditState.RUNNING: "is under way",
}
_UNDONE = "undone, and may have been restored"
_DIFF_TONES = {"+": Tone.GOOD, "-": Tone.BAD, "@": Tone.ACCENT}


def diff_lines(edit: Edit) -> Iterator[Span]:
    """Yield each line of the diff with its tone. The text is not yet sanitised."""
    if edit.diff is None:
        yield Span("(its lines are not recorded)", Tone.DIM)
    for line in edit.diff.split("\n") if edit.diff else ():
        yield Span(line.removesuffix("\r"), _DIFF_TONES.get(line[:1], Tone.PLAIN))


def line_counts(edits: Sequence[Edit]) -> list[Span]:
    def total(counts: list[int | None]) -> str:
        known = [each for each in counts if each is not None]
        return f"{sum(known):,}{'' if len(known) == len(counts) else '?'}" if known else "?"

    added, removed = total([each.added for each in edits]), total([each.removed for each in edits])
    return [Span(f"+{added}", Tone.GOOD), Span(" "), Span(f"-{removed}", Tone.BAD)]


def outcome_of(edit: Edit) -> str:
    return edit.action if edit.applied else "asked for" if edit.applied is None else "not applied"


def edit_heading(edit: Edit) -> list[Span]:
    moved = f", moved to {one_line(edit.moved_to)}" if edit.moved_to and edit.applied else ""
    return [
        Span(f"{one_line(edit.path)} ", Tone.STRONG),
        *line_counts([edit]),
        Span(f" {outcome_of(edit)}{moved}", Tone.BAD if edit.applied is False else Tone.DIM),
    ]


def change_heading(change: Change) -> list[Span]:
    glyph = STATES[change.state]
    step = Span(f" · step {change.seq}{f' · {_UNDONE}' if change.undone else ''}", Tone.DIM)
    if change.state is EditState.OK:
        return [glyph, Span(" "), *edit_heading(change.edit), step]
    said = Span(f": the edit {_NOT_APPLIED[change.state]}", glyph.tone)
    return [glyph, Span(f" {one_line(change.edit.path)}", Tone.STRONG), said, step]


def file_lines(changes: Sequence[Change]) -> Iterator[tuple[Change, list[Span]]]:
    """Yield a line for each file that was written and each edit that was not applied, each with its first change."""
    by_file: dict[tuple[str, bool, str], list[Change]] = defaultdict(list)
    for change in changes:
        if change.state is EditState.OK:
            by_file[change.folder, change.undone, change.edit.path].append(change)
    counts = {file: line_counts([each.edit for each in own]) for file, own in by_file.items()}
    counts_width = max(map(width_of, counts.values()), default=0)
    for file, own in by_file.items():
        first, last = own[0].edit, own[-1].edit
        action = last.action if last.action is Action.DELETED else first.action
        moved = f", moved to {one_line(last.moved_to)}" if last.moved_to else ""
        steps = f"step {own[0].seq}" if len(own) == 1 else f"{len(own):,} edits, the last in step {own[-1].seq}"
        about = Span(f"  {action}{moved} · {steps}{f' · {_UNDONE}' if own[0].undone else ''}", Tone.DIM)
        glyph = Span("↶", Tone.DIM) if own[0].undone else STATES[EditState.OK]
        yield own[0], [glyph, Span(" "), *fit(counts[file], counts_width), Span(f"  {one_line(first.path)}"), about]
    yield from ((change, change_heading(change)) for change in changes if change.state is not EditState.OK)


def changes_total(changes: Sequence[Change], shell_commands: int) -> list[Span]:
    applied = [each for each in changes if each.state is EditState.OK]
    edits = [each.edit for each in applied]
    files_written = units.plural(len({each.file for each in applied}), "file")
    line = [Span(f"{files_written} changed, "), *line_counts(edits)] if edits else [Span("No tool wrote a file")]
    unknown = f". {units.plural(shell_commands, 'shell command')} ran, and what a command changes is not recorded."
    return [*line, Span(unknown if shell_commands else ".", Tone.DIM)]


def patch_lines(change: Change) -> Iterator[Line]:
    """Yield one edit as a unified diff. An edit that was not applied is commented out."""
    edit = change.edit
    yield [Span("# ", Tone.DIM), *change_heading(change)]
    before = "/dev/null" if edit.action is Action.CREATED else f"a/{labels.command(edit.path)}"
    after = "/dev/null" if edit.action is Action.DELETED else f"b/{labels.command(edit.moved_to or edit.path)}"
    comment = [] if change.state is EditState.OK and edit.diff else [Span("# ", Tone.DIM)]
    for text, tone in (Span(f"--- {before}", Tone.STRONG), Span(f"+++ {after}", Tone.STRONG), *diff_lines(edit)):
        yield [*comment, Span(safe(text), tone)]
