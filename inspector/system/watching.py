"""File events, as hints of where to look. A lost event only makes a change show later."""

import os
import threading
from collections.abc import Callable

_BATCH_MS = 20


class Watcher:
    """Watches a changing set of folders, without recursion.

    watchfiles cannot add a path to a running watch, so each new set gets a thread that relieves the last one.
    """

    def __init__(self, on_change: Callable[[set[str]], None]) -> None:
        self.covered: frozenset[str] = frozenset()
        self.failure: str | None = None
        self._on_change = on_change
        self._wanted: frozenset[str] | None = frozenset()
        self._shifts: list[tuple[threading.Thread, threading.Event]] = []
        self._starting = False

    @property
    def lapsed(self) -> bool:
        """Whether `watch` must be called again, even with the same folders."""
        return self._wanted is None

    def watch(self, folders: frozenset[str]) -> bool:
        """False if the last set is still being set up, so that the caller must ask again."""
        if self._starting:
            return False
        if folders != self._wanted and not self.failure:
            self._wanted, self._starting = folders, True
            earlier = [shift for shift in self._shifts if shift[0].is_alive()]
            stop = threading.Event()
            thread = threading.Thread(target=self._run, args=(folders, stop, earlier), name="watch", daemon=True)
            self._shifts = [*earlier, (thread, stop)]
            thread.start()
        return True

    def close(self) -> None:
        for _, stop in self._shifts:
            stop.set()
        for thread, _ in self._shifts:
            thread.join()

    def _run(
        self, folders: frozenset[str], stop: threading.Event, earlier: list[tuple[threading.Thread, threading.Event]]
    ) -> None:
        import watchfiles  # It takes a tenth of a second to import, which the first screen must not wait for.

        usable = frozenset(filter(_is_watchable, folders))
        relieved = False
        try:
            for changes in watchfiles.watch(
                *usable,
                watch_filter=None,
                debounce=_BATCH_MS,
                step=_BATCH_MS,
                stop_event=stop,
                rust_timeout=250,
                yield_on_timeout=True,
                raise_interrupt=False,
                force_polling=False,
                recursive=False,
                debug=False,
            ):
                paths = {path for _, path in changes}
                if any(change is not watchfiles.Change.modified and path in folders for change, path in changes):
                    self._wanted = None  # A watch dies with its folder, even if one of that name comes back.
                if not relieved:
                    # Whatever happened in a folder before its watch began made no event.
                    paths |= usable - self.covered
                    relieved, self.covered, self._starting = True, usable, False
                    for _, other in earlier:
                        other.set()
                if paths:
                    self._on_change(paths)
        except (OSError, RuntimeError, ValueError) as error:
            if relieved or all(map(_is_watchable, usable)):
                self.failure, self.covered = _explain(error), frozenset()
                for _, other in earlier:
                    other.set()
            else:
                self._wanted = None  # A folder vanished while the watch was set up: the next call tries again.
            self._starting = False


def _is_watchable(folder: str) -> bool:
    try:
        folder.encode()
    except UnicodeEncodeError:
        return False
    return os.path.isdir(folder) and os.access(folder, os.R_OK)


def _explain(error: Exception) -> str:
    message = str(error)
    if "limit" in message or "Too many open files" in message:
        return "the inotify limit is reached"
    return "a file name is not UTF-8" if "Unable to decode" in message else message
