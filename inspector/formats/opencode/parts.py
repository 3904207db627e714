"""The parts of opencode's answers, its errors and its counts, as both versions store and print them."""

from collections.abc import Iterator
from typing import Any

from inspector.formats.opencode.edits import edits_in
from inspector.plugin import (
    At,
    AttemptEnded,
    AttemptFailed,
    AttemptStarted,
    Cause,
    ChildReturned,
    Commands,
    Content,
    Event,
    Facts,
    Kind,
    RetryAnnounced,
    Tokens,
    ToolAsked,
    ToolEnded,
    ToolState,
    option,
    with_cache_added,
)
from inspector.plugin.fields import Json, count, dump, flatten, integer, obj, seconds, text, word

_CAUSES = {
    **dict.fromkeys(("ProviderAuthError", "provider.auth"), Cause.AUTH),
    **dict.fromkeys(("provider.rate-limit", "provider.quota"), Cause.RATE_LIMIT),
    **dict.fromkeys(("ContextOverflowError", "provider.invalid-request"), Cause.BAD_REQUEST),
    "provider.internal": Cause.PROVIDER,
    "provider.transport": Cause.TRANSPORT,
}
_STOP_WORDS = {
    "MessageOutputLengthError": "length",
    "ContentFilterError": "content-filter",
    "provider.content-filter": "content-filter",
}
_REJECTED = ("The user rejected permission", "The user has specified a rule which prevents")
_HEADERS = {"data": "responseHeaders", "response": "headers"}


def resume(facts: Facts) -> Commands:
    session = option("--session", facts.id)
    return Commands(("opencode", *session), ("opencode", "run", *session))


def milliseconds(times: Any, name: str) -> float | None:
    return seconds(obj(times).get(name), 1000)


def without_headers(holder: Json) -> Json:
    """Leave out an error's response headers, which can hold cookies and account ids."""
    for section, key in _HEADERS.items():
        if key in (inside := obj(obj(holder.get("error")).get(section))):
            holder = {**holder, "error": {**holder["error"], section: {**inside, key: "(not shown)"}}}
    return holder


def tool_started_at(part: Json) -> float | None:
    own_times, state_times = part.get("time"), obj(part.get("state")).get("time")
    return milliseconds(state_times, "start") or milliseconds(own_times, "ran") or milliseconds(own_times, "created")


def part_events(part: Json, model: str | None, *, owes_call: bool) -> Iterator[Event]:
    match kind := part.get("type"):
        case "step-start":  # There is one for each stream that opened. An HTTP error leaves none.
            yield AttemptStarted(model)
        case "text" | "reasoning":
            is_whole = "start" not in obj(part.get("time")) or "end" in part["time"]
            yield Content(Kind.TEXT if kind == "text" else Kind.THINKING, text(part.get("text")), closes=is_whole)
        case "retry":
            yield from (failure_in(part), RetryAnnounced())
        case "tool":
            yield from _tool(part, owes_call)


def _tool(part: Json, owes_call: bool) -> Iterator[Event]:
    state, tool_id = obj(part.get("state")), text(part.get("callID") or part.get("id"))
    yield At(tool_started_at(part))
    yield ToolAsked(tool_id, text(part.get("tool") or part.get("name")), state.get("input", {}))
    if state.get("status") not in ("completed", "error"):
        return
    # Version 2 prints a tool's metadata one level deeper than it stores it.
    metadata = obj(obj(state.get("metadata")).get("metadata")) or obj(state.get("metadata"))
    error, code = (
        text(state.get("error")) or text(obj(state.get("error")).get("message")),
        integer(metadata.get("exit")),
    )
    if error.startswith(_REJECTED) or text(obj(state.get("error")).get("type")).startswith("permission"):
        outcome = ToolState.DECLINED
    else:
        outcome = ToolState.FAILED if code or state["status"] == "error" else ToolState.OK
    yield At(milliseconds(state.get("time"), "end") or milliseconds(part.get("time"), "completed"))
    output = text(state.get("output")) or flatten(state.get("content")) or error
    yield ToolEnded(tool_id, output, outcome, code, owes_call, edits_in(metadata, output, obj(state.get("input"))))
    if child := word(metadata.get("sessionId") or metadata.get("sessionID")):
        yield ChildReturned(child)


def error_name(holder: Json) -> str:
    error = obj(holder.get("error"))
    return text(error.get("name") or error.get("type"))


def is_abort(holder: Json) -> bool:
    return error_name(holder) in ("MessageAbortedError", "aborted")


def stop_word_in_error(holder: Json) -> str | None:
    """Some errors only say why a call that completed has stopped."""
    return _STOP_WORDS.get(error_name(holder))


def failure_in(holder: Json) -> AttemptFailed:
    error, name = obj(without_headers(holder).get("error")), error_name(holder)
    details = obj(error.get("data")) or error
    status = count(details.get("statusCode") or details.get("status"))
    return AttemptFailed(text(details.get("message")) or name, status, _CAUSES.get(name), dump(error))


def tokens_in(holder: Json) -> Tokens:
    tokens, cache = obj(holder.get("tokens")), obj(obj(holder.get("tokens")).get("cache"))
    given, output = count(tokens.get("input")), count(tokens.get("output"))
    read, written = count(cache.get("read")), count(cache.get("write"))
    if not (given or output or read or written):  # Zeros stand in until a call has finished.
        return Tokens()
    if output is not None:
        output += count(tokens.get("reasoning")) or 0
    return with_cache_added(given, output, read, written)


def ending_for(reason: str | None, tokens: Tokens, *, has_tools: bool) -> AttemptEnded | AttemptFailed:
    """A stream that broke off is stored with the reason `other`, no output tokens and no error."""
    if reason == "other" and not tokens.output and not has_tools:
        said = "the stream ended before the answer did"
        return AttemptFailed(said, cause=Cause.TRANSPORT, text=dump({"finish": reason}))
    return AttemptEnded(reason)
