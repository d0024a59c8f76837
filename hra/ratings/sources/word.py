"""The text of a Word file, as it reads with its tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from hra.base.errors import HraError
from hra.base.files import ZIP_ERRORS, InputFile

MAX_UNPACKED_BYTES = 100 * 2**20
_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, withdrawn text, and the second copy of a text box.
_UNREAD = ("pPr", "del", "moveFrom", "Fallback")


def read_text(file: InputFile) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            names = [_PARTS[0], *(name for name in _PARTS[1:] if name in archive.namelist())]
            if sum(archive.getinfo(name).file_size for name in names) > MAX_UNPACKED_BYTES:
                raise HraError(
                    f"{file.path.name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Split it."
                )
            return "".join(p for name in names for p in _pieces(fromstring(archive.read(name))))
    except HraError:
        raise
    except (*ZIP_ERRORS, LookupError, ParseError, DefusedXmlException):
        raise HraError(
            f"{file.path.name} cannot be read as a Word file. "
            "Open it in Word and save it again as .docx, without a password."
        ) from None


def _pieces(element: Element) -> Iterator[str]:
    name = element.tag.rpartition("}")[2]
    if name == "tr":
        cells = (" ".join("".join(_pieces(cell)).split()) for cell in element)
        yield "\t".join(filter(None, cells)) + "\n"
    elif name not in _UNREAD:
        yield (element.text or "") if name == "t" else _SIGNS.get(name, "")
        for child in element:
            yield from _pieces(child)
        if name == "p":
            yield "\n"
