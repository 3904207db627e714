"""Keeps the screen's list of other machines' conversations fresh, by asking each machine again and again."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence

import msgspec

from inspector.live.snapshot import Selection, Snapshot
from inspector.model.conversation import Conversation
from inspector.remote import wire
from inspector.remote.asking import Answer
from inspector.remote.conversations import conversations_of, short_ids_of, unreachable
from inspector.remote.host import Host
from inspector.rules.attention import most_pressing

_LEAST_PAUSE, _PAUSE_AFTER_FAILURE = 2.0, 10.0
_REST = 4
"""A host rests for this many times as long as it took to answer."""


class HostsReader:
    """It serves the screen as a `LiveReader` does, with one thread for each host."""

    def __init__(self, hosts: Sequence[Host], ask_one: Callable[[Host, threading.Event], Answer]) -> None:
        self.latest = Snapshot(now=time.time())
        self._hosts, self._ask_one = hosts, ask_one
        self._trees: dict[Host, list[Conversation]] = {}
        self._warnings: dict[Host, tuple[str, ...]] = {}
        self._origins: Mapping[Host, Mapping[str, tuple[str, str]]] = {}
        self._threads: list[threading.Thread] = []
        self._stop, self._lock = threading.Event(), threading.Lock()
        self._on_post: Callable[[], object] = lambda: None

    @property
    def has_failures(self) -> bool:
        return any(not each.facts.id for each in self.latest.tree)

    def start(self, post: Callable[[], object], crash: Callable[[BaseException], object]) -> None:
        self._on_post = post
        self._threads = [threading.Thread(target=self._watch, args=(host, crash), daemon=True) for host in self._hosts]
        for thread in self._threads:
            thread.start()

    def select(self, selection: Selection) -> None:
        with self._lock:
            self._post(self.latest._replace(selection=selection))

    def stop(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(2)

    def origin_of(self, key: str) -> tuple[Host, str, str] | None:
        """Return a conversation's host, with its path and its id as that host gave them."""
        return next(((host, *own[key]) for host, own in self._origins.items() if key in own), None)

    def _watch(self, host: Host, crash: Callable[[BaseException], object]) -> None:
        try:
            pause = 0.0
            while not self._stop.wait(pause):
                began = time.monotonic()
                answer = self._ask_one(host, self._stop)
                took = time.monotonic() - began
                if not self._stop.is_set():
                    self._take(answer)
                is_up = answer.document is not None or answer.has_nothing
                pause = max(_LEAST_PAUSE, _REST * took) if is_up else _PAUSE_AFTER_FAILURE
        except Exception as error:  # noqa: BLE001 - a screen that silently stopped asking would show stale facts.
            crash(error)

    def _take(self, answer: Answer) -> None:
        host, tree, origins = answer.host, [], {}
        failure = None if answer.has_nothing else answer.failure
        if answer.document is not None:
            try:
                tree = conversations_of(host, wire.decoded(answer.document, wire.Conversations).conversations)
                rows = zip(tree, answer.document["conversations"], strict=True)
                origins = {each.key: (row.get("path", ""), row["id"]) for each, row in rows}
            except msgspec.ValidationError as error:
                failure = wire.not_understood(error)
        with self._lock:
            if failure:
                since = (each.facts.last_activity_at for each in self._trees.get(host, ()) if not each.facts.id)
                tree.append(unreachable(host, failure, next(since, None) or time.time()))
            self._trees[host] = tree
            self._warnings[host] = (answer.failure or "",) if answer.has_nothing else answer.warnings
            self._origins = {**self._origins, host: origins}
            self._post(self._merged())

    def _merged(self) -> Snapshot:
        tree = [each for host in self._hosts for each in self._trees.get(host, ())]
        silent = [host.label for host in self._hosts if host not in self._trees]
        warnings = [f"{host.label}: {each}" for host, own in self._warnings.items() for each in own]
        return self.latest._replace(
            tree=tree,
            now=time.time(),
            progress=len(self._trees) / len(self._hosts),
            notices=(*([f"Waiting for {', '.join(silent)}"] if silent else []), *warnings),
            short_ids=short_ids_of(tree),
        )

    def _post(self, snapshot: Snapshot) -> None:
        chosen = next((each for each in snapshot.tree if each.key == snapshot.selection.key), None)
        self.latest = snapshot._replace(shown=chosen or most_pressing(snapshot.tree))
        self._on_post()
