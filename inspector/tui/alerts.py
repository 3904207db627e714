"""Calls the operator when a run comes to need them: a toast, the window's title and, if asked, the desktop."""

import time
from collections.abc import Callable, Sequence

from textual.app import App

from inspector.acting.calling import Caller
from inspector.acting.hook import Hook
from inspector.live.snapshot import Snapshot
from inspector.present.conversation_table import telling_part
from inspector.present.spans import joined, plain
from inspector.present.standing import reason, roll_up, state_word
from inspector.present.text import one_line
from inspector.rules.attention import MUST_LAST
from inspector.rules.short_ids import differs_at
from inspector.schema.row import Row

_TOASTS_AT_ONCE = 3
_HEIGHT_FOR_SEVERAL = 36


class Alerts:
    def __init__(
        self, app: App[None], write: Callable[[str], None], since: float, hook: Hook | None, *, notifies: bool
    ) -> None:
        self._hook = hook
        self._app, self._write, self._notifies = app, write, notifies
        self._caller: Caller[Row] = Caller(since)
        self._rows: Sequence[Row] = ()
        self._has_loaded = False
        self._count: int | None = None

    def receive(self, snapshot: Snapshot) -> None:
        if snapshot.rows is not self._rows:
            self._rows = snapshot.rows
            if self._caller.take(self._rows, time.monotonic(), is_first_reading=not self._has_loaded):
                self._app.set_timer(MUST_LAST + 0.05, self._announce)
        self._has_loaded = self._has_loaded or snapshot.progress == 1
        if (count := sum(each.needs_you for each in self._rows)) != self._count:
            # The terminal is asked to keep its own title first, so that `close` can bring it back.
            keep = "\x1b[22;2t" if self._count is None else ""
            self._write(f"{keep}\x1b]2;{f'({count}) ' if count else ''}yog-inspect\a")
            self._count = count

    def close(self) -> None:
        if self._count is not None:
            self._write("\x1b]2;\a\x1b[23;2t")

    def _announce(self) -> None:
        news = self._caller.due(time.monotonic())
        if self._hook:
            for each in news:
                self._hook.call(each)
        differing = differs_at(one_line(each.label) for each in self._rows)

        def title(conversation: Row) -> str:
            name = one_line(conversation.label)
            return f"{telling_part(name, differing[name], 32)}: {state_word(conversation).text}"

        toasts = [(title(each), one_line(plain(reason(each)), 90)) for each in news]
        is_cramped = self._app.size.height < _HEIGHT_FOR_SEVERAL
        if len(news) > (1 if is_cramped else _TOASTS_AT_ONCE):
            toasts = [(f"{len(news):,} runs need you", plain(joined(roll_up(news))))]
        if toasts and is_cramped:
            self._app.clear_notifications()
        for heading, message in toasts:
            self._app.notify(message, title=heading, severity="warning", timeout=6, markup=False)
            if self._notifies:
                from inspector.acting.notifying import notify  # The first frame need not wait for it.

                self._write(notify(heading, message))
