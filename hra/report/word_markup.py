"""WordprocessingML, as text. All text passes through `run`."""

import re
from functools import cache, lru_cache
from typing import Any
from unicodedata import east_asian_width
from xml.sax.saxutils import escape, quoteattr

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, nsmap, qn
from docx.shared import Length

from hra.blocks.document import Table
from hra.blocks.wording import writable

CELL_STYLE = "Table Text"
CENTRED = '<w:jc w:val="center"/>'
# A company's style may number its headings, and ours have their numbers in their text.
WITHOUT_NUMBER = '<w:numPr><w:numId w:val="0"/></w:numPr>'
_W = nsdecls("w")
_BREAKS = {"\n": "<w:br/>", "\t": "<w:tab/>"}
_RULE = '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders>'
# Word's schema fixes the order of its settings.
_AFTER_UPDATE_FIELDS = (
    "w:hdrShapeDefaults", "w:footnotePr", "w:endnotePr", "w:compat", "w:docVars", "w:rsids",
    "m:mathPr", "w:themeFontLang", "w:clrSchemeMapping", "w:shapeDefaults", "w:decimalSymbol",
)  # fmt: skip
_PADDING, _LONGEST_WORD, _KEPT_TOGETHER = 10, 15, 14
# The sheets of a register repeat most of their cells.
_TEXTS_KEPT = 10_000


@lru_cache(maxsize=_TEXTS_KEPT)
def run(text: str, bold: bool = False, size: float = 0, linked: bool = False) -> str:
    # Word's schema fixes the order of these.
    style = "<w:b/>" if bold else ""
    style += '<w:color w:val="1F3A5F"/>' if linked else ""
    style += f'<w:sz w:val="{round(2 * size)}"/>' if size else ""
    style += '<w:u w:val="single"/>' if linked else ""
    pieces = filter(None, re.split("([\n\t])", writable(text).replace("\r", "")))
    content = (
        _BREAKS.get(piece) or f'<w:t xml:space="preserve">{escape(piece)}</w:t>' for piece in pieces
    )
    return f"<w:r><w:rPr>{style}</w:rPr>{''.join(content)}</w:r>"


def paragraph(
    xml: str, style: str = "", layout: str = "", is_lead: bool = False, starts_page: bool = False
) -> str:
    """A lead stays on the page of what follows it."""
    properties = f"<w:pStyle w:val={quoteattr(style)}/>" if style else ""
    properties += "<w:keepNext/>" if is_lead else ""
    properties += "<w:pageBreakBefore/>" if starts_page else ""
    return f"<w:p {_W}><w:pPr>{properties}{layout}</w:pPr>{xml}</w:p>"


def spacing(**sides: Length) -> str:
    lengths = " ".join(f'w:{side}="{length.twips}"' for side, length in sides.items())
    return f"<w:spacing {lengths}/>"


def hanging(left: Length, by: Length) -> str:
    return f'<w:ind w:left="{left.twips}" w:hanging="{by.twips}"/>'


def picture(number: int, link: str, size: tuple[int, int], description: str) -> str:
    extent, said = f'cx="{size[0]}" cy="{size[1]}"', quoteattr(writable(description))
    return (
        f"<w:r><w:drawing><wp:inline {nsdecls('wp', 'a', 'pic', 'r')}><wp:extent {extent}/>"
        f'<wp:docPr id="{number}" name="Picture {number}" descr={said}/>'
        '<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
        f'<a:graphic><a:graphicData uri="{nsmap["pic"]}"><pic:pic><pic:nvPicPr>'
        '<pic:cNvPr id="0" name="image.png"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>'
        f'<a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr>'
        f'<a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm><a:prstGeom prst="rect"/>'
        "</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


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
    if settings.find(qn("w:updateFields")) is None:
        update = parse_xml(f'<w:updateFields {_W} w:val="true"/>')
        settings.insert_element_before(update, *_AFTER_UPDATE_FIELDS)


def set_outline_level(style: Any, level: int) -> None:
    properties = style.element.get_or_add_pPr()
    if properties.find(qn("w:outlineLvl")) is None:
        properties.append(parse_xml(f'<w:outlineLvl {_W} w:val="{level}"/>'))


@cache
def _ems(letter: str) -> float:
    """About its width, with room for a wider font than the one asked for."""
    if east_asian_width(letter) in "WF" or letter in "mwMW%@+<>=×±−":
        return 1
    if letter in " .,:;-()ijltfr":
        return 0.36
    return 0.72 if letter.isupper() else 0.64


@lru_cache(maxsize=_TEXTS_KEPT)
def _longest(cell: str) -> tuple[float, float]:
    """Its longest word and its longest line, in ems."""
    word, line = (
        max(sum(map(_ems, part)) for part in re.split(gap, cell)) for gap in ("[ \n]", "\n")
    )
    return word, line


def _widths(block: Table, size: float, room: float) -> list[float]:
    """In points. Every column has room for its longest word, and prose shares what is left."""
    least, wanted = list[float](), list[float]()
    for heading, *cells in zip(block.header, *block.rows, strict=True):
        bold = [1.12 * ems for ems in _longest(heading)]
        word, line = (max(ems) for ems in zip(bold, *map(_longest, cells), strict=True))
        least.append(_PADDING + size * min(word, _LONGEST_WORD))
        wanted.append(_PADDING + size * min(line, 45))
    if sum(least) >= room:
        # Words give way first, since a number must not break.
        words, numbers = least[: block.labels], least[block.labels :]
        if words and (share := (room - sum(numbers)) / sum(words)) > 0.5:
            return [*(width * share for width in words), *numbers]
        return [width * room / sum(least) for width in least]
    share = min(1, (room - sum(least)) / (sum(wanted) - sum(least) or 1))
    return [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]


def _shaded(shade: float) -> str:
    return "".join(f"{round(255 - 0.75 * shade * (255 - c)):02X}" for c in (232, 150, 60))


def table(block: Table, room: float, style: str) -> str:
    size = 7.5 if len(block.header) > 9 else 9
    widths = [round(20 * width) for width in _widths(block, size, room)]
    shades, rows = [[0.0] * len(widths), *block.shades()], []
    kept_together = len(block.rows) if len(block.rows) <= _KEPT_TOGETHER else 2
    for y, cells in enumerate((block.header, *block.rows)):
        keep = "<w:keepNext/>" if y < kept_together else ""
        repeated, rule = ("<w:tblHeader/>", _RULE) if y == 0 else ("", "")
        row = ""
        for x, (cell, width, shade) in enumerate(zip(cells, widths, shades[y], strict=True)):
            fill = _shaded(shade) if shade else "F4F4F4" if y and y % 2 == 0 else "FFFFFF"
            row += (
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}'
                f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/></w:tcPr><w:p><w:pPr>'
                f'<w:pStyle w:val="{style}"/>{keep}'
                f'<w:jc w:val="{"left" if x < block.labels else "right"}"/></w:pPr>'
                f"{run(cell, y == 0, size)}</w:p></w:tc>"
            )
        whole = "<w:cantSplit/>" if sum(map(len, cells)) < 600 else ""
        rows.append(f"<w:tr><w:trPr>{whole}{repeated}</w:trPr>{row}</w:tr>")
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:jc w:val="center"/>'
        '<w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/>'
        '</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="80" w:type="dxa"/>'
        '<w:right w:w="80" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
