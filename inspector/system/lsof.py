"""Open files according to `lsof`, for machines with no /proc."""

import os
import subprocess
import sys
from collections import defaultdict

from inspector.system.proc import Opening


def open_files() -> dict[str, list[Opening]] | None:
    """By real path. None if `lsof` is missing or tells us nothing."""
    command = ["lsof", "-n", "-P", "-w", "-F", "pfaln"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = defaultdict(list)
    fields: dict[str, str] = {}
    for line in os.fsdecode(done.stdout).split("\n"):
        fields[line[:1]] = line[1:]
        if line.startswith("f"):
            fields.update(a="", l="")
        elif line.startswith("n/") and fields.get("f", "").isdigit() and fields.get("p", "").isdigit():
            # Only Linux's lsof is known to fill in the lock field for a flock.
            locks = fields["l"] in ("W", "w", "u") or (False if sys.platform == "linux" else None)
            found[line[1:]].append(Opening(int(fields["p"]), fields["f"], fields["a"] in ("w", "u"), locks))
    return dict(found) or None
