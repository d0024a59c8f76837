"""An empty Word file with its styles, page and running heads: ours, or a company's."""

import io
import zipfile
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Cm, Emu, Inches, Length, Pt, RGBColor

from hra.base.errors import HraError
from hra.blocks.document import Document
from hra.blocks.wording import writable
from hra.report import word_markup as markup
from hra.report.word_package import TYPES

_INK, _FONT = RGBColor(0x1F, 0x3A, 0x5F), "Arial"
_PAPERS = {"a4": (Cm(21), Cm(29.7)), "letter": (Inches(8.5), Inches(11))}
_HEADINGS = {"Title": 15, "Heading 1": 13.5, "Heading 2": 11.5, "Heading 3": 10}
_TEXTS = {"Normal": 9.5, "Caption": 9, "Header": 8.5, "Footer": 8.5, markup.CELL_STYLE: 9}
_STYLES = (*_TEXTS, *_HEADINGS, "Note", "toc 1", "toc 2")
_LARGEST = 200 << 20


def new_file(document: Document) -> Any:
    file = opened_template(document.template) if document.template else docx.Document()
    about, page = file.core_properties, file.sections[-1]
    about.title, about.author, about.comments = writable(document.title)[:255], "", ""
    about.last_modified_by = ""
    about.created = about.modified = datetime.now(UTC)
    if document.paper or not (document.template and page.page_width):
        page.page_width, page.page_height = _PAPERS[document.paper or "a4"]
    if not document.template or page.left_margin is None or page.right_margin is None:
        page.left_margin = page.right_margin = Cm(2.2)
        page.top_margin, page.bottom_margin = Cm(2.1), Cm(1.9)
    _set_styles(file, keeps_its_own=bool(document.template))
    _mark_every_page(file, document.marking)
    if not any(paragraph.text.strip() for paragraph in page.footer.paragraphs):
        foot = page.footer.add_paragraph(style="Footer")
        foot.alignment = WD_ALIGN_PARAGRAPH.CENTER
        markup.append(foot, markup.field("PAGE") + markup.run(" of ") + markup.field("NUMPAGES"))
    return file


def text_width(file: Any) -> Length:
    page = file.sections[-1]
    return Emu(page.page_width - page.left_margin - page.right_margin)


def opened_template(content: bytes) -> Any:
    """A .dotx differs from a .docx only in the type that it states. One with macros is neither."""
    stream = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream, "w") as new:
            if sum(part.file_size for part in old.infolist()) > _LARGEST:
                raise ValueError
            for name in old.namelist():
                part = old.read(name)
                if name == TYPES:
                    part = part.replace(b"ml.template.main+xml", b"ml.document.main+xml")
                new.writestr(name, part)
        return docx.Document(stream)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise HraError(
            "`template` is no Word file that can be read. Save it as .docx or .dotx, "
            f"without macros, and below {_LARGEST >> 20} MB."
        ) from None


def _mark_every_page(file: Any, marking: str) -> None:
    """Whatever else a company's header holds, a draft must say that it is one."""
    for number, section in enumerate(file.sections):
        headers = [section.header]
        if section.different_first_page_header_footer:
            headers.append(section.first_page_header)
        if file.settings.odd_and_even_pages_header_footer:
            headers.append(section.even_page_header)
        for header in headers:
            if number == 0 or not header.is_linked_to_previous:
                last = header.paragraphs[-1] if header.paragraphs else None
                is_free = last is not None and not last._p.xpath("./*[not(self::w:pPr)]")
                line = last if last and is_free else header.add_paragraph(style="Header")
                line.text, line.alignment = writable(marking), WD_ALIGN_PARAGRAPH.RIGHT


def _set_styles(file: Any, keeps_its_own: bool) -> None:
    styles, links = file.styles, file.part.rels
    # A second copy of the styles, for Word 2010, would disagree with those that are set here.
    for key in [key for key in links if links[key].reltype.endswith("/stylesWithEffects")]:
        del links[key]
    for name in _STYLES:
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, name not in ("Note", markup.CELL_STYLE))
            if name != "Normal":
                styles[name].base_style = styles["Normal"]
        elif keeps_its_own:
            continue
        _set_style(styles[name], name, text_width(file))
        if not keeps_its_own:
            styles[name].element.get_or_add_rPr()._remove_rFonts()
            styles[name].font.name = _FONT


def _set_style(style: Any, name: str, width: Length) -> None:
    layout = style.paragraph_format
    if size := (_HEADINGS | _TEXTS).get(name):
        style.font.size = Pt(size)
    if name in (*_HEADINGS, "Caption"):
        style.font.color.rgb, style.font.bold = _INK, True
        layout.space_before, layout.space_after = Pt(8 if name != "Title" else 0), Pt(4)
    if name.startswith("Heading"):
        layout.keep_with_next = True
        markup.set_outline_level(style, int(name[-1]) - 1)
    elif name.startswith("toc"):
        layout.left_indent, layout.space_after = Cm(0.6 * (int(name[-1]) - 1)), Pt(1)
        layout.tab_stops.add_tab_stop(width, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
    elif name == "Note":
        style.element.get_or_add_pPr().append(markup.shading("FBF3E4"))
    elif name == markup.CELL_STYLE:
        layout.space_before, layout.space_after, layout.line_spacing = Pt(1.5), Pt(1.5), 1
    elif name == "Normal":
        layout.space_after, layout.line_spacing = Pt(5), 1
