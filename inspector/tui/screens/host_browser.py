"""The screen for other machines: only their list, from which Enter hands the terminal over."""

from collections.abc import Callable

from inspector.live.snapshot import Selection, Snapshot
from inspector.present.text import one_line
from inspector.schema.row import Row
from inspector.tui.screens.browser import Browser

OpenElsewhere = Callable[[Row], str | None]
"""Given a conversation, runs the screen on its host. It returns a sentence if that went wrong."""

_FOR_THE_LIST = (
    *("move", "move_page", "move_far", "neighbour", "enter", "back", "sort", "attention", "housekeeping"),
    *("copy", "copy_resume", "dismiss_row", "quit", "toggle_dark", "prompt filter", "page help"),
)


class HostBrowser(Browser):
    def __init__(
        self, where: str, snapshot: Snapshot, tell_reader: Callable[[Selection], None], open_elsewhere: OpenElsewhere
    ) -> None:
        super().__init__(where, snapshot, tell_reader)
        self.view = self.view._replace(pane="conversations", maximised=True, list_only=True)
        self._open_elsewhere = open_elsewhere

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_for_the_list = action in _FOR_THE_LIST or " ".join(map(str, (action, *parameters))) in _FOR_THE_LIST
        return is_for_the_list and super().check_action(action, parameters)

    def action_enter(self) -> None:
        if self.view.page is None and (chosen := self.panes.conversations.current):
            self._go(chosen.key, None)
            with self.app.suspend():
                failure = self._open_elsewhere(chosen)
            self.refresh(layout=True)
            if failure:
                self._show_status(one_line(failure))

    @property
    def _has_list(self) -> bool:
        return True
