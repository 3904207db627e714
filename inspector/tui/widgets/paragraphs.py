"""Paragraphs of untrusted text, and how each is laid out. This is where the screen's long text is sanitised."""

import json
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rich.highlighter import JSONHighlighter
from rich.text import Text

from inspector.model.edit import Edit
from inspector.present.changes_text import diff_lines, edit_heading
from inspector.present.spans import Line, Span, Tone
from inspector.present.text import safe
from inspector.tui.widgets.styling import clipped, styled, wrapped

MOST_SHOWN = 400_000
_CHUNK = 3000
_MOST_DIFF_LINES = 2000
LONGEST_SPAN = 20_000
"""No more than this is ever laid out at once."""
_NO_GUTTER = Span("")


class Syntax(Enum):
    NONE = auto()
    ONE_LINE = auto()
    JSON = auto()
    MARKDOWN = auto()


class Paragraph(NamedTuple):
    """Text that is not yet sanitised. The gutter starts every line, or only the first if it is `hanging`."""

    spans: tuple[Span, ...] = ()
    gutter: Span = _NO_GUTTER
    hanging: bool = False
    syntax: Syntax = Syntax.NONE
    item: int | None = None
    """The number of the transcript entry or the file's line that the paragraph belongs to."""


BLANK = Paragraph()


def sentence(text: str, tone: Tone = Tone.PLAIN) -> Paragraph:
    return Paragraph((Span(text, tone),))


def labelled(label: str, line: Line, indent: int) -> Paragraph:
    return Paragraph(tuple(line), Span(label.ljust(indent - 1) + " ", Tone.DIM), hanging=True)


def prose(
    text: str, tone: Tone = Tone.PLAIN, gutter: Span = _NO_GUTTER, syntax: Syntax = Syntax.NONE
) -> Iterator[Paragraph]:
    """Split text of any length into small paragraphs, so that only the visible ones need laying out."""
    if len(text) > MOST_SHOWN:
        half = MOST_SHOWN // 2
        yield from prose(text[:half], tone, gutter, syntax)
        yield Paragraph(
            (Span(f"… {len(text) - 2 * half:,} characters cut here. Raw has them all.", Tone.WARN),), gutter
        )
        yield from prose(text[-half:], tone, gutter, syntax)
        return
    text, at = text.replace("\r\n", "\n").strip("\n"), 0
    while len(text) - at > _CHUNK:
        end = text.rfind("\n", at, at + _CHUNK) + 1 or text.rfind(" ", at, at + _CHUNK) + 1 or at + _CHUNK
        yield Paragraph((Span(text[at:end].removesuffix("\n"), tone),), gutter, syntax=syntax)
        at = end
    yield Paragraph((Span(text[at:], tone),), gutter, syntax=syntax)


def arguments(given: str, gutter: Span = _NO_GUTTER) -> Iterator[Paragraph]:
    """Show a tool's input field by field, so that a script or a patch appears without JSON escapes."""
    try:
        fields = json.loads(given[:MOST_SHOWN])
        values = {
            name: each if type(each) is str else json.dumps(each, ensure_ascii=False) for name, each in fields.items()
        }
    except (ValueError, RecursionError, AttributeError):
        yield from prose(given, gutter=gutter, syntax=Syntax.JSON) if given else ()
        return
    for name, value in values.items():
        if "\n" in value or len(value) > _CHUNK:
            yield Paragraph((Span(f"{name}:", Tone.ACCENT),), gutter)
            yield from prose(value, gutter=gutter._replace(text=gutter.text + "  "))
        else:
            yield Paragraph((Span(f"{name}: ", Tone.ACCENT), Span(value)), gutter)


def diff(edit: Edit, gutter: Span = _NO_GUTTER) -> Iterator[Paragraph]:
    lines = diff_lines(edit)
    yield from (Paragraph((line,), gutter) for line in islice(lines, _MOST_DIFF_LINES))
    if left := sum(1 for _ in lines):
        yield Paragraph((Span(f"… {left:,} more lines: see `yog-inspect changes --patch`", Tone.WARN),), gutter)


def tool_input(given: str, edits: Sequence[Edit], gutter: Span = _NO_GUTTER) -> Iterator[Paragraph]:
    """Show an edit as a diff, and any other input as its arguments."""
    for edit in edits:
        yield Paragraph(tuple(edit_heading(edit)), gutter)
        yield from diff(edit, gutter)
    if not edits:
        yield from arguments(given, gutter)


@lru_cache(maxsize=512)
def lay_out(paragraph: Paragraph, cells: int, dark: bool) -> list[Text]:
    """Sanitise a paragraph and break it into lines. The lines are cached, so callers must not change them."""
    gutter = styled([Span(safe(paragraph.gutter.text), paragraph.gutter.tone)])
    later = " " * gutter.cell_len if paragraph.hanging else gutter
    text = styled([Span(_safe_and_bounded(span.text), span.tone) for span in paragraph.spans])
    cells, lines = max(2, cells - gutter.cell_len), None
    match paragraph.syntax:
        case Syntax.MARKDOWN:
            from inspector.tui.widgets.markdown import (
                markdown_lines,  # Slow to import, and only the transcript needs it.
            )

            lines = markdown_lines(text.plain, cells, dark)
        case Syntax.ONE_LINE:
            lines = [clipped(text.split()[0], cells)]
        case Syntax.JSON:
            JSONHighlighter().highlight(text)
    return [Text.assemble(later if at else gutter, line) for at, line in enumerate(lines or wrapped(text, cells))]


def _safe_and_bounded(text: str) -> str:
    return safe(text if len(text) <= LONGEST_SPAN else text[:LONGEST_SPAN] + "…").expandtabs(4)
