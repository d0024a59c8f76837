"""What a table leaves open is asked about, and the answer gives the clean table's result."""

import json
import zipfile

import numpy as np
import pytest
import xlsxwriter

import hra
from benchmarks.recordings import table
from hra.model.spreadsheets import grid_of, whole_table
from hra.ratings.kinds import FACTOR_RESULT, TABLE
from hra.tables.missing_codes import stray_codes
from hra.tables.reading import read_table

RANDOM = np.random.default_rng(3)
ITEMS = np.clip(RANDOM.normal(3, 1, (40, 1)) + RANDOM.normal(0, 1, (40, 4)), 1, 5).round()
TWO = ["bad", "fine"]
NODES = {
    "stress": {"states": TWO, "table": [0.5, 0.5]},
    "slip": {"states": ["yes", "no"], "parents": ["stress"], "table": [[0.5, 0.5]] * 2},
}


def survey(folder, values=ITEMS, headings="a,b,c,d"):
    return table(folder / "survey.csv", headings, ([f"{v:.10g}" for v in row] for row in values))


def with_code(code):
    values = ITEMS.copy()
    values[7, 0] = code
    return values


@pytest.mark.parametrize("code", [-99, 999, 99, 9, -1, -9999])
def test_a_code_is_asked_about(tmp_path, code):
    path = survey(tmp_path, with_code(code))
    with pytest.raises(hra.INPUT_ERRORS, match=f"line 9, column a: .*missing='{code}'"):
        hra.factor_table(path)
    missing = hra.factor_table(path, layout=hra.Layout(missing=code))
    assert missing.correlations[0] == pytest.approx(np.corrcoef(np.delete(ITEMS, 7, 0).T)[0])
    assert any(f"as asked: {code}, in a (1)" in note for note in missing.notes)
    real = hra.factor_table(path, layout=hra.Layout(keep_values=code))
    assert real.correlations == pytest.approx(np.corrcoef(with_code(code).T))


@pytest.mark.parametrize(
    "values", [[*range(1, 11)] * 2, [-1, 0, 1] * 8, [*range(60, 99, 3), 99], [-3, -2, -1, 0, 2]]
)
def test_a_value_among_its_neighbours_is_no_code(values):
    assert stray_codes(np.array(values, dtype=float)) == []


def test_a_code_of_one_column_is_a_value_of_another(tmp_path):
    years = np.arange(40) * 7 % 13 + 0.0
    years[0] = 2.5
    path = survey(tmp_path, np.column_stack([with_code(9), years]), "a,b,c,d,years")
    with pytest.raises(hra.INPUT_ERRORS, match="missing='a:9'"):
        hra.factor_table(path)
    result = hra.factor_table(path, layout=hra.Layout(missing="a:9"))
    assert result.correlations[1, 4] == pytest.approx(np.corrcoef(ITEMS[:, 1], years)[0, 1])


@pytest.mark.parametrize(
    "ids",
    [
        5000 + RANDOM.integers(1, 5, 40).cumsum(),
        RANDOM.permutation(40),
        RANDOM.choice(10**6, 40, replace=False),
        np.arange(40) // 2,
    ],
)
@pytest.mark.parametrize("place", [0, 2, 4])
def test_ids_are_no_item(tmp_path, ids, place):
    values, names = np.insert(ITEMS, place, ids, axis=1), [*"abcd"]
    path = survey(tmp_path, values, ",".join([*names[:place], "vastaaja", *names[place:]]))
    with pytest.raises(hra.INPUT_ERRORS, match=r"columns=.'a', 'b', 'c', 'd'.*vastaaja:all"):
        hra.factor_table(path)
    kept = hra.factor_table(path, layout=hra.Layout(keep_values="vastaaja:all"))
    assert kept.correlations == pytest.approx(np.corrcoef(values.T))


def test_a_heading_alone_drops_no_item(tmp_path):
    assert len(hra.factor_table(survey(tmp_path, ITEMS, "a,b,c,update")).variables) == 4
    with pytest.raises(hra.INPUT_ERRORS, match="ID may hold ids"):
        hra.factor_table(survey(tmp_path, ITEMS, "a,b,c,ID"))


def test_a_recorded_analysis_keeps_its_layout(study, run, tmp_path):
    path = survey(tmp_path, with_code(-99))
    options = ("--missing", "-99", "--skip-rows", "2", "--skip-rows", "3", "--json")
    shown = json.loads(run("factor", study.path, "--table", path, "--record", *options).out)
    again = study.analyses.run_factors(study.analyses.factor_settings()["survey.csv"])
    assert again.correlations[0] == pytest.approx(np.corrcoef(np.delete(ITEMS, [0, 1, 7], 0).T)[0])
    assert "Skipped, as asked: survey.csv, line(s) 2, 3." in shown["notes"]
    assert not study.analyses.recorded()[0].out_of_date


@pytest.mark.parametrize("value", [-99, 3])
def test_a_result_that_was_recorded_with_its_codes_is_out_of_date(study, tmp_path, value):
    layout = hra.Layout(keep_values=-99)
    study.analyses.factor(table=survey(tmp_path, with_code(value)), record=True, layout=layout)
    store = study._store
    stored, result = (store.require(k, "survey.csv") for k in (TABLE, FACTOR_RESULT))
    with store.action("Store it without a layout") as change:
        change.put(TABLE, "survey.csv", stored.model_copy(update={"layout": hra.Layout()}))
        inputs = {"the table survey.csv": store.hash(TABLE, "survey.csv")}
        change.put(FACTOR_RESULT, "survey.csv", result.model_copy(update={"inputs": inputs}))
    assert study.analyses.recorded()[0].out_of_date == (value == -99)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"skip_rows": "two"}, "numbers of lines"),
        ({"skip_rows": 99}, "ends at line 41"),
        ({"skip_rows": "1-41"}, "leaves nothing"),
        ({"skip_rows": 3, "keep_rows": 3}, "both skipped and kept"),
        ({"skip_rows": "other.csv:3"}, "the tables are: survey.csv"),
        ({"missing": "nope:9"}, "has no column nope"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(tmp_path, layout, message):
    with pytest.raises(hra.INPUT_ERRORS, match=message):
        hra.factor_table(survey(tmp_path), layout=hra.Layout(**layout))


def test_a_line_of_several_files_names_its_file(write):
    square = ",a,b\na,1,3\nb,1/3,1\n"
    files = write("x.csv", square), write("y.csv", square + "sum,1.33,4\n")
    with pytest.raises(hra.INPUT_ERRORS, match="whose line 4"):
        hra.ahp(*files, layout=hra.Layout(skip_rows=4))
    weights = hra.ahp(*files, layout=hra.Layout(skip_rows="y.csv:4"))
    assert weights.weights == pytest.approx({"a": 0.75, "b": 0.25})
    assert weights.notes == ("The table of y was read with --skip-rows 4.",)


def merged_book(path, rows, merges):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
        for cells, value in merges.items():
            sheet.merge_range(cells, value, book.add_format())
    return path


def test_a_merged_cell_holds_for_all_that_it_spans(study, tmp_path):
    rows = [
        [],
        ["id", "stress", "training", "teamwork"],
        ["R1"],
        ["R2", None, 4, 5],
        ["R3", 5, 3, 3],
    ]
    merges = {"B1:E1": "Ratings of May", "C3:C4": 1, "D3:E3": 2}
    study.ratings.import_table(merged_book(tmp_path / "a.xlsx", rows, merges))
    grades = [
        {f: m.grade for f, m in study.ratings.get(r, "a").marks.items()} for r in ("R1", "R2")
    ]
    assert grades == [
        {"stress": 1, "training": 2, "teamwork": 2},
        {"stress": 1, "training": 4, "teamwork": 5},
    ]


def test_a_row_that_is_only_taller_counts_once(tmp_path):
    path = merged_book(tmp_path / "a.xlsx", [["stress", "slip"]], {"B2:B3": "bad", "C2:C3": "yes"})
    assert hra.learn(hra.Network({"nodes": NODES}), path).cases == 1


def test_a_merged_count_is_asked_about(tmp_path):
    rows = [["stress", "slip", "count"], ["bad", "yes"], ["bad", "no"], ["fine", "no", 3]]
    path, network = (
        merged_book(tmp_path / "a.xlsx", rows, {"D2:D3": 7}),
        hra.Network({"nodes": NODES}),
    )
    with pytest.raises(hra.INPUT_ERRORS, match="row 3, column count: one merged cell"):
        hra.learn(network, path)
    assert hra.learn(network, path, layout=hra.Layout(keep_rows=3)).cases == 17


def test_a_heading_of_two_rows_is_no_case(study, tmp_path):
    rows = [[None, "stress"], [None, "1 to 5"], ["R1", 2]]
    path = merged_book(tmp_path / "a.xlsx", rows, {"B1:B2": "id"})
    with pytest.raises(hra.INPUT_ERRORS, match="headings span rows 1 and 2"):
        study.ratings.import_table(path)
    assert study.ratings.import_table(path, layout=hra.Layout(skip_rows=2)).reports == 1


def test_merged_cells_of_an_open_document(tmp_path):
    def cell(text, span=""):
        start = f'<table:table-cell {span} office:value-type="string">'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("id") + cell("level"),
        cell("a") + cell("high", 'table:number-rows-spanned="2"'),
        cell("b") + "<table:covered-table-cell/>",
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read_table(tmp_path / "a.ods", bool).grid.rows[2].cells == ["b", "high"]


def trained(tmp_path, heading, column, **reading):
    rows = [(f"P{n // 4}", n % 2, ITEMS[n, 0] + n % 2 / 2, column[n]) for n in range(40)]
    path = table(tmp_path / "a.csv", f"person,label,x,{heading}", rows)
    fitted = hra.train("logged-value", path, "label", "person", reading=hra.Reading(**reading))
    return [each.column for each in fitted.inputs]


def test_a_duration_is_not_dropped_as_a_clock(tmp_path):
    durations = np.random.default_rng(4).uniform(20, 90, 40).round(1)
    with pytest.raises(hra.HraError, match="time='none'"):
        trained(tmp_path, "seconds", durations)
    assert trained(tmp_path, "seconds", durations, time="none") == ["x", "seconds"]
    assert trained(tmp_path, "seconds", np.arange(40) % 4 * 30) == ["x"]


def test_a_generator_learns_from_no_ids_or_codes(tmp_path):
    with pytest.raises(hra.HraError, match=r"ignore=\['badge'"):
        trained(tmp_path, "badge", 700 + np.arange(40) // 4 * 3)
    with pytest.raises(hra.HraError, match="missing='9'"):
        trained(tmp_path, "y", with_code(9)[:, 0])


@pytest.mark.parametrize(
    ("text", "options", "cases"),
    [
        ("stress,slip,Anzahl\nbad,yes,7\nbad,no,3\nfine,no,20\n", {"count": "Anzahl"}, 30),
        ("stress,slip,n\nbad,yes,1\nbad,no,2\nfine,no,3\n", {"count": "n"}, 6),
        ("n,stress,slip\n17,bad,yes\n4,bad,yes\n31,fine,no\n", {"ignore": ["n"]}, 3),
        ("stres,slip\nbad,yes\nfine,no\n", {"ignore": ["stres"]}, 2),
        ("stress,slip\nbad,yes\n-99,no\n", {"layout": hra.Layout(missing=-99)}, 2),
        (
            "stress,slip,count\nbad,yes,7\nbad,no,13\nbad,,20\nfine,no,5\n",
            {"layout": hra.Layout(skip_rows=4)},
            25,
        ),
    ],
)
def test_cases_that_can_be_read_two_ways(write, text, options, cases):
    network, path = hra.Network({"nodes": NODES}), write("a.csv", text)
    with pytest.raises(hra.INPUT_ERRORS, match=r"`(count|ignore|missing)`|(missing|skip_rows)="):
        hra.learn(network, path)
    assert hra.learn(network, path, **options).cases == cases


def in_two_folders(tmp_path, name, first, second):
    for folder, text in (("north", first), ("south", second)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(text)
    return tmp_path / "north" / name, tmp_path / "south" / name


def test_a_second_crews_file_does_not_replace_the_first(tmp_path):
    north, south = in_two_folders(
        tmp_path, "runs.csv", "stress\nbad\n", "stress\nfine\nfine\nfine\n"
    )
    network = hra.learn(hra.Network({"nodes": NODES}), north, sample_size=0).network
    with pytest.raises(hra.HraError, match="`earlier` keep"):
        hra.learn(network, south)
    assert hra.learn(network, south, earlier="replace").network.table("stress")[0] == 0
    both = hra.learn(network, south, earlier="keep").network
    assert both.table("stress")[0] == pytest.approx(1 / 4)
    south.write_text("stress\nfine\n")
    assert hra.learn(both, south).network.table("stress")[0] == pytest.approx(1 / 2)


def test_a_second_raters_file_does_not_replace_the_first(study, tmp_path):
    north, south = in_two_folders(tmp_path, "sheet.csv", "id,stress\nR1,1\n", "id,stress\nR1,4\n")
    study.ratings.import_table(north)
    with pytest.raises(hra.HraError, match="`rater`"):
        study.ratings.import_table(south)
    north.write_text("id,stress\nR1,2\n")
    assert study.ratings.import_table(north).replaced == 1


def test_a_second_experts_file_does_not_replace_the_first(study, tmp_path):
    north, south = in_two_folders(tmp_path, "ahp.csv", "a,b,value\nx,y,3\n", "a,b,value\nx,y,4\n")
    study.judgments.import_tables(north, node="sa")
    with pytest.raises(hra.HraError, match="`corrects`"):
        study.judgments.import_tables(south, node="sa")
    corrected = study.judgments.import_tables(south, node="sa", corrects=True)
    assert corrected.weights.weights["x"] == pytest.approx(0.8)


def test_a_table_that_fits_both_ways_round_needs_its_parents_name():
    states = ["a", "b", "c"]
    nodes = {"x": {"states": states}, "y": {"states": states, "parents": ["x"]}}
    spec = hra.Network({"nodes": nodes}).table_spec("y")
    text = "\ta\tb\tc\na\t.7\t.2\t.1\nb\t.1\t.7\t.2\nc\t.2\t.1\t.7"
    with pytest.raises(hra.HraError, match="both ways round"):
        whole_table(spec, grid_of(text))
    assert whole_table(spec, grid_of("x" + text))[0] == [0.7, 0.2, 0.1]


def test_a_gap_under_a_parent_is_not_filled(write):
    nodes = NODES | {"z": {"states": TWO, "parents": ["slip", "stress"]}}
    network, head = hra.Network({"nodes": nodes}), "slip,stress,bad,fine\nyes,bad,1,2\n"
    assert hra.learn_counts(network, write("a.csv", head + ",fine,3,4\n"), "z").cases == 10
    with pytest.raises(hra.HraError, match="line 3 lacks the state"):
        hra.learn_counts(network, write("b.csv", head + "no,,3,4\n"), "z")


def test_a_document_with_an_ambiguous_date_says_so(study, write):
    result = study.reports.import_files(write("a.txt", "Trip\nDate: 03.04.2020\nThe pump ran."))
    assert study.reports.get("a").date == ""
    assert "--date-order" in result.notes[0]


def test_priors_are_not_set_on_the_best_state(study, write):
    nodes = {
        "stress": {"states": ["low", "high"], "table": [0.7, 0.3]},
        "sa": {
            "states": ["lost", "kept"],
            "parents": ["stress"],
            "table": [[0.1, 0.9], [0.6, 0.4]],
        },
    }
    study.networks.add(hra.Network({"name": "crew", "nodes": nodes}))
    study.ratings.import_table(
        write("a.csv", "id,stress,failure\nR1,1,perception\nR2,4,perception\n")
    )
    with pytest.raises(hra.HraError, match="the first is not the worst"):
        study.priors.set("fit", target="sa=lost")


def test_a_grade_that_a_rater_erased_is_erased_by_the_merge(study, write):
    study.reports.import_files(write("r.csv", "id,text\nR1,A valve.\n"))
    study.ratings.import_table(write("kim.csv", "id,stress,training\nR1,2,4\n"))
    back = write("back.csv", "id,rater,stress,training,as sent\nR1,kim,,4,stress=2 training=4\n")
    study.team.merge(back)
    assert [*study.ratings.get("R1", "kim").marks] == ["training"]
