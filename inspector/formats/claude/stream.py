"""Decodes what `claude -p` prints: `stream-json` with or without partial messages, or only its result."""

import re
from collections.abc import Iterator
from typing import Any

from inspector.formats.claude.messages import CAUSES, KINDS, SYNTHETIC, AgentMessages, identity_of
from inspector.formats.claude.records import Message, Record
from inspector.formats.claude.run_totals import ModelTotals, Spent, whole_run
from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    BudgetExhausted,
    CallExpected,
    Compaction,
    Content,
    ContextWindow,
    Event,
    InChild,
    Interrupted,
    Kind,
    LimitReading,
    NoOutput,
    ReportedCost,
    Response,
    RetryAnnounced,
    Returned,
    RunTotals,
    RunUsage,
    Titled,
    ToolDenied,
    ToolHeld,
    TurnEnded,
    TurnStarted,
    Unknown,
)
from inspector.plugin.advanced import convert, untagged
from inspector.plugin.fields import Json, amount, count, flatten, items, moment, obj, objects, seconds, text, word

_IGNORED = (
    *("tool_progress", "tool_use_summary", "auth_status", "prompt_suggestion", "keep_alive"),
    *("control_request", "control_response", "control_cancel_request"),
)
_DELTA_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_BUDGETS = ("error_max_turns", "error_max_budget_usd")
_EXPLAINING = ("max_tokens", "max_output_tokens", "model_context_window_exceeded", "refusal")
"""Stop words for which the result says `is_error`, though the call completed."""


class _Agent(AgentMessages):
    """Another block may follow a text block, so only a later record shows that a call ended with it."""

    ends_in_text = has_returned = is_identified = False

    def confirm(self) -> Iterator[Event]:
        if self.ends_in_text:
            self.ends_in_text = False
            yield AttemptEnded()


class StreamDecoder:
    def __init__(self) -> None:
        self._main = _Agent()
        self._children: dict[str, _Agent] = {}
        """By the id of the tool call that started each."""
        self._totals = ModelTotals()
        self._time: float | None = None
        self._streaming: Response | None = None
        self._kinds: dict[int, Kind] = {}
        self._shows_retries = self._has_call = False
        self._command_said = self._model = ""

    def decode(self, record: Json) -> Iterator[Event]:
        self._time = moment(record.get("timestamp") or record.get("written_at")) or self._time
        yield At(self._time)
        agent = self._main
        if not agent.is_identified and word(record.get("session_id")):
            agent.is_identified = True
            yield About(record["session_id"])
        if asked_by := word(record.get("parent_tool_use_id")):
            agent = self._children.setdefault(asked_by, _Agent())
            yield from (InChild(asked_by), About(text(record.get("agent_id"))))
        match kind := record.get("type"):
            case "stream_event":
                yield from self._stream_event(agent, obj(record.get("event")))
            case "assistant":
                yield from self._assistant(agent, _typed(record))
            case "user":
                yield from self._user(agent, record)
            case "system":
                yield from self._system(agent, record)
            case "result":
                yield from agent.confirm()
                spent = self._totals.news_in(record)
                yield from self._result(agent, record, spent)
                if spent and self._has_call:
                    yield RunTotals(tuple(RunUsage(each.model, each.tokens) for each in spent))
                yield from (
                    ToolDenied(text(each.get("tool_use_id"))) for each in objects(record.get("permission_denials"))
                )
                yield ReportedCost(amount(record.get("total_cost_usd")))
                yield ContextWindow(count(obj(obj(record.get("modelUsage")).get(self._model)).get("contextWindow")))
            case "rate_limit_event":
                yield from _limits(obj(record.get("rate_limit_info")))
            case _ if kind not in _IGNORED:
                yield Unknown(kind)

    def _stream_event(self, agent: _Agent, event: Json) -> Iterator[Event]:
        kind, index = event.get("type"), count(event.get("index")) or 0
        if kind == "message_start":
            message = convert(event.get("message"), Message)
            yield from agent.confirm()
            agent.begin(agent.key_of(message))
            self._streaming = Response(agent.key, message.model or None, exact=self._shows_retries)
            self._kinds, self._has_call = {}, True
            yield self._streaming
            yield from agent.usage(message, is_final=False)
        elif self._streaming is None:
            return
        elif kind == "content_block_start":
            block = obj(event.get("content_block"))
            self._kinds[index] = KINDS.get(text(block.get("type")), Kind.OTHER)
            yield self._streaming
            yield Content(self._kinds[index], "", text(block.get("name")), text(block.get("id")), index, closes=False)
        elif kind == "content_block_delta" and index in self._kinds:
            delta = obj(event.get("delta"))
            if field := _DELTA_FIELDS.get(text(delta.get("type"))):
                yield from (self._streaming, Content(self._kinds[index], text(delta.get(field)), "", "", index, False))
        elif kind == "content_block_stop" and index in self._kinds:
            yield from (self._streaming, Content(self._kinds[index], block=index))
        # `message_stop` proves nothing: the CLI makes one up for a broken stream.
        elif kind == "message_delta" and (reason := word(obj(event.get("delta")).get("stop_reason"))):
            agent.stop_word = reason
            yield self._streaming
            yield from agent.usage(convert(event, Message), is_final=True)
            yield AttemptEnded(reason)

    def _assistant(self, agent: _Agent, record: Record) -> Iterator[Event]:
        message, self._has_call = record.message or Message(), True
        if message.model == SYNTHETIC:
            agent.ends_in_text = False
            yield from agent.synthetic(record.whole())
            return
        key, reason = agent.key_of(message), message.stop_reason or None
        streamed = self._streaming is not None and key is not None and key == self._streaming.key
        if key != agent.key:
            yield from agent.confirm()
        if agent is self._main and not streamed:
            self._streaming = None
        agent.begin(key)
        is_exact = self._shows_retries and agent is self._main
        events: list[Event] = [Response(key, message.model or None, identity_of(record, message), is_exact)]
        agent.add_blocks(message, events, streamed)
        yield from events
        if streamed:
            return
        yield from agent.usage(message, is_final=reason is not None)
        agent.stop_word = reason or agent.stop_word
        agent.ends_in_text = not reason and agent.last_block is Kind.TEXT and not record.whole().get("aborted")
        if reason or agent.last_block is Kind.TOOL:
            yield AttemptEnded(reason)

    def _user(self, agent: _Agent, record: Json) -> Iterator[Event]:
        content = obj(record.get("message")).get("content")
        yield from agent.confirm()
        yield from agent.results(_typed(record)) or agent.user_text(record, joins=True)
        if type(content) is str and content.startswith("<local-command-"):
            self._command_said = untagged(content)
        # Old versions send no notification, so a child ends with the result of the call that started it.
        if obj(record.get("tool_use_result")).get("status") != "async_launched":
            for block in objects(content):
                status = "failed" if block.get("is_error") else "completed"
                yield from self._end_child(text(block.get("tool_use_id")), status, block.get("content"))

    def _system(self, agent: _Agent, record: Json) -> Iterator[Event]:
        # Only the versions that date their system records report retries.
        self._shows_retries = self._shows_retries or "written_at" in record
        match record.get("subtype"):
            case "init":
                agent.awaits_answer, self._model = True, text(record.get("model"))
                yield About(project=text(record.get("cwd")), version=text(record.get("claude_code_version")))
                yield CallExpected()
            case "status" if record.get("status") == "requesting":
                yield from agent.confirm()
                agent.begin(None)
                yield Response(exact=True)
            case "api_retry":
                kind = text(record.get("error"))
                said = "no reason given" if kind == "unknown" else _in_words(kind)
                self._streaming, self._shows_retries, self._has_call, agent.ends_in_text = None, True, True, False
                yield Response(exact=True)
                yield AttemptFailed(said, count(record.get("error_status")), CAUSES.get(kind))
                yield RetryAnnounced(seconds(record.get("retry_delay_ms"), 1000))
            case "permission_denied":
                yield ToolDenied(text(record.get("tool_use_id")))
            case "compact_boundary":
                yield Compaction()
            case "task_started" if record.get("task_type") == "local_agent" and word(record.get("tool_use_id")):
                self._children.setdefault(record["tool_use_id"], _Agent())
                yield from (InChild(record["tool_use_id"]), About(text(record.get("task_id"))))
                yield from (Titled(text(record.get("description"))), CallExpected())
            case "task_notification":
                yield from self._end_child(text(record.get("tool_use_id")), record.get("status"), record.get("summary"))

    def _end_child(self, key: str, status: object, summary: Any) -> Iterator[Event]:
        child = self._children.get(key)
        if child is None or child.has_returned:
            return
        child.has_returned = True
        yield InChild(key)
        yield from child.confirm()
        # A capture leaves out a subagent's last call, and gives only what came of it.
        if status == "stopped":
            # After its parent's last answer, a child is stopped by the process's exit, and not by anyone's wish.
            main = self._main
            is_left_behind = main.last_block is Kind.TEXT and not (main.awaits_answer or main.has_tools)
            yield TurnStarted() if is_left_behind and child.awaits_answer else Interrupted()
        elif child.awaits_answer and status == "completed":
            yield from (Content(Kind.TEXT, flatten(summary)), AttemptEnded())
        elif child.awaits_answer:
            yield AttemptFailed(flatten(summary))
        yield from (Returned(), TurnEnded(), InChild(""))

    def _result(self, agent: _Agent, record: Json, spent: list[Spent]) -> Iterator[Event]:
        subtype, why, said = record.get("subtype"), text(record.get("terminal_reason")), text(record.get("result"))
        succeeded = record.get("is_error") is not True and subtype in ("success", None)
        if not self._has_call and record.get("num_turns") == 0 and succeeded:
            yield NoOutput(self._command_said or said or "it reported success, but never called the model")
            return
        if not self._has_call and not why.startswith("aborted"):
            yield from whole_run(record, spent, said if succeeded else "", ended=succeeded or subtype in _BUDGETS)
        if subtype in _BUDGETS:
            yield BudgetExhausted()
        elif why.startswith("aborted"):
            yield Interrupted(in_tool=why == "aborted_tools")
        elif "tool_deferred" in (why, record.get("stop_reason")):
            tool = obj(record.get("deferred_tool_use"))
            yield ToolHeld(text(tool.get("id")), text(tool.get("name")))
        elif succeeded:
            yield TurnEnded()
            if agent.last_block and not (agent.stop_word or agent.failed):
                yield AttemptEnded(word(record.get("stop_reason")))
        else:
            is_explained = not agent.awaits_answer and (agent.failed or agent.stop_word in _EXPLAINING)
            if not (is_explained or agent.interrupted):
                said = said or "; ".join(map(text, items(record.get("errors")))) or text(subtype)
                yield AttemptFailed(said, count(record.get("api_error_status")))
            yield TurnEnded()


def _typed(record: Json) -> Record:
    """A capture spells one field of a session's record differently."""
    record = {"toolUseResult": record.get("tool_use_result"), **record}
    typed = convert(record, Record)
    typed.source, typed.wants_text = record, True
    return typed


def _in_words(code: str) -> str:
    """Only a plain code is reworded. In other text, a changed `_` could hide a secret from the redactor."""
    return code.replace("_", " ") if re.fullmatch("[a-z_]+", code) else code


def _limits(info: Json) -> Iterator[LimitReading]:
    named = {text(info.get("rateLimitType")): {"utilization": 1} | info if info.get("status") == "rejected" else info}
    for name, window in (named | obj(info.get("unifiedWindows"))).items():
        if name:
            shown = _in_words(name).replace("five ", "5-").replace("seven ", "7-")
            yield LimitReading(shown, amount(obj(window).get("utilization")), seconds(obj(window).get("resetsAt")))
