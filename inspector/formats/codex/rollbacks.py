"""How a thread goes back: by a marker that counts turns, or in a new file that names the record it goes on from."""

from collections.abc import Iterator

from inspector.plugin import Checkpoint, Event, Rewound
from inspector.plugin.fields import Json, count, obj


class LiveTurns:
    """The turns that a marker can still take back. Each begins at a message from the user."""

    def __init__(self) -> None:
        self._live: list[str] = []
        self._saved = 0
        self._awaits_message = False

    def start(self) -> Iterator[Event]:
        self._saved, self._awaits_message = self._saved + 1, True
        yield Checkpoint(f"turn {self._saved}")

    def message(self) -> Iterator[Event]:
        if not self._awaits_message:
            yield from self.start()
        self._awaits_message = False
        self._live.append(f"turn {self._saved}")

    def roll_back(self, turns: int | None) -> Iterator[Event]:
        if turns and self._live:
            yield Rewound(self._live[-turns:][0])
            del self._live[-turns:]


def before_record(ordinal: object) -> Iterator[Event]:
    """A later file numbers on from its base, so the last record with a number is the one in the live history."""
    if (number := count(ordinal)) is not None:
        yield Checkpoint(f"record {number}")


def base_of(header: Json) -> Rewound:
    end = count(obj(header.get("history_base")).get("end_ordinal_exclusive"))
    return Rewound(None if end is None else f"record {end}")
