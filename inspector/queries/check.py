"""The answer of `check`, and its gates."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import EXIT_CODES, Verdict
from inspector.present import units
from inspector.present.cost_text import dollars, money
from inspector.present.text import one_line
from inspector.queries.counting.bill import UNNAMED, bill_of
from inspector.queries.counting.totals import busy_seconds, totals_of
from inspector.queries.history import History
from inspector.rules.exit_code import counted
from inspector.schema.codec import fields_of
from inspector.schema.listing import Bill, Check, CheckedRow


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
        bill=bill_of(chosen, history.filter, history.prices),
        conversations=tuple(rows),
    )


class Gates(NamedTuple):
    fail_on: Collection[str] = ()
    max_cost: float | None = None
    allow_unpriced: bool = False

    def is_over_the_cap(self, bill: Bill) -> bool:
        return self.max_cost is not None and bill.usd > self.max_cost

    def refusals_of(self, check: Check) -> Iterator[str]:
        kinds = Counter(warning.kind for row in check.conversations for warning in row.warnings)
        for kind, count in kinds.items():
            if kind in self.fail_on or "any" in self.fail_on:
                yield f"--fail-on: {units.plural(count, 'conversation')} with the warning {kind}."
        if self.is_over_the_cap(bill := check.bill):
            is_ours = math.isclose(bill.usd, check.cost.usd or 0.0)
            spent = money(check.cost) if is_ours else f"{dollars(bill.usd)} by the harness's own count"
            yield f"--max-cost: it cost {spent}, which is over {dollars(self.max_cost or 0.0)}."
        elif self.max_cost is not None and bill.unpriced_calls and not self.allow_unpriced:
            yield _cannot_vouch(bill)


def _cannot_vouch(bill: Bill) -> str:
    named = ", ".join(one_line(each, 60) for each in bill.unpriced_models[:5] if each != UNNAMED)
    calls = units.plural(bill.unpriced_calls, "completed call") + (f" of {named}" if named else "")
    default = ', with a "default" entry for calls that name no model' if UNNAMED in bill.unpriced_models else ""
    return (
        f"--max-cost: the cost of {calls} cannot be told. Where only the price is missing, give --prices FILE"
        f"{default}. To let them pass, give --allow-unpriced."
    )
