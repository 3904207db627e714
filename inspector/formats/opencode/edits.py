"""The edits that a tool's result records."""

import re

from inspector.plugin import Action, Edit
from inspector.plugin.advanced import ACTIONS, Contents, hunks_in
from inspector.plugin.fields import Json, hunks_of, obj, objects, text

_TRIMMED = "opencode may have cut the indentation off its recorded diff"


def edits_in(metadata: Json, output: str, given: Json) -> tuple[Edit, ...]:
    if metadata.get("exists") is False or output.startswith("Created file successfully"):
        return (Edit("", Action.CREATED),)
    only = [{**obj(metadata.get("filediff")), "patch": metadata["diff"]}] if "diff" in metadata else []
    return tuple(_edit(each, given, is_trimmed="diff" in metadata) for each in objects(metadata.get("files")) or only)


def _edit(recorded: Json, given: Json, *, is_trimmed: bool) -> Edit:
    """Version 1 takes from a diff the indentation that all of its lines share."""
    diff = hunks_of(recorded.get("patch") or recorded.get("diff"))
    before, after = (each if type(each) is str else None for each in map(recorded.get, ("before", "after")))
    indent = _lost_indent(diff, text(given.get("oldString"))) if diff and is_trimmed else ""
    if diff and indent:
        diff = re.sub(r"(?m)^[ +-](?=.)", lambda sign: sign[0] + indent, diff)
    return Edit(
        text(recorded.get("file") or recorded.get("filePath")),
        ACTIONS.get(text(recorded.get("status") or recorded.get("type")), Action.EDITED),
        diff,
        text(recorded.get("movePath")),
        contents=Contents(before, after, doubt=_TRIMMED if indent is None else ""),
    )


def _lost_indent(diff: str, replaced: str) -> str | None:
    """Tell it from a line of the replaced text that is whole. None means that there is none."""
    hunks = hunks_in(diff)
    if hunks[0].start == 0:
        return ""
    shown = {line.strip(): line for hunk in hunks for line in hunk.old}
    for line in replaced.split("\n")[1:]:
        if line.strip() and line.strip() in shown:
            return line.rstrip().removesuffix(shown[line.strip()].rstrip())
    return None
