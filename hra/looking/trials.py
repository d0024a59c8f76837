"""Each reader's own reading of a table, with nothing stored, and what it took each column for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from hra.base.errors import HraError
from hra.base.files import read_file
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.blocks import counted
from hra.evidence.data import Data
from hra.evidence.reading import Reading, read_data
from hra.experiments.gaze import gaze_map, point_columns
from hra.experiments.questionnaires import ChoiceCodes, Items, Tallies, score_questionnaires
from hra.failures import sheets
from hra.judgments.choosing import chosen
from hra.judgments.comparison_tables import IsPanel, OneTriangle, read_panel
from hra.notebook import activity_table
from hra.psa import cut_set_table
from hra.ratings.factor_tables import FactorOptions, cases_of_matrix, holds_numbers, variables_of
from hra.ratings.importing.ratings import holds_ratings, read_any_ratings
from hra.ratings.ratings import IdColumn, RatedFactor, RaterColumns
from hra.ratings.sources.reading import ReportReading, preview_reports
from hra.ratings.taxonomy_files import shipped
from hra.study.study import Study
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.layout import Layout, TableLayout
from hra.tables.ranges import Range
from hra.tables.reading import read_grids, read_table, with_file_options

LEFT_OUT, DATA = "left out", "data"
_MOST_NAMES = 6


@dataclass(frozen=True)
class Taken:
    """`roles` go by the headings, and `others` is that of the rest. `origin` names the sheet.

    Of a sheet with `areas`, nothing else is read.
    """

    summary: str
    origin: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    others: str = LEFT_OUT
    notes: Sequence[str] = ()
    areas: Sequence[Range] = ()


@dataclass(frozen=True)
class File:
    """What every reader is told of its file."""

    sheet: str | None = None
    encoding: str | None = None
    layout: Layout = field(default_factory=Layout)

    @property
    def options(self) -> dict[str, Any]:
        return vars(self)


def any_table(path: Path, file: File) -> Taken:
    grid = read_table(path, lambda _: False, **file.options).grid
    table = HeadedGrid(grid, grid.find_widest() or 0)
    rows = counted(sum(1 for _ in table.rows(allow_short=True)), "row")
    summary = f"{rows} under {counted(sum(map(bool, table.header)), 'heading')}."
    return Taken(summary, grid.origin, others=DATA, notes=table.notes)


def reports(path: Path, how: ReportReading) -> Taken:
    preview = preview_reports(path, how)
    if preview.problem:
        raise HraError(preview.problem)
    roles = {heading: part for part, heading in preview.columns._asdict().items() if heading}
    summary = f"{counted(preview.count, 'report')}, of which the first is {preview.reports[0].id}."
    return Taken(summary, roles=roles, others="detail" if preview.samples else DATA)


def ratings(
    path: Path,
    file: File,
    id_column: IdColumn = None,
    factor: RatedFactor = None,
    raters: RaterColumns = (),
    study: Study | None = None,
) -> Taken:
    taxonomy = study.taxonomy.get() if study else shipped()
    known = {report.id for report in study.reports.all()} if study else set()
    grid = read_table(path, partial(holds_ratings, taxonomy=taxonomy), **file.options).grid
    table = read_any_ratings(grid, taxonomy, (), id_column, known, factor, raters, path)
    ids = {id_ for _, id_ in table.rows}
    whose = listing(dict.fromkeys(rater for rater, _ in table.rows if rater), _MOST_NAMES)
    summary = f"{counted(len(ids), 'report')} rated on {listing(table.factors, _MOST_NAMES)}"
    summary += f", by {whose}." if whose else "."
    if study and (unknown := len(ids - known)):
        summary += f" {unknown:,} of them are not in the study."
    return Taken(summary, grid.origin, table.roles, notes=table.notes)


def variables(path: Path, file: File, options: FactorOptions, study: Study | None = None) -> Taken:
    taxonomy = study.taxonomy.get() if study else shipped()
    grid = read_table(path, holds_numbers, **file.options).grid
    cases = cases_of_matrix(options.matrix, options.cases)
    found = variables_of(grid, taxonomy, options.columns, options.coding, cases)
    headings = {cell for row in grid.rows[: (grid.find_widest() or 0) + 1] for cell in row.cells}
    rating = (name for name in headings if (f := taxonomy.find(name)) and f.id in found.names)
    roles = dict.fromkeys([*found.names, *rating], DATA)
    roles |= dict.fromkeys(_headings_over(grid, found.case_ids), "id")
    summary = f"{counted(len(found.names), 'variable')} and {counted(len(found.values), 'case')}."
    return Taken(summary, grid.origin, roles, notes=found.notes)


def _headings_over(grid: Grid, cells: Collection[str]) -> list[str]:
    header, *rows = grid.rows[grid.find_widest() or 0 :]
    columns = zip(header.cells, *(row.cells for row in rows), strict=False)
    return [heading for heading, *below in columns if below == list(cells)][:1]


def comparisons(
    path: Path, file: File, panel: IsPanel = False, triangle: OneTriangle = None
) -> Taken:
    experts = read_panel([path], **file.options, is_panel=panel, triangle=triangle)
    layout = with_file_options(**file.options)
    layout = layout.with_(column_map=())
    own = layout.with_(range=()).of(path.name)
    stated = TableLayout(own.skipped, own.kept, own.missing, common=layout)
    grids = read_grids(read_file(path), layout)
    found = chosen(path.name, grids, stated, panel)
    areas = [each.matrix.area for each in found if each.sheet == found[0].sheet]
    items = listing(experts[0].items, _MOST_NAMES)
    where = f", in {listing(map(str, areas), 3)}" if areas else ""
    summary = f"{counted(len(experts), 'expert')}, comparing {items}{where}."
    return Taken(summary, found[0].matrix.grid.origin if found else "", others=DATA, areas=areas)


def scores(
    path: Path,
    file: File,
    items: Items = (),
    tallies: Tallies = (),
    choices: ChoiceCodes = (),
    highest: Annotated[float | None, Ask()] = None,
) -> Taken:
    every = score_questionnaires(
        path, None, file.sheet, file.encoding,
        items=items, tallies=tallies, layout=file.layout, choices=choices, highest=highest,
    )  # fmt: skip
    roles = dict.fromkeys(every[0].unused, LEFT_OUT) | dict.fromkeys(every[0].keys, "id")
    summary = listing(f"{each.name} for {counted(len(each.rows), 'row')}" for each in every)
    return Taken(f"{summary}.", every[0].origin, roles, DATA, every[0].notes)


def gaze(path: Path, reading: Reading) -> Taken:
    found, data = gaze_map(path, reading=reading), read_data(path, reading)[0]
    x, y = point_columns(data)
    # Pupil Labs' points are turned into columns of our own.
    roles = {"norm_pos_x": "x", "norm_pos_y": "y"} if x == "gaze x norm" else {x: "x", y: "y"}
    summary = f"{counted(found.samples, 'sample')} on the screen, and {found.left_out:,} not."
    return Taken(summary, data.origin, _clocks(data) | roles, "", found.notes)


def recording(path: Path, reading: Reading) -> Taken:
    data = read_data(path, reading)[0]
    summary = counted(len(data), "row")
    if data.time is None:
        summary += ", and no column of times"
    else:
        summary += f" over {data.time.max() - data.time.min():,.0f} seconds"
    return Taken(f"{summary}.", data.origin, _clocks(data), DATA, data.notes)


def _clocks(data: Data) -> dict[str, str]:
    return {} if data.time is None else dict.fromkeys(data.bookkeeping, "time")


def holds_events(grid: Grid) -> bool:
    return sheets.find_header(grid) is not None or cut_set_table.find_header(grid) is not None


def events(path: Path, file: File) -> Taken:
    grid, source = read_table(path, holds_events, **file.options)
    notes = list(grid.notes)
    if not sheets.is_export(grid) and cut_set_table.find_header(grid) is not None:
        cut_set_table.read_cut_set_table(grid, source, None)
        return Taken("A table of cut sets.", grid.origin, others="", notes=notes)
    roles: dict[str, str] = {}
    count = len(list(sheets.read_rows(grid, notes, roles)))
    return Taken(f"{counted(count, 'failure event')}.", grid.origin, roles, notes=notes)


def holds_activities(grid: Grid) -> bool:
    return activity_table.find_header(grid) is not None


def activities(path: Path, file: File) -> Taken:
    grid, source = read_table(path, holds_activities, **file.options)
    notes = list(grid.notes)
    count = len(activity_table.read_activities(grid, source, notes))
    return Taken(f"Activities: {count:,}.", grid.origin, others=DATA, notes=notes)
