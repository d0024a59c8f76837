"""The WordprocessingML that python-docx has no call for. All text passes through `run`."""

import re
from typing import Any
from unicodedata import east_asian_width
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from hra.blocks.document import Table
from hra.blocks.wording import writable

CELL_STYLE = "Table Text"
_W = nsdecls("w")
_BREAKS = {"\n": "<w:br/>", "\t": "<w:tab/>"}
_PADDING, _LONGEST_WORD, _KEPT_TOGETHER = 10, 15, 14


def run(text: str, bold: bool = False, size: float = 0, linked: bool = False) -> str:
    style = "<w:b/>" * bold + '<w:color w:val="1F3A5F"/>' * linked
    style += f'<w:sz w:val="{round(2 * size)}"/>' * bool(size) + '<w:u w:val="single"/>' * linked
    pieces = filter(None, re.split("([\n\t])", writable(text).replace("\r", "")))
    content = (
        _BREAKS.get(each) or f'<w:t xml:space="preserve">{escape(each)}</w:t>' for each in pieces
    )
    return f"<w:r><w:rPr>{style}</w:rPr>{''.join(content)}</w:r>"


def field(code: str, shown: str = "") -> str:
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{k}"/></w:r>' for k in ("begin", "separate", "end")
    )
    instruction = f'<w:r><w:instrText xml:space="preserve"> {code} </w:instrText></w:r>'
    return begin + instruction + separate + run(shown) + end


def link(place: str, xml: str) -> str:
    return f'<w:hyperlink w:anchor="{place}">{xml}</w:hyperlink>'


def bookmark(number: int, place: str, xml: str) -> str:
    return (
        f'<w:bookmarkStart w:id="{number}" w:name="{place}"/>{xml}<w:bookmarkEnd w:id="{number}"/>'
    )


def append(paragraph: Any, xml: str) -> None:
    paragraph._p.extend(parse_xml(f"<w:p {_W}>{xml}</w:p>"))


def shading(colour: str) -> Any:
    return parse_xml(f'<w:shd {_W} w:val="clear" w:color="auto" w:fill="{colour}"/>')


def update_fields_on_opening(settings: Any) -> None:
    """Only a word processor knows the contents' page numbers."""
    settings.find(qn("w:compat")).addprevious(parse_xml(f'<w:updateFields {_W} w:val="true"/>'))


def _ems(text: str) -> float:
    """About its width, with room for a wider font than the one asked for."""
    return sum(
        1
        if east_asian_width(c) in "WF" or c in "mwMW%@"
        else 0.36
        if c in " .,:;-()ijltfr"
        else 0.72
        if c.isupper()
        else 0.62
        for c in text
    )


def _widths(block: Table, size: float, room: float) -> list[float]:
    """In points. Every column has room for its longest word, and prose shares what is left."""
    columns = list(zip(block.header, *block.rows, strict=True))

    def longest(pattern: str, most: float) -> list[float]:
        widths = (
            max(
                _ems(part) * (1.12 if y == 0 else 1)
                for y, cell in enumerate(own)
                for part in re.split(pattern, cell)
            )
            for own in columns
        )
        return [_PADDING + size * min(each, most) for each in widths]

    least, wanted = longest("[ \n]", _LONGEST_WORD), longest("\n", 45)
    if sum(least) >= room:
        return [each * room / sum(least) for each in least]
    share = min(1, (room - sum(least)) / (sum(wanted) - sum(least) or 1))
    return [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]


def table(block: Table, room: float, style: str) -> Any:
    size = 7.5 if len(block.header) > 9 else 9
    widths = [round(20 * each) for each in _widths(block, size, room)]
    shades, rows = [[0.0] * len(widths), *block.shades()], []
    for y, cells in enumerate((block.header, *block.rows)):
        stays = y < (len(block.rows) if len(block.rows) <= _KEPT_TOGETHER else 2)
        row = ""
        for x, (cell, width, shade) in enumerate(zip(cells, widths, shades[y], strict=True)):
            fill = "".join(f"{round(255 - 0.75 * shade * (255 - c)):02X}" for c in (232, 150, 60))
            fill = "F4F4F4" if y and y % 2 == 0 and not shade else fill
            rule = '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders>' * (y == 0)
            row += (
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}'
                f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/></w:tcPr><w:p><w:pPr>'
                f'<w:pStyle w:val="{style}"/>{"<w:keepNext/>" * stays}'
                f'<w:jc w:val="{"left" if x < block.labels else "right"}"/></w:pPr>'
                f"{run(cell, y == 0, size)}</w:p></w:tc>"
            )
        whole = "<w:cantSplit/>" * (sum(map(len, cells)) < 600)
        rows.append(f"<w:tr><w:trPr>{whole}{'<w:tblHeader/>' * (y == 0)}</w:trPr>{row}</w:tr>")
    grid = "".join(f'<w:gridCol w:w="{each}"/>' for each in widths)
    return parse_xml(
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:jc w:val="center"/>'
        '<w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/>'
        '</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="80" w:type="dxa"/>'
        '<w:right w:w="80" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
