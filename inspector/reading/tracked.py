"""One feed, and what is believed of it."""

import math
import time
from collections.abc import Sequence

from inspector.core.record import NOBODY, Record
from inspector.core.steps import is_unfinished
from inspector.core.witness import Sign, Witness
from inspector.sources.protocol import Depth, Feed
from inspector.system.probe import Probe

_PAUSE = 0.04


class Tracked:
    def __init__(self, feed: Feed, probe: Probe) -> None:
        self.feed = feed
        self.depth = Depth.GLANCE
        self.records: Sequence[Record] = ()
        self.sign = Sign(NOBODY)
        self.behind = True
        """There is more to read."""
        self._probe = probe
        self._lock: str | None = None
        self._witness = Witness()
        self.undecided = True
        """The records are older than the last reading, which cannot be believed yet."""

    @property
    def active(self) -> bool:
        """Whether it may change with no file event."""
        return not self._witness.settled or any(record.driver.present for record in self.records)

    @property
    def settled(self) -> bool:
        return self._witness.settled

    def deepen(self, depth: Depth) -> None:
        if depth > self.depth:
            self.depth, self.behind = depth, True

    def use_lock(self, path: str) -> None:
        self._lock, self._witness, self.behind = path, Witness(), True

    def introduce(self) -> None:
        """Just enough for a row that is not read yet."""
        self.sign = self._sense()
        self.records = self.feed.records(self.sign.driver)

    def has_news(self) -> bool:
        return self._sense() != self.sign

    def update(self, deadline: float) -> bool:
        """Look, and read what is new. Whether the records changed."""
        before = self._sense()
        if before == self.sign and self._witness.settled and not self.behind:
            return False
        self.behind = not self.feed.read(self.depth, deadline)
        self.sign = self._sense()
        unfinished = any(record.is_read and is_unfinished(record) for record in self.feed.records(NOBODY))
        age = time.time() - self.sign.modified_at
        driver = self._witness.believe(before, self.sign, unfinished=unfinished, now=time.monotonic(), age=age)
        self.undecided = driver is None
        if driver is None:
            return False
        self.records = self.feed.records(driver)
        return True

    def catch_up(self, deadline: float = math.inf) -> bool:
        """Read until the records can be believed. False if the deadline came first."""
        self.update(deadline)
        while self.behind or self.undecided:
            if time.monotonic() >= deadline:
                return False
            if not self.behind:
                time.sleep(_PAUSE)
            self.update(deadline)
        return True

    def _sense(self) -> Sign:
        sign = self.feed.sense(self._probe)
        if self._lock is None or sign.driver.present:
            return sign
        driver = self._probe.lock_holder(self._lock, sign.modified_at)
        if driver.present:
            driver = driver._replace(writing=self._probe.is_written_by(driver, sign.subject, sign.modified_at))
        return sign._replace(driver=driver)
