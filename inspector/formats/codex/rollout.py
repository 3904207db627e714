"""Decodes a Codex rollout of any version."""

import re
from collections.abc import Iterator
from typing import Any

from inspector.formats.codex.calls import CountedCalls, EarlyCalls
from inspector.formats.codex.header import InheritedHistory, Version, housekeeping_in, parent_in
from inspector.formats.codex.results import Tools
from inspector.formats.codex.rollbacks import LiveTurns, base_of, before_record
from inspector.formats.codex.wording import error_event, is_a_search, limits_in, tokens_in
from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    BudgetExhausted,
    CallExpected,
    ChildReturned,
    Compaction,
    Content,
    ContextWindow,
    Event,
    Housekeeping,
    Interrupted,
    Kind,
    Note,
    Repeated,
    Response,
    Role,
    Titled,
    TitleRank,
    TurnEnded,
    Unknown,
)
from inspector.plugin.advanced import inside_tag, untagged
from inspector.plugin.fields import Json, count, flatten, items, moment, obj, own_words, text, word

_IGNORED = ("world_state", "session_state", "ghost_snapshot")
_INJECTED = ("# AGENTS.md", "<INSTRUCTIONS>", "<skill>")
"""Besides these, whatever is wholly in Codex's own tags."""
_EDITOR_WRAPPERS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST_HEADING = "## My request for Codex:"
_THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TOOL_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
_TOOL_RESULTS = (*(f"{kind}_output" for kind in _TOOL_CALLS), "tool_search_output")
_BARE_ITEMS = ("message", "reasoning", *_TOOL_CALLS, *_TOOL_RESULTS)
_RECORDS_TURNS, _RECORDS_ERRORS = (0, 104), (0, 150)


class RolloutDecoder:
    def __init__(self, version: Version) -> None:
        self._calls = CountedCalls() if version >= _RECORDS_TURNS else EarlyCalls()
        self._records_errors = version >= _RECORDS_ERRORS
        self._has_usage_records = self._aborted_tool = False
        self._between_turns = False
        self._announces_prompts = False
        """A typed prompt is followed by an event of its own, so that a message without one was injected."""
        self._inherited: InheritedHistory | None = None
        self._turn_id = ""
        self._totals: object = None
        """As last counted. None means not known, and {} that nothing has been counted yet."""
        self._error: Json = {}
        self._tools, self._turns = Tools(), LiveTurns()

    def decode(self, record: Json) -> Iterator[Event]:
        kind, payload, at = record.get("type"), obj(record.get("payload")), moment(record.get("timestamp"))
        if self._inherited and self._inherited.holds(record, at):
            self._totals = obj(payload.get("info")).get("total_token_usage", self._totals)
            yield Repeated()
            return
        yield At(at)
        if self._between_turns or payload.get("type") == "task_started":
            yield from before_record(record.get("ordinal"))
        if kind == "response_item":
            yield from self._item(payload)
        elif kind == "event_msg":
            yield from self._event(payload, at)
        elif kind == "token_usage_record":
            self._record_turns()
            self._has_usage_records = self._records_errors = True
            self._calls.model = word(payload.get("model")) or self._calls.model
            totals = payload.get("thread_token_usage")
            identity = self._identity(totals) if totals else f"{text(payload.get('response_id'))} {at}"
            yield from self._calls.count(tokens_in(payload.get("usage")), identity)
        elif kind == "turn_context":
            self._calls.model = word(payload.get("model")) or self._calls.model
            self._calls.settle_tier(payload)
            yield About(project=text(payload.get("cwd")))
            if "ordinal" not in record and not self._has_usage_records:
                yield from self._calls.context()
        elif kind == "compacted":
            yield Compaction(text(payload.get("message")))
        elif kind in _BARE_ITEMS:
            yield from self._item(record)
        elif kind == "session_meta" or (kind is None and "id" in record):
            yield from self._header(payload or record, at)
        elif kind not in _IGNORED and "record_type" not in record:
            yield Unknown(kind)

    def _header(self, header: Json, at: float | None) -> Iterator[Event]:
        if self._inherited is None:
            self._inherited = InheritedHistory(header, at)
            self._between_turns = type(self._calls) is CountedCalls
            branch, version = text(obj(header.get("git")).get("branch")), text(header.get("cli_version"))
            yield base_of(header)
            yield About(text(header.get("id")), text(header.get("cwd")), parent_in(header), branch, version)
            if task := housekeeping_in(header):
                yield from (Housekeeping(), Titled(task))
            yield from (Titled(text(header.get("agent_nickname")), TitleRank.GENERATED), TurnEnded())

    def _record_turns(self) -> None:
        if type(self._calls) is EarlyCalls:
            early, self._calls = self._calls, CountedCalls()
            self._calls.model, self._calls.tier = early.model, early.tier

    def _item(self, item: Json) -> Iterator[Event]:
        kind, call_id = text(item.get("type")), text(item.get("call_id"))
        if kind == "message" and item.get("role") == "assistant":
            yield from self._calls.item(Content(Kind.TEXT, flatten(item.get("content"))))
        elif kind == "message":
            yield from self._user(item) if item.get("role") == "user" else ()
        elif kind == "reasoning":
            thought = flatten(item.get("summary")) or flatten(item.get("content"))
            yield from self._calls.item(Content(Kind.THINKING, thought))
        elif kind in _TOOL_CALLS:
            yield from self._calls.item(self._tools.ask(item))
        elif kind in _TOOL_RESULTS:
            yield from self._result(call_id, item.get("output"))
        elif kind.endswith("_call"):
            self._calls.searches += kind == "web_search_call" and is_a_search(item)
            yield from self._calls.item(Content(Kind.OTHER, name=kind))
        elif kind in ("compaction", "compaction_summary"):
            yield Compaction()
        elif kind not in _IGNORED:
            yield Unknown(f"response_item/{kind}")

    def _user(self, item: Json) -> Iterator[Event]:
        said, words = flatten(item.get("content")), own_words(item.get("content"))
        kinds = items(obj(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
        is_marked_as_typed = any(text(kind).startswith("user.") for kind in kinds)
        if said.startswith("<subagent_notification>"):
            yield from map(ChildReturned, _THREAD_ID.findall(said[:200]))
            yield Note("News from a subagent", said, Role.CHILD_RESULT)
        elif said.startswith("<user_shell_command>"):
            yield Note("Command run by the user", untagged(said))
        elif said.startswith("<environment_context>") and not words:
            yield About(project=inside_tag("cwd", said))
        elif is_marked_as_typed or (words and not words.startswith(_INJECTED) and not self._between_turns):
            yield from self._turns.message()
            if type(self._calls) is EarlyCalls:
                yield from self._calls.begin_turn()
            yield Note("user", said, Role.PROMPT)
            yield Titled(_title(words or untagged(said)), TitleRank.PROMPT if is_marked_as_typed else TitleRank.GUESS)
            if is_marked_as_typed or not self._announces_prompts:
                yield from self._expect_call()

    def _expect_call(self) -> Iterator[Event]:
        self._calls.expects_answer = True
        if not self._calls.is_open:
            yield CallExpected()

    def _result(self, call_id: str, output: Any) -> Iterator[Event]:
        name, ended = self._tools.end(call_id, output)
        self._aborted_tool = "aborted by user" in ended.output[-60:]
        if self._aborted_tool and self._calls.is_open and self._calls.has_items:
            self._calls.is_open = self._calls.has_items = False
            yield AttemptEnded()
        self._calls.result()
        yield ended
        if name.startswith("wait"):
            yield from map(ChildReturned, _THREAD_ID.findall(ended.output))

    def _event(self, event: Json, at: float | None) -> Iterator[Event]:
        match event.get("type"):
            case "task_started" | "turn_started":
                self._record_turns()
                self._between_turns = self._aborted_tool = False
                self._turn_id, self._error = text(event.get("turn_id")), {}
                yield from (*self._turns.start(), *self._calls.begin_turn())
            case "user_message":
                self._announces_prompts = True
                yield Titled(_title(own_words(event.get("message"))), TitleRank.PROMPT)
                yield from self._expect_call()
            case "item_completed":
                item = obj(event.get("item"))
                if item.get("type") == "CommandExecution":
                    self._tools.exited(item.get("id"), item)
                elif item.get("type") == "FileChange":
                    self._tools.patched(item.get("id"), item)
                elif item.get("type") == "UserMessage":
                    yield from self._expect_call()
            case "exec_command_end":
                self._tools.exited(event.get("call_id"), event)
            case "patch_apply_end":
                self._tools.patched(event.get("call_id"), event)
            case "thread_settings_applied":
                self._calls.settle_tier({"service_tier": None, **obj(event.get("thread_settings"))})
            case "thread_rolled_back":
                yield from self._turns.roll_back(count(event.get("num_turns")))
            case "token_count":
                yield ContextWindow(count(obj(event.get("info")).get("model_context_window")))
                yield from limits_in(obj(event.get("rate_limits")), at)
                yield from self._count(obj(event.get("info")))
            case "thread_name_updated":
                yield Titled(text(event.get("thread_name")), TitleRank.GENERATED)
            case "error" if type(self._calls) is EarlyCalls:
                yield from (error_event(event), TurnEnded())
            case "error":
                self._error = event
            case "task_complete" | "turn_complete":
                yield from self._complete(event)
            case "turn_aborted":
                self._calls.is_open = self._calls.has_items = self._calls.expects_answer = False
                self._between_turns = type(self._calls) is CountedCalls
                yield Interrupted(in_tool=self._aborted_tool)

    def _count(self, info: Json) -> Iterator[Event]:
        """Without usage records, a change in the totals is a call's count. Other counts repeat the totals."""
        totals, before, calls = info.get("total_token_usage"), self._totals, self._calls
        self._totals = totals or before or {}
        tokens = tokens_in(info.get("last_token_usage"))
        if not totals or totals == before or self._has_usage_records or not any(tokens):
            return
        is_inherited = not before and tokens_in(totals) != tokens
        if calls.has_items or (before is not None and not is_inherited and (calls.is_open or calls.expects_answer)):
            yield from calls.count(tokens, self._identity(totals))

    def _identity(self, totals: object) -> str:
        """A fork's copy of a call is dated anew, but keeps its turn's id and the running totals."""
        thread = self._inherited.author if self._inherited else ""
        return f"{self._turn_id if len(self._turn_id) > 8 else thread} {tokens_in(totals)[:3]}"

    def _complete(self, event: Json) -> Iterator[Event]:
        answered = bool(word(event.get("last_agent_message")))
        if error := obj(event.get("error")) or ({} if answered else self._error):
            ending = error_event(error)
            if type(ending) is AttemptFailed:
                yield Response(model=self._calls.model)
            elif type(ending) is BudgetExhausted and self._calls.has_items:
                yield AttemptEnded()
            yield ending
        else:
            yield from self._calls.end_turn(answered=answered, records_errors=self._records_errors)
        self._calls.is_open = self._calls.has_items = self._calls.expects_answer = False
        self._between_turns = True
        yield TurnEnded()


def _title(words: str) -> str:
    """An editor wraps the user's words in headings that list its open files."""
    if not words.startswith(_EDITOR_WRAPPERS):
        return words
    _, heading, request = words.rpartition(_REQUEST_HEADING)
    if heading:
        return request
    paragraphs = (each.strip() for each in reversed(words.split("\n\n")))
    return next((each for each in paragraphs if each and not each.startswith(("#", "- "))), "")
