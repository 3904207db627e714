"""Calls the operator when a run comes to need them: a toast, the window's title and, if asked, the desktop."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Literal, NamedTuple

from textual.app import App

from inspector.live.snapshot import Snapshot
from inspector.present.conversation_table import telling_part
from inspector.present.spans import joined, plain
from inspector.present.standing import reason, roll_up, state_word
from inspector.present.text import one_line
from inspector.rules.attention import AttentionWatch
from inspector.rules.short_ids import differs_at
from inspector.schema.row import Row

_MUST_LAST = 0.8
"""A print-mode CLI is idle for a moment before it exits, which is nobody's turn."""
_TOASTS_AT_ONCE = 3
_HEIGHT_FOR_SEVERAL = 36


class Notifier(NamedTuple):
    """How this terminal takes a desktop notification."""

    code: Literal[9, 777]
    in_tmux: bool

    def sequence(self, message: str) -> str:
        text = one_line(message, 200).replace(";", ",")
        own = f"\x1b]9;yog-inspect: {text}\a" if self.code == 9 else f"\x1b]777;notify;yog-inspect;{text}\a"
        return f"\a\x1bPtmux;\x1b{own}\x1b\\" if self.in_tmux else f"\a{own}"


class Alerts:
    def __init__(self, app: App[None], write: Callable[[str], None], notifier: Notifier | None, since: float) -> None:
        self._app, self._write, self._notifier = app, write, notifier
        self._watch = AttentionWatch(since)
        self._rows: Sequence[Row] = ()
        self._has_loaded = False
        self._count: int | None = None

    def receive(self, snapshot: Snapshot) -> None:
        if snapshot.rows is not self._rows:
            self._rows = snapshot.rows
            if news := self._watch.newly_in_need(self._rows, is_first_reading=not self._has_loaded):
                self._app.set_timer(_MUST_LAST, partial(self._announce, {each.key for each in news}))
        self._has_loaded = self._has_loaded or snapshot.progress == 1
        if (count := sum(each.needs_attention for each in self._rows)) != self._count:
            # The terminal is asked to keep its own title first, so that `close` can bring it back.
            keep = "\x1b[22;2t" if self._count is None else ""
            self._write(f"{keep}\x1b]2;{f'({count}) ' if count else ''}yog-inspect\a")
            self._count = count

    def close(self) -> None:
        if self._count is not None:
            self._write("\x1b]2;\a\x1b[23;2t")

    def _announce(self, keys: Collection[str]) -> None:
        news = [each for each in self._rows if each.key in keys and each.needs_attention]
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
            if self._notifier:
                self._write(self._notifier.sequence(f"{heading}. {message}"))
