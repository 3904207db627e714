"""Agents that hold their locks and stream: `python -m tests.bench.streamer ROOT AGENTS DELTAS_A_SECOND`."""

import fcntl
import os
import sys
import time
from pathlib import Path

from tests.bench import workspaces

_DELTAS_A_STEP = 100


def main(root, agents, rate):
    owns = [workspaces.add_agent(root, 50_000 + number, f"Live{number}") for number in range(agents)]
    for own in owns:
        fcntl.flock(os.open(root / "inbox" / own, os.O_RDONLY), fcntl.LOCK_EX)
    files, seqs = {}, dict.fromkeys(owns, 0)
    for tick in range(1 << 30):
        for number, own in enumerate(owns):
            if own not in files or (tick + number) % _DELTAS_A_STEP == 0:
                if own in files:
                    os.write(files[own], workspaces.closing())
                    os.close(files[own])
                seqs[own] += 1
                (step := root / "steps" / own / f"{seqs[own]:03}").mkdir()
                files[own] = os.open(step / "response.json", os.O_WRONLY | os.O_CREAT)
                os.write(files[own], workspaces.OPENING + workspaces.TEXT_START)
            os.write(files[own], workspaces.delta(f"word{tick} "))
        if tick == 0:
            print("ready", flush=True)
        time.sleep(1 / rate)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
