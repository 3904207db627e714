"""What the screen shows, and the few ways in which any key changes that.

A key changes the `Selection`, which goes to the reader, or the `View`, which stays here. `PaneLayout` draws both.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.screen import Screen
from textual.timer import Timer

from inspector.live.dismissals import Dismissals
from inspector.live.search_view import Hit
from inspector.live.snapshot import Selection, Snapshot
from inspector.live.views import Spot, Tab
from inspector.queries.counting.groupings import GROUPINGS
from inspector.tui.screens.pane_layout import OF_HISTORY, PageName, PaneLayout, View

if TYPE_CHECKING:
    from inspector.tui.widgets.prompt import Prompt

OF_ONE_CONVERSATION = ("transcript", "timeline", "changes")
_STATUS_SECONDS = 4


class BrowserState(Screen[None]):
    def __init__(self, where: str, snapshot: Snapshot, tell_reader: Callable[[Selection], None]) -> None:
        super().__init__()
        self.snapshot, self.selection, self.view = snapshot, snapshot.selection, View()
        self.received, self.dismissals = snapshot, Dismissals()
        """The snapshot as it came, and what is taken from it."""
        self.panes = PaneLayout(where)
        self.prompt: Prompt | None = None
        self._tell_reader = tell_reader
        self._awaited_match: int | None = None
        """The index of the match to go to as soon as the search has found it."""
        self._status_timer: Timer | None = None

    @property
    def _has_list(self) -> bool:
        return len(self.snapshot.rows) > 1

    def _draw(self) -> None:
        if self.view.pane == "conversations" and not self._has_list:
            self.view = self.view._replace(pane="steps", maximised=False)
        self.panes.draw(self.snapshot, self.selection, self.view, self.app.size)
        wanted = self.selection._replace(on_list=self.view.pane == "conversations" and self.view.page is None)
        if wanted != self.selection:
            self.selection = wanted
            self._tell_reader(wanted)
        pane = self.panes.pane(self.view)
        if self.prompt is None and self.focused is not pane and pane.is_mounted:
            self.set_focus(pane, scroll_visible=False)

    def _select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self._tell_reader(selection)
        self._draw()

    def _set_view(self, view: View) -> None:
        self.view = view
        self._draw()

    def _go(self, key: str, seq: int | None, tab: Tab | None = None, spot: Spot | None = None) -> None:
        self._awaited_match = None
        self._select(self.selection._replace(key=key, seq=seq, tab=tab or self.selection.tab, spot=spot or Spot()))
        if tab:
            self._uncover_detail()

    def _go_to_match(self, match: Hit) -> None:
        self.panes.matches.move_to(match)
        self._go(match.key, match.seq, match.tab)

    def _conversation_chosen(self, to_end: bool) -> None:
        if conversation := self.panes.conversations.current:
            self._go(conversation.key, None)

    def _step_chosen(self, to_end: bool) -> None:
        if self.snapshot.shown and (step := self.panes.steps.current):
            self._go(self.snapshot.shown.key, None if to_end else step.seq)

    def _uncover_detail(self) -> None:
        self._open_page(None)
        if self.view.pane == "conversations":
            self._set_view(self.view._replace(pane="steps", maximised=False))
        if not self.panes.detail.display:
            self._set_view(self.view._replace(pane="detail"))

    def _show_list(self) -> None:
        self._open_page(None)
        self._set_view(self.view._replace(pane="conversations", maximised=True))

    def _open_page(self, page: PageName | None) -> None:
        self.view, self._awaited_match = self.view._replace(page=page), None
        self.panes.errors.reset()
        self.panes.transcript.highlight(self.selection.query)
        shown = self.snapshot.shown
        key = self.selection.key or (shown.key if shown and page in OF_ONE_CONVERSATION else None)
        by = next(iter(GROUPINGS)) if page == "summary" else None
        self._select(
            self.selection._replace(
                key=key,
                transcript=page == "transcript",
                timeline=page == "timeline",
                changes=page == "changes",
                errors=page == "errors",
                summary_by=by,
                history=self.view.division if page in OF_HISTORY else None,
                compared=self.view.compared if page == "comparison" else (),
            )
        )

    def action_page(self, page: PageName) -> None:
        if page not in OF_ONE_CONVERSATION or self.snapshot.shown:
            self._open_page(None if page == self.view.page else page)

    def _show_status(self, message: str) -> None:
        if self._status_timer:
            self._status_timer.stop()
        self._status_timer = self.set_timer(_STATUS_SECONDS, lambda: self._set_view(self.view._replace(status="")))
        self._set_view(self.view._replace(status=message))
