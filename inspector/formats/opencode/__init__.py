"""opencode: its SQLite database of either version, its older JSON tree, exports, and `run --format json` captures."""

import os
import re
from collections.abc import Mapping
from types import ModuleType

from inspector.plugin import FileStart, Format, Log, Match, under_data
from inspector.plugin.advanced import Place, files
from inspector.plugin.fields import obj, text

_EXPORT = re.compile(rb'^\{\s*"info"\s*:\s*\{[^{}]*"id"\s*:\s*"ses_', re.MULTILINE)


def _is_named_like_its_database(name: str) -> bool:
    return name.lower().startswith("opencode") and name.lower().endswith(".db")


def _opening() -> ModuleType:
    from inspector.formats.opencode import opening  # With the decoders and the kit for stores, it takes 9 ms.

    return opening


def _is_database(start: FileStart) -> bool:
    return start.data.startswith(b"SQLite format 3\0") or _is_named_like_its_database(os.path.basename(start.path))


def _is_export(start: FileStart) -> bool:
    """It may be too long to parse here, and then its start tells."""
    whole = start.records[0] if len(start.records) == 1 else {}
    is_one = "messages" in whole and text(obj(whole.get("info")).get("id")).startswith("ses_")
    return is_one or bool(_EXPORT.search(start.data, 0, 1 << 12))


def _match(start: FileStart) -> Match:
    if _is_export(start):
        return Match.CERTAIN
    if not _is_database(start):
        is_capture = any("sessionID" in each and each.keys() & {"part", "error"} for each in start.records)
        return Match.CERTAIN if is_capture else Match.NO
    # One that has the name but cannot be read is kept, so that the reason is shown.
    if _is_named_like_its_database(os.path.basename(start.path)):
        return Match.CERTAIN
    return Match(_opening().match_database(start.path))


def _open(start: FileStart) -> Log | Place:
    if _is_export(start):
        opened: Log | Place = _opening().EXPORT._replace(scope=os.path.dirname(start.path))
    else:
        opened = _opening().open_database(start.path) if _is_database(start) else _opening().CAPTURE
    return opened


def _open_folder(path: str, names: frozenset[str]) -> Place | None:
    return _opening().open_tree(path) if "session" in names and names & {"message", "part", "migration"} else None


def _default_places(environment: Mapping[str, str]) -> list[str]:
    data = under_data(environment, "opencode")
    names = {"opencode.db", *filter(_is_named_like_its_database, files.names_in(data))}
    chosen = environment.get("OPENCODE_DB")
    return [*(os.path.join(data, name) for name in ([chosen] if chosen else sorted(names))), f"{data}/storage"]


FORMAT = Format(
    "opencode",
    "an opencode database, storage folder, export or run --format json capture",
    _match,
    _open,
    _default_places,
    open_folder=_open_folder,
)
