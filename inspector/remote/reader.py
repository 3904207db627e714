"""Keeps the screen's list of other machines' conversations fresh, by asking each machine again and again."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from inspector.live.scheduler import Priority, Scheduler, Task
from inspector.live.snapshot import Selection, Snapshot
from inspector.remote.asking import Answer
from inspector.remote.fleet import Ask, decoded, from_host
from inspector.remote.host import Host
from inspector.remote.rows import unreachable, with_unique_short_ids
from inspector.rules.attention import UNREACHABLE, most_pressing
from inspector.schema.listing import Listing
from inspector.schema.row import Row
from inspector.system.clock import Clock, TimeIsUp

_LEAST_PAUSE, _PAUSE_AFTER_FAILURE = 2.0, 10.0
_REST = 4
"""A host rests for this many times as long as it took to answer."""


class HostsReader:
    """Serves the screen as a `LiveReader` does. The scheduler says when to ask, and other threads await answers."""

    def __init__(self, hosts: Sequence[Host], ask: Ask) -> None:
        self._clock = Clock()
        self.latest = Snapshot(now=self._clock.now())
        self._ask, self._scheduler = ask, Scheduler(self._clock)
        self._tasks = {host: Task(partial(self._send, host), Priority.CHANGED) for host in hosts}
        self._pool, self._stop = ThreadPoolExecutor(len(hosts)), threading.Event()
        self._rows: dict[Host, list[Row]] = {}
        self._warnings: dict[Host, tuple[str, ...]] = {}
        self._on_post: Callable[[], object] = lambda: None

    @property
    def has_failures(self) -> bool:
        return any(row.attention == UNREACHABLE for row in self.latest.rows)

    def start(self, post: Callable[[], object], crash: Callable[[BaseException], object]) -> None:
        self._on_post = post
        for task in self._tasks.values():
            self._scheduler.ask(task)
        threading.Thread(target=self._run, args=(crash,), name="hosts", daemon=True).start()

    def select(self, selection: Selection) -> None:
        self._scheduler.call_soon(lambda: self._post(self.latest._replace(selection=selection)))

    def stop(self) -> None:
        self._stop.set()
        self._scheduler.call_soon(lambda: None)
        self._pool.shutdown()

    def _run(self, crash: Callable[[BaseException], object]) -> None:
        try:
            while not self._stop.is_set():
                self._scheduler.run()
                self._scheduler.wait()
        except Exception as error:  # noqa: BLE001 - a screen that silently stopped asking would show stale facts.
            crash(error)

    def _send(self, host: Host, time_is_up: TimeIsUp) -> bool:
        began = self._clock.monotonic()
        if not self._stop.is_set():
            asked = self._pool.submit(self._ask, "list", host, self._stop)
            asked.add_done_callback(lambda done: self._scheduler.call_soon(partial(self._take, done, began)))
        return True

    def _take(self, asked: Future[Answer], began: float) -> None:
        if self._stop.is_set():
            return
        answer = asked.result()
        host, (listing, failure) = answer.host, decoded(answer, Listing)
        rows: list[Row] = from_host(host, listing.conversations if listing else ())
        if failure:
            since = (row.last_active for row in self._rows.get(host, ()) if row.attention == UNREACHABLE)
            rows.append(unreachable(host, failure, next(since, None) or self._clock.now()))
        self._rows[host] = rows
        self._warnings[host] = (answer.failure or "",) if answer.has_nothing else answer.warnings
        self._post(self._merged())
        pause = max(_LEAST_PAUSE, _REST * (self._clock.monotonic() - began))
        self._scheduler.ask(self._tasks[host], after=pause if listing or answer.has_nothing else _PAUSE_AFTER_FAILURE)

    def _merged(self) -> Snapshot:
        silent = [host.label for host in self._tasks if host not in self._rows]
        warnings = [f"{host.label}: {each}" for host, own in self._warnings.items() for each in own]
        return self.latest._replace(
            rows=with_unique_short_ids([row for host in self._tasks for row in self._rows.get(host, ())]),
            now=self._clock.now(),
            progress=len(self._rows) / len(self._tasks),
            notices=(*([f"Waiting for {', '.join(silent)}"] if silent else []), *warnings),
        )

    def _post(self, snapshot: Snapshot) -> None:
        chosen = next((row for row in snapshot.rows if row.key == snapshot.selection.key), None)
        self.latest = snapshot._replace(shown=chosen or most_pressing(snapshot.rows))
        self._on_post()
