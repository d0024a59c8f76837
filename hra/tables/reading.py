"""The one table reader: CSV, TSV, workbooks, SPSS files and DataFrames, as grids of text."""

import hashlib
import io
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hra.base.errors import HraError
from hra.base.files import HeldFile, InputFile, PathLike, TableLike, read_file
from hra.base.names import fold, listing
from hra.base.records import Source
from hra.base.remedies import option_text
from hra.tables.csv_reading import read_text_grid
from hra.tables.frames import as_path, frame_grid
from hra.tables.grid import Grid
from hra.tables.layout import Layout, TableLayout
from hra.tables.shaping import laid_out

if TYPE_CHECKING:
    from hra.tables.workbook_merges import Span

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Sheet(NamedTuple):
    grid: Grid
    source: Source


def read_table(
    path: TableLike,
    wanted: Callable[[Grid], bool],
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | TableLayout | None = None,
) -> Sheet:
    """Of a workbook: the named sheet, or else the only one that `wanted` recognises.

    Where several files are read together, each gets `layout.of(its name, all names)`.
    """
    from hra.tables.workbook_checks import refuse_uncalculated

    stated = layout.common if isinstance(layout, TableLayout) else layout or Layout()
    stated = with_file_options(stated, sheet, encoding)
    file = read_file(as_path(path))
    name, grids = file.path.name, read_grids(file, stated)

    def layout_of(title: str) -> TableLayout:
        if isinstance(layout, TableLayout):
            return replace(layout, common=stated)
        return stated.of(title or name)

    def fits(title: str) -> bool:
        try:
            grid = laid_out(
                grids[title], replace(layout_of(title), skipped=frozenset(), kept=frozenset())
            )
        except HraError:
            return False
        return wanted(grid)

    named = stated.sheet or (
        "" if isinstance(layout, TableLayout) else next(iter(stated.sheets_ranged()), "")
    )
    if named and "" not in grids:
        fitting = [named] if named in grids else [t for t in grids if fold(t) == fold(named)]
    else:
        # If none fits, the reader names the column that it misses.
        longest = max(grids, key=lambda title: len(grids[title].rows))
        fitting = [title for title in grids if len(grids) > 1 and fits(title)] or [longest]
    if len(fitting) != 1:
        offers = " or ".join(option_text("--sheet", title) for title in list(fitting or grids)[:6])
        raise HraError(
            f"{name} has {len(fitting) or 'no'} sheets that fit: {listing(fitting or grids)}. "
            f"Name one with {offers}."
        )
    chosen, grid = layout_of(fitting[0]), grids[fitting[0]]
    if "" not in grids:
        area = chosen.area
        refuse_uncalculated(
            file, fitting, area and (lambda _, row, column: area.holds(row, column))
        )
        if not named and not fits(fitting[0]):
            grid = replace(
                grid, other_sheets=tuple(title for title in grids if title != fitting[0])
            )
    source = Source(file=name, sha256=file.sha256, layout=str(chosen))
    return Sheet(laid_out(grid, chosen), source)


def with_file_options(layout: Layout | None, sheet: str | None, encoding: str | None) -> Layout:
    layout = layout or Layout()
    return layout.with_(sheet=sheet or layout.sheet, encoding=encoding or layout.encoding)


def read_grids(file: InputFile, layout: Layout) -> dict[str, Grid]:
    """Each sheet that is not empty, as it stands. That of a text or SPSS file has no name."""
    name, suffix = file.path.name, file.path.suffix.lower()
    if suffix in (".pdf", ".doc", ".docx"):
        raise HraError(f"{name} is a document, not a table. Give a CSV file or a workbook.")
    if isinstance(file.path, HeldFile):
        grids = {"": frame_grid(file)}
    elif suffix in WORKBOOKS:
        grids = read_workbook(file)
    else:
        grids = {"": _read_spss(file) if suffix == ".sav" else read_text_grid(file, layout)}
    if not (grids := {title: grid for title, grid in grids.items() if grid.rows}):
        raise HraError(f"{name} is empty. Give a table with a row of headings.")
    return grids


def layouts_of(paths: Sequence[PathLike], layout: Layout | None) -> list[TableLayout]:
    """For files that are read together, by their names."""
    names = [Path(path).name for path in paths]
    return [(layout or Layout()).of(name, names) for name in names]


def with_folder(source: Source, path: PathLike, study: Path | None = None) -> Source:
    """A folder's name may be a person's, so only its hash is kept. It is seen from the study, if
    there is one, so that the two can move together."""
    if isinstance(path, HeldFile):
        # Nothing shows whether a frame corrects another of its name, so its reader has to ask.
        return source.model_copy(update={"folder": source.sha256[:12]})
    folder = Path(path).resolve().parent
    if study and folder.anchor == study.resolve().anchor:
        folder = Path(os.path.relpath(folder, study.resolve().parent))
    digest = hashlib.sha256(os.fsencode(folder.as_posix())).hexdigest()
    return source.model_copy(update={"folder": digest[:12]})


def laid_out_together(grids: Mapping[str, Grid], layout: Layout) -> dict[str, Grid]:
    """The sheets of a workbook that are read together, by their names."""
    return {name: laid_out(grid, layout.of(name, grids)) for name, grid in grids.items()}


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime | date):
        return value.isoformat()
    return "" if value is None else str(value)


def read_workbook(file: InputFile) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

    from hra.tables.workbook_checks import check_workbook
    from hra.tables.workbook_merges import ods_spans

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


def _merged_grid(origin: str, texts: list[list[str]], spans: Sequence["Span"]) -> Grid:
    from hra.tables.workbook_merges import fill_down

    firsts = fill_down(texts, spans, origin)
    grid = Grid.of(origin, enumerate(texts, 1))
    margin = grid.margin
    merged = {
        (row + 1, column - margin): (top + 1, left - margin)
        for (row, column), (top, left) in firsts.items()
    }
    return replace(grid, merged=merged)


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
    return Grid.of(file.path.name, enumerate([map(_cell_text, row) for row in rows], 1))
