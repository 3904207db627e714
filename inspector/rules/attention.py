"""The one rule for "needs attention", and the one order by urgency."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TypeVar

from inspector.model.judged.assessment import Assessment
from inspector.model.judged.standing import Standing
from inspector.model.vocabulary import Cause, Verdict

YOUR_TURN = "your_turn"
UNREACHABLE = "unreachable"
RECENT = 86_400.0
MUST_LAST = 0.8
"""Seconds before anybody is called. A print-mode CLI is idle for a moment before it exits, which is nobody's turn."""
_S = TypeVar("_S", bound=Standing)
_BLOCKED = (Cause.QUESTION, Cause.APPROVAL, Cause.STALLED)
_TROUBLE = (Verdict.FAILED, Verdict.KILLED, Verdict.INCOMPLETE, Verdict.WAITING, Verdict.EMPTY)
_LIVE_AND_BLOCKED, _ENDED_AND_BLOCKED, _LIVE_WARNING, _YOUR_TURN, _FIRST_TROUBLE = range(5)
_WARNING, _RUNNING, _AT_REST = range(_FIRST_TROUBLE + len(_TROUBLE), _FIRST_TROUBLE + len(_TROUBLE) + 3)


def attention_of(assessment: Assessment) -> str | None:
    """Return why a conversation needs its operator: a cause, a verdict, a warning's kind, or `your_turn`."""
    verdict, cause, is_at_prompt = assessment.verdict, assessment.cause, assessment.driver.waits_for_user
    if cause is Cause.BY_OPERATOR or assessment.is_finished_housekeeping:
        return None
    if cause is Cause.NO_CALLS and assessment.digest.step_count and assessment.newest is None:  # All was undone.
        return None
    if cause in _BLOCKED:
        return cause
    if verdict in _TROUBLE and not (is_at_prompt and verdict is Verdict.EMPTY):
        return verdict
    for sign in assessment.signs:
        if sign.is_current:
            return sign.kind
    return YOUR_TURN if is_at_prompt and assessment.newest and not assessment.facts.parent else None


def is_pressing(attention: str | None, run: Assessment, now: float) -> bool:
    """What needs attention needs its operator now if it lives, or was last active within a day."""
    return attention is not None and (run.is_alive or now - (run.last_active or 0.0) < RECENT)


def urgency(conversation: Standing) -> tuple[int, int, float]:
    """Return the list's sort key: the living that need you, the other living, what went wrong lately, and the rest."""
    rank, recency = severity(conversation)
    if conversation.is_alive or conversation.attention == UNREACHABLE:
        return 0 if conversation.needs_you else 1, rank, recency
    return 2 if conversation.needs_you else 3, 0, recency


def severity(conversation: Standing) -> tuple[int, float]:
    """Return a report's sort key, in which trouble comes first however old it is."""
    attention, is_running = conversation.attention, conversation.running
    # A running conversation's last activity changes all the time.
    recency = -((conversation.began if is_running else conversation.last_active or conversation.began) or 0.0)
    if attention is None:
        return _RUNNING if is_running else _AT_REST, recency
    if attention == UNREACHABLE:
        return -1, recency
    is_alive = conversation.is_alive
    if attention in _BLOCKED:
        return _LIVE_AND_BLOCKED if is_alive else _ENDED_AND_BLOCKED, recency
    if attention in _TROUBLE:
        return _FIRST_TROUBLE + _TROUBLE.index(Verdict(attention)), recency
    if attention == YOUR_TURN:
        return _YOUR_TURN, recency
    return _LIVE_WARNING if is_alive else _WARNING, recency


def most_pressing(conversations: Iterable[_S]) -> _S | None:
    ordered = sorted(conversations, key=attrgetter("id"), reverse=True)
    return min(ordered, key=lambda each: (each.housekeeping, urgency(each), bool(each.parent_key)), default=None)


class AttentionWatch:
    """Tells which conversations have come to need attention since `since`, and never what was so already."""

    def __init__(self, since: float) -> None:
        self._since = since
        self._seen: dict[str, tuple[str | None, object]] = {}

    def newly_in_need(self, conversations: Iterable[_S], *, is_first_reading: bool) -> list[_S]:
        news = []
        for each in conversations:
            before = self._seen.get(each.key)
            # Reading further back may find an old warning, but changes none of this.
            standing = each.verdict, each.cause, each.last_active, each.attention == YOUR_TURN
            self._seen[each.key] = each.attention, standing
            if before is None:
                is_news = not is_first_reading and (each.last_active or 0.0) >= self._since - 1
            else:
                is_news = each.attention != before[0] and standing != before[1]
            if each.attention and is_news:
                news.append(each)
        return news
