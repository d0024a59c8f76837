"""The commands of `hra`. Running one imports only its own module."""

from importlib import import_module
from typing import Annotated, Any

from typer import Context, Exit, Option, Typer
from typer.main import get_command

import hra.base
from tui.cli.commands import Command, Group, LazyGroup, epilog
from tui.cli.contents import ANALYSES, contents
from tui.cli.output import say

# The commands and groups of each module in this package. `contents` orders the help.
_BUILT_IN = {
    "workbench": "open demo",
    "examples": "example",
    "study": "init describe status history moved undo redo check freeze report export",
    "looking": "look",
    "reports": "reports",
    "ratings": "ratings",
    "taxonomy": "taxonomy",
    "team": "team",
    "factors": "factor",
    "structure": "structure priors",
    "judgments": "ahp judgments",
    "elicitation": "elicit",
    "network": "network convert",
    "learning": "learn",
    "evidence": "evidence",
    "inference": "infer decide sample filter analyse",
    "failures": "failures",
    "methods": "methods",
    "notebook": "sources assumptions activities",
    "support": "support",
    "experiments": "compare experiment",
    "plans": "run",
}
_MODULES = {name: module for module, names in _BUILT_IN.items() for name in names.split()}
_EXAMPLES = ("demo my-demo", "open model.xdsl", "infer model.xdsl -e sa@2=lost")


def root_command() -> Any:
    app = Typer(cls=LazyGroup, rich_markup_mode=None)
    app.callback(
        invoke_without_command=True,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog=epilog("hra", _EXAMPLES),
    )(_start)
    root: Any = get_command(app)
    root.offer(_names, _summary, lambda name: _declared(name).build(), contents)
    return root


def _start(
    context: Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """A probabilistic human-reliability workbench. With no command it opens the terminal UI."""
    if version:
        from importlib import metadata

        say(f"hra {metadata.version('hra')}")
        raise Exit
    if context.invoked_subcommand is None:
        from tui.cli.workbench import open_workbench

        open_workbench(None, None)


def declared_commands() -> dict[str, Command]:
    """Each under the words that run it."""
    commands: dict[str, Command] = {}
    for name in _names():
        if isinstance(declared := _declared(name), Group):
            commands |= {f"{name} {word}": own for word, own in declared.commands.items()}
        else:
            commands[name] = declared
    return commands


def _names() -> list[str]:
    return list(dict.fromkeys([*_MODULES, *hra.base.plugin_names(ANALYSES)]))


def _summary(name: str) -> str:
    return _declared(name).help if name in _MODULES else hra.base.plugin_summary(ANALYSES, name)


def _declared(name: str) -> Command | Group:
    if name in _MODULES:
        members = vars(import_module(f"tui.cli.{_MODULES[name]}")).values()
        return next(m for m in members if isinstance(m, Command | Group) and m.name == name)
    if name not in _names():
        raise KeyError(name)
    analysis: Command = import_module("tui.cli.asking").analysis_command(name)
    return analysis
