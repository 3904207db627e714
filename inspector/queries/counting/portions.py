"""Picks out the calls that a total is made of, a batch at a time wherever a whole batch is wanted."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from inspector.model.digest import Batch, Call, Tally
from inspector.model.frozen import Frozen
from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import Framing
from inspector.queries.counting.seen_calls import SeenCalls
from inspector.queries.filter import ALWAYS, Filter
from inspector.rules.tally import batches_as_seen, calls_in, identities_in, identity_of_run, tally_of

GroupKey = Callable[[Assessment, float | None, str | None], Hashable]
"""Given a conversation, and a call's time and model, names its group. Calls between two of one group are in it too."""


class Portion(Frozen, frozen=True):
    """Some calls of one conversation, with their tally."""

    run: Assessment
    family: str
    """The key of its topmost chosen ancestor."""
    tally: Tally
    source: Batch | list[Call]

    @property
    def calls(self) -> list[Call]:
        return self.source if isinstance(self.source, list) else calls_in(self.source)

    def only(self, calls: list[Call]) -> "Portion":
        return Portion(self.run, self.family, tally_of(calls), calls)


class Credit(NamedTuple):
    """The wanted calls, each credited to one conversation."""

    portions: list[Portion]
    copies: dict[str, list[int]]
    """By conversation, the numbers of the wanted steps that count in another."""
    doubles: set[str]
    """The conversations that are only a second record of one."""


def credit(runs: Sequence[Assessment], filter: Filter) -> Credit:
    """A call belongs to the oldest conversation that has it, and to a stored session before a capture."""
    found = Credit([], {}, set())
    seen = SeenCalls((batch for run in runs for batch in run.digest.batches), filter.counted_elsewhere)
    top_of: dict[str | None, Assessment] = {}
    for run in runs:
        top_of[run.key] = top_of.get(run.parent_key, run)
    stored_models = _models_of_stored_sessions(runs, top_of)
    met: set[tuple[str, str]] = set()
    for run in in_order_of_credit(runs):
        top, count = top_of[run.key], len(found.portions)
        stored = stored_models.get((top.source, top.id)) if top.facts.is_capture else None
        _credit_run(run, top.key, filter, stored, seen, found)
        if run.key in found.copies and not any(each.tally.steps for each in found.portions[count:]):
            is_known = (run.source, run.id) in met or identity_of_run(run.facts) in filter.counted_elsewhere
            found.doubles.update((run.key,) if is_known or stored is not None else ())
        met.add((run.source, run.id))
    return found


def in_order_of_credit(runs: Iterable[Assessment]) -> list[Assessment]:
    return sorted(runs, key=lambda each: (each.facts.is_capture, each.facts.born, each.last_active or 0.0))


def _models_of_stored_sessions(
    runs: Sequence[Assessment], top_of: Mapping[str | None, Assessment]
) -> dict[tuple[str, str], set[str]]:
    """For each session of which there is also a capture, return the models that it and its children called."""
    captured = {(each.source, each.id) for each in runs if each.facts.is_capture}
    models: dict[tuple[str, str], set[str]] = {}
    for run in runs if captured else ():
        top = top_of[run.key]
        if not top.facts.is_capture and (top.source, top.id) in captured and run.digest.step_count:
            models.setdefault((top.source, top.id), set()).update(run.digest.models)
    return models


def _credit_run(
    run: Assessment, family: str, filter: Filter, stored: set[str] | None, seen: SeenCalls, found: Credit
) -> None:
    """With `stored`, it is a capture of a session, and adds only what it has of models that the session lacks."""
    is_choosy = filter.period != ALWAYS or bool(filter.models)
    for batch in batches_as_seen(run.digest, run.newest):
        whole = Portion(run, family, batch.tally, batch)
        is_wanted = _is_all_wanted(whole, filter) if is_choosy else True
        if is_wanted is False:
            continue
        if is_wanted and stored is None and seen.is_whole_batch_new(batch):
            found.portions.append(whole)
            continue
        kept, known_models = [], stored or set()
        for call, identity in zip(whole.calls, identities_in(batch), strict=True):
            if not is_call_wanted(call, run, filter):
                continue
            is_in_a_total = not call.is_step and (stored is not None or call.charges[0].is_totalled)
            is_known = (is_in_a_total and call.model in known_models) or (call.is_step and stored is not None)
            if not is_known and seen.is_new(identity):
                kept.append(call)
            elif call.is_step:
                found.copies.setdefault(run.key, []).append(call.seq)
                known_models = known_models | {call.model or ""}
        if kept:
            found.portions.append(whole.only(kept))


def grouped(portions: Iterable[Portion], key_of: GroupKey) -> Iterator[tuple[Hashable, Portion]]:
    """Yield each portion with its group, after dividing those whose calls are in several."""
    for portion in portions:
        run, tally = portion.run, portion.tally
        keys = {key_of(run, at, model) for at in extreme_times(portion) for model in tally.models}
        if len(keys) == 1:
            yield keys.pop(), portion
            continue
        groups: dict[Hashable, list[Call]] = {}
        for call in portion.calls:
            groups.setdefault(key_of(run, call.at or run.last_active, call.model), []).append(call)
        yield from ((key, portion.only(calls)) for key, calls in groups.items())


def extreme_times(portion: Portion) -> tuple[float | None, ...]:
    """A call with no recorded time is dated by its conversation."""
    tally = portion.tally
    times = (tally.earliest, tally.latest) if tally.earliest else ()
    return (*times, portion.run.last_active) if tally.undated else times


def _is_all_wanted(portion: Portion, filter: Filter) -> bool | None:
    """Return None if some of the calls are wanted, or may be."""
    times, period = [at or 0.0 for at in extreme_times(portion)], filter.period
    models = list(map(filter.wants_model, portion.tally.models))
    is_over = max(times) < period.since and not portion.tally.has_call_in_flight
    if is_over or min(times) >= period.until or not any(models):
        return False
    return (all(map(period.holds, times)) and all(models)) or None


def is_call_wanted(call: Call, run: Assessment, filter: Filter) -> bool:
    return filter.wants_call(call.at or run.last_active or 0.0, call.model, in_flight=call.framing is Framing.IN_FLIGHT)


def identities_of(runs: Sequence[Assessment]) -> list[int]:
    """Return the numbers by which another machine recognises its copies of these conversations and their calls."""
    calls = (identity for run in runs for batch in run.digest.batches for identity in identities_in(batch))
    return [*calls, *(identity_of_run(each.facts) for each in runs)]
