"""Writes the public types as JSON, and reads them back."""

import json
from dataclasses import fields
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from inspector.version import __version__

_T = TypeVar("_T")
SCHEMA = 1
_LARGEST_NUMBER = 1e19


def fields_of(value: Any) -> dict[str, Any]:
    """Return a dataclass's fields by name, without copying what is in them."""
    return {each.name: getattr(value, each.name) for each in fields(value)}


def time_text(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds" if time.microsecond else "seconds").replace("+00:00", "Z")


def plain_values(value: object) -> Any:
    """Return the value as dicts, lists and scalars. Times stay as they are."""
    return msgspec.to_builtins(value, builtin_types=(datetime,))


def encode(value: object, *, pretty: bool = False) -> str:
    """Encode in ASCII, so that no control character from disk reaches a terminal, whatever its encoding."""
    layout: dict[str, Any] = {"indent": 2} if pretty else {"separators": (",", ":")}
    return json.dumps(plain_values(value), default=time_text, **layout)


def document(value: object, **more: object) -> dict[str, Any]:
    """Return a command's whole answer."""
    return {"schema": SCHEMA, "version": __version__, **plain_values(value), **more}


def parse(data: bytes) -> Any:
    """Parse what another machine sent, or raise ValueError. A number that no count can be becomes None."""
    # Unlike msgspec's, this parser takes the lone surrogates that stand for a file name which is not UTF-8.
    return json.loads(
        data,
        parse_int=lambda text: _bounded(int(text)),
        parse_float=lambda text: _bounded(float(text)),
        parse_constant=int,
    )


def decode(value: object, kind: type[_T]) -> _T:
    """Raises `msgspec.ValidationError` if the parsed value does not fit."""
    return msgspec.convert(value, kind)


def _bounded(number: Any) -> Any:
    return number if abs(number) < _LARGEST_NUMBER else None
