"""Decodes Copilot CLI's sessions and its captures, which wrap the same events. Subagents' events are among them."""

from collections.abc import Iterator

from inspector.formats.copilot.agent import Agent, tokens_in
from inspector.formats.copilot.totals import SessionTotals
from inspector.plugin import (
    About,
    At,
    BudgetExhausted,
    Compaction,
    Event,
    Housekeeping,
    InChild,
    Kind,
    Note,
    Returned,
    SideCall,
    Titled,
    Unknown,
)
from inspector.plugin.fields import Json, count, dump, moment, obj, text, word

_PIECES = {
    "assistant.message_delta": Kind.TEXT,
    "assistant.reasoning_delta": Kind.THINKING,
    "assistant.tool_call_delta": Kind.TOOL,
}
_OF_A_SUBAGENT = ("subagent.started", "subagent.completed", "subagent.failed")
# These are the starts of the stored kinds that say nothing about how a call or a turn ended.
_IGNORED = (
    *("system.message", "assistant.reasoning", "assistant.fusion_", "tool.execution_start", "tool_search."),
    *(
        "subagent.configured",
        "subagent.selected",
        "subagent.deselected",
        "skill.",
        "hook.",
        "model.",
        "mcp.",
        "permission.",
    ),
    *("external_tool.", "human_response.", "session.auto", "session.binary_asset", "session.canvas."),
    *("session.compaction_start", "session.completion_receipt", "session.context_c", "session.fusion_"),
    *("session.handoff", "session.import_legacy", "session.mode", "session.permission", "session.plan_changed"),
    *("session.remote_", "session.request_body_", "session.schedule_", "session.session_limits_changed"),
    *("session.title_changed", "session.truncation", "session.usage_checkpoint"),
    "session.workspace_file_changed",
)


class CopilotDecoder:
    def __init__(self, session: str) -> None:
        self._session = session
        self._agents = {"": Agent()}
        self._working: dict[str, Agent] = {}
        """The subagents that have started and not ended."""
        self._totals = SessionTotals()
        self._is_identified = False

    def decode(self, record: Json) -> Iterator[Event]:
        kind, data = text(record.get("type")), obj(record.get("data"))
        yield At(moment(record.get("timestamp")))
        if not self._is_identified:
            self._is_identified = True
            yield About(self._session, seller="github-copilot")
        key = _agent_key(kind, record, data)
        if key not in self._agents:
            self._agents[key] = Agent()
        agent = self._agents[key]
        events = self._of_call(agent, kind, record, data)
        if events is None:
            events = self._of_session(key, kind, record, data)
        said = list(events)
        # Other helpers of the CLI have ids too, and are no conversations unless they do something.
        if key and said:
            yield InChild(key)
        yield from said

    def _of_call(self, agent: Agent, kind: str, record: Json, data: Json) -> Iterator[Event] | None:
        """Return the events of a record about a call or its tools, or None for any other record."""
        match kind:
            case _ if kind in _PIECES:
                return agent.piece(_PIECES[kind], data)
            case "assistant.turn_start":
                return agent.start_step()
            case "assistant.turn_end":
                return agent.end_step()
            case "model.call_start":
                return agent.start_attempt(data)
            case "model.call_failure":
                return agent.fail_attempt(data)
            case "model.call_finished":
                return agent.end_attempt(data)
            case "assistant.turn_retry":
                return agent.announce_retry()
            case "session.usage_record":
                return agent.usage(obj(data.get("usage")))
            case "assistant.message":
                self._totals.calls += 1
                return agent.message(data, word(record.get("id")))
            case "tool.execution_complete":
                return agent.end_tool(data)
            case "permission.requested":
                return agent.ask_approval(data)
            case "permission.completed":
                return agent.end_approval(data)
        return None

    def _of_session(self, key: str, kind: str, record: Json, data: Json) -> Iterator[Event]:
        agent = self._agents[key]
        match kind:
            case "session.start":
                context, version = obj(data.get("context")), text(data.get("copilotVersion"))
                yield About(project=text(context.get("cwd")), branch=text(context.get("branch")), version=version)
                agent.choose_model(data.get("selectedModel"))
                yield Housekeeping()
            case "session.model_change":
                agent.choose_model(data.get("newModel"))
            case "session.shutdown":
                yield from self._totals.shut_down(data)
            case "user.message":
                yield Housekeeping(False)
                yield from agent.prompt(data)
            case "session.error":
                yield Housekeeping(False)
                yield from agent.fail(
                    text(data.get("message")), count(data.get("statusCode")), text(data.get("errorType"))
                )
            case "abort":
                yield from self._abort(key, data.get("reason"))
            case "session.resume" | "result":
                self._totals.resume(moment(record.get("timestamp")))
                yield from agent.end_turn()
                for child in self._take_working():
                    yield from (InChild(child), *self._agents[child].end_turn())
            case "session.task_complete":
                if data.get("success") is not False and data.get("outcome") != "continue":
                    yield from agent.end_turn()
            case _ if kind in _OF_A_SUBAGENT and key:
                yield from self._subagent(key, kind, data)
            case "session.compaction_complete":
                yield from _compaction(agent, data)
            case "tool.user_requested":
                yield Note("Command run by the user", dump(data.get("arguments")))
            case "session.info" | "session.warning" | "system.notification":
                if not record.get("ephemeral"):
                    yield Note("From Copilot CLI", text(data.get("message") or data.get("content")))
            # The CLI marks what is only for display, and adds such kinds in most releases.
            case _ if not (record.get("ephemeral") or kind.startswith(_IGNORED)):
                yield Unknown(kind)

    def _abort(self, key: str, reason: object) -> Iterator[Event]:
        if reason == "autopilot_credit_limit":
            yield from (*self._agents[key].end_turn(), BudgetExhausted())
            return
        yield from self._agents[key].interrupt()
        for child in () if key else self._take_working():
            yield from (InChild(child), *self._agents[child].interrupt())

    def _take_working(self) -> list[str]:
        working, self._working = self._working, {}
        return list(working)

    def _subagent(self, key: str, kind: str, data: Json) -> Iterator[Event]:
        agent = self._agents[key]
        if kind == "subagent.started":
            tool_id = text(data.get("toolCallId"))
            yield About(parent=next((own for own, each in self._working.items() if tool_id in each.open_tools), ""))
            # In older versions the description is that of the kind of agent, and no prompt is recorded.
            name = data.get("agentDescription") if "executionMode" in data else data.get("agentDisplayName")
            yield Titled(text(name))
            self._working[key] = agent
            return
        self._working.pop(key, None)
        if kind == "subagent.failed":
            yield from agent.fail(text(data.get("error")))
        elif data.get("cancelled") is True:
            yield from agent.interrupt()
        yield from (*agent.end_turn(), Returned())


def _agent_key(kind: str, record: Json, data: Json) -> str:
    """Return "" for the session's own agent. Older versions know a subagent only by the tool call that started it."""
    started_by = data.get("toolCallId") if kind in _OF_A_SUBAGENT else data.get("parentToolCallId")
    return text(record.get("agentId")) or text(started_by)


def _compaction(agent: Agent, data: Json) -> Iterator[Event]:
    if data.get("success") is not False:
        yield Compaction(text(data.get("summaryContent")))
    usage = obj(data.get("compactionTokensUsed"))
    if any(tokens := tokens_in(usage)) and not agent.compaction_is_counted:
        yield SideCall("compaction", word(usage.get("model")), tokens)
    agent.compaction_is_counted = False
