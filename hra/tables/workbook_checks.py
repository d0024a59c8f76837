"""Refuses workbooks that the reader cannot be trusted with."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import PurePosixPath
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from hra.base.errors import HraError
from hra.base.files import ZIP_ERRORS, InputFile, check_unpacked
from hra.tables.ranges import column_number

MAX_CELLS = 50_000_000
_PIECE, _OVERLAP = 2**22, 2**14
# Only cells with something in them: an empty one that is formatted closes itself.
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?v\b[^<>]*(?:/>|>([^<]*)</(?:\w+:)?v>)\s*)?</"
)

# Whether a cell of that sheet, row and column is read.
IsRead = Callable[[str, int, int], bool]


def check_workbook(file: InputFile) -> None:
    """Refuses one that would not fit in memory, before the reader lays its cells out.

    What is no zip archive, or a broken one, is for the reader to judge.
    """
    try:
        with ZipFile(io.BytesIO(file.content)) as archive:
            check_unpacked(file, archive)
            sheets = (n for n in archive.namelist() if re.fullmatch(r"xl/.*sheet.*\.xml", n, re.I))
            cells = sum(_area(archive, name) for name in sheets)
    except HraError:
        raise
    except ZIP_ERRORS:
        return
    if cells > MAX_CELLS:
        raise HraError(
            f"{file.path.name} spans {cells:,} cells, and the limit is {MAX_CELLS:,}. "
            "Look for a stray entry far below or beside the table."
        )


def _pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """A sheet's XML in parts that overlap, so that each cell is whole in one of them."""
    tail = b""
    with archive.open(name) as stream:
        while piece := stream.read(_PIECE):
            yield tail + piece
            tail = piece[-_OVERLAP:]


def _area(archive: ZipFile, name: str) -> int:
    rows, columns = 0, {b"A"}
    for piece in _pieces(archive, name):
        if cells := _FILLED.findall(piece):
            letters, numbers = zip(*cells, strict=True)
            columns.update(letters)
            rows = max(rows, *map(int, set(numbers)))
    last = max(columns, key=lambda column: (len(column), column))
    return rows * sum(26**place * (letter - 64) for place, letter in enumerate(reversed(last)))


def refuse_uncalculated(
    file: InputFile, sheets: Collection[str], is_read: IsRead | None = None, remedy: str = ""
) -> None:
    """Formulas that a script wrote into an .xlsx or .xlsm file, which has been read already.

    The reader sees only stored results. Such a cell has none, or a 0 that holds its place.
    """
    try:
        with ZipFile(io.BytesIO(file.content)) as archive:
            book = fromstring(archive.read("xl/workbook.xml"))
            links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            parts = {link.get("Id"): link.get("Target", "") for link in links}
            on_load = {settings.get("fullCalcOnLoad") for settings in book.findall("{*}calcPr")}
            awaits = bool(on_load & {"1", "true"})
            uncalculated = {
                name: _uncalculated(
                    archive, parts[link], awaits, is_read and partial(is_read, name)
                )
                for sheet in book.findall("{*}sheets/{*}sheet")
                for key, link in sheet.items()
                if key.endswith("}id") and (name := sheet.get("name", "")) in sheets
            }
    except (KeyError, ParseError, *ZIP_ERRORS):
        return
    for name, attributes in uncalculated.items():
        if attributes is not None:
            cell = re.search(rb'\br="(\w+)"', attributes)
            place = f"sheet {name}, cell {cell[1].decode()}" if cell else f"sheet {name}"
            raise HraError(
                f"{file.path.name}, {place} has a formula that was never calculated. "
                f"Open the workbook in a spreadsheet, recalculate it, and save it.{remedy}"
            )


def _uncalculated(
    archive: ZipFile,
    target: str,
    awaits_calculation: bool,
    is_read: Callable[[int, int], bool] | None,
) -> bytes | None:
    """The attributes of the first such cell."""
    first, has_results = None, not awaits_calculation
    for piece in _pieces(archive, str(PurePosixPath("/xl", target)).lstrip("/")):
        for match in _FORMULA_CELL.finditer(piece) if _HAS_FORMULA.search(piece) else ():
            attributes, result = match.groups()
            cell = re.search(rb'\br="([A-Z]+)(\d+)"', attributes) if is_read else None
            if is_read and cell and not is_read(int(cell[2]), column_number(cell[1].decode())):
                has_results |= result not in (None, b"", b"0")
                continue
            # A formula may give the empty text.
            if not result and b't="str"' not in attributes:
                return attributes
            first = attributes if first is None else first
            has_results |= result != b"0"
    return None if has_results else first
