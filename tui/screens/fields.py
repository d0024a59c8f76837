"""The fields of a form, as parameters give them, and what was typed into them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, cast

from hra.base import HraError, Parameter, Parameters, number_in
from tui.paths import expanded, typed_path
from tui.screens.busy import Progress


@dataclass(frozen=True)
class Field:
    """`options` are all that a choice allows, or what a text suggests.

    An output is the path of a file to write. A field that names `columns` has the form in which
    one is written, and what stands `between` several.
    """

    key: str
    label: str
    value: str = ""
    hint: str = ""
    kind: Literal["text", "path", "output", "choice", "lines", "rows"] = "text"
    options: Sequence[str] = ()
    columns: str = ""
    between: str = ""


def names_columns(parameter: Parameter) -> bool:
    return parameter.ask.metavar.startswith("COL")


def field_of(
    parameter: Parameter, text: str | None = None, options: Iterable[str] = (), at: object = None
) -> Field:
    """`at` is for the parameter's own options, where they depend on the study or the network."""
    ask = parameter.ask
    stated = ask.choose or ask.suggest
    if callable(stated):
        stated = list(stated(at)) if at else ()
    offered = [*options] or [*stated] or parameter.options or [*parameter.choices]
    text = parameter.text(parameter.default) if text is None else text
    hints, kind = [ask.help], "lines" if ask.lines else "text"
    if parameter.options or (ask.choose and offered and not parameter.many):
        kind = "choice"
        if parameter.allows_none and not parameter.options:
            offered.insert(0, parameter.unset)
        if text and text not in offered:
            # Or the form would put another value in its place, unseen.
            offered.append(text)
    else:
        if parameter.type is Path:
            kind = "output" if parameter.is_output else "path"
        if parameter.many and not ask.lines:
            between = "commas" if parameter.separator == "," else parameter.separator
            hints.append(f"Several need {between} between them.")
        if ask.empty:
            hints.append(f"Empty means {ask.empty}.")
    field = Field(
        parameter.name, ask.label, text, " ".join(hints).strip(), cast(Any, kind), offered
    )
    if not names_columns(parameter) or kind != "text":
        return field
    return replace(
        field,
        hint=f"{field.hint} ctrl+o lists the columns.",
        columns="{}=" if parameter.is_mapping else "{}",
        between=parameter.separator if parameter.many else "," * ("," in ask.metavar),
    )


def fields_of(
    parameters: Parameters,
    values: object = None,
    options: Mapping[str, Iterable[str]] | None = None,
    at: object = None,
) -> list[Field]:
    """`values` is a mapping or a model that fills them."""
    filled, options = parameters.values(values or {}), options or {}
    texts = {p.name: p.text(filled[p.name]) for p in parameters if p.name in filled}
    return [field_of(p, texts.get(p.name), options.get(p.name, ()), at) for p in parameters]


class Values(dict[str, str]):
    progress: Progress | None = None

    def read(self, parameters: Parameters) -> dict[str, Any]:
        """The values of the fields that stand for these parameters."""
        paths = {p.name: p for p in parameters if p.type is Path and self.get(p.name)}
        values = parameters.read({key: text for key, text in self.items() if key not in paths})
        for key, parameter in paths.items():
            values[key] = parameter.value(self.paths(key) if parameter.many else self.path(key))
        return values

    def call(self, parameters: Parameters, **supplied: Any) -> Any:
        return parameters.call(self.read(parameters), progress=self.progress, **supplied)

    def optional(self, key: str) -> str | None:
        return self[key] or None

    def number(self, key: str) -> float | None:
        return number_in(self[key]) if self[key] else None

    def path(self, key: str) -> Path:
        if not self[key]:
            raise HraError("No file is named. Type its path, or press ctrl+o to browse.")
        return typed_path(self[key])

    def paths(self, key: str) -> list[Path]:
        """Separated by semicolons, with * for any characters."""
        whole = self.path(key)
        parts = [typed_path(part) for part in self[key].split(";") if part.strip()]
        return [whole] if os.path.lexists(whole) or not parts else expanded(parts)
