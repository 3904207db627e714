"""The verdict: one table, in which the first row that matches wins."""

from typing import NamedTuple

from inspector.model.driver import Driver
from inspector.model.events import RunnerError
from inspector.model.facts import Evidence, Facts, LastTurn, Mail
from inspector.model.step import Step
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause, Ending, Framing, StopReason, Verdict
from inspector.rules.steps_view import ended_on_results

STALLED_AFTER = 600.0
GRACE = 2.0
"""Seconds that a driver which was only just started may take to appear."""
HAND_OVER = 3.0
"""Seconds for which fresh mail means that a driver is on its way."""
NOT_THE_AGENTS = (Cause.ENVIRONMENT, Cause.VERIFIER)
_VERDICT_OF = {
    **dict.fromkeys((Cause.BUDGET, Cause.OUTPUT_LIMIT, Cause.REFUSAL, Cause.NO_ANSWER), Verdict.INCOMPLETE),
    Cause.BY_OPERATOR: Verdict.KILLED,
}


class Circumstances(NamedTuple):
    """What a verdict needs besides the conversation itself."""

    now: float
    stalled_after: float = STALLED_AFTER
    parent_running: bool = False
    heard_below_at: float | None = None
    """The last activity of any running descendant: a parent that waits for a busy child is not stalled."""


class Decision(NamedTuple):
    verdict: Verdict
    cause: Cause | None = None
    evidence: Evidence | None = None


def decide(facts: Facts, driver: Driver, newest: Step | None, circumstances: Circumstances) -> Decision:
    """`newest` comes from the steps view."""
    own, error = _by_its_own_records(facts, driver, newest, circumstances), facts.last_turn.runner_error
    return own if error is None or driver.present else _as_its_runner_says(own, error, facts)


def _as_its_runner_says(own: Decision, error: RunnerError, facts: Facts) -> Decision:
    cause, evidence = error.cause, Evidence(error.path or facts.path)
    if cause in NOT_THE_AGENTS and own.verdict is Verdict.FINISHED:
        return own._replace(cause=cause)
    if cause is Cause.VERIFIER:
        return own
    if cause is Cause.ENVIRONMENT:
        return Decision(Verdict.EMPTY if own.verdict is Verdict.EMPTY else Verdict.KILLED, cause, evidence)
    if cause in _VERDICT_OF:
        return Decision(_VERDICT_OF[cause], cause, evidence)
    is_explained = own.verdict is Verdict.FAILED and cause in (own.cause, Cause.OTHER)
    return own if is_explained else Decision(Verdict.FAILED, cause, evidence)


def _by_its_own_records(facts: Facts, driver: Driver, newest: Step | None, circumstances: Circumstances) -> Decision:
    tail_end = Evidence(newest.path, newest.line) if newest else None
    turn, question = facts.last_turn, facts.last_turn.question
    if question and question.blocks and driver.present:
        return Decision(Verdict.WAITING, Cause.QUESTION, question.evidence)
    if driver.asking:
        return Decision(Verdict.WAITING, driver.asking, tail_end)
    if driver.present:
        return Decision(Verdict.RUNNING, _activity(facts, driver, newest, circumstances), tail_end)
    if facts.container:
        if error := facts.container.error:
            return Decision(Verdict.FAILED, error.cause, Evidence(facts.path, error.line))
        if facts.container.has_output:
            return Decision(Verdict.FINISHED, None, Evidence(facts.path))
        return Decision(Verdict.KILLED, Cause.MID_CALL, Evidence(facts.path))
    if fresh := _fresh_mail(turn, circumstances.now):
        return Decision(Verdict.RUNNING, Cause.STARTING, fresh.evidence)
    if newest is None and circumstances.parent_running:
        return Decision(Verdict.RUNNING, Cause.STARTING)
    if newest is None and turn.budget_exhausted:
        return Decision(Verdict.INCOMPLETE, Cause.BUDGET, turn.budget_exhausted)
    if newest is None or turn.empty_reason:
        return Decision(Verdict.EMPTY, Cause.NO_CALLS, turn.stderr[0] if turn.stderr else Evidence(facts.path))
    if turn.interrupted:
        return Decision(Verdict.KILLED, Cause.BY_OPERATOR, turn.interrupted)
    if newest.error:
        return Decision(Verdict.FAILED, newest.error.cause, Evidence(newest.path, newest.error.line))
    if newest.no_response:
        return Decision(Verdict.KILLED, Cause.NO_RESPONSE, turn.stderr[0] if turn.stderr else tail_end)
    if newest.framing is Framing.KILLED:
        in_tool = newest.is_turn and tool_in(newest, ToolState.UNANSWERED)
        return Decision(Verdict.KILLED, Cause.IN_TOOL if in_tool else Cause.MID_CALL, tail_end)
    if newest.ending is Ending.OUTPUT_LIMIT or newest.stop_reason is StopReason.MAX_TOKENS:
        return Decision(Verdict.INCOMPLETE, Cause.OUTPUT_LIMIT, tail_end)
    if question and (turn.hold or (turn.is_over and not question.blocks)):
        return Decision(Verdict.WAITING, Cause.QUESTION, question.evidence)
    if turn.hold:
        return Decision(Verdict.WAITING, Cause.APPROVAL, turn.hold.evidence)
    if turn.budget_exhausted:
        return Decision(Verdict.INCOMPLETE, Cause.BUDGET, turn.budget_exhausted)
    if ended_on_results(facts, newest):
        return Decision(Verdict.FINISHED, None, tail_end)
    if newest.wants_next_step:
        in_tool = tool_in(newest, ToolState.UNANSWERED)
        return Decision(Verdict.KILLED, Cause.IN_TOOL if in_tool else Cause.BETWEEN_STEPS, tail_end)
    if turn.undelivered:
        return Decision(Verdict.WAITING, Cause.UNDELIVERED_MAIL, turn.undelivered.evidence)
    if turn.unanswered:
        return Decision(Verdict.WAITING, Cause.UNANSWERED_MESSAGE, turn.unanswered.evidence)
    if newest.stop_reason is StopReason.REFUSAL:
        return Decision(Verdict.INCOMPLETE, Cause.REFUSAL, tail_end)
    if newest.stop_reason is StopReason.PAUSE_TURN:
        return Decision(Verdict.INCOMPLETE, Cause.PAUSED, tail_end)
    if not newest.tail.text:
        return Decision(Verdict.INCOMPLETE, Cause.NO_ANSWER, tail_end)
    return Decision(Verdict.FINISHED, None, tail_end)


def busy_with(newest: Step | None) -> Cause:
    """Say what a driver that is there is doing, however long it has been silent."""
    if newest is None:
        return Cause.BETWEEN_STEPS
    if newest.in_flight and (newest.tail.framing is Framing.FAILED or newest.tail.retry_announced):
        return Cause.RETRYING
    if (newest.is_turn or not newest.in_flight) and tool_in(newest, ToolState.RUNNING):
        return Cause.IN_TOOL
    return Cause.STREAMING if newest.in_flight else Cause.BETWEEN_STEPS


def tool_in(step: Step, state: ToolState) -> Tool | None:
    return next((tool for tool in step.tail.tools if tool.state is state), None)


def _activity(facts: Facts, driver: Driver, newest: Step | None, circumstances: Circumstances) -> Cause:
    cause = Cause.STREAMING if facts.container else busy_with(newest)
    heard = driver.active_at or facts.last_activity_at
    if heard is not None and (facts.container or cause is Cause.IN_TOOL):
        heard = max(heard, circumstances.heard_below_at or heard)
    return Cause.STALLED if heard is not None and circumstances.now - heard > circumstances.stalled_after else cause


def _fresh_mail(turn: LastTurn, now: float) -> Mail | None:
    for mail in (turn.undelivered, turn.unanswered):
        if mail and mail.deposited_at is not None and abs(now - mail.deposited_at) <= HAND_OVER:
            return mail
    return None
