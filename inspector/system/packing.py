"""Files that are packed with gzip or zstd."""

import gzip
import io
import sys
from importlib import import_module
from typing import Any, BinaryIO


def zstd() -> Any:
    """It takes 5 ms to import."""
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def unpacking(path: str, packed: BinaryIO) -> io.BufferedIOBase | BinaryIO:
    """Return a file of the unpacked bytes. The name says how it is packed, if at all."""
    if path.lower().endswith(".gz"):
        return gzip.open(packed)
    return zstd().ZstdFile(packed) if path.lower().endswith(".zst") else packed
