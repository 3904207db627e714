"""What a tool's result says: its output, why it failed, and what it edited."""

import re

from inspector.formats.claude.records import Block, Record
from inspector.plugin import Action, Edit, ToolEnded, ToolState
from inspector.plugin.advanced import Contents, files
from inspector.plugin.fields import Json, count, flatten, items, obj, objects, parse, text

_EXIT_CODE = re.compile(r"Exit code ([0-9]{1,3})\b")
_NOT_GRANTED = re.compile(
    r"Claude requested permissions to .{1,500} granted it yet|Permission to use .{1,500} has been denied"
)
_REJECTED = "The user doesn't want to proceed"
_PREVIEW = re.compile(r"<persisted-output>\n.{0,200}? saved to: (?:.*[/\\])?(.+)")


def output_of(record: Record, result: Block, stored_outputs: str) -> str:
    """A long output is only previewed. The rest is in the session's own folder, wherever the record says that is."""
    output = flatten(parse(bytes(result.content)))
    preview = _PREVIEW.match(output) if record.wants_text else None
    if preview is None:
        return output
    stored = files.stored_text(f"{stored_outputs}/{preview[1].strip()}") if stored_outputs else ""
    whole = record.whole()
    printed = text(obj(whole.get("toolUseResult")).get("stdout"))
    return stored or (printed if len(printed) > len(output) else output)


def edits_in(record: Json) -> tuple[Edit, ...]:
    result = obj(record.get("toolUseResult"))
    return (_edit_in(result),) if "structuredPatch" in result else ()


def _edit_in(result: Json) -> Edit:
    """A new file's patch is empty."""
    if result.get("type") == "create":
        return Edit(text(result.get("filePath")), Action.CREATED)
    lines: list[str] = []
    for hunk in objects(result["structuredPatch"]):
        numbers = (count(hunk.get(name)) or 0 for name in ("oldStart", "oldLines", "newStart", "newLines"))
        lines += ("@@ -{},{} +{},{} @@".format(*numbers), *map(text, items(hunk.get("lines"))))
    diff = "\n".join(lines) or ("" if result.get("type") else None)
    return Edit(text(result.get("filePath")), Action.EDITED, diff, contents=_contents_in(result, diff or ""))


def _contents_in(result: Json, diff: str) -> Contents:
    """The recorded diff is for display, and has spaces in place of leading tabs."""
    before, old, new = result.get("originalFile"), text(result.get("oldString")), text(result.get("newString"))
    if type(before) is not str:
        has_lost_tabs = "\t" in old + new + text(result.get("content")) and "\t" not in diff
        return Contents(doubt="its recorded diff has spaces in place of tabs" if has_lost_tabs else "")
    if not old or old not in before:
        return Contents(before)
    if not new and not old.endswith("\n") and f"{old}\n" in before:  # What is deleted takes its line break along.
        old += "\n"
    return Contents(before, before.replace(old, new, -1 if result.get("replaceAll") is True else 1))


def failed_result(record: Json, tool_id: str, output: str) -> ToolEnded:
    declined = record.get("toolDenialKind") or output.startswith(_REJECTED)
    notes = objects(record.get("tool_result_meta"))
    declined = declined or any(note.get("non_execution_kind") for note in notes) or _NOT_GRANTED.match(output)
    stopped = any(note.get("call_ended") for note in notes)
    exited = _EXIT_CODE.match(output)
    state = ToolState.DECLINED if declined and not stopped else ToolState.FAILED
    return ToolEnded(tool_id, output, state, int(exited[1]) if exited else None)
