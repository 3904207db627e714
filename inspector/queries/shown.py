"""Makes the public forms of a post-mortem and of one step in full."""

from dataclasses import replace

from inspector.model.cost import Prices
from inspector.model.detail import Detail, Entry, Result, shown_blocks
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.present.step_table import public_step
from inspector.queries.changes import public_change
from inspector.queries.errors import as_recorded
from inspector.queries.post_mortem import FailedTool, PostMortem
from inspector.queries.steps import intervals_of, public_conversation
from inspector.schema import post_mortem as shown
from inspector.schema.amounts import Tokens
from inspector.schema.codec import fields_of
from inspector.schema.steps import ToolCall


def shown_conversation(report: PostMortem) -> shown.ShownConversation:
    row, facts = report.conversation.row, report.conversation.facts
    return shown.ShownConversation(
        **fields_of(public_conversation(report.conversation, report.prices, {})),
        timeline=tuple(intervals_of(row, report.timeline)),
        changes=tuple(public_change(row, each) for each in report.changes),
        errors=tuple(each.with_own_keys() for each in report.errors),
        last_words=report.last_words,
        logs=dict(report.logs),
        folder=facts.folder or None,
        version=facts.version or None,
        first_prompt=report.first_prompt,
        latest_prompt=report.latest_prompt,
        last_failed_tool=report.failed_tool and _failed_tool(report.failed_tool),
        transcript=None if report.transcript is None else tuple(map(_entry, report.transcript)),
    )


def shown_step(
    step: Step, detail: Detail, problem: str | None, settings: dict[str, str], prices: Prices
) -> shown.ShownStep:
    """`problem` and `settings` are those of its request."""
    public, results = public_step(step, prices, detail), dict(detail.results)
    history = (
        shown.ShownAttempt(
            attempt=each.number,
            framing=each.framing,
            tokens=Tokens(*each.tokens),
            errors=tuple(map(as_recorded, each.errors)),
        )
        for each in step.tail.history
    )
    said = (block for block in shown_blocks(step, detail) if block.kind in (Kind.TEXT, Kind.THINKING))
    return shown.ShownStep(
        **fields_of(replace(public, tools=tuple(_tool(each, results.get(each.id)) for each in public.tools))),
        history=tuple(history),
        blocks=tuple(shown.ShownBlock(block.kind.name.lower(), block.text) for block in said),
        request=shown.ShownRequest(settings, problem),
        logs=dict(detail.logs),
    )


def _tool(tool: ToolCall, result: Result | None) -> shown.ShownTool:
    """Here the standard error stands apart from the output."""
    return shown.ShownTool(**fields_of(replace(tool, output=result and result.output)), stderr=result and result.stderr)


def _failed_tool(failed: FailedTool) -> shown.LastFailedTool:
    seq, tool, output = failed
    return shown.LastFailedTool(step=seq, id=tool.id, name=tool.name, exit_code=tool.exit_code, output=output)


def _entry(entry: Entry) -> shown.TranscriptEntry:
    edits = (
        shown.TranscriptEdit(path=edit.path, action=edit.action, diff=edit.diff, moved_to=edit.moved_to or None)
        for edit in entry.edits
    )
    return shown.TranscriptEntry(
        step=entry.step,
        role=entry.role.name.lower(),
        title=entry.title,
        text=entry.text,
        tool_id=entry.tool_id or None,
        edits=tuple(edits),
        undone=entry.undone,
    )
