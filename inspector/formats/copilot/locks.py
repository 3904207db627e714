"""Which Copilot CLI process has a session, from the `inuse.<pid>` files in the session's folder."""

import os
import re

from inspector.plugin import NOBODY, Driver, Probe
from inspector.plugin.advanced import PlainFinder, files

_IN_USE = re.compile(r"inuse\.([0-9]{1,9})\.(?:hold|lock)")


class SessionDriver(PlainFinder, frozen=True):
    """Finds the process that holds a session."""

    version: str
    project: str

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        """A clean exit removes the files, and a kill leaves them, so they prove nothing by being there."""
        folder, name = os.path.split(path)
        pids = {int(found[1]) for each in files.names_in(folder) if (found := _IN_USE.fullmatch(each))}
        drivers = [_driver(probe, f"{folder}/inuse.{pid}", pid, since) for pid in sorted(pids)]
        if drivers:
            return max(drivers, key=lambda driver: (driver.present, driver.out_of_sight))
        if name == "events.jsonl" and not self.version.startswith("0."):
            return NOBODY
        # The file was taken out of its folder, or is from a version that may leave no such files.
        return probe.likely_driver("copilot", self.project, since)


def _driver(probe: Probe, stem: str, pid: int, since: float) -> Driver:
    if files.status(f"{stem}.hold"):
        return probe.lock_holder(f"{stem}.hold", since)
    # Older versions only note their pid. A process that started after that has been given the same number.
    if not probe.proc.available:
        return Driver(out_of_sight=True, doubt="without /proc its process cannot be checked")
    noted_at = files.modified_at(f"{stem}.lock")
    if noted_at and probe.is_alive(pid, noted_at):
        return Driver(present=True, pid=pid, doubt="its process is known only by a number, and holds no lock")
    return NOBODY
