"""A real tmux server on a socket of its own, with agents in its panes."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import claude
from tests.support.reading import until
from tests.support.terminal import Terminal


class Tmux:
    def __init__(self, env):
        if not shutil.which("tmux"):
            pytest.skip("tmux is not installed")
        self._folder = Path(tempfile.mkdtemp(prefix="tmux"))  # A socket's path must be short.
        self.socket, self.env = self._folder / "s", env | {"SHELL": "/bin/sh"}
        self.first_pane = self("new-session", "-d", "-x100", "-y30", "-P", "-F#{pane_id}", "sh")

    def words(self, *words):
        return ["tmux", "-S", self.socket, "-f", "/dev/null", *words]

    def __call__(self, *words):
        done = subprocess.run(self.words(*words), env=self.env, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def window(self, *command, session=False):
        """Return the new pane's id, and its process's."""
        pane, pid = self("new-session" if session else "new-window", "-dPF#{pane_id} #{pane_pid}", *command).split()
        return pane, int(pid)

    def agent(self, root, name, status="idle", *rows, session=False, **fields):
        """Start a process that a Claude Code session is registered to, and return its pane."""
        pane, pid = self.window("sh", "-c", f"echo I am {name}; exec cat", session=session)
        until(lambda: f"I am {name}" in self.text_of(pane))
        own = f"{pid:08}-0000-4000-8000-000000000001"
        rows = (claude.prompt(name), *(rows or [claude.reply(key=own)]))
        claude.write_session(root, *({**row, "sessionId": own} for row in rows), name=own)
        claude.register(root, pid, status, own, **fields)
        return pane

    def text_of(self, pane):
        return self("capture-pane", "-p", "-t", pane)

    def client(self, size=(100, 30)):
        terminal = Terminal(self.words("attach-session", "-t", self.first_pane), self.env, *size)
        until(lambda: self("list-clients"))
        return terminal

    @property
    def shown_pane(self):
        return self("list-clients", "-F#{pane_id}")

    def close(self):
        subprocess.run(self.words("kill-server"), env=self.env, capture_output=True, check=False)
        shutil.rmtree(self._folder)
