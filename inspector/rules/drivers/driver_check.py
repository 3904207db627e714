"""Decides whether a driver is there from checks that race with the run, so that a false alarm never flashes."""

from inspector.model.driver import Driver, Observation

SETTLE = 0.3
"""Seconds that a change must last. Drivers hand over within 50 ms, and a finished one locks again for up to 107 ms."""

# A file that grew under no visible lock counts as in flight for a while. One growth can be a whole short run between
# two looks. Three show a driver that we cannot see.
_BLIND_AFTER = 3
_GRACE = 2.0
_RESTLESS = 1.5
_BLIND_GRACE = 10.0
_UNSEEN = "its file grows, but no driver is visible from here"
_WAS_UNSEEN = "its file grew earlier with no driver visible from here"


class DriverCheck:
    def __init__(self) -> None:
        self.settled = False
        """False while the belief may change with time alone, so the caller must look again."""
        self._last: Observation | None = None
        self._belief: Driver | None = None
        self._differs_since: float | None = None
        self._growths = 0
        self._grew_at = float("-inf")
        self._undecided_since: float | None = None

    def believe(
        self, before: Observation, after: Observation, *, unfinished: bool, now: float, age: float
    ) -> Driver | None:
        """The driver to judge a reading by, given a look before and after it. None if it is too early to say.

        `now` is monotonic, and `age` is the seconds since the last write.
        """
        last, self._last = self._last or before, after
        self.settled = before == after
        if before.driver.present or after.driver.present:
            self._growths = 0
            belief = self._with_driver(last, before, after, now)
        else:
            belief = self._without_driver(last, after, unfinished, now, age)
        self._belief = belief or self._belief
        self._undecided_since = None if belief else self._undecided_since or now
        return belief

    def _with_driver(self, last: Observation, before: Observation, after: Observation, now: float) -> Driver | None:
        if self._belief and not self._belief.present and last[1:] == after[1:] and self._is_fresh(now):
            return None
        self._differs_since = None
        driver = after.driver if after.driver.present else before.driver
        if before.growing_file != after.growing_file:
            return driver._replace(writing=before.driver.writing)
        return driver._replace(writing=True) if before.size != after.size else driver

    def _without_driver(
        self, last: Observation, after: Observation, unfinished: bool, now: float, age: float
    ) -> Driver | None:
        if self._belief and self._belief.present and self._belief.doubt != _UNSEEN:
            if self._is_fresh(now):
                return self._belief._replace(writing=False)
        elif self._grew(last, after, now):
            self._growths += 1
            self._grew_at = now
        self._differs_since = None
        if not unfinished:
            return after.driver
        blind = self._growths >= _BLIND_AFTER
        if now - self._grew_at < (_BLIND_GRACE if blind else _GRACE):
            self.settled = False
            return Driver(present=True, writing=None, doubt=_UNSEEN)
        if not self.settled or abs(age) < SETTLE:
            self.settled = False
            return None
        return after.driver._replace(doubt=_WAS_UNSEEN) if blind else after.driver

    def _grew(self, last: Observation, after: Observation, now: float) -> bool:
        """Changes of any other kind count too, if they never let up."""
        restless = self._undecided_since is not None and now - self._undecided_since > _RESTLESS
        return restless or (
            last.growing_file == after.growing_file and after.size > last.size and not last.driver.present
        )

    def _is_fresh(self, now: float) -> bool:
        """Whether what we see has differed from what we believe for too short a time to count."""
        if self._differs_since is None:
            self._differs_since = now
        if now - self._differs_since >= SETTLE:
            return False
        self.settled = False
        return True
