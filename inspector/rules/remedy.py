"""How sure a verdict is, and what the operator can do about it."""

from inspector.model.driver import Driver
from inspector.model.error import Error
from inspector.model.facts import Facts
from inspector.model.judged.assessment import Remedy
from inspector.model.step import Step
from inspector.model.vocabulary import Cause, Verdict
from inspector.rules.verdict import Decision

FAILURE_IS_HIDDEN = "its file cannot tell a failed call from a kill"


def doubts_about(decision: Decision, facts: Facts, driver: Driver, state_doubt: str | None) -> tuple[str, ...]:
    """Return each reason why the verdict may be wrong, as a clause."""
    may_have_failed = facts.hides_failures and decision.cause is Cause.MID_CALL
    doubts = (
        FAILURE_IS_HIDDEN if may_have_failed else None,
        state_doubt or facts.problem,
        None if driver.present else facts.last_turn.doubt,
    )
    return tuple(filter(None, doubts))


def remedy_for(decision: Decision, facts: Facts, driver: Driver, newest: Step | None) -> Remedy | None:
    verdict = decision.verdict
    if facts.problem and not (newest and newest.tail.history):
        return Remedy.CHECK_FILE
    if decision.cause is Cause.STALLED:
        return Remedy.STOP_DRIVER
    if driver.asking or (driver.pid and verdict is Verdict.WAITING):
        return Remedy.ANSWER
    if driver.waits_for_user and not facts.parent and verdict is not Verdict.EMPTY:
        return Remedy.TAKE_TURN
    if verdict in (Verdict.FINISHED, Verdict.RUNNING):
        return None
    if (facts.trial and verdict is not Verdict.EMPTY) or decision.cause is Cause.ENVIRONMENT:
        return Remedy.TRY_AGAIN
    if facts.container:
        return Remedy.RUN_AGAIN
    return Remedy.READ_OUTPUT if verdict is Verdict.EMPTY else Remedy.RESUME


def had_retries_left(error: Error, attempts: int, retry_limit: int | None) -> bool:
    """Say whether a failure may really be a kill during the wait for a retry."""
    return bool(retry_limit and error.retryable and not error.resets and attempts < retry_limit)
