"""The one table reader: CSV, TSV, workbooks and SPSS files, as grids of text."""

import hashlib
import io
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.files import InputFile, PathLike, read_file
from hra.base.names import fold, listing
from hra.base.records import Source
from hra.tables.csv_reading import read_text_grid
from hra.tables.grid import Grid, trimmed_rows
from hra.tables.layout import Layout, TableLayout
from hra.tables.workbook_checks import check_workbook, refuse_uncalculated
from hra.tables.workbook_merges import Span, fill_down, ods_spans

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Sheet(NamedTuple):
    grid: Grid
    source: Source


def read_table(
    path: PathLike,
    wanted: Callable[[Grid], bool],
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | TableLayout | None = None,
) -> Sheet:
    """Of a workbook: the named sheet, or else the only one that `wanted` recognises.

    Where several files are read together, each gets `layout.of(its name, all names)`.
    """
    file = read_file(path)
    name, suffix = file.path.name, file.path.suffix.lower()
    if suffix in (".pdf", ".doc", ".docx"):
        raise HraError(f"{name} is a document, not a table. Give a CSV file or a workbook.")
    if suffix in WORKBOOKS:
        grids = read_workbook(file)
    else:
        grids = {"": _read_spss(file) if suffix == ".sav" else read_text_grid(file, encoding)}
    grids = {title: grid for title, grid in grids.items() if grid.rows}
    if not grids:
        raise HraError(f"{name} is empty. Give a table with a row of headings.")
    if sheet and suffix in WORKBOOKS:
        fitting = [sheet] if sheet in grids else [t for t in grids if fold(t) == fold(sheet)]
    else:
        fitting = [title for title, grid in grids.items() if len(grids) == 1 or wanted(grid)]
    if not fitting and not sheet:
        # The reader then names the column that it misses.
        fitting = [max(grids, key=lambda title: len(grids[title].rows))]
    if len(fitting) != 1:
        raise HraError(
            f"{name} has {len(fitting) or 'no'} sheets that fit. "
            f"Name one with --sheet: {listing(fitting or grids)}."
        )
    if suffix in WORKBOOKS:
        refuse_uncalculated(file, fitting)
    if not isinstance(layout, TableLayout):
        layout = (layout or Layout()).of(fitting[0] or name)
    source = Source(file=name, sha256=file.sha256, layout=str(layout))
    return Sheet(grids[fitting[0]].laid_out(layout), source)


def layouts_of(paths: Sequence[PathLike], layout: Layout | None) -> list[TableLayout]:
    """For files that are read together, by their names."""
    names = [Path(path).name for path in paths]
    return [(layout or Layout()).of(name, names) for name in names]


def with_folder(source: Source, path: PathLike, study: Path | None = None) -> Source:
    """A folder's name may be a person's, so only its hash is kept. It is seen from the study, if
    there is one, so that the two can move together."""
    folder = Path(path).resolve().parent
    if study and folder.anchor == study.resolve().anchor:
        folder = Path(os.path.relpath(folder, study.resolve().parent))
    digest = hashlib.sha256(os.fsencode(folder.as_posix())).hexdigest()
    return source.model_copy(update={"folder": digest[:12]})


def laid_out(grids: Mapping[str, Grid], layout: Layout | None) -> dict[str, Grid]:
    """The sheets of a workbook that are read together, by their names."""
    layout = layout or Layout()
    return {name: grid.laid_out(layout.of(name, grids)) for name, grid in grids.items()}


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime | date):
        return value.isoformat()
    return "" if value is None else str(value)


def read_workbook(file: InputFile) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

    grids = {}
    try:
        check_workbook(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        # Its content says what a workbook is, whatever its name.
        is_ods = b"opendocument.spreadsheet" in file.content[:200] or file.path.suffix == ".ods"
        spans = ods_spans(file) if is_ods else {}
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name, load_merged_cells=not is_ods)
                rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                texts = [
                    [c.value if isinstance(c, CellError) else _cell_text(c).strip() for c in row]
                    for row in rows
                ]
                merged = spans.get(sheet.name, []) if is_ods else cells.merged_cell_ranges or []
                origin = f"{file.path.name}, sheet {sheet.name}"
                grids[sheet.name] = _merged_grid(origin, texts, merged)
    except CalamineError as error:
        raise HraError(
            f"{file.path.name} cannot be read as a workbook ({error}). "
            "Open it in a spreadsheet and save it again, without a password."
        ) from None
    return grids


def _merged_grid(origin: str, texts: list[list[str]], spans: Sequence[Span]) -> Grid:
    firsts = fill_down(texts, spans, origin)
    rows = trimmed_rows(enumerate(texts, 1))
    margin = len(texts[0]) - len(rows[0].cells) if rows else 0
    merged = {
        (row + 1, column - margin): (top + 1, left - margin)
        for (row, column), (top, left) in firsts.items()
    }
    return Grid(origin, rows, merged=merged)


def _read_spss(file: InputFile) -> Grid:
    try:
        import pyreadstat
    except ImportError:
        raise HraError(
            'SPSS files need an extra. In the folder of hra\'s source, run: pip install ".[spss]"'
        ) from None
    errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError, ValueError)
    try:
        columns, _ = pyreadstat.read_sav(io.BytesIO(file.content), output_format="dict")
    except errors as error:
        raise HraError(f"{file.path.name} cannot be read as an SPSS file ({error}).") from None
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return Grid(file.path.name, trimmed_rows(enumerate([map(_cell_text, row) for row in rows])))
