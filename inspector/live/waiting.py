"""Watches until nothing runs, for `follow` and `check --wait`."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from inspector.live.monitor import Monitor
from inspector.live.scheduler import Priority, Task
from inspector.model.judged.assessment import Assessment
from inspector.queries.history import History
from inspector.reading.tracked import Tracked
from inspector.rules.drivers.out_of_sight import hidden_driver
from inspector.rules.exit_code import counted
from inspector.system.clock import TimeIsUp, never

QUIET = 1.0
"""Seconds in which nothing may run before a run counts as over. Hand-overs between drivers leave gaps."""
_REJUDGE = 0.1


class RunWaiter:
    """Close it when done. `input_ended` says whether a pipe that is being read has closed."""

    def __init__(
        self,
        history: History,
        input_ended: Callable[[], bool] | None,
        *,
        poll: bool,
        grace: float = 0.0,
        timeout: float | None = None,
        pace: float = 0.25,
        forever: bool = False,
    ) -> None:
        self.monitor = Monitor(history.inspection, self._note_change, poll=poll, pace=pace)
        self.running = False
        self.hidden: Mapping[str, str] = {}
        """By conversation, why its driver may be alive out of sight. Each counts as running."""
        self.lost: Assessment | None = None
        """One of those that were there, if all have vanished from disk."""
        self.history, self._clock, self._input_ended = history, history.clock, input_ended
        self._forever = forever
        self._ran_at = self._clock.monotonic()
        self._grace_is_over = self._clock.limit(grace)
        self.time_is_up = never if timeout is None else self._clock.limit(timeout)
        self._judging = Task(self._judge, Priority.URGENT)
        self._tree: Sequence[Assessment] | None = None
        self._last_seen: Assessment | None = None
        self._is_read = self._was_read = False

    @property
    def in_grace(self) -> bool:
        return not self._grace_is_over()

    @property
    def timed_out(self) -> bool:
        """Whether time ran out on a run. What is slow to read gets the time of grace, however short the timeout."""
        return self.time_is_up() and (self.running if self._is_read else not self.in_grace)

    @property
    def is_over(self) -> bool:
        is_still = self._is_read and not self.running and not self.in_grace
        return is_still and self._clock.monotonic() - self._ran_at >= QUIET

    def close(self) -> None:
        self.monitor.close()

    def hurry(self) -> None:
        """Ask for the next tree at once."""
        self.monitor.scheduler.ask(self._judging)

    def trees(self) -> Iterator[Sequence[Assessment]]:
        """Yield the tree when it changes, and a few times a second besides. The first is fully read, if time allows."""
        self.monitor.start_watching()
        self.hurry()
        while True:
            self.monitor.scheduler.run()
            tree, self._tree = self._tree, None
            if tree is not None and (self._was_read or self.timed_out):
                yield tree
            self.monitor.scheduler.wait()

    def _note_change(self, tracked: Tracked | None) -> None:
        if self.monitor.caught_up:
            self.monitor.scheduler.ask(self._judging, rest=1)

    def _judge(self, time_is_up: TimeIsUp) -> bool:
        monitor, inspection = self.monitor, self.history.inspection
        tree = self._tree = self.history.judge()
        monitor.scheduler.ask(self._judging, after=max(_REJUDGE, min(1.0, 100 * self._judging.cost)))
        self._is_read = monitor.caught_up and not any(each.undecided for each in inspection.tracked.values())
        self._was_read = self._was_read or self._is_read
        self.hidden = {} if self._input_ended else self._hidden_drivers(tree)
        was_running, self.running = self.running, bool(self.hidden) or any(each.running for each in tree)
        if was_running and not self.running:  # What it left behind must be found, even if its event is late.
            monitor.scan_again()
        if self.running or was_running or (self._input_ended and not self._input_ended()):
            self._ran_at = self._clock.monotonic()
        # A capture that stayed empty has not vanished.
        self._last_seen = next((each for each in tree if each.newest), self._last_seen)
        self.lost = None if tree else self._last_seen
        return True

    def _hidden_drivers(self, tree: Sequence[Assessment]) -> dict[str, str]:
        now, patience, hidden = self._clock.now(), self.history.stalled_after, {}
        for each in counted(tree):
            tracked = self.history.owner(each.key)
            changes, changed_at = tracked.unseen_changes, tracked.observation.modified_at
            # Where no exit code hangs on it, a best reading now is worth more than a surer one later.
            if why := hidden_driver(each, changes, changed_at, now, patience, needs_changes=self._forever):
                hidden[each.key] = why
        return hidden
