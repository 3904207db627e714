"""Prepares a transcript and diffs for the page, within a budget of characters. Every cut is marked."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from inspector.export.html.cutting import excerpt, fair_limit
from inspector.export.markdown.transcript import is_told_by_diffs
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.model.detail import Entry
from inspector.model.edit import Edit
from inspector.model.vocabulary import Role
from inspector.present import units
from inspector.present.changes_text import diff_lines
from inspector.present.labels import UNDONE
from inspector.present.spans import Tone
from inspector.present.text import one_line
from inspector.system.json_values import dump, parse

LONGEST_TEXT = 50_000
_FIRST_ENTRIES = 4
_RECENT_ENTRIES = 50
_MOST_EDITS_IN_A_CALL = 20


class Piece(NamedTuple):
    """Some lines of text. Its style is a tone, or `cut` for the mark of a cut."""

    text: str
    style: str = Tone.PLAIN


class Passage(NamedTuple):
    """An entry of a transcript as the page shows it."""

    role: Role
    title: str
    step: int | None = None
    alarming: bool = False
    text: Sequence[Piece] = ()
    diffs: Sequence[tuple[Edit, Sequence[Piece]]] = ()
    starts_step: bool = False
    is_last_call: bool = False
    """It is the last tool call of its step."""

    @property
    def starts_closed(self) -> bool:
        """Whether it is long enough to hide behind a click. Tools' text and thinking are hidden soonest."""
        lines = sum(len(piece.text) // 100 + piece.text.count("\n") for piece in self.text)
        is_aside = self.role in (Role.TOOL_CALL, Role.TOOL_RESULT, Role.THINKING) and not self.alarming
        return lines >= (8 if is_aside else 100)


def text_pieces(text: str, limit: int) -> list[Piece]:
    kept = excerpt(text.strip("\n"), limit)
    if kept.left_out:
        return [Piece(kept.start), Piece(kept.mark, "cut"), Piece(kept.end)]
    return [Piece(kept.start)] if kept.start.strip() else []


def diff_pieces(edit: Edit, limit: int) -> list[Piece]:
    """Keep only the start of a long diff, since its end would begin in the middle of a line."""
    kept = excerpt(edit.diff or "", limit)
    lines = diff_lines(replace(edit, diff=kept.start) if kept.left_out else edit)
    runs = groupby(lines, lambda line: line.tone)
    pieces = [Piece("\n".join(line.text for line in run), tone) for tone, run in runs]
    if kept.left_out:
        pieces.append(Piece(kept._replace(left_out=kept.left_out + len(kept.end)).mark, "cut"))
    return pieces


def entries_to_show(entries: Sequence[Entry], most: int) -> tuple[Sequence[Entry], int]:
    """Keep the first few entries and the last ones. Also return how many lay between them."""
    left_out = len(entries) - _FIRST_ENTRIES - most
    if left_out <= 1:
        return entries, 0
    gap = Entry(Role.GAP, f"{left_out:,} messages are left out here")
    return (*entries[:_FIRST_ENTRIES], gap, *entries[-most:]), left_out


def passages_of(entries: Sequence[Entry], budget: int, redactor: Redactor) -> list[Passage]:
    """Replace the secrets, and then shorten the longest texts. Those near the two ends are shortened least."""
    entries = [_readable(each, redactor) for each in cleaned(entries, redactor)]
    sizes = [len(each.text) + sum(len(edit.diff or "") for edit in each.edits) for each in entries]
    middle = range(_FIRST_ENTRIES, len(entries) - _RECENT_ENTRIES)
    end_sizes = [size for at, size in enumerate(sizes) if at not in middle]
    end_limit = min(LONGEST_TEXT, fair_limit(end_sizes, budget // 3 if middle else budget))
    remaining = budget - sum(min(size, end_limit) for size in end_sizes)
    middle_limit = min(LONGEST_TEXT, fair_limit((sizes[at] for at in middle), remaining))
    last_calls = {*{entry.step: at for at, entry in enumerate(entries) if entry.role is Role.TOOL_CALL}.values()}
    passages, steps_seen = [], set[int | None]((None,))
    for at, entry in enumerate(entries):
        passage = _passage(entry, middle_limit if at in middle else end_limit)
        passages.append(passage._replace(starts_step=entry.step not in steps_seen, is_last_call=at in last_calls))
        steps_seen.add(entry.step)
    return passages


def _passage(entry: Entry, limit: int) -> Passage:
    edits, text = entry.edits[:_MOST_EDITS_IN_A_CALL], text_pieces(entry.text, limit)
    if more := len(entry.edits) - len(edits):
        text.append(Piece(f"[… {units.plural(more, 'more file')} left out]", "cut"))
    diffs = [(edit, diff_pieces(edit, limit // len(edits))) for edit in edits]
    title = one_line(entry.title) + (f" · {UNDONE.text}" if entry.undone else "")
    return Passage(entry.role, title, entry.step, entry.alarming and not entry.undone, text, diffs)


def _readable(entry: Entry, redactor: Redactor) -> Entry:
    """Write a tool's arguments one to a line, without JSON's escapes, or not at all if its diffs say the same."""
    if entry.role is not Role.TOOL_CALL:
        return entry
    if is_told_by_diffs(entry):
        return entry._replace(text="")
    arguments = parse(entry.text.encode(errors="replace"))
    if type(arguments) is not dict:
        return entry
    # An escape may have hidden a secret until now.
    return entry._replace(text="\n".join(_argument_lines(redactor.json(arguments))))


def _argument_lines(arguments: dict[str, object]) -> Iterator[str]:
    for name, value in arguments.items():
        text = value if type(value) is str else dump(value)
        yield f"{name}:\n{text}" if "\n" in text else f"{name}: {text}"
