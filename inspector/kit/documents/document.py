"""Divides a JSON document into the items of its one long list, which stay unparsed, and the rest."""

import errno
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Raw

from inspector.system.files import MAX_BYTES
from inspector.system.growing import CHUNK
from inspector.system.json_values import Json, dump, items, obj, parse
from inspector.system.records import unpacked_chunks

_START = re.compile(rb'^[ \t]*(?:\{\s*(?:"|\Z)|\[\s*(?:[{\]]|\Z))', re.MULTILINE)
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_as_fields = msgspec.json.Decoder(dict[str, Raw]).decode
_as_items = msgspec.json.Decoder(list[Raw]).decode


class Document(NamedTuple):
    rest: Json
    items: Sequence[Raw | bytes]
    is_damaged: bool = False
    """It does not parse, and these are the items before the damage."""


class TornError(Exception):
    """The document stops short, as it does while it is being written."""


def document_bytes(path: str) -> bytes:
    """Return a file's document, without any lines of warnings above it. Raises OSError if it is too large."""
    data = b"".join(islice(unpacked_chunks(path), MAX_BYTES // CHUNK + 2))
    if len(data) > MAX_BYTES:
        raise OSError(errno.EFBIG, f"is one JSON document past the limit of {MAX_BYTES >> 20} MiB", path)
    start = _START.search(data)
    return data[start.start() :].lstrip() if start else b""


def divide(data: bytes, key: str) -> Document:
    """A document that is only a list is taken for the list at that key. Raises `TornError`."""
    try:
        if data.startswith(b"["):
            return Document({}, _as_items(data))
        fields = _as_fields(data)
        listed = _as_items(fields.pop(key, b"[]"))
        return Document({name: parse(bytes(value)) for name, value in fields.items()}, listed)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        if "truncated" in str(error):
            raise TornError from None
    # Python writes NaN and lone surrogates, which are no JSON, and a program may print more below the document.
    if (whole := parse(data)) is None and (whole := parse(data[: data.rfind(b"}") + 1])) is None:
        return salvage(data, key)
    listed = items(whole if type(whole) is list else whole.pop(key, None))
    return Document(obj(whole), [dump(each).encode() for each in listed])


def salvage(data: bytes, key: str) -> Document:
    """Return what comes before the list, and the items that are whole."""
    said, found, decoder = data.decode(errors="replace"), [], json.JSONDecoder()
    opening = re.search(rf'\A\[|"{re.escape(key)}"\s*:\s*\[', said)
    if opening is None:
        return Document({}, (), is_damaged=True)
    at = opening.end()
    with suppress(ValueError, RecursionError):
        while gap := _BETWEEN_ITEMS.match(said, at):
            at = decoder.raw_decode(said, gap.end())[1]
            found.append(said[gap.end() : at].encode())
    rest = obj(parse(f"{said[: opening.end()]}]}}".encode()))
    rest.pop(key, None)
    return Document(rest, found, is_damaged=True)
