"""Where a trajectory lies: in `<job>/<trial>/agent`, in `<job>/<trial>/steps/<name>/agent`, or by itself."""

import os
import re
from typing import NamedTuple

from inspector.plugin import FileStart
from inspector.plugin.fields import Json, obj, objects, text
from inspector.plugin.paths import names_in, read_json, read_text, unpacked_name

MAIN = "trajectory.json"
_CONTINUATION = re.compile(r"trajectory\.cont-([0-9]{1,6})\.json")
_LARGEST = 64 << 20


class Position(NamedTuple):
    folder: str
    stem: str
    trial: str = ""
    """The trial's folder."""
    step: str = ""
    """Which step it is, of a trial that has several."""
    parent: str = ""
    """The id of the run whose child it is."""
    earlier_files: tuple[str, ...] = ()

    @property
    def series(self) -> str | None:
        """A trial's result, its trajectory and that one's later files are one run."""
        return f"{self.folder}/{MAIN}" if self.stem == "trajectory" else None

    @property
    def side_files(self) -> tuple[str, ...]:
        return (f"{self.trial}/result.json", f"{self.trial}/config.json") if self.trial else ()

    def id_of(self, header: Json) -> str:
        """Children may share their parent's `session_id`."""
        if self.parent:
            return f"{self.parent}/{self.stem}"
        if self.trial:
            return "/".join(filter(None, (os.path.basename(self.trial), self.step)))
        return text(header.get("trajectory_id") or header.get("session_id")) or self.stem


def is_trial_result(start: FileStart) -> bool:
    """A job has a file of the same name, which may hold its trials' results too."""
    has_keys = b'"task_name"' in start.data and b'"trial_name"' in start.data and b'"n_total_trials"' not in start.data
    return has_keys and os.path.basename(unpacked_name(start.path)) == "result.json"


def trajectories_in(folder: str) -> list[str]:
    names = (name for name in sorted(names_in(folder)) if re.search(r"trajectory.*\.json$", unpacked_name(name)))
    return [f"{folder}/{name}" for name in names]


def position_of(start: FileStart) -> Position:
    folder, name = os.path.split(unpacked_name(start.path))
    if is_trial_result(start):
        steps = objects(obj(read_json(f"{folder}/{name}")).get("step_results"))
        last = os.path.basename(text(steps[-1].get("step_name"))) if steps else ""
        return Position(f"{folder}/steps/{last}/agent" if last else f"{folder}/agent", "trajectory", folder, last)
    if name == MAIN:
        return _main_in(folder)
    if continuation := _CONTINUATION.fullmatch(name):
        wanted = (MAIN, *(f"trajectory.cont-{number}.json" for number in range(1, int(continuation[1]))))
        present = {unpacked_name(each): each for each in reversed(trajectories_in(folder))}
        earlier = (present.get(f"{folder}/{each}") for each in wanted)
        return _main_in(folder)._replace(earlier_files=tuple(filter(None, earlier)))
    stem = os.path.splitext(name)[0]
    for above in (folder, os.path.dirname(folder)):
        main = _main_in(above)
        if main.trial or f'{name}"' in read_text(f"{above}/{MAIN}", _LARGEST):
            parent = main.id_of({} if main.trial else obj(read_json(f"{above}/{MAIN}")))
            return main._replace(stem=stem, parent=parent)
    return Position(folder, stem)


def _main_in(folder: str) -> Position:
    above, name = os.path.split(folder)
    if name != "agent":
        return Position(folder, "trajectory")
    steps, step = os.path.split(above)
    if os.path.basename(steps) == "steps":
        return Position(folder, "trajectory", os.path.dirname(steps), step)
    return Position(folder, "trajectory", above)
