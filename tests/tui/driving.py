"""Open the dialog at 80x24, press keys in it, and read the screen."""

import asyncio
import functools
import json
from contextlib import asynccontextmanager

from textual import events

from sekisho.tui.dialog.app import PermissionsApp


def in_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


def saved(path):
    return json.loads(path.read_text(encoding="utf-8-sig"))


class Dialog:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def shows(self, text):
        """Wait for something that no key press brings about."""
        async with asyncio.timeout(20):
            while text not in self.screen:
                await self.pilot.pause(0.05)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def line(self, text):
        """The words of the first line that has `text`."""
        return next(" ".join(line.split()) for line in self.screen.splitlines() if text in line)

    @property
    def chosen(self):
        return self.line("❯").removeprefix("❯ ")


@asynccontextmanager
async def opened(gate, size=(80, 24), **options):
    app = PermissionsApp(gate, **options)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield Dialog(app, pilot)
