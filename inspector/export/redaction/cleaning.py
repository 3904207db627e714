"""Passes every string in the model's values through a redactor, before any wording cuts or escapes it."""

from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, cast

from msgspec.structs import astuple

from inspector.export.redaction.secrets import Redactor
from inspector.model.edit import Contents
from inspector.model.error import Error
from inspector.model.facts import Facts
from inspector.model.frozen import Frozen
from inspector.model.tool import Tool
from inspector.present.text import without_spelled_csi
from inspector.schema.codec import fields_of
from inspector.schema.findings import StepError
from inspector.schema.row import Row, RunWarning

_Value = TypeVar("_Value")
_ESCAPED_ALREADY = (Error, Facts, Row, RunWarning, StepError, Tool)
"""The strings of these were sanitised or encoded as they were read, so their colour codes are spelled out."""


def cleaned(value: _Value, redactor: Redactor) -> _Value:
    """Return a copy of some of the model's values, without secrets or colour codes. What was shared stays shared."""
    return cast(_Value, redactor.throughout(lambda: _Cleaner(redactor).copy(value)))


class _Cleaner:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor, self._clean_text = redactor, cache(redactor.__call__)
        self._copies: dict[int, Any] = {}

    def copy(self, value: Any) -> Any:
        if type(value) is str:
            return self._clean_text(value)
        if type(value) is Contents:  # Whole files are never shown.
            return Contents(doubt=value.doubt)
        if type(value) is dict:
            return self._redactor.json(value)
        if not (isinstance(value, tuple | list | Frozen) or is_dataclass(value)):
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = self._container(value)
        return self._copies[id(value)]

    def _container(self, value: Any) -> Any:
        kind = type(value)
        named = fields_of(value) if is_dataclass(kind) else None
        own = named.values() if named is not None else astuple(value) if isinstance(value, Frozen) else value
        parts = [self.copy(each) for each in own]
        if isinstance(value, _ESCAPED_ALREADY):
            parts = [without_spelled_csi(each) if type(each) is str else each for each in parts]
        if named is not None:
            return kind(**dict(zip(named, parts, strict=True)))
        return kind(parts) if kind in (tuple, list) else kind(*parts)
