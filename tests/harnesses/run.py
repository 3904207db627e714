"""One run of a harness, in a folder of its own with a scratch home and a cleared environment."""

import os
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

SECONDS_TO_ARRIVE = 90
# The job stands still until its `hold` file goes, which also happens when the run's folder is removed.
JOB = """\
touch started
while [ -e hold ]; do sleep 0.1; done
echo done
"""


class RunStrayed(Exception):
    """The harness did not follow the script, so there is nothing to compare."""


def scratch_env(home):
    """Make a home folder, and return the whole environment of a process that lives in it."""
    (temporary := home / "tmp").mkdir(parents=True)
    node_folder = Path(shutil.which("node")).parent
    return {"HOME": str(home), "TMPDIR": str(temporary), "PATH": f"{node_folder}:{os.defpath}", "LANG": "C.UTF-8"}


def process_tree(root):
    """Return the id of a process and those of its descendants."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, text=True, check=True)
    children = defaultdict(list)
    for line in listing.stdout.splitlines():
        pid, parent = map(int, line.split())
        children[parent].append(pid)
    pids = [root]
    for pid in pids:
        pids.extend(children[pid])
    return pids


class Run:
    def __init__(self, name, program, setup, folder):
        self.name, self.program, self.setup = name, program, setup
        self.home, self.work = folder / "home", folder / "work"
        self.stdout, self.stderr = folder / "stdout.jsonl", folder / "stderr.txt"
        self.export = folder / "export.json"
        self.env = scratch_env(self.home)
        files = {self.home / name: text for name, text in setup.files.items()}
        files |= {self.work / "job.sh": JOB, self.work / "hold": "", self.work / "notes.txt": "old\n"}
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        if setup.first:
            self.again(*setup.first)
        # Our own copies are closed at once, since whoever has a capture open for writing counts as its driver.
        with self.stdout.open("wb") as stdout, self.stderr.open("wb") as stderr:
            self.process = self.start(setup.arguments, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)

    def start(self, arguments, **streams):
        command, env = [self.program, *arguments], self.env | self.setup.env
        streams = {"stderr": subprocess.DEVNULL} | streams
        return subprocess.Popen(command, cwd=self.work, env=env, start_new_session=True, **streams)

    def again(self, *arguments):
        """Run the harness once more in the same home, to its end."""
        with self.start(arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as again:
            try:
                said = again.communicate(timeout=SECONDS_TO_ARRIVE)[0]
            finally:
                self.end(again)
        if again.returncode:
            raise RunStrayed(f"the harness exited with {again.returncode}: {said[-500:].decode(errors='replace')}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.release_tool()

    def tool_has_started(self):
        return (self.work / "started").exists()

    def release_tool(self):
        (self.work / "hold").unlink(missing_ok=True)

    def has_exited(self):
        return self.process.poll() is not None

    def kill(self):
        self.end(self.process)

    def end(self, process):
        """Send SIGKILL to a process and all that it started, since the program may only launch the real one."""
        if process.poll() is not None:
            return
        pids = process_tree(process.pid)
        # All are stopped first, or one could see another die and record an orderly end.
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
        process.wait()

    def wait_for(self, condition, what):
        deadline = time.monotonic() + SECONDS_TO_ARRIVE
        while not condition():
            if time.monotonic() > deadline:
                raise RunStrayed(f"it took over {SECONDS_TO_ARRIVE} s before {what}")
            time.sleep(0.05)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + SECONDS_TO_ARRIVE
        while True:
            exited = self.has_exited()
            if condition():
                return
            if exited or time.monotonic() > deadline:
                how = f"exited with {self.process.returncode}" if exited else f"took over {SECONDS_TO_ARRIVE} s"
                raise RunStrayed(f"the harness {how} before {what}: {self.stderr.read_text()[-500:].strip()}")
            time.sleep(0.05)
