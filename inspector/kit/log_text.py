"""Reads a file's records again for their text, which is not kept while the file is classified."""

import errno
from collections.abc import Callable, Iterator

from inspector.builder.record_place import StepRange
from inspector.kit.feed import WINDOW, TextReader
from inspector.kit.format import Log
from inspector.kit.log_reader import LogReader
from inspector.model.detail import Detail, Request, StepInFull
from inspector.model.facts import Evidence
from inspector.system import files
from inspector.system.clock import TimeIsUp, at_once, never

_MOST_BYTES = 2 * WINDOW


class LogStepReader:
    """Reads one step's byte range. `locate` gives that range and the step's line, which change while it is live."""

    def __init__(self, log: Log, key: str, locate: Callable[[], tuple[StepRange, Evidence]], bounded: bool) -> None:
        self._log, self._key, self._locate, self._bounded = log, key, locate, bounded
        self._reader: LogReader | None = None
        self._start: int | None = None

    def read(self, time_is_up: TimeIsUp) -> Detail:
        (_, start, end), evidence = self._locate()
        nothing = Detail(files=(evidence,))
        if start is None:
            self._reader = None
            return nothing
        limit = start + _MOST_BYTES
        try:
            if self._reader is None or start != self._start:
                self._reader, self._start = LogReader(evidence.path, self._log, start, keep_text=True), start
            done = self._reader.read(time_is_up, min(end or limit, limit) if self._bounded else end)
        except OSError as error:
            self._reader = None
            return nothing._replace(problem=files.describe(error, evidence.path))
        detail, file = self._reader.builder.first_step(self._key)[0], self._reader.file
        if end is not None:
            detail = detail._replace(afterwards=())
        if self._bounded and file.offset >= limit:
            cut = f"Only the first {_MOST_BYTES >> 20} MiB of this step's records are shown. The rest is in Raw."
            detail = detail._replace(cut=cut)
        return detail._replace(files=(evidence,), progress=1.0 if done else min(0.99, file.progress))

    def request(self) -> Request:
        (inputs, start, _), evidence = self._locate()
        limit = inputs + _MOST_BYTES
        try:
            reader = LogReader(evidence.path, self._log, inputs, keep_text=True)
            reader.read(never, limit if start is None else min(limit, start))
        except OSError as error:
            return Request(problem=files.describe(error, evidence.path))
        request = self._reader.builder.first_step(self._key)[1] if self._reader else Request()
        return request._replace(news=reader.builder.all_inputs(self._key))


class StepInContext:
    """Reads a step that has text. If its own records give none, as a child's may not, the earlier ones are read too."""

    def __init__(self, alone: LogStepReader, open_texts: Callable[[], TextReader], conversation: str, seq: int) -> None:
        self._alone, self._open_texts, self._wanted = alone, open_texts, (conversation, seq)
        self._texts: TextReader | None = None
        self._found: Detail | None = None

    def read(self, time_is_up: TimeIsUp) -> Detail:
        detail = self._alone.read(time_is_up)
        if detail.blocks or detail.progress < 1:
            return detail
        texts = self._texts = self._texts or self._open_texts()
        while self._found is None and not texts.done:
            try:
                steps = list(texts.read(time_is_up))
            except OSError as error:
                return detail._replace(problem=files.describe(error))
            self._found = next(
                (each.detail for each in steps if (each.conversation_id, each.step.seq) == self._wanted), None
            )
            if self._found is None and not texts.done and time_is_up():
                return detail._replace(progress=0.5)
        return detail._replace(blocks=self._found.blocks) if self._found else detail

    def request(self) -> Request:
        return self._alone.request()


class LogTextReader:
    def __init__(self, path: str, log: Log, main_id: str) -> None:
        self.done = False
        self._path, self._log, self._main_id = path, log, main_id
        self._reader: LogReader | None = None

    def read(self, time_is_up: TimeIsUp) -> Iterator[StepInFull]:
        reader, self._reader, self.done = self._reader, None, True  # After a fault, the next reading starts afresh.
        reader = reader or LogReader(self._path, self._log, keep_text=True, earlier=True)
        # One chunk at a time, so that the text of a huge file is never all in memory.
        self.done, self._reader = reader.read(at_once), reader
        yield from reader.builder.texts(self._main_id, at_end=self.done)
        if self.done and reader.problem:
            raise OSError(errno.EFBIG, reader.problem, self._path)
