"""How a file is to be read, as the texts of a form's fields, and the edits that are made to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import hra
from hra.base import Parameter, Parameters, Remedy, remedies_in
from hra.looking import READERS, Look, is_saved, save_layout
from tui.screens.fields import Values, names_columns

LAYOUT = Parameters(hra.Layout, ("saved",))
_OF_THE_FILE = ("sheet", "encoding")
# The fields that every reader has.
SHARED = (*(parameter.name for parameter in LAYOUT), *_OF_THE_FILE)
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Draft:
    path: Path
    reader: str
    texts: Mapping[str, str]

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self._of(self.reader)

    @staticmethod
    def _of(reader: str) -> dict[str, Parameter]:
        return {p.name: p for p in Parameters(READERS[reader].trial, ("path", "saved"))}

    @property
    def layout(self) -> "hra.Layout":
        layout: hra.Layout = Values(self.texts).call(LAYOUT)
        stated = {key: self.texts[key] for key in _OF_THE_FILE if self.texts.get(key)}
        return layout.with_(**stated)

    @property
    def options(self) -> dict[str, Any]:
        """The reader's own."""
        own = Parameters(READERS[self.reader].trial, ("path", "layout", *_OF_THE_FILE))
        return Values(self.texts).read(own)

    def look(self, study: "hra.Study") -> Look:
        return hra.look(self.path, self.reader, layout=self.layout, study=study, **self.options)

    def __str__(self) -> str:
        """What has been said of the file."""
        said = {p.label: self.texts.get(name, "") for name, p in self.parameters.items()}
        usual = {p.label: p.text(p.default) for p in self.parameters.values()}
        return " · ".join(f"{k}: {text}" for k, text in said.items() if text not in ("", usual[k]))

    def completed(self) -> dict[str, str]:
        """The text of each of its reader's fields."""
        return {
            name: self.texts.get(name, p.text(p.default)) for name, p in self.parameters.items()
        }

    def with_texts(self, texts: Mapping[str, str]) -> Self:
        return replace(self, texts={**self.texts, **texts})

    def with_layout(self, **parts: Any) -> Self:
        stated = vars(self.layout.with_(**parts))
        texts = {p.name: p.text(stated.get(p.name)) for p in LAYOUT}
        return self.with_texts(texts | {key: stated[key] or "" for key in _OF_THE_FILE})

    def with_saved(self, path: Path) -> Self:
        """In place of all that has been said."""
        options = hra.read_layout(path)
        layout = options.pop("layout")
        fitting = (
            name for name in (self.reader, *READERS) if options.keys() <= self._of(name).keys()
        )
        if (reader := next(fitting, None)) is None:
            raise hra.HraError(f"{path.name} is for the command line. Give it to --layout there.")
        texts = {name: self._of(reader)[name].text(value) for name, value in options.items()}
        return replace(self, reader=reader, texts=texts).with_layout(**vars(layout))

    def save(self, output: Path) -> list[str]:
        stated = self.options
        options = {name: stated.get(name) for name, p in self.parameters.items() if is_saved(p)}
        return save_layout(output, self.path, self.layout, options)

    def for_reader(self, reader: str) -> Self:
        kept = {key: text for key, text in self.texts.items() if key in SHARED}
        return replace(self, reader=reader, texts=kept)

    def toggled(self, part: str, entry: str) -> Self:
        """With this entry in that part of the layout, or without it if it is there."""
        entries = getattr(self.layout, part)
        others = tuple(each for each in entries if each != entry)
        return self.with_layout(**{part: others if entry in entries else (*others, entry)})

    @property
    def skipped(self) -> frozenset[int]:
        return self.layout.with_(range=()).of(self.path.name).skipped

    def with_line_toggled(self, line: int) -> Self:
        kept = [entry for entry in self.layout.keep_rows if entry != str(line)]
        return self.with_layout(skip_rows=sorted(self.skipped ^ {line}), keep_rows=kept)

    def with_name(self, column: str, name: str) -> Self:
        """In the column map. Without a name, the column has its own heading again."""
        pairs = (entry.partition("=") for entry in self.layout.column_map)
        names = {known: own for known, _, own in pairs if own != column}
        return self.with_layout(column_map=names | ({name: column} if name else {}))

    def with_column(self, key: str, column: str) -> Self:
        """Where the field takes several, one that it has already is taken out."""
        if not (parameter := self.parameters[key]).many:
            others = (p for p in self.column_parameters if not p.many and p.name != key)
            freed = {p.name: "" for p in others if self.texts.get(p.name) == column}
            return self.with_texts(freed | {key: column})
        named = parameter.read(self.texts.get(key, "")) or []
        named = [each for each in named if each != column] if column in named else [*named, column]
        return self.with_texts({key: parameter.text(named)})

    @property
    def column_parameters(self) -> list[Parameter]:
        own = (p for name, p in self.parameters.items() if name not in SHARED and not p.is_mapping)
        return list(filter(names_columns, own))

    def remedies(self, message: str) -> list[Remedy]:
        flags = self._by_flag()
        return remedies_in(message, flags, [flag for flag, p in flags.items() if p.type is bool])

    def _by_flag(self) -> dict[str, Parameter]:
        return {flag: p for p in self.parameters.values() for flag in p.flags}

    def parameter_of(self, flag: str) -> Parameter:
        return self._by_flag()[flag]

    def remedied(self, remedy: Remedy) -> Self:
        texts: dict[str, str] = {}
        for flag, value in remedy:
            name = self.parameter_of(flag).name
            texts[name] = f"{texts[name]}; {value}" if name in texts else value or "yes"
        # Lines are counted anew in a table that is turned.
        stale = {"skip_rows": (), "keep_rows": ()} if "transpose" in texts else {}
        return self.with_layout(**stale).with_texts(texts)


def name_of(heading: str, letter: str, headings: Sequence[str]) -> str:
    """A heading holds in next month's file too. The letter serves where that is unclear."""
    is_plain = 0 < len(heading) <= _LONGEST_NAME and not {*heading} & {*",;=*\n"}
    return heading if is_plain and headings.count(heading) == 1 else letter
