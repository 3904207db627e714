"""Decodes `codex exec --json`. It does not delimit calls, so each turn is one step."""

import re
from collections.abc import Iterator

from inspector.formats.codex.wording import error_event, is_a_search, tokens_in
from inspector.plugin import (
    NO_TOKENS,
    About,
    AttemptEnded,
    AttemptFailed,
    BudgetExhausted,
    Cause,
    Content,
    Event,
    Kind,
    Note,
    Response,
    RetryAnnounced,
    Tokens,
    ToolAsked,
    ToolEnded,
    ToolState,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
)
from inspector.plugin.fields import Json, dump, integer, obj, text

_RETRY = re.compile(r"Reconnecting\.\.\. (?:[0-9]+/[0-9]+|waiting for network)(?: \((.*)\))?", re.DOTALL)
_TOOLS = ("command_execution", "collab_tool_call", "file_change", "mcp_tool_call", "web_search")
_NOT_INPUT = ("id", "type", "item_type", "status", "aggregated_output", "exit_code", "result", "error", "agents_states")
_TURN = Response(is_turn=True)


class ExecDecoder:
    def __init__(self) -> None:
        self._total, self._searches = NO_TOKENS, 0
        self._running_tools: set[str] = set()

    def decode(self, record: Json) -> Iterator[Event]:
        match kind := record.get("type"):
            case "thread.started":
                yield About(text(record.get("thread_id")))
            case "turn.started":
                self._running_tools, self._searches = set(), 0
                yield from (TurnStarted(), _TURN)
            case "item.started" | "item.completed":
                yield from self._item(obj(record.get("item")), completed=kind == "item.completed")
            case "error":
                # A fatal error comes again as `turn.failed`.
                if retry := _RETRY.match(text(record.get("message"))):
                    cause = Cause.TRANSPORT if "waiting for network" in retry[0][:40] else None
                    yield from (_TURN, AttemptFailed(retry[1] or "connection failed", cause=cause), RetryAnnounced())
            case "turn.completed":
                usage = Usage(self._share_of(tokens_in(record.get("usage"))), web_searches=self._searches)
                yield from (_TURN, usage, AttemptEnded(), TurnEnded())
            case "turn.failed":
                ending = error_event(obj(record.get("error")))
                yield from (_TURN, AttemptEnded()) if type(ending) is BudgetExhausted else (_TURN,)
                yield from (ending, TurnEnded())
            case _ if kind != "item.updated":
                yield Unknown(kind)

    def _share_of(self, total: Tokens) -> Tokens:
        """Return this turn's part of the thread's running total."""
        before, self._total = self._total, total
        pairs = zip(before, total, strict=True)
        return Tokens(*(now - then if now and then and now >= then else now for then, now in pairs))

    def _item(self, item: Json, *, completed: bool) -> Iterator[Event]:
        kind, item_id = item.get("type") or item.get("item_type"), text(item.get("id"))
        if kind in _TOOLS:
            yield _TURN
            if item_id not in self._running_tools:
                self._running_tools.add(item_id)
                name = text(item.get("tool")) or text(kind).removesuffix("_execution")
                yield ToolAsked(item_id, name, {key: item[key] for key in item if key not in _NOT_INPUT})
            if completed:
                self._running_tools.discard(item_id)
                self._searches += kind == "web_search" and is_a_search(item)
                yield _result(item_id, item)
        elif not completed or kind == "todo_list":
            return
        elif kind in ("agent_message", "assistant_message", "reasoning"):
            yield from (_TURN, Content(Kind.THINKING if kind == "reasoning" else Kind.TEXT, text(item.get("text"))))
        elif kind == "error":  # Healthy runs have these.
            yield Note("Warning", text(item.get("message")))
        else:
            yield Unknown(f"item/{text(kind)}")


def _result(item_id: str, item: Json) -> ToolEnded:
    code, status = integer(item.get("exit_code")), item.get("status")
    if status == "declined":
        state = ToolState.DECLINED
    else:
        state = ToolState.FAILED if code or status == "failed" else ToolState.OK
    other = item.get("error") or item.get("result") or item.get("agents_states")
    return ToolEnded(item_id, text(item.get("aggregated_output")) or (dump(other) if other else ""), state, code)
