"""The top line: what is being inspected, and how many conversations are in each state."""

from collections.abc import Sequence

from rich.text import Text

from inspector.live.snapshot import Snapshot
from inspector.present import labels
from inspector.present.spans import Line, Span, Tone, joined
from inspector.present.standing import headcount
from inspector.tui.widgets.line_widget import LineWidget
from inspector.tui.widgets.styling import clipped, styled

_NAME = Span(" yog-inspect  ", Tone.STRONG)


class TopBar(LineWidget):
    _where = ""
    _rows: object = None
    _counts: Sequence[Line] = ()
    _status: Line = ()

    def show(self, where: str, snapshot: Snapshot) -> None:
        status = reading_progress(snapshot.progress)
        if snapshot.rows is not self._rows or status != self._status:
            self._where, self._rows, self._status = where, snapshot.rows, status
            self._counts = headcount([each for each in snapshot.rows if not each.is_finished_housekeeping], of_now=True)
            self.repaint()

    def line(self, y: int) -> Text:
        cells, right = self.size.width, styled(joined((self._status, *self._counts)))
        if right.cell_len + 24 > cells:
            right = styled(joined((self._status, *self._counts[:-1]))) or right
        room = cells - right.cell_len - 1
        if room < len(_NAME.text):
            return clipped(right, cells)
        where = Span(labels.path_end(self._where, room - len(_NAME.text) - 2), Tone.DIM)
        return clipped(styled([_NAME, where]), room, pad=True) + right


def reading_progress(progress: float) -> Line:
    return [Span(f"reading {progress:.0%}", Tone.LIVE)] if progress < 1 else []
