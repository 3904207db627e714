"""One step folder in full: its blocks, its tools' input and output, its logs and its request."""

import os
from collections.abc import Callable, Iterator
from itertools import chain

from inspector.formats.litany import messages
from inspector.formats.litany.decoder import ResponseDecoder
from inspector.formats.litany.layout import Layout, open_response
from inspector.plugin import Role, ToolState
from inspector.plugin.advanced import (
    WINDOW,
    BlockJoiner,
    Detail,
    Entry,
    Evidence,
    Request,
    Result,
    RewrittenError,
    Step,
    TimeIsUp,
    Tool,
    files,
    units,
)
from inspector.plugin.fields import Json, dump, items, obj, objects, parse, read_object, text

_LOG_TAIL = 4096
_SETTINGS = ("model", "max_tokens", "temperature", "top_p", "reasoning", "tool_choice", "stop", "output")


def log_tail(path: str) -> str:
    try:
        data = files.read_end(path, _LOG_TAIL)
    except OSError:
        return ""
    said = data.decode(errors="replace").strip()
    return "…" + said if len(data) == _LOG_TAIL else said


class StepFolderReader:
    """`step_at(0)` is this step's row as it is now, and -1 and 1 are its neighbours'."""

    def __init__(self, layout: Layout, response: str, step_at: Callable[[int], Step | None], bounded: bool) -> None:
        self._layout, self._response, self._step_at, self._bounded = layout, response, step_at, bounded
        self._folder = os.path.dirname(response)
        self._results: dict[Tool, Result] = {}
        self._start_at(0)

    def _start_at(self, offset: int) -> None:
        self._skipped = offset
        self._file = open_response(self._response, offset)
        self._decoder = ResponseDecoder(in_full=True, offset=offset)
        self._blocks = BlockJoiner()

    def read(self, time_is_up: TimeIsUp) -> Detail:
        stamp, problem = files.stamp(self._response), None
        if self._bounded and stamp and stamp.size - self._skipped > 2 * WINDOW:
            self._start_at(stamp.size - WINDOW)
        try:
            for chunk in self._file.chunks(time_is_up):
                self._blocks.feed(self._decoder.feed(chunk))
            progress = self._file.progress
        except RewrittenError:
            self._start_at(0)
            return self.read(time_is_up)
        except OSError as error:
            self._start_at(0)
            progress, problem = 1.0, files.describe(error, self._response)
        step = self._step_at(0)
        if step is None or step.no_response or step.damage:  # The step's row says what is wrong with it.
            problem = None
        tools = step.tail.tools if step else ()
        blocks = self._blocks.joined()
        if self._skipped and step and blocks:
            # Attempts before the window were not counted, so number them back from the last.
            missed = step.tail.attempts + step.tail.attempt_open - blocks[-1].attempt
            blocks = tuple(block._replace(attempt=block.attempt + missed) for block in blocks)
        logs = (("stderr.log", f"{self._folder}/stderr.log"), ("driver.log", f"{self._layout.steps}/driver.log"))
        return Detail(
            blocks,
            tuple((tool.id, self._result(tool)) for tool in tools),
            tuple(Evidence(path) for path in self._files(tools)),
            logs=tuple((name, said) for name, path in logs if (said := log_tail(path))),
            cut=f"The first {units.size(self._skipped)} of this response are only in Raw." if self._skipped else None,
            progress=progress,
            problem=problem,
        )

    def request(self) -> Request:
        path = f"{self._folder}/request.json"
        try:
            data = files.read_start(path, whole=True)
        except OSError as error:
            return Request(problem=files.describe(error, path))
        request = parse(data)
        if type(request) is not dict:
            shown = Entry(Role.NOTE, "Its bytes", data.decode(errors="replace"), alarming=True)
            return Request(news=(shown,), problem="request.json is unparseable")
        news = messages.unanswered_in(request, self._layout.name_of)
        before = self._step_at(-1)
        if before and not before.tail.whole:
            # A call that was never answered leaves its input to be sent again.
            sent = messages.unanswered_in(_request_of(before), self._layout.name_of)
            news = news[len(sent) :] if news[: len(sent)] == sent else news
        return Request(tuple(self._settings(request)), tuple(news))

    def _settings(self, request: Json) -> Iterator[tuple[str, str]]:
        for name in _SETTINGS:
            if (value := request.get(name)) not in (None, []):
                yield name, text(value) or dump(value)
        if provider := text(read_object(f"{self._folder}/meta.json").get("provider")):
            yield "provider", provider
        if tools := objects(request.get("tools")):
            yield "tools", ", ".join(text(tool.get("name")) for tool in tools)
        yield "messages", str(len(items(request.get("messages"))))

    def _files(self, tools: tuple[Tool, ...]) -> Iterator[str]:
        yield self._response
        if self._layout.lone_response and os.path.basename(self._response) != "response.json":
            return
        for name in sorted(files.names_in(self._folder)):
            if name != "tools" and f"{self._folder}/{name}" != self._response:
                yield f"{self._folder}/{name}"
        order = {tool.id: at for at, tool in enumerate(tools)}
        for call in sorted(files.names_in(f"{self._folder}/tools"), key=lambda name: (order.get(name, -1), name)):
            folder = f"{self._folder}/tools/{call}"
            yield from (f"{folder}/{name}" for name in sorted(files.names_in(folder)))
        log = f"{self._layout.steps}/driver.log"
        if not self._layout.lone_response and os.path.lexists(log):
            yield log

    def _result(self, tool: Tool) -> Result:
        if tool not in self._results:
            folder = f"{self._folder}/tools/{tool.id}"
            ran = tool.id in files.names_in(f"{self._folder}/tools")
            result = _recorded_result(folder) if ran else self._reported_result(tool)
            if result is None:
                return Result()
            self._results[tool] = result
        return self._results[tool]

    def _reported_result(self, tool: Tool) -> Result | None:
        """A call with no folder has only the result that the model was given."""
        after = self._step_at(1)
        told = chain(
            messages.unanswered_in(_request_of(after), str) if after else (),
            messages.last_results(f"{self._layout.worktree}/messages") if self._layout.worktree else (),
        )
        for entry in told:
            if entry.role is Role.TOOL_RESULT and entry.tool_id == tool.id:
                state = None
                if tool.state is ToolState.NOT_RUN and " did not return: " not in entry.text[:200]:
                    state = ToolState.DECLINED if entry.alarming else ToolState.OK
                return Result(output=entry.text, state=state)
        return Result() if after else None


def _request_of(step: Step) -> Json:
    return read_object(f"{os.path.dirname(step.path)}/request.json")


def _recorded_result(folder: str) -> Result:
    call = read_object(f"{folder}/input.json")
    given = dump(call["input"]) if "input" in call else ""
    path = f"{folder}/output.json"
    try:
        data = files.read_start(path, whole=True)
    except FileNotFoundError:
        return Result(given)
    except OSError as error:
        return Result(given, problem=files.describe(error, path))
    output = parse(data)
    if type(output) is not dict:
        return Result(given, data.decode(errors="replace"), problem="output.json is unparseable")
    return Result(given, text(output.get("stdout")), text(obj(output).get("stderr")))
