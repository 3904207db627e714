"""Clocks that spare a test from waiting."""

import time

from inspector.system.clock import Clock


class StoppedClock(Clock):
    """Its date never changes, so that ages on the screen are the same in every run."""

    def __init__(self, now):
        self._now = now

    def now(self):
        return self._now


class SkippingClock(Clock):
    """It jumps ahead in place of every sleep."""

    def __init__(self, ahead=0.0):
        self.ahead = ahead

    def now(self):
        return time.time() + self.ahead

    def monotonic(self):
        return time.monotonic() + self.ahead

    def sleep(self, seconds, wake=None):
        self.ahead += seconds


class ScriptedClock(SkippingClock):
    """It runs each action once the program has watched for that many seconds since the action before.

    The count starts when the program first judges a conversation, so a slow start cannot reorder the script.
    """

    def __init__(self, *script):
        super().__init__()
        self._script, self._length, self._since = list(script), len(script), None

    def now(self):
        self._since = self._since or self.monotonic()
        if self._script and self.monotonic() - self._since >= self._script[0][0]:
            self._script.pop(0)[1]()
            self._since = self.monotonic()
        return super().now()

    def sleep(self, seconds, wake=None):
        """Really sleep between two actions: the probe's caches age in real time, and would hide the first one."""
        if 0 < len(self._script) < self._length:
            Clock.sleep(self, seconds, wake)
        else:
            super().sleep(seconds)


class LaterClock(SkippingClock):
    """It stands still an hour from now, when every file has been at rest for long enough to be cached."""

    def __init__(self):
        super().__init__()
        self._now = time.time() + 3600

    def now(self):
        return self._now
