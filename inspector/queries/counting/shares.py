"""What each step adds to the totals, so that a list of steps, or of what they did, agrees with the summary."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from inspector.model.digest import Call
from inspector.model.judged.assessment import Assessment
from inspector.model.step import Step
from inspector.queries.counting.portions import credit
from inspector.queries.filter import Filter

Shares = Mapping[int, Sequence[Call]]
"""By its number, the calls that count with each step that the filter wants. A copy has none."""


def shares_of(runs: Sequence[Assessment], filter: Filter) -> Mapping[str, Shares]:
    """Return the shares of the conversations, by their keys."""
    portions, copies, _ = credit(runs, filter)
    shares: dict[str, dict[int, list[Call]]] = defaultdict(dict)
    for key, numbers in copies.items():
        shares[key] = {seq: [] for seq in numbers}
    for portion in portions:
        for call in portion.calls:
            shares[portion.run.key].setdefault(call.seq, []).append(call)
    return shares


def own_steps(steps: Sequence[Step], shares: Shares) -> tuple[Step, ...]:
    """Return the steps that are wanted, and are no copies."""
    return tuple(step for step in steps if any(call.is_step for call in shares.get(step.seq, ())))
