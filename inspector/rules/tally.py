"""Reduces steps to what totals need of them, adds that up, and packs it into batches."""

import math
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b

from msgspec import msgpack

from inspector.model.cost import Cost, Prices
from inspector.model.digest import Batch, Call, Digest, Tally, ToolUse
from inspector.model.facts import Facts
from inspector.model.step import Step
from inspector.model.tokens import add_tokens
from inspector.model.tool import ToolState
from inspector.model.vocabulary import STOP_REASON_KEYS, Framing
from inspector.rules.cost import (
    add_costs,
    cost_of,
    cost_of_tally,
    lacks_a_count,
    own_charges,
    run_charges,
    side_charges,
    spends_of,
)
from inspector.rules.telling_line import failure_of
from inspector.rules.time_spent import busy_time

_FRAMINGS = tuple(Framing)
_FAILED_TOOL, _KILLED = ToolState.FAILED, Framing.KILLED
_SPARE_BITS = 4
"""Python keeps a number of 60 bits in a third less memory than one of 64."""
_ERROR_COMPARED = 640
_unpack = msgpack.Decoder(list[Call]).decode


def call_of(step: Step, repeats: bool = False) -> Call:
    tail = step.tail
    tools = [
        ToolUse(tool.name, tool.started_at, tool.ended_at, failure_of(tool) if tool.state is _FAILED_TOOL else None)
        for tool in tail.tools
    ]
    charges = own_charges(step, is_totalled=step.is_totalled)
    common = (step.seq, step.started_at, step.ended_at, tail.model, step.framing, step.stop_reason, tail.attempts)
    if tail.attempts == 1 and not (tail.attempt_open or tail.error):
        return Call(*common, step.attempts_exact, charges, tuple(tools), repeats, undone=step.undone)
    failed = sum(1 for each in tail.history if each.errors)
    waits = (each.errors[-1].retry_after or 0.0 for each in tail.history[:-1] if each.errors)
    return Call(
        *common,
        step.attempts_exact,
        charges,
        tuple(tools),
        repeats,
        retries=max(0, tail.attempts + tail.attempt_open - 1),
        failed_attempts=tail.attempts - 1 if tail.framing is Framing.COMPLETE else failed,
        retry_seconds=min(step.seconds or 0.0, sum(waits, 0.0)),
        errors=tuple((attempt.number, error) for attempt in tail.history for error in attempt.errors),
        undone=step.undone,
    )


def calls_beside(step: Step, identity: int) -> Iterator[tuple[Call, int]]:
    """Yield each call that counts with a step and is none, with its identity. Each has its own model."""
    dates = [*(each.at for each in step.side_calls), *(None for _ in step.run_usage)]
    for number, (charge, at) in enumerate(zip((*side_charges(step), *run_charges(step)), dates, strict=True)):
        moment = step.ended_at or step.started_at
        call = Call(
            step.seq, moment, moment, charge.model, Framing.COMPLETE, None, 0, True, (charge,), (), is_step=False
        )
        yield call, number_for(f"{at} {charge.tokens}" if at else f"{identity} {number}")


def tally_of(calls: Sequence[Call]) -> Tally:
    times = [at for call in calls if (at := call.ended_at or call.started_at)]
    charges = [charge for call in calls for charge in call.charges]
    recorded = [charge.usd for charge in charges if charge.usd]
    errors = [" ".join(error.brief[:_ERROR_COMPARED].split()) for call in calls for _, error in call.errors]
    steps = [call for call in calls if call.is_step]
    tools = [tool for call in calls for tool in call.tools]
    framings, reasons = [call.framing for call in steps], [call.stop_reason for call in steps]
    return Tally(
        steps=len(steps),
        calls=len(calls),
        earliest=min(times, default=None),
        latest=max(times, default=None),
        undated=len(calls) - len(times),
        models=tuple(dict.fromkeys([call.model for call in calls])),
        framing=tuple(map(framings.count, _FRAMINGS)),
        stop_reasons=tuple(map(reasons.count, STOP_REASON_KEYS.values())),
        attempts=sum([call.attempts for call in calls]),
        retries=sum([call.retries for call in calls]),
        attempts_exact=all([call.attempts_exact for call in calls]),  # noqa: C419 - a list is quicker.
        errors=tuple(Counter(errors).items()) if errors else (),
        tool_calls=len(tools),
        failed_tools=len([tool for tool in tools if tool.failure is not None]),
        tokens=add_tokens([charge.tokens for charge in charges]),
        time=busy_time(calls if len(steps) == len(calls) else [each for each in calls if each.is_step or each.tools]),
        recorded_usd=math.fsum(recorded) if recorded else None,
        spends=spends_of(charges),
        uncounted=sum([lacks_a_count(call.charges) for call in calls if call.is_step or call.charges]),
        is_totalled=any([charge.is_totalled for charge in charges]),  # noqa: C419
        has_waste=_KILLED in framings or any(call.repeats or call.failed_attempts for call in calls),
        has_call_in_flight=framings[-1:] == [Framing.IN_FLIGHT],
    )


def batch_of(calls: Sequence[Call], identities: Sequence[int]) -> Batch:
    return Batch(tally_of(calls), zlib.compress(msgpack.encode(calls), 1), array("Q", identities).tobytes())


def calls_in(batch: Batch) -> list[Call]:
    return _unpack(zlib.decompress(batch.packed_calls))


def identities_in(batch: Batch) -> Sequence[int]:
    return memoryview(batch.identities).cast("Q").tolist()


def identity_of(step: Step, facts: Facts) -> int:
    """Return the number by which a call's copies are recognised. Where the format gives none, all of it must agree."""
    if step.identity is not None:
        return number_for(step.identity)
    at = None if step.dated_by_file else step.started_at
    return number_for(f"{facts.id} {facts.name} {step.seq} {at} {step.tail.tokens} {step.tail.text}")


def identity_of_run(facts: Facts) -> int:
    return number_for(f"{facts.source} {facts.id}")


def number_for(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) >> _SPARE_BITS


def cost_of_batch(batch: Batch, prices: Prices) -> Cost:
    return cost_of_tally(batch.tally, prices) or cost_of([call.charges for call in calls_in(batch)], prices)


def cost_of_digest(digest: Digest, prices: Prices) -> Cost:
    if len(digest.batches) == 1:
        return cost_of_batch(digest.batches[0], prices)
    return add_costs([cost_of_batch(batch, prices) for batch in digest.batches])


def batches_as_seen(digest: Digest, newest: Step | None) -> Sequence[Batch]:
    """Return a digest's batches, with the newest call as in flight if the steps view says that it is."""
    if newest is None or not newest.in_flight:
        return digest.batches
    *earlier, last = digest.batches
    calls = [
        call_of(newest, each.repeats) if each.seq == newest.seq and each.is_step else each for each in calls_in(last)
    ]
    return (*earlier, batch_of(calls, identities_in(last)))
