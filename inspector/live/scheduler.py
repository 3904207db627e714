"""Runs all the reading on one thread, in short slices, for the screen, `follow` and `check --wait` alike.

Urgent tasks get a slice before each slice of anything else. The other priorities take turns, so none of them starves.
"""

import heapq
import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from inspector.system.clock import Clock, TimeIsUp

SLICE = 0.01


class Priority(IntEnum):
    URGENT = 0
    """What the operator is looking at, and the snapshot that shows it."""
    CHANGED = 1
    """The other feeds that have changed."""
    VIEW = 2
    """A transcript, a search or a page of raw bytes."""
    SCAN = 3
    BACKLOG = 4
    """Feeds that have not been read yet."""


_REST = {Priority.CHANGED: 2}
"""However many feeds change at once, they get a third of the time, and leave the rest to the screen."""


class Task:
    """`work` does one slice, and returns False if it must be called again."""

    def __init__(self, work: Callable[[TimeIsUp], bool], priority: Priority) -> None:
        self.work, self.priority = work, priority
        self.turn: _Turn | None = None
        self.ended_at = -math.inf
        self.cost = 0.0
        """The seconds that its last whole run took."""
        self.cost_so_far = 0.0


class _Turn(NamedTuple):
    due: float
    serial: int
    priority: Priority
    task: Task


def in_slices(steps: Iterator[object], time_is_up: TimeIsUp) -> bool:
    """Run a generator until time is up. Return whether it has ended."""
    return not any(time_is_up() for _ in steps)


class Scheduler:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._queues: dict[Priority, list[_Turn]] = {priority: [] for priority in Priority}
        self._rested_at = dict.fromkeys(Priority, -math.inf)
        self._serial = count()
        self._calls: deque[Callable[[], object]] = deque()
        self._wake = threading.Event()

    def ask(self, task: Task, *, after: float = 0.0, gap: float = 0.0, rest: float = 0.0, rank: float = 0.0) -> None:
        """Have a task run `after` that many seconds, unless it is due sooner already.

        Since its last run, `gap` seconds must have passed, and `rest` times what that run took. Of the tasks that have
        a `rank`, the highest goes first, and they all go before those that have none.
        """
        now, old = self.clock.monotonic(), task.turn
        due = max(now + after, task.ended_at + max(gap, rest * task.cost))
        if old is None or (due, task.priority) < (max(old.due, now), old.priority):
            task.turn = _Turn(-rank if rank else due, next(self._serial), task.priority, task)
            heapq.heappush(self._queues[task.priority], task.turn)

    def call_soon(self, call: Callable[[], object]) -> None:
        """Have the scheduler's thread make a call. This is the only method that other threads may use."""
        self._calls.append(call)
        self._wake.set()

    def run(self) -> None:
        """Give a slice to each priority that has something to do."""
        self.run_urgent()
        for priority in list(Priority)[1:]:
            if self._run_slice(priority):
                self.run_urgent()

    def wait(self) -> None:
        """Sleep until there is something to do."""
        due = min(map(self._next_due, Priority))
        if not self._calls and (pause := due - self.clock.monotonic()) > 0:
            self.clock.sleep(min(pause, 60.0), self._wake)
        self._wake.clear()

    def run_urgent(self) -> None:
        while self._calls:
            self._calls.popleft()()
        self._run_slice(Priority.URGENT)

    def _next_due(self, priority: Priority) -> float:
        queue = self._queues[priority]
        while queue and queue[0].task.turn is not queue[0]:
            heapq.heappop(queue)
        return max(queue[0].due, self._rested_at[priority]) if queue else math.inf

    def _run_slice(self, priority: Priority) -> bool:
        """Return whether anything ran."""
        start = now = self.clock.monotonic()
        if self._next_due(priority) > now:
            return False
        time_is_up = self.clock.limit(SLICE)
        while self._next_due(priority) <= now < start + SLICE:
            task, began = heapq.heappop(self._queues[priority]).task, now
            task.turn = None
            done = task.work(time_is_up)
            now = self.clock.monotonic()
            task.cost_so_far += now - began
            if done:
                task.cost, task.cost_so_far, task.ended_at = task.cost_so_far, 0.0, now
            else:
                self.ask(task)
        self._rested_at[priority] = now + _REST.get(priority, 0) * min(SLICE, now - start)
        return True
