"""The Agent Trajectory Interchange Format, alone or as a trial of Harbor with its `result.json`."""

import os
import re
from collections.abc import Iterator
from functools import partial

from inspector.formats.atif.layout import MAIN, is_trial_result, position_of, trajectories_in
from inspector.plugin import ANY_FOLDER, FileStart, Format, Log, Match, ProgramInFolder
from inspector.plugin.paths import unpacked_name

_VERSION = re.compile(rb'"schema_version"\s*:\s*"ATIF-v[0-9]')


def _match(start: FileStart) -> Match:
    if is_trial_result(start):
        return Match.CERTAIN
    if _VERSION.search(start.data) and len(start.records) < 2:
        return Match.CERTAIN
    is_named = unpacked_name(start.path).endswith(f"/agent/{MAIN}") and not start.data.lstrip().startswith((b"{", b"["))
    return Match.NAME_ONLY if is_named else Match.NO


def _open(start: FileStart) -> Log:
    from inspector.formats.atif.decoder import TrajectoryDecoder  # It takes 2 ms to import.

    position = position_of(start)
    log = Log(
        partial(TrajectoryDecoder, position),
        hides_failures=True,
        list_key="steps",
        scope=position.folder,
        series=None if position.parent else position.series,
        earlier_files=position.earlier_files,
        side_files=position.side_files,
        whole_texts=True,
    )
    return log._replace(driver=ProgramInFolder("harbor", ANY_FOLDER)) if position.trial else log


def _relatives(path: str) -> Iterator[str]:
    """Yield a run's later files and its children's."""
    folder, name = os.path.split(unpacked_name(path))
    if name in (MAIN, "result.json"):
        yield from (each for each in trajectories_in(folder if name == MAIN else f"{folder}/agent") if each != path)


def _no_runs_among(names: frozenset[str]) -> tuple[str, ...]:
    """What a trial's tests printed, and what its agent made, is no run whatever it looks like."""
    is_trial = names >= {"agent", "verifier", "config.json"}
    return ("verifier", "artifacts", "config.json", "lock.json", "trial.log", "exception.txt") if is_trial else ()


FORMAT = Format(
    "atif",
    "an ATIF trajectory, or a Harbor trial's result.json",
    _match,
    _open,
    relatives=_relatives,
    no_runs_among=_no_runs_among,
)
