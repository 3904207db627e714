"""The ways in which reading goes wrong."""

from typing import NamedTuple


class InspectError(Exception):
    """A path or a choice cannot be used. The message names it, the cause and the way out."""


class NothingFoundError(InspectError):
    """There is no conversation, or not the one that was chosen. Among several machines that is no failure."""

    def __init__(self, what: str, way_out: str) -> None:
        super().__init__(f"{what}. {way_out}")
        self.what = what


class EndedBySignal(BaseException):
    """A signal asked the program to end. Unlike `SystemExit`, a plug-in never raises it."""

    def __init__(self, number: int) -> None:
        self.code = 128 + number


class Problem(NamedTuple):
    """Something that may hold conversations cannot be read."""

    path: str
    cause: str
