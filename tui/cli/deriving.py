"""Makes Typer's command from the parameters of a function, and of the one that it reports on."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option, Typer
from typer.main import get_command
from typer.models import ParameterInfo

import hra
from hra.base import (
    INPUT_ERRORS,
    Parameter,
    Parameters,
    check_output,
    mentioned,
    replacing,
    respelled,
)
from tui.cli.options import Author, Replace, StudyPath
from tui.cli.output import progress
from tui.paths import expanded

# They end the list of options, in this order.
_LAST = ("author", "reason", "as_json", "replace")


def typer_command(
    name: str,
    function: Callable[..., None],
    calls: Callable[[], Callable[..., Any]] | None,
    doing: str,
    without: Collection[str],
) -> Any:
    job = _Job(function, calls and calls(), doing, without)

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
    return get_command(app)


class _Job:
    """Opens the study, guards the outputs, makes the call and has it reported."""

    def __init__(
        self,
        report: Callable[..., None],
        call: Callable[..., Any] | None,
        doing: str,
        without: Collection[str],
    ) -> None:
        self._function, self._doing = call, doing
        self._report = Parameters(report, (*without, "result"))
        self._call = Parameters(call, without) if call else None
        self.parameters = {parameter.name: parameter for parameter in self._call or ()}
        self._overridden = []
        for parameter in self._report:
            if parameter.is_marked or parameter.name not in self.parameters:
                self.parameters[parameter.name] = parameter
                self._overridden.append(parameter.name)
        self._opens_study = self._report.takes("study") or any(
            self._call and self._call.takes(name) for name in ("self", "study")
        )
        if self._opens_study:
            self.parameters = {"study": Parameter.of("study", StudyPath), **self.parameters}
        if (self._opens_study and "reason" in self.parameters) or "author" in self.parameters:
            self.parameters["author"] = Parameter.of("author", Author, None)
        outputs = [parameter for parameter in self.parameters.values() if parameter.is_output]
        # A command with a `replace` of its own guards its outputs itself.
        self._outputs = [] if "replace" in self.parameters else outputs
        if self._outputs:
            self.parameters["replace"] = Parameter.of("replace", Replace, False)
        shared = [*(self._call.shared if self._call else ()), *self._report.shared]
        for name in (*shared, *_LAST):
            if name in self.parameters and not self.parameters[name].required:
                self.parameters[name] = self.parameters.pop(name)

    def run(self, typed: Mapping[str, Any]) -> None:
        defaults = {name: p.default for name, p in self.parameters.items() if not p.required}
        values = defaults | dict(typed)
        files = [file for p in self._outputs for file in _files(p, values[p.name])]
        with replacing(files if values.get("replace") else ()), ExitStack() as stack:
            # A refusal must not come when another output is written, or the study changed.
            if len(files) > 1 or values.get("record"):
                for file in files:
                    check_output(file)
            study = None
            if self._opens_study:
                study = stack.enter_context(hra.open_study(values["study"], values.get("author")))
            if not self._call:
                self._report.call(typed, study=study)
                return
            passed = {name: values[name] for name in self._overridden} | dict(typed)
            with progress(self._doing) as shown:
                owner = self._owner(study) if self._call.takes("self") else None
                result = self._call.call(passed, self=owner, study=study, progress=shown)
            self._report.call(values, result=result, study=study)

    def _owner(self, study: Any) -> object:
        """The study, or the part of it, whose method is called."""
        method: Any = self._function
        parts = (study, *vars(study).values())
        return next(p for p in parts if getattr(type(p), method.__name__, None) is method)


def _files(parameter: Parameter, value: Any) -> list[Path]:
    paths = [Path(path) for path in (value or () if parameter.many else [value]) if path]
    files_of = parameter.ask.output
    return [file for path in paths for file in files_of(path)] if callable(files_of) else paths


@contextmanager
def _spelling(parameters: Collection[Any]) -> Iterator[None]:
    """An error that names a parameter gets the command's word for it."""
    try:
        yield
    except INPUT_ERRORS as error:
        if not mentioned(str(error)):
            raise
        words = {
            parameter.name: [*parameter.opts, *parameter.secondary_opts][0]
            if parameter.param_type_name == "option"
            else (parameter.metavar or parameter.name).strip("[].").upper()
            for parameter in parameters
        }
        raise hra.HraError(respelled(str(error), words)) from None


def _is_typers(parameter: Parameter) -> bool:
    markers = getattr(parameter.annotation, "__metadata__", ())
    return any(isinstance(marker, ParameterInfo) for marker in markers)


def _value(parameter: Parameter, entered: Any) -> Any:
    if _is_typers(parameter):
        return entered
    if parameter.ask.commas:
        return parameter.value(parameter.items(entered.split(",")))
    if parameter.choices and parameter.type is not bool:
        entered = parameter.items(entered) if parameter.many else parameter.choices[entered]
    elif parameter.many and parameter.type is Path and not parameter.is_output:
        entered = expanded(entered)
    return parameter.value(entered)


def _declaration(parameter: Parameter) -> inspect.Parameter:
    annotation, default = parameter.annotation, parameter.default
    if not _is_typers(parameter):
        annotation = Annotated[_entered_type(parameter), _info(parameter)]
        default = _entered_default(parameter)
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(parameter.name, kind, default=default, annotation=annotation)


def _entered_type(parameter: Parameter) -> Any:
    item: Any = parameter.type
    if parameter.ask.commas:
        return str
    if parameter.choices and item is not bool:
        item = Literal[tuple(parameter.choices)]
    return list[item] if parameter.many else item


def _entered_default(parameter: Parameter) -> Any:
    """Only for the help, since an option that is not typed is not passed on."""
    if parameter.required or parameter.type is bool:
        return parameter.default
    texts = parameter.texts(parameter.default)
    if not any(texts):
        return None
    return texts if parameter.many and not parameter.ask.commas else ",".join(texts)


def _info(parameter: Parameter) -> Any:
    ask, flags = parameter.ask, parameter.flags
    help_ = ask.help or f"{ask.label}."
    if parameter.many and flags and not ask.commas:
        help_ += " Repeatable."
    stated: dict[str, Any] = {"help": help_, "metavar": ask.metavar or None}
    stated["show_default"] = ask.empty or parameter.type is not bool
    if ask.commas:
        stated["metavar"] = ask.metavar or "A,B"
    elif parameter.type in (int, float):
        stated |= {"min": ask.least, "max": ask.most}
    if parameter.type is bool and parameter.default is True and "/" not in flags[0]:
        # To Typer, a switch turns something off if it follows a slash.
        flags = [f" /{flag}" for flag in flags]
    return Option(*flags, **stated) if flags else Argument(**stated)
