"""Every error in some conversations, recovered ones too."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.model.error import Error
from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import Framing
from inspector.queries.filter import EVERYTHING, Filter
from inspector.queries.portions import portions_of
from inspector.schema.amounts import time_of
from inspector.schema.findings import StepError
from inspector.system.json_values import dump, parse

_SHARED_KEYS = ("type", "conversation", "task_path", "error")


def errors_in(runs: Iterable[Assessment], filter: Filter = EVERYTHING) -> Iterator[StepError]:
    """Yield them in the conversations' order. The error of a call that a fork copied comes once."""
    runs = list(runs)
    by_run: dict[str, list[StepError]] = {each.key: list(_own_errors(each)) for each in runs}
    has_errors = [each for each in runs if any(batch.tally.errors for batch in each.digest.batches)]
    for portion in portions_of(has_errors, filter)[0]:
        run = portion.run
        for call in portion.calls if portion.tally.errors and not run.facts.own_errors else ():
            for attempt, error in call.errors:
                by_run[run.key].append(
                    StepError(
                        **_about(run, error, error.at or call.at),
                        step=call.seq,
                        attempt=attempt,
                        recovered=call.framing is Framing.COMPLETE,
                        resumed=run.newest is not None and call.seq != run.newest.seq,
                        retrying=call.framing is Framing.IN_FLIGHT,
                    )
                )
    return (error for own in by_run.values() for error in own)


def as_recorded(error: Error) -> dict[str, Any]:
    """Return the error's record as it is on disk, or just its message if the record is not an object."""
    record = _writable(parse(error.text.encode(errors="replace")))
    return record if type(record) is dict else {"message": error.message}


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
