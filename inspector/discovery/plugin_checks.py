"""Checks the types of what a plug-in gives us. Each function raises if something is wrong."""

import os
from collections.abc import Iterable
from enum import Enum
from typing import Any, TypeVar, get_args

import msgspec

from inspector.model.events import AttemptFailed, Event, Response, RunUsage, SideCall, ToolAsked, Usage
from inspector.model.vocabulary import Cause
from inspector.system.json_values import seconds

_T = TypeVar("_T")
_EVENTS = frozenset(get_args(Event))
_TIMES = ("time", "started_at", "resets_at")
_PACKED_IN_DIGESTS = (Response, Usage, SideCall, RunUsage, AttemptFailed)
_CAUSES = (None, *Cause)


def checked(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"it gave a {type(value).__name__}, not a {kind.__name__}")
    return msgspec.convert(value, kind)


def checked_paths(paths: Iterable[str]) -> list[str]:
    if isinstance(paths, str):
        raise TypeError("it gave one path, not a list of them")
    return [os.fspath(path) for path in paths]


def checked_events(events: Iterable[object]) -> list[Event]:
    return list(map(_checked_event, events))


def _checked_event(event: Any) -> Any:
    kind = type(event)
    if kind not in _EVENTS:
        raise TypeError(f"{kind.__name__} is not an event")
    fields = msgspec.structs.asdict(event)
    try:
        plain = {name: value.value if isinstance(value, Enum) else value for name, value in fields.items()}
        event = msgspec.convert(plain, kind)
        msgspec.msgpack.encode(event if kind in _PACKED_IN_DIGESTS else event.name if kind is ToolAsked else None)
    except (msgspec.ValidationError, UnicodeEncodeError, OverflowError) as error:
        raise TypeError(f"in {kind.__name__}: {error}") from None
    if any(fields.get(name) is not None and seconds(fields[name]) is None for name in _TIMES):
        raise ValueError(f"in {kind.__name__}: a time must be in seconds since 1970")
    if fields.get("cause") not in _CAUSES:
        raise ValueError(f"in {kind.__name__}: {fields['cause']!r} is no Cause")
    return event
