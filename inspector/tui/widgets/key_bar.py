"""The bottom line: a status, then the keys that are useful now."""

from rich.text import Text

from inspector.present.spans import Tone
from inspector.tui.widgets.line_widget import LineWidget
from inspector.tui.widgets.styling import clipped

# Each hint is a key and the words for it.
_HINTS = {
    "conversations": "Enter open, a attention, H history, F filter, S sort, e errors, s summary, / search, M compare",
    "hosts": "Enter open on its host, a attention, F filter, S sort",
    "steps": "n next problem, t transcript, T timeline, C changes, / search, e errors, x filter, p prompt, f follow",
    "detail": "Esc back, m maximise, y copy, / search, t transcript",
    "transcript": "Esc back, Enter fold, z fold or unfold all, o open step, p prompt, x filter, / search, y copy",
    "timeline": "Esc back, Enter go to the step, + zoom in, - zoom out, 0 fit",
    "changes": "Esc back, Enter go to the step, y copy the diff",
    "matches": "Esc end search, Enter go to the step, n next step",
    "errors": "Esc back, Enter go to the step, y copy",
    "summary": "Esc back, Tab group by",
    "history": "Esc back, Enter runs, Tab errors, w period, W model/project",
    "recurring": "Esc back, Enter an example, Tab cost",
    "comparison": "Esc back, j down, k up",
    "marked": "M compare with the marked run",
    "help": "Esc back, j down, k up",
    "list": "Esc all runs",
    "search": "n next, N previous, Esc list the matches",
    "pane": "A go to its pane",
    "in_need": "D dismiss",
    "dead": "R resume",
    "question": "y resume, n do not",
    "prompt": "Enter done, Esc cancel",
    "always": "? help, q quit",
}
_KEY_NAMES = {
    "Enter": "enter",
    "Esc": "escape",
    "Tab": "tab",
    "?": "question_mark",
    "/": "slash",
    "+": "plus",
    "-": "minus",
}


class KeyBar(LineWidget):
    """Textual's `Footer` mounts a widget for each key at each change of pane: 137 ms of CPU, against 26 with this."""

    _contexts: tuple[str, ...] = ()
    _status = ""

    def show(self, contexts: tuple[str, ...], status: str) -> None:
        if (contexts, status) != (self._contexts, self._status):
            self._contexts, self._status = contexts, status
            self.repaint()

    def line(self, y: int) -> Text:
        """Drop the hints that do not fit. The last two, such as help and quit, stay the longest."""
        line = clipped(Text(f" {self._status} " if self._status else "", Tone.WARN), self.size.width)
        hints = [_hint(*each.split(" ", 1)) for name in self._contexts for each in _HINTS[name].split(", ")]
        while hints and line.cell_len + sum(map(len, hints)) > self.size.width:
            hints.pop(max(-3, -len(hints)))
        return Text.assemble(line, *hints)


def _hint(key: str, words: str) -> Text:
    hint = Text.assemble((f" {key} ", Tone.ACCENT), (f"{words} ", Tone.DIM))
    return hint.on(click=f"app.simulate_key({_KEY_NAMES.get(key, key)!r})")
