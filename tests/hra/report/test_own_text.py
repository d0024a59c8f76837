"""The analyst's lists, tables and pictures, and a company's paper and template."""

import zipfile

import docx
import pypdfium2
import pytest
from docx.shared import Inches, Pt
from PIL import Image

import hra
from hra.blocks.document import Item, Paragraph, Table

TEXT = """We took 0.01*2*5 and _x_ from <b>[the log](http://example.org)</b>.

- One
  - Inner
- Two

7. Seventh
9. Ninth

Table: Crews

| Crew | Minutes |
| --- | --- |
| A \\| B | =1+1 |
"""


def test_only_lists_and_tables_are_markup(study):
    assert study.text_blocks(TEXT, "Scope") == [
        Paragraph(TEXT.partition("\n")[0]),
        Item("One"),
        Item("Inner", depth=1),
        Item("Two"),
        Item("Seventh", "7."),
        Item("Ninth", "9."),
        Table("Crews", ["Crew", "Minutes"], [["A | B", "=1+1"]], labels=2),
    ]


@pytest.mark.parametrize(
    "text",
    ["a | b\n- | -\n1 | 2 | 3", "# of crews: 4", "- " * 40 + "deep", "![x](gone.png)", "    4 in"],
)
def test_no_word_is_lost(study, text):
    shown = repr(study.text_blocks(text, "Scope"))
    assert all(word in shown for word in text.split() if word not in "-|")


def test_a_picture_is_kept_in_the_study_and_printed_in_every_format(study, tmp_path, pdf_text):
    study.freezes.freeze("Issue 1")
    Image.new("RGB", (300, 100), (200, 0, 0)).save(file := tmp_path / "panel.jpg", comment="secret")
    study.describe(texts={"Scope": f"{TEXT}\n![The panel]({file})"})
    file.unlink()
    study.describe(texts={"Scope": f"Before.\n\n![The panel]({file})\n{TEXT}"})
    pdf = hra.write_report(study, tmp_path / "r.pdf", paper="letter")
    assert "Figure 1: The panel" in (text := pdf_text(pdf)) and "9. Ninth" in text
    with pypdfium2.PdfDocument(pdf) as pages:
        assert pages[0].get_size() == (612, 792)
        colours = {colour for _, colour in pages[2].render().to_pil().getcolors(1 << 20)}
    assert any(red > 190 and green < 10 for red, green, *_ in colours)
    word = docx.Document(hra.write_report(study, tmp_path / "r.docx"))
    assert word.inline_shapes[0].width.inches == pytest.approx(300 / 96, rel=0.02)
    page = hra.write_report(study, tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<b>" not in page and 'href="http' not in page and str(tmp_path) not in page
    assert b"secret" not in study.text_blocks(f"![x]({file})", "")[0].png


@pytest.mark.parametrize("name", ["gone.png", "https://example.org/a.png", "notes.png"])
def test_what_is_no_picture_is_refused_and_changes_nothing(study, write, name):
    write("notes.png", "text")
    revision = study.revision
    with pytest.raises(hra.HraError, match="PNG or JPEG"):
        study.describe(texts={"Scope": f"![x]({name})"})
    assert study.revision == revision


def test_a_companys_template_gives_its_styles_and_every_page_stays_marked(study, tmp_path):
    own = docx.Document()
    own.add_paragraph("Synthetic Power Ltd")
    own.styles["Normal"].font.size = Pt(12)
    own.styles["Caption"].delete()
    page = own.sections[0]
    page.page_width, page.different_first_page_header_footer = Inches(9), True
    page.header.paragraphs[0].text = "Commercial"
    own.save(tmp_path / "own.docx")
    template = tmp_path / "own.dotx"
    with zipfile.ZipFile(tmp_path / "own.docx") as old, zipfile.ZipFile(template, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"document.main+xml", b"template.main+xml"))
    study.failures.set("A", value=0.1, source="x")
    word = docx.Document(hra.write_report(study, tmp_path / "r.docx", template=template))
    page = word.sections[0]
    assert word.paragraphs[0].text == "Synthetic Power Ltd"
    assert (word.styles["Normal"].font.size, page.page_width) == (Pt(12), Inches(9))
    assert [p.text for p in page.header.paragraphs] == ["Commercial", "Draft"]
    assert [p.text for p in page.first_page_header.paragraphs] == ["Draft"]
    for path, given in (("r2.pdf", template), ("r2.docx", study.path), ("own.docx", "own.docx")):
        with pytest.raises(hra.HraError):
            hra.write_report(study, tmp_path / path, template=tmp_path / given, replace=True)


def test_a_text_with_windows_line_ends_gives_the_same_blocks(study, tmp_path):
    Image.new("RGB", (3, 1)).save(tmp_path / "panel.png")
    text = f"![The panel]({tmp_path / 'panel.png'})\n\n{TEXT}"
    study.describe(texts={"Scope": text.replace("\n", "\r\n")})
    blocks = study.text_blocks(study.about.texts["Scope and assumptions"], "Scope")
    assert blocks[0].caption == "The panel"
    assert blocks == study.text_blocks(text, "Scope")
