"""The screen: how it opens and takes snapshots, and the keys that choose what is looked at."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import DescendantFocus

from inspector.live.snapshot import Selection, Snapshot
from inspector.live.views import Spot, Tab
from inspector.tui.keys import ALL_KEYS
from inspector.tui.screens.acting import ActingKeys
from inspector.tui.screens.copying import CopyingKeys
from inspector.tui.screens.finding import FindingKeys
from inspector.tui.screens.moving import PANES, MovingKeys
from inspector.tui.screens.pane_layout import OF_HISTORY

_TABS = list(Tab)


class Browser(MovingKeys, FindingKeys, CopyingKeys, ActingKeys):
    AUTO_FOCUS = ""
    # With priority, each key is acted on before the next is routed. Otherwise `/q`, typed ahead, would quit.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True) for key in ALL_KEYS for keys, action in key.bindings
    ]

    def __init__(self, where: str, snapshot: Snapshot, tell_reader: Callable[[Selection], None]) -> None:
        super().__init__(where, snapshot, tell_reader)
        self._is_opening = snapshot.selection.key is None
        """It may yet turn to the list, as no key has been pressed and the first reading is not over."""
        self._open_on_list()
        panes = self.panes
        panes.conversations.cursor_moved, panes.steps.cursor_moved = self._conversation_chosen, self._step_chosen
        panes.conversations.sort_by = self._sort_by
        panes.errors.cursor_moved = panes.errors.note_move

    def compose(self) -> ComposeResult:
        self.panes.draw(self.snapshot, self.selection, self.view, self.app.size)
        return self.panes.compose()

    def on_mount(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.prompt is None

    def receive(self, snapshot: Snapshot) -> None:
        if snapshot is self.received:
            return
        if snapshot.report != self.snapshot.report:
            self._copy("the post-mortem", snapshot.report[1])
        self.received, self.snapshot = snapshot, self.dismissals.applied_to(snapshot)
        self._open_on_list()
        found, at = snapshot.found, self._awaited_match
        if at is not None and found and found.matches and snapshot.selection.searches == self.selection.searches:
            is_known = 0 <= at < len(found.matches) or found.progress == 1
            if is_known:
                self._go_to_match(found.matches[at % len(found.matches)])
        self._draw()

    def operator_acted(self) -> None:
        """From the first key on, the list's cursor stays with its conversation, wherever that moves."""
        self._is_opening = False
        if self.view.pane == "conversations" and self.selection.key is None and self.snapshot.progress == 1:
            self._conversation_chosen(to_end=False)

    def _open_on_list(self) -> None:
        if self._is_opening:
            tree = self.snapshot.rows
            if sum(1 for each in tree if each.parent is None and not each.is_finished_housekeeping) > 1:
                self.view = self.view._replace(pane="conversations", maximised=True)
            self._is_opening = not tree or self.snapshot.progress < 1

    def on_list_pane_opened(self) -> None:
        self.action_enter()

    def on_document_scrolled(self) -> None:
        """Stop following, so that the next step does not replace the one being read."""
        if self.view.page is None and self.snapshot.shown and self.snapshot.step:
            self._select(self.selection._replace(key=self.snapshot.shown.key, seq=self.snapshot.step.seq))

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        page = next((page for page in OF_HISTORY if page == event.widget.id), None)
        if page and event.widget.has_focus and self.view.page in OF_HISTORY and page != self.view.page:
            self._open_page(page)
        name = next((name for name in PANES if name == event.widget.id), None)
        if name and event.widget.has_focus and event.widget.display and name != self.view.pane and not self.view.page:
            stays_maximised = self.view.maximised and self.view.pane != "conversations"
            self._set_view(self.view._replace(pane=name, maximised=stays_maximised))

    def action_conversations(self) -> None:
        is_open = self.view.pane == "conversations" and self.view.maximised and not self.view.page
        self._open_page(None)
        self._set_view(self.view._replace(pane="steps" if is_open else "conversations", maximised=not is_open))

    def action_maximise(self) -> None:
        self._set_view(self.view._replace(maximised=not self.view.maximised))

    def action_tab(self, number: int) -> None:
        self._select(self.selection._replace(tab=_TABS[number], spot=Spot()))
        self._uncover_detail()

    def action_turn_tab(self, direction: int) -> None:
        if self.view.page == "history":
            self.panes.costs.move(-direction)
        elif self.view.page is None and self.view.pane != "conversations":
            self.action_tab((_TABS.index(self.selection.tab) + direction) % len(_TABS))
        elif self.view.page is None and direction > 0:
            self.action_enter()

    def action_turn_file(self, direction: int) -> None:
        if self.selection.tab is Tab.RAW and (raw := self.snapshot.raw):
            asked = self.selection.spot.file
            number = asked if isinstance(asked, int) else raw.file
            self._select(self.selection._replace(spot=Spot(number + direction)))

    def action_turn_page(self, direction: int) -> None:
        if self.selection.tab is Tab.RAW and (raw := self.snapshot.raw):
            number = raw.page.number + direction
            spot = self.selection.spot._replace(page=-1 if number < 0 else number % raw.page.pages)
            self._select(self.selection._replace(spot=spot))

    def action_evidence(self) -> None:
        shown = self.snapshot.shown
        if shown and shown.evidence:
            self._go(shown.key, shown.step, Tab.RAW, Spot(shown.evidence))
        else:
            self._show_status("This verdict rests on no file.")

    def action_zoom(self, levels: int) -> None:
        if self.view.page == "timeline":
            self.panes.timeline.zoom(levels)

    def action_unfold(self) -> None:
        if self.view.page == "transcript":
            self.panes.transcript.toggle_all()
