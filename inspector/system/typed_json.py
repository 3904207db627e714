"""Parses JSON straight into structs, which is twice as fast as making dicts and then checking each field's type.

A field of the wrong type becomes None if it can, and else its default, so every field needs a default. An `int` is a
count, which may be written as 3.0.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from inspector.system.json_values import MAX_VALUES, Json, count, dump, obj, parse, parse_object

_PLAIN_TYPES = {inspect.StrType: str, inspect.BoolType: bool, inspect.NoneType: type(None)}
_UNFIT = object()


class Fields(msgspec.Struct, gc=False):
    """The base of a record of which only the named fields are parsed."""

    source: Any = None
    """The line or the parsed object that it was made from."""
    wants_text: bool = False
    """Whether more will be shown of its step than a row."""

    def whole(self) -> Json:
        if type(self.source) is bytes:
            self.source = parse(self.source)
        return obj(self.source)


_F = TypeVar("_F", bound=Fields)
_S = TypeVar("_S", bound=msgspec.Struct)


def parser_for(kind: type[_F], wants_text: bool) -> Callable[[bytes], _F | None]:
    """Return a function that reads whatever `parse_object` reads."""
    decode = _decoder_of(kind)

    def parse_fields(line: bytes) -> _F | None:
        try:
            record: _F | None = decode(line) if len(line) <= MAX_VALUES else _parse_leniently(line, kind)
        except (ValueError, RecursionError):
            record = _parse_leniently(line, kind)
        if record is not None:
            record.source = line
            if wants_text:
                record.wants_text = True
        return record

    return parse_fields


def convert(value: object, kind: type[_S]) -> _S:
    """Make a struct of a value that is parsed already."""
    try:
        converted = _decoder_of(kind)(dump(value))
    except (ValueError, RecursionError):
        converted = _fit(value, _shape_of(kind))
    return converted if isinstance(converted, kind) else kind()


def _parse_leniently(line: bytes, kind: type[_F]) -> _F | None:
    value = parse_object(line)
    return None if value is None else convert(value, kind)


@cache
def _decoder_of(kind: type) -> Callable[[bytes | str], Any]:
    return msgspec.json.Decoder(kind).decode


@cache
def _shape_of(kind: type) -> inspect.Type:
    return inspect.type_info(kind)


def _fit(value: Any, shape: inspect.Type) -> Any:
    """Return the value as that type, without its parts that do not fit."""
    match shape:
        case inspect.AnyType():
            return value
        case inspect.RawType():
            return msgspec.Raw(dump(value).encode())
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
