"""A table with a column for each rater, as one with a row for each report and rater."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from event_reports.records import ADVERSE
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, to_number
from hra.ratings.importing.rating_table import RATER, filled_rows, grade_at
from hra.ratings.sources.plain import ID_HEADINGS
from hra.tables.grid import Grid, HeadedGrid, Row, columns_named
from hra.tables.layout import TableLayout, phrases_option
from hra.tables.totals import refuse_totals
from hra.tables.worded_columns import scale_options, words_in

_MOST_GRADES, _MOST_UNNAMED = 7, 20
_SUMMARIES = re.compile(
    r"mean|average|median|total|^sum|sum$|diff|agree|consensus|majority|final|gold|truth"
)
RATER_WORDS = re.compile("rater|coder|annotator|judge|observer|assessor|reviewer|expert")

# The rater and the factor of each column.
Raters = dict[int, tuple[str, str]]


def raters_in(table: HeadedGrid, taxonomy: Taxonomy) -> Raters:
    """From headings that hold a factor beside a name, as `stress Ann` and `Bob_stress` do."""
    raters: Raters = {}
    for column, heading in enumerate(table.header):
        words = re.findall(r"[^\W_]+", heading)
        splits = [(words[:n], words[n:]) for n in range(1, len(words))]
        for factor_words, name in (*splits, *((b, a) for a, b in splits)):
            factor, rater = taxonomy.find(" ".join(factor_words)), " ".join(name)
            if factor and not taxonomy.find(heading) and not fold(rater).startswith("quot"):
                raters.setdefault(column, (rater, factor.id))
    rows = filled_rows(table) if raters else []
    raters = {column: pair for column, pair in raters.items() if holds_grades(rows, column)}
    return raters if len({fold(rater) for rater, _ in raters.values()}) > 1 else {}


def holds_grades(rows: Sequence[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if row.cells[column].casefold() not in MISSING]
    grades = [cell for cell in cells if to_number(cell) in range(6) or cell.casefold() == ADVERSE]
    # Five ids from 1 to 5 would pass for grades.
    counts_rows = len(cells) > 2 and cells == [str(number + 1) for number in range(len(cells))]
    return 2 * len(grades) > len(cells) and not (counts_rows and column == 0)


def proposal(table: HeadedGrid) -> str:
    """What to give, if its columns may be raters."""
    rows, header = filled_rows(table), table.header
    columns = [i for i, name in enumerate(header) if name and not _SUMMARIES.search(fold(name))]
    graded = [column for column in columns if holds_grades(rows, column)]
    words = {i: {*map(fold, words_in(rows, [i]))} for i in columns}
    few = [i for i in columns if 1 < len(words[i]) <= _MOST_GRADES]
    worded = [i for i in few if any(j != i and len(words[i] & words[j]) > 1 for j in few)]
    raters = worded if len(worded) > len(graded) or len(graded) < 2 else graded
    is_worded = raters is worded
    # Where some are headed as raters, or are numbered alike, the others are something else.
    stems = {column: re.sub(r"\d+", "", header[column]) for column in raters}
    repeated = [stem for stem, count in Counter(stems.values()).items() if count > 1]
    alike = [i for i in raters if RATER_WORDS.search(fold(header[i])) or [stems[i]] == repeated]
    raters = alike if len(alike) > 1 else raters
    has_names = any(RATER_WORDS.search(fold(header[i])) for i in few if i not in worded)
    if len(raters) < 2 or has_names or (raters is not alike and len(raters) > _MOST_UNNAMED):
        return ""
    named = phrases_option("--raters", [header[column] for column in raters])
    offer = f" If each column is one rater's, give {named} --factor FACTOR"
    if not is_worded:
        return f"{offer}."
    grades = words_in(rows, raters)
    if scale := scale_options(grades, table.grid.layout):
        return f"{offer} {scale}."
    return f"{offer} --scale WORDS. Their words are these, to list from 1 up: {listing(grades)}."


def by_rater(
    table: HeadedGrid, raters: Raters, id_heading: str | None, path: Path, notes: list[str]
) -> tuple[Grid, dict[str, str]]:
    """The table, and what each of its headings was taken for."""
    grid = table.grid
    id_column = (
        table.require(id_heading, "Correct --id.") if id_heading else table.column(*ID_HEADINGS)
    )
    others = [i for i, name in enumerate(table.header) if i not in raters and i != id_column]
    table.take_literally(*([] if id_column is None else [id_column]), *others)
    rows = filled_rows(table)
    refuse_totals(table)
    if (
        id_column is None
        and 0 in others
        and len({row.cells[0] for row in rows} - {""}) == len(rows)
    ):
        id_column = others.pop(0)
    if id_column is None:
        notes.append(f"It has no ids, so each row is a report such as {path.stem}-{rows[0].line}.")
    if unread := listing(table.header[i] for i in others):
        notes.append(f"Columns of no rater, which were not read: {unread}.")
    for row, column in product(rows, raters):
        if row.cells[column]:
            grade_at(grid, row, column, table.header[column])
    factors = list(dict.fromkeys(factor for _, factor in raters.values()))
    columns = {pair: column for column, pair in raters.items()}
    if len(columns) < len(raters):
        raise HraError(f"{grid.origin} has two columns for one rater and factor. Keep one.")
    long = [Row(table.header_row.line, ["id", RATER, *factors])]
    for row in rows:
        id_ = f"{path.stem}-{row.line}" if id_column is None else row.cells[id_column]
        for rater in dict.fromkeys(rater for rater, _ in raters.values()):
            grades = [row.cell(columns.get((rater, factor))) for factor in factors]
            long.append(Row(row.line, [id_, rater, *grades]))
    notes += table.notes
    # Its codes and its words have been read, and its totals refused.
    layout = TableLayout(grid.layout.skipped, grid.layout.kept)
    roles = {table.header[column]: factor for column, (_, factor) in raters.items()}
    roles |= {} if id_column is None else {table.header[id_column]: "id"}
    return Grid(grid.origin, long, grid.delimiter, layout), roles


def named_raters(table: HeadedGrid, factor: str, names: Sequence[str]) -> Raters:
    """Without `names`, every column of grades is a rater's."""
    rows, header = filled_rows(table), table.header
    columns = [c for name in names for c in columns_named(table.grid, header, name, "raters")]
    if not names:
        ids = table.column(*ID_HEADINGS)
        columns = [i for i in range(len(header)) if i != ids and holds_grades(rows, i)]
        if not columns or any(_SUMMARIES.search(fold(header[column])) for column in columns):
            raise HraError(
                f"Name the raters' columns of {table.grid.origin} with `raters`.{proposal(table)}"
            )
    _refuse_zeros(table, rows, columns)
    return {column: (header[column] or f"column {column + 1}", factor) for column in columns}


def _refuse_zeros(table: HeadedGrid, rows: Sequence[Row], columns: Sequence[int]) -> None:
    """A table that names no factor was not made for our scale, on which 0 is no grade."""
    layout = table.grid.layout
    values = {to_number(row.cells[column]) for row in rows for column in columns} - {None}
    if 0 in values and not layout.words and 0 not in layout.real_in(table.header[columns[0]]):
        steps = ",".join(map(str, range(int(max(filter(None, values), default=1)) + 1)))
        as_grade = (
            f" If it is the lowest grade, give --scale {steps}." if values <= {*range(5)} else ""
        )
        raise HraError(
            f"{table.grid.origin} holds zeros, and here 0 means not mentioned. "
            f"If it does there too, give {layout.declaring_real(['0'])}.{as_grade}"
        )
