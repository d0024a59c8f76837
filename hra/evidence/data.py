"""A table or a recording, in columns of text. A gap is an empty cell, and never a zero."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, to_number
from hra.base.records import Source
from hra.tables.grid import at_index
from hra.tables.layout import TableLayout, refuse_merged_numbers
from hra.tables.missing_codes import refuse_codes, stray_codes
from hra.tables.ranges import lettered, lettered_columns
from networks.model import Array

Texts = NDArray[np.object_]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Every row has these, unless the table has a column of that name. They are never inputs.
PLACES = ("file", "folder", "line")
PEOPLE = (
    "participant", "subject", "person", "operator", "crew", "subj", "pid", "vp", "volunteer",
    "worker",
)  # fmt: skip
HEART_RATE = ("heart rate", "hr", "pulse rate", "pulse", "bpm")
SCENARIOS = ("scenario", "condition", "trial", "session")
_FIRST_SAMPLES = 50
_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")
# Loggers write the largest number that they can for a lost value.
_LARGEST = 1e30


class NoTimesError(HraError):
    """The data can still be cut by its rows."""


def texts(cells: Sequence[str]) -> Texts:
    return np.array(cells, dtype=object)


def is_blank(cell: str) -> bool:
    return cell.casefold() in MISSING


def plain_numbers(cells: Texts) -> Array | None:
    """All at once, if each is empty or written as programs write numbers."""
    if _NOT_PLAIN.search("".join(cells)):
        return None
    try:
        values: Array = np.where(cells == "", "nan", cells).astype(float)
    except ValueError:
        return None
    return None if np.isinf(values).any() else values


class Tag(NamedTuple):
    """A marker that stands on no sample. It is of the recording from line `first` to `last`."""

    name: str
    time: float
    first: float = 0
    last: float = math.inf


@dataclass(frozen=True)
class Data:
    """`time` is in seconds on the file's own clock. `events` names a column of markers.

    `bookkeeping` names the columns that say when or where, and not what. `doubtful` are cells such
    as 1,234 whose decimal mark the file does not settle. `merged` has, for a column, the
    lines that repeat a merged cell from above. `guessed_clocks` are known only by their headings.
    """

    origin: str
    cells: Mapping[str, Texts]
    lines: Indices
    sources: tuple[Source, ...]
    time: Array | None = None
    tags: tuple[Tag, ...] = ()
    events: str | None = None
    bookkeeping: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    layout: TableLayout = field(default_factory=TableLayout)
    merged: Mapping[str, frozenset[int]] = field(default_factory=dict)
    guessed_clocks: tuple[str, ...] = ()
    # As the grid has them.
    questions: Mapping[str, str] = field(default_factory=dict)
    former: Mapping[str, str] = field(default_factory=dict)
    margin: int = 0
    index_labels: Mapping[int, object] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.cells if name not in self.bookkeeping]

    @property
    def markers(self) -> list[tuple[str, float]]:
        """Of these rows alone, and not of other people in the file. A label that goes on from row
        to row marks the first of them."""
        if self.events is None:
            first, last = self.lines.min(), self.lines.max()
            return [(t.name, t.time) for t in self.tags if t.first <= last and first <= t.last]
        cells = self.cells[self.events]
        is_new = cells != np.concatenate([texts([""]), cells[:-1]])
        marks = zip(cells[is_new], self.seconds()[is_new].tolist(), strict=True)
        return [(name, time) for name, time in marks if not is_blank(name) and name != "0"]

    @property
    def is_simulated(self) -> bool:
        """As the simulator marks its logs."""
        column = self.find("simulated")
        return column is not None and "yes" in map(fold, self.cells[column])

    def find(self, name: str) -> str | None:
        """The column's name as the file spells it."""
        if name in self.cells:
            return name
        alike = [column for column in self.cells if fold(name) and fold(column) == fold(name)]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str, remedy: str = "") -> str:
        if (column := self.find(name)) is None:
            has = listing(self.cells)
            raise HraError(f"{self.origin} has no column {name}; it has {has}. {remedy}".strip())
        return column

    def named(self, texts: Sequence[str]) -> list[str]:
        """The columns that these headings or letters name. A text that names none stays."""
        names, columns = list(self.cells), list[str]()
        for text in texts:
            places = [column - self.margin for column in lettered_columns(text)]
            is_lettered = (
                places and not self.find(text) and 0 <= places[0] <= places[-1] < len(names)
            )
            columns += [names[place] for place in places] if is_lettered else [text]
        return columns

    def letters(self, columns: Sequence[str]) -> list[str]:
        """The reverse of `named`."""
        return lettered([list(self.cells).index(name) + self.margin for name in columns])

    def text(self, name: str) -> Texts:
        return self.cells[self.require(name)]

    def text_or_blanks(self, column: str | None) -> Texts:
        return self.cells[column] if column else texts([""] * len(self))

    def numbers(self, name: str) -> Array:
        """NaN where a cell is empty."""
        cells = self.text(name)
        if not self.doubtful and (plain := plain_numbers(cells)) is not None:
            return plain
        known = {cell: to_number(cell) for cell in set(cells)}
        wrong = {
            c for c, n in known.items() if c in self.doubtful or (n is None and not is_blank(c))
        }
        if wrong:
            row = next(i for i, cell in enumerate(cells) if cell in wrong)
            missing = self.layout.declaring_missing([cells[row][:100]])
            raise HraError(
                f"{self.place(row)}, column {name}: {cells[row][:40]} is not a plain number. "
                "Write it as 1234.5, or leave the cell empty. "
                "If it is a code for a missing value, "
                + ("name it with `missing`." if "," in cells[row] else f"give {missing}.")
            )
        return np.array([known[cell] for cell in cells], dtype=float)

    def measures(self, name: str, may_alarm: bool = False) -> Array:
        """As `numbers`, but it refuses a code for a missing value that lies far from all the rest.

        Where a reading `may_alarm`, as in any recording, a jump to 9 or 99 is taken as real.
        """
        values, cells = self.numbers(name), self.text(name)
        if len(huge := np.flatnonzero(np.abs(values) > _LARGEST)):
            place, cell = self.place(huge[0]), cells[huge[0]][:40]
            raise HraError(
                f"{place}, column {name}: {cell} is too large to be a measurement. "
                f"If it is missing, give {self.layout.declaring_missing([cell])}."
            )
        codes = {*stray_codes(values)} - self.layout.real_in(name)
        if may_alarm or self.time is not None:
            codes = {code for code in codes if not 0 < code < 999}
        if codes:
            # The message has the codes of the other columns too, so that one answer settles all.
            columns = {column: self.loose_numbers(column) for column in (name, *self.columns)}
            refuse_codes(columns, self.place, self.layout)
        return values

    def loose_numbers(self, name: str) -> Array:
        """NaN wherever a cell is no number."""
        plain = plain_numbers(cells := self.text(name))
        return np.array(list(map(to_number, cells)), dtype=float) if plain is None else plain

    def refuse_merged(self, name: str) -> None:
        """For a measure of which each row counts as one observation."""
        lines = self.merged.get(self.require(name), frozenset()) & set(self.lines.tolist())
        refuse_merged_numbers(self.origin, name, lines, self.layout)

    def place(self, row: int) -> str:
        several = len(self.sources) > 1 and "file" in self.bookkeeping
        origin, line = self.cells["file"][row] if several else self.origin, self.lines[row]
        return f"{origin}, line {line}{at_index(self.index_labels, line)}"

    def take(self, rows: NDArray[Any]) -> "Data":
        return replace(
            self,
            cells={name: cells[rows] for name, cells in self.cells.items()},
            lines=self.lines[rows],
            time=None if self.time is None else self.time[rows],
        )

    def seconds(self) -> Array:
        if self.time is None:
            raise NoTimesError(
                f"{self.origin} has no column of times; it has {listing(self.columns)}. "
                "Head one time, in seconds, or name it with `time`."
            )
        return self.time

    @property
    def interval(self) -> float:
        """Between samples. It is taken from the first ones, so that later data cannot change it."""
        steps = np.diff(np.unique(self.seconds())[:_FIRST_SAMPLES])
        return float(np.median(steps)) if len(steps) else 0.0

    @property
    def end(self) -> float:
        """Until when the last sample stands."""
        return float(self.seconds()[-1]) + self.interval


def stacked(parts: Sequence[Data], origin: str) -> Data:
    """One below the other. A column that a part lacks is empty there."""
    names = list(parts[0].cells)
    for name in (name for part in parts[1:] for name in part.cells):
        if name not in names and not (fold(name) and fold(name) in map(fold, names)):
            names.append(name)
    cells = {n: np.concatenate([p.text_or_blanks(p.find(n)) for p in parts]) for n in names}
    times = [part.time for part in parts if part.time is not None]
    return Data(
        origin,
        cells,
        np.concatenate([part.lines for part in parts]),
        tuple(dict.fromkeys(source for part in parts for source in part.sources)),
        np.concatenate(times) if len(times) == len(parts) else None,
        bookkeeping=frozenset().union(*(part.bookkeeping for part in parts)),
        doubtful=frozenset().union(*(part.doubtful for part in parts)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        layout=parts[0].layout,
        index_labels=parts[0].index_labels if len(parts) == 1 else {},
    )


def label_key(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split()) or cell


def value_key(cell: str) -> str | float:
    """Labels that differ only in how they were typed, or as 1 and 1.0 do, are one."""
    return label_key(cell) if (number := to_number(cell)) is None else number


def plainest_spellings(cells: Iterable[str]) -> dict[str, str]:
    """For each label, the plainest of those that differ from it only in how they were typed."""
    first: dict[str | float, str] = {}
    ordered = sorted(set(cells), key=lambda cell: (len(cell), cell.swapcase()))
    return {cell: first.setdefault(value_key(cell), cell) for cell in ordered}


def same_spelling(cells: Texts) -> Texts:
    """The plainest spelling of each label. Blanks become empty."""
    spelling = plainest_spellings(cell for cell in set(cells) if not is_blank(cell))
    return texts([spelling.get(cell, "") for cell in cells])


def column_for(data: Data, stated: str | None, usual: Sequence[str]) -> str | None:
    """The one that is stated, or else the first with a usual heading."""
    if stated:
        return data.require(stated)
    headings = (name + end for name in usual for end in ("", " id", " no", " number"))
    return next(filter(None, map(data.find, headings)), None)


def name_key(cell: str) -> str:
    """P4, p04 and P004 are one. 1_12 and 11_2 are two."""
    key = re.sub(r"(?<=\d)[\s_]+(?=\d)", "-", label_key(cell))
    key = re.sub(r"[\s_]+|(?<=\D)-(?=\d)", "", key)
    return "" if is_blank(cell) else re.sub(r"(?<![\d.])0+(?=\d)|\.0+$", "", key)


def runs_of(data: Data, person: str | None) -> list[Data]:
    """Each person's rows apart. Where the time starts again, so does a run."""
    groups = [np.arange(len(data))]
    if person and (column := data.find(person)):
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(map(name_key, data.cells[column])):
            rows.setdefault(name, []).append(row)
        groups = list(map(np.array, rows.values()))
    if data.time is None:
        return list(map(data.take, groups))
    runs = []
    for group in groups:
        time = data.time[group]
        if time[0] > time[-1] and (np.diff(time) <= 0).all():
            group, time = group[::-1], time[::-1]
        runs += np.split(group, np.flatnonzero(np.diff(time) < 0) + 1)
    return list(map(data.take, runs))
