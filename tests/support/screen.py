"""The app without a terminal, beside its real reading thread."""

import asyncio
import sys
import time

import pytest
from textual import events
from textual.keys import _character_to_key

from inspector.tui.app import InspectorApp
from tests.support.reading import live_reader


@pytest.fixture(autouse=True)
def quick_switches():
    """Switch threads as often as the program does."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    yield
    sys.setswitchinterval(interval)


def app_for(path, where="ws", light=False, **options):
    return InspectorApp(live_reader(path, **options), where, light=light)


class Operator:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    @property
    def at(self):
        """The name and the step that are on show."""
        snapshot = self.app.browser.snapshot
        return snapshot.shown.name, snapshot.step and snapshot.step.seq

    @property
    def is_on_list(self):
        return self.app.browser.view.pane == "conversations"

    async def until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, f"the condition never held:\n{self.text}"
            await asyncio.sleep(0.02)
        await self.pilot.pause(0)

    async def sees(self, words):
        await self.until(lambda: words in self.text)

    def is_settled(self):
        """Whether the reader has answered the last key, and the screen has been drawn."""
        browser = self.app.browser
        snapshot = browser.snapshot
        is_answered = snapshot.selection == browser.selection and snapshot.progress == 1
        is_answered = is_answered and (snapshot.opened is None or snapshot.opened.is_whole)
        is_searching = snapshot.found is not None and snapshot.found.progress < 1
        return is_answered and not is_searching and not browser._layout_required and "eading" not in self.text

    async def settles(self):
        await self.pilot.pause(0)
        await self.until(self.is_settled)

    def types(self, *keys):
        """Send keys all at once. `Pilot.press` sleeps for at least 40 ms after each."""
        for key in keys:
            character = key if len(key) == 1 else None
            self.app.post_message(events.Key(_character_to_key(key) if character else key, character))

    async def presses(self, *keys):
        for key in keys:
            self.types(key)
            await self.settles()

    async def searches(self, query):
        self.types("/", *query, "enter")
        await self.settles()

    async def clicks(self, words, times=1):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if words in line)
        await self.pilot.click(offset=(line.index(words), y), times=times)
        await self.settles()


def operate(path, script, size=(120, 40), *, on_list=False):
    """Run a script, inside the most pressing conversation unless it is to start `on_list`."""

    async def run():
        async with app_for(path).run_test(size=size) as pilot:
            await (operator := Operator(pilot)).settles()
            if operator.is_on_list and not on_list:
                await operator.presses("enter")
            await script(operator)

    asyncio.run(run())
