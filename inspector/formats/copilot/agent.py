"""Decodes the calls of one agent, which is a Copilot CLI session's own or a subagent.

What Copilot calls a turn is one call with its tools, and is called a step here. A session records a call's usage and
then its message. A capture has no usage, but records each attempt and streams the text.
"""

from collections.abc import Iterator

from inspector.formats.copilot.tools import tool_result
from inspector.plugin import (
    AttemptEnded,
    AttemptFailed,
    AwaitsApproval,
    Cause,
    Content,
    ContextWindow,
    Event,
    Interrupted,
    Kind,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    Role,
    SideCall,
    Tokens,
    ToolAsked,
    ToolDenied,
    TurnEnded,
    TurnStarted,
    Usage,
)
from inspector.plugin.fields import Json, count, obj, objects, own_words, text, word

_CAUSES = {
    **dict.fromkeys(("authentication", "authorization"), Cause.AUTH),
    **dict.fromkeys(("rate_limit", "quota"), Cause.RATE_LIMIT),
    "context_limit": Cause.BAD_REQUEST,
    "transport": Cause.TRANSPORT,
}
_ASKERS = ("user", "agent-", "command-", "schedule-")
"""The sources of a message that somebody asked for. Others, such as a skill's text, are injected."""
_SIDE_CALLS = ("compaction", "background", "sampling")


class Agent:
    def __init__(self) -> None:
        self.open_tools: set[str] = set()
        self.turn_is_over = False
        self.compaction_is_counted = False
        """A usage record has given the tokens of the compaction under way."""
        self._calls = 0
        self._chosen_model: str | None = None
        self._is_in_step = self._was_interrupted = False
        self._approvals: set[str] = set()
        self._next_call()

    def _next_call(self) -> None:
        self._calls += 1
        self._streamed: dict[Kind | str, int] = {}
        """The block number of the text, of the thinking and of each tool id that has come in pieces."""
        self._is_open = self._has_failed = self._has_usage = self._ends_turn = False

    def _response(self, data: Json, *, exact: bool = False) -> Response:
        return Response(str(self._calls), word(data.get("model")), exact=exact)

    def choose_model(self, model: object) -> None:
        """Older versions name the model only when it is chosen."""
        self._chosen_model = None if model == "auto" else word(model)

    def prompt(self, data: Json) -> Iterator[Event]:
        said, source = text(data.get("content")), text(data.get("source")) or "user"
        if data.get("isAutopilotContinuation") or not source.startswith(_ASKERS):
            yield Note("From Copilot CLI", said)
        elif self._is_in_step and data.get("delivery") in ("steering", "queued"):
            yield Note("user, while the agent worked", said, Role.PROMPT)
        else:
            self._next_call()
            self.turn_is_over = self._was_interrupted = self._is_in_step = False
            yield Prompt(said, title=own_words(said) or said)

    def start_step(self) -> Iterator[Event]:
        if self._is_open:
            yield TurnStarted()
        self._next_call()
        self.open_tools.clear()
        self._is_open = self._is_in_step = True
        self.turn_is_over = self._was_interrupted = False
        yield Response()

    def end_step(self) -> Iterator[Event]:
        """This is recorded after failures and interrupts too, so it says nothing about the call."""
        self._is_in_step = False
        if self._ends_turn:
            yield from self.end_turn()

    def start_attempt(self, data: Json) -> Iterator[Event]:
        yield from self.announce_retry()
        if self._is_open:
            yield self._response(data, exact=True)

    def fail_attempt(self, data: Json) -> Iterator[Event]:
        if self._is_open and data.get("source") != "mcp_sampling" and not _side_purpose(data):
            self._is_open, self._has_failed = False, True
            cause = _CAUSES.get(text(data.get("failureKind")))
            yield self._response(data)
            yield AttemptFailed(text(data.get("errorMessage")), count(data.get("statusCode")), cause)

    def announce_retry(self) -> Iterator[Event]:
        """Begin the next attempt, if the last one failed or broke off in its answer."""
        if self._has_failed or (self._is_open and self._streamed):
            self._is_open, self._has_failed, self._streamed = True, False, {}
            yield RetryAnnounced()

    def end_attempt(self, data: Json) -> Iterator[Event]:
        if self._is_open and data.get("outcome") == "success":
            self._is_open = False
            yield from (self._response(data), AttemptEnded())

    def piece(self, kind: Kind, data: Json) -> Iterator[Event]:
        tool_id = text(data.get("toolCallId"))
        block = self._streamed.setdefault(tool_id or kind, len(self._streamed))
        said = text(data.get("deltaContent") or data.get("inputDelta"))
        yield from (self._response(data), Content(kind, said, text(data.get("toolName")), tool_id, block, closes=False))

    def usage(self, usage: Json) -> Iterator[Event]:
        if (purpose := _side_purpose(usage)) or self._has_usage or not self._is_in_step:
            self.compaction_is_counted = self.compaction_is_counted or purpose == "compaction"
            yield SideCall(purpose or "background", word(usage.get("model")), tokens_in(usage))
            return
        self._is_open, self._has_usage = False, True
        yield self._response(usage)
        yield from (Usage(tokens_in(usage)), AttemptEnded(word(usage.get("finishReason"))))
        yield ContextWindow(count(usage.get("maxPromptTokens")))
        if self._was_interrupted:
            yield Interrupted()

    def message(self, data: Json, event_id: str | None) -> Iterator[Event]:
        """A fork's events keep their ids, and so do a capture's, so `event_id` identifies the call."""
        model = word(data.get("model")) or (None if self._has_usage else self._chosen_model)
        yield Response(str(self._calls), model, event_id)
        for kind, field in ((Kind.THINKING, "reasoningText"), (Kind.TEXT, "content")):
            if kind not in self._streamed and (said := text(data.get(field))):
                yield Content(kind, said)
        for request in objects(data.get("toolRequests")):
            tool_id = text(request.get("toolCallId"))
            self.open_tools.add(tool_id)
            yield ToolAsked(tool_id, text(request.get("name")), request.get("arguments", {}), tool_id in self._streamed)
        # Older versions record no usage but this.
        if not self._has_usage and (output := count(data.get("outputTokens"))):
            yield Usage(Tokens(output=output))
        if self._was_interrupted:
            yield Interrupted()
            return
        self._is_open, self._ends_turn = False, not self.open_tools
        yield AttemptEnded()
        # Older versions do not mark every step.
        if self._ends_turn and not self._is_in_step:
            yield from self.end_turn()

    def end_tool(self, data: Json) -> Iterator[Event]:
        result = tool_result(data)
        if data.get("isUserRequested") is True:
            yield Note("Result of the user's command", result.output)
        # A resume makes up a result for a tool that never returned.
        elif obj(data.get("error")).get("code") != "interrupted":
            yield result
        if result.id in self.open_tools:
            self.open_tools.remove(result.id)
            if not self.open_tools:
                self._next_call()
                self._ends_turn = obj(data.get("error")).get("code") == "rejected"

    def ask_approval(self, data: Json) -> Iterator[Event]:
        if not data.get("resolvedByHook"):
            self._approvals.add(text(data.get("requestId")))
            yield AwaitsApproval()

    def end_approval(self, data: Json) -> Iterator[Event]:
        self._approvals.discard(text(data.get("requestId")))
        yield AwaitsApproval(bool(self._approvals))
        if text(obj(data.get("result")).get("kind")).startswith("denied"):
            yield ToolDenied(text(data.get("toolCallId")))

    def fail(self, said: str, status: int | None = None, kind: str = "") -> Iterator[Event]:
        """End the turn with an error. One that comes when no call is awaited is about something else."""
        if self.turn_is_over or (self._is_in_step and self.open_tools):
            yield Note("Error", said)
            return
        if not self._has_failed:
            yield AttemptFailed(said, status, _CAUSES.get(kind))
        yield from self.end_turn()

    def interrupt(self) -> Iterator[Event]:
        if not self.turn_is_over:
            self._was_interrupted = self.turn_is_over = True
            self._approvals.clear()
            yield Interrupted()

    def end_turn(self) -> Iterator[Event]:
        """End the turn, and with it any call that is still unanswered."""
        self._next_call()
        self._approvals.clear()
        self.turn_is_over, self._is_in_step = True, False
        yield from (AwaitsApproval(False), TurnStarted(), TurnEnded())


def _side_purpose(data: Json) -> str:
    purpose = text(data.get("interactionType")).removeprefix("conversation-")
    return purpose if purpose in _SIDE_CALLS else ""


def tokens_in(usage: Json) -> Tokens:
    """Read a call's counts. Zeros stand in where the provider sent none."""
    fields = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
    tokens = Tokens(*(count(usage.get(field)) for field in fields))
    return tokens if any(tokens) else Tokens()
