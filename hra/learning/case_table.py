"""A table of cases: a column for each node, and a row for each case or for each of its slices."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import fold, listing
from hra.base.numbers import MISSING as NO_VALUE
from hra.base.numbers import is_doubtful_count, to_number
from hra.base.parameters import Ask
from hra.base.records import Source
from hra.model.spec import SIMULATED, NetworkSpec
from hra.model.spreadsheets import spelt
from hra.tables.frames import FRAME, as_path, is_unnamed
from hra.tables.grid import Grid, HeadedGrid, Row
from hra.tables.layout import Layout, as_option, refuse_merged_numbers
from hra.tables.reading import Sheet, read_table, with_folder
from hra.tables.totals import refuse_totals
from networks.learning import MISSING, Cases
from networks.model import MAX_SLICES, Instance

_CASES = "A column for each node. Sequences add the columns run and slice."
CasesFile = Annotated[TableLike, Ask("Cases", _CASES, metavar="TABLE")]
FirstSlice = Annotated[int | None, Ask(help="The table's number for slice 0.", empty="0")]
_COUNT = "The column that says how often a row occurs."
CountColumn = Annotated[str | None, Ask(help=_COUNT, metavar="COL", empty="count")]
Ignored = Annotated[Sequence[str], Ask(help="Columns not to read.", metavar="COL,COL", commas=True)]

_SLICE = ("slice", "time", "t", "step")
_SEQUENCE = ("sequence", "run", "id", "case", "crew")
_COUNTS, _MAYBE_COUNTS = ("count", "counts"), ("n", "frequency", "freq")
_UNKNOWN = NO_VALUE | {"?", "*", "-", "–"}


class _Case(NamedTuple):
    place: str
    often: float
    states: dict[Instance, int]


@dataclass(frozen=True)
class CaseTable:
    """`groups` are by length. `nodes` are those with any value."""

    source: Source
    groups: tuple[Cases, ...]
    nodes: tuple[str, ...]
    notes: tuple[str, ...]


def source_of(file: Sheet, table: TableLike) -> Source:
    """Named with its sheet, since each sheet of a workbook may hold other cases."""
    is_simulated = file.grid.find(lambda cells: "simulated" in map(fold, cells)) is not None
    # Under its hash, a corrected frame would pass for further cases.
    origin = FRAME if is_unnamed(path := as_path(table)) else file.grid.origin
    name = f"{origin} ({SIMULATED})" if is_simulated else origin
    return with_folder(file.source, path).model_copy(update={"file": name})


def _instance(spec: NetworkSpec, heading: str) -> Instance | None:
    stem, at, suffix = heading.rpartition("@")
    has_slice = at and suffix.isdecimal() and heading not in spec.nodes
    name, slice_ = (stem, int(suffix)) if has_slice else (heading, None)
    labelled = [n for n, node in spec.nodes.items() if node.label and spelt(name, [node.label])]
    node = spelt(name, list(spec.nodes)) or (labelled[0] if len(labelled) == 1 else None)
    return Instance(node, slice_) if node and spec.nodes[node].states else None


def read_cases(
    spec: NetworkSpec,
    path: TableLike,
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

    file = read_table(path, lambda grid: header_of(grid) is not None, encoding, sheet, layout)
    if (index := header_of(file.grid)) is None:
        raise HraError(
            f"{file.grid.origin} has no column for any node. "
            f"Head the columns with these: {listing(spec.nodes)}."
        )
    reader = _Reader(spec, HeadedGrid(file.grid, index), first_slice, count, ignore)
    by_length: dict[int, list[_Case]] = {}
    for case in reader.cases():
        if case.often and case.states:
            by_length.setdefault(reader.length(case), []).append(case)
    if not by_length:
        raise HraError(f"{file.grid.origin} has headings but no values. Add a row for each case.")
    groups = tuple(_group(length, cases) for length, cases in sorted(by_length.items()))
    seen = {instance.node for group in groups for instance in group.states}
    nodes = tuple(name for name in spec.nodes if name in seen)
    return CaseTable(source_of(file, path), groups, nodes, reader.notes())


def _group(length: int, cases: Sequence[_Case]) -> Cases:
    instances = dict.fromkeys(instance for case in cases for instance in case.states)
    columns = {i: np.array([case.states.get(i, MISSING) for case in cases]) for i in instances}
    return Cases(length, columns, np.array([c.often for c in cases]), [c.place for c in cases])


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
        ignored = {table.require(name, "Correct `ignore`.") for name in ignore}
        headings = {i: heading for i, heading in enumerate(table.header) if i not in ignored}
        self.columns = {i: node for i, h in headings.items() if (node := _instance(spec, h))}
        if len(set(self.columns.values())) < len(self.columns):
            raise HraError(f"{self.grid.origin} has two columns for one node. Keep one.")
        others = [i for i in headings if i not in self.columns]
        # Only a state can be missing.
        table.take_literally(*others)
        self.rows = list(table.rows())
        self.slice, self.keys = self._run_columns({fold(headings[i]): i for i in others})
        spare = [i for i in others if i not in (self.slice, *self.keys)]
        self.count = (
            table.require(count, "Correct `count`.") if count else self._count_column(spare)
        )
        if self.count is not None:
            self._check_counts(self.count)
        self._refuse_misnamed([i for i in spare if i != self.count])
        self.first = self._first_slice(first_slice)
        self.columns = {
            i: Instance(node, slice_ if slice_ is None else slice_ - self.first)
            for i, (node, slice_) in self.columns.items()
        }
        self._states: dict[tuple[str, str], int] = {}
        self._lengths: dict[str, int] = {}

    def _run_columns(self, headed: dict[str, int]) -> tuple[int | None, list[int]]:
        """The column of the slice and those that name the run, if dynamic nodes need them."""
        origin, nodes, instances = self.grid.origin, self.spec.nodes, self.columns.values()
        if static := [i for i in instances if i.slice is not None and not nodes[i.node].dynamic]:
            raise HraError(f"{origin}: {static[0]} is not dynamic. Name it without its @.")
        bare = [i.node for i in instances if i.slice is None and nodes[i.node].dynamic]
        if not bare:
            return None, []
        slice_ = next((headed[name] for name in _SLICE if name in headed), None)
        # A column that differs in every row cannot be what joins the rows of a run.
        keys = [
            headed[name]
            for name in _SEQUENCE
            if name in headed
            and (name == "run" or len({r.cells[headed[name]] for r in self.rows}) < len(self.rows))
        ]
        if slice_ is None or not keys:
            raise HraError(
                f"{origin}: {bare[0]} is dynamic. "
                f"Add the columns run and slice, or give a column for each slice, as {bare[0]}@0."
            )
        return slice_, keys

    def _count_column(self, spare: Sequence[int]) -> int | None:
        """The one headed count. Any other needs both a heading such as n and a table that lists
        each combination once. Where only one of them speaks for it, the user is asked."""
        table, rows, has_runs = self.table, self.rows, self.slice is not None
        if headed := [i for i in spare if fold(table.header[i]) in _COUNTS]:
            return headed[0]
        for column in spare:
            heading, numbers = table.header[column], [to_number(row.cells[column]) for row in rows]
            is_named = fold(heading) in _MAYBE_COUNTS
            whole = [n for n in numbers if n is not None and n >= 0 and n.is_integer()]
            if len(whole) < len(rows) and not is_named:
                continue
            numbers_rows = len(whole) > 2 and all(b - a == 1 for a, b in pairwise(whole))
            # Under a heading such as n, another column may split the counts, as a crew does.
            keys = [*self.columns, *(i for i in spare if i != column and is_named)]
            is_tabulated = len({tuple(row.cells[i] for i in keys) for row in rows}) == len(rows)
            if is_named and not numbers_rows and (is_tabulated or has_runs):
                return column
            if is_named:
                is_doubtful = is_tabulated or not numbers_rows
            else:
                is_id = numbers_rows or fold(heading) in ("", "id") or len(set(whole)) < 2
                is_doubtful = is_tabulated and not has_runs and not is_id
            if is_doubtful:
                raise HraError(
                    f"{self.grid.origin}: {heading} may say how often each row occurs. "
                    f"If it does, give {as_option('`count`', [heading])}. "
                    f"If not, give {as_option('`ignore`', [heading])}."
                )
        return None

    def _refuse_misnamed(self, unread: Sequence[int]) -> None:
        """A node without a column would be taken as unobserved."""
        present = {instance.node for instance in self.columns.values()}
        absent = {
            name: node.states for name, node in self.spec.nodes.items() if name not in present
        }
        for column in unread:
            heading, cells = self.table.header[column], {row.cells[column] for row in self.rows}
            values = [cell for cell in cells if cell.casefold() not in NO_VALUE]
            fitting = [
                name for name, states in absent.items() if all(spelt(v, states) for v in values)
            ]
            alike = get_close_matches(heading.casefold(), fitting, cutoff=0.7)
            if values and (nodes := alike or (fitting if len(values) > 1 else [])):
                raise HraError(
                    f"{self.grid.origin}: the column {heading or column + 1} names no node, "
                    f"but holds states of {listing(nodes, 4)}. "
                    f"Head it with its node, or give {as_option('`ignore`', [heading])}."
                )

    def _check_counts(self, column: int) -> None:
        # A row of totals lacks the state of some node.
        states = {i: self.spec.nodes[node].states for i, (node, _) in self.columns.items()}
        whole = {r.line for r in self.rows if all(spelt(r.cells[i], states[i]) for i in states)}
        partial = {row.line for row in self.rows} - whole
        # Where many rows have gaps, a gap is no sign of a total.
        refuse_totals(self.table, whole, partial if 2 * len(partial) <= len(whole) else ())
        merged = self.table.merged_lines(column) if self.slice is None else ()
        refuse_merged_numbers(self.grid.origin, self.table.header[column], merged, self.grid.layout)

    def _headed_slices(self) -> set[int]:
        return {slice_ for _, slice_ in self.columns.values() if slice_ is not None}

    def _stated_slice(self, row: Row) -> int:
        return 0 if self.slice is None else int(self._whole(row, self.slice, "slice", MAX_SLICES))

    def _first_slice(self, first: int | None) -> int:
        slices = self._headed_slices()
        if self.slice is not None:
            slices |= set(map(self._stated_slice, self.rows))
            heading = self.table.header[self.slice]
            if fold(heading) != "slice" and slices and len(slices) <= max(slices) - min(slices):
                raise HraError(
                    f"{self.grid.origin}: {heading} does not count in steps of 1. "
                    "Add a column slice that does."
                )
        start = min(slices, default=first or 0)
        if (start > 0) if first is None else (start < first):
            raise HraError(
                f"{self.grid.origin}: its slices start at {start}, and a network's at 0. "
                "Say which of its numbers is the first slice, with `first_slice`."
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
            for role, columns in roles.items()
            if (names := [header[i] for i in columns if i is not None])
        ]
        others = [heading for i, heading in enumerate(header) if heading and i not in used]
        notes = list(self.table.notes)
        if taken:
            notes.append(f"Columns were read so: {'; '.join(taken)}.")
        if others:
            notes.append(f"Columns that name no node, and were not read: {listing(others)}.")
        return tuple(notes)

    def length(self, case: _Case) -> int:
        """A terminal node follows a case's last slice, whether that has values or not."""
        headed = max(self._headed_slices(), default=-1) + 1
        return max(headed, self._lengths.get(case.place, 0)) or self.spec.slices or 1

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
                    f"{self.grid.place(row, self.table.header[column])}: "
                    f"{node} has no state {cell}. Give one of {listing(states)}, leave it empty, "
                    "or name it as a missing value with --missing."
                )
            self._states[node, cell] = MISSING if state is None else states.index(state)
        return self._states[node, cell]

    def cases(self) -> list[_Case]:
        cases: dict[object, _Case] = {}
        taken = set()
        for row in self.rows:
            slice_ = 0 if self.slice is None else self._stated_slice(row) - self.first
            key = row.line if self.slice is None else tuple(row.cells[i] for i in self.keys)
            often = 1.0 if self.count is None else self._whole(row, self.count, "count", 1e12)
            case = cases.setdefault(key, _Case(self.grid.place(row), often, {}))
            if (key, slice_) in taken or often != case.often or key == ("",) * len(self.keys):
                raise HraError(
                    f"{self.grid.place(row)}: each row needs its run, "
                    "with one row for each of its slices and the same count in all."
                )
            taken.add((key, slice_))
            if self.slice is not None:
                self._lengths[case.place] = max(self._lengths.get(case.place, 0), slice_ + 1)
            for column, instance in self.columns.items():
                if self.spec.nodes[instance.node].dynamic and instance.slice is None:
                    instance = Instance(instance.node, slice_)
                state = self._state(row, column)
                if state != MISSING and case.states.setdefault(instance, state) != state:
                    raise HraError(
                        f"{self.grid.place(row)}: {instance} has two states in one run. Keep one."
                    )
        return list(cases.values())
