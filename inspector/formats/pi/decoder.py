"""Decodes pi's sessions and its captures, which wrap the same messages. Each assistant message is one attempt."""

from collections.abc import Iterator
from typing import Any

from inspector.formats.pi.diffs import diff_in
from inspector.plugin import (
    NO_TOKENS,
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    Checkpoint,
    Compaction,
    Content,
    Edit,
    Event,
    Interrupted,
    Kind,
    NoOutput,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    Rewound,
    SideCall,
    Titled,
    Tokens,
    ToolAsked,
    ToolEnded,
    ToolState,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
    with_cache_added,
)
from inspector.plugin.advanced import is_retryable, untagged
from inspector.plugin.fields import (
    Json,
    amount,
    count,
    flatten,
    items,
    moment,
    obj,
    objects,
    own_words,
    seconds,
    text,
    word,
)

MOST_ATTEMPTS = 4
_IGNORED = (
    *("model_change", "thinking_level_change", "label", "custom", "queue_update", "thinking_level_changed"),
    *("turn_start", "turn_end", "tool_execution_start", "tool_execution_update"),
    *("compaction_start", "auto_compaction_start", "session_info_changed", "entry_appended", "context_edit"),
)
_STREAMED = {"text": Kind.TEXT, "thinking": Kind.THINKING, "toolcall": Kind.TOOL}
_REFUSED = "The model refused to complete the request"


class PiDecoder:
    def __init__(self) -> None:
        self._streamed = self._tool_aborted = self._answered = False
        self._failures = 0
        """Of the current call."""
        self._retry_is_unannounced = False
        self._ending_tools: set[str] = set()
        self._tip: str | None = None

    def decode(self, record: Json) -> Iterator[Event]:
        message = obj(record.get("message"))
        kind = record.get("type", record.get("event"))
        # A message's own time is when it began, which for the model's is not when it was recorded.
        own_time = None if message.get("role") == "assistant" else seconds(message.get("timestamp"), 1000)
        yield At(moment(record.get("timestamp")) or own_time)
        is_in_the_tree = "parentId" in record and word(record.get("id"))
        if is_in_the_tree and self._tip and word(record["parentId"]) != self._tip:
            self._failures, self._retry_is_unannounced = 0, False
            yield Rewound(word(record["parentId"]))
        yield from self._entry(kind, record, message)
        if is_in_the_tree:
            self._tip = record["id"]
            yield Checkpoint(record["id"])

    def _entry(self, kind: object, record: Json, message: Json) -> Iterator[Event]:
        match kind:
            case "session":
                yield About(text(record.get("id")), text(record.get("cwd")))
            case "message" | "message_end":
                yield from self._message(message, captured=kind == "message_end")
            case "message_start":
                # Its `stopReason` already has a value, which means nothing.
                if message.get("role") == "assistant":
                    yield from self._attempt(message)
                    yield Usage(_tokens(message.get("usage"), is_final=False))
            case "message_update":
                yield from self._update(obj(record.get("assistantMessageEvent")))
            case "tool_execution_end":
                if obj(record.get("result")).get("terminate") is True:
                    self._ending_tools.add(text(record.get("toolCallId")))
            case "session_info" | "title":
                yield Titled(text(record.get("name") or record.get("title")))
            case "usage":
                yield from _side_call(text(record.get("kind")), record)
            case "custom_message":
                yield Note("From an extension", flatten(record.get("content")))
            case "compaction" | "branch_summary" | "compaction_end" | "auto_compaction_end":
                yield from _summary(obj(record.get("result")) or record)
            case _:
                yield from self._run_event(kind, record)

    def _run_event(self, kind: object, record: Json) -> Iterator[Event]:
        match kind:
            case "agent_start":
                if not self._failures:
                    yield TurnStarted()
            case "agent_end":
                if not self._answered:
                    yield NoOutput("the run ended with no message from the model")
                elif not self._failures or record.get("willRetry") is False:
                    yield TurnEnded()
            case "agent_settled":
                yield TurnEnded()
            case "auto_retry_start":
                self._retry_is_unannounced = False
                yield RetryAnnounced(seconds(record.get("delayMs"), 1000))
            case "auto_retry_end":
                if record.get("success") is False:
                    yield TurnEnded()
            case "empty_output":
                yield NoOutput(text(record.get("reason")) or "pi reported empty output")
            case _ if kind not in _IGNORED:
                yield Unknown(kind)

    def _message(self, message: Json, *, captured: bool) -> Iterator[Event]:
        content = message.get("content")
        match role := message.get("role"):
            case "assistant":
                yield from self._answer(message, captured)
            case "user":
                self._failures, self._tool_aborted, self._retry_is_unannounced = 0, False, False
                yield Prompt(flatten(content), joins=captured, title=_title(content))
            case "toolResult":
                tool_id, output = text(message.get("toolCallId")), flatten(content)
                failed = message.get("isError") is True
                self._tool_aborted = failed and output.rstrip().endswith("aborted")
                diff = diff_in(obj(message.get("details")))
                edits = (Edit("", diff=diff),) if diff else ()
                yield ToolEnded(tool_id, output, ToolState.FAILED if failed else ToolState.OK, edits=edits)
                yield from _side_call("tool", {"model": obj(message.get("details")).get("model"), **message})
                if message.get("terminate") is True or tool_id in self._ending_tools:
                    yield TurnEnded()
            case "bashExecution":
                yield Note(
                    "Command run by the user", f"$ {text(message.get('command'))}\n{text(message.get('output'))}"
                )
            case "custom" | "hookMessage":
                yield Note("From an extension", flatten(content))
            case "compactionSummary" | "branchSummary":
                yield Compaction(text(message.get("summary")))
            case _ if role != "system":
                yield Unknown(f"message/{text(role)}")

    def _attempt(self, message: Json) -> Iterator[Event]:
        """A message that follows a failed one is its retry, whether or not that was announced."""
        if self._retry_is_unannounced:
            self._retry_is_unannounced = False
            yield RetryAnnounced()
        started_at = seconds(message.get("timestamp"), 1000)
        identity = f"{started_at} {text(message.get('responseId'))}" if started_at else None
        yield Response(None, word(message.get("model")), identity, started_at=started_at)

    def _update(self, event: Json) -> Iterator[Event]:
        name, _, phase = text(event.get("type")).partition("_")
        if kind := _STREAMED.get(name):
            index = count(event.get("contentIndex")) or 0
            # Older versions name a tool only in a snapshot of the whole message.
            block = obj(next(iter(items(obj(event.get("partial")).get("content"))[index:]), None))
            tool, tool_id = text(event.get("toolName") or block.get("name")), text(event.get("id") or block.get("id"))
            piece = text(event.get("delta")) if phase == "delta" else ""
            self._streamed = True
            yield Content(kind, piece, tool, tool_id, index, closes=phase == "end")

    def _answer(self, message: Json, captured: bool) -> Iterator[Event]:
        reason, blocks = word(message.get("stopReason")), objects(message.get("content"))
        streamed, self._streamed, self._answered = self._streamed, False, True
        if reason == "aborted" and self._tool_aborted and not blocks:  # No request was sent.
            yield Interrupted(in_tool=True)
            return
        yield from self._attempt(message)
        for block in blocks:
            if (kind := block.get("type")) == "toolCall":
                yield ToolAsked(text(block.get("id")), text(block.get("name")), block.get("arguments", {}), streamed)
            elif kind in ("text", "thinking") and not streamed:
                yield Content(_STREAMED[kind], text(block.get(kind)))
        yield Usage(_tokens(message.get("usage"), is_final=reason not in ("error", "aborted")), usd=_usd(message))
        said = text(message.get("errorMessage"))
        if reason == "error" and (said.startswith(_REFUSED) or message.get("rawStopReason") == "refusal"):
            reason = "refusal"
        self._failures = self._failures + 1 if reason == "error" else 0
        if reason == "aborted":
            yield Interrupted()
        elif reason == "error":
            self._retry_is_unannounced = True
            yield AttemptFailed(said)
            if not captured and (self._failures >= MOST_ATTEMPTS or not is_retryable(said)):
                yield TurnEnded()
        else:
            yield AttemptEnded(reason)
            if not captured and not any(block.get("type") == "toolCall" for block in blocks):
                yield TurnEnded()


def _title(content: Any) -> str:
    """A skill's text and an attached file's come before the user's words."""
    said = own_words(content)
    for tag in ("skill", "file"):
        if said.startswith(f"<{tag} "):
            return said.rpartition(f"</{tag}>")[2].strip() or said.partition('"')[2].partition('"')[0]
    return said or untagged(flatten(content))


def _summary(entry: Json) -> Iterator[Event]:
    yield Compaction(text(entry.get("summary")))
    yield from _side_call("compaction", entry)


def _side_call(purpose: str, holder: Json) -> Iterator[Event]:
    tokens = _tokens(holder.get("usage"), is_final=True)
    if any(tokens) or _usd(holder):
        yield SideCall(purpose, word(holder.get("model")), tokens, _usd(holder))


def _usd(holder: Json) -> float | None:
    return amount(obj(obj(holder.get("usage")).get("cost")).get("total"))


def _tokens(usage: Any, *, is_final: bool) -> Tokens:
    given, output, read, written = (
        count(obj(usage).get(key)) for key in ("input", "output", "cacheRead", "cacheWrite")
    )
    if not (given or read or written or (is_final and output)):  # Zeros stand in where no counts came.
        return NO_TOKENS
    if not is_final and output in (0, 1):
        output = None
    return with_cache_added(given, output, read, written)
