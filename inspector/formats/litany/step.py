"""Reads one step folder for the steps table."""

import os
import re
import zlib

from msgspec.structs import replace

from inspector.formats.litany.decoder import ResponseDecoder
from inspector.formats.litany.layout import open_response
from inspector.plugin import Kind, ToolState
from inspector.plugin.advanced import (
    PREVIEW,
    BlockJoiner,
    Classifier,
    Framing,
    RewrittenError,
    Step,
    StopReason,
    Tail,
    TimeIsUp,
    Tool,
    files,
    read_document,
    result_digest,
    signature_of,
    telling_line,
    units,
)
from inspector.plugin.fields import Json, dump, integer, moment, obj, parse, read_object, text

_SMALL_OUTPUT = 32 << 10
_SMALL_REQUEST = 1 << 20
# Inside a JSON string the closing quote would be escaped, so this matches only real keys.
_OUTCOME = re.compile(rb'"(?:exit_code|started_at|ended_at)"\s*:\s*(?:-?\d+|"[^"\\]*")')
_COPY_SLACK = 60.0
_ONE_INSTANT = 0.02
"""No call is this quick: two files that are dated so closely were copied together."""


def small_request(folder: str) -> Json:
    """A step's request, unless it is too large to read for the sake of a row."""
    stamp = files.stamp(path := f"{folder}/request.json")
    return read_object(path) if stamp and stamp.size <= _SMALL_REQUEST else {}


class StepFolder:
    """Reads only what was appended since last time. `before` is the previous step's folder."""

    def __init__(self, seq: int, response: str, before: str | None = None) -> None:
        self.seq = seq
        self.folder = response.rpartition("/")[0]
        self._response = response
        self._before = before
        self._start_over()

    def _start_over(self) -> None:
        self.file = open_response(self._response)
        self._decoder = ResponseDecoder()
        self._classifier = Classifier()
        self.problem: str | None = None

    def read(self, time_is_up: TimeIsUp) -> bool:
        """False if there is more."""
        try:
            for chunk in self.file.chunks(time_is_up):
                self._classifier.feed(self._decoder.feed(chunk))
        except RewrittenError:
            self._start_over()
            return self.read(time_is_up)
        except OSError as error:
            self._start_over()
            self.problem = None if isinstance(error, FileNotFoundError) else files.describe(error, self._response)
            return True
        self.problem = None
        return self.file.progress == 1

    def step(self) -> Step:
        tail = self._classifier.tail(unterminated_end=self._decoder.has_unterminated_end())
        if tail.tools or tail.stop_reason is StopReason.TOOL_USE or not tail.history:
            tail = replace(tail, tools=_with_outcomes(tail.tools, f"{self.folder}/tools"))
        if tail.model is None and tail.error:  # No answer came to name the model.
            tail = replace(tail, model=text(small_request(self.folder).get("model")) or None)
        meta, meta_problem = self._meta()
        started_at, ended_at = moment(obj(meta).get("started_at")), moment(obj(meta).get("ended_at"))
        dated_by_file = started_at is None
        if started_at is None and not self._times_were_reset():
            started_at = files.modified_at(f"{self.folder}/request.json")
            ended_at = self.file.stamp.modified_at if self.file.stamp else None
            if started_at and ended_at and ended_at - started_at < _ONE_INSTANT:
                ended_at = None
        is_empty = not (self.file.stamp and self.file.stamp.size)
        line = self._decoder.finish_line if tail.framing is Framing.COMPLETE else self._decoder.line
        return Step(
            self.seq,
            tail,
            self._response,
            line or None,
            started_at,
            ended_at,
            no_response=is_empty and meta is None and not self.problem,
            damage=self._damage(tail, meta is not None and is_empty) or meta_problem,
            signature=signature_of(tail),
            dated_by_file=dated_by_file,
            blocks_are_whole=True,
        )

    def _meta(self) -> tuple[Json | None, str | None]:
        path = f"{self.folder}/meta.json"
        try:
            meta = read_document(path)
        except (FileNotFoundError, NotADirectoryError):
            return None, None
        except OSError as error:
            return None, files.describe(error, path)
        return obj(meta), None if type(meta) is dict else "meta.json is unparseable"

    def _damage(self, tail: Tail, lost: bool) -> str | None:
        name = os.path.basename(self._response)
        if self.problem:
            return self.problem
        if self._decoder.lines.problem:
            return f"in {name}, {self._decoder.lines.problem}"
        if tail.noise:
            return f"{name} has {units.plural(tail.noise, 'unparseable line')}"
        return f"{name} is {'empty' if self.file.stamp else 'missing'}, though the call succeeded" if lost else None

    def _times_were_reset(self) -> bool:
        """Whether this step was copied along with the one before, whose file time is not the time that it records."""
        if self._before is None:
            return False
        meta = f"{self._before}/meta.json"
        recorded, written = moment(read_object(meta).get("ended_at")), files.modified_at(meta)
        own = files.modified_at(f"{self.folder}/request.json")
        if recorded is None or written is None or own is None:
            return False
        return written - recorded > _COPY_SLACK and abs(own - written) < _COPY_SLACK


def _with_outcomes(asked: tuple[Tool, ...], folder: str) -> tuple[Tool, ...]:
    """In call order. A call has no folder if it was declined, held or never reached, or only made other calls."""
    unclaimed = set(files.names_in(folder))
    if not unclaimed:
        return asked
    ids = {tool.id for tool in asked}
    if ids == unclaimed and len(ids) == len(asked):
        return tuple(_outcome(tool, f"{folder}/{tool.id}") for tool in asked)
    tools: list[Tool] = []
    for tool in asked:
        ran = tool.id in unclaimed
        names = [name for name in unclaimed if name not in ids and name.rpartition("-")[0] == tool.id]
        unclaimed.difference_update(names, (tool.id,))
        inner = [replace(_unasked(folder, name), inner=True) for name in sorted(names, key=lambda n: (len(n), n))]
        if ran or inner:
            # A later call ran, so the driver passed over those before it.
            tools = [replace(t, state=ToolState.DECLINED) if t.state is ToolState.NOT_RUN else t for t in tools]
        tools += [_outcome(tool, f"{folder}/{tool.id}") if ran else _composite(tool, inner), *inner]
    return (*tools, *(_unasked(folder, name) for name in sorted(unclaimed) if not name.startswith(".")))


def _unasked(folder: str, name: str) -> Tool:
    call = read_object(f"{folder}/{name}/input.json")
    return _outcome(Tool(name, text(call.get("name")), dump(call.get("input", {}))[:200]), f"{folder}/{name}")


def _composite(tool: Tool, inner: list[Tool]) -> Tool:
    if not inner:
        return tool
    states = {each.state for each in inner}
    state = next((state for state in (ToolState.UNANSWERED, ToolState.FAILED) if state in states), ToolState.OK)
    return replace(tool, state=state, started_at=inner[0].started_at, ended_at=inner[-1].ended_at)


def _outcome(tool: Tool, folder: str) -> Tool:
    path = f"{folder}/output.json"
    try:
        data = files.read_start(path, _SMALL_OUTPUT)
        if len(data) >= _SMALL_OUTPUT:
            data = b"{%s}" % b",".join(_OUTCOME.findall(data[:512] + b" " + files.read_end(path, 512)))
    except FileNotFoundError:
        return replace(tool, state=ToolState.UNANSWERED)
    except OSError:
        data = b""
    output = obj(parse(data))
    code = integer(output.get("exit_code"))
    state = ToolState.RETURNED if code is None else ToolState.FAILED if code else ToolState.OK
    digest = zlib.crc32((tool.name + (tool.input if len(tool.input) < PREVIEW else _whole_input(folder))).encode())
    result = (
        result_digest(text(output.get("stdout")) + text(output.get("stderr")), state) if "stdout" in output else None
    )
    started_at, ended_at = moment(output.get("started_at")), moment(output.get("ended_at"))
    line = telling_line(f"{text(output.get('stdout'))}\n{text(output.get('stderr'))}")
    return Tool(tool.id, tool.name, tool.input, state, code, started_at, ended_at, digest, result, False, line)


def _whole_input(folder: str) -> str:
    """A call whose input cannot be read is like no other."""
    call = read_object(f"{folder}/input.json")
    return dump(call["input"]) if "input" in call else folder


def last_answer(step: Step) -> str:
    """Return a finished step's text in full, if it may be a tool call that was written as text."""
    try:
        data = files.read_start(step.path, _SMALL_REQUEST) if step.tail.whole and not step.tail.tools else b""
    except OSError:
        return ""
    if not (b"<" in data or b"u003c" in data or step.tail.text.startswith(("{", "["))):
        return ""
    blocks = BlockJoiner()
    blocks.feed(ResponseDecoder(in_full=True).feed(data))
    return "\n".join(
        each.text for each in blocks.joined() if each.kind is Kind.TEXT and each.attempt == step.tail.attempts
    )
