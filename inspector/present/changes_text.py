"""Edits as lines, for the screen, `changes` and `show`."""

from collections.abc import Iterator, Sequence

from inspector.model.edit import Change, Edit, EditState, NetChange
from inspector.present import units
from inspector.present.spans import Line, Span, Tone, fit, width_of
from inspector.present.text import one_line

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
_MOST_STEPS_NAMED = 8
DIFF_TONES = {"+": Tone.GOOD, "-": Tone.BAD, "@": Tone.ACCENT}


def diff_lines(edit: Edit) -> Iterator[Span]:
    """Yield each line of the diff with its tone. The text is not yet sanitised."""
    if edit.diff is None:
        yield Span("(its lines are not recorded)", Tone.DIM)
    for line in edit.diff.split("\n") if edit.diff else ():
        yield Span(line.removesuffix("\r"), DIFF_TONES.get(line[:1], Tone.PLAIN))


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


def file_lines(files: Sequence[NetChange], changes: Sequence[Change]) -> Iterator[tuple[Change, list[Span]]]:
    """Yield a line for each file that was written and each edit that was not applied, each with its first change."""
    counts = [net_counts(each) for each in files]
    counts_width = max(map(width_of, counts), default=0)
    for file, own in zip(files, counts, strict=True):
        yield file.changes[0], file_heading(file, fit(own, counts_width))
    yield from ((change, change_heading(change)) for change in changes if change.state is not EditState.OK)


def net_counts(file: NetChange) -> list[Span]:
    """Where the net change cannot be told, the edits' own counts are added up."""
    return line_counts([each.edit for each in file.changes] if file.diff is None else [file.edit])


def file_heading(file: NetChange, counts: Line) -> list[Span]:
    edit, undone = file.edit, [each for each in file.changes if each.undone]
    moved = f", moved to {one_line(edit.moved_to)}" if edit.moved_to else ""
    about = f"  {edit.action}{moved} · {_steps(file.changes)}"
    if undone:
        about += f" · {'' if len(undone) == len(file.changes) else _steps(undone) + ' '}{_UNDONE}"
    glyph = Span("↶", Tone.DIM) if len(undone) == len(file.changes) else STATES[EditState.OK]
    return [glyph, Span(" "), *counts, Span(f"  {one_line(edit.path)}"), Span(about, Tone.DIM)]


def _steps(changes: Sequence[Change]) -> str:
    numbers = [str(seq) for _, seq in dict.fromkeys((each.key, each.seq) for each in changes)]
    if len(numbers) > _MOST_STEPS_NAMED:
        return f"{len(numbers):,} steps from {numbers[0]} to {numbers[-1]}"
    return f"{'step' if len(numbers) == 1 else 'steps'} {', '.join(numbers)}"


def changes_total(changes: Sequence[Change], shell_commands: int) -> list[Span]:
    applied = [each for each in changes if each.state is EditState.OK]
    edits = [each.edit for each in applied]
    files_written = units.plural(len({each.file for each in applied}), "file")
    line = [Span(f"{files_written} changed, "), *line_counts(edits)] if edits else [Span("No tool wrote a file")]
    if len(edits) > len({each.file for each in applied}):
        line.append(Span(f" in {len(edits):,} edits"))
    unknown = f". {units.plural(shell_commands, 'shell command')} ran, and what a command changes is not recorded."
    return [*line, Span(unknown if shell_commands else ".", Tone.DIM)]
