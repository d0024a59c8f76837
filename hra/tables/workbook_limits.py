"""Refuses a workbook that would not fit in memory, before the reader lays its cells out."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

from hra.base.errors import HraError
from hra.base.files import ZIP_ERRORS, InputFile, check_unpacked

MAX_CELLS = 50_000_000
_PIECE, _OVERLAP = 2**22, 2**14
# Only cells with something in them: an empty one that is formatted closes itself.
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def check_workbook(file: InputFile) -> None:
    """What is no zip archive, or a broken one, is for the reader to judge."""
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


def pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """A sheet's XML in parts that overlap, so that each cell is whole in one of them."""
    tail = b""
    with archive.open(name) as stream:
        while piece := stream.read(_PIECE):
            yield tail + piece
            tail = piece[-_OVERLAP:]


def _area(archive: ZipFile, name: str) -> int:
    rows, columns = 0, {b"A"}
    for piece in pieces(archive, name):
        if cells := _FILLED.findall(piece):
            letters, numbers = zip(*cells, strict=True)
            columns.update(letters)
            rows = max(rows, *map(int, set(numbers)))
    last = max(columns, key=lambda column: (len(column), column))
    return rows * sum(26**place * (letter - 64) for place, letter in enumerate(reversed(last)))
