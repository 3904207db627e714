"""Holds a command's output back, so that a secret which shows late is also replaced where it stood earlier."""

from collections.abc import Callable
from functools import partial
from typing import Any

from inspector.export.redaction.secrets import Redactor, replaced_in_words
from inspector.present.text import without_csi


class HeldOutput:
    def __init__(self) -> None:
        self.redactor = Redactor()
        self._pieces: list[Callable[[], str]] = []

    @property
    def note(self) -> str | None:
        count = self.redactor.count
        return f"{replaced_in_words(count)}. --no-redact keeps them." if count else None

    def add_text(self, text: str) -> None:
        self._pieces.append(partial(self.without_secrets, text))

    def add_value(self, value: object, render: Callable[[Any], str]) -> None:
        self._pieces.append(lambda: render(self.redactor.json(value)))

    def without_secrets(self, text: str) -> str:
        """Text that has no secret keeps its colours."""
        redacted = self.redactor.throughout(partial(self.redactor, text))
        return text if redacted == without_csi(text) else redacted

    def take(self) -> str:
        pieces, self._pieces = self._pieces, []
        return self.redactor.throughout(lambda: "".join(piece() for piece in pieces))
