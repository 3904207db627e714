"""Totals over conversations, or over some of their calls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import TypeVar

from inspector.model.cost import Cost, Prices
from inspector.model.digest import BusyTime, Call
from inspector.model.judged.assessment import Assessment
from inspector.model.tokens import add_tokens
from inspector.model.vocabulary import STOP_REASON_KEYS, Framing, Verdict
from inspector.present.text import one_line
from inspector.queries.counting.cost_split import add_parts, split_of
from inspector.queries.counting.portions import Credit, Portion, credit
from inspector.queries.filter import ALWAYS, Filter
from inspector.rules.cost import add_costs, cost_of, cost_of_tally
from inspector.rules.time_spent import busy_time
from inspector.schema.amounts import Limit, Tokens, limit_of
from inspector.schema.totals import ErrorCount, TimeSpent, Totals, Waste, Wasted

_Word = TypeVar("_Word")
_MOST_ERRORS = 1000


def totals_of(runs: Sequence[Assessment], filter: Filter, prices: Prices) -> Totals:
    """Add up the conversations that `filter` has selected. Its period and its models also choose among their calls."""
    return totals_in(credit(runs, filter), runs, filter, prices)


def totals_in(
    credited: Credit, runs: Sequence[Assessment], filter: Filter, prices: Prices, groups: Sequence[Totals] = ()
) -> Totals:
    """The `groups` that the calls have been divided into spare pricing each of those again."""
    portions, copies, doubles = credited
    present = runs if filter.period == ALWAYS else [each for each in runs if filter.period.overlaps(each)]
    skipped = added(dict(each.facts.skipped) for each in runs if each.facts.skipped)
    return replace(
        add_up([each for each in present if each.key not in doubles] if doubles else present, portions, prices, groups),
        copied_steps=sum(map(len, copies.values())),
        limits=_latest_limits(present),
        skipped_records=sum(skipped.values()),
        skipped_kinds=skipped,
    )


def add_up(
    runs: Sequence[Assessment], portions: Sequence[Portion], prices: Prices, groups: Sequence[Totals] = ()
) -> Totals:
    tallies = [each.tally for each in portions]
    tokens, verdicts = Tokens(*add_tokens([each.tokens for each in tallies])), Counter([each.verdict for each in runs])
    trials = (each.facts.trial for each in runs)
    rewards = [each.reward for each in trials if each and each.reward is not None]
    return Totals(
        conversations=len(runs),
        steps=sum([each.steps for each in tallies]),
        attempts=sum([each.attempts for each in tallies]),
        retries=sum([each.retries for each in tallies]),
        attempts_exact=all(each.attempts_exact for each in tallies),
        tokens=tokens,
        cost=add_costs([portion_cost(each, prices) for each in portions]),
        cost_split=add_parts([tuple(vars(each.cost_split).values()) for each in groups])
        if groups
        else split_of(portions, prices),
        tool_calls=sum([each.tool_calls for each in tallies]),
        failed_tools=sum([each.failed_tools for each in tallies]),
        graded=len(rewards),
        reward=sum(rewards) / len(rewards) if rewards else None,
        waste=waste_in([call for each in portions if each.tally.has_waste for call in each.calls], prices),
        cached_share=cached_share(tokens),
        seconds=time_spent(_family_times(portions)),
        framing=_by_column(Framing, [each.framing for each in tallies]),
        verdicts={each: verdicts[each] for each in Verdict},
        stopReasons=_by_column(STOP_REASON_KEYS, [each.stop_reasons for each in tallies]),
        errors=commonest(added(dict(each.errors) for each in tallies if each.errors)),
    )


def _by_column(words: Iterable[_Word], rows: Sequence[tuple[int, ...]]) -> dict[_Word, int]:
    return dict(zip_longest(words, map(sum, zip(*rows, strict=True)), fillvalue=0))  # type: ignore[arg-type]


def added(counts: Iterable[Mapping[_Word, int]]) -> dict[_Word, int]:
    total: dict[_Word, int] = {}
    for each in counts:
        for word, count in each.items():
            total[word] = total.get(word, 0) + count
    return total


def portion_cost(portion: Portion, prices: Prices) -> Cost:
    if type(portion.source) is not list and len(portion.run.digest.batches) == 1:
        return portion.run.cost
    by_sums = cost_of_tally(portion.tally, prices)
    return by_sums or cost_of([call.charges for call in portion.calls if call.is_step or call.charges], prices)


def cached_share(tokens: Tokens) -> float | None:
    return tokens.cache_read / tokens.prompt if tokens.prompt and tokens.cache_read is not None else None


def commonest(errors: Mapping[str, int]) -> tuple[ErrorCount, ...]:
    return tuple(ErrorCount(one_line(error, 160), count) for error, count in Counter(errors).most_common(_MOST_ERRORS))


def waste_in(calls: Sequence[Call], prices: Prices) -> Waste:
    def wasted(own: Sequence[Call], count: int, *, in_failed_attempts: bool = False) -> Wasted:
        if not own:
            return Wasted()
        steps = [[each for each in call.charges if each.failed is in_failed_attempts] for call in own]
        return Wasted(
            count, Tokens(*add_tokens(each.tokens for step in steps for each in step)), cost_of(steps, prices)
        )

    failed = [call for call in calls if call.failed_attempts]
    killed = [call for call in calls if call.framing is Framing.KILLED]
    repeated = [call for call in calls if call.repeats]
    return Waste(
        wasted(failed, sum(call.failed_attempts for call in failed), in_failed_attempts=True),
        wasted(killed, len(killed)),
        wasted(repeated, len(repeated)),
    )


def time_spent(times: Iterable[BusyTime | None]) -> TimeSpent:
    """Add up times that do not overlap."""
    known = list(filter(None, times))
    in_calls = [each for each in known if each.in_calls is not None]
    columns = (
        [(each.in_calls or 0.0) - each.waited for each in in_calls],
        [each.waited for each in in_calls],
        [each.in_tools for each in known if each.in_tools is not None],
        [each.total for each in known],
    )
    return TimeSpent(*(round(sum(column), 3) if column else None for column in columns))


def busy_seconds(run: Assessment) -> float | None:
    """Return the time in which a call or a tool of one conversation was under way."""
    return time_spent(_family_times([Portion(run, run.key, each.tally, each) for each in run.digest.batches])).total


def _family_times(portions: Sequence[Portion]) -> list[BusyTime | None]:
    """Within one family, calls and tools that overlap count once."""
    families: dict[str, list[Portion]] = defaultdict(list)
    for each in portions:
        families[each.family].append(each)
    times: list[BusyTime | None] = []
    for family in families.values():
        own = [each.tally.time for each in family if each.tally.time]
        if len(own) > 1 and any(a.end > b.start for a, b in pairwise(sorted(own, key=lambda each: each.start))):
            times.append(busy_time(call for each in family for call in each.calls))
        else:
            times += own
    return times


def _latest_limits(runs: Iterable[Assessment]) -> tuple[Limit, ...]:
    oldest_first = sorted((each for each in runs if each.facts.limits), key=lambda each: each.last_active or 0.0)
    latest = {(each.source, limit.name): limit for each in oldest_first for limit in each.facts.limits}
    return tuple(limit_of(latest[source, name], source) for source, name in sorted(latest))
