"""A table's cells, beside what a reader takes each row and column for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import HeldFile, TableLike, files_under, read_file
from hra.base.names import choices, fold
from hra.base.parameters import Parameters
from hra.base.public import public
from hra.base.python_spelling import in_python
from hra.base.results import Shown
from hra.looking.readers import READERS
from hra.looking.recognising import recognise, signs
from hra.looking.trials import DATA, LEFT_OUT, Taken
from hra.study.study import Study
from hra.tables.frames import as_path
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, Row
from hra.tables.layout import Layout, TableLayout
from hra.tables.ranges import Range, letters
from hra.tables.reading import WORKBOOKS, read_grids, with_file_options
from hra.tables.shaping import laid_out
from hra.tables.worded_columns import worded_groups, words_in

HEADINGS = "headings"
_WORDED_ROWS, _TABLES = 5_000, (".csv", ".tsv", *WORKBOOKS)


@dataclass(frozen=True)
class Column:
    """`own` is its heading in the file, and `heading` the one that the reader sees. `role` is
    empty where the reader does not say."""

    letter: str
    own: str
    heading: str
    role: str
    sample: str


@dataclass(frozen=True)
class Look(Shown):
    """`rows` are those of `sheet` that are not empty, and `row_roles` go by their lines.

    `fitting` are the readers that the file seems to be for. `problem` is the reader's refusal, and
    `summary` says what it has read if there is none. Of a sheet with `areas`, only they are read.

    >>> seen = hra.look("awareness/survey.csv")
    >>> seen.frame()["heading"].tolist()[:2]
    ['id', 'briefings']
    """

    file: str
    reader: str
    fitting: tuple[str, ...] = ()
    summary: str = ""
    problem: str = ""
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str = ""
    rows: Sequence[Row] = ()
    row_roles: Mapping[int, str] | None = None
    columns: tuple[Column, ...] = ()
    areas: tuple[Range, ...] = ()
    margin: int = 0
    row_numbers: Mapping[int, int] | None = None

    def __repr__(self) -> str:
        return f"<Look at {self.file} as {self.reader}: {in_python(self.problem) or self.summary}>"

    def role_of(self, row: Row) -> str:
        return (self.row_roles or {}).get(row.line, LEFT_OUT)

    def address(self, row: Row, column: int) -> str:
        """As a range names that cell."""
        return f"{self.columns[column].letter}{self.number_of(row)}"

    def number_of(self, row: Row) -> int:
        """As a spreadsheet counts its rows."""
        return (self.row_numbers or {}).get(row.line, row.line)

    def is_read(self, row: Row, column: int) -> bool:
        if self.areas:
            return any(area.holds(self.number_of(row), column + self.margin) for area in self.areas)
        return LEFT_OUT not in (self.role_of(row), self.columns[column].role)

    def words_like(self, column: int) -> list[str]:
        """Those of a column, and of the others that share most of theirs with it."""
        rows = [row for row in self.rows if self.role_of(row) not in (HEADINGS, LEFT_OUT)]
        padded = [Row(r.line, [*r.cells, *[""] * len(self.columns)]) for r in rows[:_WORDED_ROWS]]
        groups = worded_groups(padded, range(len(self.columns)))
        return words_in(padded, next((group for group in groups if column in group), [column]))

    def to_dict(self) -> dict[str, Any]:
        said = ("file", "reader", "fitting", "summary", "problem", "notes", "sheets", "sheet")
        lines = {
            role: [row.line for row in self.rows if self.role_of(row) == role]
            for role in (HEADINGS, LEFT_OUT)
        }
        return {name: getattr(self, name) for name in said} | {
            "columns": list(map(vars, self.columns)),
            "heading_lines": lines[HEADINGS],
            "lines_left_out": lines[LEFT_OUT],
            "ranges": list(map(str, self.areas)),
        }


@public
def look(
    path: TableLike,
    reader: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    layout: Layout | None = None,
    *,
    study: Study | None = None,
    **options: Any,
) -> Look:
    """What a reader would make of a file. Nothing is stored. `options` are that reader's own.

    >>> hra.look(pd.read_csv("plant/activities.csv")).reader
    'activities'
    """
    if reader and reader not in READERS:
        raise HraError(f"There is no reader {reader}. {choices(reader, READERS)}")
    path, whole = as_path(path), with_file_options(layout, sheet, encoding)
    if path.is_dir() and reader in ("table", "gaze", "recording"):
        path = next((file for file in files_under(path) if file.suffix.lower() in _TABLES), path)
    found = recognise(path, study, whole)
    reader = reader or next(iter(found.readers), "table")
    seen = Look(path.name, reader, found.readers)
    is_table = found.is_plain or isinstance(path, HeldFile) or path.suffix.lower() in _TABLES
    if not (is_table and READERS[reader].reads_tables):
        return seen
    try:
        taken = _tried(path, reader, whole, study, options)
    except INPUT_ERRORS as error:
        taken, seen = Taken("", others=""), replace(seen, problem=str(error))
    seen = replace(
        seen,
        summary=taken.summary,
        notes=tuple(dict.fromkeys(taken.notes)),
        areas=tuple(taken.areas),
    )
    try:
        grids = read_grids(read_file(path), whole)
    except INPUT_ERRORS as error:
        return replace(seen, problem=seen.problem or str(error))
    title = _sheet_shown(grids, whole, taken, reader, study)
    seen = replace(seen, sheets=tuple(filter(None, grids)), sheet=title)
    return _with_cells(seen, grids[title], whole, taken)


def _tried(
    path: Path, reader: str, layout: Layout, study: Study | None, options: Mapping[str, Any]
) -> Taken:
    parameters = Parameters(READERS[reader].trial)
    if unknown := options.keys() - {parameter.name for parameter in parameters}:
        raise TypeError(f"The reader {reader} has no option {min(unknown)}.")
    return parameters.call({**vars(layout), **options, "path": path}, study=study)  # type: ignore[no-any-return]


def _sheet_shown(
    grids: Mapping[str, Grid], layout: Layout, taken: Taken, reader: str, study: Study | None
) -> str:
    named = layout.sheet or next(iter(layout.sheets_ranged()), "")
    read = (t for t, grid in grids.items() if grid.origin == taken.origin or fold(t) == fold(named))
    fits = signs(study).get(reader, bool)
    longest_first = sorted(grids, key=lambda title: -len(grids[title].rows))
    with suppress(*INPUT_ERRORS):
        return next(read, None) or next(
            (t for t in longest_first if fits(grids[t])), longest_first[0]
        )
    return longest_first[0]


def _with_cells(seen: Look, sheet: Grid, layout: Layout, taken: Taken) -> Look:
    """A layout that cannot be applied leaves the cells as they stand."""
    shown = shaped = sheet
    with suppress(*INPUT_ERRORS):
        titles = seen.sheets if layout.sheets_ranged() else ()
        own = layout.of(seen.sheet or seen.file, titles)
        if layout.transpose:
            shown = laid_out(sheet, TableLayout(area=own.area, common=Layout(transpose=True)))
        shaped = laid_out(sheet, own)
    index = _heading_index(shaped, taken)
    header = shaped.rows[index]
    row_roles = {row.line: DATA for row in shaped.rows[index + 1 :]} | {header.line: HEADINGS}
    body = shaped.rows[index + 1 : index + 1 + 10 * HEADER_SEARCH_ROWS]
    written = next((row.cells for row in shown.rows if row.line == header.line), ())
    counts, repeats, columns = Counter(header.cells), Counter[str](), []
    for column in range(max(len(row.cells) for row in shown.rows)):
        place = column + shown.margin - shaped.margin
        heading = header.cells[place] if 0 <= place < len(header.cells) else ""
        cells = (row.cells[place] for row in body if 0 <= place < len(row.cells))
        sample = next(filter(None, cells), "")
        repeats[heading] += 1
        # A questionnaire's reader numbers the headings that are repeated.
        name = f"{heading} #{repeats[heading]}" if counts[heading] > 1 else heading
        role = taken.roles.get(name) or taken.roles.get(heading, taken.others)
        role = heading if role == DATA and heading in shaped.former else role
        role = role if heading or sample else LEFT_OUT
        own_heading = written[column] if column < len(written) else heading
        columns.append(Column(letters(column + shown.margin), own_heading, heading, role, sample))
    # Among matrices, no row is the headings.
    if taken.areas or (seen.reader == "comparisons" and seen.problem):
        row_roles = {
            row.line: _role_among(shown.row_number(row), [(a.top, a.bottom) for a in taken.areas])
            for row in shown.rows
        }
        spans = [(area.left, area.right) for area in taken.areas]
        columns = [
            replace(c, role=_role_among(i + shown.margin, spans)) for i, c in enumerate(columns)
        ]
    cells_shown = {"rows": shown.rows, "margin": shown.margin, "row_numbers": shown.row_numbers}
    return replace(seen, row_roles=row_roles, columns=tuple(columns), **cells_shown)  # type: ignore[arg-type]


def _role_among(place: int, spans: Sequence[tuple[int, int]]) -> str:
    if not spans:
        return ""
    return DATA if any(first <= place <= last for first, last in spans) else LEFT_OUT


def _heading_index(grid: Grid, taken: Taken) -> int:
    """The row that has most of the headings that the reader names."""
    counts = [
        len(taken.roles.keys() & {*row.cells} - {""}) for row in grid.rows[:HEADER_SEARCH_ROWS]
    ]
    return counts.index(max(counts)) if any(counts) else grid.find_widest() or 0
