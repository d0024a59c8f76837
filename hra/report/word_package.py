"""Writes a Word file's archive around a body that comes as text.

python-docx searches the whole body for each paragraph and picture that it adds.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterable
from typing import Any, NamedTuple

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.oxml import parse_xml, serialize_part_xml
from docx.opc.packuri import PackURI

TYPES, _GAP = "[Content_Types].xml", "the-report"


class Image(NamedTuple):
    """The body names it by its `link`. Its size is in pixels."""

    link: str
    width: int
    height: int


class Package:
    """The body comes after what the `file` holds, which may be a template's cover."""

    def __init__(self, file: Any) -> None:
        self._main = file.part.partname
        # Where the body goes. No text of the template's can be mistaken for an element.
        file.add_paragraph()._p.tag = _GAP
        file.save(empty := io.BytesIO())
        with zipfile.ZipFile(empty) as archive:
            self._parts = {name: archive.read(name) for name in archive.namelist()}
        self._types = parse_xml(self._parts.pop(TYPES))  # type: ignore[arg-type]
        links = self._parts.pop(self._main.rels_uri.membername)
        self._links = parse_xml(links)  # type: ignore[arg-type]
        self._taken, self._count = {*file.part.rels, *self._parts}, 0

    def add_image(self, png: bytes) -> Image:
        while True:
            self._count += 1
            link, name = f"figure{self._count}", f"word/media/figure{self._count}.png"
            if self._taken.isdisjoint((link, name)):
                break
        self._parts[name] = png
        self._links.add_rel(
            link, RELATIONSHIP_TYPE.IMAGE, PackURI(f"/{name}").relative_ref(self._main.baseURI)
        )
        self._types.add_override(f"/{name}", CONTENT_TYPE.PNG)
        return Image(link, *struct.unpack(">II", png[16:24]))

    def with_body(self, body: Iterable[str]) -> bytes:
        before, after = re.split(f"<{_GAP}[^>]*/>".encode(), self._parts.pop(self._main.membername))
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(TYPES, serialize_part_xml(self._types))
            archive.writestr(self._main.rels_uri.membername, serialize_part_xml(self._links))
            with archive.open(self._main.membername, "w") as main:
                main.write(before)
                main.writelines(map(str.encode, body))
                main.write(after)
            for name, content in self._parts.items():
                archive.writestr(name, content)
        return stream.getvalue()
