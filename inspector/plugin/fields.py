"""Reads the fields of a record, any of which may hold any type. These names are promises."""

from inspector.builder.failures import cause_of_exception
from inspector.kit.blocks import flatten, own_words
from inspector.kit.edits import hunks_of
from inspector.system.json_values import (
    Json,
    amount,
    count,
    dump,
    integer,
    items,
    moment,
    obj,
    objects,
    parse,
    read_object,
    seconds,
    text,
    word,
)

__all__ = [
    "Json",
    "amount",
    "cause_of_exception",
    "count",
    "dump",
    "flatten",
    "hunks_of",
    "integer",
    "items",
    "moment",
    "obj",
    "objects",
    "own_words",
    "parse",
    "read_object",
    "seconds",
    "text",
    "word",
]
