"""Ways to find the driver of a file."""

import os
from collections.abc import Callable, Iterator

from msgspec.structs import astuple

from inspector.model.driver import Driver
from inspector.model.frozen import Frozen
from inspector.system import files
from inspector.system.probe import Probe

DriverFinder = Callable[[Probe, str, float], Driver]
"""Given the probe, a file's path and the time of its last write, says who is driving it."""
Recipe = tuple[str, tuple[str | bool, ...]]
_KINDS: dict[str, type["PlainFinder"]] = {}


class PlainFinder(Frozen, frozen=True):
    """A `DriverFinder` whose fields are all texts or truth values, so that the cache can hold it.

    With any other kind, each command reads the start of the file again to make one.
    """

    def __init_subclass__(cls) -> None:
        _KINDS[f"{cls.__module__}.{cls.__name__}"] = cls

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        raise NotImplementedError


class FileWriter(PlainFinder, frozen=True):
    """Finds whoever has the file open for writing."""

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        return probe.writer(path, since)


class ProgramInFolder(PlainFinder, frozen=True):
    """Guesses at the driver of a program that leaves no sign, but runs in its project's folder.

    With `one_each`, a process explains one file, and those beside it that were written later come first.
    """

    program: str
    folder: str
    one_each: bool = False

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        later = _later_writes(path, since) if self.one_each else ()
        return probe.likely_driver(self.program, self.folder, since, later)


def _later_writes(path: str, since: float) -> Iterator[float]:
    folder, own = os.path.split(path)
    extension = os.path.splitext(own)[1]
    names = (name for name in files.names_in(folder) if name != own and name.endswith(extension))
    yield from (at for name in names if (at := files.modified_at(f"{folder}/{name}") or 0.0) > since)


def recipe_of(finder: DriverFinder) -> Recipe | None:
    if not isinstance(finder, PlainFinder):
        return None
    return f"{type(finder).__module__}.{type(finder).__name__}", astuple(finder)


def finder_from(recipe: Recipe) -> DriverFinder:
    return _KINDS[recipe[0]](*recipe[1])
