"""Stores a feed's digests, and takes them back while they are still true."""

from collections.abc import Sequence
from sys import intern
from typing import final
from zlib import crc32

from msgspec import msgpack
from msgspec.structs import force_setattr, replace

from inspector.cache.cache import Cache
from inspector.kit.feed import Feed
from inspector.model.digest import Digest
from inspector.model.frozen import Stored
from inspector.system import files
from inspector.system.inputs import Fingerprint, Inputs


@final
class Shared(Stored, frozen=True):
    """What a feed takes from files that other conversations share, as it was before the feed was read."""

    files_state: int | None
    """While the files are in this state, the part need not be compared."""
    checksum: int


class _Entry(Stored, frozen=True):
    fingerprint: Fingerprint
    shared: Shared
    digests: tuple[Digest, ...]


_KIND = "digests"
_OFTEN_EQUAL = ("scope", "source", "project", "folder", "branch", "version")
_ENTRY = msgpack.Decoder(_Entry)


def cached_as(feed: Feed) -> str:
    return feed.source if feed.key == feed.path else f"{feed.source} {feed.key}"


def recall(feed: Feed, cache: Cache, now: float, *, is_fresh: bool) -> Sequence[Digest] | None:
    """The files of an entry that `is_fresh` are not looked at again."""
    entry = cache.take(_KIND, feed.path, _ENTRY, cached_as(feed)) if feed.path else None
    if entry is None or not (is_fresh or entry.fingerprint.still_holds()):
        return None
    shared = shared_by(feed, now, entry.shared)
    if shared is None or shared.checksum != entry.shared.checksum:
        return None
    if shared.files_state not in (None, entry.shared.files_state):
        cache.put(_KIND, feed.path, replace(entry, shared=shared), cached_as(feed))
    for digest in entry.digests:
        _share_texts(digest, feed.path)
    return entry.digests


def _share_texts(digest: Digest, path: str) -> None:
    """Decoding makes every text anew. To share these equal ones saves a tenth of a large history's memory."""
    facts = digest.facts
    for holder in (facts, digest.newest, digest.turn_start):
        if holder and holder.path == path:
            force_setattr(holder, "path", path)
    for name in _OFTEN_EQUAL:
        force_setattr(facts, name, intern(getattr(facts, name)))


def store(feed: Feed, cache: Cache, inputs: Inputs, shared: Shared, digests: Sequence[Digest]) -> None:
    if inputs.is_reliable and not feed.outdated and not any(each.facts.problem for each in digests):
        cache.put(_KIND, feed.path, _Entry(inputs.fingerprint(), shared, tuple(digests)), cached_as(feed))


def shared_by(feed: Feed, now: float, known: Shared | None = None) -> Shared | None:
    """Return None if it cannot be found out."""
    state = None
    if feed.shared_files:
        with Inputs(now) as inputs:
            for path in feed.shared_files:
                files.status(path)
        state = inputs.state if inputs.is_reliable else None
        if known and state is not None and state == known.files_state:
            return known
    try:
        part = feed.shared_part()
    except OSError:
        return None
    return Shared(state, crc32(ascii(part).encode()))
