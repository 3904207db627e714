"""Cline: its sessions, and the task folders of its older CLI and of its editor extension."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial

from inspector.formats.cline.drivers import SessionDriver, TaskDriver, listed_task
from inspector.plugin import About, Commands, Event, Facts, FileStart, Format, Log, Match, option, under_home
from inspector.plugin.fields import text
from inspector.plugin.paths import names_in, unpacked_name

_AGENT = re.compile(rb'"agent"\s*:\s*"(lead|subagent|teammate)"')
_LIST = re.compile(rb"^\s*\[\s*\{", re.MULTILINE)
_MESSAGES = ".messages.json"
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")


def _match(start: FileStart) -> Match:
    is_session = len(start.records) < 2 and _AGENT.search(start.data) and b'"sessionId"' in start.data
    if (is_session and b'"messages"' in start.data) or _is_task(start):
        return Match.CERTAIN
    is_named = unpacked_name(start.path).endswith((_MESSAGES, "/ui_messages.json"))
    return Match.NAME_ONLY if is_named and "/.cline/" in start.path and start.data.strip() != b"[]" else Match.NO


def _is_task(start: FileStart) -> bool:
    first = start.records[0] if start.records else {}
    return "ts" in first and first.get("type") in ("say", "ask") and bool(_LIST.search(start.data, 0, 1 << 12))


def _open(start: FileStart) -> Log:
    # The decoders take 3 ms to import, which a command that the cache answers is spared.
    from inspector.formats.cline.session import SessionDecoder
    from inspector.formats.cline.task import TaskDecoder

    folder, name = os.path.split(unpacked_name(start.path))
    root = os.path.basename(folder)
    if _is_task(start):
        history = f"{os.path.dirname(os.path.dirname(folder))}/state/taskHistory.json"
        return Log(
            partial(TaskDecoder, root if name == "ui_messages.json" else ""),
            partial(_resume, "--taskId") if "/globalStorage/" not in folder else lambda facts: Commands(),
            TaskDriver(history, root),
            list_key="messages",
            scope=start.path,
            side_files=(history, f"{folder}/api_conversation_history.json"),
            side_events=partial(_folder_of_task, history, root),
        )
    stem = name.removesuffix(_MESSAGES)
    is_child = (agent := _AGENT.search(start.data)) is not None and agent[1] != b"lead"
    manifest = f"{folder}/{root if is_child else stem}.json"
    return Log(
        partial(SessionDecoder, manifest, About(f"{root}/{stem}", parent=root) if is_child else About()),
        partial(_resume, "--id"),
        SessionDriver(manifest),
        list_key="messages",
        scope=folder,
        side_files=(manifest,),
    )


def _folder_of_task(history: str, task: str) -> Iterator[Event]:
    yield About(project=text(listed_task(history, task).get("cwdOnTaskInitialization")))


def _resume(flag: str, facts: Facts) -> Commands:
    command = ("cline", *option(flag, facts.id))
    return Commands() if facts.parent else Commands(command, command, facts.folder or None)


def _relatives(path: str) -> Iterator[str]:
    folder, name = os.path.split(path)
    if unpacked_name(name) == os.path.basename(folder) + _MESSAGES:
        yield from (f"{folder}/{each}" for each in names_in(folder) if each != name and _MESSAGES in each)


def _default_places(environment: Mapping[str, str]) -> list[str]:
    home = environment.get("CLINE_DIR") or under_home(environment, ".cline")
    data = environment.get("CLINE_DATA_DIR") or f"{home}/data"
    settings = environment.get("XDG_CONFIG_HOME") or under_home(environment, ".config")
    editors = (name for name in names_in(settings) if name in _EDITORS)
    of_editors = (f"{settings}/{name}/User/globalStorage/saoudrizwan.claude-dev/tasks" for name in editors)
    return [f"{data}/sessions", f"{data}/tasks", *of_editors]


FORMAT = Format("cline", "a Cline session or task folder", _match, _open, _default_places, _relatives)
