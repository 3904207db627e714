"""Parses JSON straight into structs, which is twice as fast as making dicts and then checking each field's type."""

from typing import Any, Generic, TypeVar

import msgspec
from msgspec import inspect

from inspector.system.json_values import MAX_VALUES, count, parse

_S = TypeVar("_S", bound=msgspec.Struct)
_PLAIN_TYPES = {inspect.StrType: str, inspect.BoolType: bool, inspect.NoneType: type(None), inspect.DictType: dict}
_UNFIT = object()


class TypedParser(Generic[_S]):
    """A field of the wrong type becomes None if it can, and else its default, so every field needs a default.

    An `int` is a count, which is never negative and may be written as 3.0.
    """

    def __init__(self, kind: type[_S]) -> None:
        self._kind, self._decode = kind, msgspec.json.Decoder(kind).decode
        self._shape: inspect.Type | None = None

    def parse(self, data: bytes) -> _S | None:
        """Read whatever `json_values.parse` reads. Return None if that is no object."""
        try:
            if len(data) <= MAX_VALUES:
                return self._decode(data)
        except (ValueError, RecursionError):
            pass
        value = parse(data)
        return self.convert(value) if type(value) is dict else None

    def convert(self, value: object) -> _S:
        try:
            return msgspec.convert(value, self._kind)
        except msgspec.ValidationError:
            self._shape = self._shape or inspect.type_info(self._kind)
            fitted = _fit(value, self._shape)
            return fitted if isinstance(fitted, self._kind) else self._kind()


def _fit(value: Any, shape: inspect.Type) -> Any:
    """Return the value as that type, without its parts that do not fit."""
    match shape:
        case inspect.AnyType():
            return value
        case inspect.UnionType():
            choices = (_fit(value, each) for each in shape.types)
            return next((each for each in choices if each is not _UNFIT), None if shape.includes_none else _UNFIT)
        case inspect.StructType() if type(value) is dict:
            given = (each for each in shape.fields if each.encode_name in value)
            fields = {each.name: _fit(value[each.encode_name], each.type) for each in given}
            return shape.cls(**{name: fitted for name, fitted in fields.items() if fitted is not _UNFIT})
        case inspect.ListType() if type(value) is list:
            return [fitted for item in value if (fitted := _fit(item, shape.item_type)) is not _UNFIT]
        case inspect.IntType() if count(value) is not None:
            return count(value)
    return value if type(value) is _PLAIN_TYPES.get(type(shape)) else _UNFIT
