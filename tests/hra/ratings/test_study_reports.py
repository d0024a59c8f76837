import os
from datetime import date

import numpy as np
import pytest

import hra

ASRS = (
    " ,Time,Person 1,Person 2,Assessments,Report 1,Report 2,Report 1,\n"
    "ACN,Date,Human Factors,Human Factors,Contributing Factors / Situations,"
    "Narrative,Narrative,Synopsis,\n\n"
    "01,202001,Workload; Situational Awareness,Fatigue; Confusion,Manuals; Weather,"
    "First.,Second.,Summary,\n"
    "02,202102,,,Procedure,Third.,,Other,\n"
)
LER_HEADER = ["LER Number", "Plant Name", "Event Date", "Report Date", "Accession #", "Title"]
PAPER_HEADER = (
    "Event ID,Teamwork and Communication,Training Level,Procedure Quality,Human–Machine Interface,"
    "Task Complexity,Automation Level,Organizational Factors,Available Time,Work Environment,"
    "Attention Level,Stress Level\n"
)


def grades(study, report, rater):
    return {factor: mark.grade for factor, mark in study.ratings.get(report, rater).marks.items()}


def test_the_asrs_approach_files(study, corpus, tmp_path, pdf_text):
    files = sorted((corpus / "reports" / "asrs").glob("approach*"))
    assert study.reports.import_files(*files).added == len(study.reports) == 4005
    revision = study.revision
    again = study.reports.import_files(*files)
    assert (again.added, again.duplicates, study.revision) == (0, 4005, revision)

    coded = []
    for path in files:
        # ASRS writes one report a line, and no comma inside a cell.
        _, fields, _, *rows = (x.split(",") for x in path.read_text("utf-8").strip().split("\n"))
        columns = [i for i, field in enumerate(fields) if field == "Human Factors"]
        coded += filter(None, ("".join(row[i] for i in columns) for row in rows))
    result = study.analyses.factor()
    assert (result.coding, result.cases) == ("adverse", len(coded))
    expected = np.corrcoef(
        [[code in each for each in coded] for code in ("Workload", "Time Pressure")]
    )
    a, b = map(result.variables.index, ("complexity", "available_time"))
    assert result.correlations[a, b] == pytest.approx(expected[0, 1])
    assert "stress" in result.notes[0]

    text = pdf_text(hra.write_report(study, tmp_path / "report.pdf"))
    assert "The study holds 4,005 event reports" in text
    assert f"not printed, as its KMO of {result.kmo:.3f}" in text

    cabin = study.reports.import_files(corpus / "reports" / "asrs" / "cabin_passenger.csv")
    assert (cabin.added, cabin.duplicates) == (1646 - 9, 9)


def test_the_ler_search_files(study, corpus):
    result = study.reports.import_files(*sorted((corpus / "reports" / "ler-search").iterdir()))
    assert result.added + result.duplicates == 3669
    assert len(study.reports) - result.revisions == 3667
    report = study.reports.get("2192016001")
    assert (report.date, report.details["Plant Name"]) == ("2016-01-04", "Oyster Creek")
    assert not [
        r.id
        for r in study.reports.all()
        if "<br" in r.text or "Abstract:" in r.text[:12] or not r.title
    ]


def test_asrs_codes_enter_as_a_rater(study, write):
    study.reports.import_files(write("a.csv", ASRS), codes=False)
    assert study.ratings.raters() == {}
    assert study.reports.import_files(write("a.csv", ASRS)).coded == 1
    report = study.reports.get("01")
    assert (report.title, report.date, report.text) == ("Summary", "2020-01", "First.\n\nSecond.")
    marks = grades(study, "01", "ASRS analysts")
    adverse = {factor for factor, grade in marks.items() if grade == "adverse"}
    assert adverse == {"procedures", "complexity", "attention"}
    assert marks["teamwork"] == 0
    assert study.ratings.get("01", "ASRS analysts").failure == "unspecified"
    assert grades(study, "02", "ASRS analysts") == {}

    assert "1 rating(s)" in study.taxonomy.map_codes({"confusion": "stress", "Manuals": None})[0]
    marks = grades(study, "01", "ASRS analysts")
    assert (marks["stress"], marks["procedures"]) == ("adverse", 0)


@pytest.mark.parametrize("text", ['a "rubbery" odor', 'at 2;000 ft."', '"Stop" he said; "now"'])
@pytest.mark.parametrize("doubled", [False, True])
def test_asrs_quotes_inside_a_narrative(study, write, text, doubled):
    cell = '"' + text.replace('"', '""' if doubled else '"') + '"'
    export = ASRS.replace("First.,Second.", cell + ",").replace("Third.", '"Third."')
    study.reports.import_files(write("a.csv", export))
    found = [(report.title, report.text) for report in study.reports.all()]
    assert found == [("Summary", text), ("Other", "Third.")]


def test_an_ler_keeps_its_less_than_signs_and_its_revision_counts_once(study, workbook):
    html = (
        "<strong>Trip &amp; Reset</strong><br /><i>Abstract:&nbsp;</i>Mode 5 (</= 200 F).<br "
        "/>Flow <b gpm > 2. R&D"
    )
    row = ["0010", "Plant", "01/02/2016", "", "", html]
    result = study.reports.import_files(
        workbook("l.xlsx", S=[LER_HEADER, row, row, [*row[:5], html + " Revised."]])
    )
    assert (result.added, result.duplicates, result.revisions) == (2, 1, 1)
    first, later = study.reports.all()
    assert (first.id, first.title, first.date) == ("0010", "Trip & Reset", "2016-01-02")
    assert first.text == "Mode 5 (</= 200 F).\nFlow <b gpm > 2. R&D"
    assert later.revises == "0010"
    study.ratings.rate(first.id, "training", 1)
    study.ratings.rate(later.id, "training", 4)
    assert [
        rating.marks["training"].grade for rating in study.ratings.by_event("tester").values()
    ] == [4]


def test_any_table_with_a_text_column(study, write, workbook):
    path = workbook(
        "t.xlsx", S=[["Ref", "Date", "Story", "Unit"], ["007", date(2020, 1, 31), "None", 2]]
    )
    with pytest.raises(
        hra.INPUT_ERRORS, match=r"no column text; it has Ref, Date, Story, Unit.*text_column="
    ):
        study.reports.import_files(path)
    study.reports.import_files(path, id_column="ref", text_column="story")
    report = study.reports.get("007")
    assert (report.date, report.text, report.details) == ("2020-01-31", "None", {"Unit": "2"})
    assert study.reports.import_files(write("u.csv", 'Text\n"One, two."\nThree.\n')).added == 2
    assert study.reports.import_files(write("v.csv", "text\nThree.\nFour.\n")).added == 1


def test_two_tables_that_both_count_from_one_are_not_taken_for_revisions(study, write):
    study.reports.import_files(write("a.csv", "id,text\n1,The valve stuck open.\n"))
    other = write("b.csv", "id,text\n2,New.\n1,A diesel failed to start.\n")
    with pytest.raises(hra.HraError, match=r"id 1 already names a different report.*`prefix`"):
        study.reports.import_files(other)
    assert len(study.reports) == 1
    study.reports.import_files(other, prefix="b-")
    assert study.reports.search() == ["1", "b-2", "b-1"]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("DIES", "AB"),
        ('"diesel trip"', "A"),
        ("diesel not", "B"),
        ("NOT OR", ""),
        ("cafe", "B"),
        ("阀门", "C"),
        ('diesel* "', "AB"),
        ("(", "B"),
        ("title:x -", ""),
    ],
)
def test_search_takes_text_as_text(study, write, words, found):
    study.reports.import_files(
        write("r.csv", "id,text\nA,Diesel trip.\nB,Trip not of diesel (café)\nC,操作员关错阀门\n")
    )
    assert study.reports.search(words) == list(found)


def test_a_quotation_must_be_the_report_s_words(study, write):
    study.reports.import_files(
        write("r.csv", 'id,text\nA,"Step 4.2 did\nnot name the train. It was late."\n')
    )
    assert (
        study.ratings.rate("A", "Procedure Quality", 2, "step 4.2 did not")
        .marks["procedures"]
        .quote
        == "Step 4.2 did\nnot"
    )
    assert study.ratings.rate("A", "procedures", 1).marks["procedures"].quote
    with pytest.raises(hra.HraError, match="does not hold the words"):
        study.ratings.rate("A", "procedures", 1, "step 5")
    assert study.ratings.rate("A", "procedures", None).marks == {}
    assert study.ratings.raters() == {}


def test_ratings_laid_out_as_in_the_paper(study, write):
    study.reports.import_files(write("r.csv", "id,text\nA-1,Known.\n"))
    table = write(
        "panel.csv",
        PAPER_HEADER
        + "A-1,2,1,1,1,0,3,2,,0,0,5\n…,…,…,…,…,…,…,…,…,…,…,…\nB-1,1,1,0,0,4,0,2,0,0,0,0\n",
    )
    result = study.ratings.import_table(table, reverse=["complexity"])
    assert "1 id(s) were not in the study" in result.notes[0]
    assert result.directions["complexity"].startswith("very simple")
    first = grades(study, "A-1", "panel")
    assert list(first.values()) == [2, 1, 1, 1, 0, 3, 2, 0, 0, 5]
    assert "available_time" not in first
    assert grades(study, "B-1", "panel")["complexity"] == 2
    assert study.reports.import_files(write("s.csv", "id,text\nB-1,Found later.\n")).completed == 1
    assert study.reports.search("later") == ["B-1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,training,stress\nA,1,2\nB,7,1\n", r"line 3, column training: 7 is not a rating"),
        ("id,training,stress\nA,2.5,2\n", "2.5 is not a rating"),
        ("training,stress\n1,2\n", "no id column"),
        ("id,trainig,stress\nA,1,2\n", "trainig holds ratings but names no factor"),
        ("id,training,Training Level\nA,1,2\n", "two columns rate training"),
        ("id,training\nA,1\nA,2\n", "line 3 rates A again"),
        ("id,x\nA,1\n", "no column for any factor"),
    ],
)
def test_faulty_ratings_leave_the_study_as_it_was(study, write, text, message):
    with pytest.raises(hra.INPUT_ERRORS, match=message):
        study.ratings.import_table(write("t.csv", text))
    assert (study.revision, len(study.reports)) == (1, 0)


def test_the_default_rater(study, write):
    table = write("t.csv", "id,training\nA,1\n")
    study.ratings.import_table(table, "one")
    assert study.ratings.choose_rater() == "one"
    study.ratings.import_table(table, "two")
    with pytest.raises(hra.HraError, match="`rater`: one, two"):
        study.ratings.choose_rater()
    study.ratings.import_table(table, "Consensus")
    assert study.ratings.choose_rater() == "consensus"


def test_grades_of_an_earlier_revision_count_until_they_are_given_again(study, write):
    study.reports.import_files(write("a.csv", "id,text\nA,the valve stuck open again\n"))
    study.ratings.rate("A", "training", 1)
    study.ratings.rate("A", "stress", 1)
    study.reports.import_files(write("a.csv", "id,text\nA,the valve stuck shut again\n"))
    study.ratings.rate("A (2)", "stress", 4)
    (rating,) = study.ratings.by_event("tester").values()
    assert {f: mark.grade for f, mark in rating.marks.items()} == {"training": 1, "stress": 4}


def test_the_id_column_of_ratings_is_the_one_that_names_reports(study, write):
    table = write("r.csv", "#,Date,Ref,training\n1,2020-01-01,007,2\n2,2020-01-02,8,5\n")
    with pytest.raises(hra.INPUT_ERRORS, match="ids may be in Date, Ref"):
        study.ratings.import_table(table)
    study.reports.import_files(write("a.csv", "id,text\n007,a valve\n008,a pump\n"))
    with pytest.raises(hra.INPUT_ERRORS, match=r"no report 8, but it has 008.*keep_rows='3'"):
        study.ratings.import_table(table)
    study.ratings.import_table(table, layout=hra.Layout(keep_rows=3))
    assert study.ratings.get("007", "r").marks["training"].grade == 2


def test_a_quotation_does_not_follow_its_grade_to_the_other_side(study, write):
    study.reports.import_files(write("a.csv", "id,text\nA,Step 4 was unclear.\n"))
    study.ratings.rate("A", "procedures", 2, "was unclear")
    assert study.ratings.rate("A", "procedures", 1).marks["procedures"].quote == "was unclear"
    study.ratings.import_table(write("tester.csv", "id,procedures\nA,5\n"))
    assert study.ratings.get("A", "tester").marks["procedures"] == hra.Mark(grade=5)


def test_the_revision_imported_last_is_the_latest_also_after_an_undo(study):
    def add(*endings):
        text = "The crew shut the wrong valve at night, "
        study.reports.add([hra.Report(id="A", text=text + each) for each in endings])

    add("first")
    add("second", "last")
    study.undo()
    add("other", "last")
    assert study.reports.latest("A").text.endswith("last")


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege there")
def test_nothing_in_a_folder_is_passed_over_unsaid(study, tmp_path, write):
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
        write(f"{name}/{name}.txt", f"A report from {name}.")
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/lost.txt").symlink_to(tmp_path / "absent.txt")
    imported = study.reports.import_files(tmp_path / "in", skip_unreadable=True)
    assert study.reports.search() == ["in", "elsewhere"]
    assert "lost.txt cannot be read" in imported.notes[0]
