import asyncio
import os
import random
import sqlite3
import string
from contextlib import closing

import pytest
from textual.events import Key
from textual.keys import _character_to_key
from textual.widgets import Input

import hra
from tests.tui.analyst import workbench
from tui.screens.busy import Busy

PRESSES = int(os.environ.get("HRA_RANDOM_KEYS", "300"))
SEED = int(os.environ.get("HRA_RANDOM_SEED", "1"))
CHARACTERS = [*string.ascii_lowercase, *string.digits * 2, *"FUA.+-<>=/?[] 宽"]
NAMED = ["enter"] * 14 + ["escape"] * 16 + ["down", "tab"] * 6 + ["up", "left", "right"] * 2
NAMED += ["end", "pagedown", "backspace", "ctrl+p", "ctrl+s"]


@pytest.mark.parametrize("which", ["study", "demo"])
async def test_random_keys_break_nothing(request, which, tmp_path, monkeypatch):
    own, draw = request.getfixturevalue(which), random.Random(SEED)
    monkeypatch.chdir(tmp_path)
    async with workbench(own, tab="Overview", paints=True) as analyst:
        app = analyst.app
        # The test's study must stay open, and its files in its folder.
        monkeypatch.setattr(app, "action_leave_study", lambda: None)
        monkeypatch.setattr(app, "action_quit", lambda: None)
        for number in range(PRESSES):
            name = draw.choice(CHARACTERS + NAMED)
            if name == "/" and (isinstance(app.focused, Input) or len(app.screen_stack) > 2):
                continue
            character = name if len(name) == 1 else None
            app.post_message(Key(_character_to_key(name) if character else name, character))
            await asyncio.sleep(0.02)
            for _ in range(25):
                await asyncio.sleep(0.02 * isinstance(app.screen, Busy))
            if not number % 250:
                await analyst.pilot.resize_terminal(draw.randint(40, 200), draw.randint(10, 50))
        await analyst.press("escape")
        assert app.is_running
    with closing(sqlite3.connect(own.path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with hra.open_study(own.path) as again:
        assert again.content_hash() == own.content_hash()
        assert hra.write_report(again, tmp_path / "sound.html").stat().st_size
