"""The keys that copy."""

from inspector.export.patch import patch_of
from inspector.live.snapshot import Snapshot
from inspector.live.views import Tab
from inspector.model.detail import shown_blocks
from inspector.model.error import error_brief
from inspector.model.events import Kind
from inspector.present.text import safe
from inspector.tui.screens.browser_state import BrowserState
from inspector.tui.screens.pane_layout import PaneLayout, View


class CopyingKeys(BrowserState):
    def action_copy(self) -> None:
        if selected := _selected_text(self.panes, self.view, self.snapshot):
            self._copy(*selected)

    def action_copy_report(self) -> None:
        if self.snapshot.shown:
            self._select(self.selection._replace(reports=self.selection.reports + 1))

    def action_copy_resume(self) -> None:
        shown = self.snapshot.shown
        if shown and shown.resume:
            self._copy("the resume command", shown.resume)
        else:
            self._show_status("There is no command to resume this run.")

    def _copy(self, what: str, text: str) -> None:
        self.app.copy_to_clipboard(safe(text))
        self._show_status(f"Copied {what}.")


def _selected_text(panes: PaneLayout, view: View, snapshot: Snapshot) -> tuple[str, str] | None:
    """Return a description of what `y` copies, and the text."""
    if view.page == "errors" and (found := panes.errors.current):
        return "the error", found.error_text or error_brief(found.status, found.message)
    if view.page == "transcript" and (entry := panes.transcript.entry):
        return "the text", entry.text
    if view.page == "changes" and (change := panes.changes.change):
        return "the diff", patch_of([change], change.folder).text
    if view.page == "matches" and (match := panes.matches.current):
        return "the line", match.match.text
    if view.page or snapshot.shown is None:
        return None
    own = None if view.pane == "conversations" else _of_step(snapshot)
    return own or ("the conversation's path", snapshot.shown.path)


def _of_step(snapshot: Snapshot) -> tuple[str, str] | None:
    step, detail, tab = snapshot.step, snapshot.detail, snapshot.selection.tab
    if step is None:
        return None
    if tab is Tab.RAW and snapshot.raw and snapshot.raw.page.path:
        return "the file's path", snapshot.raw.page.path
    error = step.error or (step.tail.last_error if tab is Tab.ATTEMPTS else None)
    if error and tab in (Tab.OUTPUT, Tab.ATTEMPTS):
        return "the error", error.text or error.brief
    if tab is Tab.TOOLS and detail and detail.results:
        parts = (text for _, result in detail.results for text in (result.input, result.output, result.stderr) if text)
        return "the tools' input and output", "\n".join(parts)
    if tab is Tab.REQUEST and snapshot.request and snapshot.request.news:
        return "what is new in the request", "\n\n".join(entry.text for entry in snapshot.request.news)
    text = "\n\n".join(block.text for block in shown_blocks(step, detail) if block.kind is Kind.TEXT) if detail else ""
    return ("the text", text) if text else ("the step's path", step.path)
