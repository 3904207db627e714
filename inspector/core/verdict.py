"""The verdict: one table, in which the first row that matches wins."""

from typing import NamedTuple

from inspector.core.record import Evidence, Mail, Record, Step
from inspector.core.tools import Tool, ToolState
from inspector.core.vocabulary import Cause, Ending, Framing, StopReason, Verdict

STALLED_AFTER = 600.0
HAND_OVER = 3.0
"""Seconds for which fresh mail means that a driver is on its way."""


class Moment(NamedTuple):
    """What a verdict needs besides the conversation itself."""

    now: float
    stalled_after: float = STALLED_AFTER
    parent_running: bool = False
    heard_below_at: float | None = None
    """The last activity of any running descendant: a parent that waits for a busy child is not stalled."""


class Ruling(NamedTuple):
    verdict: Verdict
    cause: Cause | None = None
    evidence: Evidence | None = None


def rule(record: Record, newest: Step | None, moment: Moment) -> Ruling:
    """`newest` comes from the steps view."""
    tail_end = Evidence(newest.path, newest.line) if newest else None
    if record.driver.asking:
        return Ruling(Verdict.WAITING, Cause.APPROVAL, tail_end)
    if record.driver.present:
        return Ruling(Verdict.RUNNING, _activity(record, newest, moment), tail_end)
    if record.container:
        if error := record.container.error:
            return Ruling(Verdict.FAILED, error.cause, Evidence(record.path, error.line))
        if record.container.has_output:
            return Ruling(Verdict.FINISHED, None, Evidence(record.path))
        return Ruling(Verdict.KILLED, Cause.MID_CALL, Evidence(record.path))
    if fresh := _fresh_mail(record, moment.now):
        return Ruling(Verdict.RUNNING, Cause.STARTING, fresh.evidence)
    if newest is None and moment.parent_running:
        return Ruling(Verdict.RUNNING, Cause.STARTING)
    if newest is None or record.empty_reason:
        return Ruling(Verdict.EMPTY, Cause.NO_CALLS, record.stderr[0] if record.stderr else Evidence(record.path))
    if record.interrupted:
        return Ruling(Verdict.KILLED, Cause.BY_OPERATOR, record.interrupted)
    if newest.error:
        return Ruling(Verdict.FAILED, newest.error.cause, Evidence(newest.path, newest.error.line))
    if newest.no_response:
        return Ruling(Verdict.KILLED, Cause.NO_RESPONSE, record.stderr[0] if record.stderr else tail_end)
    if newest.framing is Framing.KILLED:
        in_tool = newest.is_turn and tool_in(newest, ToolState.UNANSWERED)
        return Ruling(Verdict.KILLED, Cause.IN_TOOL if in_tool else Cause.MID_CALL, tail_end)
    if newest.ending is Ending.OUTPUT_LIMIT:
        return Ruling(Verdict.INCOMPLETE, Cause.OUTPUT_LIMIT, tail_end)
    if record.hold:
        return Ruling(Verdict.WAITING, Cause.APPROVAL, record.hold.evidence)
    if record.budget_exhausted:
        return Ruling(Verdict.INCOMPLETE, Cause.BUDGET, record.budget_exhausted)
    if newest.wants_next_step:
        in_tool = tool_in(newest, ToolState.UNANSWERED)
        return Ruling(Verdict.KILLED, Cause.IN_TOOL if in_tool else Cause.BETWEEN_STEPS, tail_end)
    if record.undelivered:
        return Ruling(Verdict.WAITING, Cause.UNDELIVERED_MAIL, record.undelivered.evidence)
    if record.unanswered:
        return Ruling(Verdict.WAITING, Cause.UNANSWERED_MESSAGE, record.unanswered.evidence)
    if newest.stop_reason is StopReason.REFUSAL:
        return Ruling(Verdict.INCOMPLETE, Cause.REFUSAL, tail_end)
    if newest.stop_reason is StopReason.PAUSE_TURN:
        return Ruling(Verdict.INCOMPLETE, Cause.PAUSED, tail_end)
    if not newest.tail.text:
        return Ruling(Verdict.INCOMPLETE, Cause.NO_ANSWER, tail_end)
    return Ruling(Verdict.FINISHED, None, tail_end)


def busy_with(newest: Step | None) -> Cause:
    """What a driver that is there is doing, however long it has been silent."""
    if newest is None:
        return Cause.BETWEEN_STEPS
    if newest.in_flight and (newest.tail.framing is Framing.FAILED or newest.tail.retry_announced):
        return Cause.RETRYING
    if (newest.is_turn or not newest.in_flight) and tool_in(newest, ToolState.RUNNING):
        return Cause.IN_TOOL
    return Cause.STREAMING if newest.in_flight else Cause.BETWEEN_STEPS


def tool_in(step: Step, state: ToolState) -> Tool | None:
    return next((tool for tool in step.tail.tools if tool.state is state), None)


def _activity(record: Record, newest: Step | None, moment: Moment) -> Cause:
    cause = Cause.STREAMING if record.container else busy_with(newest)
    heard = record.last_activity_at
    if heard is not None and (record.container or cause is Cause.IN_TOOL):
        heard = max(heard, moment.heard_below_at or heard)
    return Cause.STALLED if heard is not None and moment.now - heard > moment.stalled_after else cause


def _fresh_mail(record: Record, now: float) -> Mail | None:
    for mail in (record.undelivered, record.unanswered):
        if mail and mail.deposited_at is not None and abs(now - mail.deposited_at) <= HAND_OVER:
            return mail
    return None
