"""The sheets of an experiment's table, and their columns of people, scenarios and groups."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.files import TableLike, read_file
from hra.base.names import fold, listing
from hra.evidence.data import PEOPLE, SCENARIOS, Data, column_for
from hra.evidence.devices import table_data
from hra.experiments.design import Design, TableSource
from hra.experiments.labels import are_grades
from hra.tables.frames import as_path
from hra.tables.grid import Grid
from hra.tables.reading import WORKBOOKS, laid_out_together, read_table, read_workbook
from hra.tables.workbook_checks import refuse_uncalculated

CREWS = ("crew", "team")
_INDIVIDUALS = tuple(name for name in PEOPLE if name not in CREWS)
# In a table of results, though not in a log, an id or a name is a person's too.
PARTICIPANTS = (
    *_INDIVIDUALS,
    *(f"{name} {end}" for end in ("name", "code", "nr") for name in _INDIVIDUALS),
    *("name", "crew", "respondent", "trainee", "pilot", "driver", "user", "employee", "id"),
)


class KeyColumns(NamedTuple):
    person: str | None
    scenario: str | None
    group: str | None


def key_columns(data: Data, design: Design) -> KeyColumns:
    """As this sheet heads them. Another sheet may have one that this one lacks."""
    group = data.find(design.group or "group")
    others = replace(data, cells={n: cells for n, cells in data.cells.items() if n != group})
    headed = filter(None, (column_for(others, None, [name]) for name in PARTICIPANTS))
    usual = (name for name in headed if not are_grades({*data.cells[name]} - {""}))
    return KeyColumns(
        others.find(design.person) if design.person else next(usual, None),
        data.find(design.scenario) if design.scenario else column_for(data, None, SCENARIOS),
        group,
    )


def read_sheets(path: TableLike, design: Design, may_repeat: bool = False) -> dict[str, Data]:
    """Those that the design names, as "sart, spam", or else all that it does not skip."""
    path = as_path(path)
    if path.suffix.lower() not in WORKBOOKS:
        if design.skip_sheets:
            raise HraError(f"{path.name} has no sheets. Leave out `skip_sheets`.")
        table = read_table(path, bool, design.encoding, layout=design.layout)
        return {"": _cases(table.grid, TableSource(**vars(table.source)), "The table", may_repeat)}
    file = read_file(path)
    grids = {name: grid for name, grid in read_workbook(file).items() if len(grid.rows) > 1}
    if not grids:
        raise HraError(f"{file.path.name} has no sheet with rows under its headings.")
    sheets = design.sheets or design.layout.sheet or ",".join(design.layout.sheets_ranged())
    wanted = [sheets] if sheets in grids else sheets.split(",") if sheets else list(grids)
    skipped = sheets_named(design.skip_sheets, grids, file.path.name)
    names = [name for name in sheets_named(wanted, grids, file.path.name) if name not in skipped]
    if not names:
        raise HraError(f"Every sheet of {file.path.name} is skipped. Keep one.")
    refuse_uncalculated(file, names)
    source = TableSource(file=file.path.name, sha256=file.sha256)
    return {
        name: _cases(grid, source, f"Sheet {list(grids).index(name) + 1}", may_repeat)
        for name, grid in laid_out_together(
            {name: grids[name] for name in names}, design.layout
        ).items()
    }


def sheets_named(typed: Iterable[str], sheets: Collection[str], origin: str) -> list[str]:
    known = {fold(name): name for name in sheets}
    if lacking := [name.strip() for name in typed if fold(name) not in known]:
        raise HraError(f"{origin} has no table {listing(lacking)}. It has: {listing(sheets)}.")
    return [name if name in sheets else known[fold(name)] for name in typed]


def _cases(grid: Grid, source: TableSource, place: str, may_repeat: bool) -> Data:
    """Notes reach the report, so they have the `place` for the names of the file and the sheet."""
    data = table_data(grid, source, may_repeat)
    return replace(data, notes=tuple(note.replace(data.origin, place) for note in data.notes))
