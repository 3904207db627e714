"""The demo's process. Each agent is a forked driver of its own, so that one can really be killed."""

import contextlib
import os
import shutil
import signal
import sys
from functools import partial

from inspector.demo import past, script
from inspector.demo.writer import Agent


def main(folder: str) -> None:
    workspace = f"{folder}/shop"
    past.earlier_weeks(folder)
    script.earlier_runs(partial(Agent, workspace))
    streaming, is_streaming = os.pipe()
    drivers = []
    for play in script.LIVE_RUNS:
        if pid := os.fork():
            drivers.append(pid)
            continue
        try:
            os.setpgid(0, 0)
            play(partial(Agent, workspace, on_first_call=lambda: os.write(is_streaming, b".")))
        finally:
            os._exit(0)
    os.close(is_streaming)
    for _ in drivers:
        os.read(streaming, 1)
    print("ready", flush=True)

    sys.stdin.read()
    for pid in drivers:  # They have not been waited for, so these ids are still theirs.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
