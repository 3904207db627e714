"""Adds up the totals of several machines."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from inspector.model.tokens import add_tokens
from inspector.model.vocabulary import STOP_REASON_KEYS, Framing, Verdict
from inspector.queries.counting.cost_split import add_parts
from inspector.queries.counting.summary import in_order, with_trend
from inspector.queries.counting.totals import added, cached_share, commonest
from inspector.remote.fleet import from_host
from inspector.remote.host import Host
from inspector.rules.cost import add_costs
from inspector.schema.amounts import Tokens
from inspector.schema.totals import TimeSpent, Totals, Waste, Wasted

_OF_ONE_MACHINE = ("conversation", "project", "block")


def totals_over(answers: Mapping[Host, Totals], by: str | None) -> Totals:
    """Without `by`, the groups are the hosts."""
    if by:
        groups = _groups(list(answers.items()), by.split(","))
    else:
        named = [
            replace(_add_up([own]), key=host.label, label=host.label, host=host.name) for host, own in answers.items()
        ]
        groups = in_order(named, "host")
    retention = tuple(each for host, own in answers.items() for each in from_host(host, own.retention))
    totals = replace(_add_up(list(answers.values())), by=by or "host", groups=groups, retention=retention)
    trends = {host: own.trend for host, own in answers.items() if own.trend}
    if trend := next(iter(trends.values()), None):
        moves = (move for host, own in trends.items() for move in from_host(host, own.parts))
        return with_trend(totals, (trend.previous_since, trend.since, trend.until), moves)
    return totals


def _groups(answers: Sequence[tuple[Host, Totals]], keys: Sequence[str]) -> tuple[Totals, ...]:
    by, *inner = keys
    parts: dict[tuple[str | None, str | None, str | None], list[tuple[Host, Totals]]] = defaultdict(list)
    for host, totals in answers:
        for each in totals.groups:
            label, name = (f"{host.label}: {each.label}", host.name) if by in _OF_ONE_MACHINE else (each.label, None)
            parts[each.key, label, name].append((host, each))
    groups = [
        replace(
            _add_up([each for _, each in own]),
            key=key,
            label=label,
            host=name,
            by=inner[0] if inner else None,
            groups=_groups(own, inner) if inner else (),
            block=own[0][1].block,
        )
        for (key, label, name), own in parts.items()
    ]
    return in_order(groups, by)


def _add_up(parts: Sequence[Totals]) -> Totals:
    errors: Counter[str] = Counter()
    for counted in (counted for each in parts for counted in each.errors):
        errors[counted.error] += counted.count
    tokens = Tokens(*add_tokens(each.tokens.counts for each in parts))
    times = (
        [each for each in column if each is not None]
        for column in zip(*(astuple(each.seconds) for each in parts), strict=True)
    )
    graded = sum(each.graded for each in parts)
    return Totals(
        conversations=sum(each.conversations for each in parts),
        steps=sum(each.steps for each in parts),
        copied_steps=sum(each.copied_steps for each in parts),
        attempts=sum(each.attempts for each in parts),
        retries=sum(each.retries for each in parts),
        attempts_exact=all(each.attempts_exact for each in parts),
        tokens=tokens,
        cost=add_costs(each.cost for each in parts),
        cost_split=add_parts([astuple(each.cost_split) for each in parts]),
        tool_calls=sum(each.tool_calls for each in parts),
        failed_tools=sum(each.failed_tools for each in parts),
        graded=graded,
        reward=sum((each.reward or 0.0) * each.graded for each in parts) / graded if graded else None,
        previous=_add_up(previous) if (previous := [each.previous for each in parts if each.previous]) else None,
        waste=Waste(
            _wasted([each.waste.failed_attempts for each in parts]),
            _wasted([each.waste.killed_steps for each in parts]),
            _wasted([each.waste.loops for each in parts]),
        ),
        cached_share=cached_share(tokens),
        seconds=TimeSpent(*(round(sum(known), 3) if known else None for known in times)),
        framing=dict.fromkeys(Framing, 0) | added(each.framing for each in parts),
        verdicts=dict.fromkeys(Verdict, 0) | added(each.verdicts for each in parts),
        stopReasons=dict.fromkeys(STOP_REASON_KEYS, 0) | added(each.stopReasons for each in parts),
        errors=commonest(errors),
        limits=parts[0].limits if len(parts) == 1 else (),
        skipped_records=sum(each.skipped_records for each in parts),
        skipped_kinds=added(each.skipped_kinds for each in parts),
    )


def _wasted(parts: Sequence[Wasted]) -> Wasted:
    tokens = Tokens(*add_tokens(each.tokens.counts for each in parts))
    return Wasted(sum(each.count for each in parts), tokens, add_costs(each.cost for each in parts))
