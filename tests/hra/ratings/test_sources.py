"""Documents, folders, NRC files, searching and taxonomies."""

import io
import random
import re
import shutil
import zipfile

import pytest
import typst

import hra
from hra.ratings.sources.reading import ReportReading

STORY = "The operator opened the wrong breaker. The chiller tripped."


def pdf(source):
    return typst.compile(source.encode())


def test_every_file_of_the_corpus_imports(study, corpus):
    found = study.reports.import_files(corpus / "reports")
    # Counted with pandas, as distinct ids or rows.
    expected = {"NASA ASRS": 4005 + 1646 - 9, "NRC inspection findings": 22_534, "NRC LER form": 5}
    assert {name: len(study.reports.search(source=name)) for name in expected} == expected
    assert found.added + found.duplicates == 4005 + 1646 + 22_583 + 3669 + 5
    coded = study.reports.search('"H.9 Training"', source="findings")
    assert len(coded) == 76 + 35
    marks = study.ratings.get(coded[0], "NRC inspectors").marks
    assert (marks["training"].grade, marks["teamwork"].grade) == ("adverse", 0)


@pytest.mark.parametrize(
    ("name", "date", "plant", "title", "last_words"),
    [
        ("2822023001R01", "2023-10-19", "Prairie Island", "Reactor trip, Auxiliary", ""),
        (
            "3482021001R00",
            "2021-04-22",
            "Joseph M. Farley",
            "Automatic Reactor Trip",
            "by this event.",
        ),
        ("3692022001R00", "2022-06-21", "McGuire", "Both Control Room Area", "similar LER events."),
        (
            "4002022004R00",
            "2022-05-02",
            "Shearon Harris",
            "Both Trains of High",
            "a similar issue.",
        ),
        ("4232022001R00", "2022-01-26", "Millstone", "Emergency Core Cooling", ""),
    ],
)
def test_an_ler_pdf_gives_its_narrative_and_none_of_the_form(
    corpus, tmp_path, pdf_text, name, date, plant, title, last_words
):
    file = shutil.copy(corpus / "reports/ler-pdf" / f"{name}.pdf", tmp_path / "ML22.pdf")
    (report,) = hra.preview_reports(file).reports
    assert (report.id, report.date, report.details["Revision"]) == (name[:10], date, name[-2:])
    assert report.details["Plant Name"].startswith(plant)
    assert report.title.startswith(title)
    assert report.text.endswith(last_words)
    form = "burden|OMB|FORM 366|NARRATIVE|DOCKET|SEQUENTIAL|CONTINUATION|Page . of|Control Desk"
    assert not re.search(form, report.text)
    for page in re.findall(r"NARRATIVE (.*?) NRC FORM 366", pdf_text(file)):
        lost = set(re.findall(r"\b[a-z]{3,}\b", page)) - set(re.findall(r"[a-z]+", report.text))
        assert not lost


OLD_FORM = """#set text(8pt)
Dear Sir, the report is enclosed with this letter.
#pagebreak()
NRC FORM 366 LICENSEE EVENT REPORT (LER) \\ Estimated burden per response is 50 hours
#table(columns: (4fr, 2fr), [FACILITY NAME (1)], [DOCKET NUMBER (2)],
  [Synthetic Station], [05000999])
TITLE (4) \\ Wrong breaker opened
#table(columns: 9, table.cell(colspan: 3)[EVENT DATE (5)], table.cell(colspan: 3)[LER NUMBER (6)],
  table.cell(colspan: 3)[REPORT DATE (7)],
  ..("MO", "DAY", "YEAR", "YEAR", "SEQ", "REV", "MO", "DAY", "YEAR"),
  ..("03", "09", "2003", "2003", "- 004 -", "REVISION", "MONTH", "02", "2003"))
OPERATING MODE (9) \\ ABSTRACT (Limit to 1400 spaces) (16) \\ The chiller tripped.
#pagebreak()
NRC FORM 366A LICENSEE EVENT REPORT (LER) \\ FACILITY NAME (1) DOCKET (2) LER NUMBER (6) \\
Synthetic Station 05000999 2003 - 004 - REVISION \\
TEXT (If more space is required, use additional copies of NRC Form 366A) (17) \\
The facility name was wrong on the tag, as in LER 2001-002.
#place(bottom)[NRC FORM 366A (7-2001)]"""


def test_an_older_form_is_read_and_the_latest_revision_counts_whatever_the_order(study, write):
    later, first = (
        write(f"{r}.pdf", pdf(OLD_FORM.replace("REVISION", r).replace("MONTH", m) + more))
        for r, m, more in (("01", "09", "It recurred."), ("00", "05", ""))
    )
    study.reports.import_files(later, first)
    report = study.reports.get("9992003004 (2)")
    assert (report.title, report.date, report.issued) == (
        "Wrong breaker opened",
        "2003-03-09",
        "2003-05-02",
    )
    assert (
        report.text
        == "The chiller tripped.\n\nThe facility name was wrong on the tag, as in LER 2001-002."
    )
    study.ratings.rate("9992003004", "training", 1)
    study.ratings.rate("9992003004 (2)", "training", 4)
    assert [each.marks["training"].grade for each in study.ratings.by_event("tester").values()] == [
        1
    ]


def test_a_folder_of_documents_gives_one_report_a_file(study, tmp_path, write):
    import docx

    (tmp_path / "in/2020").mkdir(parents=True)
    word = docx.Document()
    word.add_heading("Valve left shut")
    word.add_table(1, 2).rows[0].cells[0].text = "Date:"
    word.tables[0].rows[0].cells[1].text = "31 January 2020"
    run = word.add_paragraph("It was found ").add_run("on rounds.")._r
    run.addprevious(change := run.makeelement(run.tag[:-1] + "ins", {}))
    change.append(run)
    word.save(tmp_path / "in/2020/a.docx")
    write("in/b.md", f"# Chiller\r\n**Date:** 2021-03-04\r\n\r\n{STORY}")
    write("in/c.txt", f"Call, text, or write.\n{STORY}")
    write("in/copy of c.txt", f"Call, text, or write.\r\n{STORY}\r\n")
    write("in/d.pdf", pdf(f"= Pump\n{STORY * 4}"))
    write("in/e.txt", "id\ttext\nT1\tOne.\nT2\tTwo.")
    write("in/~$a.docx", "lock")
    write("in/photo.jpg", "")
    found = study.reports.import_files(tmp_path / "in")
    assert (found.added, found.duplicates) == (6, 1)
    assert "photo.jpg" in found.notes[0]
    seen = {r.id: (r.title, r.date) for r in study.reports.all()}
    assert seen["a"] == ("Valve left shut", "2020-01-31")
    assert seen["b"] == ("Chiller", "2021-03-04")
    assert "It was found on rounds." in study.reports.get("a").text
    assert study.reports.get("d").text == f"Pump\n{STORY * 4}"
    assert study.reports.import_files(tmp_path / "in").added == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("scan.pdf", pdf("#rect()"), "no text layer. Run OCR"),
        ("cut.pdf", b"%PDF-1.7 cut", "cannot be read as a PDF"),
        ("cut.docx", b"PK\x03\x04", "cannot be read as a Word file"),
        ("old.doc", b"x", "Save it as .docx"),
        ("empty.txt", b" \n", "holds no text"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_unreadable_file_stops_the_import_unless_it_may_be_skipped(
    study, write, name, content, message
):
    files = write("good.txt", STORY), write(name, content)
    with pytest.raises(hra.HraError, match=f"{name}.*{message}"):
        study.reports.import_files(*files)
    assert not len(study.reports)
    found = study.reports.import_files(*files, skip_unreadable=True)
    assert (found.added, name in found.notes[0]) == (1, True)


def test_a_pdf_loses_its_running_header_and_its_words_are_whole(write):
    words = ["insufficient", "communication", "and", "troubleshooting", "a", "misunderstanding"]
    body = " ".join(random.Random(1).choices(words, k=600))
    setup = (
        '#set page(width: 9cm, header: [Company header], numbering: "1")\n#set par(justify: true)'
    )
    (report,) = hra.preview_reports(write("p.pdf", pdf(f"{setup}\n{body}"))).reports
    assert report.text.split() == body.split()


def test_a_preview_shows_the_columns_and_changes_nothing(study, write, run):
    table = write("log.csv", f"No;When;What happened\n7;31.01.2020;{STORY}\n")
    bare = hra.preview_reports(table)
    assert (bare.samples["What happened"], "no column text" in bare.problem) == (STORY, True)
    (report,) = hra.preview_reports(
        table, ReportReading(id="No", date="when", text="What happened")
    ).reports
    assert (report.id, report.date) == ("7", "2020-01-31")
    assert (
        run(
            "reports", "import", study.path, table, "--preview", "--text", "What happened", "--json"
        ).json[0]["count"]
        == 1
    )
    assert not len(study.reports)


def test_filters_narrow_by_date_source_rating_and_status(study, write):
    study.reports.import_files(
        write("one.csv", "id,date,text\nA,2019-12-31,pump\nB,2020-01,pump\nC,,pump\n"),
        write("two.csv", "id,date,text\nD,2020-06-02,valve\nE,2021-01-01,pump\n"),
    )
    study.ratings.rate("A", "training", 1)
    study.ratings.rate("B", "training", 4, rater="other")
    study.ratings.finish("B", "other")
    study.ratings.tag("A", "level 1")
    study.reports.exclude("E", "a drill")

    def ids(**wanted):
        return "".join(study.select(hra.Filter(**wanted)))

    assert (ids(since="2020"), ids(since="2020-01-15", until="2020"), ids(until="Dec 2019")) == (
        "BDE",
        "BD",
        "A",
    )
    assert (ids(source="two"), ids(source="TWO.csv", words="pum")) == ("DE", "E")
    assert [
        ids(ratings=(r,)) for r in ("training", "training=3-5", "stress=0", "failure=perception")
    ] == [*"ABBA"]
    assert [ids(status=s) for s in ("unrated", "partly-rated", "rated", "out of scope")] == [
        "CD",
        *"ABE",
    ]
    assert ids(status="unrated", rater="tester") == "BCD"
    study.undo()
    assert ids(status="unrated") == "CDE"
    for wrong in (
        {"since": "soon"},
        {"source": "three"},
        {"status": "done"},
        {"ratings": ("training=9",)},
    ):
        with pytest.raises(hra.INPUT_ERRORS):
            ids(**wrong)
    for unclear in ("soon", "01/02/2020"):
        with pytest.raises(hra.HraError, match=f"^{unclear} is no clear date"):
            ids(until=unclear)


def test_an_event_out_of_scope_leaves_the_statistics_and_outdates_them(demo):
    cases = demo.analyses.factor().cases
    demo.reports.exclude("SYN-003", "not a control-room event")
    assert demo.analyses.factor().cases == cases - 1
    outdated = [each.kind for each in demo.analyses.recorded() if each.out_of_date]
    assert outdated == ["factors", "network"]
    demo.reports.include("SYN-003")
    assert not any(each.out_of_date for each in demo.analyses.recorded())


def test_taxonomies_change_without_losing_a_rating(study, write, tmp_path):
    study.reports.add([hra.Report(id="A", text=STORY, codes=("Human Factors: Fatigue",))])
    study.taxonomy.use("SPAR-H")
    assert len(study.taxonomy.get().ids) == 8
    assert study.ratings.get("A", "ASRS analysts").marks["fitness"].is_adverse
    study.ratings.rate("A", "Work processes", 2)
    with pytest.raises(hra.HraError, match="tester has rated work_processes"):
        study.taxonomy.use("eleven")
    study.taxonomy.set_factor("labels", levels=list("abcde"), cues=["wrong breaker"])
    study.ratings.rate("A", "labels", 1)
    assert hra.read_taxonomy(study.taxonomy.export(tmp_path / "own.yaml")) == study.taxonomy.get()
    table = write("own.csv", "Id;Label;1;2;3;4;5;Cues\nnoise;Noise;a;b;c;d;e;loud, din*\n")
    (factor,) = hra.read_taxonomy(table).factors
    assert (factor.levels, factor.cues) == (tuple("abcde"), ("loud", "din*"))
    for text, message in (
        ("id: a, levels: [x]", "five levels"),
        ("id: text, levels: [a,b,c,d,e]", "shares a name"),
    ):
        with pytest.raises(hra.HraError, match=message):
            hra.read_taxonomy(write("bad.yaml", f"factors: [{{{text}}}]"))


def test_a_word_file_with_a_wrong_offset_is_refused(study, write):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", "<p/>")
    content = stream.getvalue()
    with pytest.raises(hra.HraError, match="cannot be read as a Word file"):
        study.reports.import_files(write("r.docx", content[:-3] + b"\x7f" + content[-2:]))
