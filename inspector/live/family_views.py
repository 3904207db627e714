"""The screen's views of a whole conversation with its descendants: the timeline and the changes."""

from collections.abc import Iterator, Sequence

from inspector.live.scheduler import in_slices
from inspector.live.views import View
from inspector.model.edit import Change
from inspector.model.step import Step
from inspector.queries.changes import Changes, read_changes, shell_commands_in, writing_steps
from inspector.queries.opened import Opened
from inspector.reading.tracked import Tracked
from inspector.rules.timeline import Timeline, timeline_of
from inspector.schema.row import Row
from inspector.system.clock import TimeIsUp


class TimelineView(View):
    def _clear(self) -> None:
        self.timeline: Timeline | None = None
        self._shown: Opened | None = None
        self._children: Sequence[Row] = ()

    def show(self, shown: Opened | None, children: Sequence[Row]) -> None:
        if shown is None or (self._shown and shown.key != self._shown.key):
            self._clear()
        self._shown, self._children = shown, [each for each in children if not each.is_finished_housekeeping]
        if shown and shown.is_whole:
            self._scheduler.ask(self._task, rest=8 if self.timeline else 0)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._shown:
            self.timeline = timeline_of(self._shown.steps, self._children, self._history.clock.now())
            self._on_change()
        return True


class ChangesView(View):
    def _clear(self) -> None:
        self.changes: Changes | None = None
        self._family: dict[Tracked, list[Opened]] = {}
        self._key: str | None = None
        self._known: dict[tuple[str, int], tuple[Step, list[Change]]] = {}
        self._finding: Iterator[None] | None = None
        self._is_outdated = False

    def show(self, family: Sequence[Opened]) -> None:
        if (key := family[0].key if family else None) != self._key:
            self._clear()
            self._key = key
        if family and all(each.is_whole for each in family):
            self._family, self._is_outdated = self._history.by_feed(family), True
            self._scheduler.ask(self._task, rest=8 if self.changes else 0)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._finding is None and self._is_outdated:
            self._finding, self._is_outdated = self._find(self._family), False
        if self._finding and in_slices(self._finding, time_is_up):
            self._finding = None
            self._on_change()
        return self._finding is None and not self._is_outdated

    def _find(self, family: dict[Tracked, list[Opened]]) -> Iterator[None]:
        """Only the steps that are new or have changed are read."""
        changes: list[Change] = []
        for tracked, conversations in family.items():
            steps = {(each.key, step.seq): (each, step) for each in conversations for step in writing_steps(each)}
            unread = [pair for own, pair in steps.items() if self._known.get(own, (None,))[0] != pair[1]]
            for found in read_changes(tracked, unread):
                if found:
                    self._known[found[:2]] = steps[found[:2]][1], found[2]
                yield
            changes += (change for own in steps if own in self._known for change in self._known[own][1])
        self.changes = Changes(changes, shell_commands_in(each for own in family.values() for each in own))
