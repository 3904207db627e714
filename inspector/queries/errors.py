"""Every error in some conversations, recovered ones too."""

from collections.abc import Iterator, Sequence
from typing import Any

from inspector.model.digest import Call
from inspector.model.error import Error
from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import Cause, Framing
from inspector.queries.counting.portions import credit, in_order_of_credit, is_call_wanted
from inspector.queries.filter import EVERYTHING, Filter
from inspector.rules.tally import batches_as_seen, calls_in, identities_in
from inspector.schema.amounts import time_of
from inspector.schema.findings import Errors, FailedTool, StepError
from inspector.system.json_values import dump, parse

_SHARED_KEYS = ("type", "conversation", "task_path", "error")


def errors_in(runs: Sequence[Assessment], filter: Filter = EVERYTHING) -> Iterator[StepError]:
    """Yield them in the conversations' order. One that several files hold comes once."""
    by_run: dict[str, list[StepError]] = {each.key: list(_own_errors(each)) for each in runs}
    seen: set[tuple[int, int, str]] = set()
    for run, call, identity in _calls_with_errors([each for each in runs if not each.facts.own_errors], filter):
        # A capture may have errors of which its session has no record, so a call's copies are compared by error.
        news = [each for each in call.errors if (identity, each[0], each[1].brief) not in seen]
        seen.update((identity, attempt, error.brief) for attempt, error in news)
        by_run[run.key] += (
            StepError(
                **_about(run, error, error.at or call.at),
                step=call.seq,
                attempt=attempt,
                recovered=call.framing is Framing.COMPLETE,
                resumed=run.newest is None or call.seq != run.newest.seq,
                retrying=call.framing is Framing.IN_FLIGHT,
                undone=call.undone,
            )
            for attempt, error in news
        )
    for run in (each for each in runs if each.facts.last_turn.runner_error and filter.period.overlaps(each)):
        by_run[run.key] += _runner_errors(run)
    return (error for own in by_run.values() for error in own)


def error_report(runs: Sequence[Assessment], filter: Filter, *, with_tools: bool) -> Errors:
    portions = [each for each in credit(runs, filter).portions if each.tally.failed_tools]
    order = {each.key: at for at, each in enumerate(runs)}
    tools = (
        FailedTool(
            conversation=each.run.id,
            project=each.run.project,
            at=time_of(tool.ended_at or call.at or each.run.last_active),
            path=each.run.facts.path,
            full_name=each.run.lineage.full_name,
            step=call.seq,
            tool=tool.name,
            message=tool.failure,
            undone=call.undone,
        )
        for each in sorted(portions, key=lambda each: order[each.run.key])
        for call in each.calls
        for tool in call.tools
        if tool.failure is not None
    )
    return Errors(
        errors=tuple(errors_in(runs, filter)),
        failed_tools=sum(each.tally.failed_tools for each in portions),
        tools=tuple(tools) if with_tools else None,
    )


def _calls_with_errors(runs: Sequence[Assessment], filter: Filter) -> Iterator[tuple[Assessment, Call, int]]:
    for run in in_order_of_credit(runs):
        for batch in batches_as_seen(run.digest, run.newest):
            for call, identity in zip(calls_in(batch), identities_in(batch), strict=True) if batch.tally.errors else ():
                if call.errors and identity not in filter.counted_elsewhere and is_call_wanted(call, run, filter):
                    yield run, call, identity


def as_recorded(error: Error) -> dict[str, Any]:
    """Return the error's record as it is on disk, or just its message if the record is not an object."""
    record = _writable(parse(error.text.encode(errors="replace")))
    return record if type(record) is dict else {"message": error.message}


def _runner_errors(run: Assessment) -> Iterator[StepError]:
    """Yield what its runner said, unless that is only how it stopped, or is its last call's error again."""
    said, last_error = run.facts.last_turn.runner_error, run.newest and run.newest.error
    if said is None or said.cause in (Cause.BY_OPERATOR, Cause.NO_ANSWER):
        return
    if not (last_error and said.cause in (last_error.cause, Cause.OTHER)):
        error = Error(said.message, said.message, hint=said.cause)
        yield StepError(**_about(run, error, None), type="runner_error", step=None, attempt=None)


def _own_errors(run: Assessment) -> Iterator[StepError]:
    newest = run.newest
    for error, keys in run.facts.own_errors:
        shared = _about(run, error, None)
        shared["type"], shared["task_path"] = keys["type"], tuple(_writable(keys["task_path"]) or ())
        own = {name: _writable(value) for name, value in keys.items() if name not in _SHARED_KEYS}
        shared["error"] = _writable(keys["error"], instead=error.text)
        yield StepError(**shared, step=newest and newest.seq, attempt=newest and newest.tail.attempts, own_keys=own)


def _about(run: Assessment, error: Error, at: float | None) -> dict[str, Any]:
    return {
        "conversation": run.id,
        "project": run.project,
        "at": time_of(at or run.last_active),
        "path": run.facts.path,
        "task_path": run.lineage.task_path,
        "trail": run.lineage.trail,
        "full_name": run.lineage.full_name,
        "cause": error.cause,
        "status": error.status,
        "message": error.message,
        "error": as_recorded(error),
        "error_text": error.text,
    }


def _writable(value: object, instead: object = None) -> Any:
    """JSON can be parsed that is nested too deeply to be written again."""
    return value if type(parse(dump([value]).encode())) is list else instead
