"""Merged cells, which hold for every row and column that they span."""

import io
from collections.abc import Iterator, Sequence
from itertools import product
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from hra.base.errors import HraError
from hra.base.files import ZIP_ERRORS, InputFile

# A row and a column, counted from 0.
Place = tuple[int, int]
Span = tuple[Place, Place]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_down(rows: list[list[str]], spans: Sequence[Span], origin: str) -> dict[Place, Place]:
    """Repeats each merged cell in the rows below it, and returns the first cell for each that is
    covered. A row with nothing of its own only makes the one above it taller, and stays empty."""
    firsts: dict[Place, Place] = {}
    has_content = list(map(any, rows)) if spans else []
    for (top, left), (bottom, right) in spans:
        if top >= len(rows) or left >= len(rows[top]) or not rows[top][left]:
            continue
        lines, columns = range(len(rows))[top : bottom + 1], range(len(rows[top]))[left : right + 1]
        for row, column in product(lines, columns):
            if (row, column) in firsts:
                raise HraError(f"{origin}: merged cells overlap in row {row + 1}. Unmerge them.")
            firsts[row, column] = (top, left)
            if has_content[row] and row > top:
                # A spreadsheet may keep old values hidden under a merged cell.
                rows[row][column] = rows[top][left] if column == left else ""
    return firsts


def ods_spans(file: InputFile) -> dict[str, list[Span]]:
    """By sheet. The library that reads the cells does not give them for this format."""
    try:
        with ZipFile(io.BytesIO(file.content)) as archive:
            content = archive.read("content.xml")
        tables = fromstring(content).iter(f"{_TABLE}table") if b"-spanned" in content else ()
        return {table.get(f"{_TABLE}name", ""): list(_spans_of(table)) for table in tables}
    except (KeyError, ValueError, ParseError, *ZIP_ERRORS) as error:
        raise HraError(
            f"{file.path.name} cannot be read as a workbook ({error}). Save it again."
        ) from None


def _spans_of(table: Element) -> Iterator[Span]:
    def number(element: Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            height, width = number(cell, "rows-spanned"), number(cell, "columns-spanned")
            if height * width > 1:
                yield (top, left), (top + height - 1, left + width - 1)
            left += number(cell, "columns-repeated")
        top += number(row, "rows-repeated")
