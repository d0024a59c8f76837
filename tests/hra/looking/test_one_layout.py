"""Every reader takes the same layout, which is kept, shown, and can be used again."""

import pytest

import hra

GRADES = [["id", "stress", "training"], ["E1", 1, 4], ["E2", 3, 2], ["E3", 5, 1], ["E4", 2, 2]]
TLX = [
    ["participant", "mental", "physical", "temporal", "performance", "effort", "frustration"],
    ["P1", 60, 20, 50, 30, 70, 10],
    ["P2", 80, 25, 70, 50, 90, 55],
]
GROUPS = [["group", "x"], ["A", 1.5], ["A", 2.25], ["A", 7], ["B", 11], ["B", 14.5], ["B", 19]]
GAZE = [["time", "x", "y"], *([n / 10, 100 + 7 * n, 300 - n * n] for n in range(12))]
EVENTS = [["id", "hep"], ["OP-1", 0.01], ["OP-2", 0.004]]


def ratings(study, path, layout):
    study.ratings.import_table(path, "ann", layout=layout)
    marks = [study.ratings.get(report.id, "ann").marks for report in study.reports.all()]
    return [{factor: mark.grade for factor, mark in each.items()} for each in marks]


def reports(study, path, layout):
    study.reports.import_files(path, layout=layout)
    return [(report.id, report.text) for report in study.reports.all()]


def events(study, path, layout):
    study.failures.import_files(path, layout=layout)
    return {id_: study.failures.get(id_).hep for id_ in study.failures.ids()}


READERS = {
    "ratings": (GRADES, ratings),
    "reports": ([["id", "text"], ["E1", "A valve; left shut"], ["E2", "Late"]], reports),
    "events": (EVENTS, events),
    "comparisons": (
        [["a", "b", "value"], ["heat", "noise", 3], ["heat", "glare", 5], ["noise", "glare", 2]],
        lambda _, path, layout: hra.ahp(path, layout=layout).weights,
    ),
    "scores": (
        TLX,
        lambda _, path, layout: hra.score_questionnaires(path, layout=layout)[0].scales,
    ),
    "groups": (
        GROUPS,
        lambda _, path, layout: hra.compare_groups(path, "group", layout=layout).measures["x"].p,
    ),
    "gaze": (
        GAZE,
        lambda _, path, layout: hra.gaze_map(path, reading=hra.Reading(layout=layout)).shares,
    ),
}


def among_other_things(rows, sheet, workbook):
    padded = [["Notes", "9", "8"], [], *(["x", "", *row, "", "y"] for row in rows), [], ["End", 1]]
    area = f"C3:{chr(ord('B') + len(rows[0]))}{len(rows) + 2}"
    return workbook("a.xlsx", Cover=[["Title"]], Data=padded), {"range": f"Data!{area}"}


def with_its_own_marks(rows, sheet, workbook):
    path = sheet("a.csv", rows, delimiter="#", quotechar="'", quoting=1)
    return path, {"separator": "#", "quotes": "single"}


def turned(rows, sheet, workbook):
    return sheet("a.csv", zip(*rows, strict=True)), {"transpose": True}


def without_headings(rows, sheet, workbook):
    return sheet("a.csv", rows[1:]), {"headings": rows[0]}


def in_another_language(rows, sheet, workbook):
    theirs = [f"Spalte {chr(ord('p') + n)}" for n in range(len(rows[0]))]
    path = sheet("a.csv", [[*theirs, "Rest"], *([*row, "z"] for row in rows[1:])])
    return path, {"column_map": dict(zip(rows[0], theirs, strict=True)), "drop_columns": "Rest"}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "form", [among_other_things, with_its_own_marks, turned, without_headings, in_another_language]
)
def test_a_layout_gives_the_clean_files_result(tmp_path, sheet, workbook, reader, form):
    rows, read = READERS[reader]
    path, parts = form(rows, sheet, workbook)
    saved = hra.Layout(**parts).save(tmp_path / "layout.yaml")
    with (
        hra.create_study(tmp_path / "a.hra") as first,
        hra.create_study(tmp_path / "b.hra") as second,
    ):
        clean = read(first, sheet("clean.csv", rows), hra.Layout())
        assert read(second, path, hra.Layout(saved=saved)) == clean


def test_it_is_saved_used_next_month_and_shown_in_the_report(sheet, study, run, page, tmp_path):
    def month(name, id_, word):
        return sheet(name, [["Export"], ["Nr", "Druck"], [id_, word]], delimiter=";")

    saved = tmp_path / "layout.yaml"
    how = ["--column-map", "id=Nr,stress=Druck", "--scale", "hoch=1,gering=5", "--rater", "ann"]
    first = run(
        "ratings",
        "import",
        study.path,
        month("may.csv", "E1", "hoch"),
        *how,
        "--save-layout",
        saved,
    )
    assert first.code == 0, first.err
    june = month("june.csv", "E2", "gering")
    assert run("ratings", "import", study.path, june, "--layout", saved, "--rater", "ann").code == 0
    assert [study.ratings.get(id_, "ann").marks["stress"].grade for id_ in ("E1", "E2")] == [1, 5]
    assert "--column-map stress=Druck --scale hoch=1,gering=5" in page(study, tmp_path / "r.html")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"range": "F7:B3"}, "is no range"),
        ({"range": "X50:Z60"}, "Its cells lie in A1:B7"),
        ({"column_map": "x=Nothing"}, "has no column Nothing"),
        ({"headings": "a,b,c"}, "has 2 columns"),
        ({"separator": "ab"}, "one character"),
        ({"scale": "low=1,Low=2"}, "has Low twice"),
    ],
)
def test_a_layout_that_cannot_hold_is_refused(sheet, parts, message):
    with pytest.raises(hra.HraError, match=message):
        hra.compare_groups(sheet("a.csv", GROUPS), "group", layout=hra.Layout(**parts))


@pytest.mark.parametrize("reader", [name for name in READERS if name != "groups"])
def test_a_file_is_offered_to_its_reader(sheet, reader):
    look = hra.look(sheet("a.csv", READERS[reader][0]))
    assert (look.reader, look.problem) == (reader, "")


def test_a_look_says_what_each_row_and_column_is_taken_for(sheet, run):
    rows = [["Ratings of May"], *([*row, note] for row, note in zip(GRADES, "rabcd", strict=True))]
    look = run("look", sheet("a.csv", rows), "--skip-rows", "4", "--json").json
    assert [column["role"] for column in look["columns"]] == [
        "id",
        "stress",
        "training",
        "left out",
    ]
    assert (look["heading_lines"], look["lines_left_out"]) == ([2], [1, 4])


def test_csv_has_the_mark_that_excel_needs_and_no_control_characters(sheet, run, tmp_path):
    path = sheet("t.csv", [TLX[0], ["Zoë\x1b[31m\x07", *TLX[1][1:]]])
    assert run("experiment", "score", path, "-o", tmp_path / "out.csv").code == 0
    written = (tmp_path / "out.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf") and "Zoë" in written.decode("utf-8-sig")
    assert not {*written} & {0x1B, 0x07}


def test_next_months_file_loses_no_row_and_keeps_its_columns(workbook, study, run, tmp_path):
    def month(name, ids):
        rows = [["", id_, f"Text {id_}", "", "aside"] for id_ in ids]
        footer = [["", f"Sum: {len(ids)} reports"], [], ["", "Old", "An old one"]]
        return workbook(name, Log=[["Log"], ["", "Ref", "Story"], *rows, *footer])

    saved, how = tmp_path / "log.yaml", ["--id", "Ref", "--text", "C", "--range", "B2:C5"]
    may = month("may.xlsx", ["A1", "A2"])
    assert (
        run(
            "reports", "import", study.path, may, *how, "--skip-rows", "5", "--save-layout", saved
        ).code
        == 0
    )
    june = [
        "reports",
        "import",
        study.path,
        month("june.xlsx", ["B1", "B2", "B3"]),
        "--layout",
        saved,
    ]
    assert "--skip-rows 6" in run(*june).err
    assert run(*june, "--skip-rows", "6").code == 0
    texts = {report.id: report.text for report in study.reports.all()}
    assert texts == {id_: f"Text {id_}" for id_ in ("A1", "A2", "B1", "B2", "B3")}
    with pytest.raises(hra.HraError, match="read_layout"):
        hra.Layout(saved=saved)


def test_a_factor_analysis_keeps_its_saved_columns_in_python(sheet, run, tmp_path):
    rows = [
        ["a", "b", "c", "age"],
        *([n % 5, n * n % 7, n % 3, 20 + n * 7 % 11] for n in range(30)),
    ]
    path, saved = sheet("a.csv", rows), tmp_path / "a.yaml"
    assert run("factor", path, "--columns", "A:C", "--save-layout", saved).code == 0
    assert hra.factor_table(path, **hra.read_layout(saved)).to_dict()["variables"] == [
        "a",
        "b",
        "c",
    ]
