"""Finds formulas that no spreadsheet has calculated, as in a workbook that a script wrote.

The reader sees only stored results. Such a cell has none, or a 0 that holds its place.
"""

import io
import re
from collections.abc import Collection
from pathlib import PurePosixPath
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from hra.base.errors import HraError
from hra.base.files import ZIP_ERRORS, InputFile
from hra.tables.workbook_limits import pieces

_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?v\b[^<>]*(?:/>|>([^<]*)</(?:\w+:)?v>)\s*)?</"
)


def refuse_uncalculated(file: InputFile, sheets: Collection[str]) -> None:
    """For a workbook that has been read. Only .xlsx and .xlsm can hold such formulas."""
    try:
        with ZipFile(io.BytesIO(file.content)) as archive:
            book = fromstring(archive.read("xl/workbook.xml"))
            links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            parts = {link.get("Id"): link.get("Target", "") for link in links}
            on_load = {settings.get("fullCalcOnLoad") for settings in book.findall("{*}calcPr")}
            awaits = bool(on_load & {"1", "true"})
            uncalculated = {
                name: _uncalculated(archive, parts[link], awaits)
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
                "Open the workbook in a spreadsheet, recalculate it, and save it."
            )


def _uncalculated(archive: ZipFile, target: str, awaits_calculation: bool) -> bytes | None:
    """The attributes of the first such cell."""
    first, has_results = None, not awaits_calculation
    for piece in pieces(archive, str(PurePosixPath("/xl", target)).lstrip("/")):
        for match in _FORMULA_CELL.finditer(piece) if _HAS_FORMULA.search(piece) else ():
            attributes, result = match.groups()
            # A formula may give the empty text.
            if not result and b't="str"' not in attributes:
                return attributes
            first = attributes if first is None else first
            has_results |= result != b"0"
    return None if has_results else first
