"""GitHub Copilot CLI: session files, and captures of `copilot -p --output-format json`."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial

from inspector.formats.copilot.locks import SessionDriver
from inspector.plugin import Commands, Event, Facts, FileStart, Format, Log, Match, Titled, under_home
from inspector.plugin.advanced import files, records_end
from inspector.plugin.fields import Json, obj, parse, text

_OWN_KINDS = ("session.start", "user.message", "assistant.turn_start", "assistant.message")
_RESULT_SIZE = 64 << 10


def _match(start: FileStart) -> Match:
    events = [record for record in start.records if record.keys() >= {"type", "data", "id", "parentId"}]
    if any(event["type"] in _OWN_KINDS for event in events):
        return Match.CERTAIN
    if any(text(event["type"]).startswith(("session.", "assistant.")) for event in events):
        return Match.WEAK
    folder, name = os.path.split(start.path)
    in_its_place = name == "events.jsonl" and os.path.basename(os.path.dirname(folder)) == "session-state"
    return Match.NAME_ONLY if in_its_place else Match.NO


def _header(start: FileStart) -> Json:
    """Return the data of a stored session's first event, or nothing for a capture."""
    if any(record.get("ephemeral") for record in start.records):
        return {}
    return next((obj(record.get("data")) for record in start.records if record.get("type") == "session.start"), {})


def _open(start: FileStart) -> Log:
    # The decoders take 3 ms to import, which a command that the cache answers is spared.
    from inspector.formats.copilot.decoder import CopilotDecoder

    header = _header(start)
    if not header:
        # A capture names its session only at its end. One that is opened before then keeps its file's name as its id,
        # since a new id would make it a second conversation to whoever is watching.
        return Log(partial(CopilotDecoder, _closing_id(start.path)), partial(_resume_capture, start.path))
    workspace = f"{os.path.dirname(start.path)}/workspace.yaml"
    return Log(
        partial(CopilotDecoder, text(header.get("sessionId"))),
        lambda facts: _resume(facts.id, facts),
        SessionDriver(text(header.get("copilotVersion")), text(obj(header.get("context")).get("cwd"))),
        interactive=True,
        scope=start.path,
        side_files=(workspace,),
        side_events=partial(_chosen_name, workspace),
        whole_texts=True,
    )


def _closing_id(path: str) -> str:
    try:
        last = obj(parse(records_end(path, _RESULT_SIZE).rstrip().rpartition(b"\n")[2]))
    except OSError:
        return ""
    return text(last.get("sessionId"))


def _chosen_name(workspace: str) -> Iterator[Event]:
    """Yield the name that the user gave the session. Any other is the CLI's shortening of the first prompt."""
    fields = dict(re.findall(r"^(\w+): (.*)$", files.read_text(workspace), re.MULTILINE))
    name = fields.get("name", "").strip()
    if fields.get("user_named") != "true" or name.startswith(("|", ">")):
        return
    if name.startswith('"'):
        name = text(parse(name.encode()))
    elif name.startswith("'"):
        name = name[1:-1].replace("''", "'")
    yield Titled(name)


def _resume(session: str, facts: Facts) -> Commands:
    if not session:
        return Commands()
    command = ("copilot", f"--resume={session}")
    return Commands(command, (*command, "--interactive"), facts.folder or None)


def _resume_capture(path: str, facts: Facts) -> Commands:
    return _resume(_closing_id(path), facts) if facts.last_turn.is_over else Commands()


def _default_places(environment: Mapping[str, str]) -> list[str]:
    return [os.path.join(environment.get("COPILOT_HOME") or under_home(environment, ".copilot"), "session-state")]


FORMAT = Format("copilot", "a GitHub Copilot CLI session, or a capture of copilot -p", _match, _open, _default_places)
