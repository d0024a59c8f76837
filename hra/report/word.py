"""Renders a document as a Word file, with Word's own headings, captions and contents."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count
from typing import Any

from docx.shared import Cm, Inches, Pt

from hra.base.threads import in_threads
from hra.blocks.document import Document, Figure, Heading, Item, Links, Note, Paragraph, Table
from hra.figures.drawing import to_svg
from hra.figures.fonts import fonts
from hra.figures.pictures import PIXELS_TO_AN_INCH, png_of
from hra.report import word_markup as markup
from hra.report.numbering import Numbered, before_contents, in_turn, numbered
from hra.report.word_file import new_file, text_width
from hra.report.word_package import Image, Package
from networks.engine.execute import Progress

_HEIGHT = Cm(19)


def render_word(document: Document, progress: Progress | None = None) -> bytes:
    file, parts = new_file(document), numbered(document)
    if before_contents(parts):
        markup.update_fields_on_opening(file.settings.element)
    package = Package(file)
    images = _images([part for part in parts if isinstance(part.block, Figure)], package, progress)
    return package.with_body(_Writer(document, file, images).body(parts, progress))


def _images(parts: list[Numbered], package: Package, progress: Progress | None) -> list[Image]:
    """Figures that look alike share one."""
    order, distinct, found = list[int](), dict[str, int](), fonts()

    def jobs() -> Iterator[Callable[[], bytes]]:
        for block, *_ in in_turn(parts, progress):
            if isinstance(block, Figure):
                if (svg := to_svg(block)) not in distinct:
                    distinct[svg] = len(distinct)
                    yield partial(png_of, svg, found)
                order.append(distinct[svg])

    images = [*map(package.add_image, in_threads(jobs()))]
    return [images[index] for index in order]


def _title(heading: Heading, number: str) -> str:
    return f"{'Appendix ' if heading.is_appendix else ''}{number} {heading.text}"


class _Writer:
    """`images` are those of the figures, in their order."""

    def __init__(self, document: Document, file: Any, images: Sequence[Image]) -> None:
        self._document, self._images, self._width = document, iter(images), text_width(file)
        self._has_cover = any(paragraph.text.strip() for paragraph in file.paragraphs)
        self._style = cache(lambda name: str(file.styles[name].style_id))
        # A template may have bookmarks and pictures of its own.
        self._ids = count(10_000)

    def body(self, parts: list[Numbered], progress: Progress | None) -> Iterator[str]:
        yield from self._title_block()
        contents = before_contents(parts)
        leads = [*(isinstance(part.block, Table | Figure) for part in parts[1:]), False]
        for index, part in enumerate(in_turn(parts, progress)):
            if index == contents:
                yield from self._contents(parts)
            yield from self._block(part, index == contents, leads[index])

    def _title_block(self) -> Iterator[str]:
        document, cell = self._document, self._style(markup.CELL_STYLE)
        title = markup.run(document.title)
        yield markup.paragraph(title, self._style("Title"), starts_page=self._has_cover)
        layout = markup.spacing(before=Pt(0), after=Pt(0)) + markup.hanging(Cm(2.6), Cm(2.6))
        for name, value in {"Status": document.marking, **document.facts}.items():
            line = markup.run(f"{name}\t", bold=True, size=8) + markup.run(value, size=8)
            yield markup.paragraph(line, cell, layout)

    def _contents(self, parts: list[Numbered]) -> Iterator[str]:
        yield markup.paragraph(markup.run("Contents", bold=True, size=14), starts_page=True)
        # Plain page references, which LibreOffice fills in too. Inside a TOC field it does not.
        for heading, number, place in parts:
            if isinstance(heading, Heading) and heading.level < 3:
                entry = markup.run(f"{_title(heading, number)}\t")
                entry += markup.field(f"PAGEREF {place} \\h")
                yield markup.paragraph(
                    markup.link(place, entry), self._style(f"toc {heading.level}")
                )

    def _block(self, part: Numbered, starts_page: bool, is_lead: bool) -> Iterator[str]:
        """A lead stays on the page of the table or the figure after it."""
        block = part.block
        if isinstance(block, Heading):
            text = markup.run(_title(block, part.number))
            yield markup.paragraph(
                markup.bookmark(next(self._ids), part.place, text),
                self._style(f"Heading {block.level}"),
                markup.WITHOUT_NUMBER if self._document.template else "",
                starts_page=starts_page or block.starts_page,
            )
        elif isinstance(block, Item):
            indent = markup.hanging(Cm(0.8 + 0.8 * block.depth), Cm(0.8))
            text = markup.run(f"{block.marker}\t{block.text}")
            yield markup.paragraph(text, "", markup.spacing(after=Pt(3)) + indent)
        elif isinstance(block, Links):
            targets = (
                markup.link(place, markup.run(label, linked=True)) if place else markup.run(label)
                for label, place in block.targets
            )
            yield markup.paragraph(
                markup.run(f"{block.text} ") + markup.run("; ").join(targets) + markup.run(".")
            )
        elif isinstance(block, Note):
            yield markup.paragraph(markup.run(block.text), self._style("Note"), is_lead=is_lead)
        elif isinstance(block, Paragraph):
            lead = markup.run(f"{block.lead} ", bold=True) if block.lead else ""
            yield markup.paragraph(lead + markup.run(block.text), is_lead=is_lead)
        elif isinstance(block, Table):
            cell = self._style(markup.CELL_STYLE)
            yield self._caption(part.number, block.caption, is_lead=True)
            yield markup.table(block, self._width.pt, cell)
            yield markup.paragraph("", cell)
        else:
            yield markup.paragraph(self._picture(block.caption), "", markup.CENTRED, is_lead=True)
            yield self._caption(part.number, block.caption, is_lead=False)

    def _caption(self, number: str, text: str, is_lead: bool) -> str:
        kind, _, digits = number.partition(" ")
        counter = markup.field(f"SEQ {kind} \\* ARABIC", digits)
        xml = markup.run(f"{kind} ") + counter + markup.run(f": {text}")
        return markup.paragraph(xml, self._style("Caption"), markup.CENTRED, is_lead=is_lead)

    def _picture(self, caption: str) -> str:
        link, width, height = next(self._images)
        scale = min(Inches(1) / PIXELS_TO_AN_INCH, 0.95 * self._width / width, _HEIGHT / height)
        size = round(width * scale), round(height * scale)
        return markup.picture(next(self._ids), link, size, caption)
