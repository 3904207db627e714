"""Codex: rollouts with their children, and `exec --json` captures."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

from inspector.formats.codex.header import header_in, parent_in, version_in
from inspector.plugin import Commands, Driver, Facts, FileStart, Format, Log, Match, Probe, Titled, operand, under_home
from inspector.plugin.advanced import PlainFinder, files, first_records, records_start, unpacked_name
from inspector.plugin.fields import obj, parse, text

_NAME = re.compile(
    r"rollout-[0-9-]{10}T[0-9-]{8}-(?P<thread>[0-9a-f-]{36})(?P<revision>_[0-9a-f-]{36})?\.jsonl(?:\.zst|\.gz)?"
)
_TIME_IN_NAME = len("rollout-2026-01-01T00-00-00")
_HEADER = 256 << 10
_DATED_FOLDERS = 3


def _is_capture(start: FileStart) -> bool:
    return any(record.get("type") in ("thread.started", "turn.started") for record in start.records)


def _match(start: FileStart) -> Match:
    if _is_capture(start) or any(each.get("type") == "session_meta" and "payload" in each for each in start.records):
        return Match.CERTAIN
    if header_in(start.records):
        return Match.WEAK
    return Match.NAME_ONLY if _NAME.fullmatch(os.path.basename(start.path)) else Match.NO


def _open(start: FileStart) -> Log:
    # The decoders take 5 ms to import, which a command that the cache answers is spared.
    from inspector.formats.codex.exec import ExecDecoder
    from inspector.formats.codex.rollout import RolloutDecoder

    if _is_capture(start):
        return Log(ExecDecoder, _resume, whole_texts=True)
    header, home = header_in(start.records), _home_of(start.path)
    thread, index = text(header.get("id")), f"{home}/session_index.jsonl"
    named = _NAME.fullmatch(os.path.basename(start.path))
    is_a_revision = header.get("history_base") or (named and named["revision"])
    return Log(
        partial(RolloutDecoder, version_in(header)),
        _resume,
        _WriterOrLock(f"{home}/thread-writer-locks/{os.path.basename(thread)}.lock"),
        interactive=True,
        scope=home,
        whole_texts=True,
        side_files=(index,),
        side_events=lambda: (Titled(_titles(index, files.stamp(index)).get(thread, "")),),
        # An edit of an earlier message starts a second file, and a resume unpacks one beside its packed copy.
        series=f"{home}#{named['thread']}#{thread}" if named else None,
        earlier_files=_earlier_files(start.path, named["thread"]) if named and is_a_revision else (),
    )


def _resume(facts: Facts) -> Commands:
    command = ("codex", "resume", *operand(facts.id))
    return Commands(command, command)


class _WriterOrLock(PlainFinder, frozen=True):
    """New versions also hold a lock, which shows even where their descriptors do not."""

    lock: str

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        writer = probe.writer(path, since)
        return writer if writer.present or files.status(self.lock) is None else probe.lock_holder(self.lock, since)


@lru_cache(maxsize=4)
def _titles(index: str, stamp: files.Stamp | None) -> dict[str, str]:
    entries = (obj(parse(line.encode())) for line in files.read_text(index, files.MAX_BYTES).split("\n") if line)
    return {text(entry.get("id")): text(entry.get("thread_name")) for entry in entries}


def _home_of(path: str) -> str:
    for folder in ("/sessions/", "/archived_sessions/"):
        if folder in path:
            return path.rpartition(folder)[0]
    return os.path.dirname(path)


def _rollouts_near(path: str) -> list[str]:
    """Return the rollouts of the same home, oldest first. Their names begin with the time."""
    home = _home_of(path)
    if home == os.path.dirname(path):
        paths = list(files.files_below(home, 0))
    else:
        paths = [each for name in ("sessions", "archived_sessions") for each in _below(f"{home}/{name}")]
    return sorted((each for each in paths if _NAME.fullmatch(os.path.basename(each))), key=os.path.basename)


def _below(folder: str) -> Iterator[str]:
    return files.files_below(folder, _DATED_FOLDERS)


def _earlier_files(path: str, thread: str) -> list[str]:
    own = unpacked_name(os.path.basename(path))
    by_name = {unpacked_name(os.path.basename(each)): each for each in reversed(_rollouts_near(path))}
    return [by_name[name] for name in sorted(by_name) if name < own and name[_TIME_IN_NAME + 1 :].startswith(thread)]


def _relatives(path: str) -> Iterator[str]:
    """A child names its parent in its first line, and is younger. So is a later file of the same thread."""
    name = os.path.basename(path)
    if not name.startswith("rollout-"):
        return
    family = {_ids(path)[0]}
    for each in _rollouts_near(path):
        if each != path and os.path.basename(each)[:_TIME_IN_NAME] >= name[:_TIME_IN_NAME]:
            own, parent = _ids(each)
            if own and (own in family or parent in family):
                family.add(own)
                yield each


_known_ids: dict[str, tuple[str, str]] = {}


def _ids(path: str) -> tuple[str, str]:
    """Return a rollout's thread and that thread's parent."""
    if path not in _known_ids:
        try:
            header = header_in(first_records(records_start(path, _HEADER), 3))
        except OSError:
            header = {}
        if not header:  # It may not be written yet.
            return "", ""
        _known_ids[path] = text(header.get("id")), parent_in(header)
    return _known_ids[path]


def _default_places(environment: Mapping[str, str]) -> list[str]:
    home = environment.get("CODEX_HOME") or under_home(environment, ".codex")
    return [f"{home}/sessions", f"{home}/archived_sessions"]


FORMAT = Format("codex", "a Codex rollout or exec --json capture", _match, _open, _default_places, _relatives)
