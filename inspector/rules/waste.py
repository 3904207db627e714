"""What was spent on failed attempts, killed steps and loops. Nothing counts under two of those."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inspector.model.cost import Cost, Prices
from inspector.model.facts import StepTotals
from inspector.model.tokens import NO_TOKENS, Tokens, add_tokens
from inspector.model.vocabulary import Framing
from inspector.rules.cost import cost_of
from inspector.rules.loops import loops_in

_KILLED = Framing.KILLED


class Wasted(NamedTuple):
    number: int = 0
    """Of attempts, or of steps."""
    tokens: Tokens = NO_TOKENS
    cost: Cost = Cost()


class Waste(NamedTuple):
    failed_attempts: Wasted = Wasted()
    killed_steps: Wasted = Wasted()
    loops: Wasted = Wasted()
    """The steps of a loop after its first."""


def waste_in(conversations: Iterable[Sequence[StepTotals]], prices: Prices) -> Waste:
    failed: list[StepTotals] = []
    killed: list[StepTotals] = []
    repeated: list[StepTotals] = []
    for steps in conversations:
        failed += [step for step in steps if step.failed_attempts]
        killed += [step for step in steps if step.framing is _KILLED]
        repeated += [steps[at] for loop in loops_in([step.signature for step in steps]) for at in loop[1:]]

    def wasted(steps: Sequence[StepTotals], number: int, *, in_failed_attempts: bool = False) -> Wasted:
        charges = [
            [each for each in step.charges if each.failed is in_failed_attempts and not each.is_sum] for step in steps
        ]
        return Wasted(number, add_tokens(each.tokens for own in charges for each in own), cost_of(charges, prices))

    return Waste(
        wasted(failed, sum(step.failed_attempts for step in failed), in_failed_attempts=True),
        wasted(killed, len(killed)),
        wasted(repeated, len(repeated)),
    )
