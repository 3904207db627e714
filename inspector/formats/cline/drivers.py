"""Which process has a Cline session or task."""

from typing import Any

from inspector.plugin import NOBODY, Driver, PlainFinder, Probe
from inspector.plugin.fields import Json, count, obj, objects, text
from inspector.plugin.paths import modified_at, read_json


class SessionDriver(PlainFinder, frozen=True):
    """A session's manifest has its pid, which SIGKILL leaves behind."""

    manifest: str

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        manifest = obj(read_json(self.manifest))
        pid, status = count(manifest.get("pid")), manifest.get("status")
        if not pid:
            return Driver(doubt="no record of its process can be read beside this session")
        if manifest.get("ended_at") or not probe.is_alive(pid, max(since, modified_at(self.manifest) or 0.0)):
            return NOBODY
        if status == "idle":
            return Driver(pid=pid, waits_for_user=True)
        return Driver(present=True, pid=pid) if status in ("running", "pending") else NOBODY


class TaskDriver(PlainFinder, frozen=True):
    """A task names no process. The CLI's runs in the task's folder, and an editor's cannot be told at all."""

    history: str
    task: str

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        if "/globalStorage/" in path:
            return Driver(out_of_sight=True, doubt="an editor keeps no record of whether it is running this task")
        return probe.likely_driver(
            "cline", text(listed_task(self.history, self.task).get("cwdOnTaskInitialization")), since
        )


def listed_task(history: str, task: str) -> Json:
    listed = read_json(history)
    if listed is not _index[0]:
        _index[:] = listed, {text(each.get("id")): each for each in objects(listed)}
    return obj(_index[1].get(task))


_index: list[Any] = [None, {}]
"""The history that was read last, and its tasks by id. Every task asks for its own."""
