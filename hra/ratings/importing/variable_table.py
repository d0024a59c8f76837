"""A table as the numbers that a factor analysis reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from event_reports.correlation import Array
from event_reports.records import ADVERSE
from event_reports.taxonomy import Taxonomy
from event_reports.variables import Coding, Variables, code_ratings
from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, doubtful_numbers, to_number
from hra.ratings.importing.correlation_table import find_correlations
from hra.ratings.importing.item_offers import block_offers, offer_for_texts, only_columns
from hra.ratings.importing.rating_table import factor_columns, filled_rows, grade_at
from hra.ratings.sources.plain import ID_HEADINGS
from hra.tables.grid import Grid, HeadedGrid, Row, columns_named
from hra.tables.id_columns import like_ids, numbers_the_rows
from hra.tables.layout import in_column, refuse_merged_numbers
from hra.tables.missing_codes import refuse_codes
from hra.tables.surveys import bookkeeping_in
from hra.tables.totals import refuse_totals
from hra.tables.worded_columns import asking_for_scale, worded_groups, words_in

# The id of the factor that a column rates.
Factors = dict[int, str]

_STRAY_SHARE, _MOST_WORDS = 0.01, 20
_ID_NAMES = frozenset(map(fold, (*ID_HEADINGS, "", "ACN", "LER Number", "Unnamed: 0")))
_FIGURES = re.compile(r"[\W_]*\d[\W\d_]*")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\d{4}-\d\d$")


def read_variables(
    grid: Grid, taxonomy: Taxonomy, columns: Sequence[str] | None, coding: Coding | None
) -> Variables:
    """The named columns; else the factors' columns of a ratings table; else all numeric ones."""
    if matrix := find_correlations(grid):
        raise HraError(
            f"{grid.origin} is a correlation matrix, and holds no cases. "
            f"To analyse it, give --matrix --cases {matrix.cases or 'NUMBER'}."
        )
    table = HeadedGrid(grid, grid.find_widest() or 0)
    if all(to_number(cell) is not None for cell in table.header if cell):
        raise HraError(
            f"{grid.place(table.header_row)} holds numbers where the headings should be. "
            "Give every column a name, in the first row."
        )
    for name in grid.layout.columns:
        table.require(name, "Correct --missing or --keep-values.")
    headed = [i for i, name in enumerate(table.header) if _is_headed_as_id(name)]
    table.take_literally(*headed)
    rows = filled_rows(table)
    refuse_totals(table)
    factors = {column: factor for factor, column in factor_columns(table, taxonomy).items()}
    notes, ids = table.notes, [i for i in headed if fold(table.header[i]) in _ID_NAMES]
    offers = ""
    if columns:
        chosen = _named(table, rows, taxonomy, factors, columns)
    else:
        bookkeeping = bookkeeping_in(grid, table.header)
        answers = [i for i in range(len(table.header)) if i not in bookkeeping]
        chosen = _measures(table, rows, factors, answers)
        if bookkeeping:
            own = listing(table.header[i] for i in bookkeeping)
            notes += (f"Left out as the survey's own records: {own}.",)
            offers = block_offers(table, rows, chosen)
        if left := [table.header[i] for i in answers if table.header[i] and i not in chosen]:
            notes += (f"Left out as ids or text: {listing(left)}.",)
    for column in chosen:
        lines = table.merged_lines(column)
        refuse_merged_numbers(grid.origin, table.header[column], lines, grid.layout)
    case_ids = tuple(row.cells[ids[0]] if ids else f"row {row.line}" for row in rows)
    try:
        variables = _variables(table, rows, factors, chosen, coding)
    except HraError as error:
        raise HraError(f"{error}{offers}") from None
    if offers:
        notes += (f"Every column of numbers is analysed.{' '.join(offers.splitlines())}",)
    return replace(variables, case_ids=case_ids, notes=notes)


def _named(
    table: HeadedGrid, rows: list[Row], taxonomy: Taxonomy, factors: Factors, names: Sequence[str]
) -> list[int]:
    chosen = [c for name in names for c in _named_columns(table, taxonomy, factors, name)]
    # A stretch of letters may take in columns that are empty, or dropped.
    chosen = [
        i
        for i in chosen
        if i < len(table.header) and (table.header[i] or any(r.cells[i] for r in rows))
    ]
    worded = [i for i in chosen if not (i in factors or _is_numeric(rows, i))]
    if 0 < len(words_in(rows, worded)) <= _MOST_WORDS:
        raise asking_for_scale(table, rows, worded)
    if len(set(chosen)) < len(chosen):
        raise HraError("--columns names a column twice. Name each once.")
    return chosen


def _measures(
    table: HeadedGrid, rows: list[Row], factors: Factors, answers: list[int]
) -> list[int]:
    measured = {*factors, *table.on_the_scale}
    chosen = [i for i in answers if i in measured or _is_numeric(rows, i)]
    groups = worded_groups(rows, [i for i in answers if i not in chosen])
    # Where a scale is given, the analyst has said which words are answers.
    if groups and not table.grid.layout.words and len(groups[0]) >= len(chosen) / 4:
        asking = str(asking_for_scale(table, rows, groups[0]))
        numeric = [i for i in chosen if any(to_number(row.cells[i]) is not None for row in rows)]
        if len(numeric) > 1:
            asking += f" To analyse the numbers alone, give {only_columns(table, numeric)}."
        raise HraError(asking + block_offers(table, rows, numeric, groups))
    return _without_ids(table, rows, chosen, factors)


def without_texts(grid: Grid, taxonomy: Taxonomy) -> Grid:
    """Without the cells of its columns of text, which are not read and may name people."""
    table = HeadedGrid(grid, grid.find_widest() or 0)
    rows, factors = filled_rows(table), factor_columns(table, taxonomy).values()
    texts = {
        i
        for i, name in enumerate(table.header)
        if not (
            i in (*factors, *table.on_the_scale) or fold(name) in _ID_NAMES or _is_numeric(rows, i)
        )
    }

    def emptied(row: Row) -> Row:
        is_case = row.line > table.header_row.line
        return Row(row.line, ["" if is_case and i in texts else c for i, c in enumerate(row.cells)])

    return replace(grid, rows=[*map(emptied, grid.rows)], skipped=[*map(emptied, grid.skipped)])


def _is_headed_as_id(heading: str) -> bool:
    words = re.findall(r"[^\W_]+", heading.casefold())
    return fold(heading) in _ID_NAMES or words[-1] in ("id", "date")


def _without_ids(
    table: HeadedGrid, rows: list[Row], numeric: list[int], factors: Factors
) -> list[int]:
    """A column is left out if it only numbers the rows, or if both its heading and its values say
    that it holds ids. Where just one of them does, the user is asked."""
    layout, header = table.grid.layout, table.header
    values = {i: np.array([to_number(row.cells[i]) for row in rows], dtype=float) for i in numeric}
    alike = set(like_ids({str(i): column for i, column in values.items()}))
    measures, doubtful = list[int](), list[int]()
    for i in numeric:
        # A table of ratings begins with its ids, under any heading.
        leads_ratings = i == 0 and len(factors) > 1 and numeric[1:] == list(factors)
        is_headed = _is_headed_as_id(header[i]) or leads_ratings
        is_unique = len({row.cells[i] for row in rows}) == len(rows)
        if i in factors or layout.is_measure(header[i]):
            measures.append(i)
        elif numbers_the_rows(values[i]) or (is_headed and (is_unique or str(i) in alike)):
            continue
        else:
            (doubtful if is_headed or str(i) in alike else measures).append(i)
    if doubtful:
        names = listing(header[i] or f"column {i + 1}" for i in doubtful)
        without = only_columns(table, measures)
        keeping = layout.declaring_real(in_column(header[i], "all") for i in doubtful)
        raise HraError(
            f"{table.grid.origin}: {names} may hold ids, and not measures. "
            f"To leave out ids, give {without}. To analyse them, give {keeping}."
            + (block_offers(table, rows, measures) if bookkeeping_in(table.grid, header) else "")
        )
    return measures


def _variables(
    table: HeadedGrid, rows: list[Row], factors: Factors, chosen: list[int], coding: Coding | None
) -> Variables:
    grid = table.grid
    if coding is None and not (chosen and set(chosen) <= factors.keys()):
        _refuse_zeros(grid, rows, [i for i in chosen if i in factors])
        names = tuple(table.header[i] for i in chosen)
        for name in names:
            table.column(name)  # It refuses a heading that two columns share.
        return Variables(names, _numbers(table, rows, chosen))
    names = tuple(factors.get(i, table.header[i]) for i in chosen)
    is_ungraded = any(row.cells[i].casefold() == ADVERSE for row in rows for i in chosen)
    if coding is None and not is_ungraded:
        _refuse_zeros(grid, rows, chosen)
        values = _numbers(table, rows, chosen)
        _refuse_slips(table, rows, chosen)
        return Variables(names, values)
    ratings = [
        {
            name: grade_at(grid, row, i, table.header[i])
            for name, i in zip(names, chosen, strict=True)
            if row.cells[i].casefold() not in MISSING
        }
        for row in rows
    ]
    return code_ratings(ratings, names, coding)


def _named_columns(table: HeadedGrid, taxonomy: Taxonomy, factors: Factors, name: str) -> list[int]:
    factor = taxonomy.find(name)
    rating = [column for column, id_ in factors.items() if factor and factor.id == id_]
    return rating or columns_named(table.grid, table.header, name, "columns")


def _is_numeric(rows: list[Row], column: int) -> bool:
    """A column of mostly numbers is kept, so that a slip in it is reported and not skipped."""
    cells = Counter(row.cells[column] for row in rows)
    filled = {cell: count for cell, count in cells.items() if cell.casefold() not in MISSING}
    numeric = sum(
        count
        for cell, count in filled.items()
        if to_number(cell) is not None or (_FIGURES.fullmatch(cell) and not _DATE.match(cell))
    )
    return 2 * numeric > sum(filled.values())


def _refuse_zeros(grid: Grid, rows: list[Row], factor_indices: list[int]) -> None:
    zeros = (to_number(row.cells[i]) == 0 for row in rows for i in factor_indices)
    if len(factor_indices) > 1 and any(zeros):
        raise HraError(
            f"{grid.origin} rates the factors and holds zeros, which can mean not mentioned. "
            "Choose --coding adverse (1 or 2 against the rest), "
            "grades (0 is missing) or zero (0 is a value)."
        )


def _refuse_slips(table: HeadedGrid, rows: list[Row], factor_indices: list[int]) -> None:
    """Factors may be measured on any scale, but a stray 7 among grades is a slip."""
    numbers = [(row, i, to_number(row.cells[i])) for row in rows for i in factor_indices]
    strays = [(row, i) for row, i, value in numbers if value is not None and value not in range(6)]
    real = {i: table.grid.layout.real_in(table.header[i]) for i in factor_indices}
    strays = [(row, i) for row, i in strays if to_number(row.cells[i]) not in real[i]]
    if strays and len(strays) <= max(1, _STRAY_SHARE * len(numbers)):
        row, column = strays[0]
        grade_at(table.grid, row, column, table.header[column])


def _numbers(table: HeadedGrid, rows: list[Row], chosen: list[int]) -> Array:
    cells = (row.cells[i] for row in rows for i in chosen)
    doubtful = doubtful_numbers(table.grid.delimiter, cells)

    def number(row: Row, column: int) -> float:
        cell = row.cells[column]
        value = np.nan if cell.casefold() in MISSING else to_number(cell)
        if value is None or cell in doubtful:
            problem = "is not a number" if value is None else "may hold a thousands separator"
            raise HraError(
                f"{table.grid.place(row, table.header[column])}: {' '.join(cell.split())} {problem}"
                ". Write plain numbers with one decimal mark, leave the column out with --columns, "
                "or name a code for a missing value with --missing."
                + (offer_for_texts(table, rows, chosen, column) if value is None else "")
            )
        return value

    values = np.array([[number(row, i) for i in chosen] for row in rows])
    values = values.reshape(len(rows), len(chosen))
    columns = {table.header[i]: column for i, column in zip(chosen, values.T, strict=True)}
    refuse_codes(columns, lambda row: table.grid.place(rows[row]), table.grid.layout)
    return values
