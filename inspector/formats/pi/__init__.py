"""pi: session files and `--mode json` captures."""

import os
import re
from collections.abc import Mapping

from inspector.plugin import Commands, Driver, FileStart, Format, Log, Match, Probe, expand_home
from inspector.plugin.advanced import PlainFinder, files
from inspector.plugin.fields import Json, read_object, text

_SESSION_NAME = re.compile(r"[0-9-]{10}T[0-9-]+Z_[0-9a-f-]{36}\.jsonl")


def _header(start: FileStart) -> Json:
    return next((record for record in start.records if record.get("type") == "session" and "id" in record), {})


def _is_capture(start: FileStart) -> bool:
    return any(each.get("type") == "agent_start" or each.get("event") == "empty_output" for each in start.records)


def _match(start: FileStart) -> Match:
    header = _header(start)
    if _is_capture(start) or (header and len(start.records) > 1 and header.keys() & {"cwd", "version"}):
        return Match.CERTAIN
    if header:
        return Match.WEAK
    return Match.NAME_ONLY if _SESSION_NAME.match(os.path.basename(start.path)) else Match.NO


def _open(start: FileStart) -> Log:
    # The decoder takes 2 ms to import, which a command that the cache answers is spared.
    from inspector.formats.pi.decoder import MOST_ATTEMPTS, PiDecoder

    # A session's file is never only a header, but a capture is for a moment.
    if _is_capture(start) or start.data.strip().count(b"\n") == 0:
        return Log(PiDecoder)
    command, folder = ("pi", "--session", start.path), text(_header(start).get("cwd"))
    return Log(
        PiDecoder,
        resume=lambda facts: Commands(command, command, facts.project),
        driver=_NewestInFolder(folder),
        interactive=True,
        retry_limit=MOST_ATTEMPTS,
        whole_texts=True,
    )


class _NewestInFolder(PlainFinder, frozen=True):
    """The pi processes in the project's folder are taken to have the sessions there that were written last."""

    project: str

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        pids, folder = probe.programs_in("pi", self.project, since), os.path.dirname(path)
        names = files.names_in(folder) if pids else ()
        later = [name for name in names if (files.modified_at(f"{folder}/{name}") or 0) > since]
        if len(later) < len(pids):
            return Driver(present=True, pid=pids[0], doubt="a pi process runs in its folder, but names no session")
        return Driver(doubt="pi keeps no record of which process has a session")


def _default_places(environment: Mapping[str, str]) -> list[str]:
    agent = expand_home(environment, environment.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")
    chosen = environment.get("PI_CODING_AGENT_SESSION_DIR") or environment.get("PI_SESSIONS_DIR")
    chosen = chosen or text(read_object(f"{agent}/settings.json").get("sessionDir"))
    return [expand_home(environment, chosen) or f"{agent}/sessions"]


FORMAT = Format("pi", "a pi session or --mode json capture", _match, _open, _default_places)
