"""Runs the command that resumes a dead run, as a list of arguments that no shell reads.

As a program, it is what a new tmux window starts. The command comes in hexadecimal, so tmux has nothing to parse.
"""

import os
import shlex
import subprocess
import sys
from contextlib import suppress

from inspector.acting import tmux
from inspector.model.problem import InspectError
from inspector.present.text import one_line


def resume_here(command: str) -> None:
    """`command` is a row's `resume`, which may begin by changing folder."""
    words, folder = shlex.split(command), None
    if words[0] == "cd" and words[2:3] == ["&&"]:
        _, folder, _, *words = words
    try:
        process = subprocess.Popen(words, cwd=folder)
    except (OSError, ValueError) as error:
        raise InspectError(f"It cannot be resumed: {one_line(str(error))}.") from None
    while process.returncode is None:
        with suppress(KeyboardInterrupt):  # Ctrl-C is for the agent.
            process.wait()
    if process.returncode:
        raise InspectError(f"{one_line(words[0])} exited with {process.returncode}.")


def resume_in_a_window(command: str, socket: str) -> None:
    program = (sys.executable, "-P", "-m", "inspector.acting.resuming", os.fsencode(command).hex())
    tmux.ask(socket, "new-window", "-n", "resumed", "--", *program)


if __name__ == "__main__":
    try:
        resume_here(os.fsdecode(bytes.fromhex(sys.argv[1])))
    except InspectError as failure:
        input(f"{failure} Press Enter to close this window.")
