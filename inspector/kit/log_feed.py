"""A file of JSON records as a feed."""

import os
from collections.abc import Sequence
from itertools import chain

from inspector.builder.record_place import StepRange
from inspector.kit.feed import Depth, Feed, StepReader, TextReader
from inspector.kit.format import FileStart, Log
from inspector.kit.log_reader import LogReader
from inspector.kit.log_text import LogStepReader, LogTextReader, StepInContext
from inspector.model.driver import NOBODY, Driver, Observation
from inspector.model.events import About, TitleRank
from inspector.model.facts import Evidence, Facts
from inspector.model.step import Step
from inspector.model.vocabulary import Cause
from inspector.rules.liveness import with_driver
from inspector.rules.loops import LOOP_LENGTH
from inspector.system import files
from inspector.system.clock import TimeIsUp, never
from inspector.system.growing import CHUNK, RewrittenError
from inspector.system.probe import Probe
from inspector.system.records import is_plain, records_start, unpacked_name

_GLANCE = 64 << 10
_WIDEST_GLANCE = 16 << 20
_GLANCED_STEPS = 32
_COMPARED = 1 << 10
"""Bytes of UTF-8, for which a file may have four times as many."""


class LogFeed(Feed):
    def __init__(self, source: str, log: Log, start: FileStart) -> None:
        self._source, self._log, self._path = source, log, start.path
        self.key = log.series or start.path
        self.precedence = os.path.basename(start.path)
        self.files = (start.path, *log.side_files)
        self.whole_texts_in = (*log.earlier_files, start.path) if log.whole_texts else ()
        self._recognised_by = start.data[:_COMPARED]
        self._stamp: files.Stamp | None = None
        self._side_stamps: tuple[files.Stamp | None, ...] = ()
        self._glanced: object = None
        self._reader: LogReader | None = None
        self._facts: list[Facts] = []

    def observe(self, probe: Probe) -> Observation:
        stamp = self._stamp = files.stamp(self._path)
        if stamp is None:
            return Observation(NOBODY)
        self._side_stamps = tuple(map(files.stamp, self._log.side_files))
        driver = self._log.driver(probe, self._path, stamp.modified_at)
        return Observation(driver, stamp.modified_at, self._path, stamp.size, (stamp, self._side_stamps))

    def read(self, depth: Depth, time_is_up: TimeIsUp) -> bool:
        try:
            if self._reader is None:
                self.outdated = not records_start(self._path, 4 * _COMPARED + 4).startswith(self._recognised_by)
                if depth is Depth.GLANCE and self._glance():
                    return True
                self._reader = LogReader(self._path, self._log, earlier=True)
            done = self._reader.read(time_is_up)
        except RewrittenError:
            self._reader, self._facts, self._glanced, self.outdated = None, [], None, True
            return False
        except OSError as error:
            self._reader = self._glanced = None
            is_gone = files.status(self._path) is None and isinstance(error, FileNotFoundError)
            self._facts = [] if is_gone else [self._base()._replace(problem=files.describe(error))]
            return True
        if done:
            self._facts = self._facts_from(self._reader)
        else:
            # The steps so far are not the newest, so what was known of the file's end stands meanwhile.
            known = self._facts or [self._base()._replace(is_read=False)]
            self._facts = [each._replace(progress=self._reader.progress) for each in known]
        return done

    def facts(self, driver: Driver) -> Sequence[Facts]:
        modified_at = self._stamp.modified_at if self._stamp else 0.0
        # A process that says that it is busy speaks for its own conversation, and not for the children in its file.
        drivers = chain((driver,), [driver._replace(says_busy=False)] * len(self._facts))
        return [
            with_driver(facts, _with_approval(its, facts), modified_at, is_interactive=self._log.interactive)
            for facts, its in zip(self._facts, drivers, strict=False)
        ]

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        key = self._reader.builder.key_of(conversation) if self._reader else ""

        def locate() -> tuple[StepRange, Evidence]:
            builder = self._reader.builder.conversations.get(key) if self._reader else None
            steps = self._steps_of(conversation)
            if builder is None or seq > len(steps):
                return StepRange(0, None, None), Evidence(self._path)
            return builder.calls.range_of(seq), Evidence(steps[seq - 1].path, steps[seq - 1].line)

        reader = LogStepReader(self._log, key, locate, bounded)
        steps = self._steps_of(conversation)
        if seq <= len(steps) and steps[seq - 1].tail.text:
            return StepInContext(reader, self.open_texts, conversation, seq)
        return reader

    def open_texts(self) -> TextReader:
        return LogTextReader(self._path, self._log, self._base().id)

    def release(self) -> None:
        self._reader, self._facts = None, []

    def _steps_of(self, conversation: str) -> Sequence[Step]:
        return next((each.steps for each in self._facts if each.id == conversation), ())

    def _glance(self) -> bool:
        """Read the file's start for who it is and its end for how it stands. Return False if that cannot be done."""
        stamps = self._stamp, self._side_stamps
        if self._stamp is None or stamps == self._glanced:
            return self._stamp is not None
        if self._log.earlier_files or self._log.list_key or not is_plain(self._path):
            return False
        size, window = self._stamp.size, _GLANCE
        while window <= _WIDEST_GLANCE:
            whole = size <= 2 * _GLANCE + window
            reader = LogReader(self._path, self._log)
            if whole:
                reader.read(never)
            else:
                self._read_ends(reader, size, window)
            # The first call in the window may have lost its start, so the newest counts only if another precedes it.
            steps = reader.builder.main.calls.steps()
            # Steps that repeat all through the window may be a loop that is too long to fit.
            may_loop = (
                3 < len(steps) <= LOOP_LENGTH + 1 and steps[1].signature and steps[1].signature == steps[-2].signature
            )
            if whole or (len(steps) > 1 and not (may_loop and window < _WIDEST_GLANCE)):
                self._glanced = stamps
                self._facts = [
                    each._replace(steps=each.steps[-_GLANCED_STEPS:], numbered=whole, progress=0.0)
                    for each in self._facts_from(reader)
                ]
                return True
            window *= 4
        return False

    def _read_ends(self, reader: LogReader, size: int, window: int) -> None:
        for end in range(_GLANCE // 8, 2 * _GLANCE + 1, _GLANCE // 8):
            if reader.builder.main.title.rank < TitleRank.PROMPT:
                reader.read(never, end)
        last_lines = files.read_end(self._path, window).partition(b"\n")[2]
        reader.jump(size - len(last_lines))
        for at in range(0, len(last_lines), CHUNK):
            reader.feed(last_lines[at : at + CHUNK])
        reader.feed_unfinished()

    def _base(self) -> Facts:
        name = os.path.basename(self._path)
        return Facts(
            scope=self._log.scope or self._path,
            id=os.path.splitext(unpacked_name(name))[0],
            source=self._source,
            name="",
            alias="" if self._log.scope else name,
            path=self._path,
            project=os.path.dirname(self._path),
            last_activity_at=self._stamp.modified_at if self._stamp else None,
            retry_limit=self._log.retry_limit,
            hides_failures=self._log.hides_failures,
        )

    def _facts_from(self, reader: LogReader) -> list[Facts]:
        builder = reader.builder
        builder.fold(self._log.side_events())
        says_nothing = builder.main.about == About() and not builder.main.skipped and not builder.main.calls.steps()
        # A file that only indexes other sessions is no run. A capture is one from its first byte.
        if says_nothing and self._log.scope and not reader.problem:
            return []
        main, *children = builder.facts(self._base()._replace(problem=reader.problem))
        return [main._replace(commands=self._log.resume(main)), *children]


def _with_approval(driver: Driver, facts: Facts) -> Driver:
    """Where the file shows an open request for approval, its driver is waiting for the answer or died waiting."""
    if not facts.awaits_approval:
        return driver
    return driver._replace(asking=Cause.APPROVAL) if driver.present else driver._replace(died_asking=True)
