"""Decodes a Qwen Code session, or the file of one of its subagents.

In a session, one `assistant` record is one call, and failed attempts show only in telemetry records. In a subagent's
file, each of a call's tool requests follows in a record of its own.
"""

from collections.abc import Iterator

from inspector.formats.qwen.side_calls import SideCalls, subagent_of, tokens_from
from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    Checkpoint,
    Compaction,
    ContextWindow,
    Event,
    Housekeeping,
    Interrupted,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    Rewound,
    Titled,
    TitleRank,
    Tokens,
    ToolAsked,
    ToolDenied,
    ToolEnded,
    ToolState,
    TurnEnded,
    Unknown,
    Usage,
)
from inspector.plugin.advanced import contents_of, parts_of, responses_in, text_of, tool_result
from inspector.plugin.fields import Json, count, moment, obj, own_words, text, word

MOST_ATTEMPTS = 7
_RETRIED_CLIENT_ERRORS = (408, 429)
_IGNORED = (
    *("at_command", "attribution_snapshot", "background_task_completed", "branch_checkpoint", "file_history_snapshot"),
    *("agent_bootstrap", "agent_launch_prompt", "agent_retry", "agent_session_ready", "goal_state", "omni_recall"),
    *("parent_session", "session_artifact_event", "session_artifact_snapshot", "session_model", "session_source"),
    *("session_sources_snapshot", "user_text_elements"),
    *("managed_session_header_v1", "managed_session_event_v1", "managed_session_commit_v1"),
)


class SessionDecoder:
    def __init__(self, about: About, model: str | None = None, subagents: str = "") -> None:
        self._side_calls = SideCalls(subagents)
        self._about, self._model, self._is_subagent = about, model, bool(about.parent)
        self._is_identified = False
        self._awaits_answer = True
        self._has_responded = False
        """Telemetry says that the awaited call got its whole response."""
        self._has_telemetry = False
        self._failures = 0
        self._key: str | None = None
        """The key of the call that later records may still add to."""
        self._unnamed_tools: list[tuple[str, str]] = []
        """The names, and our ids, of the open tool calls to which the provider gave no id."""
        self._open_tools: dict[str, str] = {}
        """Each one's name by its id."""
        self._cancelled: set[str] = set()

    def decode(self, record: Json) -> Iterator[Event]:
        yield At(moment(record.get("timestamp")))
        if not self._is_identified:
            # Reading that starts at an answer has missed the telemetry before it.
            self._is_identified, self._has_responded = True, record.get("type") == "assistant"
            yield self._about
        parts = parts_of(obj(record.get("message")).get("parts"))
        match kind := record.get("type"):
            case "user" | "assistant" if record.get("subtype") == "realtime_message":
                yield Note("Spoken", text_of(parts))
            case "user":
                yield from self._user(record, parts)
            case "assistant":
                yield from self._assistant(record, parts)
            case "tool_result":
                yield from self._results(parts, obj(record.get("toolCallResult")))
            case "system":
                yield from self._system(record, obj(record.get("systemPayload")))
            case _:
                yield Unknown(kind)
        if not self._is_subagent:
            yield Checkpoint(text(record.get("uuid")))

    def _await_call(self) -> None:
        self._awaits_answer, self._has_responded, self._failures, self._key = True, False, 0, None

    def _user(self, record: Json, parts: list[Json]) -> Iterator[Event]:
        said, subtype = text_of(parts), record.get("subtype")
        joins = subtype == "mid_turn_user_message" or "externalInputKind" in record
        self._await_call()
        yield from (*self._side_calls.unanswered(), Housekeeping(False))
        if subtype in (None, "cron") or joins:
            shown = text(obj(record.get("systemPayload")).get("displayText"))
            yield Prompt(said, joins, shown or own_words(parts) or said)
        else:
            yield Note("From Qwen Code", said)

    def _assistant(self, record: Json, parts: list[Json]) -> Iterator[Event]:
        calls = [call for part in parts if (call := obj(part.get("functionCall")))]
        usage = obj(record.get("usageMetadata"))
        # Some providers send usage before the answer, so after an error only telemetry shows that a retry answered.
        looks_whole = bool(usage or calls) and not (self._failures and self._has_telemetry)
        if self._awaits_answer and not (self._has_responded or looks_whole or self._is_subagent):
            yield from self._cut_answer(record, parts)
            return
        if not self._is_subagent or self._key is None or usage or "agentRound" in record:
            yield from self._attempt(record, word(record.get("model")) or self._model)
        else:
            yield Response(self._key)
        self._awaits_answer, self._has_responded, self._failures = False, False, 0
        yield from contents_of(parts)
        for number, call in enumerate(calls):
            tool_id, name = text(call.get("id")), text(call.get("name"))
            if not tool_id:
                tool_id = f"{text(record.get('uuid'))} {number}"
                self._unnamed_tools.append((name, tool_id))
            self._open_tools[tool_id] = name
            yield ToolAsked(tool_id, name, call.get("args", {}))
        if any(tokens := _tokens(usage)):
            self._side_calls.answered(tokens)
            yield Usage(tokens)
        yield from (AttemptEnded(), ContextWindow(count(record.get("contextWindowSize"))))
        if not (calls or self._is_subagent):
            yield TurnEnded()

    def _cut_answer(self, record: Json, parts: list[Json]) -> Iterator[Event]:
        """What had come of an answer is saved when an error or an interrupt cuts it off."""
        if self._failures:
            yield Response(self._key)
            yield from contents_of(parts)
            return
        yield from self._attempt(record, word(record.get("model")))
        yield from contents_of(parts)
        yield Interrupted()
        self._awaits_answer = False

    def _attempt(self, record: Json, model: str | None) -> Iterator[Event]:
        """Begin a call, or the next attempt at one that has failed. A fork's records keep their ids."""
        if self._failures:
            yield RetryAnnounced()
        self._key, self._unnamed_tools, self._open_tools = word(record.get("uuid")), [], {}
        yield Response(self._key, model, self._key)

    def _results(self, parts: list[Json], outcome: Json) -> Iterator[Event]:
        responses, status = responses_in(parts) or [{}], outcome.get("status")
        self._await_call()
        for response in responses:
            tool_id = self._id_of(response, outcome)
            is_described = len(responses) == 1 or tool_id == outcome.get("callId")
            own = outcome if is_described else {}
            self._open_tools.pop(tool_id, None)
            if tool_id in self._cancelled:
                self._cancelled.remove(tool_id)
                continue
            yield tool_result(tool_id, response, own.get("status"), own.get("resultDisplay"))
            if own.get("errorType") == "execution_denied":
                yield ToolDenied(tool_id)
        if status == "cancelled":
            yield Interrupted(in_tool=True)
        elif status == "success" and responses[0].get("name") == "structured_output":
            yield TurnEnded()

    def _id_of(self, response: Json, outcome: Json) -> str:
        for at, (name, tool_id) in enumerate(self._unnamed_tools):
            if name == response.get("name"):
                del self._unnamed_tools[at]
                return tool_id
        return text(response.get("id") or outcome.get("callId"))

    def _system(self, record: Json, payload: Json) -> Iterator[Event]:
        match subtype := record.get("subtype"):
            case "ui_telemetry":
                yield from self._telemetry(record, obj(payload.get("uiEvent")))
            case "chat_compression":
                self._has_responded = False
                yield from (*self._side_calls.unanswered(), Compaction())
            case "custom_title":
                rank = TitleRank.GENERATED if payload.get("titleSource") == "auto" else TitleRank.CHOSEN
                yield Titled(text(payload.get("customTitle")), rank)
            case "slash_command":
                if record.get("parentUuid") is None:
                    yield Housekeeping()
                if payload.get("phase") == "invocation":
                    command = text(payload.get("rawCommand"))
                    yield from (Note("Local command", command), Titled(command, TitleRank.GUESS))
            case "rewind":
                self._awaits_answer, self._failures = False, 0
                yield Rewound(word(record.get("parentUuid")))
            case "turn_result" | "goal_turn_end":
                yield from self._end_turn(payload)
            case _ if subtype not in _IGNORED:
                yield Unknown(f"system/{text(subtype)}")

    def _end_turn(self, result: Json) -> Iterator[Event]:
        if result.get("state") == "cancelled":
            yield Interrupted()
        elif result.get("state") == "error" and not self._failures:
            yield AttemptFailed(text(obj(result.get("error")).get("message")))
        self._awaits_answer = False
        yield TurnEnded()

    def _telemetry(self, record: Json, event: Json) -> Iterator[Event]:
        name = text(event.get("event.name")).rpartition(".")[2]
        if name == "api_response" and not self._is_subagent:
            yield from self._side_calls.responded(event)
        if subagent_of(event) is not None:
            return
        if name == "tool_call" and text(event.get("error")).endswith("was canceled by the user."):
            yield from self._cancel_tool(event)
        elif self._awaits_answer:
            yield from self._awaited_call(name, record, event)

    def _cancel_tool(self, event: Json) -> Iterator[Event]:
        """Some versions record no result for it."""
        for tool_id in [own for own, name in self._open_tools.items() if name == event.get("function_name")][:1]:
            del self._open_tools[tool_id]
            self._cancelled.add(tool_id)
            yield from (ToolEnded(tool_id, event["error"], ToolState.DECLINED), Interrupted(in_tool=True))

    def _awaited_call(self, name: str, record: Json, event: Json) -> Iterator[Event]:
        if name == "api_response":
            self._has_responded = self._has_telemetry = True
        elif name == "api_error" and text(event.get("error_type")).endswith("AbortError"):
            yield Interrupted()
        elif name == "api_error":
            status = count(event.get("status_code"))
            yield from self._attempt(record, word(event.get("model")))
            yield AttemptFailed(text(event.get("error_message") or event.get("error")), status)
            self._has_responded = False
            self._failures += 1
            is_final = status is not None and 400 <= status < 500 and status not in _RETRIED_CLIENT_ERRORS
            if is_final or self._failures == MOST_ATTEMPTS:
                yield TurnEnded()


def _tokens(usage: Json) -> Tokens:
    names = ("prompt", "candidates", "cachedContent", "thoughts", "total")
    return tokens_from(*(usage.get(f"{name}TokenCount") for name in names))
