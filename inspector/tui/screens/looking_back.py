"""The keys of the history screen, and the one that compares two conversations."""

from inspector.live.views import Tab
from inspector.queries.counting.groupings import DATES
from inspector.queries.counting.moments import days_of, midnight_of
from inspector.queries.filter import ALWAYS, Period
from inspector.tui.panes.conversation_list import Order
from inspector.tui.screens.browser_state import BrowserState
from inspector.tui.screens.pane_layout import OF_HISTORY


class HistoryKeys(BrowserState):
    def action_history(self) -> None:
        """It shows all that passes the filter, and so leaves the runs of one bar."""
        if self.selection.filter.only is not None:
            self.view = self.view._replace(order=Order())
            self._select(self.selection._replace(filter=self.selection.filter._replace(only=None, period=ALWAYS)))
        self._open_page(None if self.view.page in OF_HISTORY else "history")

    def action_divide(self, field: str) -> None:
        if self.view.page in OF_HISTORY:
            choices, division = DATES if field == "unit" else ("project", "model"), self.view.division
            following = choices[(choices.index(getattr(division, field)) + 1) % len(choices)]
            self.view = self.view._replace(division=division._replace(**{field: following}))
            self._open_page(self.view.page)

    def action_compare(self) -> None:
        marked, current = self.view.marked, self.panes.conversations.current
        if self.view.page == "comparison":
            self._open_page(None)
        elif current and marked in (None, current.key):
            self._set_view(self.view._replace(marked=None if marked else current.key))
        elif current and marked:
            self.view = self.view._replace(marked=None, compared=(marked, current.key))
            self._open_page("comparison")

    def _enter_from_history(self) -> None:
        bar, group = self.panes.costs.current, self.panes.recurring.current
        if self.view.page == "recurring" and group:
            self._go(group.example.key, group.example.step, Tab.TOOLS if group.tools else Tab.ATTEMPTS)
        elif self.view.page == "history" and bar and bar.keys:
            period = Period(*map(midnight_of, days_of(self.view.division.unit, bar.first_day)))
            self.view = self.view._replace(order=Order("cost"))
            self._select(self.selection._replace(filter=self.selection.filter._replace(only=bar.keys, period=period)))
            self._show_list()
            if listed := self.panes.conversations.listed:
                self._go(listed[0].key, None)
