"""The screen's views of many conversations: their cost over time with the errors that recur, and two side by side."""

from collections.abc import Iterator, Sequence

from inspector.live.scheduler import in_slices
from inspector.live.views import View
from inspector.model.edit import Change
from inspector.model.judged.assessment import Assessment
from inspector.queries.comparison import changes_by, comparison_of
from inspector.queries.counting.cost_table import cost_table
from inspector.queries.errors import error_report
from inspector.queries.opened import Opened
from inspector.queries.recurring import error_groups
from inspector.schema.comparison import Comparison
from inspector.schema.cost_table import CostTable, Division
from inspector.schema.findings import ErrorGroup
from inspector.system.clock import TimeIsUp


class HistoryView(View):
    def _clear(self) -> None:
        self.costs: CostTable | None = None
        self.recurring: Sequence[ErrorGroup] | None = None
        self._wanted: tuple[Sequence[Assessment], Division] | None = None
        self._grouped: Sequence[Assessment] | None = None
        self.is_current = True

    def show(self, runs: Sequence[Assessment], division: Division | None) -> None:
        if division is None:
            self._clear()
        elif (runs, division) != self._wanted:
            is_awaited = self.costs is None or self.costs.division != division
            self._wanted, self.is_current = (runs, division), not is_awaited
            self._scheduler.ask(self._task, rest=0 if is_awaited else 5)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._wanted:
            (runs, division), history = self._wanted, self._history
            self.costs = cost_table(runs, history.filter, history.prices, division)
            if runs != self._grouped:
                self._grouped, self.recurring = runs, error_groups(error_report(runs, history.filter, with_tools=True))
            self.is_current = True
            self._on_change()
        return True


class ComparisonView(View):
    def _clear(self) -> None:
        self.comparison: Comparison | None = None
        self._runs: Sequence[Opened] = ()
        self._comparing: Iterator[None] | None = None
        self._compared: Sequence[Opened] = ()

    def show(self, runs: Sequence[Opened]) -> None:
        if [each.key for each in runs] != [each.key for each in self._runs]:
            self._clear()
        self._runs = runs
        if len(runs) == 2 and all(each.is_whole for each in runs) and runs != self._compared:
            self._scheduler.ask(self._task, rest=8 if self.comparison else 0)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._comparing is None and len(self._runs) == 2 and all(each.is_whole for each in self._runs):
            self._compared, self._comparing = self._runs, self._compare(*self._runs)
        if self._comparing and in_slices(self._comparing, time_is_up):
            self._comparing = None
            self._on_change()
        return self._comparing is None

    def _compare(self, a: Opened, b: Opened) -> Iterator[None]:
        changes: tuple[list[Change], list[Change]] = [], []
        for own, found in zip(changes, [changes_by(self._history, each) for each in (a, b)], strict=True):
            for change in found:
                own.extend(filter(None, (change,)))
                yield
        self.comparison = comparison_of(a, b, *changes)
