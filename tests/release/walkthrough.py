"""Runs a walkthrough: the examples of one page of the released manual, with their set-up.

A line that starts with `$ ` is a command, which must exit 0, and all other text is Python. Python
has `hra`, `inputs`, the `printed` output of the last command, and `block(language, n)`, the text of
a fenced block of the page. A command may end in one of these:

    # exits: 1          its exit status
    # reads: TEXT       a line for its standard input
    # with: WORDS       options that are added to make it quick
    # terminal          the streams pass for a terminal, and the screen opens headless and quits
    # parsed            only its options are checked, since it would run for minutes
"""

import ast
import gc
import io
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import typer.main

import hra
from tests.release import inputs, manual, surface

FOLDER = Path(__file__).with_name("walkthroughs")
PAGES = sorted(path.stem for path in FOLDER.glob("*.txt"))
# Building all commands takes longer than running most, and would be repeated for each.
built_once = cache(typer.main.get_command_from_info)


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    how: str
    argument: str

    def __str__(self):
        return shlex.join(self.words)

    @property
    def arguments(self):
        added = {"with": self.argument, "parsed": "--help"}.get(self.how, "")
        return [*self.words[self.words.index("hra") + 1 :], *added.split()]

    @property
    def name(self):
        """As the released surface has it, such as `failures set`."""
        known = manual.recorded("surface")["commands"]
        names = (" ".join(self.arguments[:length]) for length in (2, 1, 0))
        return next(name for name in names if name in known)


@cache
def steps(page):
    """Commands, and the source of Python statements."""
    text = (FOLDER / f"{page}.txt").read_text(encoding="utf-8").replace("\\\n", " ")
    found = []
    for part in re.split(r"(?m)^(\$ .*)$", text):
        if part.startswith("$ "):
            line, _, remark = part[2:].partition("  # ")
            how, _, argument = remark.partition(": ")
            assert how in ("", "exits", "reads", "with", "terminal", "parsed"), part
            found.append(Command(tuple(shlex.split(line)), how, argument))
        else:
            found += map(ast.unparse, ast.parse(part).body)
    return found


class Terminal(io.StringIO):
    def isatty(self):
        return True


@contextmanager
def headless():
    from textual.app import App

    run, opened = App.run, []

    async def look_and_quit(pilot):
        await pilot.pause()
        opened.append(pilot.app.screen)
        pilot.app.exit()

    with patch.object(App, "run", lambda app: run(app, headless=True, auto_pilot=look_and_quit)):
        yield
    # The workbench freezes the collector for a quick start.
    gc.unfreeze()
    assert opened, "No screen opened."


def run_command(command, *added):
    """Returns its standard output."""
    stream = Terminal if command.how == "terminal" else io.StringIO
    typed = command.argument + "\n" if command.how == "reads" else ""
    streams = {"stdin": stream(typed), "stdout": stream(), "stderr": stream()}
    with ExitStack() as stack:
        stack.enter_context(
            patch.multiple(sys, argv=["hra", *command.arguments, *added], **streams)
        )
        stack.enter_context(patch.object(typer.main, "get_command_from_info", built_once))
        if command.how == "terminal":
            stack.enter_context(headless())
        try:
            status = surface.script()()
        except SystemExit as stopped:
            status = stopped.code
    expected = int(command.argument) if command.how == "exits" else 0
    assert (status or 0) == expected, f"It exits {status}: {streams['stderr'].getvalue()}"
    return streams["stdout"].getvalue()


def leaves(value, path=""):
    """Each value of some JSON under its keys. The items of a list share one path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}/{key}", None
            yield from leaves(inner, f"{path}/{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, path)
    else:
        yield path, value


def json_of(command):
    """By path, the numbers that it prints with --json. It runs in a copy of the folder."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(".", copy, dirs_exist_ok=True)
        with chdir(copy):
            printed = run_command(command, "--json")
    is_lines = command.name in ("filter", "evidence watch")
    value = list(map(json.loads, printed.splitlines())) if is_lines else json.loads(printed)
    numbers = defaultdict(list)
    for path, leaf in leaves(value):
        numbers[path].extend([leaf] if isinstance(leaf, float) else [])
    return numbers


def files():
    return {path.as_posix() for path in Path().rglob("*") if path.is_file() and path.stat().st_size}


class Walk:
    def __init__(self, page):
        self.names = {"hra": hra, "inputs": inputs, "Path": Path, "__name__": "walkthrough"}
        self.names["block"] = lambda language, n: manual.blocks(page, language)[n]
        self.seen = set()

    def command(self, command):
        result = {}
        options = manual.recorded("surface")["commands"][command.name]["options"]
        is_new = command.name not in self.seen and "--help" not in command.arguments
        if is_new and "--json" in options:
            self.seen.add(command.name)
            result["json"] = json_of(command)
        before = files()
        self.names["printed"] = run_command(command)
        return result | {"files": sorted(f for f in files() - before if "__pycache__" not in f)}

    def statement(self, source):
        if not isinstance(ast.parse(source).body[0], ast.Expr):
            exec(source, self.names)
            return {}
        value = eval(source, self.names)
        if isinstance(value, float):
            return {"value": float(value)}
        kinds = [kind.__name__ for kind in type(value).__mro__]
        public = [*manual.recorded("surface")["names"], "DataFrame", "Series"]
        return {"types": [kind for kind in kinds if kind in public]}

    def close(self):
        for value in self.names.values():
            if isinstance(value, hra.Study):
                value.close()


def walk(page, folder):
    """Yields each step, and what it gave: its JSON and new files, or its value's type or number."""
    manual.unpack_examples(folder)
    walker, paths = Walk(page), [str(folder), str(Path(folder, "examples")), *sys.path]
    author = patch.dict(os.environ, HRA_AUTHOR="synthetic analyst")
    with chdir(folder), patch.object(sys, "path", paths), author:
        try:
            for step in steps(page):
                try:
                    run = walker.command if isinstance(step, Command) else walker.statement
                    result = run(step)
                except Exception as error:
                    error.add_note(f"In the walkthrough of {page}: {step}")
                    raise
                yield step, result
        finally:
            walker.close()
            for module in ("heater", "nearest_mean"):
                sys.modules.pop(module, None)
