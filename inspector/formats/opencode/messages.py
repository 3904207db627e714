"""Decodes opencode's stored messages. An assistant's message is one call."""

from collections.abc import Iterator
from typing import Any

from inspector.formats.opencode.parts import (
    ending_for,
    failure_in,
    is_abort,
    milliseconds,
    part_events,
    stop_word_in_error,
    tokens_in,
    tool_started_at,
)
from inspector.plugin import (
    At,
    AttemptEnded,
    AttemptFailed,
    Cause,
    Checkpoint,
    Compaction,
    Damaged,
    Event,
    Interrupted,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    Role,
    SideCall,
    Tokens,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
)
from inspector.plugin.fields import Json, amount, flatten, obj, objects, text, word

_USERS_COMMAND = "The following tool was executed by the user"
_NOTES = {"synthetic": "From opencode", "system": "From opencode", "skill": "Skill"}


class MessageDecoder:
    """A record is a message with its `parts`. Version 1 gives it a `role`, and version 2 a `type`."""

    def __init__(self) -> None:
        self._unfinished = self._gave_no_reason = self._failed = self._users_command_follows = False

    def decode(self, record: Json) -> Iterator[Event]:
        parts = objects(record.get("parts")) or objects(record.get("content"))
        yield At(milliseconds(record.get("time"), "created"))
        yield Checkpoint(f"before {record.get('id')}")
        match kind := record.get("role") or record.get("type"):
            case "assistant" if self._users_command_follows:
                self._users_command_follows = False
                states = (obj(part.get("state")) for part in parts if part.get("type") == "tool")
                yield from (_command(obj(state.get("input")).get("command"), state.get("output")) for state in states)
            case "assistant":
                yield from self._answer(record, parts)
            case "user":
                yield from self._user(record, parts)
            case "idle":
                yield from self._idle(record)
            case "shell":
                yield _command(record.get("command"), obj(record.get("output")).get("output") or record.get("output"))
            case "compaction":
                yield Compaction(text(record.get("summary")))
                if any(tokens := tokens_in(record)):
                    yield SideCall(
                        "compaction", word(obj(record.get("model")).get("id")), tokens, amount(record.get("cost"))
                    )
            case str() if kind in _NOTES:
                yield Note(_NOTES[kind], text(record.get("text")))
            case _ if not text(kind).endswith("-switched"):
                yield Unknown(kind)
        yield Checkpoint(f"after {record.get('id')}")

    def _user(self, record: Json, parts: list[Json]) -> Iterator[Event]:
        texts = [part for part in parts if part.get("type") == "text"]
        said = text(record.get("text")) or flatten(texts)
        self._users_command_follows = said.startswith(_USERS_COMMAND)
        if any(part.get("type") == "compaction" for part in parts):
            if self._gave_no_reason:
                self._unfinished = self._gave_no_reason = False
                yield AttemptFailed("the context window was full", cause=Cause.BAD_REQUEST, text="")
            yield Compaction()
        elif texts and all(part.get("synthetic") or part.get("ignored") for part in texts) and len(texts) == len(parts):
            yield from () if self._users_command_follows else (Note("From opencode", said),)
        elif self._unfinished:  # A prompt that is typed during a call waits its turn.
            yield Note("user", said, Role.PROMPT)
        else:
            self._failed = False
            yield Prompt(said, joins=True, title=flatten([part for part in texts if not part.get("synthetic")]) or said)

    def _answer(self, message: Json, parts: list[Json]) -> Iterator[Event]:
        created, streamed, completed = (
            milliseconds(message.get("time"), t) for t in ("created", "streamed", "completed")
        )
        model = word(message.get("modelID") or obj(message.get("model")).get("id"))
        closing = next((part for part in reversed(parts) if part.get("type") == "step-finish"), {})
        tools = [part for part in parts if part.get("type") == "tool"]
        reason = word(message.get("finish") or closing.get("reason"))
        tokens = tokens_in(message) if any(tokens_in(message)) else tokens_in(closing)
        if self._unfinished:
            yield TurnStarted()
        first_start = next((part for part in parts if part.get("type") == "step-start"), None)
        # A fork copies messages under new ids, with the same times and counts.
        yield Response(None, model, f"{created} {completed} {tokens}" if created else None, started_at=created)
        for part in parts:
            # Version 1 stores a call's message before it makes the call, and version 2 once the answer begins.
            yield from () if part is first_start else part_events(part, model, owes_call="role" not in message)
        if "retry" in message and not completed:
            yield from (failure_in(obj(message["retry"])), RetryAnnounced())
        if message.get("damaged") or created is None:
            yield Damaged(f"message {text(message.get('id'))} or one of its parts is unparseable")
        if any(tokens):
            yield Usage(tokens, usd=amount(message.get("cost")) or amount(closing.get("cost")))
        # `completed` includes the tools' time.
        yield At(streamed or min(filter(None, (completed, *map(tool_started_at, tools))), default=None))
        yield from self._ending(message, reason, tokens, tools)
        self._gave_no_reason = self._unfinished and completed is not None

    def _ending(self, message: Json, reason: str | None, tokens: Tokens, tools: list[Json]) -> Iterator[Event]:
        reason = reason if reason != "error" else None
        reason = reason or stop_word_in_error(message)
        has_error = bool(message.get("error") or message.get("finish") == "error")
        # The reason is written only once the tools have returned.
        tools_began = any(obj(tool.get("state")).get("status") in ("running", "completed") for tool in tools)
        self._unfinished, self._failed = not (reason or has_error), False
        if is_abort(message):
            yield from (AttemptEnded(reason),) if reason or tools else ()
            yield Interrupted(in_tool=True)
        elif has_error and reason in (None, "unknown"):
            self._failed = True
            yield from (failure_in(message), TurnEnded())
        elif reason or tools_began:
            yield ending_for(reason, tokens, has_tools=bool(tools))
            if not tools or "structured" in message:
                yield TurnEnded()

    def _idle(self, record: Json) -> Iterator[Event]:
        """Version 2 closes each turn with its outcome."""
        if record.get("outcome") == "interrupted":
            yield Interrupted()
        elif record.get("outcome") == "failed" and not self._failed:
            yield failure_in(record)
        self._unfinished = self._unfinished and record.get("outcome") == "succeeded"
        yield TurnEnded()


def _command(command: Any, output: Any) -> Note:
    return Note("Command run by the user", f"$ {text(command)}\n{text(output)}")
