"""Finds the files that a conversation's tools wrote. Only the steps that have a writing tool are read."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from inspector.kit.edits import with_edits
from inspector.model.detail import Detail
from inspector.model.edit import Change, Edit, EditState, NetChange, whole_path
from inspector.model.step import Step
from inspector.model.tool import NOT_STARTED, Tool, ToolState
from inspector.queries.counting.shares import own_steps, shares_of
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.pattern import Pattern
from inspector.queries.search import may_match
from inspector.reading.details import StepId, read_details
from inspector.reading.tracked import Tracked
from inspector.schema import findings
from inspector.schema.amounts import time_of
from inspector.schema.row import Row

_STATES = {
    **dict.fromkeys((ToolState.OK, ToolState.RETURNED), EditState.OK),
    **dict.fromkeys((ToolState.FAILED, ToolState.DECLINED), EditState.FAILED),
    **dict.fromkeys((ToolState.NOT_RUN, ToolState.QUEUED, ToolState.HELD), EditState.NOT_RUN),
    ToolState.UNANSWERED: EditState.NEVER_RETURNED,
    ToolState.RUNNING: EditState.RUNNING,
}


class Changes(NamedTuple):
    changes: Sequence[Change] = ()
    shell_commands: int = 0


def changes_of(history: History, conversations: Sequence[Opened]) -> Changes:
    """Take the steps that the filter wants. An edit that several files record comes once."""
    shares = shares_of(history.read(), history.filter)
    conversations = [each._replace(steps=own_steps(each.steps, shares[each.key])) for each in conversations]
    found: dict[tuple[str, int], list[Change]] = {}
    for tracked, own in history.by_feed(conversations).items():
        wanted = [(each, step) for each in own for step in writing_steps(each)]
        found |= {(key, seq): changes for key, seq, changes in filter(None, read_changes(tracked, wanted))}
    changes = [
        change for each in conversations for step in each.steps for change in found.get((each.key, step.seq), ())
    ]
    return Changes(changes, shell_commands_in(conversations))


def touching(history: History, path: str) -> tuple[list[Opened], Changes]:
    """Find the edits of a file, or of those in a folder. A relative path may also be the end of theirs."""
    whole, end = os.path.abspath(path), f"/{os.path.normpath(path)}/"
    name, runs = Pattern(os.path.basename(whole) or "/", ignore_case=True), history.read()
    is_a_folder = os.path.isdir(path)  # A record need not name that.
    feeds = history.by_feed(runs).items()
    opened = history.open(run for each, own in feeds if is_a_folder or may_match(each.feed, name) for run in own)

    def is_meant(change: Change) -> bool:
        files = (f"{change.file}/", f"{whole_path(change.folder, change.edit.moved_to or change.edit.path)}/")
        return any(each.startswith(f"{whole.rstrip('/')}/") or each.endswith(end) for each in files)

    return opened, Changes(list(filter(is_meant, changes_of(history, opened).changes)))


def shell_tools(step: Step) -> Iterator[Tool]:
    return (tool for tool in step.tail.tools if tool.is_shell and not tool.writes and tool.state not in NOT_STARTED)


def writing_steps(conversation: Opened) -> list[Step]:
    return [step for step in conversation.steps if any(tool.writes for tool in step.tail.tools)]


def read_changes(
    tracked: Tracked, steps: Iterable[tuple[Opened, Step]]
) -> Iterator[tuple[str, int, list[Change]] | None]:
    """Yield each step's changes after its conversation's key and its number, and None at each chance to pause."""
    wanted: dict[StepId, tuple[Opened, Step]] = {(each.row.id, step.seq): (each, step) for each, step in steps}
    for found in read_details(tracked, dict.fromkeys(wanted, False)):
        if found is None:
            yield None
        else:
            conversation, step = wanted[found[0]]
            yield conversation.key, step.seq, changes_in(conversation, step, found[1])


def shell_commands_in(conversations: Iterable[Opened]) -> int:
    return sum(1 for each in conversations for step in each.steps for _ in shell_tools(step))


def changes_in(conversation: Opened, step: Step, detail: Detail) -> list[Change]:
    results, folder = dict(with_edits(step, detail).results), conversation.facts.folder or conversation.row.project
    inside = f"{folder.rstrip('/')}/"
    return [
        Change(
            conversation.key,
            step.seq,
            tool.ended_at or tool.started_at or step.ended_at or step.started_at,
            replace(edit, path=edit.path.removeprefix(inside), moved_to=edit.moved_to.removeprefix(inside)),
            _state_of(edit, results[tool.id].state or tool.state),
            folder,
            step.undone,
        )
        for tool in step.tail.tools
        if tool.writes
        for edit in results[tool.id].edits
    ]


def _state_of(edit: Edit, tool: ToolState) -> EditState:
    if edit.applied:
        return EditState.OK
    return EditState.FAILED if _STATES[tool] is EditState.OK else _STATES[tool]


def public_change(conversation: Row, change: Change) -> findings.Change:
    edit = change.edit
    return findings.Change(
        conversation=conversation.id,
        project=conversation.project,
        at=time_of(change.at or conversation.last_active),
        step=change.seq,
        path=edit.path,
        state=change.state.value,
        action=edit.action.value,
        added=edit.added,
        removed=edit.removed,
        diff=edit.diff,
        moved_to=edit.moved_to or None,
        folder=change.folder,
        undone=change.undone,
    )


def public_file(rows: Mapping[str, Row], file: NetChange) -> findings.ChangedFile:
    edit, steps = file.edit, dict.fromkeys((rows[each.key].id, each.seq) for each in file.changes)
    return findings.ChangedFile(
        path=edit.path,
        folder=file.changes[0].folder,
        action=edit.action.value,
        added=edit.added,
        removed=edit.removed,
        diff=edit.diff,
        moved_to=edit.moved_to or None,
        steps=tuple(findings.StepOf(*each) for each in steps),
        problem=file.problem and file.problem[1],
    )
