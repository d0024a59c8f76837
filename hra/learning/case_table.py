"""A table of cases: a column for each node, and a row for each case or for each of its slices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import fold, listing
from hra.base.numbers import MISSING as NO_VALUE
from hra.base.numbers import is_doubtful_count, to_number
from hra.base.records import Source
from hra.learning.spare_columns import count_column, refuse_misnamed
from hra.model.spec import SIMULATED, NetworkSpec
from hra.model.spreadsheets import spelt
from hra.tables.grid import Grid, HeadedGrid, Row
from hra.tables.layout import Layout, refuse_merged_numbers
from hra.tables.reading import Sheet, read_table, with_folder
from hra.tables.totals import refuse_totals
from networks.learning import MISSING, Cases
from networks.model import MAX_SLICES, Instance

_SLICE = ("slice", "time", "t", "step")
_SEQUENCE = ("sequence", "run", "id", "case", "crew")
_UNKNOWN = NO_VALUE | {"?", "*", "-", "–"}

_Case = tuple[str, float, dict[Instance, int]]


@dataclass(frozen=True)
class CaseTable:
    """`groups` are by length. `nodes` are those with any value."""

    source: Source
    groups: tuple[Cases, ...]
    nodes: tuple[str, ...]
    notes: tuple[str, ...]


def source_of(found: Sheet, path: PathLike) -> Source:
    """Named with its sheet, since each sheet of a workbook may hold other cases."""
    is_simulated = found.grid.find(lambda cells: "simulated" in map(fold, cells)) is not None
    name = found.grid.origin + f" ({SIMULATED})" * is_simulated
    return with_folder(found.source, path).model_copy(update={"file": name})


def _instance(spec: NetworkSpec, heading: str) -> Instance | None:
    stem, at, suffix = heading.rpartition("@")
    name, slice_ = (
        (stem, int(suffix))
        if at and suffix.isdecimal() and heading not in spec.nodes
        else (heading, None)
    )
    labelled = [n for n, node in spec.nodes.items() if node.label and spelt(name, [node.label])]
    node = spelt(name, list(spec.nodes)) or (labelled[0] if len(labelled) == 1 else None)
    return Instance(node, slice_) if node and spec.nodes[node].states else None


def read_cases(
    spec: NetworkSpec,
    path: PathLike,
    first_slice: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | None = None,
    count: str | None = None,
    ignore: Sequence[str] = (),
) -> CaseTable:
    """`count` names the column that says how often a row occurs, and `ignore` those not to read."""

    def header_of(grid: Grid) -> int | None:
        counts = [sum(_instance(spec, c) is not None for c in row.cells) for row in grid.rows[:30]]
        return counts.index(max(counts)) if any(counts) else None

    found = read_table(path, lambda grid: header_of(grid) is not None, encoding, sheet, layout)
    if (index := header_of(found.grid)) is None:
        raise HraError(
            f"{found.grid.origin} has no column for any node. Head the columns with these: "
            f"{listing(spec.nodes)}."
        )
    reader = _Reader(spec, HeadedGrid(found.grid, index), first_slice, count, ignore)
    cases = reader.cases()
    by_length: dict[int, list[_Case]] = {}
    for case in (each for each in cases if each[1] and each[2]):
        last = max((each.slice or 0 for each in case[2]), default=0)
        by_length.setdefault(reader.length(case[0], last + 1), []).append(case)
    if not by_length:
        raise HraError(f"{found.grid.origin} has headings but no values. Add a row for each case.")
    groups = tuple(_group(length, own) for length, own in sorted(by_length.items()))
    seen = {each.node for group in groups for each in group.states}
    return CaseTable(
        source_of(found, path), groups, tuple(n for n in spec.nodes if n in seen), reader.notes()
    )


def _group(length: int, cases: Sequence[_Case]) -> Cases:
    instances = dict.fromkeys(each for _, _, states in cases for each in states)
    columns = {i: np.array([states.get(i, MISSING) for _, _, states in cases]) for i in instances}
    return Cases(length, columns, np.array([often for _, often, _ in cases]), [c[0] for c in cases])


class _Reader:
    def __init__(
        self,
        spec: NetworkSpec,
        table: HeadedGrid,
        first_slice: int | None,
        count: str | None,
        ignore: Sequence[str],
    ) -> None:
        self.spec, self.table, self.grid = spec, table, table.grid
        ignored = {table.require(name, "Correct --ignore.") for name in ignore}
        headings = {i: heading for i, heading in enumerate(table.header) if i not in ignored}
        self.columns = {i: each for i, h in headings.items() if (each := _instance(spec, h))}
        if len(set(self.columns.values())) < len(self.columns):
            raise HraError(f"{self.grid.origin} has two columns for one node. Keep one.")
        others = [i for i in headings if i not in self.columns]
        # Only a state can be missing.
        table.take_literally(*others)
        self.rows = list(table.rows())
        free = {fold(headings[i]): i for i in others}
        self.slice = next((free[name] for name in _SLICE if name in free), None)
        self.keys = [free[name] for name in _SEQUENCE if name in free]
        # A column that differs in every row cannot be what joins the rows of a run.
        self.keys = [
            i
            for i in self.keys
            if i == free.get("run") or len({row.cells[i] for row in self.rows}) < len(self.rows)
        ]
        bare = [
            e.node for e in self.columns.values() if spec.nodes[e.node].dynamic and e.slice is None
        ]
        if static := [
            str(e)
            for e in self.columns.values()
            if e.slice is not None and not spec.nodes[e.node].dynamic
        ]:
            raise HraError(
                f"{self.grid.origin}: {static[0]} is not dynamic. Name it without its @."
            )
        if bare and (self.slice is None or not self.keys):
            raise HraError(
                f"{self.grid.origin}: {bare[0]} is dynamic. Add the columns run and slice, or give "
                f"a column for each slice, as {bare[0]}@0."
            )
        self.slice = self.slice if bare else None
        self.keys *= bool(bare)
        spare = [i for i in others if i not in (self.slice, *self.keys)]
        if count:
            self.count: int | None = table.require(count, "Correct --count.")
        else:
            self.count = count_column(table, self.rows, list(self.columns), spare, bool(bare))
        if self.count is not None:
            whole = {row.line for row in self.rows if self._is_whole(row)}
            partial = {row.line for row in self.rows} - whole
            # Where many rows have gaps, a gap is no sign of a total.
            refuse_totals(table, whole, partial if 2 * len(partial) <= len(whole) else ())
            merged = table.merged_lines(self.count) if self.slice is None else ()
            refuse_merged_numbers(
                self.grid.origin, table.header[self.count], merged, self.grid.layout
            )
        present = {each.node for each in self.columns.values()}
        absent = {name: node.states for name, node in spec.nodes.items() if name not in present}
        refuse_misnamed(table, self.rows, [i for i in spare if i != self.count], absent)
        self.first = self._first_slice(first_slice)
        self.columns = {
            i: Instance(node, slice_ if slice_ is None else slice_ - self.first)
            for i, (node, slice_) in self.columns.items()
        }
        self._states: dict[tuple[str, str], int] = {}
        self._lengths: dict[str, int] = {}

    def _is_whole(self, row: Row) -> bool:
        """A row of totals lacks the state of some node."""
        return all(
            spelt(row.cells[i], self.spec.nodes[each.node].states)
            for i, each in self.columns.items()
        )

    def _stated_slice(self, row: Row) -> int:
        return 0 if self.slice is None else int(self._whole(row, self.slice, "slice", MAX_SLICES))

    def _first_slice(self, first: int | None) -> int:
        slices = {each.slice for each in self.columns.values() if each.slice is not None}
        if self.slice is not None:
            slices |= set(map(self._stated_slice, self.rows))
            heading = self.table.header[self.slice]
            if fold(heading) != "slice" and slices and len(slices) <= max(slices) - min(slices):
                raise HraError(
                    f"{self.grid.origin}: {heading} does not count in steps of 1. Add a column "
                    "slice that does."
                )
        start = min(slices, default=first or 0)
        if start < first if first is not None else start:
            raise HraError(
                f"{self.grid.origin}: its slices start at {start}, and a network's at 0. Say which "
                "of its numbers is the first slice, with --first-slice."
            )
        return first or 0

    def notes(self) -> tuple[str, ...]:
        roles: dict[str, Sequence[int | None]] = {
            "the run": self.keys,
            "the slice": [self.slice],
            "the count": [self.count],
        }
        header, used = self.table.header, {*self.columns, *self.keys, self.slice, self.count}
        taken = [
            f"{' and '.join(names)} as {role}"
            for role, own in roles.items()
            if (names := [header[i] for i in own if i is not None])
        ]
        others = [heading for i, heading in enumerate(header) if heading and i not in used]
        return (
            *self.table.notes,
            *[f"Columns were read so: {'; '.join(taken)}."] * bool(taken),
            *[f"Columns that name no node, and were not read: {listing(others)}."] * bool(others),
        )

    def length(self, name: str, least: int) -> int:
        """A terminal node follows a case's last slice, whether that has values or not."""
        wide = max(
            (each.slice + 1 for each in self.columns.values() if each.slice is not None), default=0
        )
        return (
            max(least, wide, self._lengths.get(name, 0))
            if wide or self._lengths
            else self.spec.slices or 1
        )

    def _whole(self, row: Row, column: int, what: str, most: float) -> float:
        cell = row.cells[column]
        value = to_number(cell)
        if value is None or not 0 <= value <= most or is_doubtful_count(cell) or value % 1:
            place = self.grid.place(row, self.table.header[column])
            raise HraError(
                f"{place}: {cell!r} is no {what}. Give a whole number of 0 or more, in digits."
            )
        return value

    def _state(self, row: Row, column: int) -> int:
        node, cell = self.columns[column].node, row.cells[column]
        if (node, cell) not in self._states:
            states = self.spec.nodes[node].states
            state = spelt(cell, states) or spelt(cell.removeprefix("'"), states)
            if state is None and cell.casefold() not in _UNKNOWN:
                raise HraError(
                    f"{self.grid.place(row, self.table.header[column])}: {node} has no state "
                    f"{cell}. Give one of {listing(states)}, leave it empty, or name it as a "
                    "missing value with --missing."
                )
            self._states[node, cell] = MISSING if state is None else states.index(state)
        return self._states[node, cell]

    def cases(self) -> list[_Case]:
        cases: dict[object, _Case] = {}
        taken = set()
        for row in self.rows:
            slice_ = self._stated_slice(row) - self.first * (self.slice is not None)
            key = row.line if self.slice is None else tuple(row.cells[i] for i in self.keys)
            often = 1.0 if self.count is None else self._whole(row, self.count, "count", 1e12)
            name, first_count, states = cases.setdefault(key, (self.grid.place(row), often, {}))
            if (key, slice_) in taken or often != first_count or key == ("",) * len(self.keys):
                raise HraError(
                    f"{self.grid.place(row)}: each row needs its run, with one row for each of its "
                    "slices and the same count in all."
                )
            taken.add((key, slice_))
            if self.slice is not None:
                self._lengths[name] = max(self._lengths.get(name, 0), slice_ + 1)
            for column, each in self.columns.items():
                if self.spec.nodes[each.node].dynamic and each.slice is None:
                    each = Instance(each.node, slice_)
                state = self._state(row, column)
                if state != MISSING and states.setdefault(each, state) != state:
                    raise HraError(
                        f"{self.grid.place(row)}: {each} has two states in one run. Keep one."
                    )
        return list(cases.values())
