"""Options that several commands share, as the fields of a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

from typer import Typer

Command = Callable[..., None]


def sharing(function: Command, without: tuple[str, ...] = ()) -> Command:
    """A parameter that is a dataclass stands for its fields. Those with a default come last."""
    listed, last, groups = [], [], {}
    for each in inspect.signature(function).parameters.values():
        if not (is_dataclass(kind := each.annotation) and isinstance(kind, type)):
            listed.append(each)
            continue
        fields = [p for p in inspect.signature(kind).parameters.values() if p.name not in without]
        listed += [p for p in fields if p.default is p.empty]
        last += [p for p in fields if p.default is not p.empty]
        groups[each.name] = kind, [p.name for p in fields]

    def command(**given: Any) -> None:
        made = {n: kind(**{k: given.pop(k) for k in keys}) for n, (kind, keys) in groups.items()}
        function(**made, **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*listed, *last)]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__name__, command.__doc__ = function.__name__, function.__doc__
    return command


def shares(
    commands: Typer, name: str | None = None, without: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Registers such a command."""
    return lambda function: commands.command(name)(sharing(function, without))
