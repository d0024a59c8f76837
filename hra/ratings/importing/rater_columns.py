"""A table with a column for each rater, as one with a row for each report and rater."""

import re
from collections.abc import Sequence
from pathlib import Path

from event_reports.records import ADVERSE
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, to_number
from hra.ratings.importing.rating_table import RATER, filled_rows
from hra.ratings.sources.plain import ID_HEADINGS
from hra.tables.grid import Grid, HeadedGrid, Row, columns_named
from hra.tables.layout import TableLayout, phrases_option
from hra.tables.totals import refuse_totals
from hra.tables.worded_columns import scale_options, words_in

_MOST_GRADES = 7
_SUMMARIES = re.compile(r"mean|average|median|total|sum$|diff|agree|consensus|majority|final|gold")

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
    if len(raters) < 2:
        return ""
    named = phrases_option("--raters", [header[column] for column in raters])
    offer = f" If each column is one rater's, give {named} --factor FACTOR"
    if raters is not worded:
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
    return {column: (header[column] or f"column {column + 1}", factor) for column in columns}
