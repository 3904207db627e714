"""Gathers what a post-mortem quotes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import islice, pairwise

from inspector.export.markdown.report import FailedTool, PostMortem
from inspector.model.conversation import Conversation
from inspector.model.detail import Detail, shown_blocks
from inspector.model.events import Kind
from inspector.model.role import Role
from inspector.model.step import Step
from inspector.model.tool import ToolState
from inspector.queries.changes import changes_of
from inspector.reading.inspection import Inspection
from inspector.reading.once import details_of
from inspector.reading.transcript import whole_transcript
from inspector.rules.choice import children_by_parent
from inspector.rules.context import starts_turn
from inspector.rules.step_totals import totals_of
from inspector.rules.timeline import timeline_of
from inspector.rules.waste import waste_in
from inspector.system.clock import never

_READ_APART = 3
_TURNS_TRIED = 20
"""A turn can begin without a prompt, as after a child's result. This many are read in search of one."""


def gather(
    inspection: Inspection,
    chosen: Sequence[Conversation],
    tree: Sequence[Conversation],
    details: Mapping[str, Mapping[int, Detail]] | None = None,
) -> list[PostMortem]:
    """Return the post-mortem of each chosen conversation, whose children are in `tree`."""
    children = children_by_parent(tree)
    details = crowded_details(inspection, chosen) if details is None else details
    return [_gather_one(inspection, each, children[each.key], details.get(each.key, {})) for each in chosen]


def crowded_details(inspection: Inspection, chosen: Sequence[Conversation]) -> dict[str, dict[int, Detail]]:
    """Read once each file that holds many conversations, since each one's newest step is read to the file's end."""
    crowds = (own for own in inspection.by_feed(chosen).values() if len(own) > _READ_APART)
    return details_of(inspection, [each for own in crowds for each in own])


def _gather_one(
    inspection: Inspection, conversation: Conversation, children: Sequence[Conversation], details: Mapping[int, Detail]
) -> PostMortem:
    """`details` holds any steps that were read in full already, by number."""
    steps, prices = conversation.steps, inspection.prices
    report = PostMortem(
        conversation,
        timeline_of(conversation, children, inspection.clock.now()),
        *changes_of(inspection, (conversation,)),
        waste_in((list(totals_of(steps)),), prices),
        prices,
    )
    if not steps:
        log = conversation.facts.stderr
        return report._replace(logs=(("its log", log[1]),) if log else ())

    @cache
    def detail_of(seq: int) -> Detail:
        return details.get(seq) or inspection.open_step(conversation, seq, bounded=True).read(never)

    if spoke := next((step for step in reversed(steps) if step.tail.text), None):
        said = "\n\n".join(block.text for block in shown_blocks(spoke, detail_of(spoke.seq)) if block.kind is Kind.TEXT)
        report = report._replace(last_words=(spoke.seq, said))
    first_prompt, latest_prompt = _prompts(inspection, conversation, details)
    return report._replace(
        logs=detail_of(steps[-1].seq).logs,
        first_prompt=first_prompt,
        latest_prompt=latest_prompt,
        failed_tool=_last_failed_tool(steps, detail_of),
    )


def with_transcript(inspection: Inspection, report: PostMortem) -> PostMortem:
    return report._replace(transcript=whole_transcript(inspection.owner(report.conversation).feed, report.conversation))


def _prompts(
    inspection: Inspection, conversation: Conversation, details: Mapping[int, Detail]
) -> tuple[tuple[int, str] | None, tuple[int, str] | None]:
    """Return the first prompt and the latest, each with its step. They are equal if there is only one."""

    @cache
    def prompts_of(seq: int) -> list[tuple[int, str]]:
        if seq in details:
            news = details[seq].inputs
        else:
            reader = inspection.open_step(conversation, seq, bounded=True)
            reader.read(never)
            news = reader.request().news
        return [(seq, entry.text) for entry in news if entry.role is Role.PROMPT and entry.text]

    steps = conversation.steps
    starts = [steps[0].seq, *(step.seq for before, step in pairwise(steps) if starts_turn(step, before))]
    first = next((found[0] for found in map(prompts_of, starts[:_TURNS_TRIED]) if found), None)
    latest = next((found[-1] for found in map(prompts_of, islice(reversed(starts), _TURNS_TRIED)) if found), None)
    return first, latest


def _last_failed_tool(steps: Sequence[Step], detail_of: Callable[[int], Detail]) -> FailedTool | None:
    for step in reversed(steps):
        for tool in reversed(step.tail.tools):
            if tool.state is ToolState.FAILED:
                result = dict(detail_of(step.seq).results).get(tool.id)
                return FailedTool(step.seq, tool, result.all_output if result else "")
    return None
