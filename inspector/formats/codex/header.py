"""A rollout's first record, and the copy of a parent's history that may follow it."""

import re
from collections.abc import Sequence

from inspector.plugin.fields import Json, obj, text

Version = tuple[int, ...]
_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
_PAUSE = 0.25
"""A parent's history is copied in one go, so this many seconds between two records end the copy."""


def header_in(records: Sequence[Json]) -> Json:
    """Until September 2025 the header had no envelope and no type."""
    for record in records:
        if record.get("type") == "session_meta":
            return obj(record.get("payload"))
        if "type" not in record and record.keys() >= {"id", "timestamp"}:
            has_state = any(each.get("record_type") == "state" for each in records)
            return record if has_state or "instructions" in record else {}
    return {}


def version_in(header: Json) -> Version:
    return tuple(map(int, re.findall("[0-9]{1,9}", text(header.get("cli_version")))[:2]))


def parent_in(header: Json) -> str:
    spawn = obj(obj(obj(header.get("source")).get("subagent")).get("thread_spawn"))
    return text(header.get("parent_thread_id")) or text(spawn.get("parent_thread_id"))


def housekeeping_in(header: Json) -> str:
    """Return the task for which Codex itself began this thread, such as reviewing an approval, or else nothing."""
    subagent = obj(header.get("source")).get("subagent")
    return text(obj(subagent).get("other")) or (subagent if subagent in ("compact", "memory_consolidation") else "")


class InheritedHistory:
    """Tells which records of a fork or a child are its parent's. They have their old times, or are all dated anew."""

    def __init__(self, header: Json, born_at: float | None) -> None:
        self._thread = text(header.get("id"))
        self._born_at = self._last_at = born_at or 0.0
        self._origin = text(header.get("forked_from_id"))
        self._may_copy = bool(parent_in(header) or self._origin)
        self._copying = self._has_own_turn = self._has_paused = False

    @property
    def author(self) -> str:
        """The thread that wrote the last record. Nothing else marks the copies in a fork from before turns had ids."""
        return self._thread if self._has_paused else self._origin or self._thread

    def holds(self, record: Json, at: float | None) -> bool:
        payload = obj(record.get("payload"))
        if record.get("type") == "session_meta":
            self._copying = self._copying or (payload.get("id") != self._thread and not self._has_own_turn)
            return self._copying
        starts_turn = payload.get("type") == "task_started"
        is_older = _is_older(text(payload.get("turn_id")), self._thread) if starts_turn else None
        after_pause = at is not None and at >= self._born_at and at - self._last_at > _PAUSE
        self._last_at, self._has_paused = at or self._last_at, self._has_paused or after_pause
        if self._copying:
            self._copying = is_older if is_older is not None else not after_pause
        elif self._may_copy and not self._has_own_turn:
            self._copying = is_older or (at is not None and at < self._born_at - _PAUSE)
        self._has_own_turn = self._has_own_turn or (starts_turn and not self._copying)
        return self._copying


def _is_older(turn: str, thread: str) -> bool | None:
    """Compare two ids by the times that they begin with. None means that one of them holds no time."""
    own, other = _TIMED_ID.match(turn), _TIMED_ID.match(thread)
    return own.groups() < other.groups() if own and other and own.groups() != other.groups() else None
