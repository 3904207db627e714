"""What a store of sessions must answer, and what a harness says about reading its messages."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from inspector.kit.list_fold import Listed
from inspector.model.driver import Driver
from inspector.model.events import Decoder
from inspector.model.facts import Commands, Facts
from inspector.system.json_values import Json, dump
from inspector.system.probe import Probe


class StoreError(OSError):
    """The store cannot be read now. The message is the cause, as a clause."""


class SessionInfo(NamedTuple):
    id: str
    parent: str | None
    title: str
    directory: str
    created: float | None
    updated: float | None
    usd: float | None = None
    release: str = ""
    """The version of the harness that made it."""
    rewound_to: str = ""
    """The key of the checkpoint to which the user has gone back, where no message records that."""


class StoredMessages(NamedTuple):
    """How to read the messages that a store loads."""

    decoder: Callable[[], Decoder]
    resume: Callable[[Facts], Commands] = lambda facts: Commands()
    raw: Callable[[Json], Iterable[tuple[str, str]]] = lambda message: (("message", dump(message, pretty=True)),)
    """Gives the names and the texts that the Raw tab shows of a message."""
    is_rewritten_idly: Callable[[Json], bool] = lambda message: False
    """Says whether the harness rewrites this message later, with nothing new that the decoder reads."""
    hides_failures: bool = False
    """A call that fails may leave no record, and then looks like one that was killed."""


class Store(Protocol):
    path: str
    warning: str | None
    """Why some of its sessions may be missing."""
    shared_files: Sequence[str]
    """The files that hold all of its sessions at once."""

    def sessions(self) -> Mapping[str, SessionInfo]:
        """Return the sessions by id. It is cheap when nothing changed."""

    def revision(self, session: str) -> tuple[float, Hashable]:
        """Return when the session last changed, and a value that changes when it does."""

    def checksum(self, session: str) -> int:
        """Return a number that stands for all that `shared_files` hold of a session."""

    def reading(self) -> AbstractContextManager[object]:
        """Hold open what `messages` and `load` need."""

    def messages(self, session: str) -> Sequence[Listed]:
        """List a session's messages in order."""

    def load(self, session: str, message: str) -> Json:
        """Return a message, as the record that the decoder is given."""

    def holder(self, probe: Probe, since: float, folder: str) -> Driver:
        """Find a process that uses the store, and may be at work in that folder."""

    def files(self, session: str) -> Sequence[str]: ...

    def folders(self, session: str | None = None) -> Iterable[str]:
        """Return the folders to watch for new sessions, or for one that is running."""
