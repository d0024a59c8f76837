"""The commands, options, names and signatures that a program can depend on."""

import inspect
import re
from functools import cache
from importlib.metadata import entry_points
from unittest.mock import patch

from typer.core import TyperGroup

import hra


@cache
def script():
    """The function behind the `hra` command, wherever it lives."""
    (entry,) = entry_points(group="console_scripts", name="hra")
    return entry.load()


def root_command():
    with patch.object(TyperGroup, "main", autospec=True) as main, patch("sys.argv", ["hra"]):
        script()()
    return main.call_args.args[0]


def commands(command=None, path=()):
    command = command or root_command()
    context, arguments, options = command.context_class(command), [], {}
    for parameter in command.params:
        usage, _ = parameter.get_help_record(context) or ("", "")
        choices = re.search(r"[<\[]([\w-]+(?:\|[\w-]+)+)[>\]]", usage)
        facts = {
            "required": parameter.required,
            "flag": getattr(parameter, "is_flag", False),
            "many": parameter.multiple or parameter.nargs == -1,
            "choices": choices[1].split("|") if choices else [],
        }
        if parameter.param_type_name == "argument":
            arguments.append(facts)
        else:
            options |= dict.fromkeys(parameter.opts + parameter.secondary_opts, facts)
    found = {" ".join(path): {"arguments": arguments, "options": options}}
    for name, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, (*path, name))
    return found


def holders(study):
    """What has methods, by name: the public classes, and the parts of a study."""
    public = {name: getattr(hra, name) for name in hra.__all__}
    parts = {
        f"study.{name}": type(part)
        for name, part in inspect.getmembers(study)
        # That leaves out what a mere property gives.
        if name in vars(study)
        and not name.startswith("_")
        and type(part).__module__.startswith("hra.")
    }
    return {name: value for name, value in public.items() if inspect.isclass(value)} | parts


def parameters(function):
    return [
        [parameter.name, parameter.kind.name, parameter.default is parameter.empty]
        for parameter in inspect.signature(function).parameters.values()
    ]
