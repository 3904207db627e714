"""Goes to the tmux pane of an agent. tmux is given only a pane's number and a socket's path, and never any keys."""

import os
import stat
import subprocess
from typing import NamedTuple

from inspector.model.problem import InspectError
from inspector.present import labels
from inspector.present.sentences import process_place
from inspector.present.text import one_line
from inspector.schema.row import Row
from inspector.system import files
from inspector.system.proc import Proc

_PATIENCE = 5.0
_WAY_BACK = "To come back, detach: #{prefix} d"


class Way(NamedTuple):
    """A way to a pane. One that attaches takes the terminal until the operator detaches."""

    socket: str
    pane: str
    attaches: bool

    def go(self) -> None:
        if not self.attaches:
            ask(self.socket, "switch-client", "-t", self.pane)
            return
        # With TMUX set, tmux would refuse to run inside another server's pane.
        environment = {name: value for name, value in os.environ.items() if name != "TMUX"}
        command = ("tmux", "-S", self.socket, "attach-session", "-t", self.pane, ";", "display-message", _WAY_BACK)
        if code := subprocess.run(command, env=environment, check=False).returncode:
            raise InspectError(f"tmux could not attach to pane {self.pane}, and exited with {code}.")


def own_socket() -> str | None:
    """Return the socket of the server that we run in."""
    return os.environ.get("TMUX", "").rsplit(",", 2)[0] or None


def ask(socket: str, *words: str) -> str:
    """Run a tmux command, and return what it prints."""
    try:
        done = subprocess.run(
            ("tmux", "-S", socket, *words),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
            check=False,
        )
    except FileNotFoundError:
        raise InspectError("tmux is not on the PATH.") from None
    except (OSError, subprocess.TimeoutExpired):
        raise InspectError("tmux did not answer.") from None
    if done.returncode:
        raise InspectError(f"tmux says: {one_line(done.stderr.decode(errors='replace'))}.")
    return done.stdout.decode(errors="replace")


def way_to(row: Row) -> Way:
    """Raise an `InspectError` that says what is known, if there is none."""
    name, place = labels.full_name(row, 60), process_place(row.pid, row.terminal, None)
    if not row.is_alive:
        raise InspectError(
            f"{name} is not running: it is {row.verdict}." + (f" To resume it: {row.resume}" if row.resume else "")
        )
    if not row.pid or row.pid < 0:
        raise InspectError(f"{name} is running, but its process cannot be seen from here.")
    pane = Proc().pane_of(row.pid)
    if pane is None:
        raise InspectError(f"{name} is in no tmux pane. It is {place}, in {one_line(row.project)}.")
    server = files.status(pane.socket)
    if not (server and stat.S_ISSOCK(server.st_mode) and server.st_uid == os.geteuid()):
        raise InspectError(f"{name} is {place}. Its tmux server has gone, or is another user's.")
    if pane.id not in ask(pane.socket, "list-panes", "-a", "-F", "#{pane_id}").split():
        raise InspectError(f"{name} is {place}. Its tmux pane {pane.id} has closed.")
    own = files.status(own_socket() or "")
    return Way(pane.socket, pane.id, attaches=not (own and os.path.samestat(own, server)))
