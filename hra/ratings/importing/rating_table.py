"""Tables of ratings: an id column, then a column for each factor."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from event_reports.consensus import FAILURE
from event_reports.records import ADVERSE, FAILURES, LEVELS, Failure, Grade, tidy_name
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, to_number
from hra.ratings.sources.plain import ID_HEADINGS
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, HeadedGrid, Row
from hra.tables.totals import refuse_totals
from hra.tables.worded_columns import scale_remedy, words_in

SCALE = "Ratings run from 1 (very poor) to 5; 0 is not mentioned, and blank not yet rated."
_MOST_WORDS = 12
_ROW_NUMBERS = ("", "#", "no", "row", "index")

QUOTATION, RATER, OUT_OF_SCOPE = "quotation", "rater", "out of scope"
AS_SENT = "as sent"
# The report's own words, which a sheet shows to its rater.
_SHOWN = ("title", "date", "text")
_NO = MISSING | {"no", "n", "false", "0", "none", "-", "–", "in", "in scope", "include", "included"}
_NO |= {"nein", "non", "nee", "nej", "nei", "não", "falsch", "faux", "falso", "否"}


class RatedRow(NamedTuple):
    """`place` is for messages. `excluded` is the reason, if the report is out of scope.

    `text` is the report as the sheet showed it, and `sent` the values that it went out with.
    `erased` are those of them whose cells have come back empty.
    """

    place: str
    grades: dict[str, Grade]
    quotes: dict[str, str]
    failure: Failure | None
    excluded: str
    text: str
    sent: dict[str, str]
    erased: tuple[str, ...] = ()

    @property
    def values(self) -> dict[str, str]:
        grades = {factor: str(grade) for factor, grade in self.grades.items()}
        return grades | {FAILURE: self.failure} if self.failure else grades

    def without(self, items: Collection[str]) -> "RatedRow":
        return self._replace(
            grades={factor: grade for factor, grade in self.grades.items() if factor not in items},
            failure=None if FAILURE in items else self.failure,
            erased=tuple(item for item in self.erased if item not in items),
        )


@dataclass(frozen=True)
class RatingTable:
    """`rows` are by rater and report. The rater is empty unless the table has a column for it."""

    factors: tuple[str, ...]
    ignored: tuple[str, ...]
    rows: dict[tuple[str, str], RatedRow]
    notes: tuple[str, ...] = ()
    # What each heading was taken for.
    roles: dict[str, str] = field(default_factory=dict)


def to_failure(text: str) -> Failure:
    """By its name, or by Endsley's number for the level."""
    wanted = fold(text).removeprefix("level")
    known = dict(zip("123", LEVELS, strict=True)) | {tag: tag for tag in FAILURES}
    if wanted not in known:
        raise HraError(f"{text} is no failure of awareness. Choose from: {listing(FAILURES)}.")
    return known[wanted]


def to_grade(value: object) -> Grade:
    text = str(value).strip()
    if text.casefold() == ADVERSE:
        return ADVERSE
    number = to_number(text)
    if number is None or number not in range(6):
        raise HraError(f"{text} is not a rating. {SCALE}")
    return cast(Grade, int(number))


def grade_at(grid: Grid, row: Row, column: int, heading: str) -> Grade:
    try:
        return to_grade(row.cells[column])
    except HraError as error:
        below = [other for other in grid.rows if other.line >= row.line and other.cells[column:]]
        words = words_in(below, [column])
        worded = [other for other in below if other.cells[column] in words]
        if len(words) <= _MOST_WORDS and len(worded) > max(2, len(below) / 2):
            remedy = scale_remedy(words, grid.layout)
            raise HraError(f"{grid.place(row, heading)}: it is rated in words. {remedy}") from None
        cell = " ".join(row.cells[column].split())
        missing = "--missing" if "," in cell else grid.layout.declaring_missing([cell[:100]])
        raise HraError(
            f"{grid.place(row, heading)}: {error} Name a code for a missing value with {missing}, "
            f"or leave out a row that is no rating with {grid.layout.skipping([row.line])}."
        ) from None


def find_header(grid: Grid, taxonomy: Taxonomy) -> int | None:
    """The row that names the most factors."""
    top = grid.rows[:HEADER_SEARCH_ROWS]
    counts = [sum(taxonomy.find(c) is not None for c in row.cells) for row in top]
    return counts.index(max(counts)) if any(counts) else None


def factor_columns(table: HeadedGrid, taxonomy: Taxonomy) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(table.header):
        if factor := taxonomy.find(heading):
            if factor.id in columns:
                raise HraError(
                    f"{table.grid.place(table.header_row)}: two columns rate {factor.id} "
                    f"({table.header[columns[factor.id]]} and {heading}). Keep one."
                )
            columns[factor.id] = index
    return columns


def filled_rows(table: HeadedGrid) -> list[Row]:
    """Without the rows of dots that stand for omitted ones."""
    return [row for row in table.rows() if not set("".join(row.cells)) <= set(".…")]


def read_ratings(
    grid: Grid,
    taxonomy: Taxonomy,
    reverse: Collection[str] = (),
    id_heading: str | None = None,
    known_ids: Collection[str] = (),
) -> RatingTable:
    """`reverse` names the factors whose column has 5 for the worst."""
    index = find_header(grid, taxonomy)
    if index is None:
        raise HraError(
            f"{grid.origin} has no column for any factor. "
            f"After an id column, head the columns with these: {listing(taxonomy.ids)}."
        )
    table = HeadedGrid(grid, index)
    columns = factor_columns(table, taxonomy)
    rows = filled_rows(table)
    extras = {name: table.column(name) for name in (RATER, FAILURE, OUT_OF_SCOPE, "text", AS_SENT)}
    quoted = _quotation_columns(table, taxonomy)
    known = {*columns.values(), *extras.values(), *quoted.values()}
    others = [
        i
        for i, heading in enumerate(table.header)
        if i not in known and (heading or any(row.cells[i] for row in rows))
    ]
    if id_heading:
        id_column = table.require(id_heading, "Correct --id.")
    else:
        id_column = _id_column(table, rows, others, min(columns.values()), known_ids)
    others = [i for i in others if i != id_column and fold(table.header[i]) not in _SHOWN]
    _refuse_misspelt(table, rows, others, [f for f in taxonomy.ids if f not in columns])
    backwards = {taxonomy.require(name).id for name in reverse}
    if absent := backwards - columns.keys():
        raise HraError(f"{grid.origin} has no column {listing(sorted(absent))} to reverse.")
    read: dict[tuple[str, str], RatedRow] = {}
    raters: dict[str, str] = {}
    table.take_literally(id_column)
    rows = filled_rows(table)
    spellings = {}
    if any(row.cells[id_column] not in known_ids for row in rows):
        spellings = {_id_key(id_): id_ for id_ in known_ids}
        # Where several rows come from one line, its totals have been looked for.
        if len({row.line for row in rows}) == len(rows):
            refuse_totals(table, [row.line for row in rows if row.cells[id_column] in known_ids])
    for row in rows:
        report = row.cells[id_column]
        if not report:
            raise HraError(
                f"{grid.place(row)} has no id. Add it, or give {grid.layout.skipping([row.line])}."
            )
        if report not in known_ids and row.line not in grid.layout.kept:
            _refuse_slip(grid, row, report, spellings)
        marks: dict[str, Grade] = {}
        for factor, column in columns.items():
            if row.cells[column]:
                grade = grade_at(grid, row, column, table.header[column])
                flip = factor in backwards and grade != ADVERSE and grade > 0
                marks[factor] = to_grade(6 - int(grade)) if flip else grade
        rater, failure, excluded, text, sent = map(row.cell, extras.values())
        rater = raters.setdefault(tidy_name(rater).casefold(), rater)
        excluded = "" if excluded.casefold() in _NO else excluded
        tag = None
        if failure:
            with naming(grid.place(row, FAILURE)):
                tag = to_failure(failure)
        quotes = {factor: row.cells[i] for factor, i in quoted.items() if row.cells[i]}
        went_out = dict(re.findall(r"([^\s=]+)=(\S+)", sent))
        cells = {**columns, FAILURE: extras[FAILURE]}
        blank = (item for item, i in cells.items() if i is not None and not row.cells[i])
        erased = tuple(item for item in blank if item in went_out)
        rated = RatedRow(grid.place(row), marks, quotes, tag, excluded, text, went_out, erased)
        if read.setdefault((rater, report), rated)[1:] != rated[1:]:
            raise HraError(
                f"{grid.place(row)} rates {report} again, differently. "
                "Keep one row for a report and a rater."
            )
    if not read:
        raise HraError(f"{grid.origin} has headings but no rows. Add a row for each report.")
    ignored = tuple(table.header[i] for i in others if table.header[i])
    named = {**extras, **columns, "id": id_column}
    roles = {table.header[i]: role for role, i in named.items() if i is not None}
    roles |= {table.header[i]: QUOTATION for i in quoted.values()}
    return RatingTable(tuple(columns), ignored, read, table.notes, roles)


def _id_key(id_: str) -> str:
    """Without case, punctuation, or the leading zeros that a spreadsheet drops."""
    return re.sub(r"(?<!\d)0+(?=\d)|\W", "", re.sub(r"(?<=\d)\W+(?=\d)", "_", id_.casefold()))


def _refuse_slip(grid: Grid, row: Row, report: str, spellings: dict[str, str]) -> None:
    """Its grades would go to a new report without text, and not to the one that was rated."""
    if known := spellings.get(_id_key(report)):
        raise HraError(
            f"{grid.place(row)}: the study has no report {report}, but it has {known}. "
            f"Correct the id, or give {grid.layout.keeping([row.line])} if it is another report."
        )


def _quotation_columns(table: HeadedGrid, taxonomy: Taxonomy) -> dict[str, int]:
    named = (re.fullmatch(r"(?is)(.+?)[\W_]*(quote|quotation)s?\W*", name) for name in table.header)
    return {f.id: i for i, match in enumerate(named) if match and (f := taxonomy.find(match[1]))}


def _is_labelled(table: HeadedGrid, column: int) -> bool:
    return fold(table.header[column]) not in _ROW_NUMBERS


def _id_column(
    table: HeadedGrid, rows: list[Row], others: list[int], first_factor: int, known: Collection[str]
) -> int:
    named = table.column(*ID_HEADINGS, "ACN", "LER Number")
    if named is not None:
        return named
    leading = [i for i in others if i < first_factor]
    if not leading:
        raise HraError(
            f"{table.grid.origin} has no id column: it starts with {table.header[first_factor]}. "
            "Put the reports' ids first, headed id."
        )
    # A leading column of row numbers, as pandas and R write, is an id only if nothing else is.
    labelled = [i for i in leading if _is_labelled(table, i)] or leading[:1]
    fitting = [i for i in labelled if any(row.cells[i] in known for row in rows)] or labelled
    if len(fitting) > 1:
        raise HraError(
            f"{table.grid.origin}: the ids may be in {listing(table.header[i] for i in fitting)}. "
            "Head that column id, or name it with --id."
        )
    return fitting[0]


def _refuse_misspelt(
    table: HeadedGrid, rows: list[Row], others: list[int], absent: list[str]
) -> None:
    for column in others:
        values = {to_number(row.cells[column]) for row in rows if row.cells[column]}
        if absent and values and values <= set(range(6)) and _is_labelled(table, column):
            raise HraError(
                f"{table.grid.place(table.header_row)}: "
                f"the column {table.header[column]} holds ratings but names no factor. "
                f"Delete it, or head it with one of: {listing(absent)}."
            )
