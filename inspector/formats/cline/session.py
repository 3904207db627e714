"""Decodes a session's messages. An assistant's message is one call."""

import re
from collections.abc import Iterator

from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    CallExpected,
    Content,
    Event,
    Interrupted,
    Kind,
    Note,
    Prompt,
    Response,
    RunnerError,
    Titled,
    TitleRank,
    Tokens,
    ToolAsked,
    ToolEnded,
    ToolKind,
    ToolState,
    TurnEnded,
    Unknown,
    Usage,
)
from inspector.plugin.fields import Json, amount, count, dump, flatten, obj, objects, parse, seconds, text, word
from inspector.plugin.paths import read_json

_KINDS = {"run_commands": ToolKind.SHELL, "editor": ToolKind.WRITER}
_NAMES = {"ask_question": "ask_user"}
_WRAPPING = re.compile(r"</?user_input[^<>]*>")
_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class SessionDecoder:
    def __init__(self, manifest: str, about: About) -> None:
        self._manifest, self._about = manifest, about
        self._has_failed = self._is_in_a_tool = False

    def decode(self, record: Json) -> Iterator[Event]:
        blocks, metadata = objects(record.get("content")), obj(record.get("metadata"))
        yield from (At(seconds(record.get("ts"), 1000)), self._about)
        match record.get("role"):
            case None if "sessionId" in record:
                yield About(text(record["sessionId"]), version=text(obj(record.get("origin")).get("version")))
            case "assistant":
                yield from self._answer(record, blocks, metadata)
            case "user":
                yield from self._user(blocks, metadata)
            case other:
                yield Unknown(other)

    def close(self, rest: Json) -> Iterator[Event]:
        manifest = obj(read_json(self._manifest))
        status, metadata = manifest.get("status"), obj(manifest.get("metadata"))
        yield About(project=text(manifest.get("cwd")))
        if self._about.parent:
            return
        yield Titled(text(metadata.get("title")), TitleRank.GENERATED)
        if status == "cancelled":
            yield Interrupted(in_tool=self._is_in_a_tool)
        elif status in ("completed", "idle") and not self._is_in_a_tool:
            yield TurnEnded()
        # Cline marks a killed session as failed, once it notices that the process has gone.
        elif status == "failed" and not (self._has_failed or metadata.get("terminal_marker")):
            yield from (TurnEnded(), RunnerError("its session is marked as failed", path=self._manifest))

    def _answer(self, record: Json, blocks: list[Json], metadata: Json) -> Iterator[Event]:
        self._has_failed, metrics = metadata.get("displayRole") == "error", obj(record.get("metrics"))
        if metadata.get("displayOnly") and not self._has_failed:
            yield Note("From Cline", flatten(blocks))
            return
        identity = word(record.get("id")) and f"{record['id']} {record.get('ts')}"
        yield Response(model=word(obj(record.get("modelInfo")).get("id")), identity=identity)
        yield Usage(Tokens(*(count(metrics.get(name)) for name in _COUNTS)), usd=amount(metrics.get("cost")))
        if self._has_failed:
            yield from (AttemptFailed(flatten(blocks), text=dump(record)), TurnEnded())
            return
        for block in blocks:
            if block.get("type") == "tool_use":
                name = text(block.get("name"))
                yield ToolAsked(
                    text(block.get("id")), _NAMES.get(name, name), block.get("input"), kind=_KINDS.get(name)
                )
            elif block.get("type") in ("text", "thinking"):
                yield Content(Kind.TEXT if block["type"] == "text" else Kind.THINKING, text(block.get(block["type"])))
        self._is_in_a_tool = any(block.get("type") == "tool_use" for block in blocks)
        yield from (AttemptEnded(),) if self._is_in_a_tool else (AttemptEnded(), TurnEnded())

    def _user(self, blocks: list[Json], metadata: Json) -> Iterator[Event]:
        self._has_failed = False
        for block in (each for each in blocks if each.get("type") == "tool_result"):
            self._is_in_a_tool = False
            yield (ended := _ended(block))
            if block.get("name") == "submit_and_exit" and ended.state is ToolState.OK:
                yield TurnEnded()
        said = flatten([each for each in blocks if each.get("type") != "tool_result"])
        if said and metadata.get("userRunSpan") == 0:
            yield from (Note("From Cline", said), CallExpected())
        elif said:
            yield Prompt(_WRAPPING.sub("", said), joins=True)


def _ended(block: Json) -> ToolEnded:
    """A tool says inside its result whether each thing that it was asked succeeded."""
    content = block.get("content")
    value = parse(text(content).encode()) if text(content).startswith(("{", "[")) else content
    outcomes = [each for each in objects(value) or [obj(value)] if "success" in each or "error" in each]
    said = (flatten(each.get(key)) for each in outcomes for key in ("result", "error"))
    has_failed = block.get("is_error") is True or any(each.get("success") is False for each in outcomes)
    output = "\n".join(filter(None, said)) if outcomes else flatten(content)
    return ToolEnded(text(block.get("tool_use_id")), output, ToolState.FAILED if has_failed else ToolState.OK)
