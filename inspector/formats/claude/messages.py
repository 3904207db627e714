"""The `user` and `assistant` records that sessions (camelCase) and captures (snake_case) share."""

import re
from collections import deque
from collections.abc import Iterator
from zlib import crc32

from msgspec import UNSET

from inspector.formats.claude.prompts import INTERRUPT, user_text_events
from inspector.formats.claude.records import Block, Counts, Message, Record, ToolUseResult
from inspector.formats.claude.results import edits_in, failed_result, output_of
from inspector.plugin import (
    AttemptEnded,
    AttemptFailed,
    Cause,
    ChildReturned,
    Content,
    Event,
    Interrupted,
    Kind,
    Note,
    Response,
    SideCall,
    Tokens,
    ToolAsked,
    ToolEnded,
    TurnEnded,
    TurnStarted,
    Usage,
    with_cache_added,
)
from inspector.plugin.advanced import convert
from inspector.plugin.fields import Json, count, dump, flatten, obj, objects, text, word

SYNTHETIC = "<synthetic>"
CAUSES = {
    "authentication_failed": Cause.AUTH,
    "oauth_org_not_allowed": Cause.AUTH,
    "cloud_credential_error": Cause.AUTH,
    "rate_limit": Cause.RATE_LIMIT,
    "invalid_request": Cause.BAD_REQUEST,
    "model_not_found": Cause.BAD_REQUEST,
    "overloaded": Cause.PROVIDER,
    "server_error": Cause.PROVIDER,
}
KINDS = {"text": Kind.TEXT, "tool_use": Kind.TOOL, "thinking": Kind.THINKING, "redacted_thinking": Kind.THINKING}
_TEXT, _THINKING, _TOOL = Kind.TEXT, Kind.THINKING, Kind.TOOL
_NO_COUNTS = Counts()
_TELLING_TOOLS = frozenset(("Task", "Agent", "SendMessage"))
_RANDOM_END = re.compile(r"(?!0{6})[A-Za-z0-9]{12}")
_ORDINARY = (None, "standard")
_RESULTS_COMPARED = 8
_MOST_CHARACTERS_A_TOKEN = 12
"""No call that recorded its stop reason was seen to have more, so a count that implies more is an early one."""


def tokens_in(usage: Counts, has_output: bool = True) -> Tokens:
    output = usage.output_tokens if has_output else None
    return with_cache_added(
        usage.input_tokens, output, usage.cache_read_input_tokens, usage.cache_creation_input_tokens
    )


def identity_of(record: Record, message: Message) -> str | None:
    """Some gateways reuse ids, so more must agree. The time is a last resort, as each block has its own."""
    if not (message.id and record.timestamp):
        return None
    if message.usage and _RANDOM_END.match(message.id, len(message.id) - 12):
        usage = message.usage
        return f"{message.id} {record.timestamp[:10]} {usage.input_tokens} {usage.cache_read_input_tokens}"
    return f"{message.id} {record.timestamp}"


class AgentMessages:
    """Decodes one agent's messages. Each block of an answer is a record of its own, which repeats the usage."""

    def __init__(self, stored_outputs: str = "") -> None:
        self.key: str | None = None
        self.stop_word: str | None = None
        self.last_block: Kind | None = None
        self.has_tools = self.failed = self.interrupted = False
        self.awaits_answer = True
        """The last message was not the model's."""
        self._stored_outputs = stored_outputs
        self._last_results: deque[int] = deque(maxlen=_RESULTS_COMPARED)
        self._id: str | None = None
        self._given: object = None
        self._reuses = 0
        self._usage: object = None
        self._characters = 0
        self._has_side_calls = False
        self._child_names: dict[str, str] = {}
        """By the id of the tool call that started the child."""
        self._last_tools: set[str] = set()
        """The calls whose success ends the agent."""

    def key_of(self, message: Message) -> str | None:
        """A gateway may give every answer one id. After a user's record, another size of prompt shows another call."""
        own, usage = message.id or None, message.usage or _NO_COUNTS
        given = usage.input_tokens, usage.cache_read_input_tokens
        if own == self._id and self.awaits_answer and self.stop_word and (given != self._given or not self.has_tools):
            self._reuses += 1
        self._id, self._given = own, given
        return f"{own} {self._reuses}" if own and self._reuses else own

    def begin(self, key: str | None) -> None:
        """Forget the last answer, unless this is more of it."""
        if key is None or key != self.key:
            self.key, self._characters = key, 0
            self.stop_word = self.last_block = self._usage = None
            self.has_tools = self.failed = self.interrupted = self._has_side_calls = False
        self.awaits_answer = False

    def goes_on(self, message: Message, ended: Response) -> bool:
        """Say whether a message only adds blocks to an answer that has ended, as most do."""
        return (
            message.id == self._id
            and ended.key == self.key
            and message.stop_reason == ended.word
            and message.usage == self._usage
            and not self.awaits_answer
        )

    def add_blocks(self, message: Message, events: list[Event], streamed: bool = False) -> None:
        for block in message.content if type(message.content) is list else _as_blocks(message.content):
            kind = block.type
            if kind == "tool_use":
                self.last_block, self.has_tools = _TOOL, True
                if block.name in _TELLING_TOOLS:
                    self._note_tool(block)
                events.append(ToolAsked(block.id, block.name, {} if block.input is UNSET else block.input, streamed))
            elif kind:
                if kind == "text":
                    piece = Content(_TEXT, block.text)
                elif kind in ("thinking", "redacted_thinking"):
                    piece = Content(_THINKING, block.thinking)
                else:
                    piece = Content(Kind.OTHER, name=f"{kind} {block.name}".strip())
                self.last_block = piece.kind
                if not streamed:
                    events.append(piece)

    def usage(self, message: Message, is_final: bool, may_be_final: bool = False) -> list[Event]:
        """Until a message has its stop reason, its output count may be a placeholder."""
        usage = message.usage
        if usage is None or (is_final and usage == self._usage):
            return []
        if is_final:
            self._usage = usage
        elif may_be_final:
            self._characters += sum(map(_length, message.content)) if type(message.content) is list else 0
            output = usage.output_tokens or 0
            is_final = output > 1 and self._characters <= output * _MOST_CHARACTERS_A_TOKEN
        for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
        tier = usage.service_tier if usage.speed in _ORDINARY else usage.speed
        searches = usage.server_tool_use.web_search_requests if usage.server_tool_use else 0
        billing = for_an_hour, "" if tier in _ORDINARY else str(tier), searches
        own = Usage(tokens_in(usage, is_final), may_be_final, None, *billing)
        return [own, *self._side_calls(usage)] if usage.iterations else [own]

    def _side_calls(self, usage: Counts) -> Iterator[Event]:
        """The message's own counts add up only its iterations of the type `message`."""
        others = [each for each in objects(usage.iterations) if text(each.get("type")) not in ("message", "")]
        if others and not self._has_side_calls:
            self._has_side_calls = True
            for each in others:
                tokens = tokens_in(convert(each, Counts))
                yield SideCall(each["type"].removesuffix("_message"), word(each.get("model")), tokens)

    def synthetic(self, record: Json) -> Iterator[Event]:
        """Decode a record that the CLI wrote in the model's name. Its stop reason and usage are made up."""
        message = obj(record.get("message"))
        said, kind = flatten(message.get("content")), record.get("error")
        refused = record.get("refusedMessageId") or record.get("refused_message_id")
        breaks_policy = (
            not self.awaits_answer and self.last_block and kind == "invalid_request" and "Usage Policy" in said
        )
        if kind == "max_output_tokens":
            if self.stop_word is None:
                self.stop_word = kind
                yield from (Response(self.key),) if self.key else ()
                yield AttemptEnded(kind)
        elif refused or breaks_policy or message.get("stop_reason") == "refusal":
            self.stop_word = "refusal"
            yield AttemptEnded("refusal")
        elif kind or record.get("isApiErrorMessage") or record.get("is_api_error_message"):
            self.begin(None)
            self.failed = True
            status = count(record.get("apiErrorStatus")) or count(record.get("api_error_status"))
            yield AttemptFailed(said, status, CAUSES.get(text(kind)))
        else:  # "No response requested.", which a resume writes where the killed call was.
            yield TurnStarted()
        self.awaits_answer = False

    def results(self, record: Record) -> list[Event]:
        """Decode a user's record that holds tools' results. Any other gives no event."""
        events: list[Event] = []
        self.awaits_answer, has_more = True, False
        if record.message and type(record.message.content) is list:
            for block in record.message.content:
                if block.type == "tool_result":
                    self._add_result(record, block, events)
                else:
                    has_more = True
        if events and has_more:
            blocks = objects(record.whole()["message"]["content"])
            said = flatten([block for block in blocks if block.get("type") != "tool_result"])
            if said.startswith(INTERRUPT):
                self.interrupted = True
                events.append(Interrupted(in_tool=True))
            else:
                events.append(Note("With the tool's result", said))
        return events

    def user_text(self, record: Json, *, joins: bool) -> Iterator[Event]:
        content = obj(record.get("message")).get("content")
        self.interrupted = flatten(content).startswith(INTERRUPT)
        return user_text_events(record, content, joins=joins)

    def _note_tool(self, block: Block) -> None:
        given = obj(block.input)
        sent = obj(given.get("message")) or given
        if block.name != "SendMessage":
            self._child_names[block.id] = text(given.get("description"))
        elif sent.get("type") == "shutdown_response" and sent.get("approve") is True:
            self._last_tools.add(block.id)

    def _add_result(self, record: Record, block: Block, events: list[Event]) -> None:
        tool_id, result = block.tool_use_id, record.tool_use_result
        if block.is_error:
            events.append(failed_result(record.whole(), tool_id, output_of(record, block, self._stored_outputs)))
        else:
            checksum = crc32(block.content)
            if record.wants_text:
                output, edits = output_of(record, block, self._stored_outputs), edits_in(record.whole())
                events.append(ToolEnded(tool_id, output, edits=edits, checksum=checksum))
            else:
                output = output_of(record, block, "") if checksum in self._last_results else ""
                events.append(ToolEnded(tool_id, output, checksum=checksum))
                self._last_results.append(checksum)
            if record.tool_ends_turn or tool_id in self._last_tools:
                self.awaits_answer = False
                events.append(TurnEnded())
        if type(result) is ToolUseResult and result.agent_id and result.status != "async_launched":
            events.append(ChildReturned(result.agent_id, self._child_names.pop(tool_id, "")))


def _as_blocks(content: object) -> list[Block]:
    return [Block("text", content)] if type(content) is str else []


def _length(block: Block) -> int:
    return len(block.text or block.thinking) if block.input is UNSET else len(dump(block.input))
