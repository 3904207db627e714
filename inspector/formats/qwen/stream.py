"""Decodes what `qwen -p` prints: `stream-json` with or without partial messages, or the same records as one array.

Each kind of block in an answer is a record with a message id of its own, so ids do not delimit calls. A call ends with
the record that has its usage, or with its tool requests.
"""

from collections.abc import Iterator

from inspector.plugin import (
    NO_TOKENS,
    About,
    AttemptEnded,
    AttemptFailed,
    BudgetExhausted,
    CallExpected,
    Compaction,
    Content,
    Event,
    InChild,
    Interrupted,
    Kind,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    Returned,
    RunTotals,
    RunUsage,
    Titled,
    Tokens,
    ToolAsked,
    ToolDenied,
    ToolEnded,
    ToolState,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
)
from inspector.plugin.advanced import CANCELLED, less, tool_state
from inspector.plugin.fields import Json, count, flatten, obj, objects, seconds, text, word

_KINDS = {"text": Kind.TEXT, "thinking": Kind.THINKING, "tool_use": Kind.TOOL}
_IGNORED = ("control_request", "control_response", "control_cancel_request")
_API_ERROR = "[API Error: "


class _Agent:
    """Decodes the calls of the run's own agent, or of one subagent."""

    def __init__(self) -> None:
        self.awaits_answer = self.is_open = self.has_stopped = False
        self._call = self._block = 0
        self._piece: Kind | None = None
        """The kind of the block that is streaming, until its whole record has come."""

    def _response(self, message: Json) -> Response:
        return Response(str(self._call), word(message.get("model")))

    def await_call(self) -> None:
        self._call += 1
        self.awaits_answer, self.is_open, self.has_stopped, self._piece = True, False, False, None

    def stream_event(self, event: Json) -> Iterator[Event]:
        block, delta = obj(event.get("content_block")), obj(event.get("delta"))
        match event.get("type"):
            case "message_start":
                self.is_open = True
                yield self._response(obj(event.get("message")))
            case "content_block_start":
                self._block += 1
                self._piece = _KINDS.get(text(block.get("type")), Kind.OTHER)
                yield self._response({})
                yield Content(
                    self._piece, "", text(block.get("name")), text(block.get("id")), self._block, closes=False
                )
            case "content_block_delta" if self._piece:
                said = text(delta.get("text") or delta.get("thinking") or delta.get("partial_json"))
                yield from (self._response({}), Content(self._piece, said, block=self._block, closes=False))
            case "content_block_stop" if self._piece:
                yield from (self._response({}), Content(self._piece, block=self._block))

    def message(self, message: Json) -> Iterator[Event]:
        blocks, tokens = objects(message.get("content")), _tokens(obj(message.get("usage")))
        streamed, self._piece = self._piece is not None, None
        yield self._response(message)
        if not any(tokens) and blocks and text(blocks[0].get("text")).startswith(_API_ERROR):
            yield from self.fail(flatten(blocks))
            return
        for block in blocks:
            kind = text(block.get("type"))
            if kind == "tool_use":
                yield ToolAsked(text(block.get("id")), text(block.get("name")), block.get("input", {}), streamed)
            elif not streamed:
                yield Content(_KINDS.get(kind, Kind.OTHER), text(block.get(kind)))
        reason = word(message.get("stop_reason"))
        self.awaits_answer = self.has_stopped = False
        self.is_open = not (reason or any(tokens))
        if any(tokens):
            self._call += 1
            yield Usage(tokens)
        if not self.is_open:
            yield AttemptEnded(reason)

    def end_call(self) -> Iterator[Event]:
        """End a call whose provider reported no usage."""
        if self.is_open:
            self.is_open = False
            yield from (self._response({}), AttemptEnded())

    def retry(self, after: float | None) -> Iterator[Event]:
        if self.is_open or self.awaits_answer:
            self.is_open, self._piece = True, None
            yield from (self._response({}), RetryAnnounced(after))

    def fail(self, said: str) -> Iterator[Event]:
        if not self.has_stopped:
            yield from (self._response({}), AttemptFailed(said))
        self._call += 1
        self.awaits_answer, self.is_open, self.has_stopped = False, False, True


class StreamDecoder:
    def __init__(self) -> None:
        self._main = _Agent()
        self._children: dict[str, _Agent] = {}
        """The subagents that have not ended, by the id of the tool call that started each."""
        self._descriptions: dict[str, str] = {}
        """What each tool call that has not returned says that it is for."""
        self._in_background: set[str] = set()
        self._is_identified = self._has_new_child = False
        self._total = NO_TOKENS

    def decode(self, record: Json) -> Iterator[Event]:
        agent, message = self._main, obj(record.get("message"))
        if not self._is_identified and word(record.get("session_id")):
            self._is_identified = True
            yield About(record["session_id"])
        if asked_by := word(record.get("parent_tool_use_id")):
            agent, self._has_new_child = self._children.setdefault(asked_by, _Agent()), True
            yield from (InChild(asked_by), Titled(self._descriptions.get(asked_by, "")))
        match kind := record.get("type"):
            case "stream_event":
                yield from agent.stream_event(obj(record.get("event")))
            case "assistant":
                for block in objects(message.get("content")):
                    self._descriptions[text(block.get("id"))] = text(obj(block.get("input")).get("description"))
                yield from agent.message(message)
            case "user":
                yield from self._user(agent, message)
            case "system":
                yield from self._system(agent, record, obj(record.get("data")))
            case "result":
                yield from (*_result(agent, record), *self._totals(_tokens(obj(record.get("usage")))))
            case _ if kind not in _IGNORED:
                yield Unknown(kind)

    def _totals(self, total: Tokens) -> Iterator[Event]:
        """Only the total has a subagent's tokens. Without one, all that it adds is the calls before a resume."""
        news, self._total = less(total, self._total), total
        if any(news) and self._has_new_child:
            yield RunTotals((RunUsage(None, news),))
        self._has_new_child = False

    def _user(self, agent: _Agent, message: Json) -> Iterator[Event]:
        results = [block for block in objects(message.get("content")) if block.get("type") == "tool_result"]
        yield from agent.end_call()
        agent.await_call()
        if not results:
            # The user's own prompts are not printed, so text for the main agent is a notice.
            said = flatten(message.get("content"))
            yield Note("From Qwen Code", said) if agent is self._main else Prompt(said, joins=True)
        ended = [_tool_result(block) for block in results]
        yield from ended
        if any(each.output.startswith(CANCELLED) and each.state is not ToolState.OK for each in ended):
            agent.has_stopped = True
            yield Interrupted(in_tool=True)
        for each in ended:
            self._descriptions.pop(each.id, None)
            if each.id not in self._in_background:
                yield from self._end_child(each.id, _status_of(each), each.output)

    def _system(self, agent: _Agent, record: Json, data: Json) -> Iterator[Event]:
        match record.get("subtype"):
            case "init":
                if agent.is_open:
                    yield TurnStarted()
                agent.await_call()
                yield About(project=text(record.get("cwd")), version=text(record.get("qwen_code_version")))
                yield CallExpected()
            # With `preserveText`, the next request continues the same answer.
            case "retry" if not data.get("preserveText"):
                yield from agent.retry(seconds(data.get("delayMs"), 1000))
            case "compact_boundary":
                yield Compaction()
            case "task_started":
                self._in_background.add(text(data.get("tool_use_id")))
            case "task_notification":
                yield from self._end_child(text(data.get("tool_use_id")), text(data.get("status")), "")

    def _end_child(self, key: str, status: str, said: str) -> Iterator[Event]:
        """A capture leaves out a subagent's last call, and gives only what came of it."""
        child = self._children.pop(key, None)
        if child is None:
            return
        yield InChild(key)
        yield from child.end_call()
        if status == "cancelled":
            yield Interrupted()
        elif status != "completed":
            yield from child.fail(said)
        elif child.awaits_answer and said:
            yield from (Content(Kind.TEXT, said), AttemptEnded())
        yield from (Returned(), TurnEnded())


def _tool_result(block: Json) -> ToolEnded:
    output = flatten(block.get("content"))
    return ToolEnded(text(block.get("tool_use_id")), output, tool_state(output, failed=block.get("is_error") is True))


def _status_of(result: ToolEnded) -> str:
    if result.state is ToolState.OK:
        return "completed"
    return "cancelled" if result.output.startswith(CANCELLED) else "failed"


def _result(agent: _Agent, record: Json) -> Iterator[Event]:
    said = text(obj(record.get("error")).get("message"))
    if record.get("is_error") is not True:
        yield from agent.end_call()
    elif record.get("subtype") == "error_max_turns" or said.startswith(("Reached max session turns", "Run aborted: ")):
        yield BudgetExhausted()
    elif said.startswith("Operation cancelled"):
        yield Interrupted()
    else:
        yield from agent.fail(said or text(record.get("subtype")))
    yield from (ToolDenied(text(each.get("tool_use_id"))) for each in objects(record.get("permission_denials")))
    yield TurnEnded()


def _tokens(usage: Json) -> Tokens:
    fields = ("input_tokens", "output_tokens", "cache_read_input_tokens")
    return Tokens(*(count(usage.get(field)) for field in fields))
