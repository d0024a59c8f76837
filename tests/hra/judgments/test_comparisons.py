from datetime import date

import pytest

import hra

WEIGHTS = {"w": 0.5476, "x": 0.1266, "y": 0.2699, "z": 0.0559}
SQUARE = ",w,x,y,z\nw,1,4,3,7\nx,1/4,1,1/3,3\ny,1/3,3,1,5\nz,1/7,1/3,1/5,1\n"
TYPED_AS = {
    "fractions": SQUARE,
    "decimals": SQUARE.replace("1/3", "0.33").replace("1/7", "0.14").replace("1/5", ".2"),
    "decimal commas": SQUARE.replace(",", ";").replace("1/3", "0,333").replace("1/7", "0,143"),
    "upper triangle": "over,w,x,y,z\nw,,4,3,7\nx,,,1/3,3\ny,,,,5\nz\n",
    "lower triangle": ",w,x,y,z\nw,1\nx,1/4,1\ny,1/3,3,1\nz,1/7,1/3,1/5,1\n",
    "rows in another order and case": (
        ",w,x,y,z\nZ,1/7,1/3,1/5,1\nW,1,4,3,7\nY,1/3,3,1,5\nX,1/4,1,1/3,3\n"
    ),
    "no corner": SQUARE[1:],
    "a title": "Judgments of 3 May\n\n" + SQUARE,
    "pairs": "A,B,Value\nw,x,4\nw,y,3\nz,w,0.14\nx,y,1/3\nx,z,3\ny,z,5\n",
}


@pytest.mark.parametrize("how", TYPED_AS)
def test_comparisons_as_people_type_them(write, how):
    result = hra.ahp(write("one.csv", TYPED_AS[how]))
    assert result.weights == pytest.approx(WEIGHTS, abs=1e-4)
    assert result.consistency_ratio == pytest.approx(0.044, abs=1e-3)


def test_items_may_be_called_a_b_and_value(write):
    result = hra.ahp(write("one.csv", ",a,b,value\na,1,2,4\nb,,1,2\nvalue,,,1\n"))
    assert result.weights == pytest.approx({"a": 4 / 7, "b": 2 / 7, "value": 1 / 7})


def test_experts_combine_by_the_geometric_mean(write):
    first = write("first.csv", "a,b,value\ntraining,stress,2\n")
    second = write("second.csv", "a,b,value\nStress Level,Training,1/8\n")
    result = hra.ahp(first, second)
    assert result.weights == pytest.approx({"training": 0.8, "stress": 0.2})
    assert result.experts["second"].weights["training"] == pytest.approx(8 / 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE.replace("x,1/4", "x,4"), "line 3, column w: x over w is 4, but w over x is 4"),
        (SQUARE.replace("z,1/7", "z,1/8"), "z over w is 1/8"),
        (SQUARE.replace("1/9", "").replace(",7", ",9").replace("1/7", "1/8"), "z over w is 1/8"),
        (SQUARE.replace(",7", ",12"), "line 2, column z: 12 is not a comparison"),
        (SQUARE.replace(",7", ",0"), "0 is not a comparison"),
        (SQUARE.replace("w,1,", "w,2,"), "w against itself"),
        (SQUARE.replace("1/3,3\n", "03-Jan,3\n"), "is a date"),
        (SQUARE.replace("\nz,", "\nq,"), "rows w, x, y, q"),
        ("a,b,value\nw,x,2\ny,z,2\n", "No judgment links y, z to w"),
        ("x,y\n1,2\n", "not a table of comparisons"),
    ],
)
def test_faulty_comparisons_are_refused(write, text, message):
    with pytest.raises(hra.INPUT_ERRORS, match=message):
        hra.ahp(write("one.csv", text))


def test_a_fraction_that_a_spreadsheet_made_a_date(workbook):
    path = workbook("one.xlsx", S=[["", "w", "x"], ["w", 1, date(2026, 1, 3)], ["x", 3, 1]])
    with pytest.raises(hra.HraError, match=r"row 2, column x.*is a date"):
        hra.ahp(path)


@pytest.mark.parametrize("names", ["ABC", ("T<5", "T>5", "T")])
def test_pairs_of_items_with_short_names(write, names):
    text = "a,b,value\n{0},{1},2\n{0},{2},4\n{1},{2},2\n".format(*names)
    weights = dict(zip(names, (4 / 7, 2 / 7, 1 / 7), strict=True))
    assert hra.ahp(write("one.csv", text)).weights == pytest.approx(weights)
