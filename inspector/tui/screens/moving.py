"""The keys that move the cursor, go into things, and go back."""

from inspector.live.views import Tab
from inspector.model.tool import Tool
from inspector.queries.counting.groupings import GROUPINGS
from inspector.queries.filter import EVERYTHING
from inspector.rules.attention import most_pressing
from inspector.schema.row import Row
from inspector.tui.panes.conversation_list import Order
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.screens.looking_back import HistoryKeys
from inspector.tui.screens.pane_layout import OF_HISTORY, PaneName
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.pane import TO_THE_END

PANES: tuple[PaneName, ...] = ("conversations", "steps", "detail")


class MovingKeys(HistoryKeys):
    def action_move(self, by: int) -> None:
        pane, shown = self.panes.pane(self.view), self.snapshot.shown
        if pane is self.panes.steps and shown and shown.step_count and not self.snapshot.steps:
            # The key was typed before the conversation's steps were read.
            seq = max(1, (self.selection.seq or shown.step_count) + by)
            self._go(shown.key, seq if seq < shown.step_count else None)
        else:
            pane.move(by)

    def action_move_page(self, direction: int) -> None:
        pane = self.panes.pane(self.view)
        lines = direction * max(1, pane.body_height - 1)
        if isinstance(pane, ListPane):
            pane.scroll_lines(lines)
        pane.move(lines)

    def action_move_far(self, direction: int) -> None:
        self.action_move(direction * TO_THE_END)

    def action_enter(self) -> None:
        if self.view.page == "errors" and (found := self.panes.errors.current):
            self._go(found.key, found.step, Tab.ATTEMPTS if found.step else Tab.RAW)
        elif self.view.page in OF_HISTORY:
            self._enter_from_history()
        elif self.view.page == "matches" and (match := self.panes.matches.current):
            self._go_to_match(match)
        elif self.view.page == "changes" and (change := self.panes.changes.change):
            self._go(change.key, change.seq, Tab.TOOLS)
        elif self.view.page == "timeline" and (row := self.panes.timeline.current) and self.snapshot.shown:
            is_child, tab = (
                isinstance(row.subject, Row),
                Tab.TOOLS if isinstance(row.subject, Tool) else Tab.OUTPUT,
            )
            key = row.subject.key if isinstance(row.subject, Row) else self.snapshot.shown.key
            self._go(key, None if is_child else row.seq, tab)
        elif self.view.page == "transcript":
            if not self.panes.transcript.toggle():
                self.action_open_entry()
        elif self.view.page is None and self.view.pane == "conversations":
            self._conversation_chosen(to_end=False)
            self._set_view(self.view._replace(pane="steps", maximised=False))
        elif self.view.page is None:
            self._set_view(self.view._replace(pane="detail"))

    def action_open_entry(self) -> None:
        entry = self.panes.transcript.entry if self.view.page == "transcript" else None
        if entry and entry.step is not None and self.snapshot.shown:
            self._go(self.snapshot.shown.key, entry.step, Tab.TOOLS if entry.tool_id else Tab.OUTPUT)
        elif entry:
            self._show_status("The transcript does not say which step this is from.")

    def action_back(self) -> None:
        view = self.view
        if self.panes.transcript.highlighted and view.page == "transcript" and not self.selection.query:
            self.panes.transcript.highlight("")
        elif view.page == "matches":
            self._select(self.selection._replace(query=""))
            self._open_page(None)
        elif view.page:
            self.action_page(view.page)
        elif self.selection.query:
            self._open_page("matches")
        elif view.pane == "conversations" and view.marked:
            self._set_view(view._replace(marked=None))
        elif view.pane == "conversations" and self.selection.filter.only is not None:
            self.action_history()
        elif view.pane == "conversations" and self.selection.filter != EVERYTHING:
            self._select(self.selection._replace(filter=EVERYTHING))
        elif view.pane == "conversations" and view.order != Order():
            self._set_view(view._replace(order=Order()))
        elif view.pane != "conversations" and view.step_filter:
            self._set_view(view._replace(step_filter=StepFilter.ALL))
        elif view.pane != "conversations" and view.maximised:
            self._set_view(view._replace(maximised=False))
        elif view.pane == "detail" or not self._has_list:
            self._set_view(view._replace(pane="steps"))
        else:
            self._set_view(view._replace(pane="conversations", maximised=True))

    def action_next_pane(self, direction: int) -> None:
        if self.selection.summary_by:
            names = list(GROUPINGS)
            by = names[(names.index(self.selection.summary_by) + direction) % len(names)]
            self._select(self.selection._replace(summary_by=by))
        elif self.view.page in OF_HISTORY:
            self._open_page("recurring" if self.view.page == "history" else "history")
        elif self.view.page is None:
            panes = PANES if self._has_list else PANES[1:]
            self._set_view(
                self.view._replace(
                    pane=panes[(panes.index(self.view.pane) + direction) % len(panes)],
                    maximised=self.view.maximised and self.view.pane != "conversations",
                )
            )

    def action_neighbour(self, direction: int) -> None:
        self.panes.conversations.move(direction)

    def action_follow(self) -> None:
        candidates = (self.snapshot.shown, most_pressing(each for each in self.snapshot.rows if each.running))
        key = next((each.key for each in candidates if each and each.running), None)
        self.panes.detail.forget_scrolling()
        self._select(self.selection._replace(key=key, seq=None))
