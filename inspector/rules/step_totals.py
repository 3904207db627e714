"""Reduces steps to what totals need of them."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import msgpack

from inspector.model.facts import Facts, StepTotals
from inspector.model.step import Step
from inspector.model.vocabulary import Framing
from inspector.rules.cost import charges_of


def totals_of(steps: Iterable[Step]) -> Iterator[StepTotals]:
    return (_totals(step) for step in steps if step.is_read)


def condense(facts: Facts) -> Facts:
    """Return facts that give the same verdict and totals from less. A verdict rests on the newest step alone."""
    return facts._replace(steps=facts.steps[-1:], earlier=_Packable((*facts.earlier, *totals_of(facts.steps[:-1]))))


class _Packable(tuple[StepTotals, ...]):
    """Is pickled as MessagePack, which passes it from a worker process five times as fast."""

    def __reduce__(self) -> tuple[Callable[[bytes], object], tuple[bytes]]:
        return _unpack, (msgpack.encode(self),)


def _unpack(data: bytes) -> tuple[StepTotals, ...]:
    return msgpack.decode(data, type=tuple[StepTotals, ...])


def _totals(step: Step) -> StepTotals:
    tail, start, end = step.tail, step.started_at, step.ended_at
    errors: tuple[str, ...] = ()
    waited, failed, retries, tools = 0.0, 0, 0, []
    if tail.attempts != 1 or tail.attempt_open or tail.error:
        errors = tuple(error.brief for attempt in tail.history for error in attempt.errors)
        failed = (
            tail.attempts - 1 if tail.framing is Framing.COMPLETE else sum(1 for each in tail.history if each.errors)
        )
        retries = max(0, tail.attempts + tail.attempt_open - 1)
        waits = (each.errors[-1].retry_after or 0.0 for each in tail.history[:-1] if each.errors)
        waited = min(step.seconds or 0.0, sum(waits))
    for tool in tail.tools:
        if interval := _interval(tool.started_at, tool.ended_at):
            tools.append(interval)
    return StepTotals(
        step.identity,
        end or start,
        tail.model,
        step.framing,
        step.stop_reason,
        tail.attempts,
        retries,
        step.attempts_exact,
        errors,
        step.counted_tokens,
        _interval(start, end),
        waited,
        tuple(tools),
        charges_of(step),
        failed,
        step.signature,
    )


def _interval(start: float | None, end: float | None) -> tuple[float, float] | None:
    if start is None or end is None:
        return None
    return start, end if end > start else start
