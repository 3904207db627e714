"""Decodes Goose's messages. A call with several tools is stored in several rows, of which the first has its usage."""

import re
from collections.abc import Iterator

from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    Cause,
    ChildReturned,
    Content,
    Event,
    Kind,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    RunTotals,
    RunUsage,
    SideCall,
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
from inspector.plugin.fields import Json, amount, count, dump, flatten, integer, obj, objects, seconds, text, word

_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_TOTALS = ("input", "output", "cache_read", "cache_write")
_ERROR = "Ran into this error: "
_ADVICE = "\n\nPlease retry"
_STATUS = re.compile(r"(?:[Ss]tatus: |\()([45][0-9]{2})\b")
_CAUSES = {"authentication": Cause.AUTH, "contextLengthExceeded": Cause.BAD_REQUEST}
_WORDING = {"Rate limit": Cause.RATE_LIMIT, "Server error": Cause.PROVIDER, "Network error": Cause.TRANSPORT}
_SPOKEN = {"text": Kind.TEXT, "thinking": Kind.THINKING, "reasoning": Kind.THINKING}
_NOTICES = ("systemNotification", "conversationCompacted", "contextLengthExceeded", "summarizationRequested")


class MessageDecoder:
    def __init__(self) -> None:
        self._calls = 0
        self._follows_answer = self._has_usage = False
        self._header: Json = {}

    def decode(self, record: Json) -> Iterator[Event]:
        blocks, metadata = objects(record.get("content")), obj(record.get("metadata"))
        yield At(seconds(record.get("created")))
        match record.get("role"):
            case None if "working_dir" in record:
                self._header = record
                yield from (
                    About(project=text(record["working_dir"])),
                    Titled(text(record.get("description")), TitleRank.GENERATED),
                )
            case "closing":
                for call in objects(record.get("beside")):
                    tokens = Tokens(*(count(call.get(f"{name}_tokens")) for name in _TOTALS))
                    yield At(seconds(call.get("created_timestamp")))
                    yield SideCall("compaction", word(call.get("model")), tokens, amount(call.get("cost")))
                yield from self._closing(obj(record.get("totals")), objects(record.get("logged")))
            case "assistant" | "user" if record.get("content") is None:
                yield Unknown("(unparseable record)")
            case "assistant" | "user" if _is_aside(blocks, metadata):
                yield Note("From Goose", "\n".join(text(each.get("text") or each.get("msg")) for each in blocks))
            case "assistant":
                yield from self._answer(record, blocks, metadata)
            case "user":
                self._follows_answer = False
                yield from (event for each in blocks if each.get("type") == "toolResponse" for event in _result(each))
                if said := flatten([each for each in blocks if each.get("type") in ("text", "image")]):
                    yield Prompt(said, joins=True)
            case other:
                yield Unknown(other)

    def _answer(self, record: Json, blocks: list[Json], metadata: Json) -> Iterator[Event]:
        usage, requests = obj(metadata.get("usage")), [each for each in blocks if each.get("type") == "toolRequest"]
        error = next(
            (each for each in blocks if each.get("type") == "error" or text(each.get("text")).startswith(_ERROR)), None
        )
        is_later_tool = bool(requests and obj(requests[0].get("_meta")).get("goose.toolCall.providerIndex"))
        goes_on = (is_later_tool and not usage) or (self._follows_answer and not (usage and self._has_usage))
        if error or not goes_on:
            self._calls, self._has_usage = self._calls + 1, False
        self._follows_answer, self._has_usage = not error, self._has_usage or bool(usage)
        # A fork copies rows, with their times and their usage.
        identity = f"{record.get('created')} {dump(usage)} {dump(blocks)[:200]}" if usage else None
        yield Response(str(self._calls), word(obj(metadata.get("inference")).get("requestedModel")), identity)
        if usage:
            yield Usage(Tokens(*(count(usage.get(name)) for name in _COUNTS)), usd=amount(usage.get("cost")))
        if error:
            yield from (_failure(text(error.get("message") or error.get("text")), error), TurnEnded())
            return
        for block in blocks:
            if kind := _SPOKEN.get(text(block.get("type"))):
                yield Content(kind, text(block.get("text") or block.get("thinking")))
        yield from map(_asked_in, requests)
        yield AttemptEnded("length" if metadata.get("outputTokenLimitReached") else None)
        if self._header:  # Older files have only their totals, which come first.
            yield from self._closing(self._header, [])
            self._header = {}
        yield from () if requests else (TurnEnded(),)

    def _closing(self, totals: Json, logged: list[Json]) -> Iterator[Event]:
        """The totals also have the calls whose rows have gone."""
        if any(tokens := Tokens(*(count(totals.get(f"accumulated_{name}_tokens")) for name in _TOTALS))):
            yield RunTotals((RunUsage(word(totals.get("model")), tokens),))
        for error in logged:
            yield from (At(seconds(error.get("at"))), Response(model=word(totals.get("model"))))
            yield from (
                _failure(text(error.get("message")), error),
                TurnEnded() if error.get("is_final") else RetryAnnounced(),
            )


def _is_aside(blocks: list[Json], metadata: Json) -> bool:
    if metadata.get("usage") or any(each.get("type") in ("toolRequest", "toolResponse", "error") for each in blocks):
        return False
    is_hidden = metadata.get("turnContext") is True or metadata.get("userVisible") is False
    return is_hidden or bool(blocks and all(each.get("type") in _NOTICES for each in blocks))


def _failure(said: str, recorded: Json) -> AttemptFailed:
    said, status = said.removeprefix(_ERROR).partition(_ADVICE)[0], _STATUS.search(said)
    by_wording = next((cause for words, cause in _WORDING.items() if words in said[:60]), None)
    return AttemptFailed(
        said, status and int(status[1]), _CAUSES.get(text(recorded.get("kind")), by_wording), dump(recorded)
    )


def _asked_in(request: Json) -> ToolAsked:
    call = obj(obj(request.get("toolCall")).get("value"))
    name, given = text(call.get("name")).removeprefix("developer__"), call.get("arguments")
    writes = name == "text_editor" and obj(given).get("command") != "view"
    return ToolAsked(text(request.get("id")), name, given, kind=ToolKind.WRITER if writes else None)


def _result(block: Json) -> Iterator[Event]:
    result = obj(block.get("toolResult"))
    value = obj(result.get("value"))
    code = integer(obj(value.get("structuredContent")).get("exit_code"))
    output = flatten(value.get("content") or result.get("value")) or text(result.get("error"))
    has_failed = code or value.get("isError") is True or result.get("status") == "error"
    state = (
        ToolState.DECLINED
        if output.startswith("The user has declined")
        else ToolState.FAILED
        if has_failed
        else ToolState.OK
    )
    yield ToolEnded(text(block.get("id")), output, state, code)
    if child := text(obj(value.get("_meta") or block.get("_meta")).get("subagent_session_id")):
        yield ChildReturned(child)
