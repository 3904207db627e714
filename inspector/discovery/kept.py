"""The folder of kept runs, which is users' data.

In version 1, the copy of `/a/b.jsonl` is `<folder>/a/b.jsonl.zst`, with the original's modification time. One that its
original has stopped continuing is `b.jsonl.~1~.zst`, and so on. A marker at the top gives the version.
"""

import os

import platformdirs
from msgspec.structs import replace

from inspector.model.facts import Commands, Facts
from inspector.system.json_values import read_object
from inspector.system.records import unpacked_name

VERSION = 1
MARKER = "yog-inspect-kept.json"


def kept_folder() -> str:
    return os.path.join(platformdirs.user_data_dir("yog-inspect"), "kept")


def kept_folder_above(path: str) -> str:
    """Return the folder of kept runs that a path is in, if there is one. It may have been moved."""
    while (above := os.path.dirname(path)) != path:
        if os.path.exists(f"{(path := above)}/{MARKER}"):
            return path
    return ""


def version_problem(folder: str) -> str | None:
    version = read_object(f"{folder}/{MARKER}").get("version", VERSION)
    return None if version == VERSION else "its runs were kept by a newer yog-inspect. Upgrade to use them"


def copy_of(original: str, folder: str, earlier: int = 0) -> str:
    return f"{folder}{unpacked_name(original)}{f'.~{earlier}~' if earlier else ''}.zst"


def original_of(copy: str, folder: str) -> str:
    return unpacked_name(copy.removeprefix(folder))


def as_kept(facts: Facts, folder: str) -> Facts:
    """It stays in the family and the project of its original. Its harness cannot resume it from here."""
    scope, project = facts.scope.removeprefix(folder), facts.project.removeprefix(folder)
    return replace(facts, kept=True, scope=scope, project=project, commands=Commands())
