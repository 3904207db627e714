"""Reads messages in the shape of Google's GenAI API, and the tool results of Gemini CLI and of its forks."""

import re
from collections.abc import Iterator
from typing import Any

from inspector.kit.edits import hunks_of
from inspector.model.edit import Action, Contents, Edit
from inspector.model.events import Content, Kind, ToolEnded
from inspector.model.tool import ToolState
from inspector.system.json_values import Json, dump, integer, items, obj, text

CANCELLED = "[Operation Cancelled]"
"""The result of a tool that the user stopped or refused starts with this."""
_REFUSED = re.compile(
    r'Tool execution (?:for "[^"]*" )?(?:denied by policy|requires user confirmation)'
    r"|[\w ]{1,20} requires permission to use "
    r"|\[Operation Cancelled\] (?:Reason: )?User (?:denied|did not allow)"
)
_EXIT_CODE = re.compile(r"^Exit Code: (-?[0-9]{1,9})$", re.MULTILINE)
_WRITERS = ("edit", "replace", "write_file")
_SHELL = "run_shell_command"


def parts_of(content: Any) -> list[Json]:
    """Return the parts of some content, which may be a string, one part, or a list of either."""
    listed = items(content) or [content]
    return [{"text": part} if type(part) is str else part for part in listed if type(part) in (str, dict)]


def text_of(parts: list[Json]) -> str:
    """Return what the parts say, without thoughts. An attachment shows as its type."""
    said = []
    for part in parts:
        if attachment := obj(part.get("inlineData") or part.get("fileData")):
            said.append(f"[{text(attachment.get('mimeType')) or 'attachment'}]")
        elif not part.get("thought"):
            said.append(text(part.get("text")))
    return "\n".join(filter(None, said))


def contents_of(parts: list[Json]) -> Iterator[Content]:
    """Yield the model's thoughts and text."""
    for part in parts:
        if said := text(part.get("text")):
            yield Content(Kind.THINKING if part.get("thought") else Kind.TEXT, said)


def responses_in(parts: list[Json]) -> list[Json]:
    return [response for part in parts if (response := obj(part.get("functionResponse")))]


def tool_state(output: str, *, failed: bool) -> ToolState:
    if not (failed or output.startswith("Failed to edit")):
        return ToolState.OK
    return ToolState.DECLINED if _REFUSED.match(output) else ToolState.FAILED


def tool_result(tool_id: str, response: Json, status: object, display: Any) -> ToolEnded:
    """Read a `functionResponse`, with the status that the harness gave it and what the harness showed its user."""
    body = obj(response.get("response"))
    said = body.get("error") or body.get("output", body or text(display))
    output = said if type(said) is str else dump(said)
    exit_code = integer(obj(display).get("exitCode"))
    # The line comes after the command's own output, which may hold one like it.
    if exit_code is None and response.get("name") == _SHELL and (codes := _EXIT_CODE.findall(output[-400:])):
        exit_code = int(codes[-1])
    failed = status in ("error", "cancelled") or bool(body.get("error") or exit_code)
    # Some versions give an edit that changed nothing the status `success`.
    failed = failed or (response.get("name") in _WRITERS and text(display).startswith("Error:"))
    edits = () if failed else _edits_in(obj(display))
    return ToolEnded(tool_id, output, tool_state(output, failed=failed), exit_code, edits=edits)


def _edits_in(display: Json) -> tuple[Edit, ...]:
    diff = hunks_of(display.get("fileDiff"))
    if diff is None or display.get("fileDiffTruncated"):  # A long diff is replaced by a made-up one.
        return ()
    is_new = display.get("isNewFile", diff.startswith("@@ -0,0 ")) is True
    path = text(display.get("filePath") or display.get("fileName"))
    whole = (display.get(key) for key in ("originalContent", "newContent"))
    before, after = (each if type(each) is str and not display.get("truncatedForSession") else None for each in whole)
    return (Edit(path, Action.CREATED if is_new else Action.EDITED, diff, contents=Contents(before, after)),)
