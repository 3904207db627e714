"""Reads the result of one of Copilot CLI's tools."""

from inspector.plugin import Action, Edit, ToolEnded, ToolState
from inspector.plugin.advanced import ACTIONS, compared, hunks_in, lines_of, written
from inspector.plugin.fields import Json, hunks_of, integer, obj, objects, text

_CONTEXT = 3


def tool_result(data: Json) -> ToolEnded:
    """A result owes no call, since Copilot records each call before making it."""
    result, error = obj(data.get("result")), obj(data.get("error"))
    exit_code = integer(obj(data.get("shellExecution")).get("exitCode"))
    if error.get("code") in ("denied", "rejected"):
        state = ToolState.DECLINED
    elif data.get("success") is False or exit_code:
        state = ToolState.FAILED
    else:
        state = ToolState.OK
    output = text(result.get("content")) or text(error.get("message"))
    edits = _edits(objects(data.get("fileEdits")), text(result.get("detailedContent")))
    return ToolEnded(text(data.get("toolCallId")), output, state, exit_code, owes_call=False, edits=edits)


def _edits(edited: list[Json], diff: str) -> tuple[Edit, ...]:
    """Viewing a file gives a diff too, so only `edited` proves an edit. A patch of several files is in the input."""
    if len(edited) != 1:
        return ()
    action = ACTIONS.get(text(edited[0].get("kind")), Action.EDITED)
    return (Edit(text(edited[0].get("path")), action, None if action is Action.CREATED else _mended(diff)),)


def _mended(recorded: str) -> str | None:
    """Copilot splits a file at its line breaks, so one that ends in a line break seems to have an empty last line."""
    diff = hunks_of(recorded) or ""
    hunks = hunks_in(diff)
    if not hunks or hunks[-1].start is None:
        return diff or None
    *earlier, last = hunks
    lines = last.lines[:-1] if last.lines[-1:] == [(" ", "\n")] else last.lines
    if any(sign != " " for sign, _ in last.lines[-_CONTEXT:]):  # It reaches the end of the file.
        lines = compared(*(lines_of("".join(side)[:-1]) for side in (last.old, last.new)))
    gained = sum(len(each.new) - len(each.old) for each in earlier)
    start = diff.rfind("\n@@") + 1
    return diff[:start] + "\n".join(written(lines, last.start, (last.start or 0) + gained))
