"""One feed, and the facts that are believed of it."""

from collections.abc import Sequence

from inspector.kit.feed import Depth, Feed
from inspector.model.driver import NOBODY, Observation
from inspector.model.facts import Facts
from inspector.rules.driver_check import DriverCheck
from inspector.rules.steps_view import is_unfinished
from inspector.system.clock import Clock, TimeIsUp, never
from inspector.system.probe import Probe

_PAUSE = 0.04


class Tracked:
    def __init__(self, feed: Feed, probe: Probe, clock: Clock) -> None:
        self.feed = feed
        self.depth = Depth.GLANCE
        self.facts: Sequence[Facts] = ()
        self.observation = Observation(NOBODY)
        self.behind = True
        """There is more to read."""
        self.undecided = True
        """The facts are older than the last reading, which cannot be believed yet."""
        self.unseen_changes = 0
        """How often its files have changed since a driver was last in view."""
        self._probe, self._clock = probe, clock
        self._lock: str | None = None
        self._driver_check = DriverCheck()

    @property
    def active(self) -> bool:
        """Whether it may change with no file event."""
        return not self._driver_check.settled or any(facts.driver.pid or facts.driver.present for facts in self.facts)

    @property
    def settled(self) -> bool:
        return self._driver_check.settled

    def deepen(self, depth: Depth) -> None:
        if depth > self.depth:
            self.depth, self.behind = depth, True

    def use_lock(self, path: str) -> None:
        self._lock, self._driver_check, self.behind = path, DriverCheck(), True

    def introduce(self) -> None:
        """Find out just enough for a row that is not read yet."""
        self.observation = self._observe()
        self.facts = self.feed.facts(self.observation.driver)

    def has_news(self) -> bool:
        return self._observe() != self.observation

    def update(self, time_is_up: TimeIsUp) -> bool:
        """Read what is new, between two checks on the driver. Return whether the facts changed."""
        before = self._observe()
        if before == self.observation and self._driver_check.settled and not self.behind:
            return False
        self.behind = not self.feed.read(self.depth, time_is_up)
        last, self.observation = self.observation, self._observe()
        if last.driver.present or before.driver.present or self.observation.driver.present:
            self.unseen_changes = 0
        elif last.modified_at and last[1:4] != self.observation[1:4]:
            self.unseen_changes += 1
        if self.feed.outdated and not self.behind:  # It was read as a format that it may no longer be.
            self.undecided = False
            return False
        unfinished = any(facts.is_read and is_unfinished(facts) for facts in self.feed.facts(NOBODY))
        now, age = self._clock.monotonic(), self._clock.now() - self.observation.modified_at
        driver = self._driver_check.believe(before, self.observation, unfinished=unfinished, now=now, age=age)
        self.undecided = driver is None
        if driver is None:
            return False
        self.facts = self.feed.facts(
            driver._replace(terminal=self._probe.proc.terminal_of(driver.pid)) if driver.pid else driver
        )
        return True

    def catch_up(self, time_is_up: TimeIsUp = never) -> bool:
        """Read until the facts can be believed. Return False if time ran out first."""
        self.update(time_is_up)
        while self.behind or self.undecided:
            if time_is_up():
                return False
            if not self.behind:
                self._clock.sleep(_PAUSE)
            self.update(time_is_up)
        return True

    def _observe(self) -> Observation:
        seen = self.feed.observe(self._probe)
        if self._lock is None or seen.driver.present:
            return seen
        driver = self._probe.lock_holder(self._lock, seen.modified_at)
        if driver.present:
            driver = driver._replace(writing=self._probe.is_written_by(driver, seen.growing_file, seen.modified_at))
        return seen._replace(driver=driver)
