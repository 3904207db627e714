"""Opens a database, a JSON tree, an export or a capture."""

import os
from collections.abc import Iterator

from inspector.formats.opencode.capture import CaptureDecoder
from inspector.formats.opencode.database import OpencodeDatabase
from inspector.formats.opencode.exported import ExportDecoder
from inspector.formats.opencode.messages import MessageDecoder
from inspector.formats.opencode.parts import resume, without_headers
from inspector.formats.opencode.tree import Tree
from inspector.plugin import Log, Match
from inspector.plugin.advanced import Place
from inspector.plugin.fields import Json, dump
from inspector.plugin.stores import Sessions, StoredMessages, StoreError


def _raw(message: Json) -> Iterator[tuple[str, str]]:
    parts = message.pop("parts")
    yield f"message {message['id']}", dump(without_headers(message), pretty=True)
    yield from ((f"part {at}", dump(without_headers(part), pretty=True)) for at, part in enumerate(parts, 1))


# A prompt's own record is rewritten after every step of its turn.
_MESSAGES = StoredMessages(MessageDecoder, resume, _raw, lambda message: message.get("role") == "user")
EXPORT = Log(ExportDecoder, resume, list_key="messages", whole_texts=True)
CAPTURE = Log(CaptureDecoder, resume, whole_texts=True)


def match_database(path: str) -> Match:
    try:
        return Match.CERTAIN if _database(path).sessions() else Match.NO
    except StoreError as error:
        return Match.NO if "no such" in str(error) else Match.WEAK


def open_database(path: str) -> Place:
    return Sessions(_database(path), _MESSAGES)


def open_tree(path: str) -> Place:
    return Sessions(Tree(path), _MESSAGES)


def _database(path: str) -> OpencodeDatabase:
    return OpencodeDatabase(os.path.realpath(path))  # Its log lies beside the real file.
