"""Reads everything once, for the commands that print and exit."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence

from inspector.core.choice import Choice, InspectError, choices, find
from inspector.core.record import Record
from inspector.core.tree import Conversation
from inspector.reading.inspection import Inspection
from inspector.reading.tracked import Tracked
from inspector.sources.protocol import Depth

Progress = Callable[[float], None]

_SLICE = 0.1
_WORTH_FORKING = 0.25
"""Seconds of reading still to do. Starting workers and sending their results back costs about a fifth of this."""
_MOST_WORKERS = 8

_shared: Sequence[Tracked] = ()


def choose(inspection: Inspection, wanted: str | None, since: float | None, lock: str | None) -> None:
    """Settle `-c`, `--since` and `--lock`. The first and last need a glance at everything."""
    inspection.choice = Choice(since=since)
    if wanted is None and lock is None:
        return
    inspection.choice = Choice()
    tree = read_once(inspection, Depth.GLANCE)
    if wanted is None and len(tree) != 1:
        raise InspectError(f"--lock needs one conversation, and there are {len(tree)}. Add -c:{choices(tree)}")
    chosen = tree[0] if wanted is None else find(tree, wanted)
    if lock is not None:
        inspection.owner(chosen).use_lock(os.path.realpath(lock))
    inspection.choice = Choice(chosen.key, since)


def read_once(
    inspection: Inspection, depth: Depth, progress: Progress = lambda share: None, *, may_fork: bool = False
) -> Sequence[Conversation]:
    """With `may_fork` the reading may be done by other processes, after which no step can be opened."""
    for _ in inspection.scan():
        pass
    feeds = list(inspection.tracked.values())
    if inspection.choice != Choice():
        _read_all(feeds, lambda share: progress(0.0), may_fork=False)
        feeds = list(dict.fromkeys(map(inspection.owner, inspection.tree())))
    for tracked in feeds:
        tracked.deepen(depth)
    _read_all(feeds, progress, may_fork=may_fork)
    return inspection.tree()


def _read_all(feeds: Sequence[Tracked], progress: Progress, *, may_fork: bool) -> None:
    may_fork = may_fork and sys.platform == "linux" and threading.active_count() == 1
    workers = min(len(os.sched_getaffinity(0)), _MOST_WORKERS) if may_fork else 1
    start = time.process_time()
    for done, tracked in enumerate(feeds):
        left = len(feeds) - done
        if workers > 1 and done and left > 1 and (time.process_time() - start) / done * left > _WORTH_FORKING:
            if _read_in_workers(feeds, done, workers, progress):
                return
            workers = 1
        while not tracked.catch_up(time.monotonic() + _SLICE):
            progress((done + min((record.progress for record in tracked.records), default=0.0)) / len(feeds))
        progress((done + 1) / len(feeds))


def _read_in_workers(feeds: Sequence[Tracked], done: int, workers: int, progress: Progress) -> bool:
    """False if this machine will not give us workers."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    global _shared  # noqa: PLW0603 - a forked worker inherits it, and feeds cannot be pickled.
    _shared = feeds
    gc.freeze()
    batch = max(1, min(16, (len(feeds) - done) // (workers * 16)))
    try:
        pool = ProcessPoolExecutor(workers, get_context("fork"), _become_worker)
        try:
            for at, records in enumerate(pool.map(_read_one, range(done, len(feeds)), chunksize=batch), done):
                feeds[at].records = records
                progress((at + 1) / len(feeds))
        finally:
            pool.shutdown(cancel_futures=True)
    except (OSError, NotImplementedError, BrokenProcessPool):
        return False
    return True


def _become_worker() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)


def _read_one(at: int) -> Sequence[Record]:
    _shared[at].catch_up()
    return _shared[at].records
