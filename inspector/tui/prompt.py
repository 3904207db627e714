"""The line on which a search or a filter is typed."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input


class Prompt(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel"), Binding("tab", "submit")]

    def __init__(
        self, purpose: str, value: str, use: Callable[[str], None], close: Callable[[], None], *, as_typed: bool = False
    ) -> None:
        super().__init__(value, purpose, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self._use, self._close, self._as_typed = use, close, as_typed

    def on_input_changed(self) -> None:
        if self._as_typed:
            self._use(self.value)

    def on_input_submitted(self) -> None:
        self._use(self.value)
        self._leave()

    def action_cancel(self) -> None:
        if self._as_typed:
            self._use("")
        self._leave()

    def on_blur(self) -> None:
        self._leave()

    def _leave(self) -> None:
        if self.display:
            self.display = False
            self._close()
            self.remove()
