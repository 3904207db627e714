"""How a tool call went, which a rollout says only in the words of its output."""

import re
from typing import Any

from msgspec.structs import replace

from inspector.plugin import Action, Edit, ToolAsked, ToolEnded, ToolKind, ToolState
from inspector.plugin.advanced import ACTIONS, whole_file
from inspector.plugin.fields import Json, flatten, hunks_of, integer, obj, parse, text

_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?[0-9]{1,9})$", re.MULTILINE)
_FAILED = (
    *("apply_patch verification failed", "Script failed", "failed to parse function arguments", "execution error:"),
    *("exec_command failed", "failed in sandbox", "unsupported call:"),
)
_SCRIPTS = ("exec", "wait")
_DECLINED = ("exec command rejected by user", "patch rejected", "rejected by user")


class Tools:
    """Pairs each call with its result, and with what events of their own say of it."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._exit_codes: dict[str, int | None] = {}
        self._edits: dict[str, tuple[Edit, ...]] = {}

    def ask(self, item: Json) -> ToolAsked:
        call_id, kind = text(item.get("call_id")), text(item.get("type"))
        name = self._names[call_id] = text(item.get("name")) or kind.removeprefix("local_").removesuffix("_call")
        given = item.get("arguments") or item.get("input") or item.get("action") or {}
        patches = name in _SCRIPTS and "*** Begin Patch" in text(given)
        return ToolAsked(call_id, name, given, kind=ToolKind.WRITER if patches else None)

    def exited(self, call_id: object, event: Json) -> None:
        self._exit_codes[text(call_id)] = integer(event.get("exit_code"))

    def patched(self, call_id: object, event: Json) -> None:
        applied = event.get("success") is not False and event.get("status") not in ("failed", "declined")
        self._edits[text(call_id)] = tuple(replace(edit, applied=applied) for edit in _edits_in(event))

    def end(self, call_id: str, output: Any) -> tuple[str, ToolEnded]:
        """Return the tool's name and its result. A patch that a script made has an id that no call has."""
        name, edits = self._names.pop(call_id, ""), self._edits.pop(call_id, ())
        for made in [each for each in self._edits if each not in self._names] if name in _SCRIPTS else ():
            edits += self._edits.pop(made)
        return name, replace(_result_of(call_id, output, self._exit_codes.pop(call_id, None)), edits=edits)


def _result_of(call_id: str, recorded: Any, exit_code: int | None) -> ToolEnded:
    """`exit_code` is what an event of its own has said, if there was one."""
    output = text(obj(recorded).get("content")) or flatten(recorded)
    if output.startswith("{") and '"metadata"' in output:
        wrapped = obj(parse(output.encode()))
        if (stated := integer(obj(wrapped.get("metadata")).get("exit_code"))) is not None:
            output, exit_code = text(wrapped.get("output")), stated
    elif exited := _EXIT_CODE.search(output[:300].partition("\nOutput:")[0]):
        exit_code = int(exited[1])
        # The header's chunk id and wall time differ in every call, and would hide a loop.
        output = output.partition("\nOutput:\n")[2] if "\nOutput:\n" in output[:300] else output
    if exit_code is None and output.startswith(_DECLINED):
        state = ToolState.DECLINED
    elif exit_code or (exit_code is None and output.startswith(_FAILED)) or "aborted by user" in output[-60:]:
        state = ToolState.FAILED
    elif exit_code == 0 or output.startswith("Script completed"):
        state = ToolState.OK
    else:
        state = ToolState.RETURNED
    return ToolEnded(call_id, output, state, exit_code)


def _edits_in(applied: Json) -> tuple[Edit, ...]:
    edits = []
    for path, change in obj(applied.get("changes")).items():
        action, fields = ACTIONS.get(text(obj(change).get("type")), Action.EDITED), obj(change)
        if action is Action.EDITED:
            edits.append(Edit(path, action, hunks_of(fields.get("unified_diff")) or "", text(fields.get("move_path"))))
        else:
            edits.append(
                whole_file(path, action, fields["content"])
                if type(fields.get("content")) is str
                else Edit(path, action)
            )
    return tuple(edits)
