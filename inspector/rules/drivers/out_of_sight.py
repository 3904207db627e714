"""Notices a run that looks dead only because its driver cannot be seen from here."""

import math

from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import Cause, Verdict


def hidden_driver(
    conversation: Assessment,
    unseen_changes: int,
    changed_at: float,
    now: float,
    patience: float,
    *,
    needs_changes: bool,
) -> str | None:
    """Return why its driver may be alive out of sight, as a clause, until it has been silent for `patience` seconds.

    `unseen_changes` is how often its files have changed with no driver in view, and `changed_at` is the last time. With
    `needs_changes`, it is not enough that a driver could not be seen if there were one.
    """
    facts, newest, driver = conversation.facts, conversation.newest, conversation.driver
    looks_cut = conversation.verdict in (Verdict.KILLED, Verdict.EMPTY) and conversation.cause is not Cause.BY_OPERATOR
    may_retry = (
        newest and newest.error and newest.error.retryable and newest.tail.attempts < (facts.retry_limit or math.inf)
    )
    if (facts.last_turn.is_over and newest) or not (looks_cut or may_retry):
        return None
    # One change can be a whole short run that failed between two checks.
    if unseen_changes >= (1 if looks_cut else 2) and now - changed_at < patience:
        return "its files changed with no driver visible from here"
    if driver.out_of_sight and not needs_changes and now - (facts.last_activity_at or 0.0) < patience:
        return driver.doubt
    return None
