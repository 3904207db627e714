"""A file of JSON records as a feed."""

import os
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace

from inspector.builder.builder import Builder
from inspector.builder.record_place import StepRange
from inspector.kit.driver_finders import DriverFinder, Recipe, recipe_of
from inspector.kit.feed import Feed, StepReader, TextReader
from inspector.kit.format import FileStart, Log
from inspector.kit.log_reader import LogReader, read_ends
from inspector.kit.log_text import LogStepReader, LogTextReader, StepInContext
from inspector.model.digest import Digest
from inspector.model.driver import NOBODY, Driver, Observation
from inspector.model.events import About, Event
from inspector.model.facts import Evidence, Facts, Recorded
from inspector.model.frozen import Stored
from inspector.model.step import UNNUMBERED, Step
from inspector.rules.drivers.liveness import driver_for
from inspector.rules.turns import standing
from inspector.system import files, inputs
from inspector.system.clock import TimeIsUp
from inspector.system.growing import RewrittenError
from inspector.system.inputs import Inputs
from inspector.system.probe import Probe
from inspector.system.records import is_plain, records_start, unpacked_name

_COMPARED = 1 << 10
"""Bytes of UTF-8, for which a file may have four times as many."""


class OpenedLog(NamedTuple):
    """What a format made of a file's start, with the files that it looked at to do so."""

    log: Log
    inputs: Inputs


class Outline(Stored, frozen=True):
    """What a feed needs of its `Log` before reading. The cache holds it, so an unchanged file is not opened at all."""

    driver: Recipe | None
    interactive: bool
    series: str | None
    side_files: tuple[str, ...]
    has_side_events: bool
    earlier_files: tuple[str, ...]
    whole_texts: bool
    stored_texts: str | None
    list_key: str | None
    start_size: int
    start_checksum: int


def outline_of(log: Log, file: FileStart) -> Outline:
    start = file.data[:_COMPARED]
    return Outline(
        driver=recipe_of(log.driver),
        interactive=bool(log.interactive),
        series=log.series,
        side_files=tuple(log.side_files),
        has_side_events=log.side_events is not tuple,
        earlier_files=tuple(log.earlier_files),
        whole_texts=bool(log.whole_texts),
        stored_texts=log.stored_texts,
        list_key=log.list_key,
        start_size=len(start),
        start_checksum=crc32(start),
    )


class LogFeed(Feed):
    """`open_log` is called when the `Log` is first needed. It returns None if the file is no longer such a log."""

    _opened: OpenedLog | None = None
    _reader: LogReader | None = None
    _recorded: Sequence[Recorded] = ()
    _glanced: Sequence[Recorded] | None = None
    _modified_at = 0.0

    def __init__(
        self, path: str, outline: Outline, find_driver: DriverFinder, open_log: Callable[[], OpenedLog | None]
    ) -> None:
        self.path, self._outline, self._find_driver, self._open_log = path, outline, find_driver, open_log
        self.key = outline.series or path
        # A document that continues others comes after them, whatever its name.
        place = f"{len(outline.earlier_files):06}" if outline.list_key else ""
        self.precedence = place + path.rpartition("/")[2]
        self.shared_files = outline.side_files
        if path.endswith(".zst"):
            self.shared_files += tuple(f"{each}.zst" for each in outline.side_files)
        self.files, self.parts = (path, *self.shared_files), (*outline.side_files, *outline.earlier_files, path)
        self.whole_texts_in = (*outline.earlier_files, path) if outline.whole_texts else ()
        self.stored_texts = outline.stored_texts

    def observe(self, probe: Probe) -> Observation:
        stamp = files.stamp(self.path)
        if stamp is None:
            return Observation(NOBODY)
        self._modified_at, side_stamps = stamp.modified_at, tuple(map(files.stamp, self.shared_files))
        driver = self._find_driver(probe, self.path, stamp.modified_at)
        return Observation(driver, stamp.modified_at, self.path, stamp.size, (stamp, side_stamps))

    def read(self, time_is_up: TimeIsUp) -> bool:
        self.is_gone = False
        try:
            if (recorded := self._read_on(time_is_up)) is None:
                return False
            self._recorded = recorded
        except RewrittenError:
            self.release()
            self.outdated = True
            return self._opened is None  # If it still begins as it did, the next reading goes on with the same log.
        except OSError as error:
            self.release()
            self.is_gone = files.status(self.path) is None and isinstance(error, FileNotFoundError)
            self._recorded = () if self.is_gone else (Recorded(replace(self._base(), problem=files.describe(error))),)
        return True

    def recorded(self) -> Sequence[Recorded]:
        return self._recorded

    def glance(self) -> Sequence[Recorded]:
        if self._glanced is None:
            try:
                ends = read_ends(self.path, self._log)
                self._glanced = (
                    [_newest_only(each) for each in self._recorded_by(ends.builder, ends.problem)[:1]] if ends else ()
                )
            except OSError:  # `read` meets the same, and says so.
                self._glanced = ()
        return self._glanced

    def driver_of(self, digest: Digest, found: Driver) -> Driver:
        facts = digest.facts
        if found.says_busy and facts.in_parents_file:
            found = found._replace(says_busy=False)  # A process says that of its own conversation alone.
        return driver_for(facts.last_turn, found, self._modified_at, is_interactive=self._outline.interactive)

    def shared_part(self) -> Hashable:
        return repr(self._side_events()) if self._outline.has_side_events else None

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        key = self._reader.builder.key_of(conversation) if self._reader else ""

        def locate() -> tuple[StepRange, Evidence]:
            builder = self._reader.builder.conversations.get(key) if self._reader else None
            steps = self._steps_of(conversation)
            if builder is None or seq > len(steps):
                return StepRange(0, None, None), Evidence(self.path)
            return builder.calls.range_of(seq), Evidence(steps[seq - 1].path, steps[seq - 1].line)

        reader = LogStepReader(self._log, key, locate, bounded)
        steps = self._steps_of(conversation)
        if seq <= len(steps) and steps[seq - 1].tail.text:
            return StepInContext(reader, self.open_texts, conversation, seq)
        return reader

    def open_texts(self) -> TextReader:
        return LogTextReader(self.path, self._log, self._base().id)

    def release(self) -> None:
        self._reader, self._recorded, self._glanced, self.progress = None, (), None, 0.0

    @property
    def _log(self) -> Log:
        self._opened = self._opened or self._open_log()
        if self._opened is None:
            raise RewrittenError(self.path)
        return self._opened.log

    def _read_on(self, time_is_up: TimeIsUp) -> Sequence[Recorded] | None:
        """Return None if there is more to read."""
        reader = self._reader = self._reader or self._start_reading()
        if not reader.read(time_is_up):
            self.progress = reader.progress
            return None
        return self._recorded_by(reader.builder, reader.problem)

    def _start_reading(self) -> LogReader:
        start = records_start(self.path, 4 * _COMPARED + 4)[: self._outline.start_size]
        self.outdated = crc32(start) != self._outline.start_checksum
        reader = LogReader(self.path, self._log, earlier=True)
        # Any other file is converted from its start for each step.
        self.most_steps_apart = 64 if is_plain(self.path) else 0
        self._note_what_was_opened()
        return reader

    def _note_what_was_opened(self) -> None:
        if self._opened and (noted := inputs.active()):
            noted.add_all(self._opened.inputs)

    def _side_events(self) -> list[Event]:
        with inputs.unnoted():
            return list(self._log.side_events())

    def _steps_of(self, conversation: str) -> Sequence[Step]:
        return next((each.steps for each in self._recorded if each.facts.id == conversation), ())

    def _base(self) -> Facts:
        log, name = self._opened and self._opened.log, os.path.basename(self.path)
        return Facts(
            scope=(log and log.scope) or self.path,
            id=os.path.splitext(unpacked_name(name))[0],
            source=self.source,
            name="",
            alias="" if log and log.scope else name,
            path=self.path,
            project=os.path.dirname(self.path),
            last_activity_at=self._modified_at or None,
            is_capture=not (log and (log.scope or log.interactive)),
            retry_limit=log and log.retry_limit,
            hides_failures=bool(log and log.hides_failures),
        )

    def _recorded_by(self, builder: Builder, problem: str | None = None) -> list[Recorded]:
        builder.fold(self._side_events())
        says_nothing = builder.main.about == About() and not builder.main.skipped and not builder.main.calls.steps()
        # A file that only indexes other sessions is no run. A capture is one from its first byte.
        if says_nothing and self._log.scope and not problem:
            return []
        main, *children = builder.recorded(replace(self._base(), problem=problem))
        return [main._replace(facts=replace(main.facts, commands=self._log.resume(main.facts))), *children]


def _newest_only(recorded: Recorded) -> Recorded:
    return recorded._replace(steps=tuple(replace(step, seq=UNNUMBERED) for step in standing(recorded.steps)[-1:]))
