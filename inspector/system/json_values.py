"""JSON as real programs write it, and fields that may hold any type."""

import json
import re
from datetime import UTC, datetime
from typing import Any

import orjson

from inspector.system import files

Json = dict[str, Any]

MAX_VALUES = 1_000_000
"""Parsed, a tiny value takes up to 100 bytes, so a line made of more of them than this is refused."""

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(rb"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..)|\\)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = 32_503_680_000.0  # The year 3000.
_from_iso = datetime.fromisoformat
_FILES_REMEMBERED = 64
_last_read: dict[str, tuple[files.Stamp | None, Any]] = {}


def parse(data: bytes, *, strict: bool = False) -> Any:
    """None if it does not parse. A lone surrogate escape reads as U+FFFD.

    Unless `strict`, so does a byte that is not UTF-8; NaN reads as null, and a crash's NUL padding is skipped.
    """
    if len(data) > MAX_VALUES and is_too_dense(data):
        return None
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        pass
    if _SURROGATE.search(data):
        data = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)
    try:
        if strict:
            return orjson.loads(data)
        return json.loads(data.strip(b"\0").decode("utf-8-sig", "replace"), parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None


def parse_object(data: bytes) -> Json | None:
    value = parse(data)
    return value if type(value) is dict else None


def is_too_dense(data: bytes) -> bool:
    def separators(text: bytes) -> int:
        return text.count(b",") + text.count(b"[") + text.count(b"{")

    if separators(data) <= MAX_VALUES:
        return False
    # Commas inside strings cost nothing, so those are left out before refusing.
    bare = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    return bare.count(b'"') > 2 * MAX_VALUES or separators(b"".join(bare.split(b'"')[::2])) > MAX_VALUES


def read_document(path: str) -> Any:
    """None if the file does not parse. Raises OSError if it cannot be read."""
    return parse(files.read_side_file(path, whole=True))


def read_object(path: str) -> Json:
    """For files that are only nice to have: empty if it cannot be read."""
    try:
        return obj(read_document(path))
    except OSError:
        return {}


def read_json(path: str) -> Any:
    """Return a file's value, or None. It is parsed once for each change, and caught half written gives its last."""
    stamp, known = files.stamp(path) or files.stamp(f"{path}.zst"), _last_read.pop(path, (None, None))
    if stamp != known[0]:
        try:
            value = read_document(path)
        except OSError:
            value = None
        known = stamp, known[1] if value is None and stamp else value
    _last_read[path] = known
    if len(_last_read) > _FILES_REMEMBERED:
        del _last_read[next(iter(_last_read))]
    return known[1]


def dump(value: Any, *, pretty: bool = False) -> str:
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2 if pretty else None).decode()
    except orjson.JSONEncodeError:
        return '"(nested too deeply, or too large a number, to show)"'


def obj(value: Any) -> Json:
    return value if type(value) is dict else {}


def items(value: Any) -> list[Any]:
    return value if type(value) is list else []


def objects(value: Any) -> list[Json]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def text(value: Any) -> str:
    return value if type(value) is str else ""


def word(value: Any) -> str | None:
    return value if type(value) is str and value else None


def integer(value: Any) -> int | None:
    """A trip through a data frame turns 3 into 3.0."""
    return int(value) if type(value) in (int, float) and abs(value) < 1 << 53 and value == int(value) else None


def count(value: Any) -> int | None:
    if type(value) is int:
        return value if 0 <= value < 1 << 53 else None
    return integer(value) if type(value) is float and value >= 0 else None


def amount(value: Any) -> float | None:
    """Read a price or a share, which is never negative."""
    return float(value) if type(value) in (int, float) and 0 <= value < 1e9 else None


def seconds(value: Any, per_second: int = 1) -> float | None:
    """A length of time, or a time since 1970."""
    if type(value) in (int, float) and 0 <= value < _LATEST * per_second:
        return float(value / per_second)
    return None


def moment(value: Any) -> float | None:
    """Read an ISO 8601 time, which is UTC unless it says otherwise."""
    try:
        stamp = _from_iso(value)
    except (TypeError, ValueError):
        return None
    try:
        since_1970 = (stamp - _EPOCH).total_seconds()
    except TypeError:  # It names no zone.
        since_1970 = stamp.replace(tzinfo=UTC).timestamp()
    return since_1970 if 0.0 <= since_1970 < _LATEST else None
