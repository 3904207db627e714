"""Decodes a task's `ui_messages.json`.

A call's row comes first and gains its counts later. Its text and tools follow, and their results are in the next call's
request. So a call is ended only when something else begins.
"""

import re
from collections.abc import Iterator

from inspector.formats.cline.task_tools import asked_in, result_of
from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    AttemptStarted,
    CallExpected,
    Content,
    Doubt,
    Event,
    Interrupted,
    Kind,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    RunnerError,
    SideCall,
    Tokens,
    ToolAsked,
    ToolHeld,
    TurnEnded,
    TurnStarted,
    Usage,
    with_cache_added,
)
from inspector.plugin.fields import Json, amount, count, obj, parse, seconds, text, word

_WORKING_FOLDER = re.compile(r"# Current (?:Working|Workspace) Directory \((/.*?)\) Files")
_ANSWERS = ("completion_result", "plan_mode_respond")


class TaskDecoder:
    def __init__(self, task: str) -> None:
        self._task = task
        self._call: Json | None = None
        """What the row of the call under way says."""
        self._is_cached_part_counted = self._has_answered = self._has_failed = self._is_command_over = False
        self._tools: list[ToolAsked] = []
        self._output = self._last_kind = ""
        self._at: float | None = None
        self._last_row: Json = {}

    def decode(self, row: Json) -> Iterator[Event]:
        kind, said, at = text(row.get("say") or row.get("ask")), text(row.get("text")), seconds(row.get("ts"), 1000)
        if kind in ("resume_task", "resume_completed_task"):  # The CLI adds one as it exits.
            return
        fields = _fields_of(said)
        if kind == "api_req_started" or (kind == "user_feedback" and self._has_answered):
            yield from self._end_call(text(fields.get("request")), at)
        yield from (At(at), About(self._task))
        if kind == "api_req_started":
            yield from self._begin_call(fields, obj(row.get("modelInfo")))
        elif kind in ("task", "user_feedback") or (kind == "text" and not self._last_kind):
            yield Prompt(said, joins=True) if self._call is None else Note("user", said)
        elif kind in ("error_retry", "api_req_failed", "api_req_retried"):
            yield from self._trouble(kind, said, fields)
        elif kind in ("subagent_usage", "deleted_api_reqs"):
            yield SideCall(kind, None, self._tokens_in(fields), amount(fields.get("cost")))
        elif kind == "command_output":
            self._output += said
        elif self._call is not None and not self._has_failed:
            yield from self._content(kind, said, fields, row)
        self._last_kind = kind
        self._last_row = self._last_row if kind in ("task_progress", "checkpoint_created") else row

    def close(self, rest: Json) -> Iterator[Event]:
        call, row, waiting = self._call or {}, self._last_row, self._tools[-1:]
        is_whole = "cost" in call and not call.get("cancelReason") and not self._has_failed
        yield from self._end_call(None, None)
        if call.get("cancelReason") == "user_cancelled":
            yield Interrupted()
        elif row.get("ask") == "mistake_limit_reached":
            yield RunnerError(text(row.get("text")) or "it made too many mistakes in a row")
        elif is_whole and waiting and row.get("ask") == "followup":
            yield ToolHeld(waiting[0].id, waiting[0].name)
        elif (
            is_whole
            and waiting
            and row.get("ask") in ("command", "tool", "use_mcp_server")
            and not self._is_command_over
        ):
            yield from (
                ToolHeld(waiting[0].id, waiting[0].name),
                Doubt("an approval leaves no record until its tool ends"),
            )
        elif is_whole and not (waiting or self._has_answered):
            yield CallExpected()

    def _begin_call(self, call: Json, model: Json) -> Iterator[Event]:
        is_retry = self._last_kind in ("error_retry", "api_req_retried") and not self._has_failed
        self._call, self._has_answered, self._has_failed = call, False, False
        # Roo Code names the protocol, and always counts the cached part.
        self._is_cached_part_counted = model.get("providerId") == "openai" or "apiProtocol" in call
        if folder := _WORKING_FOLDER.search(text(call.get("request"))):
            yield About(project=folder[1])
        yield Response(model=word(model.get("modelId"))) if is_retry else AttemptStarted(word(model.get("modelId")))

    def _content(self, kind: str, said: str, fields: Json, row: Json) -> Iterator[Event]:
        if kind in _ANSWERS or (kind in ("text", "reasoning") and said):
            self._has_answered = self._has_answered or (kind in _ANSWERS and not row.get("partial"))
            if words := text(fields.get("response")) if kind == "plan_mode_respond" and fields else said:
                yield Content(Kind.THINKING if kind == "reasoning" else Kind.TEXT, words)
        elif asked := asked_in(row, kind, said, fields):
            self._tools.append(asked)
            self._is_command_over = row.get("commandCompleted") is True
            yield asked
        else:
            return
        self._at = seconds(row.get("ts"), 1000)

    def _trouble(self, kind: str, said: str, fields: Json) -> Iterator[Event]:
        if kind == "api_req_failed":
            self._has_failed = True
            yield from (*self._usage(), _failure(said), TurnEnded())
        elif kind == "error_retry" and not fields.get("failed"):
            yield from (_failure(text(fields.get("errorMessage"))), RetryAnnounced(seconds(fields.get("delaySeconds"))))
        elif kind == "api_req_retried" and self._has_failed:
            self._has_failed = False
            yield RetryAnnounced()

    def _end_call(self, next_request: str | None, at: float | None) -> Iterator[Event]:
        call, tools, output = self._call, self._tools, self._output
        if call is not None and not self._has_failed and self._last_kind not in ("error_retry", "api_req_retried"):
            yield from (At(self._at), *self._usage())
            if call.get("cancelReason") == "streaming_failed":
                yield _failure(text(call.get("streamingFailedMessage")))
            elif (("cost" in call or "tokensOut" in call) and not call.get("cancelReason")) or self._has_answered:
                yield from (AttemptEnded(), At(at))
                has_returned = next_request is not None or self._has_answered or self._is_command_over
                yield from (result_of(each, next_request or "", output) for each in tools if has_returned)
                yield from (TurnEnded(),) if self._has_answered else ()
            elif next_request is not None:
                yield TurnStarted()
        self._call, self._tools, self._output, self._at = None, [], "", None

    def _usage(self) -> Iterator[Event]:
        call = self._call or {}
        if any(tokens := self._tokens_in(call)):
            yield Usage(tokens, usd=amount(call.get("cost")))

    def _tokens_in(self, fields: Json) -> Tokens:
        counts = [count(fields.get(name)) for name in ("tokensIn", "tokensOut", "cacheReads", "cacheWrites")]
        return Tokens(*counts) if self._is_cached_part_counted else with_cache_added(*counts)


def _fields_of(said: str) -> Json:
    return obj(parse(said.encode())) if said.startswith("{") else {}


def _failure(said: str) -> AttemptFailed:
    fields = _fields_of(said)
    return AttemptFailed(text(fields.get("message")) or said, count(fields.get("status")), text=said)
