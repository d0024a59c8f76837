"""The fields of a form, as parameters give them, and what was typed into them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

import hra
from hra.base import HraError, Parameter, Parameters, naming, number_in
from tui.lists import relisted
from tui.paths import expanded, typed_path
from tui.screens.busy import Progress


@dataclass(frozen=True)
class Field:
    """`options` are all that a choice allows, or what a text suggests.

    An output is the path of a file to write. A field that names `columns` has the form in which
    one is written. A list is typed with commas or semicolons, and read with its `separator`.
    """

    key: str
    label: str
    value: str = ""
    hint: str = ""
    kind: Literal["text", "path", "output", "choice", "lines", "rows"] = "text"
    options: Sequence[str] = ()
    columns: str = ""
    separator: str = ""
    # Its reader takes either mark, by rules of its own.
    reads_both: bool = False
    # Of a reason or a source: the keys of the fields that it was given for.
    speaks_for: Sequence[str] = ()

    @property
    def first(self) -> str:
        """What it shows when the form opens."""
        is_unset = self.kind == "choice" and self.value not in self.options
        return self.options[0] if is_unset else self.value

    def as_read(self, text: str) -> str:
        """What it was filled with is as its reader wrote it."""
        if not self.separator or self.reads_both or self.kind != "text" or text == self.value:
            return text
        known = {*self.options, *map(str.strip, self.value.split(self.separator))}
        with naming(f"`{self.key}`"):
            return relisted(text, self.separator, known)

    def with_item(self, text: str, item: str) -> str:
        """The text once that has been chosen from a list."""
        if not self.separator:
            return item
        if not text:
            return f"{item};" if "," in item and self.separator == ";" else item
        mark = ";" if ";" in text else self.separator
        return f"{text.rstrip(',; ')}{mark} {item}"


def names_columns(parameter: Parameter) -> bool:
    return parameter.ask.metavar.startswith("COL")


def _separator(parameter: Parameter) -> str:
    if parameter.many:
        return parameter.separator
    return parameter.ask.separator or ("," if "," in parameter.ask.metavar else "")


@cache
def _layout_parameters() -> Parameters:
    return Parameters(hra.Layout)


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
            between = "|" if parameter.separator == "|" else "commas or semicolons"
            hints.append(f"Several need {between} between them.")
        if ask.empty:
            hints.append(f"Empty means {ask.empty}.")
    field = Field(
        parameter.name,
        ask.label,
        text,
        " ".join(hints).strip(),
        cast(Any, kind),
        offered,
        separator=_separator(parameter),
        reads_both=parameter.many and any(ask == own.ask for own in _layout_parameters()),
    )
    if not names_columns(parameter) or kind != "text":
        return field
    return replace(
        field,
        hint=f"{field.hint} ctrl+o lists the columns.",
        columns="{}=" if parameter.is_mapping else "{}",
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
        """With semicolons or commas between, and * for any characters."""
        whole = self.path(key)
        if ";" in self[key] and os.path.lexists(whole):
            return [whole]
        parts = [path for part in self[key].split(";") if part.strip() for path in _files(part)]
        return expanded(parts) if parts else [whole]


def _files(text: str) -> list[Path]:
    """A comma parts two names, unless a file's name holds it."""
    whole, pieces = typed_path(text), [typed_path(p) for p in text.split(",") if p.strip()]
    if len(pieces) < 2:
        return [whole]
    are_there = [os.path.lexists(piece) or "*" in piece.name for piece in pieces]
    if all(are_there) and os.path.lexists(whole):
        raise HraError(f"{text} is one file, and also a list of others. Rename that one.")
    return pieces if are_there[0] and not os.path.lexists(whole) else [whole]
