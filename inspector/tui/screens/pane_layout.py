"""Puts a snapshot on the screen: which panes show, how large, and with what in them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from inspector.live.snapshot import Selection, Snapshot
from inspector.present import labels, units
from inspector.present.spans import Span, Tone
from inspector.present.text import one_line
from inspector.queries.families import with_descendants
from inspector.schema.cost_table import Division
from inspector.schema.row import Row
from inspector.tui.panes import pages
from inspector.tui.panes.changes_pane import ChangesPane
from inspector.tui.panes.conversation_list import ConversationList, Order, filtered_title
from inspector.tui.panes.detail_pane import DetailPane
from inspector.tui.panes.history_panes import CostPane, RecurringPane
from inspector.tui.panes.match_list import MatchList
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.panes.tables import ErrorList, StepsTable
from inspector.tui.panes.timeline_pane import TimelinePane
from inspector.tui.panes.transcript_pane import TranscriptPane
from inspector.tui.widgets.banner import Banner
from inspector.tui.widgets.document import Document
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.paragraphs import sentence
from inspector.tui.widgets.top_bar import TopBar, reading_progress

PaneName = Literal["conversations", "steps", "detail"]
PageName = Literal[
    "transcript", "timeline", "changes", "matches", "errors", "summary", "history", "recurring", "comparison", "help"
]
OF_HISTORY: tuple[PageName, ...] = ("history", "recurring")
"""These two are shown together."""

_WIDTH_FOR_LIST = 110
_WIDTH_FOR_BOTH = 130
_HEIGHT_FOR_DETAIL = 14
_HEIGHT_FOR_PREVIEW = 20
_HEIGHT_UNDER_LIST = 18
_LIST_HEADINGS = 4


class View(NamedTuple):
    """The operator's choices that the reading thread need not know about."""

    pane: PaneName = "steps"
    page: PageName | None = None
    maximised: bool = False
    shows_housekeeping: bool = False
    order: Order = Order()
    step_filter: StepFilter = StepFilter.ALL
    division: Division = Division()
    marked: str | None = None
    """The key of a conversation that waits for another to be compared with."""
    compared: tuple[str, ...] = ()
    status: str = ""
    question: str = ""
    """A command that waits for a yes."""
    prompting: bool = False
    list_only: bool = False


class PaneLayout:
    def __init__(self, where: str) -> None:
        self._where = where
        self._top, self._banner, self._keys = TopBar(), Banner(), KeyBar()
        self.conversations, self.steps, self.detail = (
            ConversationList(),
            StepsTable(id="steps"),
            DetailPane(id="detail"),
        )
        self.transcript, self.errors, self._page = TranscriptPane(), ErrorList(id="errors"), Document(id="page")
        self.timeline, self.changes, self.matches = (
            TimelinePane("timeline"),
            ChangesPane("changes"),
            MatchList("matches"),
        )
        self.costs, self.recurring = CostPane("history"), RecurringPane("recurring")
        of_one = (self.transcript, self.timeline, self.changes)
        self._pages = (*of_one, self.matches, self.errors, self.costs, self.recurring, self._page)
        self._preview, self._question = Banner(), Static(id="question", markup=False)
        self._right = Container(self._banner, self.steps, self.detail, id="right")
        self._body = Container(self.conversations, self._right, *self._pages, id="body")
        self._sizes: dict[tuple[Widget, str], int | str] = {}
        self._summarised: object = None

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._body
        yield self._preview
        yield self._question
        yield self._keys

    def pane(self, view: View) -> Pane:
        """Return the pane that the keys act on."""
        panes = (self.conversations, self.steps, self.detail, *self._pages)
        return next((pane for pane in panes if pane.id == (view.page or view.pane)), self._page)

    def draw(self, snapshot: Snapshot, selection: Selection, view: View, size: Size) -> None:
        """Show a snapshot. If `selection` is ahead of it, the cursors move at once and the text follows later."""
        shown, active = snapshot.shown, self.pane(view)
        key = selection.key or (shown.key if shown else None)
        self._top.show(self._where, snapshot)
        self.conversations.show(
            snapshot,
            key,
            selection.filter,
            view.order,
            housekeeping=view.shows_housekeeping,
            has_moved=selection.key is not None,
            marked=view.marked,
        )
        has_list = len(snapshot.rows) > 1
        beside = has_list and size.width >= _WIDTH_FOR_LIST and not view.maximised
        alone = view.page is not None or (view.pane == "conversations" and not beside)
        # A list that leaves most of the screen empty has the chosen conversation under it.
        list_height = len(snapshot.rows) + _LIST_HEADINGS
        stacked = alone and not (view.page or view.list_only) and size.height - 2 - list_height >= _HEIGHT_UNDER_LIST
        self._body.set_class(stacked or (view.page in OF_HISTORY and size.width < _WIDTH_FOR_BOTH), "stacked")
        self._resize(self.conversations, "height", list_height if stacked else "1fr")
        for pane in self._pages:
            pane.display = pane is active or (view.page in OF_HISTORY and pane.id in OF_HISTORY)
        self.conversations.display = active is self.conversations or (beside and not alone)
        self._right.display = stacked or not alone
        side = min(60, (size.width - 44) * 3 // 8 + 6) if beside else 0
        self._resize(self.conversations, "width", side or "1fr")
        self.conversations.set_class(beside, "beside")
        self._preview.display = alone and not (view.page or stacked) and size.height >= _HEIGHT_FOR_PREVIEW
        if self._preview.display:
            lines = 3 if size.height < 32 else 5
            self._preview.show(
                snapshot, size.width, lines, [Span(labels.path_end(shown.project, 30), Tone.DIM)] if shown else []
            )
            self._resize(self._preview, "height", lines + 1)
        if stacked:
            under = Size(size.width, size.height - 2 - list_height)
            self._draw_conversation(snapshot, selection, view._replace(maximised=False), under, False)
        elif not alone:
            self._draw_conversation(
                snapshot, selection, view, Size(size.width - side, size.height - 2), has_list and not beside
            )
        elif view.page in OF_HISTORY:
            self._draw_history(snapshot, selection, view, size)
        elif view.page:
            self._draw_page(snapshot, selection, view, size.width - 2)
        contexts: tuple[str, ...] = (view.page or view.pane,) if shown or view.page else ()
        if view.list_only and not view.page:
            contexts = ("hosts",)
        elif selection.query and not view.page:
            contexts = ("search",)
        elif has_list and not alone and view.pane == "steps":
            contexts = ("list", *contexts)
        if shown and not (view.page or view.list_only or selection.query):
            current = self.conversations.current if view.pane == "conversations" else None
            contexts = (*_what_can_be_done(shown), *(["in_need"] if current and current.needs_you else ()), *contexts)
        contexts = ("marked", *contexts) if view.marked and not view.page else contexts
        contexts = ("prompt",) if view.prompting else ("question",) if view.question else (*contexts, "always")
        if view.question or self._question.display:
            self._question.display = bool(view.question)
            self._question.update(Text.assemble(("Resume it with this command?\n", "bold"), f"$ {view.question}"))
        self._keys.show(contexts, view.status or ("" if view.page == "matches" else _status(snapshot, selection)))

    def _draw_conversation(
        self, snapshot: Snapshot, selection: Selection, view: View, size: Size, list_is_folded: bool
    ) -> None:
        shown, one_pane = snapshot.shown, view.maximised or size.height < _HEIGHT_FOR_DETAIL
        self._banner.display = not (one_pane and view.pane == "detail") and size.height > 5
        self.steps.display = shown is not None and not (one_pane and view.pane == "detail")
        self.detail.display = shown is not None and (not one_pane or view.pane == "detail")
        listed = self.conversations.listed
        at = (
            next((at for at, each in enumerate(listed, 1) if shown and each.key == shown.key), None)
            if list_is_folded
            else None
        )
        aside = f"{at:,} of {len(listed):,}" if at else shown.source if shown else ""
        # With the steps maximised, the verdict is given in full.
        most = max(1, size.height // 2 if view.maximised else size.height // 3 - 1)
        banner = self._banner.show(snapshot, size.width, most, [Span(aside, Tone.DIM)] if aside else [])
        self._resize(self._banner, "height", banner)
        in_step = shown is not None and selection.key == shown.key
        seq = selection.seq if in_step and selection.seq is not None else snapshot.step and snapshot.step.seq
        self.steps.show(seq, snapshot, view.step_filter, following=selection.seq is None)
        rows = max(self.steps.count, 6 if shown and shown.running else 2) + (3 if size.height > 30 else 2)
        self._resize(self.steps, "height", "1fr" if one_pane else max(4, min(rows, (size.height - banner) * 9 // 20)))
        if self.detail.display:
            self.detail.draw(snapshot, selection.query)

    def _draw_history(self, snapshot: Snapshot, selection: Selection, view: View, size: Size) -> None:
        is_wide = size.width >= _WIDTH_FOR_BOTH
        self.costs.set_class(is_wide, "beside")
        self._resize(self.recurring, "width", size.width * 2 // 5 if is_wide else "1fr")
        self._resize(self.recurring, "height", "1fr" if is_wide else max(3, size.height // 4))
        self.costs.show(snapshot.costs, view.division, selection.filter, snapshot.progress)
        self.recurring.show(snapshot.recurring, snapshot.now)

    def _draw_page(self, snapshot: Snapshot, selection: Selection, view: View, cells: int) -> None:
        page = view.page
        shown, totals = snapshot.shown, (snapshot.summary, snapshot.progress, cells)
        if page == "transcript" and shown:
            self.transcript.draw(
                shown.key, shown.full_name, snapshot.transcript, view.step_filter, running=shown.running
            )
        elif page == "timeline" and shown:
            self.timeline.show(shown, snapshot.timeline, snapshot.step and snapshot.step.seq)
        elif page == "changes" and shown:
            below = {each.key: each.label for each in with_descendants(snapshot.rows, (shown.key,))[1:]}
            self.changes.draw(shown, snapshot.changes, below)
        elif page == "matches":
            results = snapshot.found if snapshot.selection.searches == selection.searches else None
            self.matches.show(selection.query, selection.searches, results, snapshot)
        elif page == "errors":
            near = {each.key for each in with_descendants(snapshot.rows, (shown.key,) if shown else ())}
            self.errors.title = filtered_title("Errors", selection.filter)
            self.errors.show(
                snapshot.errors or (), snapshot.now, snapshot.progress if snapshot.selection.errors else 0, near
            )
        elif page == "comparison":
            both = snapshot.comparison if snapshot.selection.compared == view.compared else None
            if self._summarised != (both, cells) or self._page.subject != page:
                self._summarised, self._page.title, self._page.aside = (both, cells), Text("Two runs", Tone.STRONG), []
                self._page.show(page, pages.comparison_page(both, cells))
        elif page == "help" and self._page.subject != "help":
            self._page.title, self._page.aside = Text("Help", Tone.STRONG), []
            self._page.show("help", list(pages.help_page()))
        elif page == "summary" and (self._summarised != totals or self._page.subject != page):
            self._summarised = totals
            self._page.title = filtered_title("Summary", selection.filter)
            self._page.aside = reading_progress(snapshot.progress)
            if snapshot.summary:
                self._page.show("summary", list(pages.summary_page(snapshot.summary, cells, snapshot.now)))
            else:
                self._page.show("summary", [sentence("Reading…", Tone.DIM)])

    def _resize(self, widget: Widget, dimension: str, value: int | str) -> None:
        """Set a size only if it differs, since setting one lays out the whole screen again."""
        if self._sizes.get((widget, dimension)) != value:
            self._sizes[widget, dimension] = value
            setattr(widget.styles, dimension, value)


def _what_can_be_done(row: Row) -> Iterator[str]:
    if row.pane or (row.resume and not row.is_alive):
        yield "pane" if row.pane else "dead"


def _status(snapshot: Snapshot, selection: Selection) -> str:
    found = snapshot.found
    if not (selection.query and found):
        return one_line("; ".join(snapshot.notices))
    here = (snapshot.shown and snapshot.shown.key, snapshot.step and snapshot.step.seq)
    steps = list(dict.fromkeys(match[:2] for match in found.matches))
    at = next((at for at, step in enumerate(steps, 1) if step == here), None)
    count = f"{f'{at:,} of' if at else 'in'} {units.plural(len(steps), 'step')}"
    progress = f", searching {found.progress:.0%}" if found.progress < 1 else ""
    return f"“{one_line(found.query, 24)}” {count if found.matches or progress else 'not found'}{progress}"
