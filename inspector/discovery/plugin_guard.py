"""Wraps a plug-in's format, so that what it raises or gets wrong spoils nothing but its own runs."""

import os
import sys
import traceback
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from typing import Any, TypeVar

from inspector.builder.builder import spoiled_by
from inspector.discovery.plugin_checks import checked, checked_events, checked_paths
from inspector.kit.driver_finders import FileWriter
from inspector.kit.feed import Place, Unreadable
from inspector.kit.format import FileStart, Format, Log, Match
from inspector.model.driver import Driver
from inspector.model.events import Decoder, Event
from inspector.model.facts import Commands
from inspector.system import files, inputs
from inspector.system.typed_json import convert

_T = TypeVar("_T")
PLUGIN_ERRORS = (Exception, SystemExit)
_NOT_ITS_OWN = (f"{os.path.dirname(os.path.dirname(__file__))}/", f"{os.path.dirname(os.__file__)}/importlib/")
_NO_DRIVER = Driver(doubt="its plug-in could not look for the driver")


class Plugin:
    """One entry point, with the first thing that went wrong in it."""

    def __init__(self, name: str, package: str) -> None:
        self.name, self.package, self.as_a_cause = name, package, f"the plug-in {name} failed on it"
        self.format: Format | None = None
        self.code: list[str] = []
        self.failure: str | None = None
        self.error: BaseException | None = None

    def fail(self, doing: str, error: BaseException) -> None:
        inputs.spoil()  # A later command must meet the fault again, or it would give no warning.
        if self.error is None:
            frames = (each for each in traceback.extract_tb(error.__traceback__)[::-1] if each.filename.endswith(".py"))
            own = next((each for each in frames if not each.filename.startswith(_NOT_ITS_OWN)), None)
            place = f", at {own.filename}:{own.lineno}" if own else ""
            self.failure = f"{doing}: {type(error).__name__}: {error}".removesuffix(": ")[:500] + place
            self.error = error

    def guard(self, doing: str, function: Callable[..., _T], instead: _T) -> Callable[..., _T]:
        """Return a function that gives `instead` wherever the plug-in's raises."""

        def call(*arguments: Any) -> _T:
            try:
                return function(*arguments)
            except PLUGIN_ERRORS as error:
                self.fail(doing, error)
                return instead

        return call

    @property
    def warning(self) -> str | None:
        return self.failure and f"the plug-in {self.name} (from {self.package}) failed {self.failure}"


def guarded(own: Format, plugin: Plugin) -> Format:
    """A `Place` and its feeds are not wrapped. Whoever calls them passes their errors to `plugins.blame`."""

    def open_file(start: FileStart) -> Log | Place:
        unreadable: Log | Place = Unreadable(start.path, plugin.as_a_cause)
        return plugin.guard("to open a file", lambda: _guarded_log(own.open(start), plugin), unreadable)()

    held, no_runs = own.held_sessions, own.no_runs_among
    return own._replace(
        description=str(own.description),
        match=plugin.guard("to match a file", lambda start: Match(own.match(start)), Match.NO),
        open=open_file,
        default_places=plugin.guard("to name its places", lambda env: checked_paths(own.default_places(env)), ()),
        relatives=plugin.guard("to find a file's relatives", lambda path: checked_paths(own.relatives(path)), ()),
        open_folder=plugin.guard("to open a folder", own.open_folder, None),
        open_named=plugin.guard("to open a path", own.open_named, None),
        held_sessions=held and plugin.guard("to name its sessions", lambda place: checked_paths(held(place)), ()),
        no_runs_among=no_runs and plugin.guard("to look at a folder", lambda names: checked_paths(no_runs(names)), ()),
        retention=own.retention and plugin.guard("to say how long it keeps runs", own.retention, None),
    )


def note_what_plugins_open() -> None:
    """Have the cache depend on the files that a plug-in opens by itself, as it does on those read through `files`."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir") and inputs.active() and not isinstance(arguments[0], int):
            files.status(os.path.abspath(os.fsdecode(arguments[0] or ".")))

    sys.addaudithook(note)


def _guarded_log(log: Log | Place, plugin: Plugin) -> Log | Place:
    if isinstance(log, Place):
        return log
    log.decoder()
    if log.fields:
        convert({}, log.fields)
    find_driver = plugin.guard("to find a driver", lambda *given: checked(Driver, log.driver(*given)), _NO_DRIVER)
    side_events = plugin.guard("to read a side file", lambda: checked_events(log.side_events()), list[Event]())
    return log._replace(
        decoder=partial(_GuardedDecoder, log.decoder, plugin),
        resume=plugin.guard("to make a resume command", lambda facts: checked(Commands, log.resume(facts)), Commands()),
        driver=log.driver if type(log.driver) is FileWriter else find_driver,
        side_events=tuple if log.side_events is tuple else side_events,
        side_files=checked_paths(log.side_files),
        earlier_files=checked_paths(log.earlier_files),
    )


class _GuardedDecoder:
    def __init__(self, make: Callable[[], Decoder], plugin: Plugin) -> None:
        self._make, self._plugin = make, plugin
        self._decoder: Decoder | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "_GuardedDecoder":
        twin = _GuardedDecoder(self._make, self._plugin)
        twin._decoder = self._plugin.guard("to let its decoder be copied", deepcopy, None)(self._decoder, memo)
        return twin

    def decode(self, record: object) -> Iterable[Event]:
        return self._ask("decode", record)

    def close(self, rest: object) -> Iterable[Event]:
        return self._ask("close", rest) if hasattr(self._decoder, "close") else ()

    def _ask(self, method: str, record: object) -> Iterable[Event]:
        try:
            self._decoder = self._decoder or self._make()
            return checked_events(getattr(self._decoder, method)(record))
        except PLUGIN_ERRORS as error:
            self._plugin.fail("to decode a record", error)
            return spoiled_by(error)
