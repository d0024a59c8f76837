"""What a user says about a table, where its cells do not settle how it is to be read."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import choices, fold, listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.remedies import option_text
from hra.tables.ranges import Range, read_range, runs_in
from hra.tables.saved_layouts import read_saved, write_saved

Entries = Iterable[str | float] | str | float
Pairs = Mapping[str, str | float] | Entries
Quotes = Literal["double", "single", "none"]

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_LINES = re.compile(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?")
_WORKBOOK = re.compile(r"\.(xls[xmb]?|ods)$", re.IGNORECASE)
_MOST_LINES = 2_000_000


def _ask(label: str, help_: str, metavar: str) -> Ask:
    return Ask(label, help_, metavar=metavar, separator=";", typed=list[str])


_SKIP_ROWS = _ask("Skip rows", "Lines to leave out, as 2,3. NAME:2 is of one sheet or file.", "2,3")
_KEEP_ROWS = _ask("Keep rows", "Lines that are cases, though they look like totals.", "2,3")
_MISSING = _ask("Missing", "Codes for a missing value. NAME:9 is of one column.", "-99,999")
_KEEP_VALUES = _ask("Keep values", "Real values that look like codes; NAME:all, like ids.", "99")
_RANGE = _ask("Range", "The table's cells, with its headings. NAME!B3:F7 is of one sheet.", "B3:F7")
_SEPARATOR = Ask("Separator", "Between cells: a character, or tab or space.", empty="as it shows")
_QUOTES = Ask("Quotes", "The mark around a cell that holds the separator.", empty="as usual")
_TRANSPOSE = Ask("Transpose", "The cases are in columns. A column's number is then its line.")
_HEADINGS = _ask("Headings", "For a table without any: a name for each column.", "A,B")
_COLUMN_MAP = _ask(
    "Column map", "Which column is what, by its heading or its letter.", "NAME=COLUMN"
)
_DROP_COLUMNS = _ask("Drop columns", "To leave out, by their headings, or as C or C:H.", "COL,COL")
_SCALE = _ask("Scale", "Its words from 1 upwards, or each as WORD=VALUE.", "WORD,WORD")
_FILE = Ask("Saved layout", "From --save-layout. Other options come before it.", flag="--layout")


@public
@dataclass(frozen=True, init=False)
class Layout:
    """Each part is a list, or one text with commas, as on the command line.

    `skip_rows` are lines to leave out, as 5 or "5-7", and `keep_rows` lines that are cases though
    they look like totals. "sart:5" is a line of one sheet or file among several. `missing` are
    codes for a missing value, and `keep_values` real values that look like such codes. "age:99"
    is a value of one column, and "rank:all" keeps a column that looks like ids.

    `range` is as "B3:F7". `column_map` gives a column the heading that a reader knows, as in
    {"mental": "Geistige Anforderung"}. `scale` lists words from 1 upwards, or maps each to its
    value. `saved` is a file from `save`, whose `sheet` and `encoding` yield to a call's.

    >>> layout = hra.Layout(missing=[-99], drop_columns=["lighting"])
    >>> len(hra.factor_table("awareness/survey.csv", layout=layout).variables)
    11
    """

    skip_rows: tuple[str, ...] = ()
    keep_rows: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    keep_values: tuple[str, ...] = ()
    range: tuple[str, ...] = ()
    separator: str | None = None
    quotes: Quotes | None = None
    transpose: bool = False
    headings: tuple[str, ...] = ()
    column_map: tuple[str, ...] = ()
    drop_columns: tuple[str, ...] = ()
    scale: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None

    def __init__(
        self,
        skip_rows: Annotated[Entries, _SKIP_ROWS] = (),
        keep_rows: Annotated[Entries, _KEEP_ROWS] = (),
        missing: Annotated[Entries, _MISSING] = (),
        keep_values: Annotated[Entries, _KEEP_VALUES] = (),
        range: Annotated[Entries, _RANGE] = (),
        separator: Annotated[str | None, _SEPARATOR] = None,
        quotes: Annotated[Quotes | None, _QUOTES] = None,
        transpose: Annotated[bool, _TRANSPOSE] = False,
        headings: Annotated[Entries, _HEADINGS] = (),
        column_map: Annotated[Pairs, _COLUMN_MAP] = (),
        drop_columns: Annotated[Entries, _DROP_COLUMNS] = (),
        scale: Annotated[Pairs, _SCALE] = (),
        saved: Annotated[PathLike | None, _FILE] = None,
    ) -> None:
        if quotes not in (None, *get_args(Quotes)):
            raise HraError(f"`quotes` cannot be {quotes}. {choices(str(quotes), get_args(Quotes))}")
        stated = {
            "skip_rows": _entries(skip_rows),
            "keep_rows": _entries(keep_rows),
            "missing": _entries(missing),
            "keep_values": _entries(keep_values),
            "range": _entries(range),
            "separator": _separator(separator),
            "quotes": quotes,
            "transpose": transpose,
            "headings": _phrases(headings),
            "column_map": _pairs(column_map),
            "drop_columns": _phrases(drop_columns),
            "scale": _phrases(scale),
        }
        usual = (
            vars(_saved(saved)) if saved is not None else {f.name: f.default for f in fields(self)}
        )
        vars(self).update(usual | {name: value for name, value in stated.items() if value})

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def with_(self, **parts: Any) -> "Layout":
        """These parts stand in place of its own. They may be its `sheet` and `encoding` too."""
        stated = vars(self) | parts
        of_file = {name: stated.pop(name) or None for name in ("sheet", "encoding")}
        vars(other := Layout(**stated)).update(of_file)
        return other

    def save(self, path: PathLike, replace: bool = False, **options: Any) -> Path:
        """As YAML, for the next file of this kind. `options` are keywords of its reader."""
        return write_saved(path, vars(self), options, replace)

    def sheets_ranged(self) -> list[str]:
        """Those that its ranges name."""
        return list(dict.fromkeys(filter(None, (_split_range(entry)[0] for entry in self.range))))

    def ranges_of(self, table: str, tables: Collection[str] = ()) -> list[Range]:
        named = map(_split_range, self.range)
        return [
            read_range(text)
            for name, text in named
            if table in _meant(name, "--range", tables or [table])
        ]

    def of(self, table: str, tables: Collection[str] = ()) -> "TableLayout":
        """As it applies to one of the sheets or files that are read together."""
        tables = tables or [table]
        sheets = [name for name in self.sheets_ranged() if fold(name) not in map(fold, tables)]
        if len(sheets) == len(self.range) == 1 and all(map(_WORKBOOK.search, tables)):
            # The tables are workbooks, so the range names a sheet of each.
            return self.with_(sheet=sheets[0], range=_split_range(*self.range)[1]).of(table, tables)
        skipped = _lines(self.skip_rows, "--skip-rows", table, tables)
        kept = _lines(self.keep_rows, "--keep-rows", table, tables)
        if both := skipped & kept:
            raise HraError(f"Line {min(both)} is both skipped and kept. Choose one.")
        if len(areas := self.ranges_of(table, tables)) > 1:
            raise HraError(f"A table has one range, and --range gives {len(areas)}. Keep one.")
        return TableLayout(
            skipped,
            kept,
            self.missing,
            self.keep_values,
            f"{_plain(table)}:" if len(tables) > 1 else "",
            next(iter(areas), None),
            self,
        )


@dataclass(frozen=True)
class TableLayout:
    """`prefix` is what a user writes before a line's number to mean this table. `common` has the
    parts that are the same for all tables."""

    skipped: frozenset[int] = frozenset()
    kept: frozenset[int] = frozenset()
    missing: tuple[str, ...] = ()
    real: tuple[str, ...] = ()
    prefix: str = ""
    area: Range | None = None
    common: Layout = field(default_factory=Layout)

    def __str__(self) -> str:
        """As options of a command."""
        alone, common = replace(self, prefix=""), self.common
        single = {"--sheet": common.sheet, "--encoding": common.encoding, "--range": self.area}
        single |= {"--separator": common.separator, "--quotes": common.quotes}
        options = {
            **{option_text(flag, str(value)): value for flag, value in single.items()},
            "--transpose": common.transpose,
            alone.skipping(()): self.skipped,
            alone.keeping(()): self.kept,
            self.declaring_missing(()): self.missing,
            self.declaring_real(()): self.real,
            phrases_option("--headings", common.headings): common.headings,
            **{option_text("--column-map", pair): pair for pair in common.column_map},
            phrases_option("--drop-columns", common.drop_columns): common.drop_columns,
            phrases_option("--scale", common.scale): common.scale,
        }
        return " ".join(option for option, entries in options.items() if entries)

    @property
    def transposed(self) -> bool:
        return self.common.transpose

    @property
    def headings(self) -> tuple[str, ...]:
        return self.common.headings

    @property
    def dropped(self) -> tuple[str, ...]:
        return self.common.drop_columns

    @property
    def names(self) -> dict[str, str]:
        """The column that each name is given to."""
        pairs = (entry.partition("=") for entry in self.common.column_map)
        return {name.strip(): column.strip() for name, _, column in pairs}

    @property
    def words(self) -> dict[str | float, str]:
        """What each word of the scale means, by its `word_key`."""
        scale, words = self.common.scale, dict[str | float, str]()
        is_listed = not all("=" in entry for entry in scale)
        for position, entry in enumerate(scale, 1):
            word, _, value = (entry, "", str(position)) if is_listed else entry.rpartition("=")
            if words.setdefault(word_key(word), value.strip()) != value.strip():
                raise HraError(f"`scale` has {word} twice. Keep one.")
        return words

    @property
    def columns(self) -> list[str]:
        """Those that its codes and values name."""
        names = (entry.rpartition(":")[0] for entry in (*self.missing, *self.real))
        return list(filter(None, names))

    def missing_in(self, column: str) -> set[str | float]:
        return _values(self.missing, column) - _values(self.real, column)

    def real_in(self, column: str) -> set[str | float]:
        return _values(self.real, column)

    def is_measure(self, column: str) -> bool:
        """Whether the user has said that it holds real values, and no ids."""
        return "all" in self.real_in(column)

    def skipping(self, lines: Iterable[int]) -> str:
        """The option that skips these lines too."""
        return self._naming_lines("--skip-rows", {*self.skipped, *lines})

    def keeping(self, lines: Iterable[int]) -> str:
        return self._naming_lines("--keep-rows", {*self.kept, *lines})

    def _naming_lines(self, option: str, lines: set[int]) -> str:
        return as_option(option, [f"{self.prefix}{run}" for run in _runs(sorted(lines))])

    def declaring_missing(self, codes: Iterable[str]) -> str:
        return as_option("--missing", [*self.missing, *codes])

    def declaring_real(self, codes: Iterable[str]) -> str:
        return as_option("--keep-values", [*self.real, *codes])

    def dropping(self, columns: Iterable[str]) -> str:
        return phrases_option("--drop-columns", [*self.dropped, *columns])


def refuse_merged_numbers(
    origin: str, column: str, lines: Collection[int], layout: TableLayout
) -> None:
    """`lines` repeat a merged cell from above, in a column whose numbers are counted or added."""
    if open_lines := sorted({*lines} - layout.kept):
        raise HraError(
            f"{origin}, row {open_lines[0]}, column {column}: one merged cell spans several rows, "
            "and its number would count once for each. "
            f"If it should, give {layout.keeping(open_lines)}. "
            f"To count it once, give {layout.skipping(open_lines)}."
        )


def code_key(cell: str) -> str | float:
    """-99 and -99.0 are one code."""
    return " ".join(cell.casefold().split()) if (number := to_number(cell)) is None else number


def word_key(cell: str) -> str | float:
    """Whatever its case and spacing."""
    return code_key(cell.replace("’", "'"))


def in_column(column: str, code: str) -> str:
    return f"{_plain(column)}:{code}"


def _plain(name: str) -> str:
    return name.replace(",", " ")


def as_option(name: str, entries: Iterable[str]) -> str:
    return option_text(name, ",".join(dict.fromkeys(entries)))


def phrases_option(name: str, entries: Collection[str]) -> str:
    """Semicolons stand between entries that hold commas."""
    if any("," in entry for entry in entries):
        return option_text(name, "".join(f"{entry};" for entry in entries))
    return option_text(name, ",".join(entries))


def _runs(lines: list[int]) -> Iterable[str]:
    """Over ten in a row are written as 5-19."""
    for run in runs_in(lines):
        yield from [f"{run[0]}-{run[-1]}"] if len(run) > 10 else map(str, run)


def _items(given: Pairs) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{name}={value}" for name, value in given.items()]
    return [str(item) for item in ([given] if isinstance(given, str | int | float) else given)]


def _entries(given: Entries) -> tuple[str, ...]:
    parts = (part.strip() for item in _items(given) for part in item.split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def _phrases(given: Pairs) -> tuple[str, ...]:
    """One text is split at its semicolons, or else at its commas. A list is taken as it is."""
    items = _items(given)
    if len(items) == 1 and not isinstance(given, Mapping | tuple):
        items = items[0].split(";" if ";" in items[0] else ",")
    return tuple(filter(None, map(str.strip, items)))


def _pairs(given: Pairs) -> tuple[str, ...]:
    """A heading may hold commas, so a text is split only where each piece is a pair."""
    pairs = []
    for item in filter(str.strip, _items(given)):
        pieces = item.split(",")
        pairs += pieces if all("=" in piece for piece in pieces) else [item]
    for pair in pairs:
        if not all(map(str.strip, pair.partition("="))):
            raise HraError(f"`column_map` cannot read {pair}. Write NAME=COLUMN, as in text=C.")
    return tuple({pair.partition("=")[0].strip(): pair.strip() for pair in pairs}.values())


def _separator(text: str | None) -> str | None:
    """By its name, if it has one."""
    names = {mark: name for name, mark in SEPARATORS.items()} | {"\\t": "tab", "pipe": "bar"}
    if (
        text
        and text.casefold() not in (*SEPARATORS, *names)
        and (len(text) > 1 or text in "\"'\r\n")
    ):
        raise HraError(f"`separator` is one character, or one of: {listing(SEPARATORS)}.")
    return text and names.get(text.casefold(), text.casefold() if len(text) > 1 else text)


@public
def read_layout(path: PathLike) -> dict[str, Any]:
    """The keywords that a saved layout gives its reader, among them `layout`.

    >>> saved = hra.Layout(drop_columns=["lighting"]).save("survey.layout.yaml")
    >>> result = hra.factor_table("awareness/survey.csv", **hra.read_layout(saved))
    """
    parts, options = read_saved(path)
    for name, part in parts.items():
        if name not in (known := vars(Layout())):
            raise HraError(f"{Path(path).name}: a layout has no {name}. {choices(name, known)}")
        if isinstance(part, tuple) and not isinstance(known[name], tuple):
            raise HraError(f"{Path(path).name}: {name} takes one value.")
    return {"layout": Layout().with_(**parts), **options}


def _saved(saved: "PathLike | Layout") -> Layout:
    if isinstance(saved, Layout):
        return saved
    layout, *_ = (keywords := read_layout(saved)).values()
    if others := listing(keywords.keys() - {"layout"}):
        raise HraError(
            f"{Path(saved).name} also gives its reader {others}. Pass **hra.read_layout(path)."
        )
    return cast(Layout, layout)


def _values(entries: Iterable[str], column: str) -> set[str | float]:
    parts = (entry.rpartition(":") for entry in entries)
    return {code_key(code.strip()) for name, _, code in parts if fold(name) in ("", fold(column))}


def _split_range(entry: str) -> tuple[str, str]:
    name, _, area = entry.rpartition("!")
    return name.strip("' "), area


def _meant(name: str, option: str, tables: Collection[str]) -> list[str]:
    """No name means all."""
    meant = [title for title in tables if title == name]
    meant = meant or [title for title in tables if fold(name) in ("", fold(title))]
    if name and len(meant) != 1:
        raise HraError(f"{option} names {name}, but the tables are: {listing(tables)}.")
    return meant


def _lines(
    entries: Iterable[str], option: str, table: str, tables: Collection[str]
) -> frozenset[int]:
    lines: set[int] = set()
    for entry in entries:
        name, _, numbers = (part.strip() for part in entry.rpartition(":"))
        match = _LINES.fullmatch(numbers)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not 0 < len(span) <= _MOST_LINES:
            raise HraError(f"{option} takes the numbers of lines, as 2,3 or 5-7, not {entry}.")
        if not name and len(tables) > 1:
            raise HraError(
                f"Several tables are read, so say whose line {numbers} is meant, "
                f"as in {as_option(option, [f'{_plain(table)}:{numbers}'])}. "
                f"They are: {listing(tables)}."
            )
        if table in _meant(name, option, tables):
            lines.update(span)
    return frozenset(lines)
