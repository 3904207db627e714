"""Decodes a Gemini CLI session, which is a journal of messages.

A model's message is written when its call ends, and again whenever its tool calls change, so each record yields only
what is new in it. Patches only change what the model is given next.
"""

from collections.abc import Iterator

from inspector.formats.gemini.notices import is_turn_limit, stop_reason_in
from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    BudgetExhausted,
    Checkpoint,
    ChildReturned,
    Compaction,
    Content,
    Doubt,
    Event,
    Housekeeping,
    Interrupted,
    Kind,
    Note,
    Prompt,
    Repeated,
    Response,
    Rewound,
    Titled,
    TitleRank,
    Tokens,
    ToolAsked,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
)
from inspector.plugin.advanced import contents_of, parts_of, responses_in, text_of, tool_result
from inspector.plugin.fields import Json, count, moment, obj, objects, own_words, text, word

_ENDED = ("success", "error", "cancelled")
_INJECTED = (
    "<session_context>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:",
    "System: ",
)
_PLACEHOLDER = "[The previous response was interrupted"
_STOPPED_BY_USER = ("Request cancelled.", "User cancelled the request.", "A potential loop was detected.")
_TAKEN_BACK = "the call failed or was cancelled; Gemini CLI records only that it took the prompt back"
_CALL_ERRORS = ("[API Error", "The model returned ")


class SessionDecoder:
    def __init__(self, about: About, is_subagent: bool) -> None:
        self._about, self._is_subagent = about, is_subagent
        self._seen: set[str] = set()
        self._newest_id = ""
        self._key = ""
        """The id of the first message of the newest call."""
        self._follows_call = False
        """No prompt or result has come since the newest call."""
        self._prompt_id = ""
        """Of the prompt that no call has answered yet."""
        self._may_take_back = False
        """The CLI itself rewinds a turn that was cancelled, or whose first call failed, and has not yet."""
        self._has_tokens = False
        self._tool_has_ended: dict[str, bool] = {}
        """For each tool of the newest call."""
        self._awaits_answer = False
        self._stop_reason: str | None = None
        """From a notice that came before the message that it is about."""
        self._is_replaying = False
        """A compaction is writing the messages that it keeps once more, under new ids."""
        self._was_reopened = False
        """The file was opened anew. A resume then patches its history, where a compaction first adds messages."""

    def close(self, rest: Json) -> Iterator[Event]:
        """An older version's document gains its summary late."""
        yield Titled("" if self._is_subagent else text(rest.get("summary")), TitleRank.SUMMARY)

    def decode(self, record: Json) -> Iterator[Event]:
        yield At(moment(record.get("timestamp") or record.get("startTime")))
        if "type" in record:
            yield from self._message(record)
        elif "sessionId" in record:
            yield from (self._about, Housekeeping(not self._seen))
            if not self._is_subagent:
                # The interactive screen makes its file as it starts, and then waits for a prompt.
                yield from (Titled(text(record.get("summary")), TitleRank.SUMMARY), TurnEnded())
        elif "$set" in record:
            yield from self._header_update(obj(record["$set"]))
        elif "$rewindTo" in record:
            self._is_replaying = False
            yield from self._rewind(text(record["$rewindTo"]))
        elif "$patch" in record:
            self._is_replaying = False
            if self._was_reopened:
                yield from self._abandon_turn()
        else:
            yield Unknown(next(iter(record), None))

    def _header_update(self, fields: Json) -> Iterator[Event]:
        if "messages" in fields:
            self._is_replaying = False
        if "sessionId" in fields:
            self._was_reopened = True
        elif "summary" in fields and self._is_subagent:  # This is a subagent's last record, however it ended.
            yield from self._abandon_turn()
        elif "summary" in fields:
            yield Titled(text(fields["summary"]), TitleRank.SUMMARY)

    def _rewind(self, message_id: str) -> Iterator[Event]:
        """Only a rewind that follows a finished turn is the user's."""
        if self._awaits_answer and self._prompt_id:
            yield from (Response(self._prompt_id), AttemptFailed(_TAKEN_BACK), TurnEnded())
            yield Doubt("Gemini CLI records a failed call and a cancelled one alike")
        elif self._awaits_answer:
            yield Interrupted()
        elif not self._may_take_back:
            self._prompt_id = ""
            yield Rewound(message_id)
        self._awaits_answer = self._may_take_back = False

    def _abandon_turn(self) -> Iterator[Event]:
        self._awaits_answer = self._was_reopened = self._may_take_back = False
        self._prompt_id = ""
        yield from (TurnStarted(), TurnEnded())

    def _message(self, message: Json) -> Iterator[Event]:
        kind, own_id = message["type"], text(message.get("id"))
        parts = parts_of(message.get("content"))
        if own_id and own_id in self._seen:
            if own_id == self._newest_id:
                yield from self._amendment(message)
            return
        self._seen.add(own_id)
        self._was_reopened = False
        yield Checkpoint(own_id)
        is_only_tools = message.get("toolCalls") and not (message.get("tokens") or text_of(parts))
        if kind == "gemini" and is_only_tools and self._follows_call:
            self._newest_id = own_id  # After a notice, a call's tools are put in a message of their own.
            yield from self._amendment(message)
        elif kind == "gemini" and _is_a_call(message):
            yield from self._call(message, parts)
        elif kind in ("info", "warning", "error"):
            self._is_replaying = False
            yield from self._notice(text_of(parts), is_error=kind == "error")
        elif self._is_replaying:
            yield Repeated()
        elif kind == "gemini":
            yield from self._made_up_answer(parts)
        elif kind == "user":
            yield from self._user(message, parts)
        else:
            yield Unknown(kind)

    def _user(self, message: Json, parts: list[Json]) -> Iterator[Event]:
        said = text_of(parts)
        words = own_words(parts_of(message.get("displayContent")) or parts)
        if responses_in(parts):
            return  # The message that asked for the tools has their results too, unless a resume made these up.
        if "<state_snapshot>" in said and "</state_snapshot>" in said:
            self._is_replaying = True
            yield Compaction(said)
        elif not said or said.startswith(_INJECTED) or (said.startswith("<hook_context>") and not words):
            yield Note("From Gemini CLI", said)
        else:
            self._awaits_answer, self._may_take_back, self._stop_reason = True, False, None
            self._prompt_id, self._follows_call = text(message.get("id")), False
            yield from (Housekeeping(False), Prompt(said, title=words or said))

    def _made_up_answer(self, parts: list[Json]) -> Iterator[Event]:
        """The CLI writes in the model's name to mend its history, and when it loads a saved chat."""
        said = text_of(parts)
        if said:
            yield Note("From Gemini CLI", said)
        if (said and not said.startswith(_PLACEHOLDER)) or any("functionCall" in part for part in parts):
            self._awaits_answer = False
            yield TurnEnded()

    def _call(self, message: Json, parts: list[Json]) -> Iterator[Event]:
        self._newest_id, self._has_tokens, self._tool_has_ended = text(message.get("id")), False, {}
        self._key, self._prompt_id, self._follows_call = self._newest_id, "", True
        self._awaits_answer = self._is_replaying = self._may_take_back = False
        yield Housekeeping(False)
        yield Response(self._newest_id, word(message.get("model")), word(self._newest_id))
        for thought in objects(message.get("thoughts")):
            lines = text(thought.get("subject")), text(thought.get("description"))
            yield Content(Kind.THINKING, "\n".join(filter(None, lines)))
        yield from contents_of(parts)
        yield from self._usage_and_requests(message)
        yield AttemptEnded(self._stop_reason)
        self._stop_reason = None
        yield from self._results(message)
        # Tool calls come in a later copy of the message. They are sure to if it has no text, or is a subagent's.
        is_whole = text_of(parts) or not message.get("model")
        if is_whole and not (self._tool_has_ended or self._is_subagent):
            yield TurnEnded()

    def _amendment(self, message: Json) -> Iterator[Event]:
        if news := list(self._usage_and_requests(message)):
            yield from (Response(self._key), *news, AttemptEnded())
        yield from self._results(message)

    def _usage_and_requests(self, message: Json) -> Iterator[Event]:
        if not self._has_tokens and any(tokens := _tokens(obj(message.get("tokens")))):
            self._has_tokens = True
            yield Usage(tokens)
        for call in objects(message.get("toolCalls")):
            if (tool_id := text(call.get("id"))) not in self._tool_has_ended:
                self._tool_has_ended[tool_id] = False
                yield ToolAsked(tool_id, text(call.get("name")), call.get("args", {}))

    def _results(self, message: Json) -> Iterator[Event]:
        calls = objects(message.get("toolCalls"))
        ended = [each for each in calls if each.get("status") in _ENDED]
        newly_ended = [each for each in ended if not self._tool_has_ended[text(each.get("id"))]]
        for call in newly_ended:
            tool_id, responses = text(call.get("id")), responses_in(parts_of(call.get("result")))
            # A result may hold the responses to all of the message's tools.
            response = next((each for each in responses if each.get("id") == tool_id), next(iter(responses), {}))
            self._tool_has_ended[tool_id] = True
            yield At(moment(call.get("timestamp")))
            yield tool_result(tool_id, response, call["status"], call.get("resultDisplay"))
            if child := word(call.get("agentId")):
                yield ChildReturned(child)
        if not newly_ended or len(ended) < len(calls):
            return
        if all(each["status"] == "cancelled" for each in calls):
            self._may_take_back = True
            yield Interrupted(in_tool=True)
        elif any(each.get("name") == "complete_task" and each["status"] == "success" for each in calls):
            yield TurnEnded()
        else:
            self._awaits_answer, self._follows_call = True, False

    def _notice(self, said: str, *, is_error: bool) -> Iterator[Event]:
        """Only the interactive screen records these. Most are about a command, and not about the turn."""
        is_under_way = self._awaits_answer or not all(self._tool_has_ended.values())
        reason = stop_reason_in(said)
        was_taken_back = bool(self._prompt_id) and not self._awaits_answer
        if is_error and (self._awaits_answer or was_taken_back) and (reason or said.startswith(_CALL_ERRORS)):
            yield from (Response(self._prompt_id),) if was_taken_back else ()
            yield AttemptEnded(reason) if reason else AttemptFailed(said)
            self._may_take_back = bool(self._prompt_id) and not was_taken_back
        elif said.startswith(_STOPPED_BY_USER) and (is_under_way or was_taken_back):
            self._may_take_back = is_under_way
            yield Interrupted()
        elif is_turn_limit(said) and is_under_way:
            yield BudgetExhausted()
        elif said.startswith("Agent execution stopped"):
            yield Note("From Gemini CLI", said)
        else:
            if reason and self._awaits_answer:
                self._stop_reason = reason
            elif reason and self._newest_id:
                yield from (Response(self._key), AttemptEnded(reason))
            if said:
                yield Note("From Gemini CLI", said)
            return
        self._awaits_answer, self._prompt_id = False, ""
        yield TurnEnded()


def _is_a_call(message: Json) -> bool:
    """What the CLI makes up has no model and no tokens, and its content is a list."""
    return bool(message.get("model") or message.get("tokens")) or type(message.get("content")) is str


def _tokens(counts: Json) -> Tokens:
    output = count(counts.get("output"))
    if output is not None:
        output += count(counts.get("thoughts")) or 0
    return Tokens(count(counts.get("input")), output, count(counts.get("cached")))
