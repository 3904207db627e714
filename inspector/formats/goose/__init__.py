"""Goose: its SQLite database, and the files of lines that older versions wrote."""

import os
from collections.abc import Mapping
from types import ModuleType

from inspector.plugin import FileStart, Format, Log, Match, Place, under_data
from inspector.plugin.paths import names_in

_DATABASE = "sessions.db"


def _opening() -> ModuleType:
    from inspector.formats.goose import opening  # With the decoder and the kit for stores, it takes 8 ms.

    return opening


def _match(start: FileStart) -> Match:
    if start.data.startswith(b"SQLite format 3\0"):
        return Match(_opening().match_database(start.path))
    folder, name = os.path.split(start.path)
    if start.records and start.records[0].keys() >= {"working_dir", "description", "message_count"}:
        # An upgrade copies the old files into the database, and leaves them.
        return Match.NO if _DATABASE in names_in(folder) else Match.CERTAIN
    return Match.NAME_ONLY if name == _DATABASE and folder.endswith("/goose/sessions") else Match.NO


def _open(start: FileStart) -> Log | Place:
    opened: Log | Place = _opening().open_lines(start) if start.records else _opening().open_database(start.path)
    return opened


def _default_places(environment: Mapping[str, str]) -> list[str]:
    root = environment.get("GOOSE_PATH_ROOT")
    return [
        os.path.join(root, "data", "sessions") if root else os.path.join(under_data(environment, "goose"), "sessions")
    ]


FORMAT = Format("goose", "Goose's sessions.db, or one of its older sessions", _match, _open, _default_places)
