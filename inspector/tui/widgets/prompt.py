"""The line on which a search or a filter is typed.

An `Input` takes keys from a queue of its own, so keys typed after Enter would reach it before it had closed. Here the
app applies each key before it routes the next: bindings have priority, and text arrives through `type_text`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input


class Prompt(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True)
        for binding in Binding.make_bindings([*Input.BINDINGS, ("escape", "cancel"), ("tab", "submit")])
    ]

    def __init__(
        self, purpose: str, value: str, use: Callable[[str], None], close: Callable[[], None], *, as_typed: bool = False
    ) -> None:
        """The prompt passes its text to `use` on Enter, and with `as_typed` on every change too."""
        super().__init__(value, purpose, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self._use, self._close, self._as_typed = use, close, as_typed

    def type_text(self, text: str) -> None:
        self.replace(text, *self.selection)

    def on_input_changed(self) -> None:
        if self._as_typed and self.display:
            self._use(self.value)

    async def action_submit(self) -> None:
        self._use(self.value)
        self.on_blur()

    def action_cancel(self) -> None:
        if self._as_typed:
            self._use("")
        self.on_blur()

    def on_blur(self) -> None:
        if self.display:
            self.display = False
            self._close()
            self.remove()
