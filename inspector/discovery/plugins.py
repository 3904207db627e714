"""Finds the formats that other packages offer, and makes one list of ours and theirs."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, distributions

from inspector.discovery.plugin_guard import PLUGIN_ERRORS, Plugin, guarded, note_what_plugins_open
from inspector.formats.registry import FORMATS
from inspector.kit.format import Format

GROUP = "yog_inspect.formats"
_NAME = re.compile("[a-z][a-z0-9_-]{0,29}")


def all_formats() -> tuple[Format, ...]:
    """Return our formats and then the plug-ins'. Of two that match equally well, the earlier takes the file."""
    return (*FORMATS, *(each.format for each in plugins() if each.format))


@cache
def plugins() -> tuple[Plugin, ...]:
    found: list[Plugin] = []
    for package, entry in _entry_points():
        plugin = Plugin(entry.name, package)
        try:
            taken = {each.name for each in FORMATS} | {each.format.name for each in found if each.format}
            plugin.format = guarded(_checked(entry.load(), taken), plugin)
            top = sys.modules[entry.module.partition(".")[0]]
            plugin.code = list(getattr(top, "__path__", None) or [top.__file__ or ""])
        except PLUGIN_ERRORS as error:
            plugin.fail("to load", error)
        found.append(plugin)
    if found:
        note_what_plugins_open()
    return tuple(found)


def plugin_warnings() -> list[str]:
    return [each.warning for each in plugins() if each.warning]


def blame(source: str, doing: str, error: BaseException) -> str:
    """Note that a plug-in's own store or feed raised, and return the cause to report. Our own errors are raised on."""
    plugin = next((each for each in plugins() if each.format and each.format.name == source), None)
    if plugin is None:
        raise error
    plugin.fail(doing, error)
    return plugin.as_a_cause


def code_of_plugins() -> list[str]:
    return [os.path.abspath(path) for each in plugins() for path in each.code]


def _checked(offered: object, taken: set[str]) -> Format:
    if not isinstance(offered, Format):
        raise TypeError(f"its entry point names a {type(offered).__name__}, not an inspector.plugin.Format")
    if not _NAME.fullmatch(offered.name):
        raise ValueError(f"a name is up to 30 small letters, digits, - and _, which {offered.name!r} is not")
    if offered.name in taken:
        raise ValueError(f"another format is already called {offered.name}")
    return offered


def _entry_points() -> Iterator[tuple[str, EntryPoint]]:
    """Yield each with its package. `entry_points()` would give up at any package whose list does not parse."""
    seen = set()
    for package in distributions():
        with suppress(TypeError, ValueError, OSError):
            if (entries := package.entry_points.select(group=GROUP)) and package.name not in seen:
                seen.add(package.name)
                yield from ((f"{package.name} {package.version}", entry) for entry in entries)
