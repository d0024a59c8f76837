"""What a generator reads: a file, joined sheets, a folder of recordings, or a list of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Annotated

import numpy as np

from hra.base.errors import HraError
from hra.base.files import HeldFile, TableLike, files_under
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.evidence.clock import within
from hra.evidence.data import (
    PEOPLE,
    PLACES,
    SCENARIOS,
    Data,
    column_for,
    same_spelling,
    texts,
    value_key,
)
from hra.evidence.devices import data_of
from hra.evidence.inputs import is_numeric
from hra.tables.frames import as_path
from hra.tables.grid import Grid
from hra.tables.layout import Layout, TableLayout
from hra.tables.reading import WORKBOOKS, Sheet, read_table

_SUFFIXES = (".csv", ".tsv", *WORKBOOKS)
_TIME = Ask("Time column", "The times, or none.", metavar="COLUMN", empty="by its heading")
_WHERE = Ask("Only rows", "Only these rows, as subject=P1.", metavar="COLUMN=VALUE")
_MOST_KEYS = 3
_SPAN = ("recording", "start", "end")


@public
@dataclass(frozen=True)
class Reading:
    """How a table or a recording is read.

    >>> reading = hra.Reading(where={"operator": "p0"})
    >>> files = "decision-support/fitted.json", "decision-support/drills.csv"
    >>> generated = hra.generate(*files, reading=reading)
    """

    sheet: Annotated[str | None, Ask("Sheets", "Of a workbook. A,B joins two.", separator=",")] = (
        None
    )
    encoding: str | None = None
    time: Annotated[str | None, _TIME] = None
    where: Annotated[Mapping[str, str], _WHERE] = field(default_factory=dict)
    layout: Layout = field(default_factory=Layout)


def read_data(path: TableLike, reading: Reading, wanted: Sequence[str] = ()) -> list[Data]:
    """One part for each file. Of a workbook it takes the sheet with the `wanted` columns."""
    root = as_path(path)
    if root.is_dir():
        files = [file for file in files_under(root) if file.name.lower().endswith(_SUFFIXES)]
        if not files:
            raise HraError(f"{root} holds no CSV, TSV or workbook files.")
        names = {file.relative_to(root).as_posix(): file for file in files}
        parts = [
            _placed(_one(file, reading, (), reading.layout.of(name, names)), file, root)
            for name, file in names.items()
        ]
    elif _lists_files(data := _one(root, reading, wanted)):
        parts = _listed(data, root.parent, reading)
    else:
        parts = [_placed(data, root, root.parent)]
    return selected(parts, reading.where)


def selected(parts: list[Data], where: Mapping[str, str]) -> list[Data]:
    for column, value in where.items():
        known = {cell for part in parts for cell in part.text(column)}
        spelt = same_spelling(texts([value, *known]))
        equal = {cell for cell, same in zip(known, spelt[1:], strict=True) if same == spelt[0]}
        if not equal:
            raise HraError(
                f"No row has {value} in the column {column}. It has {listing(sorted(known))}."
            )
        parts = [p.take(np.array([cell in equal for cell in p.text(column)])) for p in parts]
        parts = [part for part in parts if len(part)]
    return parts


def _one(
    path: Path, reading: Reading, wanted: Sequence[str], layout: TableLayout | None = None
) -> Data:
    """`layout` is this file's own, where it is one of several."""

    def fits(grid: Grid) -> bool:
        return grid.find(lambda cells: {*map(fold, wanted)} <= {*map(fold, cells)}) is not None

    sheets = [name.strip() for name in (reading.sheet or reading.layout.sheet or "").split(",")]
    sheets = sheets if path.suffix.lower() in WORKBOOKS else sheets[:1]

    def read(name: str) -> Sheet:
        of_sheet = reading.layout.of(name, sheets) if len(sheets) > 1 and not layout else None
        chosen = layout or of_sheet or reading.layout
        grid, source = read_table(path, fits, reading.encoding, name or None, chosen)
        # A sheet may be named after a person.
        unnamed = replace(grid.layout, common=grid.layout.common.with_(sheet=None))
        return Sheet(grid, source.model_copy(update={"layout": str(unnamed)}))

    first = read(sheets[0])
    data = data_of(first.grid, first.source, path, reading.time)
    if reading.time and data.time is not None:
        data = replace(data, notes=(*data.notes, f"The times are those under {reading.time}."))
    for name in sheets[1:]:
        other = read(name)
        data = _joined(data, data_of(other.grid, other.source, path), name)
    # Notes reach the report, and a file may be named after a person.
    unnamed = f"the file {first.source.sha256[:8]}"
    return replace(data, notes=tuple(note.replace(path.name, unnamed) for note in data.notes))


def _placed(data: Data, path: Path, root: Path) -> Data:
    name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.as_posix()
    folder = "" if isinstance(path, HeldFile) else path.resolve().parent.name
    places = [name] * len(data), [folder] * len(data), list(map(str, data.lines))
    added = {n: texts(cells) for n, cells in zip(PLACES, places, strict=True) if not data.find(n)}
    return replace(data, cells={**data.cells, **added}, bookkeeping=data.bookkeeping | added.keys())


def _joined(left: Data, right: Data, name: str) -> Data:
    """By the person and the scenario, and the fewest other shared columns that match the most
    rows, each to exactly one row."""
    shared = [(ours, theirs) for ours in left.cells if (theirs := right.find(ours))]
    named = [column_for(left, None, usual) for usual in (PEOPLE, SCENARIOS)]
    fixed = [pair for pair in shared if pair[0] in named]
    free = [pair for pair in shared[:8] if pair not in fixed]

    def keys_of(data: Data, columns: list[str]) -> list[tuple[str, ...]]:
        return list(zip(*(map(str.casefold, data.cells[name]) for name in columns), strict=True))

    def matches(keys: Sequence[tuple[str, str]]) -> list[int]:
        ours, theirs = keys_of(left, [k[0] for k in keys]), keys_of(right, [k[1] for k in keys])
        counts = Counter(theirs)
        rows = {key: row for row, key in enumerate(theirs) if counts[key] == 1 and all(key)}
        return [rows.get(key, -1) for key in ours]

    options = [
        (*fixed, *k) for n in range(not fixed, _MOST_KEYS + 1) for k in combinations(free, n)
    ]
    keys = max(options, key=lambda option: sum(row >= 0 for row in matches(option)), default=())
    rows = np.array(matches(keys) if keys else [-1])
    if (rows < 0).all():
        raise HraError(f"No columns of the sheet {name} match its rows to those of the first.")
    added = {
        column: np.where(rows >= 0, cells[rows], "")
        for column, cells in right.cells.items()
        if not left.find(column)
    }
    for ours, theirs in shared:
        matched = np.where(rows >= 0, right.cells[theirs][rows], "")
        pairs = zip(left.cells[ours], matched, strict=True)
        # Each sheet may head a measure of its own "score".
        if is_numeric(matched) and any(b and value_key(a) != value_key(b) for a, b in pairs):
            added[f"{name} {theirs}"] = matched
    note = f"The sheet {name} is joined by {listing(ours for ours, _ in keys)}."
    if unmatched := (rows < 0).sum():
        note += f" {unmatched:,} row(s) match none of its rows, or several."
    cells, doubtful = {**left.cells, **added}, left.doubtful | right.doubtful
    return replace(left, cells=cells, doubtful=doubtful, notes=(*left.notes, *right.notes, note))


def _lists_files(data: Data) -> bool:
    if not data.find("recording") or data.time is not None:
        return False
    return all(cell.lower().endswith(_SUFFIXES) for cell in data.text("recording"))


def _listed(index: Data, folder: Path, reading: Reading) -> list[Data]:
    """Each row names a recording, and says in its other columns what holds from start to end."""
    parts, files = [], texts([name.replace("\\", "/") for name in index.text("recording")])
    for name in dict.fromkeys(files):
        path, spans = folder / name, index.take(files == name)
        # Lines to skip or keep are those of the list.
        codes = Layout(missing=reading.layout.missing, keep_values=reading.layout.keep_values)
        layout = codes.of(name)
        data = _placed(_one(path, replace(reading, sheet=None), (), layout), path, folder)
        rows = np.full(len(data), -1)
        starts, ends = (spans.text_or_blanks(spans.find(edge)) for edge in ("start", "end"))
        for row in range(len(spans)):
            inside = within(data, starts[row], ends[row])
            if not inside.any() or (rows[inside] >= 0).any():
                fault = "overlaps an earlier one" if inside.any() else f"lies outside {name}"
                raise HraError(f"{spans.place(row)}: this span {fault}. Correct its start and end.")
            rows[inside] = row
        columns = (column for column in spans.cells if fold(column) not in _SPAN)
        added = {column: np.where(rows >= 0, spans.cells[column][rows], "") for column in columns}
        sources, notes = (*index.sources, *data.sources), (*index.notes, *data.notes)
        parts.append(replace(data, cells={**data.cells, **added}, sources=sources, notes=notes))
    return parts
