"""Totals over conversations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from inspector.model.conversation import Conversation
from inspector.model.cost import Cost, Prices
from inspector.model.events import LimitReading
from inspector.model.facts import StepTotals
from inspector.model.tokens import Tokens, add_tokens
from inspector.model.vocabulary import Framing, StopReason, Verdict
from inspector.rules.choice import Period
from inspector.rules.cost import cost_of
from inspector.rules.step_totals import totals_of
from inspector.rules.time_spent import TimeSpent, add_times, family_time
from inspector.rules.waste import Waste, waste_in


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
    cost: Cost
    waste: Waste
    limits: Sequence[tuple[str, LimitReading]] = ()
    """The latest readings of each source's plan."""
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


def _day(conversation: Conversation, step: StepTotals) -> tuple[str, str]:
    at = step.at or conversation.facts.last_activity_at
    day = "unknown" if at is None else datetime.fromtimestamp(at, UTC).astimezone().date().isoformat()
    return day, day


GROUPINGS: dict[str, Callable[[Conversation, StepTotals], tuple[str, str]]] = {
    "model": lambda _, step: (step.model or "unknown",) * 2,
    "conversation": lambda conversation, _: (conversation.facts.id, conversation.lineage.title),
    "source": lambda conversation, _: (conversation.facts.source,) * 2,
    "project": lambda conversation, _: (conversation.facts.project,) * 2,
    "day": _day,
}


class _Share(NamedTuple):
    """Some of one conversation's steps."""

    conversation: Conversation
    family: str
    steps: list[StepTotals]


def summarise(tree: Sequence[Conversation], period: Period, prices: Prices) -> Summary:
    shares, copies = _own_steps(tree, period)
    present = [each for each in tree if period.overlaps(each)]
    return _total(present, shares, prices)._replace(copies=copies, limits=_latest_limits(present))


def summarise_by(grouping: str, tree: Sequence[Conversation], period: Period, prices: Prices) -> list[Group]:
    groups: dict[tuple[str, str], list[_Share]] = defaultdict(list)
    for share in _own_steps(tree, period)[0]:
        by_group = defaultdict(list)
        for step in share.steps:
            by_group[GROUPINGS[grouping](share.conversation, step)].append(step)
        for name, steps in by_group.items():
            groups[name].append(share._replace(steps=steps))
    return [
        Group(*name, _total([each.conversation for each in groups[name]], groups[name], prices))
        for name in sorted(groups)
    ]


def _own_steps(tree: Sequence[Conversation], period: Period) -> tuple[list[_Share], int]:
    """Credit each call to the first conversation that has it. Also return how many copies were left out."""
    shares, copies = [], 0
    seen: set[str] = set()
    family_of: dict[str | None, str] = {}
    for conversation in tree:
        family = family_of[conversation.key] = family_of.get(conversation.parent, conversation.key)
        steps = [*conversation.facts.earlier, *totals_of(conversation.steps)]
        if period != Period():
            steps = [step for step in steps if _is_within(period, step, conversation)]
        kept = []
        for step in steps:
            if step.identity not in seen:
                kept.append(step)
                if step.identity is not None:
                    seen.add(step.identity)
        copies += len(steps) - len(kept)
        shares.append(_Share(conversation, family, kept))
    return shares, copies


def _is_within(period: Period, step: StepTotals, conversation: Conversation) -> bool:
    at = step.at or conversation.facts.last_activity_at or 0.0
    return at < period.until and (at >= period.since or step.framing is Framing.IN_FLIGHT)


def _total(conversations: Iterable[Conversation], shares: Sequence[_Share], prices: Prices) -> Summary:
    families: dict[str, list[StepTotals]] = defaultdict(list)
    for share in shares:
        families[share.family] += share.steps
    steps = list(chain.from_iterable(families.values()))

    def column(name: str) -> Iterator[Any]:
        return map(attrgetter(name), steps)

    errors: Counter[str] = Counter()
    for brief, count in Counter(chain.from_iterable(column("errors"))).items():
        errors[" ".join(brief[:640].split())] += count
    return Summary(
        verdicts=Counter(each.verdict for each in conversations),
        framing=Counter(column("framing")),
        stop_reasons=Counter(column("stop_reason")),
        attempts=sum(column("attempts")),
        retries=sum(column("retries")),
        attempts_exact=all(column("attempts_exact")),
        errors=errors,
        tokens=add_tokens(column("tokens")),
        time=add_times(map(family_time, families.values())),
        cost=cost_of(column("charges"), prices),
        waste=waste_in((share.steps for share in shares), prices),
    )


def _latest_limits(conversations: Iterable[Conversation]) -> list[tuple[str, LimitReading]]:
    oldest_first = sorted((each.facts for each in conversations), key=lambda facts: facts.last_activity_at or 0.0)
    latest = {(facts.source, limit.name): limit for facts in oldest_first for limit in facts.limits}
    return [(source, limit) for (source, _), limit in sorted(latest.items(), key=itemgetter(0))]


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
