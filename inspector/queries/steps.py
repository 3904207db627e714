"""Conversations with their steps, and their timelines, in the public types."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from inspector.kit.feed import every_step
from inspector.model.cost import Prices
from inspector.model.detail import Detail
from inspector.model.digest import Call
from inspector.model.judged.standing import Standing
from inspector.model.tokens import add_tokens
from inspector.model.tool import Tool
from inspector.present.step_table import public_step
from inspector.queries.counting.shares import Shares, shares_of
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.reading.details import FeedTexts
from inspector.rules.cost import cost_of
from inspector.rules.timeline import Activity, Timeline, bars_of
from inspector.schema.amounts import Tokens, time_of
from inspector.schema.codec import fields_of
from inspector.schema.findings import Interval
from inspector.schema.row import Row
from inspector.schema.steps import Conversation, Counted, Step

Details = Mapping[int, Detail]
"""Some steps of one conversation in full, by their numbers."""


def conversations_of(history: History, chosen: Sequence[Opened], *, with_content: bool) -> Iterator[Conversation]:
    details = details_of(history, chosen) if with_content else {}
    shares = shares_of(history.read(), history.filter)
    return (public_conversation(each, history.prices, details.pop(each.key, {}), shares[each.key]) for each in chosen)


def public_conversation(opened: Opened, prices: Prices, details: Details, shares: Shares | None = None) -> Conversation:
    """It has every step that has a share, unless the operator's path named one."""
    named = opened.step(opened.pointed_at) if opened.pointed_at is not None else None
    wanted = (step for step in ((named,) if named else opened.steps) if shares is None or step.seq in shares)
    steps = (public_step(step, prices, details.get(step.seq)) for step in wanted)
    counted = steps if shares is None else (_with_share(step, shares[step.seq], prices) for step in steps)
    return Conversation(**fields_of(opened.row), steps=tuple(counted))


def _with_share(step: Step, calls: Sequence[Call], prices: Prices) -> Step:
    if not calls:
        return replace(step, copied=True)
    tokens = Tokens(*add_tokens([charge.tokens for call in calls for charge in call.charges]))
    if tokens == step.tokens:
        return step
    return replace(step, counted=Counted(tokens, cost_of([call.charges for call in calls], prices)))


def details_of(history: History, conversations: Sequence[Opened]) -> dict[str, dict[int, Detail]]:
    """Read every step in full, with its inputs. The result has them by each conversation's key."""
    details: dict[str, dict[int, Detail]] = {each.key: {} for each in conversations}
    for tracked, own in history.by_feed(conversations).items():
        keys = {each.row.id: each.key for each in own}
        for found in filter(None, every_step(FeedTexts(tracked))):
            if found.conversation_id in keys:
                details[keys[found.conversation_id]][found.step.seq] = found.detail
    return details


def intervals_of(conversation: Row, timeline: Timeline) -> Iterator[Interval]:
    for row in timeline.rows:
        subject, name = row.subject, None
        if isinstance(subject, Tool | Standing):
            name = subject.name if isinstance(subject, Tool) else subject.id
        waited = subject if isinstance(subject, float) else 0.0
        for kind, start, end in bars_of(row):
            has_end = row.has_end or kind in (Activity.FAILED_ATTEMPT, Activity.BACKOFF)
            yield Interval(
                conversation=conversation.id,
                project=conversation.project,
                step=row.seq,
                kind=kind.value,
                name=name,
                started_at=datetime.fromtimestamp(row.zero + start, UTC),
                ended_at=time_of(row.zero + end + waited) if has_end else None,
            )
