"""Looks at the files around a run. Any of them may be missing, or packed as a kept one is. These names are promises."""

from inspector.system.files import modified_at, names_in, read_text
from inspector.system.json_values import read_json
from inspector.system.records import unpacked_name

__all__ = ["modified_at", "names_in", "read_json", "read_text", "unpacked_name"]
