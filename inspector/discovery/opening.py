"""Turns the operator's paths into places, or says exactly why it cannot."""

import os
from collections.abc import Collection, Mapping, Sequence

from inspector.discovery.kept import kept_folder
from inspector.discovery.plugins import all_formats
from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import PathScanner
from inspector.model.problem import InspectError, NothingFoundError, Problem
from inspector.system.probe import Probe

_WAYS_OUT = "Name a path, or try `yog-inspect --demo`. `yog-inspect formats` says what was passed over."


def open_paths(
    paths: Sequence[str],
    recognition: Recognition,
    sources: Collection[str],
    probe: Probe,
) -> list[PathScanner]:
    return [open_path(path, recognition, sources, probe, False) for path in paths]


def default_places(sources: Collection[str], environment: Mapping[str, str]) -> list[str]:
    formats = (each for each in all_formats() if not sources or each.name in sources)
    places = (home for each in formats for home in each.default_places(environment))
    return list(dict.fromkeys((*places, *filter(os.path.isdir, [kept_folder()]))))


def open_harnesses_places(
    recognition: Recognition, sources: Collection[str], environment: Mapping[str, str]
) -> list[PathScanner]:
    return [
        PathScanner(home, recognition, sources)
        for home in default_places(sources, environment)
        if home != kept_folder()
    ]


def open_defaults(
    recognition: Recognition, sources: Collection[str], environment: Mapping[str, str]
) -> list[PathScanner]:
    """Open the current folder, then every harness's own place, and then the kept runs."""
    scanners = [PathScanner(home, recognition, sources) for home in default_places(sources, environment)]
    try:
        return [PathScanner(os.getcwd(), recognition, sources, depth=1), *scanners]
    except FileNotFoundError:  # The current folder was deleted.
        return scanners


def open_for_names(
    operands: Sequence[str],
    recognition: Recognition,
    sources: Collection[str],
    environment: Mapping[str, str],
    *,
    are_paths: bool = False,
) -> list[PathScanner]:
    """Open the operands that are paths. If any is a conversation's name instead, open the default places too."""
    paths = [each for each in operands if are_paths or "/" in each or os.path.lexists(each)]
    places = open_paths(paths, recognition, sources, Probe())
    return (
        places if paths and len(paths) == len(operands) else places + open_defaults(recognition, sources, environment)
    )


def holds_anything(scanner: PathScanner) -> bool:
    return any(isinstance(found, Problem) or (found and scanner.recognised) for found in scanner.scan())


def nothing_found(scanners: Sequence[PathScanner]) -> NothingFoundError:
    places = "".join(f"\n  {scanner.path}" for scanner in scanners)
    return NothingFoundError("no conversations found", f"Looked in:{places}\n{_WAYS_OUT}")


def missing(path: str, more: str = "") -> str:
    return f"{path}: no such file or folder{more}. {_looked_for()}"


def unrecognised(name: str) -> str:
    return f"{name}: no conversations here. {_looked_for()}"


def _looked_for() -> str:
    return "Looked for:" + "".join(f"\n  - {each.description}" for each in all_formats())


def open_path(
    path: str, recognition: Recognition, sources: Collection[str], probe: Probe, may_fill: bool
) -> PathScanner:
    """With `may_fill`, a folder with no run in it and an empty file are opened too, for the runs to come."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        raise InspectError(missing(path)) from None
    except (OSError, ValueError) as error:
        raise InspectError(f"{path}: {getattr(error, 'strerror', error)}") from None
    scanner = PathScanner(path, recognition, sources)
    problem = None
    for each in scanner.scan():
        if isinstance(each, Problem):
            problem = problem or each
        elif each is not None and scanner.recognised:
            return scanner
    if problem:
        way_out = " To read a pipe, give `-` and redirect it to standard input." if "a pipe" in problem.cause else ""
        raise InspectError(f"{problem.path}: cannot be read: {problem.cause}.{way_out}")
    # A capture that has only just been started has nothing to recognise yet.
    if scanner.recognised or (found.st_size < 4096 and probe.writer(scanner.path, found.st_mtime).present):
        return scanner
    if may_fill and (os.path.isdir(path) or not found.st_size):
        return scanner
    if os.path.isfile(path) and not found.st_size:
        raise InspectError(f"{path}: the file is empty. {_looked_for()}")
    raise InspectError(unrecognised(path))
