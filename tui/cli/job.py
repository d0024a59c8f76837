"""What a command does around its function: it opens the study and guards the files to write."""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import hra
from hra.base import Parameter, Parameters, check_output, replacing
from tui.cli.options import Replace, StudyPath
from tui.cli.output import progress

# They end the list of options, in this order.
_LAST = ("policy", "slices", "author", "reason", "as_json", "replace")


class Job:
    """`parameters` are those of the called function, then the command's own, then the usual."""

    def __init__(
        self,
        function: Callable[..., None],
        called: Callable[..., Any] | None,
        doing: str,
        without: Collection[str],
    ) -> None:
        self._method, self._doing = called, doing
        self._own = Parameters(function, (*without, "result", "call"))
        self._called = Parameters(called or _nothing, without)
        self.parameters = {parameter.name: parameter for parameter in self._called}
        self._restated = {
            p.name: p for p in self._own if p.is_marked or p.name not in self.parameters
        }
        self.parameters |= self._restated
        self._opens_study = (
            self._own.takes("study") or self._called.takes("study") or self._called.takes("self")
        )
        if self._opens_study:
            self.parameters = {"study": Parameter.of("study", StudyPath), **self.parameters}
        if self._opens_study and "reason" in self.parameters:
            self.parameters["author"] = Parameter.of("author", str | None, None)
        self._outputs = [parameter for parameter in self.parameters.values() if parameter.is_output]
        if "replace" in self.parameters:
            # Such a command guards its outputs itself.
            self._outputs = []
        elif self._outputs:
            self.parameters["replace"] = Parameter.of("replace", Replace, False)
        for name in (*self._called.shared, *self._own.shared, *_LAST):
            if name in self.parameters and not self.parameters[name].required:
                self.parameters[name] = self.parameters.pop(name)

    def run(self, typed: Mapping[str, Any]) -> None:
        values = {name: parameter.default for name, parameter in self.parameters.items()}
        values.update(typed)
        files = [file for output in self._outputs for file in _files(output, values[output.name])]
        with replacing(files if values.get("replace") else ()), ExitStack() as stack:
            # A refusal must not come when another output is written, or the study changed.
            if len(files) > 1 or values.get("record"):
                for file in files:
                    check_output(file)
            study = None
            if self._opens_study:
                study = stack.enter_context(hra.open_study(values["study"], values.get("author")))
            if not self._method:
                self._own.call(typed, study=study)
                return
            stated = {name: values[name] for name in (*typed, *self._restated)}
            call = partial(self._call, study, stated)
            result = None if self._own.takes("call") else call()
            self._own.call(values, study=study, call=call, result=result)

    def _call(self, study: "hra.Study | None", values: Mapping[str, Any], **further: Any) -> Any:
        owner = _owner(study, self._method) if self._called.takes("self") else None
        with progress(self._doing) as shown:
            supplied = {"self": owner, "study": study, "progress": shown}
            return self._called.call({**values, **further}, **supplied | further)


def _nothing() -> None:
    """What a command calls that does all its work itself."""


def _owner(study: object, method: Any) -> object:
    """The study, or the part of it, that has this method."""
    parts = (study, *vars(study).values())
    return next(part for part in parts if getattr(type(part), method.__name__, None) is method)


def _files(output: Parameter, value: Any) -> list[Path]:
    paths = [Path(path) for path in ((value or ()) if output.many else [value]) if path]
    files_of = output.ask.output
    return [file for path in paths for file in files_of(path)] if callable(files_of) else paths
