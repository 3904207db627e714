"""The history screen: cost over time, and the errors that recur."""

from collections.abc import Sequence

from rich.text import Text

from inspector.present import units
from inspector.present.cost_text import money
from inspector.present.history import cost_chart
from inspector.present.history.error_table import group_cells, group_columns
from inspector.present.spans import Span, Tone
from inspector.present.table import Table
from inspector.queries.filter import Filter
from inspector.rules.cost import add_costs
from inspector.schema.cost_table import CostTable, Division, PeriodCost
from inspector.schema.findings import ErrorGroup
from inspector.tui.panes.conversation_list import filtered_title
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled
from inspector.tui.widgets.top_bar import reading_progress

_LOWEST_CHART, _HIGHEST_CHART = 3, 14
_ROWS_MEASURED = 300


class CostPane(ListPane):
    _costs = CostTable(Division())
    _first_bar = 0

    @property
    def current(self) -> PeriodCost | None:
        return self._costs.periods[self.cursor] if self._costs.periods else None

    def show(self, costs: CostTable | None, division: Division, filter: Filter, progress: float) -> None:
        """The cursor stays with its day. While there is no table yet, the last one stays."""
        was, self._costs = self.current if self.cursor else None, costs or self._costs
        periods = self._costs.periods
        at = next((at for at, each in enumerate(periods) if was and each.first_day <= was.first_day), 0)
        self.title = filtered_title(f"Cost by {division.unit} and {division.by}", filter)
        total = [Span(f"{money(add_costs(each.cost for each in periods))} in all", Tone.DIM)] if periods else []
        self.aside = reading_progress(progress) or total
        self.empty = "Reading…" if costs is None or progress < 1 else "No model call is recorded."
        self.place(len(periods), at, same_item=at == self.cursor)

    def before_drawing(self) -> None:
        costs, room, was_high = self._costs, self.body_width, self.heading_height
        self._table = Table(cost_chart.period_columns(costs), room)
        bars, height = cost_chart.bars_that_fit(costs, room), min(_HIGHEST_CHART, (self.size.height - 4) // 2)
        self._first_bar = max(self.cursor + 1 - bars, min(self._first_bar, self.cursor, self.count - bars), 0)
        shown = range(self._first_bar, self._first_bar + bars)
        has_chart = costs.names and height >= _LOWEST_CHART
        chart = cost_chart.chart_lines(costs, shown, self.cursor, room, height) if has_chart else ()
        self.subheadings = (*chart, self._table.row(cost_chart.period_heading(costs))) if self.count else ()
        if self.heading_height != was_high:
            self.scroll_to_cursor()
        super().before_drawing()

    def row(self, at: int) -> Text:
        return styled(self._table.row(cost_chart.period_cells(self._costs, self._costs.periods[at])))


class RecurringPane(ListPane):
    title = Text("Errors that recur", Tone.STRONG)
    _groups: Sequence[ErrorGroup] = ()
    _now = 0.0

    @property
    def current(self) -> ErrorGroup | None:
        return self._groups[self.cursor] if self._groups else None

    def show(self, groups: Sequence[ErrorGroup] | None, now: float) -> None:
        self._groups, self._now = self._groups if groups is None else groups, now
        self.aside = [Span(units.plural(len(self._groups), "kind"), Tone.DIM)] if groups else []
        self.empty = "Reading…" if groups is None else "No call and no tool has failed."
        self._columns = group_columns([group_cells(each, now) for each in self._groups[:_ROWS_MEASURED]])
        self.place(len(self._groups), max(0, min(self.cursor, len(self._groups) - 1)), same_item=True)

    def before_drawing(self) -> None:
        self._table = Table(self._columns if self.count else group_columns(()), self.body_width)
        self.subheadings = (self._table.heading(),) if self.count else ()
        super().before_drawing()

    def row(self, at: int) -> Text:
        return styled(self._table.row(group_cells(self._groups[at], self._now)))
