"""The screen, and what each key does.

A key changes the `Selection`, which goes to the reader, or the `View`, which stays here. `PaneLayout` draws both.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import DescendantFocus
from textual.screen import Screen
from textual.timer import Timer

from inspector.live.search_view import Match
from inspector.live.snapshot import Selection, Snapshot
from inspector.live.views import Spot, Tab
from inspector.model.conversation import Conversation
from inspector.model.tool import Tool
from inspector.present.conversation_table import NEED_EVERY_STEP
from inspector.present.text import safe
from inspector.rules.attention import most_pressing
from inspector.rules.summary import GROUPINGS
from inspector.tui.keys import ALL_KEYS
from inspector.tui.panes.conversation_list import Filter, Order
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.screens import copying, finding
from inspector.tui.screens.pane_layout import PageName, PaneLayout, PaneName, View
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.pane import TO_THE_END

if TYPE_CHECKING:
    from inspector.tui.widgets.prompt import Prompt

_STATUS_SECONDS = 4
_TABS = list(Tab)
_OF_ONE_CONVERSATION = ("transcript", "timeline", "changes")
_SORT_CYCLE = ("urgency", "age", "cost", "project", "source", "name")
_PANES: tuple[PaneName, ...] = ("conversations", "steps", "detail")


class Browser(Screen[None]):
    AUTO_FOCUS = ""
    # With priority, each key is acted on before the next is routed. Otherwise `/q`, typed ahead, would quit.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True) for key in ALL_KEYS for keys, action in key.bindings
    ]

    def __init__(self, where: str, snapshot: Snapshot, tell_reader: Callable[[Selection], None]) -> None:
        super().__init__()
        self.snapshot, self.selection, self.view = snapshot, snapshot.selection, View()
        self._is_opening = snapshot.selection.key is None
        """It may yet turn to the list, as no key has been pressed and the first reading is not over."""
        self._open_on_list()
        self.panes = panes = PaneLayout(where)
        panes.conversations.cursor_moved, panes.steps.cursor_moved = self._conversation_chosen, self._step_chosen
        panes.conversations.sort_by = self._sort_by
        panes.errors.cursor_moved = panes.errors.note_move
        self._tell_reader = tell_reader
        self.prompt: Prompt | None = None
        self._awaited_match: int | None = None
        """The index of the match to go to as soon as the search has found it."""
        self._status_timer: Timer | None = None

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
        if snapshot is self.snapshot:
            return
        if snapshot.report != self.snapshot.report:
            self._copy("the post-mortem", snapshot.report[1])
        self.snapshot = snapshot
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
            tree = self.snapshot.tree
            if sum(1 for each in tree if each.lineage.above is None and not each.is_finished_housekeeping) > 1:
                self.view = self.view._replace(pane="conversations", maximised=True)
            self._is_opening = not tree or self.snapshot.progress < 1

    # Events from the panes.

    def _conversation_chosen(self, to_end: bool) -> None:
        if conversation := self.panes.conversations.current:
            self._go(conversation.key, None)

    def _step_chosen(self, to_end: bool) -> None:
        if self.snapshot.shown and (step := self.panes.steps.current):
            self._go(self.snapshot.shown.key, None if to_end else step.seq)

    def on_list_pane_opened(self) -> None:
        self.action_enter()

    def on_document_scrolled(self) -> None:
        """Stop following, so that the next step does not replace the one being read."""
        if self.view.page is None and self.snapshot.shown and self.snapshot.step:
            self._select(self.selection._replace(key=self.snapshot.shown.key, seq=self.snapshot.step.seq))

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        name = next((name for name in _PANES if name == event.widget.id), None)
        if name and event.widget.has_focus and event.widget.display and name != self.view.pane and not self.view.page:
            stays_maximised = self.view.maximised and self.view.pane != "conversations"
            self._set_view(self.view._replace(pane=name, maximised=stays_maximised))

    # Moving.

    def action_move(self, by: int) -> None:
        self.panes.pane(self.view).move(by)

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
            self._go(found.conversation.key, found.step and found.step.seq, Tab.ATTEMPTS if found.step else Tab.RAW)
        elif self.view.page == "matches" and (match := self.panes.matches.current):
            self._go_to_match(match)
        elif self.view.page == "changes" and (change := self.panes.changes.change):
            self._go(change.key, change.seq, Tab.TOOLS)
        elif self.view.page == "timeline" and (row := self.panes.timeline.current) and self.snapshot.shown:
            is_child, tab = (
                isinstance(row.subject, Conversation),
                Tab.TOOLS if isinstance(row.subject, Tool) else Tab.OUTPUT,
            )
            key = row.subject.key if isinstance(row.subject, Conversation) else self.snapshot.shown.key
            self._go(key, None if is_child else row.seq, tab)
        elif self.view.page == "transcript":
            if not self.panes.transcript.toggle():
                self.action_open_entry()
        elif self.view.page is None and self.view.pane == "conversations":
            self._conversation_chosen(to_end=False)
            self._set_view(self.view._replace(pane="steps", maximised=False))
        elif self.view.page is None:
            self._set_view(self.view._replace(pane="detail"))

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
        elif view.pane == "conversations" and view.filter[:2] != Filter()[:2]:
            self._set_view(view._replace(filter=Filter(housekeeping=view.filter.housekeeping)))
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
        elif self.view.page is None:
            panes = _PANES if self._has_list else _PANES[1:]
            self._set_view(
                self.view._replace(
                    pane=panes[(panes.index(self.view.pane) + direction) % len(panes)],
                    maximised=self.view.maximised and self.view.pane != "conversations",
                )
            )

    def action_neighbour(self, direction: int) -> None:
        self.panes.conversations.move(direction)

    def action_follow(self) -> None:
        candidates = (self.snapshot.shown, most_pressing(each for each in self.snapshot.tree if each.running))
        key = next((each.key for each in candidates if each and each.running), None)
        self.panes.detail.forget_scrolling()
        self._select(self.selection._replace(key=key, seq=None))

    # Looking.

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
        if self.view.page is None and self.view.pane != "conversations":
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
        if shown and shown.judgement and shown.judgement.evidence:
            self._go(shown.key, shown.judgement.step, Tab.RAW, Spot(shown.judgement.evidence))
        else:
            self._show_status("This verdict rests on no file.")

    def action_page(self, page: PageName) -> None:
        if page not in _OF_ONE_CONVERSATION or self.snapshot.shown:
            self._open_page(None if page == self.view.page else page)

    def action_zoom(self, levels: int) -> None:
        if self.view.page == "timeline":
            self.panes.timeline.zoom(levels)

    def action_unfold(self) -> None:
        if self.view.page == "transcript":
            self.panes.transcript.toggle_all()

    def action_open_entry(self) -> None:
        entry = self.panes.transcript.entry if self.view.page == "transcript" else None
        if entry and entry.step is not None and self.snapshot.shown:
            self._go(self.snapshot.shown.key, entry.step, Tab.TOOLS if entry.tool_id else Tab.OUTPUT)
        elif entry:
            self._show_status("The transcript does not say which step this is from.")

    # Finding.

    async def action_prompt(self, purpose: str) -> None:
        from inspector.tui.widgets.prompt import Prompt  # Textual's Input is slow to import.

        def close() -> None:
            self.prompt = None
            self._set_view(self.view._replace(prompting=False))

        if purpose == "search":
            prompt = Prompt("Search prompts, text, tools and errors", "", self._search, close)
        else:
            self._show_list()
            prompt = Prompt(
                "Filter conversations by any column", self.view.filter.words, self._filter, close, as_typed=True
            )
        self.prompt = prompt
        self._set_view(self.view._replace(prompting=True))
        await self.mount(prompt)
        self.set_focus(prompt)

    def action_next(self, direction: int) -> None:
        shown, step = self.snapshot.shown, self.panes.steps.current
        seq = step.seq if step else 0
        if shown is None:
            return
        if self.view.page == "transcript" and self.panes.transcript.highlighted:
            if not self.panes.transcript.next_match(direction):
                self._show_status("Not found in this transcript.")
        elif self.selection.query:
            self._next_match(shown.key, seq, direction)
        elif problem := finding.next_problem(
            self.panes.conversations.listed, shown, None if self.view.pane == "conversations" else seq, direction
        ):
            self._open_page(None)
            self._go(*problem)
        else:
            self._show_status("No other problem.")

    def action_next_prompt(self, direction: int) -> None:
        shown, step = self.snapshot.shown, self.snapshot.step
        if self.view.page == "transcript":
            found = self.panes.transcript.next_prompt(direction)
        else:
            seq = shown and step and finding.next_prompt(shown.steps, step.seq, direction)
            if found := bool(shown and seq):
                self._go(shown.key if shown else "", seq)
        if not found:
            self._show_status(f"There is no {'later' if direction > 0 else 'earlier'} prompt.")

    def action_filter_steps(self) -> None:
        filters = list(StepFilter)
        self._set_view(
            self.view._replace(step_filter=filters[(filters.index(self.view.step_filter) + 1) % len(filters)])
        )
        if self.view.page is None:
            self._step_chosen(to_end=False)

    def action_sort(self) -> None:
        columns = list(_SORT_CYCLE)
        at = columns.index(self.view.order.column) if self.view.order.column in columns else -1
        self._sort_by(columns[(at + 1) % len(columns)])

    def _sort_by(self, column: str) -> None:
        order = self.view.order
        self._show_list()
        self._set_view(self.view._replace(order=Order(column, column == order.column and not order.reverse)))
        self._show_status(f"Sorted by {column}.")
        self.panes.conversations.move(-TO_THE_END)

    def action_attention(self) -> None:
        self._show_list()
        self._refilter(self.view.filter._replace(attention=not self.view.filter.attention))

    def action_housekeeping(self) -> None:
        self._refilter(self.view.filter._replace(housekeeping=not self.view.filter.housekeeping))

    # Copying.

    def action_copy(self) -> None:
        if selected := copying.selected_text(self.panes, self.view, self.snapshot):
            self._copy(*selected)

    def action_copy_report(self) -> None:
        if self.snapshot.shown:
            self._select(self.selection._replace(reports=self.selection.reports + 1))

    def action_copy_resume(self) -> None:
        shown = self.snapshot.shown
        if shown and shown.judgement and shown.judgement.resume:
            self._copy("the resume command", shown.judgement.resume)
        else:
            self._show_status("There is no command to resume this run.")

    # Changing the selection and the view.

    @property
    def _has_list(self) -> bool:
        return len(self.snapshot.tree) > 1

    def _draw(self) -> None:
        if self.view.pane == "conversations" and not self._has_list:
            self.view = self.view._replace(pane="steps", maximised=False)
        self.panes.draw(self.snapshot, self.selection, self.view, self.app.size)
        has_costs = self.view.pane == "conversations" and self.view.page is None
        rows = self.panes.conversations.in_view(self.app.size.height) if has_costs else ()
        wanted = self.selection._replace(
            in_view=tuple(sorted(each.key for each in rows)), every_step=self.view.order.column in NEED_EVERY_STEP
        )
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

    def _go_to_match(self, match: Match) -> None:
        self.panes.matches.move_to(match)
        self._go(match.key, match.seq, match.tab)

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
        key = self.selection.key or (shown.key if shown and page in _OF_ONE_CONVERSATION else None)
        by = next(iter(GROUPINGS)) if page == "summary" else None
        self._select(
            self.selection._replace(
                key=key,
                transcript=page == "transcript",
                timeline=page == "timeline",
                changes=page == "changes",
                errors=page == "errors",
                summary_by=by,
            )
        )

    def _search(self, query: str) -> None:
        if self.view.page == "transcript":
            self.panes.transcript.highlight(query)
            if query:
                self.action_next(1)
            return
        shown = self.snapshot.shown
        keys = [*([shown.key] if shown else []), *(each.key for each in self.panes.conversations.listed)]
        order, searches = tuple(dict.fromkeys(keys)), self.selection.searches + 1
        self._select(self.selection._replace(query=query, search_order=order, searches=searches))
        self._open_page("matches" if query else None)

    def _next_match(self, key: str, seq: int, direction: int) -> None:
        """Go to the next match. While the search runs, wait for one rather than wrap round."""
        found = self.snapshot.found
        if self._awaited_match is not None:
            self._awaited_match += direction
        elif self.view.page == "matches":
            self._awaited_match = self.panes.matches.cursor
            if (match := self.panes.matches.current) and self.snapshot.selection.searches == self.selection.searches:
                self._go_to_match(match)
        elif found and found.matches:
            if found.progress < 1 and direction > 0 and found.matches[-1][:2] == (key, seq):
                self._awaited_match = len(found.matches)
            else:
                self._go_to_match(finding.next_match(found.matches, key, seq, direction))

    def _filter(self, words: str) -> None:
        self._refilter(self.view.filter._replace(words=words))

    def _refilter(self, filter: Filter) -> None:
        self._set_view(self.view._replace(filter=filter))
        current = self.panes.conversations.current
        passing = [each for each in self.panes.conversations.listed if filter.passes(each)]
        if passing and not (current and filter.passes(current)):
            self._go(passing[0].key, None)

    def _copy(self, what: str, text: str) -> None:
        self.app.copy_to_clipboard(safe(text))
        self._show_status(f"Copied {what}.")

    def _show_status(self, message: str) -> None:
        if self._status_timer:
            self._status_timer.stop()
        self._status_timer = self.set_timer(_STATUS_SECONDS, lambda: self._set_view(self.view._replace(status="")))
        self._set_view(self.view._replace(status=message))
