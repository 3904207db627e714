"""Picks out the calls that a total is made of, a batch at a time wherever a whole batch is wanted."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from inspector.model.digest import Batch, Call, Tally
from inspector.model.frozen import Frozen
from inspector.model.judged.assessment import Assessment
from inspector.model.vocabulary import Framing
from inspector.queries.filter import ALWAYS, Filter
from inspector.rules.tally import batches_as_seen, calls_in, identities_in, tally_of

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


def portions_of(runs: Iterable[Assessment], filter: Filter) -> tuple[list[Portion], int]:
    """Return the wanted calls, each credited to the first conversation that has it, and the number of copies."""
    portions, copies = [], 0
    seen: set[int] = set()
    family_of: dict[str | None, str] = {}
    is_choosy = filter.period != ALWAYS or bool(filter.models)
    for run in runs:
        family = family_of[run.key] = family_of.get(run.parent_key, run.key)
        for batch in batches_as_seen(run.digest, run.newest):
            whole = Portion(run, family, batch.tally, batch)
            is_wanted = _is_all_wanted(whole, filter) if is_choosy else True
            if is_wanted is False:
                continue
            identities = identities_in(batch)
            if is_wanted and _are_all_new(identities, seen):
                portions.append(whole)
                continue
            wanted = [pair for pair in zip(whole.calls, identities, strict=True) if _is_wanted(pair[0], run, filter)]
            if kept := [call for call, identity in wanted if _are_all_new((identity,), seen)]:
                portions.append(whole.only(kept))
            copies += len(wanted) - len(kept)
    return portions, copies


def grouped(portions: Iterable[Portion], key_of: GroupKey) -> Iterator[tuple[Hashable, Portion]]:
    """Yield each portion with its group, after dividing those whose calls are in several."""
    for portion in portions:
        run, tally = portion.run, portion.tally
        keys = {key_of(run, at, model) for at in _extreme_times(portion) for model in tally.models}
        if len(keys) == 1:
            yield keys.pop(), portion
            continue
        groups: dict[Hashable, list[Call]] = {}
        for call in portion.calls:
            groups.setdefault(key_of(run, call.at or run.last_active, call.model), []).append(call)
        yield from ((key, portion.only(calls)) for key, calls in groups.items())


def _are_all_new(identities: Sequence[int], seen: set[int]) -> bool:
    """If they are, they have been seen from now on. A call with no identity is always new."""
    own = set(identities)
    repeats = len(identities) - len(own)
    if 0 in own:
        own.remove(0)
        repeats -= identities.count(0) - 1
    if repeats or not seen.isdisjoint(own):
        return False
    seen |= own
    return True


def _extreme_times(portion: Portion) -> tuple[float | None, ...]:
    """A call with no recorded time is dated by its conversation."""
    tally = portion.tally
    times = (tally.earliest, tally.latest) if tally.earliest else ()
    return (*times, portion.run.last_active) if tally.undated else times


def _is_all_wanted(portion: Portion, filter: Filter) -> bool | None:
    """Return None if some of the calls are wanted, or may be."""
    times, period = [at or 0.0 for at in _extreme_times(portion)], filter.period
    models = list(map(filter.wants_model, portion.tally.models))
    is_over = max(times) < period.since and not portion.tally.has_call_in_flight
    if is_over or min(times) >= period.until or not any(models):
        return False
    return (all(map(period.holds, times)) and all(models)) or None


def _is_wanted(call: Call, run: Assessment, filter: Filter) -> bool:
    return filter.wants_call(call.at or run.last_active or 0.0, call.model, in_flight=call.framing is Framing.IN_FLIGHT)
