"""What a user says about a table, where its cells do not settle how it is to be read."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Annotated

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask

Entries = Iterable[str | float] | str | float
_LINES = re.compile(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?")
_MOST_LINES = 2_000_000


def _ask(label: str, help_: str, metavar: str) -> Ask:
    return Ask(label, help_, metavar=metavar, separator=";", typed=list[str])


_SKIP_ROWS = _ask("Skip rows", "Lines to leave out, as 2,3. NAME:2 is of one sheet or file.", "2,3")
_KEEP_ROWS = _ask("Keep rows", "Lines that are cases, though they look like totals.", "2,3")
_MISSING = _ask("Missing", "Codes for a missing value. NAME:9 is of one column.", "-99,999")
_KEEP_VALUES = _ask("Keep values", "Real values, though they look like such codes.", "99")


@dataclass(frozen=True, init=False)
class Layout:
    """Each part is a list, or one text with commas, as on the command line.

    `skip_rows` are lines to leave out, as 5 or "5-7", and `keep_rows` lines that are cases though
    they look like totals. "sart:5" is a line of one sheet or file among several. `missing` are
    codes for a missing value, and `keep_values` real values that look like such codes. "age:99"
    is a value of one column, and "rank:all" keeps a column that looks like ids.
    """

    skip_rows: tuple[str, ...]
    keep_rows: tuple[str, ...]
    missing: tuple[str, ...]
    keep_values: tuple[str, ...]

    def __init__(
        self,
        skip_rows: Annotated[Entries, _SKIP_ROWS] = (),
        keep_rows: Annotated[Entries, _KEEP_ROWS] = (),
        missing: Annotated[Entries, _MISSING] = (),
        keep_values: Annotated[Entries, _KEEP_VALUES] = (),
    ) -> None:
        object.__setattr__(self, "skip_rows", _entries(skip_rows))
        object.__setattr__(self, "keep_rows", _entries(keep_rows))
        object.__setattr__(self, "missing", _entries(missing))
        object.__setattr__(self, "keep_values", _entries(keep_values))

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def of(self, table: str, tables: Collection[str] = ()) -> "TableLayout":
        """As it applies to one of the sheets or files that are read together."""
        tables = tables or [table]
        skipped = _lines(self.skip_rows, "--skip-rows", table, tables)
        kept = _lines(self.keep_rows, "--keep-rows", table, tables)
        if both := skipped & kept:
            raise HraError(f"Line {min(both)} is both skipped and kept. Choose one.")
        prefix = f"{_plain(table)}:" if len(tables) > 1 else ""
        return TableLayout(skipped, kept, self.missing, self.keep_values, prefix)


@dataclass(frozen=True)
class TableLayout:
    """`prefix` is what a user writes before a line's number to mean this table."""

    skipped: frozenset[int] = frozenset()
    kept: frozenset[int] = frozenset()
    missing: tuple[str, ...] = ()
    real: tuple[str, ...] = ()
    prefix: str = ""

    def __str__(self) -> str:
        """As options of a command."""
        alone = replace(self, prefix="")
        options = {
            alone.skipping(()): self.skipped,
            alone.keeping(()): self.kept,
            self.declaring_missing(()): self.missing,
            self.declaring_real(()): self.real,
        }
        return " ".join(option for option, entries in options.items() if entries)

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
        return as_option(option, [f"{self.prefix}{line}" for line in sorted(lines)])

    def declaring_missing(self, codes: Iterable[str]) -> str:
        return as_option("--missing", [*self.missing, *codes])

    def declaring_real(self, codes: Iterable[str]) -> str:
        return as_option("--keep-values", [*self.real, *codes])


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
    return cell.casefold() if (number := to_number(cell)) is None else number


def in_column(column: str, code: str) -> str:
    return f"{_plain(column)}:{code}"


def _plain(name: str) -> str:
    return name.replace(",", " ")


def as_option(name: str, entries: Iterable[str]) -> str:
    value = ",".join(dict.fromkeys(entries))
    return f"{name} {value}" if re.fullmatch(r"[\w.,:/+-]+", value) else f'{name} "{value}"'


def _entries(given: Entries) -> tuple[str, ...]:
    items = [given] if isinstance(given, str | int | float) else given
    parts = (part.strip() for item in items for part in str(item).split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def _values(entries: Iterable[str], column: str) -> set[str | float]:
    parts = (entry.rpartition(":") for entry in entries)
    return {code_key(code.strip()) for name, _, code in parts if fold(name) in ("", fold(column))}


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
        meant = [title for title in tables if title == name]
        meant = meant or [title for title in tables if fold(name) in ("", fold(title))]
        if len(meant) != 1:
            raise HraError(f"{option} names {name}, but the tables are: {listing(tables)}.")
        if table in meant:
            lines.update(span)
    return frozenset(lines)
