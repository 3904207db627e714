"""Wraps a plug-in's format, so that what it raises or gets wrong spoils nothing but its own runs."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import partial
from typing import Any, TypeVar, get_args

import msgspec

from inspector.discovery.plugins import Plugin
from inspector.kit.feed import Depth, Discovery, Feed, FixedTexts, Place, StepReader, TextReader
from inspector.kit.format import Decoder, FileStart, Format, Log, Match
from inspector.model.detail import Detail, Entry, Request, StepInFull
from inspector.model.driver import NOBODY, Driver, Observation
from inspector.model.events import Event
from inspector.model.facts import Commands, Facts
from inspector.model.problem import Problem
from inspector.system.clock import TimeIsUp
from inspector.system.json_values import seconds
from inspector.system.probe import Probe
from inspector.system.typed_json import convert

_T = TypeVar("_T")
_EVENTS = frozenset(get_args(Event))
_TIMES = ("time", "started_at", "resets_at")
_NO_DRIVER = Driver(doubt="its plug-in could not look for the driver")


def checked_events(events: Iterable[object]) -> list[Event]:
    """Return the events, or raise if one is no event or has a field of the wrong type."""
    checked = []
    for event in events:
        if type(event) not in _EVENTS or not isinstance(event, msgspec.Struct):
            raise TypeError(f"{type(event).__name__} is not an event")
        fields = {name: _plain(value) for name, value in msgspec.structs.asdict(event).items()}
        try:
            checked.append(msgspec.convert(fields, type(event)))
        except msgspec.ValidationError as error:
            raise TypeError(f"in {type(event).__name__}: {error}") from None
        if any(fields.get(name) is not None and seconds(fields[name]) is None for name in _TIMES):
            raise ValueError(f"in {type(event).__name__}: a time must be in seconds since 1970")
    return checked  # type: ignore[return-value]


def _plain(value: object) -> object:
    return value.value if isinstance(value, Enum) else value


def guarded(own: Format, plugin: Plugin) -> Format:
    guard = _Guard(plugin, own.name)
    return own._replace(
        description=str(own.description),
        match=guard.wrap("to match a file", lambda start: Match(own.match(start)), Match.NO),
        open=partial(guard.open, own.open),
        default_places=guard.wrap("to name its places", lambda env: _paths(own.default_places(env)), ()),
        relatives=guard.wrap("to find a file's relatives", lambda path: _paths(own.relatives(path)), ()),
        open_folder=guard.wrap("to open a folder", lambda path, names: guard.place(own.open_folder(path, names)), None),
        open_named=guard.wrap("to open a path", lambda path: guard.place(own.open_named(path)), None),
    )


def _paths(paths: Iterable[str]) -> list[str]:
    if isinstance(paths, str):
        raise TypeError("it gave one path, not a list of them")
    return [os.fspath(path) for path in paths]


def _a(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"it gave a {type(value).__name__}, not a {kind.__name__}")
    return msgspec.convert(value, kind)


class _Guard:
    def __init__(self, plugin: Plugin, source: str) -> None:
        self.plugin, self.source = plugin, source

    def wrap(self, doing: str, function: Callable[..., _T], instead: _T) -> Callable[..., _T]:
        def call(*arguments: Any) -> _T:
            try:
                return function(*arguments)
            except Exception as error:  # noqa: BLE001 - the plug-in's warning reports it.
                self.plugin.fail(doing, error)
                return instead

        return call

    def open(self, function: Callable[[FileStart], Log | Place], start: FileStart) -> Log | Place:
        """A file that was claimed and cannot be opened is a run that cannot be read."""
        self.plugin.has_opened = True
        try:
            opened = function(start)
            return self._log(opened) if isinstance(opened, Log) else _GuardedPlace(self, opened, start.path)
        except Exception as error:  # noqa: BLE001
            self.plugin.fail("to open a file", error)
            return _FailedPlace(start.path, self)

    def place(self, place: Place | None) -> Place | None:
        self.plugin.has_opened = self.plugin.has_opened or place is not None
        return place and _GuardedPlace(self, place, self.source)

    def _log(self, log: Log) -> Log:
        log.decoder()
        if log.fields:
            convert({}, log.fields)
        return log._replace(
            decoder=lambda: _GuardedDecoder(log.decoder(), self.plugin),
            resume=self.wrap("to make a resume command", lambda facts: _a(Commands, log.resume(facts)), Commands()),
            driver=self.wrap("to find a driver", lambda *given: _a(Driver, log.driver(*given)), _NO_DRIVER),
            side_events=self.wrap("to read a side file", lambda: checked_events(log.side_events()), []),
            side_files=_paths(log.side_files),
            earlier_files=_paths(log.earlier_files),
        )


class _GuardedDecoder:
    def __init__(self, decoder: Decoder, plugin: Plugin) -> None:
        self._decoder, self._plugin = decoder, plugin

    def decode(self, record: object) -> list[Event]:
        try:
            return checked_events(self._decoder.decode(record))
        except Exception as error:
            self._plugin.fail("to decode a record", error)
            raise  # The builder counts the record as skipped.


class _FailedPlace(Place):
    def __init__(self, path: str, guard: _Guard) -> None:
        self._problem = Problem(path, f"the plug-in {guard.plugin.name} failed on it")

    def scan(self) -> Iterator[Discovery]:
        yield self._problem


class _GuardedPlace(Place):
    def __init__(self, guard: _Guard, place: Place, path: str) -> None:
        self._guard, self._place, self._path = guard, place, path
        self._feeds: dict[Feed, _GuardedFeed] = {}

    def scan(self) -> Iterator[Discovery]:
        known, self._feeds = self._feeds, {}
        try:
            for found in self._place.scan():
                if isinstance(found, Feed):
                    self._feeds[found] = known.get(found) or _GuardedFeed(self._guard, found)
                    yield self._feeds[found]
                else:
                    yield found and _a(Problem, found)
        except Exception as error:  # noqa: BLE001
            self._guard.plugin.fail("to scan a store", error)
            yield from _FailedPlace(self._path, self._guard).scan()

    def folders(self) -> Iterable[str]:
        return self._guard.wrap("to name its folders", lambda: _paths(self._place.folders()), list[str]())()


class _GuardedFeed(Feed):
    """Once its feed has raised, it holds one conversation that says so."""

    def __init__(self, guard: _Guard, feed: Feed) -> None:
        self._guard, self._feed, self._has_failed = guard, feed, False
        self.key, self.precedence = feed.key, feed.precedence
        self._copy_attributes()

    def observe(self, probe: Probe) -> Observation:
        return self._call(lambda: self._feed.observe(probe), Observation(NOBODY))

    def read(self, depth: Depth, time_is_up: TimeIsUp) -> bool:
        return self._call(lambda: self._feed.read(depth, time_is_up), True)

    def facts(self, driver: Driver) -> Sequence[Facts]:
        problem = f"the plug-in {self._guard.plugin.name} failed on it"
        failed = Facts(self.key, os.path.basename(self.key), self._guard.source, "", self.key, problem=problem)
        return self._call(lambda: self._feed.facts(driver), [failed])

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        return _GuardedStep(self._guard, lambda: self._feed.open_step(conversation, seq, bounded))

    def open_texts(self) -> TextReader:
        none: TextReader = FixedTexts(tuple)
        return _GuardedTexts(self._guard, self._call(self._feed.open_texts, none))

    def own_transcript(self) -> Iterator[Entry] | None:
        entries = self._call(self._feed.own_transcript, None)
        return entries and iter(self._call(lambda: list(entries), list[Entry]()))

    def folders(self, running: bool) -> Sequence[str]:
        return self._call(lambda: self._feed.folders(running), ())

    def _call(self, function: Callable[[], _T], instead: _T) -> _T:
        try:
            result = instead if self._has_failed else function()
            self._copy_attributes()
        except Exception as error:  # noqa: BLE001
            self._guard.plugin.fail("to read a store", error)
            self._has_failed, result = True, instead
        return result

    def _copy_attributes(self) -> None:
        feed = self._feed
        self.files, self.whole_texts_in, self.outdated = feed.files, feed.whole_texts_in, feed.outdated


class _GuardedStep:
    def __init__(self, guard: _Guard, open_step: Callable[[], StepReader]) -> None:
        self._guard = guard
        self._reader = guard.wrap("to read a step", open_step, None)()

    def read(self, time_is_up: TimeIsUp) -> Detail:
        return self._guard.wrap("to read a step", self._reader.read, Detail())(time_is_up) if self._reader else Detail()

    def request(self) -> Request:
        return self._guard.wrap("to read a step", self._reader.request, Request())() if self._reader else Request()


class _GuardedTexts:
    done = False

    def __init__(self, guard: _Guard, texts: TextReader) -> None:
        self._guard, self._texts = guard, texts

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        steps = self._guard.wrap("to read its text", lambda: list(self._texts.read(time_is_up)), None)()
        self.done = steps is None or self._texts.done
        return steps or ()
