"""Standard input, copied to a private temporary file so that it can be read like any capture."""

import os
import tempfile
import threading


class Spool:
    def __init__(self, descriptor: int = 0) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="yog-inspect-")
        self.path = os.path.join(os.path.realpath(self._folder.name), "stdin")
        self.ended = threading.Event()
        self.problem: str | None = None
        target = os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600)
        threading.Thread(target=self._copy, args=(descriptor, target), name="stdin", daemon=True).start()

    def close(self) -> None:
        self._folder.cleanup()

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
