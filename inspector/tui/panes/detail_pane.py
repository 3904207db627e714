"""The selected step, in one of five tabs."""

from collections.abc import Iterable

from rich.text import Text

from inspector.live.snapshot import Snapshot
from inspector.live.views import Tab
from inspector.present import units
from inspector.present.spans import Span, Tone
from inspector.present.text import one_line
from inspector.tui.panes import step_tabs
from inspector.tui.widgets.document import Document
from inspector.tui.widgets.paragraphs import Paragraph, sentence


class DetailPane(Document):
    """The tabs are part of the title rule. With Textual's `Tabs`, a change of tab took 24 ms of CPU, against 17."""

    _drawn_from: tuple[object, ...] = ()

    def draw(self, snapshot: Snapshot, highlighted: str) -> None:
        step, tab, raw = snapshot.step, snapshot.selection.tab, snapshot.raw
        source = (snapshot.shown and snapshot.shown.key, step, tab, snapshot.detail, snapshot.request, raw, highlighted)
        if source == self._drawn_from:
            return
        self._drawn_from, self.highlighted = source, highlighted
        self._set_headings(snapshot)
        paragraphs = self._paragraphs(snapshot)
        page = (raw.page.name, raw.page.number, raw.line) if tab is Tab.RAW and raw else None
        subject = source[0], step and step.seq, tab, page, highlighted, paragraphs is None
        is_new = subject != self.subject
        # The end of an answer is where it streams, and where it broke off.
        at_end = tab is Tab.OUTPUT and step is not None and (step.in_flight or not step.tail.whole)
        shown = [sentence("Reading…", Tone.DIM)] if paragraphs is None else list(paragraphs)
        self.show(subject, shown, at_end=at_end or (page is not None and snapshot.selection.spot.page == -1))
        if is_new and page and raw and raw.line:
            self.go_to(lambda paragraph: paragraph.item == raw.line)
        elif is_new and highlighted:
            self.go_to_match()

    def forget_scrolling(self) -> None:
        """Forget where the operator had scrolled to."""
        self.subject, self._drawn_from = None, ()

    def _paragraphs(self, snapshot: Snapshot) -> Iterable[Paragraph] | None:
        """Return the chosen tab's text, or None if it has not been read yet."""
        step, detail = snapshot.step, snapshot.detail
        if snapshot.selection.tab is Tab.RAW and snapshot.raw:
            return step_tabs.raw(snapshot.raw)
        if step is None:
            return ()
        if detail is None:
            return None
        match snapshot.selection.tab:
            case Tab.OUTPUT:
                return step_tabs.output(step, detail)
            case Tab.ATTEMPTS:
                return step_tabs.attempts(step)
            case Tab.TOOLS:
                return step_tabs.tools(step, detail)
            case Tab.REQUEST if snapshot.request:
                return step_tabs.request(step, snapshot.request)
        return None

    def _set_headings(self, snapshot: Snapshot) -> None:
        step, self.title = snapshot.step, Text()
        for number, tab in enumerate(Tab, 1):
            # The brackets show the chosen tab without colour.
            is_chosen = tab is snapshot.selection.tab
            label = Text(f"[{number} {tab}]", Tone.STRONG) if is_chosen else Text(f" {number} {tab} ", Tone.DIM)
            self.title += label.on(click=f"screen.tab({number - 1})")
        self.aside = [Span(f"step {step.seq}", Tone.DIM)] if step else []
        self.subheadings = ()
        if snapshot.selection.tab is Tab.RAW and (raw := snapshot.raw):
            page = raw.page
            pages = f" · page {page.number + 1:,} of {page.pages:,}" if page.pages > 1 else ""
            others = f" · file {raw.file + 1} of {raw.files}: [ and ] for the others" if raw.files > 1 else ""
            about = f" {units.size(page.size)}{pages}{others}"
            self.subheadings = ([Span(one_line(page.name), Tone.ACCENT), Span(about, Tone.DIM)],)
