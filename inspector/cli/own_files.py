"""Says whether a path is an input or a part of any run, so that no output is written there."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath

from inspector.discovery.plugins import all_formats
from inspector.discovery.recognition import FileRecogniser
from inspector.reading.inspection import Inspection, recognition_for
from inspector.system import files

# In a folder that a format reads as a whole, these names are the run's. A report may lie beside them.
_PART_OF_A_RUN = re.compile(
    r"steps|agents|inbox|repo\.git|agents\.bundle|[0-9]+|tools|(request|response|meta)\.json|(driver|stderr)\.log"
    r"|(.*\.)?lock|session|message|part|project|migration"
)
# An earlier page or report may quote a run's records, and an exported trajectory reads as a run.
_AN_EARLIER_OUTPUT = re.compile(rb'<|\{[^\[]*"extra": \{\s*"yog_inspect"')
_DATABASE_SIDE_FILE = re.compile(r"-(wal|shm|journal)$")


def is_input(target: str, inspection: Inspection) -> bool:
    """Say whether a real path is a file that the inspection reads, or lies in the own folders of any run."""
    if _is_in_a_runs_folder(target):
        return True
    found = files.status(target)
    for path in _named_files(inspection):
        if path == target or (found and (other := files.status(path)) and os.path.samestat(found, other)):
            return True
    return False


def _named_files(inspection: Inspection) -> Iterator[str]:
    yield from (place.path for place in inspection.places)
    yield from (problem.path for problem in inspection.problems)
    for tracked in inspection.tracked.values():
        yield from (*tracked.feed.files, *tracked.feed.whole_texts_in)


def _is_in_a_runs_folder(target: str) -> bool:
    """Look from the root downwards, so that a workspace is found before its inbox could be listed."""
    path = PurePath(target)
    for folder, inside in pairwise((*reversed(path.parents), path)):
        if _PART_OF_A_RUN.fullmatch(inside.name):
            names = frozenset(files.names_in(str(folder)))
            if any(each.open_folder(str(folder), names) for each in all_formats()):
                return True
    return False


def holds_a_run(target: str) -> bool:
    """Say whether a file is a run by its content, or a side file of a database that is, even if it is not read."""
    path = _DATABASE_SIDE_FILE.sub("", target)
    if not os.path.isfile(path):
        return False
    with suppress(OSError):
        if _AN_EARLIER_OUTPUT.match(files.read_start(path, 4096)):
            return False
    file = FileRecogniser(path, recognition_for())
    file.recognise()
    return bool(file.claim or file.problem)
