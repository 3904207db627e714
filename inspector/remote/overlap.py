"""How hosts count a run that several of them hold only once.

Each host names its calls. One that shares some with a host before it is asked again, and told which.
"""

import base64
import struct
from collections.abc import Iterable, Iterator, Mapping

from inspector.remote.host import Host


def packed(identities: Iterable[int]) -> str:
    numbers = list(identities)
    return base64.b64encode(struct.pack(f"<{len(numbers)}Q", *numbers)).decode()


def unpacked(text: str) -> frozenset[int]:
    """Raise ValueError if the text is not base64."""
    data = base64.b64decode(text)
    return frozenset(struct.unpack_from(f"<{len(data) // 8}Q", data))


def overlaps(named: Mapping[Host, frozenset[int]]) -> Iterator[tuple[Host, frozenset[int]]]:
    seen: set[int] = set()
    for host, own in named.items():
        if shared := own & seen:
            yield host, shared
        seen |= own
