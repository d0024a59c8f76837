"""What a command does around its function: it opens the study and guards the files to write."""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from functools import partial
from inspect import unwrap
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import hra
import hra.study
from hra.base import Ask, Parameter, Parameters, check_output, replacing
from tui.cli.options import Replace, StudyPath
from tui.cli.output import note, progress

# They end the list of options, in this order.
_LAST = ("policy", "slices", "author", "reason", "as_json", "replace")
_SaveLayout = Annotated[
    Path | None, Ask(help="Write how the table was read to this file, for --layout.", output=True)
]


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
        if "skip_rows" in self.parameters:
            self.parameters["save_layout"] = Parameter.of("save_layout", _SaveLayout, None)
        self._outputs = [parameter for parameter in self.parameters.values() if parameter.is_output]
        self._replaces_files = "replace" not in self.parameters
        if "replace" in self.parameters:
            # Such a command guards its outputs itself.
            self._outputs = [p for p in self._outputs if p.name == "save_layout"]
        elif any(p.name != "save_layout" for p in self._outputs):
            self.parameters["replace"] = Parameter.of("replace", Replace, False)
        for name in (*self._called.shared, *self._own.shared, "save_layout", *_LAST):
            if name in self.parameters and not self.parameters[name].required:
                self.parameters[name] = self.parameters.pop(name)

    def run(self, typed: Mapping[str, Any]) -> None:
        typed = self._with_saved_layout(typed)
        values = {name: parameter.default for name, parameter in self.parameters.items()}
        values.update(typed)
        files = [file for output in self._outputs for file in _files(output, values[output.name])]
        # Where it imports, --replace speaks of the study.
        is_replacing = values.get("replace") and self._replaces_files
        with replacing(files if is_replacing else ()), ExitStack() as stack:
            stack.enter_context(progress("Working"))
            # A refusal must not come when another output is written, or the study changed.
            if len(files) > 1 or values.get("record") or values.get("save_layout"):
                for file in files:
                    check_output(file)
            study = None
            if self._opens_study:
                study = stack.enter_context(hra.open_study(values["study"], values.get("author")))
            if self._method:
                stated = {name: values[name] for name in (*typed, *self._restated)}
                call = partial(self._call, study, stated)
                result = None if self._own.takes("call") else call()
                self._own.call(values, study=study, call=call, result=result)
            else:
                self._own.call(typed, study=study)
            if values.get("save_layout"):
                self._save_layout(typed)

    def _with_saved_layout(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        """What is typed comes before it."""
        if not typed.get("saved"):
            return dict(typed)
        options = hra.read_layout(typed["saved"])
        layout = options.pop("layout")
        if foreign := ", ".join(options.keys() - self.parameters.keys()):
            raise hra.HraError(f"{typed['saved']} is of another reader, which takes {foreign}.")
        lists = {name: list(value) for name, value in options.items() if isinstance(value, tuple)}
        return {**options, **lists, **typed, "saved": layout}

    def _save_layout(self, typed: Mapping[str, Any]) -> None:
        from hra.looking import is_saved, save_layout

        layout = Parameters(hra.Layout).call(typed)
        sheet = typed.get("sheet") or typed.get("sheets") or layout.sheet
        whole = layout.with_(sheet=sheet, encoding=typed.get("encoding") or layout.encoding)
        options = {
            n: typed.get(n) for n, parameter in self.parameters.items() if is_saved(parameter)
        }
        given = (
            typed[n]
            for n, p in self.parameters.items()
            if p.type is Path and n in typed and not p.is_output
        )
        paths = [p for each in given for p in (each if isinstance(each, list) else [each])]
        table = next(path for path in paths if isinstance(path, Path) and not hra.is_study(path))
        note(*save_layout(typed["save_layout"], table, whole, options))

    def _call(self, study: "hra.Study | None", values: Mapping[str, Any], **further: Any) -> Any:
        owner = _owner(study, self._method) if self._called.takes("self") else None
        with progress(self._doing) as shown:
            supplied = {"self": owner, "study": study, "progress": shown}
            return self._called.call({**values, **further}, **supplied | further)


def _nothing() -> None:
    """What a command calls that does all its work itself."""


def _owner(study: "hra.Study | None", method: Any) -> object:
    """The study, or the part of it, that has this method."""
    features = hra.study.features_of(study) if study else ()
    parts = chain([study], (feature for _, feature in features))
    # A part has its own wrapper around each method that it inherits.
    named = ((part, getattr(type(part), method.__name__, None)) for part in parts)
    return next(part for part, own in named if own and unwrap(own) is unwrap(method))


def _files(output: Parameter, value: Any) -> list[Path]:
    paths = [Path(path) for path in ((value or ()) if output.many else [value]) if path]
    files_of = output.ask.output
    return [file for path in paths for file in files_of(path)] if callable(files_of) else paths
