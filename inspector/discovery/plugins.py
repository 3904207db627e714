"""Finds the formats that other packages offer, and makes one list of them and ours."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from inspector.formats.registry import FORMATS
from inspector.kit.format import Format
from inspector.system import files

GROUP = "yog_inspect.formats"
_NOT_ITS_OWN = (f"{os.path.dirname(os.path.dirname(__file__))}/", f"{os.path.dirname(os.__file__)}/importlib/")
_NAME = re.compile("[a-z][a-z0-9_-]{0,29}")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class Plugin:
    """One entry point, with the first thing that went wrong in it."""

    def __init__(self, name: str, package: str) -> None:
        self.name, self.package = name, package
        self.format: Format | None = None
        self.failure: str | None = None
        self.error: BaseException | None = None
        self.has_opened = False

    def fail(self, doing: str, error: BaseException) -> None:
        from traceback import extract_tb

        if self.error is None:
            frames = (each for each in reversed(extract_tb(error.__traceback__)) if each.filename.endswith(".py"))
            own = next((each for each in frames if not each.filename.startswith(_NOT_ITS_OWN)), None)
            place = f", at {own.filename}:{own.lineno}" if own else ""
            self.failure = f"{doing}: {type(error).__name__}: {error}".removesuffix(": ")[:500] + place
            self.error = error

    @property
    def warning(self) -> str | None:
        return self.failure and f"the plug-in {self.name} (from {self.package}) failed {self.failure}"


class _Loaded(NamedTuple):
    plugins: tuple[Plugin, ...]
    formats: tuple[Format, ...]


def all_formats() -> tuple[Format, ...]:
    """Return the plug-ins' formats and then ours. Of two that match equally well, the earlier takes the file."""
    return _load().formats


def plugins() -> tuple[Plugin, ...]:
    return _load().plugins


def plugin_warnings() -> list[str]:
    return [each.warning for each in plugins() if each.warning]


@cache
def _load() -> _Loaded:
    found: list[Plugin] = []
    formats: list[Format] = []
    for entry in _entry_points():
        from inspector.discovery.plugin_guard import guarded

        found.append(plugin := Plugin(entry.name, f"{entry.dist.name} {entry.dist.version}" if entry.dist else "?"))
        try:
            plugin.format = _checked(entry.load(), {each.name for each in (*formats, *FORMATS)})
            formats.append(guarded(plugin.format, plugin))
        except (Exception, SystemExit) as error:  # noqa: BLE001 - it is reported, and the other formats still read.
            plugin.fail("to load", error)
    return _Loaded(tuple(found), (*formats, *FORMATS))


def _checked(offered: object, taken: set[str]) -> Format:
    if not isinstance(offered, Format):
        raise TypeError(f"its entry point names a {type(offered).__name__}, not an inspector.plugin.Format")
    if not _NAME.fullmatch(offered.name):
        raise ValueError(f"a name is up to 30 small letters, digits, - and _, which {offered.name!r} is not")
    if offered.name in taken:
        raise ValueError(f"another format is already called {offered.name}")
    return offered


def _entry_points() -> Iterator["EntryPoint"]:
    """`importlib.metadata` takes 28 ms to import, so it is asked only about the packages that name the group."""
    seen = set()
    for folder in sys.path:
        for name in sorted(files.names_in(folder or ".")):
            if name.endswith((".dist-info", ".egg-info")) and _names_the_group(path := os.path.join(folder, name)):
                from importlib.metadata import Distribution

                package = Distribution.at(path)
                if package.name not in seen:
                    seen.add(package.name)
                    yield from package.entry_points.select(group=GROUP)


def _names_the_group(package: str) -> bool:
    with suppress(OSError), open(f"{package}/entry_points.txt", "rb") as file:
        return f"[{GROUP}]".encode() in file.read()
    return False
