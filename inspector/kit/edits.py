"""Works out a tool call's edits from what its result recorded, or else from the arguments that harnesses share."""

import re
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from itertools import chain, islice

from msgspec.structs import replace

from inspector.model.detail import Detail, Result, inputs_asked
from inspector.model.edit import Action, Edit
from inspector.model.step import Step
from inspector.model.tool import ToolState
from inspector.system.json_values import obj, objects, parse, text

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
_CONTENT_KEYS = ("content", "file_text", "new_source")
_OLD_AND_NEW = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old_str", "new_str"),
)
_PATCH_START = "*** Begin Patch"
_PATCH_IN_A_SCRIPT = re.compile(r'"\*\*\* Begin Patch\\n(?:[^"\\]++|\\.)*+"')
_PATCH_SECTION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.*)\n?(?:\*\*\* Move to: (.*)\n?)?", re.MULTILINE)
ACTIONS = {
    **dict.fromkeys(("add", "added", "create"), Action.CREATED),
    **dict.fromkeys(("delete", "deleted"), Action.DELETED),
}
_OPEN = (ToolState.UNANSWERED, ToolState.RUNNING, ToolState.QUEUED, ToolState.HELD)
_MOST_COMPARISONS = 1_000_000


def hunks_of(patch: object) -> str | None:
    """Return a unified diff without its headers, or None if it is none."""
    start = re.search("^@@", text(patch), re.MULTILINE)
    return text(patch)[start.start() :].removesuffix("\n") if start else None


def whole_file(path: str, action: Action, content: str) -> Edit:
    lines = _lines(content)
    sign, header = ("-", "-1,{} +0,0") if action is Action.DELETED else ("+", "-0,0 +1,{}")
    return Edit(path, action, f"\n{sign}".join((f"@@ {header.format(len(lines))} @@", *lines)) if lines else "")


def with_edits(step: Step, detail: Detail) -> Detail:
    """Give each result of a step's writing tools its edits."""
    writing = {tool.id: tool for tool in step.tail.tools if tool.writes}
    if not writing:
        return detail
    asked = inputs_asked(detail.blocks)
    results = dict(detail.results)
    for own, tool in writing.items():
        result = results.get(own, Result())
        edits = _merged(result.edits, intended_edits(result.input or asked.get(own, "")))
        results[own] = result._replace(edits=with_outcome(edits, result.state or tool.state))
    return detail._replace(results=tuple(results.items()))


def with_outcome(edits: Iterable[Edit], state: ToolState) -> tuple[Edit, ...]:
    """Say of each edit whether it was applied, if its tool has come to an end."""
    applied = None if state in _OPEN else state in (ToolState.OK, ToolState.RETURNED)
    return tuple(replace(edit, applied=applied) if edit.applied is None else edit for edit in edits)


def _merged(recorded: tuple[Edit, ...], intended: tuple[Edit, ...]) -> tuple[Edit, ...]:
    if len(recorded) != 1 or len(intended) != 1:
        return recorded or intended
    (own,), (meant,) = recorded, intended
    return (replace(own, path=meant.path or own.path, diff=meant.diff if own.diff is None else own.diff),)


def intended_edits(given: str) -> tuple[Edit, ...]:
    """Return the edits that a writing tool's input asks for."""
    arguments = obj(parse(given.encode()))
    if not arguments and (literals := _PATCH_IN_A_SCRIPT.findall(given)):
        return tuple(edit for each in literals for edit in _patch_edits(text(parse(each.encode()))))
    values = chain.from_iterable(value if type(value) is list else (value,) for value in arguments.values())
    if patch := next((value for value in (values if arguments else (given,)) if _PATCH_START in text(value)), None):
        return tuple(_patch_edits(patch))
    if changes := objects(arguments.get("changes")):
        return tuple(
            Edit(text(each.get("path")), ACTIONS.get(text(each.get("kind")), Action.EDITED)) for each in changes
        )
    path = next((arguments[key] for key in _PATH_KEYS if type(arguments.get(key)) is str), None)
    if path is None:  # Input that was cut off may still name its file.
        named = re.search(rf'"(?:{"|".join(_PATH_KEYS)})"\s*:\s*"([^"\\]+)"', given[:2000])
        return (Edit(named[1]),) if named and not arguments else ()
    if content := [arguments[key] for key in _CONTENT_KEYS if type(arguments.get(key)) is str]:
        return (whole_file(path, Action.WRITTEN, content[0]),)
    replacements = objects(arguments.get("edits")) or [arguments]
    pairs = [
        (text(each[old]), text(each.get(new))) for each in replacements for old, new in _OLD_AND_NEW if old in each
    ]
    return (Edit(path, diff="\n".join(_compared(*pair) for pair in pairs) if pairs else None),)


def _patch_edits(patch: str) -> Iterator[Edit]:
    _, *fields = _PATCH_SECTION.split(patch.partition("\n*** End Patch")[0].replace("\r\n", "\n"))
    for kind, path, moved_to, body in zip(*[iter(fields)] * 4, strict=True):
        lines = [line for line in _lines(body) if not line.startswith("***")]
        if kind == "Add":
            yield whole_file(path.strip(), Action.CREATED, "".join(f"{line[1:]}\n" for line in lines))
        elif kind == "Delete":
            yield Edit(path.strip(), Action.DELETED)
        else:
            hunks = "\n".join(lines if not lines or lines[0].startswith("@@") else ("@@", *lines))
            yield Edit(path.strip(), Action.EDITED, hunks, (moved_to or "").strip())


def _compared(old: str, new: str) -> str:
    """Return one hunk, which has no line numbers because the place in the file is not known."""
    before, after = _lines(old), _lines(new)
    if len(before) * len(after) > _MOST_COMPARISONS:
        return "\n".join(("@@", *(f"-{line}" for line in before), *(f"+{line}" for line in after)))
    return "\n".join(("@@", *islice(unified_diff(before, after, n=len(before), lineterm=""), 3, None)))


def _lines(content: str) -> list[str]:
    return content.removesuffix("\n").split("\n") if content else []
