"""A PDF is set in batches, and PDFium reads it as one document. Word's body is written as text."""

import ctypes
import io
import re
import threading

import docx
import pypdfium2
import pypdfium2.raw as pdfium
import pytest

from hra.blocks.document import Document, Heading, Links, Paragraph, Spans, Table
from hra.report import pdf_batches
from hra.report.pdf import render_pdf
from hra.report.word import render_word
from networks.stopping import Stopped, stopped_by

# Each looks like a piece of a PDF's own syntax.
AWKWARD = ["See 12 0 R (and (3 0 R))", "a) /StructParents 1 \\", "(U1x0y0) endobj", "压力 \0 ("]
SHEETS, ROWS = 60, 150


def document(paper=None):
    blocks = [Heading("Summary"), Links("See", [("the last", f"sheet {SHEETS - 1}")])]
    blocks += (block for text in AWKWARD for block in (Heading(text, 2), bars(text)))
    blocks.append(Heading("Sheets", is_appendix=True))
    for number in range(SHEETS):
        blocks.append(Heading(f"Sheet-{number}-", 2, f"sheet {number}", starts_page=True))
        blocks.append(Table("Small", ("Name", "Figure"), [(f"cell-{number}", "1")]))
    blocks.append(Table("Long", ("Row", "Figure"), [(f"row-{n}-", "2") for n in range(ROWS)]))
    blocks.append(Paragraph("The end."))
    return Document("A title", "Draft", {"Printed": "today"}, blocks, paper)


def bars(caption, end=0.5):
    return Spans(caption, "Share", [("a", 0, end)], plain=True)


@pytest.fixture(scope="module", params=["a4", "letter"])
def pdf(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf_batches, "_ENOUGH", 150)
        patch.setattr(pdf_batches, "_LARGEST", 200)
        # A wrong guess at the length of the contents.
        patch.setattr("hra.report.pdf._ENTRIES", {"a4": 1000, "us-letter": 10})
        with pypdfium2.PdfDocument(render_pdf(document(request.param))) as opened:
            yield opened


def texts(pdf):
    return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


def test_every_page_has_its_number_and_no_row_is_lost(pdf):
    pages = texts(pdf)
    for number, text in enumerate(pages, 1):
        assert text.endswith(f"{number} of {len(pages)}")
        assert text.startswith("A title Draft")
    whole = " ".join(pages)
    assert re.findall(r"row-(\d+)-", whole) == [*map(str, range(ROWS))]
    assert re.findall(r"Table\s(\d+): Small", whole) == [str(n + 1) for n in range(SHEETS)]
    assert re.search(rf"Table\s{SHEETS + 1}: Long, continued", whole)
    assert pdf.get_metadata_value("Title") == "A title"


def test_contents_bookmarks_and_links_lead_to_the_page_of_their_heading(pdf):
    pages = texts(pdf)
    truth = [
        next(index for index, text in enumerate(pages) if f"Table {n + 1}: Small" in text)
        for n in range(SHEETS)
    ]
    listed = re.findall(r"Sheet-\d+-\W+(\d+)\b", " ".join(pages[: truth[0]]))
    assert [int(page) - 1 for page in listed] == truth
    marks = [*pdf.get_toc()]
    assert [mark.get_dest().get_index() for mark in marks[-SHEETS:]] == truth
    assert [mark.level for mark in marks] == [0, *[1] * len(AWKWARD), 0, *[1] * SHEETS]
    assert [mark.get_title().split("\u2002")[1] for mark in marks[1:4]] == AWKWARD[:3]
    page, link = pdf[0], pdfium.FPDF_LINK()
    assert pdfium.FPDFLink_Enumerate(page, ctypes.c_int(0), link)
    assert pdfium.FPDFDest_GetDestPageIndex(pdf, pdfium.FPDFLink_GetDest(pdf, link)) == truth[-1]


def tags_of(page):
    """The type and the description of each."""

    def read(function, element):
        size = function(element, buffer := ctypes.create_string_buffer(500), 500)
        return buffer.raw[: max(size - 2, 0)].decode("utf-16-le")

    def walk(element):
        if element:
            kind = read(pdfium.FPDF_StructElement_GetType, element)
            yield kind, read(pdfium.FPDF_StructElement_GetAltText, element)
            for index in range(pdfium.FPDF_StructElement_CountChildren(element)):
                yield from walk(pdfium.FPDF_StructElement_GetChildAtIndex(element, index))

    tree = pdfium.FPDF_StructTree_GetForPage(page)
    tags = [*walk(pdfium.FPDF_StructTree_GetChildAtIndex(tree, 0))]
    pdfium.FPDF_StructTree_Close(tree)
    return tags


def test_a_screen_reader_finds_each_pages_own_cells_and_descriptions(pdf):
    for page, text in zip(pdf, texts(pdf), strict=True):
        rows = len(re.findall(r"cell-\d|row-\d", text))
        assert [kind for kind, _ in tags_of(page)].count("TD") == 2 * rows
    assert [text for kind, text in tags_of(pdf[0]) if kind == "Figure"][:3] == AWKWARD[:3]


@pytest.mark.parametrize("render", [render_pdf, render_word])
def test_writing_stops_when_asked(render):
    request = threading.Event()
    request.set()
    with stopped_by(request), pytest.raises(Stopped):
        render(Document("A title", "Draft", {}, [Heading("One"), Paragraph("Text.")]))


def test_each_figure_in_word_shows_its_own_picture():
    figures = [bars("first"), bars("second", 0.7), bars('third "<&>"')]
    file = docx.Document(io.BytesIO(render_word(Document("A title", "Draft", {}, figures))))
    shapes = [shape._inline for shape in file.inline_shapes]
    assert [shape.docPr.get("descr") for shape in shapes] == [each.caption for each in figures]
    links = (shape.graphic.graphicData.pic.blipFill.blip.embed for shape in shapes)
    first, second, third = (file.part.related_parts[link].blob for link in links)
    assert first == third != second
    assert file.inline_shapes[0].width.inches == pytest.approx(6.2, abs=0.01)
