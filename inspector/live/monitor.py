"""Keeps an inspection up to date, by asking the scheduler to read each feed when it may have changed.

File events are hints. A timer also checks what may change without one: a lock's release, a file on a network.
"""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial

from inspector.live.scheduler import Priority, Scheduler, Task
from inspector.reading.inspection import Inspection
from inspector.reading.tracked import Tracked
from inspector.system.clock import TimeIsUp
from inspector.system.files import status
from inspector.system.watching import Watcher

_TICK = 0.2
_QUICK = 0.025
_SWEEP_WATCHING, _SWEEP_POLLING = 0.0002, 0.004
"""The seconds of each tick that go to checking feeds at rest, in turn."""
_MOST_WATCHES = 4000
_LIVELY = 1.0
"""For this long after a change, the feed in focus is polled, since an event takes 40 ms to arrive."""
_RUNNING_FIRST = 1e12


class Monitor:
    """`on_change` is given the feed whose conversations changed, or None if feeds came or went.

    `pace` is the least time between two readings of a feed that is not in focus.
    """

    def __init__(
        self, inspection: Inspection, on_change: Callable[[Tracked | None], object], *, poll: bool, pace: float = 0.25
    ) -> None:
        self.inspection, self.scheduler = inspection, Scheduler(inspection.clock)
        self.focus: Tracked | None = None
        self._on_change, self._poll, self._pace = on_change, poll, pace
        self._scanned = False
        self._remote: str | None = None
        self._watcher = Watcher(lambda paths: self.scheduler.call_soon(partial(self._take_hints, paths)))
        self._readings: dict[Tracked, Task] = {}
        self._behind: set[Tracked] = set()
        self._with_steps: set[Tracked] = set()
        self._focus_changed_at = -math.inf
        self._to_sweep: list[Tracked] = []
        self._concerned: dict[str, list[Tracked]] = {}
        self._scan: Iterator[Tracked | None] | None = None
        self._last_scan: object = None
        self._scanning = Task(self._scan_on, Priority.SCAN)
        self._ticking = Task(self._tick, Priority.URGENT)
        self._rewatching = Task(self._rewatch, Priority.SCAN)
        self._watch_is_stale = True
        self.scheduler.ask(self._scanning)
        for tracked in inspection.tracked.values():
            self._add_to_backlog(tracked)

    @property
    def notice(self) -> str | None:
        if self._watcher.failure:
            return f"Polling: watching failed, as {self._watcher.failure}"
        return f"Polling: on a network file system ({self._remote})" if self._remote else None

    @property
    def caught_up(self) -> bool:
        return self._scanned and not self._behind

    def start_watching(self) -> None:
        self.scheduler.ask(self._ticking)

    def scan_again(self) -> None:
        self.scheduler.ask(self._scanning)

    def close(self) -> None:
        self._watcher.close()

    def read_steps(self, tracked: Tracked) -> None:
        """Have a feed's steps read, and kept up to date."""
        if tracked not in self._with_steps:
            self._with_steps.add(tracked)
            tracked.want_steps()
            if tracked.behind:
                self._add_to_backlog(tracked)

    def read_steps_of_only(self, feeds: Collection[Tracked]) -> None:
        for tracked in self._with_steps.difference(feeds):
            self._with_steps.remove(tracked)
            tracked.want_steps(False)
        for tracked in feeds:
            self.read_steps(tracked)

    def attend_to(self, tracked: Tracked | None) -> None:
        """Have this feed read first, and as soon as it changes."""
        if tracked is not self.focus:
            self.focus = tracked
            if tracked:
                self._read_soon(tracked)

    @property
    def _polling(self) -> bool:
        return self._poll or self.notice is not None

    def _task_for(self, tracked: Tracked, priority: Priority) -> Task:
        if tracked not in self._readings:
            self._readings[tracked] = Task(partial(self._read, tracked), priority)
        task = self._readings[tracked]
        task.priority = Priority.URGENT if tracked is self.focus else priority
        return task

    def _add_to_backlog(self, tracked: Tracked) -> None:
        self._behind.add(tracked)
        seen = tracked.observation
        rank = 1 + seen.modified_at + (_RUNNING_FIRST if seen.driver.present else 0)
        self.scheduler.ask(self._task_for(tracked, Priority.BACKLOG), rank=rank)

    def _read_soon(self, tracked: Tracked, after: float = 0.0) -> None:
        gap = max(0.0 if tracked is self.focus else self._pace, tracked.observation.size * tracked.feed.seconds_a_byte)
        self.scheduler.ask(self._task_for(tracked, Priority.CHANGED), after=after, gap=gap)

    def _read(self, tracked: Tracked, time_is_up: TimeIsUp) -> bool:
        self._behind.discard(tracked)
        if self.inspection.tracked.get(tracked.feed.key) is not tracked:
            self._readings.pop(tracked, None)
            return True
        was = tracked.active, tracked.observation.growing_file
        changed = tracked.update(time_is_up)
        self._watch_is_stale = self._watch_is_stale or was != (tracked.active, tracked.observation.growing_file)
        if changed and tracked is self.focus:
            self._focus_changed_at = self.scheduler.clock.monotonic()
        if tracked.feed.outdated:
            self.scan_again()
        if tracked.behind:
            self._behind.add(tracked)
            self._task_for(tracked, Priority.BACKLOG)
        elif (pause := self._pause_after(tracked)) is not None:
            self._read_soon(tracked, pause)
        if changed:
            self._on_change(tracked)
        return not tracked.behind

    def _pause_after(self, tracked: Tracked) -> float | None:
        """Return how soon to check a feed again, even if no event comes."""
        if tracked is not self.focus:
            if not tracked.active:
                return None
            return max(self._pace, 2 * _QUICK if self._polling or not tracked.settled else _TICK)
        if tracked.active and self.scheduler.clock.monotonic() - self._focus_changed_at < _LIVELY:
            return _QUICK / 2
        # macOS sends no event for a file that its writer keeps open.
        covered = self._watcher.covered if sys.platform == "linux" and not self._polling else None
        watched = covered and all(each in covered or not status(each) for each in tracked.feed.folders(True))
        return _QUICK if tracked.active and not (watched and tracked.settled) else _TICK

    def _take_hints(self, paths: set[str]) -> None:
        for path in paths:
            concerned = [*self._concerned.get(path, ()), *self._concerned.get(os.path.dirname(path), ())]
            for tracked in concerned:
                self._read_soon(tracked)
            if not concerned or len(concerned) > 2:  # Something new, or a store that many conversations share.
                self.scheduler.ask(self._scanning, gap=0.05, rest=10)

    def _tick(self, time_is_up: TimeIsUp) -> bool:
        self.scheduler.ask(self._ticking, after=_TICK)
        if self.caught_up:
            self.inspection.cache.flush()
        for path in self.inspection.probe.flipped_locks():
            for tracked in self._concerned.get(path, ()):
                self._read_soon(tracked)
        self._to_sweep = self._to_sweep or list(self.inspection.tracked.values())
        swept_enough = self.scheduler.clock.limit(_SWEEP_POLLING if self._polling else _SWEEP_WATCHING)
        while self._to_sweep and not swept_enough():
            tracked = self._to_sweep.pop()
            if tracked in self._readings and self._readings[tracked].turn is None and tracked.has_news():
                self._read_soon(tracked)
        if self._scanned and (self._watch_is_stale or self._watcher.lapsed):
            # Setting up a watch holds the GIL for about 30 µs a folder.
            self.scheduler.ask(self._rewatching, gap=0.4 + len(self._watcher.covered) * 0.002)
        return True

    def _rewatch(self, time_is_up: TimeIsUp) -> bool:
        concerned, folders = defaultdict(list), list[str]()
        feeds = self.inspection.tracked.values()
        for tracked in sorted(feeds, key=lambda each: (not each.active, -each.observation.modified_at)):
            own = tracked.feed.folders(tracked.active)
            folders += own
            for path in {*own, *tracked.feed.files}:
                concerned[path].append(tracked)
        self._concerned = dict(concerned)
        shared = [folder for place in self.inspection.places for folder in place.folders()]
        if not self._remote and not self._poll:
            systems = (self.inspection.probe.remote_system(status(folder)) for folder in shared[:8])
            self._remote = next(filter(None, systems), None)
        wanted = frozenset((*shared[: _MOST_WATCHES // 2], *folders[: _MOST_WATCHES // 2]))
        self._watch_is_stale = not (self._poll or self._watcher.watch(wanted))
        return True

    def _scan_on(self, time_is_up: TimeIsUp) -> bool:
        self._scan = self._scan or self.inspection.scan()
        with self.inspection.probe.at_leisure():  # Each feed is observed again when it is read.
            for tracked in self._scan:
                if tracked:
                    tracked.introduce()
                    self._add_to_backlog(tracked)
                    self._note_new_feeds()
                if time_is_up():
                    return False
        # The first scan also recognises and introduces everything, which later ones need not.
        cost = self._scanning.cost if self._scanned else 0.0
        if not self._scanned:
            self._scanning.cost_so_far = 0.0
        self.scheduler.ask(self._scanning, after=max(0.3, 50 * cost) if self._polling else max(1.0, 500 * cost))
        folders = sum(1 for place in self.inspection.places for _ in place.folders())
        outcome = len(self.inspection.tracked), folders, self.inspection.problems, self.notice
        self._scan, self._scanned = None, True
        if outcome != self._last_scan:
            self._last_scan = outcome
            self._readings = {each: self._readings[each] for each in self.inspection.tracked.values()}
            self._note_new_feeds()
        return True

    def _note_new_feeds(self) -> None:
        self._watch_is_stale = True
        self._on_change(None)
