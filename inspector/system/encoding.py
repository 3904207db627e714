"""The one place where a file's bytes become UTF-8, whether they have a BOM or are UTF-16, as from PowerShell."""

import codecs
import json
from collections.abc import Callable
from functools import lru_cache

ENCODING_SHOWS = 4
"""How many of a file's first bytes tell its encoding."""


def to_utf8(start: bytes) -> Callable[[bytes], bytes] | None:
    """Return what converts a file that starts like this, piece by piece. None means that it is plain UTF-8."""
    encoding = _encoding_of(start[:ENCODING_SHOWS])
    if encoding == "utf-8":
        return None
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    return lambda data: decoder.decode(data).encode()


def as_utf8(data: bytes) -> bytes:
    convert = to_utf8(data)
    return convert(data) if convert else data


@lru_cache(maxsize=64)
def _encoding_of(start: bytes) -> str:
    # A crash can leave a hole of NULs, which would pass for UTF-32.
    return "utf-8" if start.startswith(b"\0\0") else json.detect_encoding(start)
