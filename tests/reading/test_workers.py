"""Reading in several processes."""

import json
import subprocess
import sys

import pytest

from tests.support import recordings

SHARED_OUT = """
import os, sys
from inspector.cli.main import main
from inspector.reading import once, tracked

once._WORTH_FORKING, os.sched_getaffinity = -1, lambda pid: {0, 1}
really_read, done = tracked.Tracked.read_for_the_cache, []

def read(self):
    done.append(self)
    os.write(2, b".")
    if len(done) == int(os.environ["DIES_AT"]):
        os.kill(os.getpid(), 9)
    really_read(self)

tracked.Tracked.read_for_the_cache = read
sys.exit(main())
"""


@pytest.mark.parametrize("dies_at", ["0", "5"], ids=["healthy", "killed"])
@pytest.mark.parametrize("command", ["summary", "errors --no-cache"])
def test_workers_change_no_answer(program, command, dies_at):
    words, env = (*command.split(), recordings.ROOT, "--json"), program.env | {"DIES_AT": dies_at}
    done = subprocess.run((sys.executable, "-c", SHARED_OUT, *words), env=env, capture_output=True, check=True)
    assert set(done.stderr) == set(b".")
    assert json.loads(done.stdout) == json.loads(program(*words, "--no-cache").stdout)
