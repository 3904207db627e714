"""The screen's views of a whole conversation with its descendants: the timeline and the changes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from inspector.live.scheduler import in_slices
from inspector.live.views import View
from inspector.model.conversation import Conversation
from inspector.model.edit import Change
from inspector.model.step import Step
from inspector.queries.changes import Changes, changes_in, shell_commands_in
from inspector.reading.tracked import Tracked
from inspector.rules.timeline import Timeline, timeline_of
from inspector.system.clock import TimeIsUp


class TimelineView(View):
    def _clear(self) -> None:
        self.timeline: Timeline | None = None
        self._family: Sequence[Conversation] = ()

    def show(self, family: Sequence[Conversation]) -> None:
        if not family or (self._family and family[0].key != self._family[0].key):
            self._clear()
        self._family = family
        if family and all(each.facts.progress == 1 for each in family):
            self._scheduler.ask(self._task, rest=8 if self.timeline else 0)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._family:
            shown = self._family[0]
            children = [each for each in self._family if each.parent == shown.key and not each.is_finished_housekeeping]
            self.timeline = timeline_of(shown, children, self._inspection.clock.now())
            self._on_change()
        return True


class ChangesView(View):
    def _clear(self) -> None:
        self.changes: Changes | None = None
        self._family: Mapping[Tracked, Sequence[Conversation]] = {}
        self._key: str | None = None
        self._known: dict[tuple[str, int], tuple[Step, list[Change]]] = {}
        self._finding: Iterator[None] | None = None
        self._is_outdated = False

    def show(self, family: Sequence[Conversation]) -> None:
        if (key := family[0].key if family else None) != self._key:
            self._clear()
            self._key = key
        if family and all(each.facts.progress == 1 for each in family):
            self._family, self._is_outdated = self._inspection.by_feed(family), True
            self._scheduler.ask(self._task, rest=8 if self.changes else 0)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._finding is None and self._is_outdated:
            self._finding, self._is_outdated = self._find(self._family), False
        if self._finding and in_slices(self._finding, time_is_up):
            self._finding = None
            self._on_change()
        return self._finding is None and not self._is_outdated

    def _find(self, family: Mapping[Tracked, Sequence[Conversation]]) -> Iterator[None]:
        changes: list[Change] = []
        for tracked, conversations in family.items():
            for each, step in ((one, its) for one in conversations for its in one.steps if its.tail.tools):
                known = self._known.get((each.key, step.seq))
                if known is None or known[0] != step:
                    known = self._known[each.key, step.seq] = step, changes_in(tracked.feed, each, step)
                changes += known[1]
                yield
        self.changes = Changes(changes, shell_commands_in(chain.from_iterable(family.values())))
