"""Leaves out the kept copy of a run whose original is there, and one that a fuller copy makes needless."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from inspector.model.digest import Digest
from inspector.model.judged.assessment import Sighting
from inspector.model.vocabulary import Framing
from inspector.rules.tally import identities_in

_PACKING = re.compile(r"(\.~[0-9]+~)?\.(zst|gz)$")


def without_needless_copies(sightings: Sequence[Sighting]) -> Sequence[Sighting]:
    kept = {_name(each.digest) for each in sightings if each.digest.facts.kept}
    if not kept:
        return sightings
    alike = defaultdict(list)
    for each in (each.digest for each in sightings if _name(each.digest) in kept):
        alike[_name(each)].append(each)
    needless = {id(digest) for own in alike.values() if len(own) > 1 for digest in _needless_among(own)}
    return [each for each in sightings if id(each.digest) not in needless]


def _needless_among(digests: Sequence[Digest]) -> Iterator[Digest]:
    shown: list[tuple[Digest, set[int]]] = []
    for digest in sorted(digests, key=_preference):
        calls = [identity for batch in digest.batches for identity in identities_in(batch)]
        if digest.facts.kept and any(_gives_way(digest, calls, *other) for other in shown):
            yield digest
        else:
            shown.append((digest, set(calls)))


def _gives_way(copy: Digest, calls: Sequence[int], other: Digest, others_calls: set[int]) -> bool:
    """Two that share no call are two runs, as when a capture was written over. An original may have been moved."""
    ours, theirs = copy.facts.trial, other.facts.trial
    is_one_trial = bool(ours and theirs and theirs.folder and ours.folder.endswith(theirs.folder))
    if not other.facts.kept and (is_one_trial or others_calls.intersection(calls)):
        return True
    # A copy that was made during a call has only the start of it, which may not be recognised.
    is_cut = copy.newest and copy.newest.framing is Framing.KILLED and copy.newest.identity is None
    is_of_that_file = _PACKING.sub("", copy.facts.path).endswith(_PACKING.sub("", other.facts.path))
    return (is_of_that_file or is_one_trial) and others_calls.issuperset(calls[: -1 if is_cut else None])


def _name(digest: Digest) -> tuple[str, str, bool]:
    return digest.facts.source, digest.facts.id, digest.facts.is_capture


def _preference(digest: Digest) -> tuple[bool, int, float]:
    return digest.facts.kept, -digest.step_count, -(digest.facts.last_activity_at or 0.0)
