"""A number that changes whenever the code does. People install from git, so a release's number is not enough."""

import os
import sys
from collections.abc import Iterable, Iterator

from inspector.system.inputs import state_of_all


def version_of(code: Iterable[str]) -> int:
    """`code` is the paths of modules and of packages' folders."""
    return hash((sys.hexversion, state_of_all(sorted(file for path in code for file in _files_of(path)))))


def _files_of(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for folder, inside, names in os.walk(path):
        inside[:] = [name for name in inside if name != "__pycache__"]
        yield from (f"{folder}/{name}" for name in names)
