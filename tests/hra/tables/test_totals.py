"""Rows of totals are refused by their numbers, and nobody is dropped for a name."""

import re

import numpy as np
import pytest
from scipy import stats

import hra
from benchmarks.recordings import table
from hra.tables.grid import Row
from hra.tables.totals import find_totals

VALUES = np.random.default_rng(0).uniform(10, 90, (12, 2)).round(1)
PEOPLE = [(f"P{n}", "AB"[n // 6], *own) for n, own in enumerate(VALUES)]
A, B = VALUES[:6], VALUES[6:]
HEADINGS = "participant,group,rt,errors"
WELCH = pytest.approx(stats.ttest_ind(A[:, 0], B[:, 0], equal_var=False).pvalue)


def row(label, group, numbers):
    return (label, group, *np.round(numbers, 2))


def footer(group, own):
    named = {"Mean": own.mean(0), "SD": own.std(0, ddof=1), "Max": own.max(0), "N": [6, 6]}
    return [row(label, group, numbers) for label, numbers in named.items()]


def p_value(path, **layout):
    return hra.compare_groups(path, "group", layout=hra.Layout(**layout)).measures["rt"].p


def refused_lines(path, **layout):
    with pytest.raises(hra.INPUT_ERRORS, match="keep_rows=") as refusal:
        p_value(path, **layout)
    return re.search(r"skip_rows='([\d,]*\d)", str(refusal.value))[1]


def totals(text):
    return find_totals([Row(n, line.split(",")) for n, line in enumerate(text.split(), 1)])


@pytest.mark.parametrize("label", ["Grand Total", "Yhteensä", "合計", ""])
@pytest.mark.parametrize(
    ("group", "numbers"), [("", VALUES.sum(0)), ("A", A.sum(0)), ("B", B.mean(0)), ("", A.mean(0))]
)
def test_a_total_is_refused_however_it_is_headed(tmp_path, label, group, numbers):
    path = table(tmp_path / "a.csv", HEADINGS, [*PEOPLE, row(label, group, numbers)])
    assert refused_lines(path) == "14"
    assert p_value(path, skip_rows=14) == WELCH


def test_one_refusal_names_the_whole_footer_of_each_group(tmp_path):
    rows = [*PEOPLE[:6], *footer("A", A), *PEOPLE[6:], *footer("B", B)]
    path = table(tmp_path / "a.csv", HEADINGS, rows)
    assert refused_lines(path) == "8,9,10,11,18,19,20,21"
    assert p_value(path, skip_rows="8-11,18-21") == WELCH


def test_a_deviation_does_not_count_once_its_mean_is_skipped(tmp_path):
    rows = [*PEOPLE, row("", "B", VALUES.mean(0)), row("", "B", VALUES.std(0, ddof=1))]
    assert refused_lines(table(tmp_path / "a.csv", HEADINGS, rows), skip_rows=14) == "14,15"


def test_a_total_is_still_one_when_a_person_in_it_is_skipped(tmp_path):
    path = table(tmp_path / "a.csv", HEADINGS, [*PEOPLE, row("Yht", "B", VALUES.mean(0))])
    assert refused_lines(path, skip_rows=3) == "3,14"


def test_a_kept_row_counts(tmp_path):
    path = table(tmp_path / "a.csv", HEADINGS, [*PEOPLE, row("P12", "B", B.mean(0))])
    with_it = [*B[:, 0], round(B[:, 0].mean(), 2)]
    expected = stats.ttest_ind(A[:, 0], with_it, equal_var=False).pvalue
    assert p_value(path, keep_rows=14) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["SD", "Max", "N", "Max Power"])
@pytest.mark.parametrize("place", [0, 5, 11])
def test_a_person_with_the_name_of_a_total_counts(tmp_path, name, place):
    rows = [(name if n == place else who, *rest) for n, (who, *rest) in enumerate(PEOPLE)]
    assert p_value(table(tmp_path / "a.csv", HEADINGS, rows)) == WELCH


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Ida,A,4 Jon,A,7 Kit,A,6 Yht,A,17 Lu,B,12 Mo,B,15 Ned,B,13 Yht,B,40", {4, 8}),
        ("Ida,A,4 Jon,A,8 Kit,A,6 Ka,A,6 Lu,B,12 Mo,B,16 Ned,B,14 Ka,B,14", {4, 8}),
        ("Ida,A,4 Jon,A,8 Kit,A,6 Lu,B,12 Mo,B,16 Ned,B,14", set()),
        ("Ida,4 Jon,8 Kit,6 Means,19 Max,20", set()),
        ("10,1 20,4 30,2 40,9 100,16", {5}),
        ("1,3.5,20 2,4.1,27 3,2.2,31 4,9.8,78", {4}),
        ("a,1.2E-3 b,4.0E-2 c,7.7E-4 Kaikki,4.2E-2", {4}),
        ("a,0.01 Total,0.01", {2}),
        ("a,3 b,4 c,5 Total,40", {4}),
        ("G1,3 G1,4 G1,6 G2,5 G2,8 Minimum,7 Minimum,2", set()),
        ("0,5 1,5 2,5 3,5 4,5 5,5", set()),
        ("x,day,10 x,night,13 x,Mean,11.5 y,day,20 y,night,24 y,Mean,22", {3, 6}),
        ("Low,10 Low,13 Low,12 Average,12 Average,15 Average,11 High,20 High,17", set()),
    ],
)
def test_small_tables(text, lines):
    assert totals(text) == lines


def test_honest_tables_are_rarely_refused():
    random, refused = np.random.default_rng(1), 0
    for _ in range(40):
        shape = (random.choice([8, 20, 60]), random.choice([1, 3, 6]))
        answers = np.clip(random.normal(3, 0.8, (shape[0], 1)) + random.normal(0, 0.7, shape), 1, 5)
        walk = 70 + random.normal(0, 0.3, shape).cumsum(0)
        thirds = random.integers(3, 16, shape) / 3
        for values in (answers.round(), walk.round(1), thirds, random.poisson(2, shape)):
            rows = [
                Row(n, [f"P{n}", "AB"[2 * n // len(values)], *(f"{each:.15g}" for each in own)])
                for n, own in enumerate(values)
            ]
            refused += bool(find_totals(rows))
    assert refused <= 3


def test_a_generator_does_not_learn_from_a_total(tmp_path):
    rows = [(who, group, rt) for who, group, rt, _ in PEOPLE] + [("Yht", "B", B[:, 0].sum())]
    path = table(tmp_path / "a.csv", "person,label,x", rows)
    with pytest.raises(hra.INPUT_ERRORS, match="skip_rows='14'"):
        hra.train("logged-value", path, "label", "person")
    reading = hra.Reading(layout=hra.Layout(skip_rows=14))
    (only,) = hra.train("logged-value", path, "label", "person", reading=reading).inputs
    assert only.high == VALUES[:, 0].max()


def test_a_rounded_mean_is_no_report(study, write):
    path = write("b.csv", "id,stress,training\nR1,2,5\nR2,1,2\nR3,5,4\nKa,3,4\n")
    with pytest.raises(hra.INPUT_ERRORS, match="skip_rows='5'"):
        study.ratings.import_table(path)
    assert study.ratings.import_table(path, layout=hra.Layout(skip_rows=5)).reports == 3


def test_gaps_in_a_survey_s_first_columns_are_no_labels():
    assert totals("3,3,4 2,4,2 ,3,3 4,,3 3,2,5 3,3,1 2,4,4 3,3,2 5,1,1") == set()


@pytest.mark.parametrize("label", ["Total", "Yhteensä A"])
def test_totals_on_top_of_their_groups_are_refused(tmp_path, label):
    other = label.replace(" A", " B")
    rows = [row(label, "A", A.sum(0)), *PEOPLE[:6], row(other, "B", B.sum(0)), *PEOPLE[6:]]
    assert refused_lines(table(tmp_path / "a.csv", HEADINGS, rows)) == "2,9"


def test_a_last_person_who_dropped_out_is_no_total():
    pairs = " ".join(f"P{n},A,{4 + n % 3} P{n},B,{6 - n % 3}" for n in range(8))
    assert totals(f"{pairs} P9,A,5") == set()


@pytest.mark.parametrize(("rooms", "count"), [(5, 40), (20, 300), (3, 12)])
def test_a_name_unlike_the_others_does_not_make_totals_of_rows_with_ids(rooms, count):
    names = ["Main", *(f"room{n}" for n in range(1, rooms))]
    lines = [f"N-{n},{names[n % rooms]},{n // rooms % 10}" for n in range(count)]
    assert totals(" ".join(lines)) == set()
    # A true sum under that name is still found.
    values = np.random.default_rng(1).uniform(10, 90, count).round(1)
    lines = [f"N-{n},room{n % rooms},{value}" for n, value in enumerate(values)]
    assert totals(" ".join([*lines, f"N-{count},Main,{values.sum():.1f}"])) == {count + 1}
