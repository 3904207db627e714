"""What is seen of the process that steps a conversation."""

from collections.abc import Hashable
from typing import NamedTuple

from inspector.model.vocabulary import Cause


class Driver(NamedTuple):
    """What was seen of the process that steps a conversation."""

    present: bool = False
    writing: bool | None = False
    """Whether the newest step's response is open for writing. None if its descriptors cannot be read."""
    doubt: str | None = None
    """Why we cannot be sure, as a clause."""
    pid: int | None = None
    terminal: str | None = None
    pane: str | None = None
    asking: Cause | None = None
    """It is waiting for an `APPROVAL`, or for the answer to a `QUESTION`."""
    waits_for_user: bool = False
    """It has ended its turn, so it is not `present`, but its process is alive at its prompt."""
    died_asking: bool = False
    """It has gone, and the last that it recorded is that it was at a permission prompt."""
    out_of_sight: bool = False
    """The doubt is that a driver could be alive where we cannot see it."""
    says_busy: bool = False
    """It reports that it is at work, even if its file shows a turn that has ended."""
    since: float | None = None
    """When it started, where work older than that cannot be its own."""
    active_at: float | None = None
    """When it last wrote, if it is present."""


NOBODY = Driver()


class Observation(NamedTuple):
    """One cheap check on a conversation. Equal observations mean that there is nothing new to read."""

    driver: Driver
    modified_at: float = 0.0
    growing_file: str = ""
    """Which file would grow if a call were in flight."""
    size: int = 0
    others: Hashable = None
    """Stamps of everything else that a reading depends on."""
