"""The answer of `check`, and its gates."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import EXIT_CODES, Verdict
from inspector.present import units
from inspector.present.cost_text import dollars, money
from inspector.queries.history import History
from inspector.queries.totals import busy_seconds, totals_of
from inspector.rules.exit_code import counted
from inspector.schema.codec import fields_of
from inspector.schema.listing import Check, CheckedRow


def check_of(history: History, chosen: Sequence[Assessment], *, strict: bool, timed_out: bool = False) -> Check:
    """Return the verdicts and their exit code, before any gate."""
    counts = {each.key for each in counted(chosen, strict=strict)}
    rows = (
        CheckedRow(**fields_of(history.row(each)), counts=each.key in counts, busy_seconds=busy_seconds(each))
        for each in chosen
    )
    return Check(
        exit_code=EXIT_CODES[Verdict.RUNNING] if timed_out else history.exit_code(chosen, strict=strict),
        timed_out=timed_out,
        cost=totals_of(chosen, history.filter, history.prices).cost,
        conversations=tuple(rows),
    )


def refusals_of(check: Check, fail_on: Collection[str], max_cost: float | None) -> Iterator[str]:
    kinds = Counter(warning.kind for row in check.conversations for warning in row.warnings)
    for kind, count in kinds.items():
        if kind in fail_on or "any" in fail_on:
            yield f"--fail-on: {units.plural(count, 'conversation')} with the warning {kind}."
    if max_cost is not None and (check.cost.usd or 0.0) > max_cost:
        yield f"--max-cost: it cost {money(check.cost)}, which is over {dollars(max_cost)}."
