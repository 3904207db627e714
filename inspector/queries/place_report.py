"""Says what is at a path that is searched for runs, and what is passed over there."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import DEEP, PathScanner
from inspector.kit.format import Format
from inspector.model.problem import Problem
from inspector.queries.history import History
from inspector.reading.inspection import Inspection


class PlaceReport(NamedTuple):
    path: str
    exists: bool | None
    """None if we may not look."""
    counts_by_source: Mapping[str, int] = {}
    housekeeping: int = 0
    problems: tuple[Problem, ...] = ()
    passed_over: tuple[tuple[str, str], ...] = ()
    """Paths, each with the reason."""


def report_on(path: str, recognition: Recognition, sources: Collection[str], depth: int = DEEP) -> PlaceReport:
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return PlaceReport(path, False)
    except OSError as error:
        return PlaceReport(path, None, problems=(Problem(path, (error.strerror or "").lower()),))
    scanner = PathScanner(path, recognition, sources, depth)
    inspection = Inspection([scanner], recognition)
    found = History(inspection, may_fork=True).read()
    return PlaceReport(
        path,
        True,
        Counter(each.source for each in found),
        sum(each.is_finished_housekeeping for each in found),
        inspection.problems,
        tuple(scanner.passed_over()),
    )


def variables_of(own: Format, environment: Mapping[str, str]) -> list[str]:
    """Return the environment variables that a format looks at for its default places, but for HOME."""
    watched = _WatchedEnvironment({"HOME": environment.get("HOME", "")})
    own.default_places(watched)
    return [name for name in watched.asked if name != "HOME"]


class _WatchedEnvironment(Mapping[str, str]):
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self.asked: dict[str, None] = {}

    def __getitem__(self, name: str) -> str:
        self.asked[name] = None
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
