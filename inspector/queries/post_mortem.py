"""Gathers what a post-mortem quotes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from inspector.model.cost import Prices
from inspector.model.detail import Detail, Entry, shown_blocks
from inspector.model.edit import Change, NetChange
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Role
from inspector.queries.changes import changes_in, shell_commands_in, writing_steps
from inspector.queries.counting.totals import totals_of
from inspector.queries.errors import errors_in
from inspector.queries.families import children_by_parent
from inspector.queries.filter import EVERYTHING
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.steps import Details
from inspector.reading.details import StepId, read_details
from inspector.rules.patching.net_changes import net_changes
from inspector.rules.timeline import Timeline, timeline_of
from inspector.rules.turns import starts_turn
from inspector.schema.findings import StepError
from inspector.schema.post_mortem import Quotation
from inspector.schema.totals import TimeSpent, Waste

_TURNS_TRIED = 10
"""A turn can begin without a prompt, as after a child's result. This many at each end are read in search of one."""


class FailedTool(NamedTuple):
    seq: int
    tool: Tool
    output: str


class PostMortem(NamedTuple):
    conversation: Opened
    timeline: Timeline
    changes: Sequence[Change]
    files: Sequence[NetChange]
    shell_commands: int
    errors: Sequence[StepError]
    waste: Waste
    seconds: TimeSpent
    prices: Prices
    last_words: Quotation | None
    logs: tuple[tuple[str, str], ...]
    first_prompt: Quotation | None
    latest_prompt: Quotation | None
    failed_tool: FailedTool | None
    transcript: Sequence[Entry] | None = None


def gather(history: History, chosen: Sequence[Opened]) -> list[PostMortem]:
    """Return the post-mortem of each chosen conversation. Each feed is read once."""
    runs, children, reports = (
        {each.key: each for each in history.everything},
        children_by_parent(history.everything),
        {},
    )
    for tracked, own in history.by_feed(chosen).items():
        details: dict[str, dict[int, Detail]] = {each.row.id: {} for each in own}
        for (whose, seq), detail in filter(None, read_details(tracked, dict(_quoted_steps(own)))):
            details[whose][seq] = detail
        for each in own:
            run, found = runs[each.key], details[each.row.id]
            prompts = list(_prompts(each.standing, found))
            edited = (changes_in(each, step, found.get(step.seq, Detail())) for step in writing_steps(each))
            changes, totals = list(chain.from_iterable(edited)), totals_of((run,), EVERYTHING, history.prices)
            reports[each.key] = PostMortem(
                each,
                timeline_of(each.steps, list(map(history.row, children[each.key])), history.now),
                changes,
                net_changes(changes),
                shell_commands_in((each,)),
                list(errors_in((run,))),
                totals.waste,
                totals.seconds,
                history.prices,
                last_words=_last_words(each.standing, found),
                logs=_logs(each, found),
                first_prompt=prompts[0] if prompts else None,
                latest_prompt=prompts[-1] if prompts else None,
                failed_tool=_failed_tool(each.standing, found),
            )
    return [reports[each.key] for each in chosen]


def _quoted_steps(conversations: Iterable[Opened]) -> Iterator[tuple[StepId, bool]]:
    """Yield the steps that must be read in full, each with whether its inputs are wanted. Those come last."""
    for each in conversations:
        steps = each.standing
        failed = _last_failure(steps)
        quoted = (*writing_steps(each), *each.steps[-1:], _last_speaking(steps), failed and failed[0])
        yield from (((each.row.id, step.seq), False) for step in quoted if step)
        yield from (((each.row.id, step.seq), True) for step in _outer_turn_starts(steps))


def _outer_turn_starts(steps: Sequence[Step]) -> list[Step]:
    starts = [*steps[:1], *(step for before, step in pairwise(steps) if starts_turn(step, before))]
    return starts[:_TURNS_TRIED] + starts[_TURNS_TRIED:][-_TURNS_TRIED:]


def _prompts(steps: Sequence[Step], details: Details) -> Iterator[Quotation]:
    for step in _outer_turn_starts(steps):
        inputs = details.get(step.seq, Detail()).inputs
        yield from (Quotation(step.seq, entry.text) for entry in inputs if entry.role is Role.PROMPT and entry.text)


def _last_speaking(steps: Sequence[Step]) -> Step | None:
    return next((step for step in reversed(steps) if step.tail.text), None)


def _last_words(steps: Sequence[Step], details: Details) -> Quotation | None:
    if (step := _last_speaking(steps)) is None:
        return None
    blocks = shown_blocks(step, details.get(step.seq, Detail()))
    return Quotation(step.seq, "\n\n".join(block.text for block in blocks if block.kind is Kind.TEXT))


def _logs(conversation: Opened, details: Details) -> tuple[tuple[str, str], ...]:
    if conversation.steps:
        return details.get(conversation.steps[-1].seq, Detail()).logs
    log = conversation.facts.last_turn.stderr
    return (("its log", log[1]),) if log else ()


def _last_failure(steps: Sequence[Step]) -> tuple[Step, Tool] | None:
    tools = ((step, tool) for step in reversed(steps) for tool in reversed(step.tail.tools))
    return next((each for each in tools if each[1].state is ToolState.FAILED), None)


def _failed_tool(steps: Sequence[Step], details: Details) -> FailedTool | None:
    if (failed := _last_failure(steps)) is None:
        return None
    step, tool = failed
    result = dict(details.get(step.seq, Detail()).results).get(tool.id)
    return FailedTool(step.seq, tool, result.all_output if result else "")
