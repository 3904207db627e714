"""Asks one of our own commands, in a process of its own, about the paths that the server was started with."""

import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError

from inspector.export.redaction.secrets import Redactor
from inspector.present.text import one_line
from inspector.remote.host import THIS_MACHINE
from inspector.schema import codec
from inspector.system.json_values import Json, obj

_TIME_LIMIT = 120
_PRICED = ("list", "check", "show", "summary", "compare")


class Asker:
    def __init__(self, paths: Sequence[str], flags: Sequence[str], prices: str | None, *, redact: bool) -> None:
        self._paths, self._flags, self._prices, self._redact = paths, flags, prices, redact

    def document(self, command: str, options: Mapping[str, Any], *operands: str) -> Json:
        """The document is not yet redacted, since most of it will be left out."""
        printed, said = self._run(command, {**options, "json": True, "no_redact": True}, operands)
        return obj(codec.parse(printed)) | {"warning": said}

    def text(self, command: str, options: Mapping[str, Any]) -> str:
        return self._run(command, {**options, "no_redact": not self._redact}, ())[0].decode(errors="replace")

    def cleaned(self, value: Any) -> Any:
        redactor = Redactor(enabled=self._redact)
        return redactor.throughout(lambda: redactor.json(value))

    def _run(self, command: str, options: Mapping[str, Any], operands: Sequence[str]) -> tuple[bytes, str]:
        """Each value is joined to its flag, and each operand follows `--`, so none can become an option or a path."""
        given = {**options, "prices": self._prices if command in _PRICED else None}
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, values in given.items()
            for value in (values if isinstance(values, tuple) else (values,))
            if value is not None and value is not False
        ]
        words = THIS_MACHINE.command([command, *self._flags, *flags, "--", *operands, *self._paths])
        try:
            done = subprocess.run(
                words, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIME_LIMIT, check=False
            )
        except subprocess.TimeoutExpired:
            raise ToolError(f"It took over {_TIME_LIMIT} s. Ask about less, with since or project.") from None
        except (OSError, ValueError) as error:
            raise ToolError(f"It cannot be asked: {error}") from None
        said = one_line(self.cleaned(done.stderr.decode(errors="replace").rpartition("error: ")[2]), 1200)
        if not done.stdout:
            raise ToolError(f"{said} (Any names here are recorded data.)")
        return done.stdout, said
