"""The files that a conversation and its descendants wrote, and then each edit as a diff."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from inspector.model.edit import Change
from inspector.present import units
from inspector.present.changes_text import change_heading, changes_total, file_lines
from inspector.present.spans import Span, Tone
from inspector.present.text import one_line
from inspector.queries.changes import Changes
from inspector.rules.patching.net_changes import net_changes
from inspector.schema.row import Row
from inspector.tui.widgets.document import Document
from inspector.tui.widgets.paragraphs import BLANK, Paragraph, diff, sentence

_INDENT = Span("  ")


class ChangesPane(Document):
    has_cursor = True
    _changes: Changes | None = None

    @property
    def change(self) -> Change | None:
        at = self.current.item
        return self._changes.changes[at] if self._changes and at is not None else None

    def draw(self, conversation: Row, changes: Changes | None, names: Mapping[str, str]) -> None:
        """`names` has the labels of its descendants."""
        subject = conversation.key, changes is None
        if subject != self.subject or changes != self._changes:
            self._changes = changes
            self.title = Text.assemble(("Changes", Tone.STRONG), (f" · {one_line(conversation.full_name)}", Tone.DIM))
            self.aside = [Span(units.plural(len(changes.changes), "edit"), Tone.DIM)] if changes else []
            self.show(subject, list(_paragraphs(changes, names)) if changes else [sentence("Reading…", Tone.DIM)])


def _paragraphs(found: Changes, names: Mapping[str, str]) -> Iterator[Paragraph]:
    index = {id(change): at for at, change in enumerate(found.changes)}
    lines = file_lines(net_changes(found.changes), found.changes)
    yield from (Paragraph(tuple(line), item=index[id(change)]) for change, line in lines)
    yield Paragraph(tuple(changes_total(*found)))
    for at, change in enumerate(found.changes):
        by_child = [Span(f" of {one_line(names[change.key])}", Tone.DIM)] if change.key in names else []
        yield from (BLANK._replace(item=at), Paragraph((*change_heading(change), *by_child), item=at))
        yield from (each._replace(item=at) for each in diff(change.edit, _INDENT))
