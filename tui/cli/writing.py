"""Gives `--replace` to every command that writes a file."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from hra.base import check_output, is_study, replacing

Replace = Annotated[
    bool,
    Option("--replace", help="Replace a file that hra did not write, or that was edited since."),
]

# A command that has one of these parameters writes a file.
_OUTPUTS = ("output", "outputs")
# These work for minutes before they write.
_SLOW = ("train",)


def _figures(folder: Path) -> list[Path]:
    from hra.report import figure_files

    return figure_files(folder)


# Further parameters that name outputs, by command, with the files that each stands for.
_FURTHER: dict[str, dict[str, Callable[[Path], list[Path]]]] = {
    "factor": {"figures": _figures},
    "crews": {"table": lambda file: [file]},
    "train": {"diagram": lambda file: [file]},
}


def add_replace(app: Typer) -> None:
    """A command with a `replace` of its own is left as it is."""
    for group in app.registered_groups:
        if group.typer_instance:
            add_replace(group.typer_instance)
    for command in app.registered_commands:
        if function := command.callback:
            names = function.__annotations__
            if "replace" not in names and any(name in names for name in _OUTPUTS):
                command.callback = _with_replace(function)


def _outputs(command: str, given: Mapping[str, Any]) -> list[Path]:
    files = [*filter(None, [given.get("output")]), *given.get("outputs", ())]
    for name, files_of in _FURTHER.get(command, {}).items():
        if given.get(name):
            files += files_of(given[name])
    return files


def _with_replace(function: Callable[..., Any]) -> Callable[..., Any]:
    def command(replace: bool, **given: Any) -> None:
        files = _outputs(function.__name__, given)
        with replacing(files if replace else ()):
            # A refusal must not come when another output is written, or the study changed.
            if len(files) > 1 or given.get("record"):
                for file in files:
                    check_output(file)
            elif function.__name__ in _SLOW and not is_study(files[0]):
                check_output(files[0])
            function(**given)

    signature = inspect.signature(function)
    option = inspect.Parameter(
        "replace", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Replace
    )
    vars(command)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), option]
    )
    command.__annotations__ = function.__annotations__ | {"replace": Replace}
    command.__name__, command.__doc__ = function.__name__, function.__doc__
    return command
