"""Qwen Code: session files with their subagents, and captures of `qwen -p`.

Both have the same envelope as Claude Code's, so only what is inside it identifies them.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from inspector.formats.qwen.processes import SessionDriver
from inspector.plugin import (
    About,
    AttemptFailed,
    Commands,
    Decoder,
    Event,
    Facts,
    FileStart,
    Format,
    Interrupted,
    Log,
    Match,
    Response,
    Returned,
    Titled,
    TurnEnded,
    expand_home,
    option,
)
from inspector.plugin.advanced import files, unpacked_name
from inspector.plugin.fields import Json, obj, read_object, text, word

_SESSION_NAME = re.compile(r".*/chats/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl")


def _match(start: FileStart) -> Match:
    if any(_is_stored(record) or _is_captured(record) for record in start.records):
        return Match.CERTAIN
    return Match.NAME_ONLY if _SESSION_NAME.fullmatch(start.path) else Match.NO


def _is_stored(record: Json) -> bool:
    has_own_content = "parts" in obj(record.get("message")) or "systemPayload" in record
    return has_own_content and "sessionId" in record and "uuid" in record


def _is_captured(record: Json) -> bool:
    """Where the first record is lost, a message still shows by having its record's id."""
    is_own_message = "uuid" in record and obj(record.get("message")).get("id") == record["uuid"]
    has_total = "total_tokens" in obj(obj(record.get("message")).get("usage"))
    return "session_id" in record and ("qwen_code_version" in record or (is_own_message and has_total))


def _open(start: FileStart) -> Log:
    # The decoders take 3 ms to import, which a command that the cache answers is spared.
    from inspector.formats.qwen.session import MOST_ATTEMPTS, SessionDecoder
    from inspector.formats.qwen.stream import StreamDecoder

    first = next(filter(_is_stored, start.records), None)
    if first is None:
        return Log(StreamDecoder, _resume)
    session, project = text(first.get("sessionId")), text(first.get("cwd"))
    about = About(session, project, branch=text(first.get("gitBranch")), version=text(first.get("version")))
    stem = os.path.splitext(unpacked_name(start.path))[0]
    if first.get("isSidechain") is True:
        return _open_subagent(SessionDecoder, stem, text(first.get("agentId")), about)
    runtime, store = f"{stem}.runtime.json", os.path.dirname(os.path.dirname(stem))
    return Log(
        partial(SessionDecoder, about, None, f"{store}/subagents/{os.path.basename(session)}"),
        _resume,
        SessionDriver(runtime, project),
        interactive=files.status(runtime) is not None,
        retry_limit=MOST_ATTEMPTS,
        # Only a provider's errors are recorded, and not the CLI's own, such as a context that is too large.
        hides_failures=True,
        scope=f"{store}/{session}",
        side_files=(runtime,),
        whole_texts=True,
    )


def _open_subagent(decoder: Callable[[About, str | None], Decoder], stem: str, own_id: str, session: About) -> Log:
    """A subagent's driver keeps its file open. How it ended is noted in a file beside it."""
    meta_path = f"{stem}.meta.json"
    meta = read_object(meta_path)
    about = About(
        own_id, session.project, text(meta.get("parentAgentId")) or session.id, session.branch, session.version
    )
    model = word(meta.get("model") or obj(meta.get("persistedCliFlags")).get("model"))
    return Log(
        partial(decoder, about, model),
        hides_failures=not meta,
        scope=f"{os.path.dirname(os.path.dirname(os.path.dirname(stem)))}/{session.id}",
        side_files=(meta_path,),
        side_events=partial(_subagent_notes, meta_path),
        whole_texts=True,
    )


def _subagent_notes(path: str) -> Iterator[Event]:
    meta = read_object(path)
    yield Titled(text(meta.get("description")))
    status = meta.get("status")
    if status == "failed":
        # The key makes this one call, however often the file is read.
        said = text(meta.get("lastError")) or "Qwen Code marked the subagent as failed"
        yield from (Response(f"failure {meta.get('resumeCount')}"), AttemptFailed(said, text=said))
    elif status == "cancelled":
        yield Interrupted()
    if status in ("completed", "failed", "cancelled"):
        yield from (TurnEnded(), Returned())


def _resume(facts: Facts) -> Commands:
    command = ("qwen", *option("--resume", facts.id))
    return Commands(command, (*command, "--prompt-interactive"), facts.folder or None)


def _relatives(path: str) -> Iterator[str]:
    chats, name = os.path.split(path)
    session = os.path.splitext(unpacked_name(name))[0]
    below = files.files_below(f"{os.path.dirname(chats)}/subagents/{session}", 0)
    return (each for each in below if unpacked_name(each).endswith(".jsonl"))


def _default_places(environment: Mapping[str, str]) -> list[str]:
    home = expand_home(environment, environment.get("QWEN_HOME") or "~/.qwen")
    chosen = environment.get("QWEN_RUNTIME_DIR")
    chosen = chosen or text(obj(read_object(f"{home}/settings.json").get("advanced")).get("runtimeOutputDir"))
    return [os.path.join(expand_home(environment, chosen) or home, "projects")]


FORMAT = Format("qwen", "a Qwen Code session, or a capture of qwen -p", _match, _open, _default_places, _relatives)
