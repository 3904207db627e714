"""Adds up the totals of several machines."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from inspector.model.tokens import add_tokens
from inspector.model.vocabulary import STOP_REASON_KEYS, Framing, Verdict
from inspector.queries.totals import added, cached_share, commonest
from inspector.remote.host import Host
from inspector.rules.cost import add_costs
from inspector.schema.amounts import Tokens
from inspector.schema.totals import TimeSpent, Totals, Waste, Wasted

_OF_ONE_MACHINE = ("conversation", "project")


def totals_over(answers: Mapping[Host, Totals], by: str | None) -> Totals:
    """Without `by`, the groups are the hosts."""
    parts: dict[tuple[str, str, str | None], list[Totals]] = defaultdict(list)
    for host, totals in answers.items():
        if by is None:
            parts[host.label, host.label, host.name].append(totals)
        for each in totals.groups if by else ():
            key, label = each.key or "", each.label or ""
            parts[(f"{host.label}: {label}", key, host.name) if by in _OF_ONE_MACHINE else (label, key, None)].append(
                each
            )
    groups = (
        replace(_add_up(parts[label, key, name]), key=key, label=label, host=name)
        for label, key, name in sorted(parts, key=lambda part: part[:2])
    )
    return replace(_add_up(list(answers.values())), by=by or "host", groups=tuple(groups))


def _add_up(parts: Sequence[Totals]) -> Totals:
    errors: Counter[str] = Counter()
    for counted in (counted for each in parts for counted in each.errors):
        errors[counted.error] += counted.count
    tokens = Tokens(*add_tokens(each.tokens.counts for each in parts))
    times = (
        [each for each in column if each is not None]
        for column in zip(*(astuple(each.seconds) for each in parts), strict=True)
    )
    return Totals(
        conversations=sum(each.conversations for each in parts),
        steps=sum(each.steps for each in parts),
        copied_steps=sum(each.copied_steps for each in parts),
        attempts=sum(each.attempts for each in parts),
        retries=sum(each.retries for each in parts),
        attempts_exact=all(each.attempts_exact for each in parts),
        tokens=tokens,
        cost=add_costs(each.cost for each in parts),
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
