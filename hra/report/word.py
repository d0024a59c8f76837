"""Renders a document as a Word file, with Word's own headings, captions and contents."""

import io
from itertools import count
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Pt

from hra.blocks.document import Document, Figure, Heading, Item, Links, Note, Paragraph, Table
from hra.blocks.wording import writable
from hra.figures.pictures import PIXELS_TO_AN_INCH, picture
from hra.report import word_markup as markup
from hra.report.numbering import Numbered, before_contents, in_turn, numbered
from hra.report.word_file import new_file, text_width
from networks.engine.execute import Progress

_HEIGHT = Cm(19)


def render_word(document: Document, progress: Progress | None = None) -> bytes:
    writer, parts = _Writer(document), numbered(document)
    writer.title_block()
    contents = before_contents(parts)
    for index, part in enumerate(in_turn(parts, progress)):
        if index == contents:
            writer.contents(parts)
        writer.add(part, starts_page=index == contents)
    stream = io.BytesIO()
    writer.file.save(stream)
    return stream.getvalue()


def _title(heading: Heading, number: str) -> str:
    return f"{'Appendix ' if heading.is_appendix else ''}{number} {heading.text}"


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document, self.file = document, new_file(document)
        # A template may have bookmarks of its own.
        self._bookmarks, self._width = count(10_000), text_width(self.file)
        self._lead: Any = None

    def _paragraph(self, xml: str, style: str | None = None) -> Any:
        paragraph = self.file.add_paragraph(style=style)
        markup.append(paragraph, xml)
        return paragraph

    def title_block(self) -> None:
        document, has_cover = self.document, any(p.text.strip() for p in self.file.paragraphs)
        title = self._paragraph(markup.run(document.title), "Title")
        title.paragraph_format.page_break_before = has_cover or None
        for name, value in {"Status": document.marking, **document.facts}.items():
            line = markup.run(f"{name}\t", bold=True, size=8) + markup.run(value, size=8)
            layout = self._paragraph(line, markup.CELL_STYLE).paragraph_format
            layout.left_indent, layout.first_line_indent = Cm(2.6), Cm(-2.6)
            layout.space_before = layout.space_after = Pt(0)

    def contents(self, parts: list[Numbered]) -> None:
        title = self._paragraph(markup.run("Contents", bold=True, size=14))
        title.paragraph_format.page_break_before = True
        # Plain page references, which LibreOffice fills in too. Inside a TOC field it does not.
        for heading, number, place in parts:
            if isinstance(heading, Heading) and heading.level < 3:
                entry = markup.run(f"{_title(heading, number)}\t")
                entry += markup.field(f"PAGEREF {place} \\h")
                self._paragraph(markup.link(place, entry), f"toc {heading.level}")
        markup.update_fields_on_opening(self.file.settings.element)

    def add(self, part: Numbered, starts_page: bool) -> None:
        block = part.block
        if self._lead and isinstance(block, Table | Figure):
            self._lead.paragraph_format.keep_with_next = True
        self._lead = None
        if isinstance(block, Heading):
            text = markup.run(_title(block, part.number))
            xml = markup.bookmark(next(self._bookmarks), part.place, text)
            heading = self._paragraph(xml, f"Heading {block.level}")
            heading.paragraph_format.page_break_before = starts_page or block.starts_page or None
            if self.document.template:
                markup.without_number(heading)
        elif isinstance(block, Item):
            layout = self._paragraph(markup.run(f"{block.marker}\t{block.text}")).paragraph_format
            layout.left_indent, layout.first_line_indent = Cm(0.8 + 0.8 * block.depth), Cm(-0.8)
            layout.space_after = Pt(3)
        elif isinstance(block, Links):
            targets = (
                markup.link(place, markup.run(label, linked=True)) if place else markup.run(label)
                for label, place in block.targets
            )
            self._paragraph(
                markup.run(f"{block.text} ") + markup.run("; ").join(targets) + markup.run(".")
            )
        elif isinstance(block, Note):
            self._lead = self._paragraph(markup.run(block.text), "Note")
        elif isinstance(block, Paragraph):
            lead = markup.run(f"{block.lead} ", bold=True) if block.lead else ""
            self._lead = self._paragraph(lead + markup.run(block.text))
        elif isinstance(block, Table):
            self._caption(part.number, block.caption).paragraph_format.keep_with_next = True
            self._table(block)
        else:
            self._figure(block)
            self._caption(part.number, block.caption)

    def _table(self, block: Table) -> None:
        style = self.file.styles[markup.CELL_STYLE].style_id
        table = markup.table(block, self._width.pt, style)
        self._paragraph("", markup.CELL_STYLE)._p.addprevious(table)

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
        # Word takes a picture for one of 72 pixels to the inch.
        scale = min(
            72 / PIXELS_TO_AN_INCH, 0.95 * self._width / shape.width, _HEIGHT / shape.height
        )
        shape.width, shape.height = round(shape.width * scale), round(shape.height * scale)
        shape._inline.docPr.set("descr", writable(figure.caption))
