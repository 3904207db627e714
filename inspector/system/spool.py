"""Copies standard input to a private temporary file, so that it can be read like any capture."""

import os
import sys
import tempfile
import threading
from contextlib import ExitStack

from inspector.model.problem import InspectError


class Spool:
    def __init__(self, cleanup: ExitStack) -> None:
        """Start copying on a thread. The file is removed when `cleanup` closes."""
        if sys.stdin is None or sys.stdin.isatty():
            raise InspectError("-: standard input is not a pipe or a file. Pipe a capture in, or name a path.")
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="yog-inspect-"))
        self.path = os.path.join(os.path.realpath(folder), "stdin")
        self.ended = threading.Event()
        self.problem: str | None = None
        target = os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600)
        threading.Thread(target=self._copy, args=(sys.stdin.fileno(), target), name="stdin", daemon=True).start()

    def _copy(self, source: int, target: int) -> None:
        try:
            with open(target, "wb") as file:
                while data := os.read(source, 1 << 16):
                    file.write(data)
                    file.flush()
        except OSError as error:
            self.problem = f"cannot copy standard input to {self.path}: {error.strerror}"
        finally:
            self.ended.set()
