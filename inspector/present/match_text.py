"""A line that a search found, with its matches marked."""

from collections.abc import Sequence

from inspector.present.spans import Span, Tone, width
from inspector.present.text import safe

_CONTEXT = 24


def found_line(line: str, matches: Sequence[tuple[int, int]], room: int | None = None) -> list[Span]:
    """In little `room`, the start of the line is left out, so that the first match shows."""
    spans = []
    first_start, first_end = matches[0] if matches else (len(line), len(line))
    at = min(len(line) - len(line.lstrip()), first_start)
    if matches and room is not None and width(line[at:first_end]) > room - _CONTEXT // 2:
        at = max(at, first_start - min(_CONTEXT, room // 3))
        spans.append(Span("…", Tone.DIM))
    for start, end in matches:
        spans += (Span(_shown(line[at:start])), Span(_shown(line[start:end]), Tone.MATCH))
        at = end
    return [*spans, Span(_shown(line[at:]))]


def _shown(text: str) -> str:
    return safe(text).replace("\t", " ").replace("\n", " ")
