"""Finds every form by taking each action of each tab, and each choice of each menu.

Nothing but the tabs is drawn, and what an action changes is taken back, so it is quick.
"""

import inspect
import re
from contextlib import suppress
from functools import partial

import hra
from tui.screens.busy import Busy
from tui.screens.form import Form
from tui.screens.listing import ListingScreen
from tui.screens.picker import Picker

# Only this work leads on to a form. The rest computes something to read.
_BEFORE_A_FORM = (
    "Finding the",
    "Ranking the",
    "Reading the",
    "Listing the",
    "Starting the",
    "Working",
)
# Of a list of nodes or events, so many stand for all.
_OF_LIKE_CHOICES = 2
_ALIKE = re.compile(r"Which factor\?|On which node|The \w+'s [a-z_]+$")


class Walk:
    """`forms` has each form under the way to it, and `pickers` has the lists of choices."""

    def __init__(self, app):
        self._app, self._opened = app, []
        self.forms, self.pickers = {}, {}

    async def tab(self, tab, monkeypatch):
        with monkeypatch.context() as patch:
            patch.setattr(self._app, "push_screen", lambda new, *_: self._opened.append(new))
            for method in ("changed", "complain"):
                patch.setattr(tab.workspace, method, lambda *_: None)
            for method in ("reload", "compute", "tell"):
                patch.setattr(tab, method, lambda *_: None)
            actions = tab.more() | tab.exports()
            for node, binding in tab.own_keys():
                if binding.action not in ("more", "view", "export", "full"):
                    actions[binding.tooltip] = partial(node.run_action, binding.action)
            for label, action in actions.items():
                await self._take((tab.STEP, label), action)

    async def _take(self, way, action):
        study = self._app.study
        revision = study.revision
        with suppress(hra.HraError):
            if inspect.isawaitable(result := action()):
                await result
        opened, self._opened = self._opened, []
        if study.revision != revision:
            study.undo()
        for screen in opened:
            await self._follow(way, screen)

    async def _follow(self, way, screen):
        if isinstance(screen, Form):
            self.forms[(*way, screen._title)] = screen
        elif isinstance(screen, Picker):
            self.pickers[way] = screen
            is_menu = "StepTab.menu" in getattr(screen._then, "__qualname__", "")
            is_whole = "generator" in screen._title or (is_menu and not _ALIKE.match(screen._title))
            for option in screen._options[: None if is_whole else _OF_LIKE_CHOICES]:
                await self._take((*way, option), partial(screen._then, option))
        elif isinstance(screen, Busy) and screen._title.startswith(_BEFORE_A_FORM):
            await self._take(way, lambda: screen._done(screen._work(lambda *_: None)))
        elif isinstance(screen, ListingScreen):
            for deed in screen._deeds.values():
                keys = [line.key for line in screen._read().lines[:1]]
                if keys or not deed.needs_line:
                    await self._take((*way, deed.word), partial(deed.act, keys))
