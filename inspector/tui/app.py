"""Connects the screen to the reading thread, and to the process's signals."""

import asyncio
import signal
import threading
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.timer import Timer

from inspector.acting.hook import Hook
from inspector.live.snapshot import Reader
from inspector.present.text import one_line
from inspector.tui.alerts import Alerts
from inspector.tui.keys import ALL_KEYS
from inspector.tui.screens.browser import Browser
from inspector.tui.screens.host_browser import HostBrowser, OpenElsewhere


class InspectorApp(App[None]):
    TITLE = "yog-inspect"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    class SnapshotReady(Message):
        """The reader has a new snapshot."""

    class Crashed(Message):
        def __init__(self, error: BaseException) -> None:
            super().__init__()
            self.error = error

    def __init__(
        self,
        reader: Reader,
        where: str,
        open_elsewhere: OpenElsewhere | None = None,
        *,
        hook: Hook | None = None,
        notifies: bool = False,
        light: bool = False,
    ) -> None:
        super().__init__()
        self._reader = reader
        self._posted = False
        given = where, reader.latest, reader.select
        self.browser = HostBrowser(*given, open_elsewhere) if open_elsewhere else Browser(*given)
        self._alerts = Alerts(self, self._write, reader.latest.now, hook, notifies=notifies)
        self._hook = hook
        if light:
            self.theme = "textual-light"

    def get_default_screen(self) -> Screen[Any]:
        return self.browser

    def set_timer(self, *arguments: Any, **options: Any) -> Timer:
        """Textual 8 skips a timer that is due before it starts. If that was a resize's, it ignores all later ones."""
        timer = super().set_timer(*arguments, **options)
        timer._skip = False
        return timer

    def on_mount(self) -> None:
        if self._hook:
            self._hook.report = partial(self.notify, severity="error", timeout=10, markup=False)
            self.set_interval(0.25, self._hook.tend)
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, partial(self._end, number))

    def _end(self, number: int) -> None:
        """A Ctrl-C for a program that had the terminal meanwhile is not meant for us."""
        if number != signal.SIGINT or not self.browser.has_lent_the_terminal:
            self.exit(return_code=128 + number)

    async def on_event(self, event: events.Event) -> None:
        prompt = self.browser.prompt if self.screen_stack[-1:] == [self.browser] else None
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self.browser.answer(event.key):
                return None
            self.browser.operator_acted()
            self.browser.receive(self._reader.latest.ahead_to(self.browser.selection))
            if prompt and event.is_printable and event.character:
                return prompt.type_text(event.character)
        elif isinstance(event, events.Paste) and prompt:
            return prompt.type_text(one_line(event.text))
        return await super().on_event(event)

    def on_ready(self) -> None:
        # Reading starts after the first frame, because the two threads share one interpreter.
        self._alerts.receive(self._reader.latest)
        self._reader.start(self._post, lambda error: self.post_message(self.Crashed(error)))

    def on_unmount(self) -> None:
        self._reader.stop()
        self._alerts.close()

    def on_inspector_app_snapshot_ready(self) -> None:
        self._posted = False
        self.browser.receive(self._reader.latest)
        self._alerts.receive(self.browser.snapshot)

    def on_acting_keys_dismissed(self) -> None:
        self._alerts.receive(self.browser.snapshot)

    def on_inspector_app_crashed(self, message: Crashed) -> None:
        raise message.error

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """List our commands and none of Textual's, one of which writes a screenshot to disk."""
        for key in ALL_KEYS:
            for name, (_, action), shown in zip(key.commands, key.bindings, key.shown.split(), strict=False):
                yield SystemCommand(name, f"Key: {shown}", partial(self.run_action, action, self.browser))

    def _write(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    def _post(self) -> None:
        """Announce a new snapshot, unless an announcement is already waiting."""
        if not self._posted:
            self._posted = True
            self.post_message(self.SnapshotReady())
