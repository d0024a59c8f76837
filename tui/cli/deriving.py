"""Makes Typer's command from the parameters of a job."""

import inspect
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option, Typer
from typer.main import get_command

import hra
from hra.base import INPUT_ERRORS, Parameter, Remedy, mentioned, remedies_in, respelled
from tui.cli.job import Job
from tui.paths import expanded


class RefusalError(hra.HraError):
    """With the options that its message proposes."""

    def __init__(self, message: str, remedies: list[Remedy]) -> None:
        super().__init__(message)
        self.remedies = remedies


def typer_command(name: str, job: Job) -> Any:
    def callback(_context: Context, **entered: Any) -> None:
        with _spelling(_context.command.params):
            typed = {
                name: _value(job.parameters[name], value)
                for name, value in entered.items()
                if getattr(_context.get_parameter_source(name), "name", "") != "DEFAULT"
            }
            job.run(typed)

    context = inspect.Parameter("_context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    declared = [context, *map(_declaration, job.parameters.values())]
    vars(callback)["__signature__"] = inspect.Signature(declared)
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in declared}
    app = Typer(add_completion=False, rich_markup_mode=None)
    app.command(name)(callback)
    command = get_command(app)
    flags = Counter(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
    if twice := [flag for flag, count in flags.items() if count > 1]:
        raise hra.HraError(
            f"hra {name} has the option {twice[0]} twice. The plug-in must rename one."
        )
    return command


@contextmanager
def _spelling(parameters: Collection[Any]) -> Iterator[None]:
    """An error that names a parameter gets the command's word for it."""
    try:
        yield
    except INPUT_ERRORS as error:
        if not (mentioned(str(error)) or "--" in str(error)):
            raise
        words = {parameter.name: _word_for(parameter) for parameter in parameters}
        options = {flag: p.is_flag for p in parameters for flag in p.opts if flag.startswith("--")}
        switches = [flag for flag, is_switch in options.items() if is_switch]
        # Only a refusal of a table proposes what it has found.
        remedies = remedies_in(str(error), options, switches) if "--skip-rows" in options else []
        raise RefusalError(respelled(str(error), words), remedies) from None


def _word_for(built: Any) -> str:
    return str(built.opts[0] if built.param_type_name == "option" else built.metavar.strip("[]."))


def _turns_off(parameter: Parameter) -> bool:
    """Whether it is a switch such as --no-codes."""
    is_on = parameter.type is bool and parameter.texts(parameter.default) == ["yes"]
    return is_on and "/" not in parameter.flags[0]


def _value(parameter: Parameter, entered: Any) -> Any:
    if _turns_off(parameter):
        return parameter.value(False)
    if parameter.ask.commas:
        return parameter.value(parameter.items(entered.split(",")))
    if parameter.choices and parameter.type is not bool:
        entered = parameter.items(entered) if parameter.many else parameter.choices[entered]
    elif parameter.many and parameter.type is Path and not parameter.is_output:
        entered = expanded(entered)
    return parameter.value(entered)


def _declaration(parameter: Parameter) -> inspect.Parameter:
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=_entered_default(parameter),
        annotation=Annotated[_entered_type(parameter), _info(parameter)],
    )


def _entered_type(parameter: Parameter) -> Any:
    item: Any = parameter.type
    if parameter.ask.commas:
        return str
    if parameter.choices and item is not bool:
        item = Literal[tuple(parameter.choices)]
    return list[item] if parameter.many else item


def _entered_default(parameter: Parameter) -> Any:
    """Only for the help, since an option that is not typed is not passed on."""
    if parameter.required:
        return parameter.default
    texts = parameter.texts(parameter.default)
    if not any(texts):
        return None
    if parameter.type is bool:
        return parameter.choices[texts[0]] and not _turns_off(parameter)
    return texts if parameter.many and not parameter.ask.commas else ",".join(texts)


def _info(parameter: Parameter) -> Any:
    ask, flags = parameter.ask, parameter.flags
    help_ = ask.help or f"{ask.label}."
    if parameter.many and flags and not ask.commas:
        help_ += " Repeatable."
    if _turns_off(parameter):
        help_ = f"Switch this off: {help_}"
    stated: dict[str, Any] = {"help": help_, "metavar": ask.metavar or None}
    is_lone_switch = parameter.type is bool and "/" not in "".join(flags)
    stated["show_default"] = ask.empty or not is_lone_switch
    if not ask.metavar and (ask.commas or not flags):
        stated["metavar"] = "A,B" if flags else _argument_name(parameter)
    if not ask.commas and parameter.type in (int, float):
        stated |= {"min": ask.least, "max": ask.most}
    if parameter.name == "author":
        stated["envvar"] = "HRA_AUTHOR"
    return Option(*flags, **stated) if flags else Argument(**stated)


def _argument_name(parameter: Parameter) -> str:
    name = parameter.name.strip("_").upper()
    name = name if parameter.required else f"[{name}]"
    return f"{name}..." if parameter.many and not parameter.ask.commas else name
