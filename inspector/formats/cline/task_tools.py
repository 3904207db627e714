"""The tools in a task's rows, and their results in the request that follows."""

import re

from inspector.plugin import Action, Edit, ToolAsked, ToolEnded, ToolKind, ToolState
from inspector.plugin.fields import Json, obj, text

_BLOCK = re.compile(r"^[-<]{3,} SEARCH>?\n(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE", re.DOTALL | re.MULTILINE)
_RESULT = re.compile(r"^\[\w+(?: for (.*?))?\] Result:\n+", re.MULTILINE | re.DOTALL)
_AFTER_RESULTS = re.compile(r"\n+(?:# task_progress|# TODO LIST|<environment_details>)")
_EXIT_CODE = re.compile(r"Command (?:failed with|executed successfully \()\s*exit code (-?[0-9]{1,9})")
_STATES = {"The tool execution failed": ToolState.FAILED, "The user denied": ToolState.DECLINED}


def asked_in(row: Json, kind: str, said: str, fields: Json) -> ToolAsked | None:
    """Rows have no ids, but each has a time of its own."""
    own = f"{kind}_{row.get('ts')}"
    if kind == "diff_error":
        return ToolAsked(own, "replace_in_file", {"path": said}, kind=ToolKind.WRITER)
    if row.get("partial"):
        return None
    if kind == "command":
        return ToolAsked(own, "execute_command", {"command": said.removesuffix("REQ_APP")}, kind=ToolKind.SHELL)
    if kind == "followup":
        return ToolAsked(own, "ask_user", fields or {"question": said})
    if kind == "tool" and fields.get("tool") in ("editedExistingFile", "newFileCreated"):
        return _edit(
            f"{fields['tool']}_{row.get('ts')}",
            text(fields.get("path")),
            text(fields.get("content") or fields.get("diff")),
        )
    if kind in ("tool", "use_mcp_server", "browser_action_launch"):
        given = {name: value for name, value in fields.items() if name not in ("tool", "content")}
        return ToolAsked(own, text(fields.get("tool") or fields.get("toolName")) or kind, given or said)
    return None


def _edit(own: str, path: str, content: str) -> ToolAsked:
    if blocks := _BLOCK.findall(content):
        edits = [{"old_string": old, "new_string": new} for old, new in blocks]
        return ToolAsked(own, "replace_in_file", {"path": path, "edits": edits}, kind=ToolKind.WRITER)
    return ToolAsked(own, "write_to_file", {"path": path, "content": content}, kind=ToolKind.WRITER)


def result_of(asked: ToolAsked, request: str, shown_output: str) -> ToolEnded:
    given = obj(asked.input)
    subject = text(given.get("command") or given.get("path") or given.get("question"))
    _, *pieces = _RESULT.split(_AFTER_RESULTS.split(request, 1)[0])
    results = list(zip(pieces[::2], pieces[1::2], strict=True))
    said = next((result for about, result in results if subject in (about or "")), results[0][1] if results else "")
    if code := _EXIT_CODE.match(said):
        output = said.partition("Output:\n")[2] or shown_output
        return ToolEnded(asked.id, output, ToolState.FAILED if int(code[1]) else ToolState.OK, int(code[1]))
    usual = ToolState.FAILED if asked.id.startswith("diff_error") else ToolState.OK if said else ToolState.RETURNED
    state = next((state for start, state in _STATES.items() if said.startswith(start)), usual)
    is_new = asked.id.startswith("newFileCreated")
    return ToolEnded(asked.id, said or shown_output, state, edits=(Edit(subject, Action.CREATED),) if is_new else ())
