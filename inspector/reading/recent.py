"""Reads only the runs that may live or were active lately, so that the time does not grow with the history."""

import os
from collections.abc import Sequence

from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import PathScanner
from inspector.reading.inspection import Inspection
from inspector.system import files
from inspector.system.clock import TimeIsUp
from inspector.system.probe import Probe

_ALWAYS_LOOKED_AT = (".db", ".sqlite")
"""A database's own time says nothing, since it is written through its log."""


def read_recent(
    paths: Sequence[str], recognition: Recognition, sources: Sequence[str], since: float, time_is_up: TimeIsUp
) -> tuple[Inspection, bool]:
    """Also return whether there was time to read all that. The first path is read first."""
    probe, formats = Probe(), recognition.formats
    finders = [each.held_sessions for each in formats if each.held_sessions]
    held = {session for find in finders for path in paths for session in find(os.path.abspath(path))}
    # A process has written its session since it started, however long it has waited since.
    horizon = min(since, probe.proc.oldest_start_of([each.name for each in formats if not each.held_sessions]) or since)

    def looks_at(path: str) -> bool:
        is_recent = (files.modified_at(path) or 0.0) >= horizon or path.endswith(_ALWAYS_LOOKED_AT)
        return is_recent or path.rpartition("/")[2].partition(".")[0] in held

    recognition.cache.is_sparse, recognition = True, recognition._replace(looks_at=looks_at)
    inspection = Inspection([PathScanner(path, recognition, sources) for path in paths], recognition, probe)
    with probe.at_leisure():
        for tracked in inspection.scan():
            if tracked:
                tracked.introduce()
                seen = tracked.observation
                if (
                    seen.modified_at >= horizon
                    or seen.driver.present
                    or seen.driver.pid
                    or tracked.feed.path == paths[0]
                ):
                    tracked.catch_up(time_is_up)
            if time_is_up():
                return inspection, False
    return inspection, True
