"""The transcript, with thinking and tool output folded."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from inspector.model.detail import Entry
from inspector.model.tool import Tool
from inspector.model.vocabulary import Role
from inspector.present import units
from inspector.present.changes_text import line_counts
from inspector.present.labels import UNDONE
from inspector.present.spans import Span, Tone
from inspector.present.text import one_line
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.widgets.document import Document
from inspector.tui.widgets.paragraphs import BLANK, LONGEST_SPAN, Paragraph, Syntax, prose, sentence, tool_input

_FOLDED = (Role.THINKING, Role.TOOL_CALL, Role.TOOL_RESULT)
_SPOKEN = (Role.TEXT, Role.THINKING, Role.TOOL_CALL)
_HEADINGS = {
    Role.PROMPT: Span("» ", Tone.LIVE),
    Role.TEXT: Span("● ", Tone.ACCENT),
    Role.CHILD_RESULT: Span("« ", Tone.GOOD),
    Role.UNDELIVERED: Span("◆ ", Tone.WARN),
    Role.GAP: Span("⋯ ", Tone.WARN),
    Role.NOTE: Span("! ", Tone.DIM),
}
_INDENT = Span("  ")
_QUOTE = Span("    │ ", Tone.DIM)
_MOST_MARKDOWN_LINES = 600
_PREVIEW_LENGTH = 200


class TranscriptPane(Document):
    has_cursor = True

    def __init__(self) -> None:
        super().__init__(id="transcript")
        self._entries: Sequence[Entry] | None = None
        self._unfiltered: Sequence[Entry] | None = None
        self._toggled: set[int] = set()
        self._all_open = False
        self._key = ""
        self._built: list[tuple[Entry, bool, list[Paragraph]]] = []

    @property
    def entry(self) -> Entry | None:
        at = self.current.item
        return self._entries[at] if self._entries and at is not None else None

    def draw(self, key: str, name: str, entries: Sequence[Entry] | None, filter: StepFilter, *, running: bool) -> None:
        key = f"{key} {filter}"
        if (key, entries) == (self._key, self._unfiltered) and self.subject:
            return
        self._unfiltered, entries = entries, entries and filter.entries(entries)
        if key != self._key:
            self._toggled, self._built = set(), []
        self._key, self._entries = key, entries
        self.title = Text.assemble(
            ("Transcript", Tone.STRONG),
            (f" of {filter}" if filter else "", Tone.WARN),
            (f" · {one_line(name)}", Tone.DIM),
        )
        self.aside = [Span(units.plural(len(entries), "item"), Tone.DIM)] if entries else []
        self._rebuild(at_end=running)

    def highlight(self, highlighted: str) -> None:
        """Highlight this text, and unfold every entry that contains it."""
        if highlighted != self.highlighted:
            self.highlighted = highlighted
            self._rebuild()

    def toggle(self) -> bool:
        """Fold or unfold the entry under the cursor. Return False if it cannot be folded."""
        at = self.current.item
        if at is None or self.entry is None or self.entry.role not in _FOLDED:
            return False
        was_open = self._built[at][1]
        self._toggled ^= {at}
        self._rebuild()
        self.stop_following()
        if was_open and self.current.item != at:
            self.go_to(lambda paragraph: paragraph.item == at)
        return True

    def next_prompt(self, direction: int) -> bool:
        entries, here = self._entries or (), self.current.item
        prompts = [at for at, entry in enumerate(entries) if entry.role is Role.PROMPT][::direction]
        found = next((at for at in prompts if (at - (here or 0)) * direction > 0), None)
        if found is not None:
            self.go_to(lambda paragraph: paragraph.item == found and bool(paragraph.spans))
        return found is not None

    def toggle_all(self) -> None:
        at = self.current.item or 0
        self._all_open, self._toggled = not self._all_open, set()
        self._rebuild()
        self.go_to(lambda paragraph: (paragraph.item or 0) >= at)

    def click_line(self, y: int, clicks: int) -> None:
        super().click_line(y, clicks)
        self.toggle()

    def _rebuild(self, *, at_end: bool = False) -> None:
        entries, old, highlighted = self._entries or (), self._built, self.highlighted.lower()
        self._built = []
        for at, entry in enumerate(entries):
            is_open = (self._all_open or bool(highlighted and highlighted in entry.text.lower())) != (
                at in self._toggled
            )
            if at < len(old) and old[at][:2] == (entry, is_open):
                self._built.append(old[at])
            else:
                own = _paragraphs(entry, at, is_open, entries[at - 1] if at else None)
                self._built.append((entry, is_open, list(map(_dimmed, own) if entry.undone else own)))
        paragraphs = [paragraph for _, _, own in self._built for paragraph in own]
        nothing = sentence("Reading…" if self._entries is None else "Nothing has been said yet.", Tone.DIM)
        self.show((self._key, self._entries is None), paragraphs or [nothing], at_end=at_end)


def _dimmed(paragraph: Paragraph) -> Paragraph:
    spans = tuple(Span(span.text, Tone.DIM) for span in paragraph.spans)
    return paragraph._replace(spans=spans, gutter=Span(paragraph.gutter.text, Tone.DIM))


def _paragraphs(entry: Entry, at: int, is_open: bool, before: Entry | None) -> Iterator[Paragraph]:
    spoken, same_turn = entry.role in _SPOKEN, before is not None and before.role in _SPOKEN
    if entry.role not in (Role.TOOL_CALL, Role.TOOL_RESULT) and not (spoken and same_turn):
        glyph = _HEADINGS[Role.TEXT if spoken else entry.role]
        tone = Tone.BAD if entry.alarming and entry.role is not Role.UNDELIVERED else glyph.tone
        step = Span(f"  step {entry.step}" if entry.step and spoken else "", Tone.DIM)
        if entry.undone:
            step = Span(f"{step.text}  {UNDONE.text}")
        if at:
            yield BLANK._replace(item=at)
        yield Paragraph((Span(one_line(entry.title), tone), step), Span(glyph.text, tone), hanging=True, item=at)
    if entry.role not in _FOLDED:
        is_short = len(entry.text) <= LONGEST_SPAN and entry.text.count("\n") <= _MOST_MARKDOWN_LINES
        if is_short and entry.role is not Role.NOTE and entry.text.strip() and not entry.undone:
            yield Paragraph((Span(entry.text),), _INDENT, syntax=Syntax.MARKDOWN, item=at)
        elif entry.text:
            yield from (each._replace(item=at) for each in prose(entry.text, gutter=_INDENT))
        return
    yield Paragraph(
        _fold_line(entry, is_open), Span("  ▾ " if is_open else "  ▸ ", Tone.DIM), True, Syntax.ONE_LINE, at
    )
    if is_open:
        tone = Tone.THINKING if entry.role is Role.THINKING else Tone.PLAIN
        body = (
            tool_input(entry.text, entry.edits, _QUOTE)
            if entry.role is Role.TOOL_CALL
            else prose(entry.text, tone, _QUOTE)
        )
        yield from (each._replace(item=at) for each in body)


def _fold_line(entry: Entry, is_open: bool) -> tuple[Span, ...]:
    if entry.role is Role.TOOL_CALL:
        brief = Span(one_line(Tool("", entry.title, entry.text[:400]).brief, _PREVIEW_LENGTH), Tone.ACCENT)
        return (brief, Span(" "), *line_counts(entry.edits)) if entry.edits else (brief,)
    preview = "" if is_open else f": {one_line(entry.text[: 2 * _PREVIEW_LENGTH], _PREVIEW_LENGTH)}"
    if entry.role is Role.THINKING:
        return (Span(f"thinking{preview}", Tone.THINKING),)
    lines = entry.text.rstrip().count("\n") + 1
    title = f"{'✗ ' if entry.alarming else ''}{one_line(entry.title)}, {units.plural(lines, 'line')}"
    return Span(title, Tone.BAD if entry.alarming else Tone.DIM), Span(preview, Tone.DIM)
