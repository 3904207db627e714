"""The keys that act on a run: go to its pane, resume it, or dismiss it."""

from collections.abc import Callable
from functools import partial

from textual.message import Message

from inspector.model.problem import InspectError
from inspector.present import labels
from inspector.present.text import one_line
from inspector.schema.row import Row
from inspector.tui.screens.browser_state import BrowserState


class ActingKeys(BrowserState):
    has_lent_the_terminal = False
    _to_resume: str | None = None

    class Dismissed(Message):
        """The rows have changed, although the reader's have not."""

    def action_dismiss_row(self) -> None:
        row = self._chosen
        if row and row.needs_attention:
            below = self.panes.conversations.listed[self.panes.conversations.cursor + 1 :]
            following = [each for each in below if each.needs_you] or below
            self.dismissals.dismiss(row)
            self.snapshot = self.dismissals.applied_to(self.received)
            self.post_message(self.Dismissed())
            if following and self.view.pane == "conversations":
                self._go(following[0].key, None)
            self._show_status("Dismissed, while this screen is open.")
        else:
            self._show_status("It needs no attention.")

    def action_attach(self) -> None:
        from inspector.acting.tmux import way_to  # The first frame need not wait for it.

        def attach(row: Row) -> None:
            way = way_to(row)
            self._with_the_terminal(way.go) if way.attaches else way.go()

        if row := self._chosen:
            self._try(partial(attach, row))

    def action_resume(self) -> None:
        row = self._chosen
        if row and row.resume and not row.is_alive:
            self._to_resume = row.resume
            self._set_view(self.view._replace(question=labels.command(row.resume)))
        else:
            self._show_status(
                "It is alive, and A goes to it." if row and row.is_alive else "No command resumes this run."
            )

    def answer(self, key: str) -> bool:
        """Take a key as the answer to the question on the screen. Return False if there is none."""
        command, self._to_resume = self._to_resume, None
        if command is None:
            return False
        self._set_view(self.view._replace(question=""))
        if key == "y":
            from inspector.acting import resuming, tmux

            if socket := tmux.own_socket():
                self._try(partial(resuming.resume_in_a_window, command, socket))
            else:
                self._try(partial(self._with_the_terminal, partial(resuming.resume_here, command)))
        return True

    @property
    def _chosen(self) -> Row | None:
        if self.view.pane == "conversations" and not self.view.page:
            return self.panes.conversations.current
        shown = self.snapshot.shown
        return next((each for each in self.snapshot.rows if shown and each.key == shown.key), None)

    def _try(self, action: Callable[[], None]) -> None:
        try:
            action()
        except InspectError as error:
            self.notify(one_line(str(error), 600), timeout=8, markup=False)

    def _with_the_terminal(self, action: Callable[[], None]) -> None:
        self.has_lent_the_terminal = True
        with self.app.suspend():  # It would not resume after an exception.
            self._try(action)
        self.set_timer(0.3, partial(setattr, self, "has_lent_the_terminal", False))
        self.refresh(layout=True)
