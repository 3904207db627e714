"""Works out a tool call's edits from what its result recorded, or else from the arguments that harnesses share."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from inspector.model.detail import Detail, Result, inputs_asked
from inspector.model.edit import Action, Contents, Edit, Replacement
from inspector.model.hunks import compared, lines_of, written
from inspector.model.step import Step
from inspector.model.tool import ToolState
from inspector.system.json_values import Json, count, obj, objects, parse, text

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
_CONTENT_KEYS = ("content", "file_text", "new_source")
_OLD_AND_NEW = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old_str", "new_str"),
    ("old_text", "new_text"),
    ("before", "after"),
)
_PATCH_START = "*** Begin Patch"
_PATCH_IN_A_SCRIPT = re.compile(r'"\*\*\* Begin Patch\\n(?:[^"\\]++|\\.)*+"')
_PATCH_SECTION = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.*)\n?(?:\*\*\* Move to: (.*)\n?)?", re.MULTILINE)
ACTIONS = {
    **dict.fromkeys(("add", "added", "create"), Action.CREATED),
    **dict.fromkeys(("delete", "deleted"), Action.DELETED),
}
_OPEN = (ToolState.UNANSWERED, ToolState.RUNNING, ToolState.QUEUED, ToolState.HELD)
_CREATED = ("File created successfully", "Successfully created and wrote to new file", "Created ")


def hunks_of(patch: object) -> str | None:
    """Return a unified diff without its headers, or None if it is none."""
    start = re.search("^@@", text(patch), re.MULTILINE)
    return text(patch)[start.start() :].removesuffix("\n") if start else None


def whole_file(path: str, action: Action, content: str) -> Edit:
    is_deleted = action is Action.DELETED
    lines = [("-" if is_deleted else "+", line) for line in lines_of(content)]
    contents = Contents(before=content) if is_deleted else Contents(after=content)
    return Edit(path, action, "\n".join(written(lines, 0, 0)) if lines else "", contents=contents)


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
        if len(edits) == 1 and edits[0].action is Action.WRITTEN and result.output.startswith(_CREATED):
            edits = (replace(edits[0], action=Action.CREATED),)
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
    after = meant.contents.after if own.contents.after is None else own.contents.after
    contents = replace(own.contents, after=after, replacements=meant.contents.replacements)
    diff = meant.diff if own.diff is None else own.diff
    return (replace(own, path=meant.path or own.path, diff=diff, contents=contents),)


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
    if "new_text" in arguments and arguments.get("old_text") is None and arguments.get("insert_line") is None:
        return (whole_file(path, Action.WRITTEN, text(arguments["new_text"])),)
    replacements = tuple(
        Replacement(text(each[old]), text(each.get(new)), _is_for_all(each))
        for each in objects(arguments.get("edits")) or [arguments]
        for old, new in _OLD_AND_NEW
        if type(each.get(old)) is str
    )
    diff = "\n".join(_compared(each.old, each.new) for each in replacements) or None
    return (Edit(path, diff=diff, contents=Contents(replacements=replacements)),)


def _is_for_all(arguments: Json) -> bool:
    is_counted = (count(arguments.get("expected_replacements")) or 1) > 1
    return is_counted or any(arguments.get(key) is True for key in ("replace_all", "replaceAll", "allow_multiple"))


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
    return "\n".join(written(compared(*([f"{line}\n" for line in _lines(each)] for each in (old, new)))))


def _lines(content: str) -> list[str]:
    return content.removesuffix("\n").split("\n") if content else []
