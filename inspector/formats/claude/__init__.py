"""Claude Code: session files with their subagents, and captures of `claude -p`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

from inspector.formats.claude.kinds import BOOKKEEPING
from inspector.formats.claude.processes import driver_of_session, registered_sessions
from inspector.plugin import (
    About,
    Commands,
    Event,
    Facts,
    FileStart,
    Format,
    Housekeeping,
    Log,
    Match,
    Retention,
    Returned,
    Titled,
    option,
    under_home,
)
from inspector.plugin.advanced import files, records_start, unpacked_name
from inspector.plugin.fields import Json, amount, obj, read_object, text

_STREAM_TYPES = ("system", "assistant", "user", "stream_event", "result")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SUBAGENT_DEPTH = 4
_FIRST_RECORD = 64 << 10


def _match(start: FileStart) -> Match:
    if fit := max(_as_session(start.records), _as_capture(start.records)):
        return fit
    folder, name = os.path.split(start.path)
    in_its_place = os.path.basename(os.path.dirname(folder)) == "projects" and name.endswith(".jsonl")
    return Match.NAME_ONLY if in_its_place and _UUID.match(name) else Match.NO


def _as_session(records: Sequence[Json]) -> Match:
    """Other programs have copied the envelope, so only what is inside it is certain."""
    best = Match.NO
    for record in records:
        kind, message = record.get("type"), obj(record.get("message"))
        if kind in ("user", "assistant") and record.keys() & {"sessionId", "parentUuid"}:
            if "content" in message:
                return Match.CERTAIN
            if "parts" in message:
                return Match.NO
        if (kind in (*BOOKKEEPING, "api-request") and record.keys() & {"sessionId", "leafUuid", "snapshot"}) or (
            kind and "parentUuid" in record and "sessionId" in record
        ):
            best = Match.WEAK
    return best


def _as_capture(records: Sequence[Json]) -> Match:
    own = [record for record in records if "session_id" in record and record.get("type") in _STREAM_TYPES]
    init = next((record for record in own if record.get("subtype") == "init"), {})
    if "claude_code_version" in init:
        return Match.CERTAIN
    if any(key.endswith("_code_version") for key in init):  # Another program's.
        return Match.NO
    is_its_shape = any(
        record.keys() & {"subtype", "event"} or "content" in obj(record.get("message")) for record in own
    )
    return Match.WEAK if is_its_shape else Match.NO


def _open(start: FileStart) -> Log:
    # The decoders take 7 ms to import, which a command that the cache answers is spared.
    from inspector.formats.claude.records import Record
    from inspector.formats.claude.session import SAYS_NOTHING, SessionDecoder
    from inspector.formats.claude.stream import StreamDecoder

    if _as_capture(start.records) > _as_session(start.records):
        return Log(StreamDecoder, _resume)
    folder, name = os.path.split(start.path)
    stem = os.path.splitext(unpacked_name(name))[0]
    session = _session_in(start.records)
    first = next((record for record in start.records if "isSidechain" in record or "agentId" in record), {})
    is_subagent = first.get("isSidechain", bool(first)) is True
    meta = f"{folder}/{stem}.meta.json"
    if is_subagent:
        about = About(text(first.get("agentId")) or stem.removeprefix("agent-"), parent=session)
        above, inside, _ = f"{folder}/".rpartition("/subagents/")
        folder = os.path.dirname(above) if inside else folder
    else:
        # A resumed file may open with records copied from the session before it.
        session = stem if _UUID.fullmatch(stem) or not session else session
        about = About(session)
    stored_outputs = f"{folder}/{session}/tool-results" if _UUID.fullmatch(session) else ""
    return Log(
        partial(SessionDecoder, about, is_subagent, os.path.basename(folder), stored_outputs),
        _resume,
        driver_of_session(folder, session, start, is_subagent),
        scope=folder,
        side_files=(meta,) if is_subagent else (),
        side_events=partial(_subagent_notes, meta) if is_subagent else tuple,
        whole_texts=True,
        stored_texts=stored_outputs or None,
        skip=SAYS_NOTHING,
        fields=Record,
    )


def _session_in(records: Sequence[Json]) -> str:
    return next((text(record["sessionId"]) for record in records if "sessionId" in record), "")


def _subagent_notes(path: str) -> Iterator[Event]:
    meta = read_object(path)
    if meta:
        yield Housekeeping(False)
    yield Titled(text(meta.get("description")))
    if meta.get("finished") is True:
        yield Returned()


def _resume(facts: Facts) -> Commands:
    if facts.parent:
        return Commands()
    command = ("claude", *option("--resume", facts.id))
    return Commands(command, command, facts.project)


def _relatives(path: str) -> Iterator[str]:
    """Subagents lie under a folder that is named for their session, or in version 2.0 beside it."""
    folder, name = os.path.split(path)
    stem = os.path.splitext(unpacked_name(name))[0]
    below = files.files_below(f"{folder}/{stem}/subagents", _SUBAGENT_DEPTH)
    yield from (each for each in below if unpacked_name(each).lower().endswith(".jsonl"))
    if stem.startswith("agent-"):
        return
    for other in sorted(files.names_in(folder)):
        if other.startswith("agent-") and unpacked_name(other).endswith(".jsonl"):
            beside = f"{folder}/{other}"
            own = stem if _UUID.fullmatch(stem) else _session_of(path, files.stamp(path))
            if _session_of(beside, files.stamp(beside)) == own:
                yield beside


@lru_cache(maxsize=4096)
def _session_of(path: str, stamp: files.Stamp | None) -> str:
    try:
        named = re.search(rb'"sessionId"\s*:\s*"([^"]*)"', records_start(path, _FIRST_RECORD))
    except OSError:
        return ""
    return named[1].decode(errors="replace") if named else ""


def _default_places(environment: Mapping[str, str]) -> list[str]:
    if config := environment.get("CLAUDE_CONFIG_DIR"):
        return [f"{config}/projects"]
    return [under_home(environment, ".claude", "projects"), under_home(environment, ".config", "claude", "projects")]


def _retention(path: str) -> Retention | None:
    config, inside, _ = path.rpartition("/projects/")
    if not inside:
        return None
    days = amount(read_object(settings := f"{config}/settings.json").get("cleanupPeriodDays"))
    return Retention("Claude Code deletes sessions", 30 if days is None else days, f"cleanupPeriodDays in {settings}")


FORMAT = Format(
    "claude",
    "a Claude Code session, or a capture of claude -p",
    _match,
    _open,
    _default_places,
    _relatives,
    held_sessions=registered_sessions,
    retention=_retention,
)
