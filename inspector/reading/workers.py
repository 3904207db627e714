"""Shares work out among forked copies of this process."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_BATCHES_EACH = 48
"""Smaller batches end more evenly, and each costs about 0.2 ms."""
_inherited: list[Callable[[int], Any]] = []
"""In a worker, what it does with each job's index. It comes by the fork, so neither it nor a job is pickled."""


def share_out(jobs: Sequence[_Job], work: Callable[[_Job], _Result], workers: int) -> Iterator[_Result]:
    """Yield the jobs' results in order. It stops early if a worker dies or cannot start, and leaves the rest undone."""
    size = max(1, len(jobs) // (workers * _BATCHES_EACH))
    with suppress(BrokenExecutor, OSError, NotImplementedError):
        context = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(workers, context, _begin, (lambda at: work(jobs[at]),))
        try:
            yield from pool.map(_work, range(len(jobs)), chunksize=size)
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[int], Any]) -> None:
    _inherited.append(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for its next job for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(at: int) -> Any:
    return _inherited[0](at)
