"""Tells the operator wherever they are looking: by the bell, on tmux's status line, and on the desktop."""

import html
import os
import shutil
import subprocess
import threading
from contextlib import suppress

from inspector.acting import tmux
from inspector.model.problem import InspectError
from inspector.present.text import bare_words, one_line

_SHOWN_FOR = "6000"


def notify(heading: str, message: str) -> str:
    """Start the notifications that are other programs' work, and return what to write to the terminal."""
    has_a_desktop = os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"}
    desktop = shutil.which("notify-send") if has_a_desktop else None
    threading.Thread(target=_call_programs, args=(heading, message, desktop), daemon=True).start()
    if desktop and "SSH_CONNECTION" not in os.environ:
        return "\a"
    text = one_line(f"{heading}. {message}", 200).replace(";", ",")
    takes_777 = os.environ.get("TERM", "").startswith(("rxvt", "foot"))
    own = f"\x1b]777;notify;yog-inspect;{text}\a" if takes_777 else f"\x1b]9;yog-inspect: {text}\a"
    return f"\a\x1bPtmux;\x1b{own}\x1b\\" if tmux.own_socket() else f"\a{own}"


def _call_programs(heading: str, message: str, desktop: str | None) -> None:
    with suppress(InspectError):
        if socket := tmux.own_socket():
            said = f"yog-inspect: {bare_words(f'{heading}. {message}', 200)}"
            for client in tmux.ask(socket, "list-clients", "-F", "#{client_name}").split():
                tmux.ask(socket, "display-message", "-c", client, "-d", _SHOWN_FOR, said)
    with suppress(OSError, subprocess.TimeoutExpired):
        if desktop:  # The body is markup.
            command = (desktop, "--app-name=yog-inspect", "--", heading, html.escape(message, quote=False))
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=False)
