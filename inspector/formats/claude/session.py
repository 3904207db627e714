"""Decodes a Claude Code session file, old or new."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from inspector.formats.claude.kinds import BOOKKEEPING, IGNORED, TITLES
from inspector.formats.claude.messages import SYNTHETIC, AgentMessages, identity_of
from inspector.formats.claude.prompts import command_failure, is_injected
from inspector.formats.claude.records import Message, Record
from inspector.formats.claude.rewinds import Turns
from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    AttemptStarted,
    BudgetExhausted,
    CommandFailed,
    Compaction,
    Event,
    Housekeeping,
    InChild,
    Kind,
    Moved,
    Note,
    Prompt,
    Repeated,
    ReportedCost,
    Response,
    RetryAnnounced,
    Rewound,
    Role,
    Titled,
    TitleRank,
    ToolHeld,
    TurnEnded,
    Unknown,
)
from inspector.plugin.fields import Json, amount, count, dump, flatten, moment, obj, own_words, seconds, text, word

_TELLING_ATTACHMENTS = (
    "queued_command",
    "structured_output",
    "hook_deferred_tool",
    "max_turns_reached",
    "hook_stopped",
)
SAYS_NOTHING = re.compile(
    rb'\{"(?:parentUuid":(?:"[^"]*+"|null),"isSidechain":(?:false|true),"attachment":\{"type":"(?!%s)'
    rb'|type":"(?!last-prompt".*"rewound")(?:%s)")'
    % ("|".join(_TELLING_ATTACHMENTS).encode(), "|".join(IGNORED).encode())
)
_OWN_REQUESTS = ("sdk", "repl_main_thread", "agent")
_NOT_IN_A_NAME = re.compile("[^A-Za-z0-9]")
_GOES_ON = ("tool_use", "pause_turn")


class SessionDecoder:
    def __init__(self, about: About, is_subagent: bool, folder_name: str, stored_outputs: str) -> None:
        """`folder_name` is what Claude Code made of the working folder from which the session can be resumed."""
        self._about: About | None = about
        self._is_subagent = is_subagent
        self._folder_name, self._stored_outputs = folder_name, stored_outputs
        self._own = AgentMessages(stored_outputs)
        self._children: dict[str, AgentMessages] = {}
        self._has_project = self._has_prompt = self._has_answer = False
        self._presumed_housekeeping = False
        self._prompt_id: object = None
        self._last_prompt: object = None
        self._summaries: dict[str, str] = {}
        """By the id of the record that each leads up to."""
        self._turns = Turns()
        self._ended: Response | None = None
        """The last answer, if it has its stop reason."""

    def decode(self, record: Record) -> list[Event]:
        own, agent = record.uuid, self._own
        events: list[Event] = [At(moment(record.timestamp))]
        if own is not None:
            if self._turns.is_copy(own, record.timestamp):
                return [Repeated()]
            if own in self._summaries:
                events.append(Titled(self._summaries[own], TitleRank.SUMMARY))
        if not self._has_project and record.type not in BOOKKEEPING:
            events += self._identify(record.whole())
        if record.is_sidechain and not self._is_subagent:
            agent = self._inline_child(record.whole(), events)
        if record.type == "assistant":
            self._assistant(agent, record, events)
        elif record.type == "user":
            self._user(agent, record, events)
        elif record.type == "api-request":
            self._request(agent, record, events)
        else:
            events += self._other(record)
        return events

    def _identify(self, record: Json) -> Iterator[Event]:
        # An injected record's time can be days older than the session.
        if is_injected(record):
            return
        if self._about:
            yield self._about
            self._about = None
        if project := text(record.get("cwd")):
            self._has_project = True
            yield About(project=project, branch=text(record.get("gitBranch")), version=text(record.get("version")))

    def _inline_child(self, record: Json, events: list[Event]) -> AgentMessages:
        key = text(record.get("agentId")) or f"{text(record.get('sessionId'))}-sidechain"
        events.append(InChild(key))
        if key not in self._children:
            self._children[key] = AgentMessages(self._stored_outputs)
            events.append(About(key))
        return self._children[key]

    def _request(self, agent: AgentMessages, record: Record, events: list[Event]) -> None:
        # Titles and compactions make requests too, and leave no answer.
        if not record.query_source or record.query_source.startswith(_OWN_REQUESTS):
            agent.begin(None)
            settings = obj(record.whole().get("params")) if record.wants_text else None
            events.append(AttemptStarted(record.params.model if record.params else None, True, settings))
            if self._presumed_housekeeping:
                events += self._presume_housekeeping(False)

    def _user(self, agent: AgentMessages, record: Record, events: list[Event]) -> None:
        earlier_id, self._prompt_id = self._prompt_id, record.prompt_id
        last_prompt, self._last_prompt = self._last_prompt, None
        if results := agent.results(record):
            events += results
            return
        joins = earlier_id is not None and earlier_id == record.prompt_id
        # Prompts that were queued together follow each other directly.
        parent = word(record.whole().get("parentUuid"))
        joins = joins or (last_prompt is not None and parent == last_prompt)
        self._turns.follow(record.uuid, None if joins else parent)
        for event in agent.user_text(record.whole(), joins=joins):
            if type(event) is CommandFailed:
                self._has_prompt = True
                events += self._presume_housekeeping(False)
            elif type(event) is Prompt:
                self._last_prompt = record.uuid
                if not (joins or record.is_sidechain or self._is_subagent):
                    events += (*self._turns.prompt(record.uuid, parent), *self._moved(record.whole()))
                if event.text == "Warmup" and record.is_sidechain:
                    events.append(Housekeeping())
                elif not self._has_prompt:
                    self._has_prompt = True
                    events += self._presume_housekeeping(False)
            elif type(event) is Note and not (self._has_prompt or self._has_answer):
                # A session may be opened for nothing but a command such as `/login`.
                self._has_prompt = self._is_subagent
                events += self._presume_housekeeping(not self._is_subagent)
            events.append(event)

    def _moved(self, record: Json) -> Iterator[Event]:
        """A session that was resumed from another folder has a second file, which opens with copied records."""
        folder = text(record.get("cwd"))
        if folder and _NOT_IN_A_NAME.sub("-", folder) == self._folder_name:
            yield Moved(folder)

    def _presume_housekeeping(self, presumed: bool) -> Iterator[Event]:
        if presumed != self._presumed_housekeeping:
            self._presumed_housekeeping = presumed
            yield Housekeeping(presumed)

    def _assistant(self, agent: AgentMessages, record: Record, events: list[Event]) -> None:
        message, self._last_prompt = record.message, None
        if message is None or message.content is UNSET:
            events.append(Unknown("assistant (with no content)"))
        elif self._ended and agent.goes_on(message, self._ended):
            events.append(self._ended)
            agent.add_blocks(message, events)
        elif message.model == SYNTHETIC:
            self._ended = None
            events += (*agent.synthetic(record.whole()), TurnEnded())
        else:
            self._answer(agent, record, message, events)

    def _answer(self, agent: AgentMessages, record: Record, message: Message, events: list[Event]) -> None:
        key = agent.key_of(message)
        is_first_answer = not self._has_answer or (key == agent.key and self._presumed_housekeeping)
        agent.begin(key)
        reason = agent.stop_word = message.stop_reason or agent.stop_word
        response = Response(key, message.model or None, identity_of(record, message), False, None, False, reason)
        events.append(response)
        agent.add_blocks(message, events)
        # Old versions leave the reason null on healthy calls.
        events += agent.usage(message, bool(message.stop_reason), True)
        self._has_answer, self._ended = True, response if reason and key and not is_first_answer else None
        if reason:
            if not agent.has_tools and reason not in _GOES_ON:
                events.append(TurnEnded())
        elif agent.last_block is not Kind.THINKING and not record.is_aborted_mid_stream:
            events.append(AttemptEnded(tentative=agent.last_block is not Kind.TOOL))
        if is_first_answer or self._presumed_housekeeping:
            self._turns.is_chained = bool(record.whole().get("parentUuid"))
            # Some versions store no subagent's prompt. Their warm-ups are one answer with no tool.
            is_unasked = self._is_subagent and is_first_answer and not (self._has_prompt or agent.has_tools)
            events += self._presume_housekeeping(is_unasked)

    def _other(self, typed: Record) -> Iterator[Event]:
        kind, attached = typed.type, typed.attachment.type if typed.attachment else ""
        if kind == "last-prompt" and typed.whole().get("rewound") is True:
            leaf = word(typed.whole().get("leafUuid"))
            yield from (*self._turns.go_on_from(leaf), *(() if leaf else (Rewound(None),)))
        if kind in IGNORED or (kind == "attachment" and not attached.startswith(_TELLING_ATTACHMENTS)):
            return
        record = typed.whole()
        if kind == "system":
            if record.get("subtype") == "local_command":
                self._turns.follow(typed.uuid, word(record.get("parentUuid")))
            yield from _system(record)
        elif kind == "attachment":
            yield from _attachment(obj(record.get("attachment")))
        elif kind == "cost-state":
            yield ReportedCost(amount(record.get("totalCostUSD")))
        elif kind == "summary":
            # It describes whichever conversation holds its last record, and that is seldom this one.
            leaf, summary = text(record.get("leafUuid")), text(record.get("summary"))
            self._summaries[leaf] = summary
            if leaf in self._turns:
                yield Titled(summary, TitleRank.SUMMARY)
        elif kind in TITLES:
            field, rank = TITLES[kind]
            yield Titled(text(record.get(field)), rank)
        else:
            yield Unknown(kind)


def _system(record: Json) -> Iterator[Event]:
    match record.get("subtype"):
        case "api_error":
            error = obj(record.get("error"))
            said = text(error.get("message")) or text(error.get("formatted")) or dump(error.get("error", ""))
            yield AttemptFailed(said.strip('"'), count(error.get("status")))
            yield RetryAnnounced(seconds(record.get("retryInMs"), 1000))
        case "compact_boundary":
            yield Compaction()
        case "local_command":
            yield Note("Local command", text(record.get("content")))
            yield from command_failure(text(record.get("content")))
        case "turn_duration":
            yield TurnEnded()


def _attachment(attachment: Json) -> Iterator[Event]:
    match attachment.get("type"):
        case "queued_command":
            said = flatten(attachment.get("prompt"))
            is_typed = attachment.get("commandMode", "prompt") == "prompt" and not is_injected(attachment)
            if is_typed and own_words(attachment.get("prompt")):
                yield Note("user", said, Role.PROMPT)
            else:
                yield Note("From Claude Code", said)
        case "structured_output":
            yield TurnEnded()
        case "hook_stopped_continuation":
            yield from (Note("Stopped by a hook", text(attachment.get("message"))), TurnEnded())
        case "hook_deferred_tool":
            yield ToolHeld(text(attachment.get("toolUseID")), text(attachment.get("toolName")))
        case "max_turns_reached":
            yield BudgetExhausted()
