"""The words of a PDF, with their places."""

from collections.abc import Iterator
from typing import Any

from event_reports.sources.pages import Line, Page, Word
from hra.base.errors import HraError
from hra.base.files import InputFile

MAX_PAGES = 2000
# PDFium writes these for a hyphen at the end of a line.
_HYPHENS = {"\x02": "-", "\ufffe": "-"}


def read_pages(file: InputFile) -> list[Page]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(file.content) as pdf:
            if len(pdf) > MAX_PAGES:
                raise HraError(f"{file.path.name} has over {MAX_PAGES:,} pages. Split it.")
            return [Page(page.get_height(), list(_lines(page))) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise HraError(
            f"{file.path.name} cannot be read as a PDF ({error}). "
            "Save it again, without a password."
        ) from None


def _characters(page: Any) -> Iterator[Word]:
    """As the page is shown, which may be turned."""
    from pypdfium2.raw import FPDFText_GetUnicode

    text, turn = page.get_textpage(), page.get_rotation()
    x0, y0, x1, y1 = page.get_bbox()
    for index in range(text.count_chars()):
        left, bottom, right, top = text.get_charbox(index, loose=True)
        across, down = {
            0: ((left - x0, right - x0), (y1 - top, y1 - bottom)),
            90: ((bottom - y0, top - y0), (left - x0, right - x0)),
            180: ((x1 - right, x1 - left), (bottom - y0, top - y0)),
            270: ((y1 - top, y1 - bottom), (x1 - right, x1 - left)),
        }[turn]
        character = chr(min(FPDFText_GetUnicode(text, index), 0x10FFFF) or 0xFFFD)
        yield Word(_HYPHENS.get(character, character), *across, sum(down) / 2, down[1] - down[0])


def _lines(page: Any) -> Iterator[Line]:
    lines: list[list[list[Word]]] = []
    last, spaced = None, False
    for character in _characters(page):
        if character.text.isspace():
            spaced = True
            continue
        if last is None or abs(character.y - last.y) > 0.5 * max(character.height, last.height):
            lines.append([[]])
        elif spaced:
            lines[-1].append([])
        lines[-1][-1].append(character)
        last, spaced = character, False
    for line in lines:
        yield Line(tuple(map(_word, line)))


def _word(characters: list[Word]) -> Word:
    # A character outside the basic plane comes as two halves.
    halves = "".join(half.text for half in characters).encode("utf-16-le", "surrogatepass")
    text, middle = halves.decode("utf-16-le", "replace"), characters[len(characters) // 2]
    return Word(text, characters[0].left, characters[-1].right, middle.y, middle.height)
