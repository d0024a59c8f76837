"""A table gives one result however it was saved, or a message that names the cause."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import hra

NUMBERS = np.random.default_rng(0).normal(size=(12, 3)).round(2)
CLEAN = "x,y,z\n" + "".join(",".join(map(str, row)) + "\n" for row in NUMBERS)
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "title and empty rows": "Survey of 2020,,\n\n" + CLEAN.replace("\n", "\n,,\n", 3),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "row numbers": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.split())),
    "counted cases": "".join(f"{i or 'Case'},{line}\n" for i, line in enumerate(CLEAN.split())),
    "ids and text": "".join(
        f"{i or 'ID'},{line},{'ab'[i % 2]}\n" for i, line in enumerate(CLEAN.split())
    ),
}


def line_of(values, decimals):
    return ",".join(f"{each:.{decimals}f}" for each in values) + "\n"


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_table_as_people_save_it(write, how):
    result = hra.factor_table(write("t.csv", SAVED_AS[how]))
    assert result.variables == ("x", "y", "z")
    assert result.correlations == pytest.approx(np.corrcoef(NUMBERS.T))


def test_the_data_is_found_on_a_second_sheet(workbook):
    data = [["Survey"], [], ["x", "y", "z"], *NUMBERS.tolist()]
    result = hra.factor_table(workbook("t.xlsx", Notes=[["Read me"]], Data=data))
    assert result.correlations == pytest.approx(np.corrcoef(NUMBERS.T))
    twice = workbook("u.xlsx", A=data, B=data[:-1])
    with pytest.raises(hra.HraError, match="sheet='A' or sheet='B'"):
        hra.factor_table(twice)
    assert hra.factor_table(twice, sheet="b").cases == 11


def test_another_encoding_is_asked_for(write):
    path = write("t.csv", CLEAN.replace("x", "é").encode("cp1252"))
    with pytest.raises(hra.HraError, match="encoding='cp1252'"):
        hra.factor_table(path)
    assert hra.factor_table(path, encoding="cp1252").variables[0] == "é"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (CLEAN + "1,2\n", "line 14 has 2 cells under 3"),
        (CLEAN + "1,2,3,4\n", "line 14 has 4 cells under 3"),
        (CLEAN + "1,2,x3\n", "line 14, column z: x3 is not a number"),
        (CLEAN + '1,2,"1,234"\n', "thousands"),
        (CLEAN + '1,2,"3\n', "line 14: a quoted cell"),
        (CLEAN + "1,2,3,late\n4,5,6,ill\n", "line 14 has 4 cells under 3"),
        (SAVED_AS["row numbers"] + "Total,1,2,3\n", "skip_rows='14'"),
        (CLEAN + line_of(NUMBERS.sum(0), 2), "skip_rows='14'"),
        (SAVED_AS["row numbers"] + "Summe," + line_of(NUMBERS.sum(0), 2), "skip_rows='14'"),
        (CLEAN + line_of(NUMBERS.mean(0), 2) + line_of(NUMBERS.std(0), 2), "_rows='14,15'"),
        (CLEAN + line_of(NUMBERS.mean(0), 17), "skip_rows='14'"),
        (CLEAN.partition("\n")[2], "numbers where the headings"),
        (CLEAN.replace("y", "x"), "2 columns are headed x"),
        ("id,training,stress\n" + "a,0,2\nb,1,3\nc,4,0\n", "`coding`"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(write, text, message):
    with pytest.raises(hra.INPUT_ERRORS, match=message):
        hra.factor_table(write("t.csv", text))


@pytest.mark.parametrize("name", ["t.xlsx", "t.sav"])
def test_a_file_that_is_not_what_its_name_says(write, name):
    with pytest.raises(hra.HraError, match="cannot be read as"):
        hra.factor_table(write(name, CLEAN))


def test_a_sheet_is_chosen_by_its_exact_name_first(workbook):
    data = [["x", "y", "z"], *NUMBERS.tolist()]
    path = workbook("t.xlsx", **{"1.1": data, "11": data[:-1]})
    assert hra.factor_table(path, sheet="1.1").cases == 12


def test_an_spss_date_past_the_calendar_is_refused(tmp_path):
    data = pd.DataFrame({"x": [1e300]})
    pyreadstat.write_sav(data, tmp_path / "t.sav", variable_format={"x": "DATE11"})
    with pytest.raises(hra.HraError, match="cannot be read as an SPSS"):
        hra.factor_table(tmp_path / "t.sav")


def test_a_last_case_in_the_middle_of_the_scale_is_no_mean(write):
    rows = ["1,2,5", "5,4,1", "2,1,3", "4,5,3", "3,2,2", "3,4,4", "3,3,3"]
    assert hra.factor_table(write("t.csv", "\n".join(["x,y,z", *rows]))).cases == 7


def with_formulas(path, stored):
    """Column z is calculated, and the file holds what `stored` makes of each result."""
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_formula("A1", "=1+1")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, "xyz")
        for number, (x, y, z) in enumerate(NUMBERS.tolist(), 1):
            sheet.write_row(number, 0, [x, y])
            sheet.write_formula(number, 2, f"=0+{z}", value=stored(z))
    return path


def test_formulas_count_by_their_results_whatever_other_sheets_hold(tmp_path):
    result = hra.factor_table(with_formulas(tmp_path / "t.xlsx", float))
    assert result.correlations == pytest.approx(np.corrcoef(NUMBERS.T))


@pytest.mark.parametrize("result", ["<v>0</v>", "<v></v>", "<v />", ""])
def test_formulas_that_were_never_calculated_are_no_zeros_or_blanks(tmp_path, result):
    path = tmp_path / "u.xlsx"
    with ZipFile(with_formulas(tmp_path / "t.xlsx", lambda _: 0)) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f><v>0</v>", f"</f>{result}".encode()))
    for read in (hra.factor_table, lambda each: hra.compare_groups(each, group="x", sheets="Data")):
        with pytest.raises(hra.HraError, match="sheet Data, cell C2 has a formula that was never"):
            read(path)
