import os

import pytest

from tests.support.program import COMMAND
from tests.support.tmux import Tmux


@pytest.fixture
def servers(program):
    started = []
    program.env["PATH"] = os.pathsep.join((str(program.home / "bin"), str(COMMAND.parent), os.environ["PATH"]))

    def start():
        started.append(Tmux(program.env))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def tmux(servers):
    return servers()


@pytest.fixture
def root(program):
    """Claude Code's default place."""
    return program.home / ".claude"


@pytest.fixture
def stand_in(program):
    """Put a shell script on the PATH under a program's name."""

    def write(name, script):
        path = program.home / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        program.env["PATH"] = f"{path.parent}{os.pathsep}{program.env['PATH']}"

    return write
