"""Runs the operator's `--exec` command for each run that comes to need them, without ever waiting for it."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from inspector.present import units
from inspector.present.text import one_line
from inspector.schema import codec
from inspector.schema.row import Row

MOST_AT_ONCE, MOST_WAITING = 4, 50
TIME_LIMIT = 30.0
_AT_THE_END = 2.0


class _Started(NamedTuple):
    process: "subprocess.Popen[bytes]"
    errors: IO[bytes]
    deadline: float


class Hook:
    """`report` is told whatever goes wrong. Call `tend` every so often."""

    def __init__(self, command: str, report: Callable[[str], object], *, redact: bool = True) -> None:
        self._command, self._redact, self.report = command, redact, report
        self._waiting: dict[str, Row] = {}
        self._started: list[_Started] = []

    def call(self, row: Row) -> None:
        self._waiting[row.key] = row
        if len(self._waiting) > MOST_WAITING:
            dropped = self._waiting.pop(next(iter(self._waiting)))
            self.report(f"--exec: it cannot keep up, so it is not run for {one_line(dropped.label, 60)}.")
        self.tend()

    def tend(self) -> None:
        self._started = [each for each in self._started if not self._has_ended(each)]
        while self._waiting and len(self._started) < MOST_AT_ONCE:
            self._start(self._waiting.pop(next(iter(self._waiting))))

    def close(self) -> None:
        """Give the last commands a moment. Those that are still at work then go on by themselves."""
        deadline = time.monotonic() + _AT_THE_END
        while self._started and time.monotonic() < deadline:
            time.sleep(0.02)
            self.tend()
        if self._started:
            never_run = f", and it was not run for {units.plural(len(self._waiting), 'run')}" if self._waiting else ""
            self.report(f"--exec: it is slow, and was left running{never_run}.")

    def _start(self, row: Row) -> None:
        from inspector.export.redaction.secrets import Redactor  # It takes 20 ms, which no start should wait for.

        redactor, plain = Redactor(enabled=self._redact), codec.plain_values(row)
        try:
            errors = TemporaryFile()  # noqa: SIM115 - it is closed when the command ends.
            with TemporaryFile() as given:
                given.write(f"{codec.encode(redactor.throughout(lambda: redactor.json(plain)))}\n".encode())
                given.seek(0)
                process = subprocess.Popen(
                    self._command,
                    shell=True,
                    stdin=given,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    start_new_session=True,
                )
        except OSError as error:
            self.report(f"--exec: it cannot be started: {error.strerror}.")
        else:
            self._started.append(_Started(process, errors, time.monotonic() + TIME_LIMIT))

    def _has_ended(self, started: _Started) -> bool:
        process, errors, deadline = started
        if process.poll() is None:
            if time.monotonic() < deadline:
                return False
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self.report(f"--exec: it was stopped after {units.duration(TIME_LIMIT)}.")
        elif process.returncode:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - 400))
            said = one_line(errors.read(400).decode(errors="replace").strip().rpartition("\n")[2])
            self.report(f"--exec: it exited with {process.returncode}{f': {said}' if said else '.'}")
        errors.close()
        return True
