"""Totals over conversations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from inspector.core import units
from inspector.core.choice import is_recent
from inspector.core.errors import happened_at, happened_since
from inspector.core.record import Step
from inspector.core.text import one_line
from inspector.core.tree import Conversation
from inspector.core.vocabulary import Framing, StopReason, Tokens, Verdict, add_tokens


class TimeSpent(NamedTuple):
    """Seconds, as far as the files record them. `retries` is the waits that providers or drivers announced."""

    model: float | None = None
    retries: float | None = None
    tools: float | None = None


class Summary(NamedTuple):
    verdicts: Counter[Verdict | None]
    framing: Counter[Framing]
    stop_reasons: Counter[StopReason | None]
    attempts: int
    retries: int
    attempts_exact: bool
    errors: Counter[str]
    tokens: Tokens
    time: TimeSpent
    copies: int = 0
    """Steps left out because a fork copied them."""

    @property
    def cached_share(self) -> float | None:
        prompt, cached = self.tokens.prompt, self.tokens.cache_read
        return cached / prompt if prompt and cached is not None else None


class Group(NamedTuple):
    key: str
    label: str
    summary: Summary


def _day(conversation: Conversation, step: Step) -> tuple[str, str]:
    day = units.day(happened_at(step, conversation))
    return day, day


GROUPINGS: dict[str, Callable[[Conversation, Step], tuple[str, str]]] = {
    "model": lambda _, step: (step.tail.model or "unknown",) * 2,
    "conversation": lambda conversation, _: (conversation.record.id, " › ".join(conversation.trail)),
    "source": lambda conversation, _: (conversation.record.source,) * 2,
    "day": _day,
}


def summarise(tree: Sequence[Conversation], since: float | None = None) -> Summary:
    steps, copies = _own_steps(tree, since)
    present = [each for each in tree if since is None or is_recent(each, since)]
    return _total(present, [step for _, step in steps])._replace(copies=copies)


def summarise_by(grouping: str, tree: Sequence[Conversation], since: float | None = None) -> list[Group]:
    groups: dict[tuple[str, str], list[tuple[Conversation, Step]]] = defaultdict(list)
    for conversation, step in _own_steps(tree, since)[0]:
        groups[GROUPINGS[grouping](conversation, step)].append((conversation, step))
    return [
        Group(key, label, _total({each.key: each for each, _ in members}.values(), [step for _, step in members]))
        for (key, label), members in sorted(groups.items())
    ]


def time_spent(steps: Iterable[Step]) -> TimeSpent:
    model: list[float] = []
    retries: list[float] = []
    tools: list[float] = []
    for step in steps:
        seconds = step.seconds
        if seconds is not None:
            history = step.tail.history
            if len(history) > 1:
                waited = sum(each.errors[-1].retry_after or 0.0 for each in history[:-1] if each.errors)
                retries.append(min(waited, seconds))
                seconds -= retries[-1]
            model.append(seconds)
        for tool in step.tail.tools:
            if not tool.inner and (took := tool.seconds) is not None:
                tools.append(took)
    return TimeSpent(sum(model) if model else None, sum(retries) if model else None, sum(tools) if tools else None)


def _own_steps(tree: Sequence[Conversation], since: float | None) -> tuple[list[tuple[Conversation, Step]], int]:
    """Each call once, credited to the first conversation that has it; and how many copies were left out."""
    own = []
    seen: set[int] = set()
    copies = 0
    for conversation in tree:
        for step in conversation.steps:
            if not step.is_read or not happened_since(step, conversation, since):
                continue
            if step.origin in seen:
                copies += 1
                continue
            if step.origin is not None:
                seen.add(step.origin)
            own.append((conversation, step))
    return own, copies


def _total(conversations: Iterable[Conversation], steps: Sequence[Step]) -> Summary:
    tails = [step.tail for step in steps]
    errors = Counter(error.brief for tail in tails for attempt in tail.history for error in attempt.errors)
    tidied: Counter[str] = Counter()
    for brief, count in errors.items():
        tidied[one_line(brief, 160)] += count
    return Summary(
        verdicts=Counter(each.verdict for each in conversations),
        framing=Counter(step.framing for step in steps),
        stop_reasons=Counter(step.stop_reason for step in steps),
        attempts=sum(tail.attempts for tail in tails),
        retries=sum(max(0, tail.attempts + tail.attempt_open - 1) for tail in tails),
        attempts_exact=all(step.attempts_exact for step in steps),
        errors=tidied,
        tokens=add_tokens(tail.tokens for tail in tails),
        time=time_spent(steps),
    )


def turn_outcomes(stop_reasons: Counter[StopReason | None]) -> str | None:
    if not stop_reasons.total():
        return None
    always = {
        StopReason.END_TURN: "end_turn",
        StopReason.MAX_TOKENS: "max_tokens",
        StopReason.REFUSAL: "refusal",
        StopReason.PAUSE_TURN: "pause",
    }
    parts = [f"{stop_reasons[reason]:,} {word}" for reason, word in always.items()]
    rarer = (StopReason.TOOL_USE, StopReason.STOP_SEQUENCE, StopReason.SILENT, None)
    parts += [f"{stop_reasons[reason]:,} {reason or 'none'}" for reason in rarer if stop_reasons[reason]]
    return f"Turn outcomes: {', '.join(parts)}"
