"""A whole conversation as Markdown."""

from collections.abc import Iterable, Iterator

from inspector.export.markdown.syntax import code, fenced, heading
from inspector.model.detail import Entry
from inspector.model.edit import Edit
from inspector.model.tool import Tool
from inspector.model.vocabulary import Role
from inspector.present.changes_text import diff_lines, line_counts, outcome_of
from inspector.present.spans import plain

_LABELS = {
    Role.PROMPT: "Prompt",
    Role.TEXT: "Output",
    Role.THINKING: "Thinking",
    Role.TOOL_CALL: "Tool",
    Role.TOOL_RESULT: "Result",
    Role.CHILD_RESULT: "Child",
    Role.UNDELIVERED: "Undelivered",
    Role.GAP: "Gap",
    Role.NOTE: "Note",
}


def transcript_blocks(entries: Iterable[Entry]) -> Iterator[str]:
    yield "## Transcript"
    for entry in entries:
        title = f": {entry.title}" if entry.title else ""
        step = "" if entry.step is None else f" (step {entry.step}{', undone' if entry.undone else ''})"
        yield heading(3, f"{_LABELS[entry.role]}{title}{step}")
        yield from edit_blocks(entry.edits)
        if entry.text and not (entry.role is Role.TOOL_CALL and is_told_by_diffs(entry)):
            yield fenced(entry.text, "json" if entry.role is Role.TOOL_CALL and entry.text[0] == "{" else "text")


def is_told_by_diffs(call: Entry) -> bool:
    """A shell command that applies a patch may do more, and an edit without its lines tells too little."""
    return bool(call.edits) and all(edit.diff for edit in call.edits) and not Tool("", call.title).is_shell


def edit_blocks(edits: Iterable[Edit]) -> Iterator[str]:
    for edit in edits:
        moved = f", moved to {code(edit.moved_to)}" if edit.moved_to and edit.applied else ""
        yield f"File {code(edit.path)} {plain(line_counts([edit]))} {outcome_of(edit)}{moved}"
        yield fenced("\n".join(line.text for line in diff_lines(edit)), "diff")
