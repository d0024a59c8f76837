"""Drives the workbench as a person would: by keys, reading the screen."""

from contextlib import asynccontextmanager, nullcontext
from unittest.mock import patch

from textual._compositor import Compositor
from textual.events import Key
from textual.keys import _character_to_key, key_to_character

from tui.app import Workbench
from tui.guard import FAULTS
from tui.screens.busy import Busy


class Analyst:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def _is_busy(self):
        app, screen = self.app, self.app.screen
        return (
            app.has_keys_waiting
            or isinstance(screen, Busy)
            or any(not worker.is_finished for worker in app.workers)
            or screen._layout_required
            or screen._callbacks
            or any(node.message_queue_size for node in [app, *screen.walk_children(with_self=True)])
        )

    async def settle(self):
        """Until nothing is under way, twice running. Textual's own wait sleeps at every key."""
        quiet = 0
        while quiet < 2:
            await self.pilot.pause(0.002)
            quiet = 0 if self._is_busy else quiet + 1

    async def press(self, *keys):
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(Key(name, key_to_character(name)))
            await self.settle()
        self.app.screen._compositor.render_strips()

    async def type(self, text, then="enter"):
        for character in text:
            self.app.post_message(
                Key("enter" if character == "\r" else _character_to_key(character), character)
            )
        await self.press(then)

    async def more(self, words):
        await self.press("m")
        await self.type(words)

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, *texts):
        for _ in range(100):
            if all(text in self.screen for text in texts):
                return
            await self.pilot.pause(0.05)
        raise AssertionError(f"Not all of {texts} are on the screen:\n{self.screen}")


def _unpainted(compositor, *_, **__):
    """Nobody sees the frames between two looks, and they took half of the time."""
    compositor._dirty_regions.clear()


@asynccontextmanager
async def workbench(study=None, size=(80, 24), tab="Reports", paints=False):
    app = Workbench(study, "tester", tab)
    FAULTS.clear()
    try:
        with nullcontext() if paints else patch.object(Compositor, "render_update", _unpainted):
            async with app.run_test(size=size) as pilot:
                analyst = Analyst(pilot)
                await analyst.settle()
                yield analyst
        assert not FAULTS, FAULTS[0]
    finally:
        if app.study and not study:
            app.study.close()
