"""Reads everything once, for the commands that print and exit.

Worker processes only make cache entries. This process then takes those as it takes any others, and reads for itself
whatever is left, such as a file that is still growing. So a worker that dies loses nothing.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import TypeVar

from inspector.cache.cache_file import Entry
from inspector.discovery.recognition import FileRecogniser
from inspector.discovery.scanner import PathScanner
from inspector.kit.feed import SingleFeed
from inspector.model.problem import Problem
from inspector.reading.inspection import Inspection
from inspector.reading.tracked import DELETED, Tracked
from inspector.system.clock import never

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
Progress = Callable[[float], None]

_SLICE = 0.1
_MOST_READINGS = 3
_MOST_WORKERS = 8
_WORTH_FORKING = 0.15
"""Seconds of work still to do. Starting the workers takes 40 ms."""
_RECOGNITION_SECONDS, _SECONDS_A_BYTE = 2e-4, 5e-9


def silently(share: float) -> None:
    """The `Progress` that shows nothing."""


def in_workers(jobs: Sequence[_Job], work: Callable[[_Job], _Result]) -> Iterator[_Result]:
    """Yield the results of the first jobs or of all, in order. Where forking is unsafe or no help, there are none."""
    if sys.platform != "linux" or threading.active_count() > 1 or len(jobs) < 2:
        return
    if (cores := len(os.sched_getaffinity(0))) > 1:
        from inspector.reading.workers import share_out  # It takes 15 ms to import.

        yield from share_out(jobs, work, min(cores, _MOST_WORKERS, len(jobs)))


def find_feeds(inspection: Inspection, progress: Progress, *, may_fork: bool, wants_digests: bool) -> list[Tracked]:
    """Scan every place, and return the feeds with the newest files first."""
    if may_fork:
        _recognise_in_workers(inspection, progress, wants_digests)
    for _ in inspection.scan():
        pass
    return list(inspection.tracked.values())


def read_digests(inspection: Inspection, progress: Progress = silently, *, may_fork: bool = False) -> None:
    """Bring every feed's digests up to date."""
    _read_until_stable(inspection, progress, may_fork, None)


def read_steps(inspection: Inspection, keys: set[str] | None, progress: Progress = silently) -> None:
    """Read the steps of the feeds with those keys, or of all."""
    _read_until_stable(inspection, progress, False, lambda key: keys is None or key in keys)


def _read_until_stable(
    inspection: Inspection, progress: Progress, may_fork: bool, wants_steps: Callable[[str], bool] | None
) -> None:
    for _ in range(_MOST_READINGS):
        with inspection.probe.at_leisure():
            feeds = find_feeds(inspection, progress, may_fork=may_fork, wants_digests=True)
            for tracked in sorted(feeds, key=attrgetter("feed.path")):
                if wants_steps and wants_steps(tracked.feed.key):
                    tracked.want_steps()
                elif tracked.behind:
                    tracked.update(never, may_read=False)
            unread = [each for each in feeds if each.behind or each.undecided]
            _read(inspection, unread, progress, may_fork)
        inspection.losses += (Problem(each.feed.path, DELETED) for each in unread if each.feed.is_gone)
        replaced = [each.feed.key for each in feeds if each.feed.outdated]
        if not replaced:
            break
    inspection.losses += (Problem(path, "it keeps being replaced") for path in replaced)


def _read(inspection: Inspection, feeds: Sequence[Tracked], progress: Progress, may_fork: bool) -> None:
    start, shown = time.process_time(), 0
    for done, tracked in enumerate(feeds):
        if may_fork and done and (time.process_time() - start) / done * (len(feeds) - done) > _WORTH_FORKING:
            may_fork, shown = False, done
            for entries in in_workers(feeds[done:], lambda each: _entries_of(inspection, each)):
                inspection.cache.absorb(entries)
                progress((shown := shown + 1) / len(feeds))
        while not tracked.catch_up(inspection.clock.limit(_SLICE)):
            progress(max(shown, done + tracked.feed.progress) / len(feeds))
        progress(max(shown, done + 1) / len(feeds))


def _entries_of(inspection: Inspection, tracked: Tracked) -> list[Entry]:
    with inspection.cache.collecting() as entries:
        tracked.read_for_the_cache()
    return entries


def _recognise_in_workers(inspection: Inspection, progress: Progress, wants_digests: bool) -> None:
    """A file that the cache does not know is recognised and read by the same worker, while its start is at hand."""
    place_of = {file: place for place in inspection.places for file in place.unrecognised_files()}
    files = sorted(place_of, key=attrgetter("modified_at"), reverse=True)
    size = sum(file.size for file in files)
    if len(files) * _RECOGNITION_SECONDS + (size * _SECONDS_A_BYTE if wants_digests else 0) < _WORTH_FORKING:
        return

    def work(file: FileRecogniser) -> list[Entry]:
        return _entries_of_file(inspection, place_of[file], file, wants_digests)

    done = 0
    for entries, file in zip(in_workers(files, work), files, strict=False):
        inspection.cache.absorb(entries)
        done += file.size
        progress(done / max(1, size))


def _entries_of_file(inspection: Inspection, place: PathScanner, file: FileRecogniser, to_read: bool) -> list[Entry]:
    with inspection.cache.collecting() as entries:
        feeds = place.feeds_of(file)
        # The sessions of a store are shared out one by one later, and so is a log that the cache cannot describe.
        if to_read and entries and file.claim and isinstance(file.claim.place, SingleFeed):
            for feed in feeds:
                inspection.new_tracked(feed).read_for_the_cache()
    return entries
