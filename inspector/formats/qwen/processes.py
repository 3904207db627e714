"""Which Qwen Code process has a session. Only the interactive screen leaves a record, `<session>.runtime.json`."""

import os

from inspector.plugin import NOBODY, Driver, Probe
from inspector.plugin.advanced import PlainFinder, ProgramInFolder
from inspector.plugin.fields import count, read_object, seconds


class SessionDriver(PlainFinder, frozen=True):
    """Finds the process that the record names, or else guesses by the project's folder."""

    runtime_path: str
    project: str

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        runtime = read_object(self.runtime_path)
        pid, noted_at = count(runtime.get("pid")), seconds(runtime.get("started_at"))
        guess_at = ProgramInFolder("qwen", self.project, one_each=True)
        if not (pid and noted_at and probe.proc.available):
            return guess_at(probe, path, since)
        if runtime.get("hostname") != os.uname().nodename:
            return Driver(out_of_sight=True, doubt="its process ran on another machine, or in a container")
        # The record outlives its process, and a process that started later has been given the same number.
        if probe.is_alive(pid, noted_at):
            return Driver(present=True, pid=pid)
        # It may have been resumed without the screen since then.
        guess = guess_at(probe, path, since)
        return guess if guess.present else NOBODY
