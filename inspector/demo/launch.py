"""Starts the demo's driver, and cleans up after it."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from inspector.model.problem import InspectError


@contextmanager
def demo_workspace() -> Iterator[str]:
    """Yield the demo's folder. The driver cleans up when its standard input closes, even if we were killed."""
    with tempfile.TemporaryDirectory(prefix="yog-inspect-demo-", ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-P", "-m", "inspector.demo.driver", folder]
        # The driver gets a session of its own, so that Ctrl-C reaches only this process.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as driver:
            if not (driver.stdout and driver.stdout.readline()):
                raise InspectError(f"{folder}: the demo's driver did not start")
            yield folder
