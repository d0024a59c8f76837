"""Renders a document as a Word file, with Word's own headings, captions and contents."""

import io
from datetime import UTC, datetime
from itertools import count
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Cm, Pt, RGBColor

from hra.blocks.document import Document, Figure, Heading, Links, Note, Paragraph, Table
from hra.blocks.wording import writable
from hra.figures.pictures import picture
from hra.report import word_markup as markup
from hra.report.numbering import Numbered, in_turn, numbered
from networks.engine.execute import Progress

_INK, _FONT = RGBColor(0x1F, 0x3A, 0x5F), "Arial"
_WIDTH, _HEIGHT = Cm(16.6), Cm(20)
_HEADINGS = {"Title": 21, "Heading 1": 15, "Heading 2": 12.5, "Heading 3": 11}
_TEXTS = {"Normal": 10, "Caption": 9.5, "Header": 8.5, "Footer": 8.5, markup.CELL_STYLE: 9}


def render_word(document: Document, progress: Progress | None = None) -> bytes:
    writer, parts = _Writer(document), numbered(document)
    writer.cover(parts)
    for part in in_turn(parts, progress):
        writer.add(part)
    stream = io.BytesIO()
    writer.file.save(stream)
    return stream.getvalue()


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document, self.file, self._bookmarks = document, docx.Document(), count()
        self._lead: Any = None
        about = self.file.core_properties
        about.title, about.author, about.comments = writable(document.title)[:255], "", ""
        about.created = about.modified = datetime.now(UTC)
        self._set_styles()
        page = self.file.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = Cm(2.2)
        top, foot = page.header.paragraphs[0], page.footer.paragraphs[0]
        top.text, top.alignment = writable(document.marking), WD_ALIGN_PARAGRAPH.RIGHT
        foot.alignment = WD_ALIGN_PARAGRAPH.CENTER
        markup.append(foot, markup.field("PAGE") + markup.run(" of ") + markup.field("NUMPAGES"))

    def _set_styles(self) -> None:
        styles: Any = self.file.styles
        # The template's second copy of the styles, for Word 2010, would disagree with ours.
        links = self.file.part.rels
        for key in [key for key in links if links[key].reltype.endswith("/stylesWithEffects")]:
            del links[key]
        for level in (1, 2):
            entry = styles.add_style(f"toc {level}", WD_STYLE_TYPE.PARAGRAPH).paragraph_format
            entry.left_indent, entry.space_after = Cm(0.6 * (level - 1)), Pt(1)
            entry.tab_stops.add_tab_stop(_WIDTH, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
        note = styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH)
        note.base_style = styles["Normal"]
        note.element.get_or_add_pPr().append(markup.shading("FBF3E4"))
        cell = styles.add_style(markup.CELL_STYLE, WD_STYLE_TYPE.PARAGRAPH).paragraph_format
        cell.space_before, cell.space_after, cell.line_spacing = Pt(1.5), Pt(1.5), 1
        for name, size in (_HEADINGS | _TEXTS).items():
            styles[name].font.size = Pt(size)
        for name in (*_HEADINGS, "Caption"):
            styles[name].font.color.rgb = _INK
        for name in ("Normal", *_HEADINGS, "toc 1", "toc 2", markup.CELL_STYLE):
            styles[name].element.get_or_add_rPr()._remove_rFonts()
            styles[name].font.name = _FONT
        styles["Normal"].paragraph_format.space_after = Pt(6)
        styles["Normal"].paragraph_format.line_spacing = 1.05
        styles["Caption"].paragraph_format.space_before = Pt(8)
        styles["Caption"].paragraph_format.space_after = Pt(4)

    def _paragraph(self, xml: str, style: str | None = None) -> Any:
        paragraph = self.file.add_paragraph(style=style)
        markup.append(paragraph, xml)
        return paragraph

    def cover(self, parts: list[Numbered]) -> None:
        document = self.document
        self._paragraph(markup.run("Human reliability analysis"))
        self._paragraph(markup.run(document.title), "Title")
        facts = Table("", ("Status", document.marking), list(document.facts.items()), labels=2)
        self._table(facts)
        title = self._paragraph(markup.run("Contents", bold=True, size=14))
        title.paragraph_format.page_break_before = True
        # Plain page references, which LibreOffice fills in too. Inside a TOC field it does not.
        for heading, number, place in parts:
            if isinstance(heading, Heading) and heading.level < 3:
                entry = markup.run(f"{number} {heading.text}\t")
                entry += markup.field(f"PAGEREF {place} \\h")
                self._paragraph(markup.link(place, entry), f"toc {heading.level}")
        markup.update_fields_on_opening(self.file.settings.element)

    def add(self, part: Numbered) -> None:
        block = part.block
        if self._lead and isinstance(block, Table | Figure):
            self._lead.paragraph_format.keep_with_next = True
        self._lead = None
        if isinstance(block, Heading):
            text = markup.run(f"{part.number} {block.text}")
            xml = markup.bookmark(next(self._bookmarks), part.place, text)
            heading = self._paragraph(xml, f"Heading {block.level}")
            heading.paragraph_format.page_break_before = part.number == "1" or None
        elif isinstance(block, Links):
            targets = (
                markup.link(place, markup.run(label, linked=True)) if place else markup.run(label)
                for label, place in block.targets
            )
            self._paragraph(
                markup.run(f"{block.text} ") + markup.run("; ").join(targets) + markup.run(".")
            )
        elif isinstance(block, Paragraph | Note):
            style = "Note" if isinstance(block, Note) else None
            self._lead = self._paragraph(markup.run(block.text), style)
        elif isinstance(block, Table):
            self._caption(part.number, block.caption).paragraph_format.keep_with_next = True
            self._table(block)
        else:
            self._figure(block)
            self._caption(part.number, block.caption)

    def _table(self, block: Table) -> None:
        style = self.file.styles[markup.CELL_STYLE].style_id
        self._paragraph("", markup.CELL_STYLE)._p.addprevious(markup.table(block, _WIDTH.pt, style))

    def _caption(self, number: str, text: str) -> Any:
        kind, _, digits = number.partition(" ")
        counter = markup.field(f"SEQ {kind} \\* ARABIC", digits)
        xml = markup.run(f"{kind} ") + counter + markup.run(f": {text}")
        caption = self._paragraph(xml, "Caption")
        caption.alignment = WD_ALIGN_PARAGRAPH.CENTER
        return caption

    def _figure(self, figure: Figure) -> None:
        holder = self._paragraph("")
        holder.alignment, holder.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        shape = holder.add_run().add_picture(io.BytesIO(picture(figure, ".png")))
        scale = min(1, 0.95 * _WIDTH / shape.width, _HEIGHT / shape.height)
        shape.width, shape.height = round(shape.width * scale), round(shape.height * scale)
        shape._inline.docPr.set("descr", writable(figure.caption))
