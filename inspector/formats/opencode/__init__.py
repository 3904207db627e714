"""opencode: its SQLite database of either version, its older JSON tree, and `run --format json` captures."""

import os
from collections.abc import Mapping

from inspector.formats.opencode.store import Store, StoreError
from inspector.formats.opencode.tree import Tree
from inspector.plugin import FileStart, Format, Log, Match, under_data
from inspector.plugin.advanced import Place, files


def _is_named_like_its_database(name: str) -> bool:
    return name.lower().startswith("opencode") and name.lower().endswith(".db")


def _database(path: str) -> Store:
    from inspector.formats.opencode.database import Database  # Spares every other run the import of sqlite3.

    return Database(os.path.realpath(path))  # Its log lies beside the real file.


def _sessions(store: Store) -> Place:
    from inspector.formats.opencode.session_feed import Sessions

    return Sessions(store)


def _is_database(start: FileStart) -> bool:
    return start.data.startswith(b"SQLite format 3\0") or _is_named_like_its_database(os.path.basename(start.path))


def _match(start: FileStart) -> Match:
    if not _is_database(start):
        is_capture = any("sessionID" in each and each.keys() & {"part", "error"} for each in start.records)
        return Match.CERTAIN if is_capture else Match.NO
    # One that has the name but cannot be read is kept, so that the reason is shown.
    if _is_named_like_its_database(os.path.basename(start.path)):
        return Match.CERTAIN
    try:
        return Match.CERTAIN if _database(start.path).sessions() else Match.NO
    except StoreError as error:
        return Match.NO if "no such" in str(error) else Match.WEAK


def _open(start: FileStart) -> Log | Place:
    from inspector.formats.opencode.capture import CaptureDecoder
    from inspector.formats.opencode.parts import resume

    return _sessions(_database(start.path)) if _is_database(start) else Log(CaptureDecoder, resume, whole_texts=True)


def _open_folder(path: str, names: frozenset[str]) -> Place | None:
    return _sessions(Tree(path)) if "session" in names and names & {"message", "part", "migration"} else None


def _default_places(environment: Mapping[str, str]) -> list[str]:
    data = under_data(environment, "opencode")
    names = {"opencode.db", *filter(_is_named_like_its_database, files.names_in(data))}
    chosen = environment.get("OPENCODE_DB")
    return [*(os.path.join(data, name) for name in ([chosen] if chosen else sorted(names))), f"{data}/storage"]


FORMAT = Format(
    "opencode",
    "an opencode database, storage folder or run --format json capture",
    _match,
    _open,
    _default_places,
    open_folder=_open_folder,
)
