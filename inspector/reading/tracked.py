"""Keeps the digests of one feed up to date, together with what is believed of its driver."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext

from inspector.cache.cache import Cache
from inspector.discovery.kept import as_kept
from inspector.discovery.plugin_guard import PLUGIN_ERRORS
from inspector.discovery.plugins import blame
from inspector.kit.feed import Feed
from inspector.model.digest import Digest
from inspector.model.driver import NOBODY, Driver, Observation
from inspector.model.facts import Recorded
from inspector.model.judged.assessment import Sighting
from inspector.model.problem import Problem
from inspector.model.step import Step
from inspector.reading import cached_digests
from inspector.reading.cached_digests import Shared
from inspector.rules.digester import Digester
from inspector.rules.drivers.driver_check import DriverCheck
from inspector.rules.steps_view import is_unfinished
from inspector.system import files
from inspector.system.clock import Clock, TimeIsUp, never
from inspector.system.inputs import SETTLED_AFTER, Inputs
from inspector.system.probe import Probe

DELETED = "it was deleted while it was read"
_PAUSE = 0.04
_NOTHING_SEEN = Observation(NOBODY)
_OF_A_COPY = Driver(doubt="this is a kept copy, and the run may have gone on")
Steps = Mapping[str, tuple[Step, ...]]
"""The steps of a feed's conversations, by their ids."""


class Tracked:
    """The digests come from the cache if they can. The steps are read only while `keeps_steps` is set."""

    def __init__(self, feed: Feed, probe: Probe, clock: Clock, cache: Cache) -> None:
        self.feed, self._probe, self._clock, self._cache = feed, probe, clock, cache
        self._driver_check = DriverCheck()
        self.sightings: Sequence[Sighting] = ()
        self.steps: Steps | None = None
        self.is_whole = False
        """False while the sightings are only of a glance at the end of a large feed."""
        self.keeps_steps = False
        self.observation = _NOTHING_SEEN
        self.behind = True
        """There is more to read."""
        self.undecided = True
        """The sightings are older than the last reading, which cannot be believed yet."""
        self.unseen_changes = 0
        """How often its files have changed since a driver was last in view."""
        self.problem: Problem | None = None
        """Why some of it could not be read."""
        self._digests: Sequence[Digest] = ()
        self._steps: Steps | None = None
        self._is_whole = self._has_changed = False
        self._read_for: object = None
        """The state of its files that the digests are of."""
        self._tried_for: object = None
        """The state of its files when the cache was last tried."""
        self._to_store: tuple[Inputs, Shared] | None = None
        self._digesters: dict[str, Digester] | None = None
        self._lock: str | None = None

    @property
    def active(self) -> bool:
        """Whether it may change with no file event."""
        return not self.settled or any(each.driver.pid or each.driver.present for each in self.sightings)

    @property
    def settled(self) -> bool:
        return self._driver_check.settled

    def want_steps(self, is_wanted: bool = True) -> None:
        self.keeps_steps = is_wanted
        if is_wanted and self._steps is None:
            self.behind = True
        elif not (is_wanted or self.behind):
            self._release_if_idle()

    def use_lock(self, path: str) -> None:
        self._lock, self._driver_check, self.undecided = path, DriverCheck(), True

    def introduce(self) -> None:
        """Observe it without reading, to find out how soon it is worth reading."""
        self.observation = self._observe()

    def has_news(self) -> bool:
        return self._observe() != self.observation

    def update(self, time_is_up: TimeIsUp, *, may_read: bool = True) -> bool:
        """Read what is new, between two checks on the driver. Return whether there is anything new to show."""
        now, before = self._clock.now(), self._observe()
        if before == self.observation and self.settled and not self.behind:
            return False
        after = before
        try:
            if (self.behind or before[1:] != self._read_for) and not self._recall(before, now):
                if not may_read:
                    return False
                self._read(before, now, time_is_up)
                after = self._observe()
        except PLUGIN_ERRORS as error:
            self.note_loss(error)
            self._digests, self._steps, self.behind, self._read_for = (), {}, False, before[1:]
        return self._believe(before, after, now)

    def catch_up(self, time_is_up: TimeIsUp = never) -> bool:
        """Read until the sightings can be believed. Return False if time ran out first."""
        while self.behind or self.undecided:
            self.update(time_is_up)
            if (self.behind or self.undecided) and time_is_up():
                return False
            if self.undecided and not self.behind:
                self._clock.sleep(_PAUSE)
        return True

    def read_for_the_cache(self) -> None:
        """Read it only to store its digests, as a worker process does. One that is too young to store is left."""
        now, before = self._clock.now(), self._observe()
        while self.behind and abs(now - before.modified_at) >= SETTLED_AFTER and not self.feed.outdated:
            self._read(before, now, never)
        self.feed.release()  # Reusing its memory saves a tenth of the time.

    def note_loss(self, error: BaseException) -> None:
        """Note that some of the feed could not be read. An error that is a bug of ours is raised again."""
        path = self.feed.path or self.feed.key
        if isinstance(error, OSError) and not (files.status(path) or files.is_forbidden(path)):
            cause = DELETED
        elif isinstance(error, OSError):
            cause = files.describe(error)
        else:
            cause = blame(self.feed.source, "to read a store", error)
        self.problem = Problem(path, cause)

    def _recall(self, seen: Observation, now: float) -> bool:
        if self._read_for is not None or self.keeps_steps:
            return False
        # What is in the cache at a second try was put there by a worker, which read it between the two looks.
        is_fresh, self._tried_for = self._tried_for == seen[1:], seen[1:]
        digests = cached_digests.recall(self.feed, self._cache, now, is_fresh=is_fresh)
        if digests is not None:
            self._digests, self._is_whole, self._read_for, self.behind = digests, True, self._tried_for, False
        return digests is not None

    def _read(self, seen: Observation, now: float, time_is_up: TimeIsUp) -> None:
        feed = self.feed
        if self._read_for is None and feed.path and self._cache.is_storing:
            shared = cached_digests.shared_by(feed, now)
            self._to_store = shared and (Inputs(now), shared)
        elif self._read_for not in (None, seen[1:]):
            self._has_changed, self._to_store = True, None
        self._read_for, self.problem = seen[1:], None
        with self._to_store[0] if self._to_store else nullcontext():
            self.behind = not feed.read(time_is_up)
        if not self.behind:
            self._digest(feed.recorded(), is_whole=True)
            self.problem = next(
                (Problem(feed.path, each.facts.problem) for each in self._digests if each.facts.problem), None
            )
            # A session in a database has no file of its own whose age could be checked.
            if self._to_store and abs(now - seen.modified_at) >= SETTLED_AFTER and not feed.is_gone:
                cached_digests.store(feed, self._cache, *self._to_store, self._digests)
            self._to_store = None
        elif not self._is_whole and time_is_up is not never:
            self._digest(feed.glance(), is_whole=False)

    def _digest(self, recorded: Sequence[Recorded], *, is_whole: bool) -> None:
        digesters = self._digesters = self._digesters or defaultdict(Digester)
        if folder := self.feed.kept_in:
            recorded = [each._replace(facts=as_kept(each.facts, folder)) for each in recorded]
        self._digests = [digesters[each.facts.id].digest(each) for each in recorded]
        self._steps, self._is_whole = {each.facts.id: each.steps for each in recorded}, is_whole

    def _believe(self, before: Observation, after: Observation, now: float) -> bool:
        last, self.observation = self.observation, after
        if last.driver.present or before.driver.present or after.driver.present:
            self.unseen_changes = 0
        elif last.modified_at and last[1:4] != after[1:4]:
            self.unseen_changes += 1
        if self.feed.outdated and not self.behind:  # It was read as a format that it may no longer be.
            self.undecided = False
            return False
        unfinished = any(is_unfinished(each.facts, each.newest) for each in self._digests)
        age = (now if after is before else self._clock.now()) - after.modified_at
        driver = self._driver_check.believe(before, after, unfinished=unfinished, now=self._clock.monotonic(), age=age)
        self.undecided = driver is None
        if driver is None:
            return False
        if driver.pid:
            proc, pid = self._probe.proc, driver.pid
            pane = proc.pane_of(pid)
            driver = driver._replace(terminal=proc.terminal_of(pid), pane=pane and pane.id)
        self.sightings = [Sighting(each, self._driver_of(each, driver)) for each in self._digests]
        self.steps, self.is_whole = self._steps, self._is_whole
        if self._steps is not None and not self.behind:
            self._release_if_idle()
        return True

    def _driver_of(self, digest: Digest, found: Driver) -> Driver:
        driver = self.feed.driver_of(digest, found)
        return driver._replace(active_at=self.observation.modified_at or None) if driver.present else driver

    def _release_if_idle(self) -> None:
        """One that has changed while we watched may change again, and then only what is appended is read."""
        if not (self.keeps_steps or self._has_changed or self.undecided or self.active):
            self.feed.release()
            self.steps = self._steps = self._digesters = None

    def _observe(self) -> Observation:
        try:
            seen = self.feed.observe(self._probe)
        except PLUGIN_ERRORS as error:
            self.note_loss(error)
            return Observation(NOBODY)
        if self.feed.kept_in:
            return seen._replace(driver=_OF_A_COPY)
        if self._lock is None or seen.driver.present:
            return seen
        driver = self._probe.lock_holder(self._lock, seen.modified_at)
        if driver.present:
            driver = driver._replace(writing=self._probe.is_written_by(driver, seen.growing_file, seen.modified_at))
        return seen._replace(driver=driver)
