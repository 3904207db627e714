"""Gemini CLI: session files with their subagents, and captures of `gemini -p`."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial

from inspector.plugin import About, Commands, Facts, FileStart, Format, Log, Match, Retention, option, under_home
from inspector.plugin.advanced import ProgramInFolder, files, records_start, unpacked_name
from inspector.plugin.fields import Json, obj, parse, read_object, text

_SESSION_NAME = re.compile(r"session-[0-9-]{10}T[0-9-]+[0-9a-f]{8}\.jsonl?")
# Older versions wrote one document, which can be too long to parse for recognition. Its messages follow its header.
_DOCUMENT_HEADER = re.compile(rb'\s*(\{[^{}]*?),\s*"messages"\s*:\s*\[')
_SPEAKER = re.compile(rb'"type"\s*:\s*"(gemini|qwen)"')
_HEADER_SIZE = 4 << 10
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def _match(start: FileStart) -> Match:
    if _document_header(start.data):
        # Early versions of Qwen Code wrote the same document.
        speaker = _SPEAKER.search(start.data)
        if speaker is None:
            return Match.NO if "/.qwen/" in start.path else Match.WEAK
        return Match.CERTAIN if speaker[1] == b"gemini" else Match.NO
    if any(_is_header(record) or _is_capture(record) for record in start.records):
        return Match.CERTAIN
    is_named = _SESSION_NAME.fullmatch(os.path.basename(start.path)) and "/.qwen/" not in start.path
    return Match.NAME_ONLY if is_named else Match.NO


def _is_header(record: Json) -> bool:
    return "sessionId" in record and "projectHash" in record and "type" not in record


def _document_header(data: bytes) -> Json:
    found = _DOCUMENT_HEADER.match(data, 0, _HEADER_SIZE)
    header = obj(parse(found[1] + b"}")) if found else {}
    return header if _is_header(header) else {}


def _is_capture(record: Json) -> bool:
    if "type" in record:
        return record["type"] == "init" and record.keys() >= {"session_id", "model", "timestamp"}
    has_answer = record.keys() & {"response", "error"} and obj(record.get("stats")).keys() >= {"models", "tools"}
    has_only_error = record.keys() == {"session_id", "error"} and obj(record["error"]).keys() >= {"type", "message"}
    return bool(has_answer or has_only_error)


def _open(start: FileStart) -> Log:
    # The decoders take 3 ms to import, which a command that the cache answers is spared.
    from inspector.formats.gemini.session import SessionDecoder
    from inspector.formats.gemini.stream import StreamDecoder

    header = _document_header(start.data) or next(filter(_is_header, start.records), {})
    if not header:
        return Log(StreamDecoder, _resume)
    folder, name = os.path.split(start.path)
    is_subagent = header.get("kind") == "subagent"
    chats, parent = folder, ""
    if is_subagent and os.path.basename(folder) != "chats":
        chats, parent = os.path.split(folder)
    store = os.path.dirname(chats)
    notes = f"{store}/.project_root", f"{os.path.dirname(os.path.dirname(store))}/projects.json"
    project = _working_folder(*notes, text(header.get("projectHash")))
    return Log(
        partial(SessionDecoder, About(text(header.get("sessionId")), project, parent), is_subagent),
        _resume,
        ProgramInFolder("gemini", project, one_each=not is_subagent),
        hides_failures=True,
        list_key="messages" if _document_header(start.data) or "messages" in header else None,
        scope=chats,
        side_files=notes,
        # A resume copies an old document into a file of lines beside it.
        series=f"{folder}/{os.path.splitext(unpacked_name(name))[0]} {text(header.get('sessionId'))}",
    )


def _working_folder(note: str, listing: str, project_hash: str) -> str:
    """No record names the working folder. It is noted in `tmp/<project>`, or in a list above that."""
    if noted := files.read_text(note).strip():
        return noted
    projects = obj(read_object(listing).get("projects"))
    return next((each for each in projects if hashlib.sha256(each.encode()).hexdigest() == project_hash), "")


def _resume(facts: Facts) -> Commands:
    if facts.parent:
        return Commands()
    command = ("gemini", *option("--resume", facts.id))
    return Commands(command, (*command, "--prompt-interactive"), facts.folder or None)


def _relatives(path: str) -> Iterator[str]:
    """Yield a session's subagents. At every depth, they lie in `chats/<the id of their parent>`."""
    try:
        named = re.search(rb'"sessionId"\s*:\s*"([\w-]+)"', records_start(path, _HEADER_SIZE))
    except OSError:
        return
    chats, parents = os.path.dirname(path), [named[1].decode()] if named else []
    for parent in parents:
        for name in sorted(files.names_in(f"{chats}/{parent}")):
            child, extension = os.path.splitext(unpacked_name(name))
            if extension in (".jsonl", ".json") and child not in parents:
                parents.append(child)
                yield f"{chats}/{parent}/{name}"


def _default_places(environment: Mapping[str, str]) -> list[str]:
    return [os.path.join(environment.get("GEMINI_CLI_HOME") or under_home(environment), ".gemini", "tmp")]


def _retention(path: str) -> Retention | None:
    home, inside, _ = path.rpartition("/.gemini/tmp/")
    settings = f"{home}/.gemini/settings.json"
    chosen = obj(obj(read_object(settings).get("general")).get("sessionRetention")) if inside else {}
    age = re.fullmatch(r"([0-9]{1,6})([hdwm])", text(chosen.get("maxAge")) or "30d")
    if not (inside and age) or chosen.get("enabled") is False:
        return None
    days = int(age[1]) * _DAYS_IN[age[2]]
    return Retention("Gemini CLI deletes sessions", days, f"general.sessionRetention.maxAge in {settings}")


FORMAT = Format(
    "gemini",
    "a Gemini CLI session, or a capture of gemini -p",
    _match,
    _open,
    _default_places,
    _relatives,
    retention=_retention,
)
