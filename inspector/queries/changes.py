"""Finds the files that a conversation's tools wrote. Only the steps that have a writing tool are read."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from inspector.kit.edits import with_edits
from inspector.kit.feed import Feed
from inspector.model.conversation import Conversation
from inspector.model.edit import Change, EditState
from inspector.model.step import Step
from inspector.model.tool import NOT_STARTED, ToolState
from inspector.reading.inspection import Inspection
from inspector.system.clock import never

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


def changes_of(inspection: Inspection, conversations: Sequence[Conversation]) -> Changes:
    found = (changes_in(inspection.owner(each).feed, each, step) for each in conversations for step in each.steps)
    return Changes(list(chain.from_iterable(found)), shell_commands_in(conversations))


def shell_commands_in(conversations: Iterable[Conversation]) -> int:
    tools = (tool for each in conversations for step in each.steps for tool in step.tail.tools)
    return sum(1 for tool in tools if tool.is_shell and not tool.writes and tool.state not in NOT_STARTED)


def changes_in(feed: Feed, conversation: Conversation, step: Step) -> list[Change]:
    writing = [tool for tool in step.tail.tools if tool.writes]
    if not writing:
        return []
    results = dict(with_edits(step, feed.open_step(conversation.facts.id, step.seq, True).read(never)).results)
    folder = f"{conversation.facts.project.rstrip('/')}/"
    return [
        Change(
            conversation.key,
            step.seq,
            replace(edit, path=edit.path.removeprefix(folder), moved_to=edit.moved_to.removeprefix(folder)),
            _STATES[results[tool.id].state or tool.state],
        )
        for tool in writing
        for edit in results[tool.id].edits
    ]
