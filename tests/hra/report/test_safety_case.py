import html
import re
import zipfile

import docx
import pypdfium2
import pytest

import hra
from hra.figures.fonts import font_notes
from hra.report.exports import renderer
from hra.report.safety_case import build_report

TITLE = "#1 <b>x</b> =1+1 {{ 2 }} & 人因可靠性"


def test_the_analyst_sets_the_title_block_and_sections(study, tmp_path, page):
    texts = {"scope": "Full power only.", "Walk-down": "Done in May."}
    study.describe(
        block={"Plant": "Unit 2"}, texts=texts, sections=["walk-down", "Scope and assumptions"]
    )
    text = page(study, tmp_path / "r.html")
    assert "Plant Unit 2" in text
    assert (
        "2 Walk-down Done in May. 3 Scope and assumptions Full power only. 4 Verification" in text
    )
    assert "left these sections out: Failure events" in text
    with pytest.raises(hra.HraError, match="cannot be set"):
        study.describe(block={"Approved by": "me"})


def test_text_comes_out_as_typed_in_every_format(study, tmp_path, pdf_text, page):
    study.describe(TITLE, "a\x07b", block={"<i>": TITLE})
    study.failures.set("#$人", description=TITLE, value=0.1, source=TITLE)
    source = hra.write_report(study, tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<b>" not in source
    assert page(study, tmp_path / "r.html").count(TITLE) >= 5
    word = docx.Document(hra.write_report(study, tmp_path / "r.docx"))
    assert [p.text for p in word.paragraphs if p.style.name == "Title"] == [TITLE]
    assert word.tables[1].rows[1].cells[0].text == f"#$人\n{TITLE}"
    text = pdf_text(hra.write_report(study, tmp_path / "r.pdf"))
    assert TITLE.partition("人")[0] in text
    assert ("Noto Sans CJK" if font_notes([TITLE]) else "人因可靠性") in text


def test_the_formats_share_their_numbers_and_links_lead_somewhere(demo, tmp_path, pdf_text):
    document = build_report(demo)

    def written(name):
        (path := tmp_path / name).write_bytes(renderer(path)(document, None))
        return path

    source = written("r.html").read_text(encoding="utf-8")
    assert set(re.findall('href="#(.*?)"', source)) <= set(re.findall(' id="(.*?)"', source))
    assert not re.search(r'(src|href)="(?!#|data:)|<script', source)
    captions = [
        html.unescape(each) for each in re.findall("<figcaption>(.*?)</figcaption>", source)
    ]
    word = written("r.docx")
    assert [p.text for p in docx.Document(word).paragraphs if p.style.name == "Caption"] == captions
    with zipfile.ZipFile(word) as archive:
        assert [name for name in archive.namelist() if "styles" in name] == ["word/styles.xml"]
        xml = archive.read("word/document.xml").decode()
    assert set(re.findall('w:anchor="(.*?)"', xml)) <= set(re.findall('w:name="(.*?)"', xml))
    text = pdf_text(written("r.pdf"))
    assert captions[-1] in text
    assert "The largest difference is" in text
    check_the_demos_pages(tmp_path / "r.pdf")


def check_the_demos_pages(path):
    """Its case is on the first page, and its body is short and in plain words."""
    with pypdfium2.PdfDocument(path) as pdf:
        pages = [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]
    body = next(n for n, page in enumerate(pages[2:], 2) if "Appendix A Failure events" in page)
    assert body <= 15
    assert all(page.endswith(f"{n} of {len(pages)}") for n, page in enumerate(pages, 1))
    for lead in ("Result.", "What drives it", "What to fix first.", "How sure.", "Still open."):
        assert lead in pages[0]
    before_settings = " ".join(pages).partition("These are written as they are typed")[0]
    assert not re.findall(r"\w@-?\d|:transition|\w\.weights?\b", before_settings)
    assert "SYN-150" in before_settings


def test_the_report_has_a_long_seed_whole(study, tmp_path, page):
    study.failures.set("A", value=0.1, source="x")
    study.failures.configure(seed=20240131)
    assert "seed 20240131" in page(study, tmp_path / "r.html")


def test_ratings_that_are_parsed_once_still_follow_an_edit(study):
    study.reports.add([hra.Report(id="EV-1", text="Synthetic.", synthetic=True)])
    with study.ratings.parsed_once():
        for grade in (1, 4):
            study.ratings.rate("EV-1", "training", grade, rater="a")
            first, again = (study.ratings.by_event("a")["EV-1"] for _ in range(2))
            assert first is again
            assert first.marks["training"].grade == grade
    assert study.ratings.by_event("a")["EV-1"] is not first
