"""A program in a real pseudo-terminal, and the screen that its output draws."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time

import pyte


class Terminal:
    def __init__(self, command, env, columns=100, rows=30, cwd=None):
        self.screen = pyte.Screen(columns, rows)
        self.output = bytearray()
        self._stream = pyte.ByteStream(self.screen)
        self._drawn = 0
        self._lines = {}
        self._master, self._slave = pty.openpty()
        self._set_size(columns, rows)
        self.modes_before = termios.tcgetattr(self._slave)
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env={"TERM": "xterm-256color", "COLORTERM": "truecolor", **env},
            cwd=cwd,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # noqa: PLW1509 - one system call, no locks
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    @property
    def modes(self):
        return termios.tcgetattr(self._slave)

    @property
    def text(self):
        self._stream.feed(bytes(self.output[self._drawn :]))
        self._drawn = len(self.output)
        for y in self.screen.dirty:  # pyte's own `display` measures every cell of every line.
            cells = self.screen.buffer[y]
            self._lines[y] = "".join(cells[x].data for x in range(self.screen.columns)).rstrip()
        self.screen.dirty.clear()
        return "\n".join(self._lines[y] for y in range(self.screen.lines))

    def read(self, timeout):
        """Whether anything came."""
        if not select.select([self._master], [], [], timeout)[0]:
            return False
        self.output += os.read(self._master, 1 << 16)
        return True

    def wait_for(self, words, timeout=30):
        deadline = time.monotonic() + timeout
        while words not in self.text:
            assert time.monotonic() < deadline, f"{words!r} never appeared:\n{self.text}"
            self.read(0.05)

    def wait_for_bytes(self, data, start=0, timeout=60):
        """When they came. It draws nothing, so it adds next to nothing to a measured time."""
        deadline = time.monotonic() + timeout
        while self.output.find(data, start) < 0:
            assert time.monotonic() < deadline, f"{data!r} never came:\n{self.text}"
            start = max(start, len(self.output) - len(data))
            self.read(0.05)
        return time.perf_counter()

    def wait_for_exit(self, timeout=30):
        deadline = time.monotonic() + timeout
        while self.read(0.02) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"it never exited:\n{self.text}"
        while self.read(0):
            pass
        return self.process.returncode

    def press(self, keys):
        os.write(self._master, keys.encode())

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
