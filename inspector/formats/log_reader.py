"""Passes the records of a file through a decoder to a builder."""

import io
from collections.abc import Sequence
from itertools import islice

from inspector.formats.builder.builder import Builder
from inspector.formats.format import Log
from inspector.model.events import Event, Repeated, TurnStarted, Unknown
from inspector.model.facts import NOT_JSON, UNPARSEABLE
from inspector.system.clock import TimeIsUp
from inspector.system.json_values import parse
from inspector.system.lines import Lines
from inspector.system.records import open_records, split_run_together
from inspector.system.typed_json import parse_lines

_BATCH = 2000
"""The most lines that are held as records at once."""
_Line = tuple[bytes, int, int]
"""A line, its number and the offset of its end."""


class LogReader:
    """Reads on from `start`, each byte once. With `earlier`, the files that this one continues come first."""

    def __init__(self, path: str, log: Log, start: int = 0, *, keep_text: bool = False, earlier: bool = False) -> None:
        self._paths = [*log.earlier_files, path] if earlier else [path]
        self._log, self._keep_text = log, keep_text
        self.builder = Builder(path, keep_text=keep_text)
        self._line = 0
        self._taken_early = False
        """The last line was taken before its newline came."""
        self._open(start)

    @property
    def progress(self) -> float:
        return 0.0 if self._paths else self.file.progress

    @property
    def problem(self) -> str | None:
        return self._lines.problem or self.file.problem

    def read(self, time_is_up: TimeIsUp, end: int | None = None) -> bool:
        """Read up to `end`, or all there is. Return False if time ran out first."""
        while True:
            for chunk in self.file.chunks(time_is_up, end):
                self.feed(chunk)
            if end is not None and self.file.offset >= end:
                break
            if self.file.progress < 1:
                return False
            if not self._paths:
                break
            self.feed_unfinished()
            self.builder.fold((TurnStarted(), Repeated()))
            self._open(0)
        self.feed_unfinished()
        return True

    def jump(self, offset: int) -> None:
        """Go on from the start of a later line, with a new decoder."""
        self.builder.forget_calls()
        self._start_at(offset)

    def feed(self, data: bytes) -> None:
        is_skipped = self._log.skip.match if self._log.skip else None
        for offset, run in self._lines.feed(data):
            lines = io.BytesIO(run)
            if self._taken_early:
                self._taken_early = False
                lines.readline()
            while lines.tell() < len(run):
                batch, number = [], self._line
                for line in islice(lines, _BATCH):
                    number += 1
                    if not (is_skipped and is_skipped(line)):
                        batch.append((line, number, offset + lines.tell()))
                self._line = number
                self._take(batch)

    def feed_unfinished(self) -> None:
        """Take a last line that parses, although it lacks its newline."""
        line = b"" if self._taken_early else self._lines.unfinished()
        if line and type(parse(line)) is dict:
            self._line += 1
            self._take([(line, self._line, self._lines.offset + len(line))])
            self._taken_early = True

    def _take(self, batch: Sequence[_Line]) -> None:
        """Parse all of the lines, then decode them all, and then fold them all.

        Each stage then stays in the processor's caches, which takes 30% less time than going line by line.
        """
        parsed = self._parse(batch)
        decoded: list[list[Event] | Exception] = []
        for (line, _, _), record in parsed:
            try:
                decoded.append(self._unparsed(line) if record is None else list(self._decoder.decode(record)))
            except Exception as error:  # noqa: BLE001 - it is counted, and shown with the other unusable records.
                decoded.append(error)
        builder, place, keeps_lines = self.builder, self.builder.place, self.file.keeps_lines
        for ((line, number, end), record), events in zip(parsed, decoded, strict=True):
            if record is not None:
                place.raw, place.start, place.end = line, end - len(line), end
                place.line = number if keeps_lines else None
            try:
                if isinstance(events, Exception):
                    raise events
                builder.fold(events)
            except Exception as error:  # noqa: BLE001
                builder.main.spoil(error)

    def _parse(self, batch: Sequence[_Line]) -> list[tuple[_Line, object]]:
        """Pair each line with its record, or with None. Records that share a line become lines of their own."""
        lines = [line for line, _, _ in batch]
        records: Sequence[object]
        if self._log.fields:
            records = parse_lines(lines, self._log.fields, self._keep_text)
        else:
            records = [record if type(record) is dict else None for record in map(parse, lines)]
        if None not in records:
            return list(zip(batch, records, strict=True))
        parsed = []
        for (line, number, end), record in zip(batch, records, strict=True):
            if record is None and line.startswith(b"{") and (pieces := split_run_together(line)):
                parsed += self._parse([(pieces[0], number, end - len(pieces[1])), (pieces[1], number, end)])
            else:
                parsed.append(((line, number, end), record))
        return parsed

    def _unparsed(self, line: bytes) -> list[Event]:
        if line.lstrip().startswith(b"{"):
            return [Unknown(UNPARSEABLE)]
        if not line.isspace():
            self.builder.main.skip(NOT_JSON, may_matter=False)
        return []

    def _open(self, start: int) -> None:
        self.builder.place.path = path = self._paths.pop(0)
        self.file = open_records(path, start, self._log.list_key)
        self._start_at(start)

    def _start_at(self, offset: int) -> None:
        self._lines, self._line, self._taken_early = Lines(offset), 0, False
        self._decoder = self._log.decoder()
