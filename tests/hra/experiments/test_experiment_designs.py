"""The test suits the design, and where the table leaves the design open, it is asked for."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

import hra
from benchmarks.recordings import table

RANDOM = np.random.default_rng(5)
# People differ far more than conditions do.
SCORES = (RANDOM.normal(50, 15, (10, 1)) + RANDOM.normal([0, 3, 4], [1, 1, 3], (10, 3))).round(2)
A, B, C = SCORES.T


@pytest.fixture
def compare(tmp_path):
    def call(headings, rows, **design):
        return hra.compare_groups(table(tmp_path / "t.csv", headings, rows), "group", **design)

    return call


def rows_of(scores, name="P{}".format):
    cells = np.ndenumerate(scores)
    return [(name(p + 1), "ABC"[g], x) for (p, g), x in cells if not np.isnan(x)]


def welch(first, second):
    return pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


def paired(first, second):
    return pytest.approx(stats.ttest_rel(first, second).pvalue)


@pytest.mark.parametrize("name", ["P{}".format, str])
def test_the_same_people_in_two_groups_are_paired(compare, name):
    rows = sorted(rows_of(SCORES[:, :2], name), key=lambda row: row[2])
    result = compare("participant,group,x", rows)
    own, test = result.measures["x"], stats.ttest_rel(B, A)
    assert (result.paired, own.test, own.p) == (True, "paired t test", paired(A, B))
    assert own.difference_interval == pytest.approx(test.confidence_interval())
    scale = 10**-0.5 * (1 - 3 / (4 * 9 - 1))
    assert own.g == pytest.approx(test.statistic * scale, rel=1e-3)
    ends = np.array(own.g_interval) / own.g * test.statistic
    assert stats.nct.cdf(test.statistic, 9, ends) == pytest.approx([0.975, 0.025], abs=1e-4)


def test_three_conditions_get_a_corrected_repeated_measures_anova(compare):
    own = compare("participant,group,x", rows_of(SCORES)).measures["x"]
    frame = pd.DataFrame(rows_of(SCORES), columns=["person", "group", "x"])
    f = AnovaRM(frame, "x", "person", ["group"]).fit().anova_table["F Value"].iloc[0]
    contrasts = np.array([[1, -1, 0] / np.sqrt(2), [1, 1, -2] / np.sqrt(6)])
    roots = np.linalg.eigvalsh(contrasts @ np.cov(SCORES.T) @ contrasts.T)
    epsilon = roots.sum() ** 2 / (2 * (roots**2).sum())
    assert own.test == "repeated-measures ANOVA"
    assert own.p == pytest.approx(stats.f.sf(f, 2 * epsilon, 18 * epsilon))


def test_people_who_miss_a_condition_are_counted_as_left_out(compare):
    scores = SCORES[:, :2].copy()
    scores[0, 0] = scores[9, 1] = np.nan
    result = compare("participant,group,x", rows_of(scores))
    own = result.measures["x"]
    assert (own.p, own.incomplete) == (paired(A[1:9], B[1:9]), 2)
    assert own.means == pytest.approx({"A": A[1:9].mean(), "B": B[1:9].mean()})
    assert any("2 in x" in note for note in result.notes)


def test_groups_that_share_a_few_people(compare):
    """The example of Derrick, Toher and White (2017), as R's Partiallyoverlapping quotes it."""
    none = [np.nan] * 8
    first = [20, 21, 16, 18, 14, 12, 14, 17, *none, 14, 15, 18, 20, 11, 19, 14, 15]
    second = [*none, 10, 16, 18, 16, 15, 14, 13, 10, 15, 10, 15, 17, 13, 19, 12, 13]
    own = compare("participant,group,x", rows_of(np.array([first, second]).T)).measures["x"]
    assert (own.test, own.p) == ("partially overlapping t test", pytest.approx(0.026, abs=5e-4))


def test_two_conditions_of_the_same_people_beside_a_group_of_others(compare):
    rows = rows_of(SCORES[:, :2]) + [(f"Q{n}", "C", x) for n, x in enumerate(C)]
    own = compare("participant,group,x", rows).measures["x"]
    assert (own.test, own.p / 3) == ("pairwise t tests", paired(A, B))


def test_the_same_change_in_everyone_is_a_sign_test_and_none_is_no_test(compare):
    rows = [(f"P{n}", g, 7 * n + 3 * (g == "B"), 30 + n * n) for n in range(8) for g in "AB"]
    measures = compare("participant,group,x,age", rows).measures
    assert measures["x"].p == pytest.approx(stats.binomtest(8, 8).pvalue)
    assert measures["age"].p is None


def test_ids_that_start_again_in_each_group(compare, run, tmp_path):
    rows = rows_of(SCORES[:, :2], str)[:-1]
    with pytest.raises(
        hra.HraError, match=r"counts from 1 in each group.*paired=False.*paired=True"
    ):
        compare("subject,group,x", rows)
    for option, p in (("--independent", welch(A, B[:9])), ("--paired", paired(A[:9], B[:9]))):
        ran = run("compare", tmp_path / "t.csv", "--group", "group", option, "--json")
        assert ran.json["measures"]["x"]["p"] == p


@pytest.mark.parametrize("name", ["P{}".format, str, lambda n: "Madeup " + "abcdefghijk"[n] * 3])
@pytest.mark.parametrize("design", ["paired", "paired with trials", "trials"])
def test_people_under_an_unknown_heading_are_asked_about(compare, name, design):
    if design == "trials":
        rows = [(name(p + 1), "AB"[p // 5], x) for (p, _), x in np.ndenumerate(SCORES)]
        expected = welch(*SCORES.mean(1).reshape(2, 5))
    else:
        rows, expected = rows_of(SCORES[:, :2], name) * (1 + ("trials" in design)), paired(A, B)
    with pytest.raises(hra.HraError, match="person='Proband' if it names"):
        compare("Proband,group,x", rows)
    assert compare("Proband,group,x", rows, person="Proband").measures["x"].p == expected


def test_ordinary_columns_of_grades_are_not_asked_about(compare):
    grades = ["low", "average", "high"]
    rows = [
        ("AB"[n // 10], grades[n % 3], "FM"[n % 2], n * n % 5 + 1, x)
        for n, x in enumerate([*A, *B])
    ]
    assert compare("group,operator,sex,trust,x", rows).measures["x"].p == welch(A, B)


def test_crews_that_are_put_into_groups_count_once(compare):
    rows = [(f"P{c}{m}", f"K{c}", "AB"[c // 5], x) for (c, m), x in np.ndenumerate(SCORES)]
    by_crew = welch(*SCORES.mean(1).reshape(2, 5))
    result = compare("participant,crew,group,x", rows)
    assert (result.unit, result.groups, result.measures["x"].p) == (
        *("crew", {"A": 5, "B": 5}, by_crew),
    )
    with pytest.raises(hra.HraError, match=r"unit='Schicht' .*unit='participant'"):
        compare("participant,Schicht,group,x", rows)
    assert compare("participant,Schicht,group,x", rows, unit="Schicht").measures["x"].p == by_crew
    alone = compare("participant,crew,group,x", rows, unit="participant")
    assert alone.measures["x"].p == welch(*SCORES.reshape(2, 15))


def test_crews_under_both_conditions_are_asked_about(compare):
    rows = [(*row, f"K{(int(row[0][1:]) - 1) // 2}") for row in rows_of(SCORES[:, :2])]
    with pytest.raises(hra.HraError, match="unit='crew'"):
        compare("participant,group,x,crew", rows)
    own = compare("participant,group,x,crew", rows, unit="crew").measures["x"]
    assert own.p == paired(A.reshape(5, 2).mean(1), B.reshape(5, 2).mean(1))


def test_ids_that_differ_by_zeros_in_one_table_are_asked_about(compare):
    rows = rows_of(SCORES[:, :2])
    rows = [(who if group == "A" else who.replace("P", "P0"), group, x) for who, group, x in rows]
    with pytest.raises(hra.HraError, match="P01 and P1 may be one person or two"):
        compare("participant,group,x", rows)
    assert compare("participant,group,x", rows, ids="loose").measures["x"].p == paired(A, B)
    assert compare("participant,group,x", rows, ids="exact").measures["x"].p == welch(A, B)


def test_a_name_written_only_on_its_first_row_is_asked_about(compare):
    rows = [(f"P{p}" if not n else "", "AB"[p // 5], x) for (p, n), x in np.ndenumerate(SCORES)]
    with pytest.raises(hra.HraError, match="line 3: participant is empty"):
        compare("participant,group,x", rows)


@pytest.mark.parametrize("label", ["Minimum", "Total", "Mean", "NA"])
def test_a_group_counts_whatever_it_is_called(compare, label):
    rows = [(label, x) for x in A[:2]] + [("Nominal", x) for x in B]
    if label == "NA":
        with pytest.raises(hra.HraError, match=r"NA may be a group.*`groups`"):
            compare("group,x", rows)
    groups = (label, "Nominal") if label == "NA" else ()
    assert compare("group,x", rows, groups=groups).measures["x"].p == welch(A[:2], B)


def test_people_named_like_totals_count_and_totals_in_any_language_are_refused(compare):
    names = ["Aa", "Bb", "Cc", "Means", "Max", "Dd", "Ee", "Nan"]
    rows = list(zip(names, "AAAAABBB", [10, 12, 11, 30, 31, 20, 25, 18], strict=True))
    assert compare("participant,group,x", rows).groups == {"A": 5, "B": 3}
    rows = [*rows[:3], ("Yhteensä", "A", 33), *rows[5:], ("Yhteensä", "B", 63)]
    with pytest.raises(hra.INPUT_ERRORS, match="skip_rows='5,9'"):
        compare("participant,group,x", rows)
    result = compare("participant,group,x", rows, layout=hra.Layout(skip_rows="5,9"))
    assert result.measures["x"].p == welch([10, 12, 11], [20, 25, 18])


def test_a_counter_is_no_measure_and_a_heading_alone_drops_none(compare):
    rows = [(n, "AB"[n // 10], n * n % 7, x) for n, x in enumerate([*A, *B])]
    assert list(compare("lfd,group,errors,x", rows).measures) == ["errors", "x"]
    with pytest.raises(hra.HraError, match=r"skip_columns=\['index'"):
        compare("lfd,group,index,x", rows)
    kept = compare("lfd,group,index,x", rows, layout=hra.Layout(keep_values="index:all"))
    assert list(kept.measures) == ["index", "x"]
    assert list(compare("lfd,group,index,x", rows, skip_columns=["index"]).measures) == ["x"]


def test_each_group_has_its_own_baseline_and_a_lost_ratio_is_counted(tmp_path):
    rows = [("P1", "A", "rest", 2), ("P1", "A", "run", 4), ("P1", "B", "rest", 8)]
    rows += [("P1", "B", "run", 24), ("P2", "A", "rest", 0), ("P2", "A", "run", 5)]
    path = table(tmp_path / "t.csv", "participant,group,scenario,x", rows)
    measures = hra.read_measures(path, hra.Design(baseline="rest"))
    np.testing.assert_array_equal(measures.values["x"], [2, 3, np.nan])
    assert any("not above 0: 1 of x" in note for note in measures.notes)
    path = table(tmp_path / "t.csv", "pupil,pupil_rest,pulse_rest", [(3, 2, 60), (5, 4, 70)])
    values = hra.read_measures(path, hra.Design(baseline="rest")).values
    assert values.to_dict("list") == {"pupil": [1.5, 1.25], "pulse_rest": [60, 70]}


def test_normalising_is_refused_where_each_scenario_has_one_group(compare):
    rows = [(g, f"{g}{n % 2}", x) for g, own in (("A", A), ("B", B)) for n, x in enumerate(own)]
    with pytest.raises(hra.HraError, match="remove the differences"):
        compare("group,scenario,x", rows, normalise=True)


def sheet(headings, rows):
    return [headings.split(","), *map(list, rows)]


def test_sheets_of_people_under_both_conditions_are_joined(workbook):
    path = workbook(
        "a.xlsx",
        ages=sheet("participant,age", [(f"P{n + 1}", 30 + n * n) for n in range(10)]),
        first=sheet("participant,group,x", rows_of(SCORES[:, :2])),
        second=sheet("participant,group,y", rows_of(SCORES[:, 1:])[::-1]),
    )
    result = hra.compare_groups(path, "group")
    assert [result.measures[name].p for name in ("x", "y", "age")] == [
        *(paired(A, B), paired(B, C), None)
    ]


def test_a_sheet_for_each_group_with_the_same_ids(workbook):
    rows = rows_of(SCORES[:, :2])
    path = workbook(
        "a.xlsx", **{g: sheet("subject,group,x", rows[n::2]) for n, g in enumerate("ab")}
    )
    with pytest.raises(hra.HraError, match=r"paired=True .*paired=False"):
        hra.compare_groups(path, "group")
    assert hra.compare_groups(path, "group", paired=True).measures["x"].p == paired(A, B)
    assert hra.compare_groups(path, "group", paired=False).measures["x"].p == welch(A, B)


def test_two_sheets_do_not_outvote_a_third(workbook):
    right = [(f"P{n}", "AB"[n // 5]) for n in range(10)]
    wrong = [("P0", "B"), *right[1:]]
    sheets = {
        name: sheet(f"participant,group,{name}", [(*key, x) for key, x in zip(k, own, strict=True)])
        for name, k, own in (("x", wrong, A), ("y", wrong, B), ("z", right, C))
    }
    path = workbook("a.xlsx", **sheets)
    with pytest.raises(hra.HraError, match=r"x puts P0 in B, and z in A.*groups_from="):
        hra.compare_groups(path, "group")
    assert hra.compare_groups(path, "group", groups_from="z").measures["x"].p == welch(A[:5], A[5:])


def test_a_repeated_key_and_a_sheet_with_other_headings_are_asked_about(workbook):
    sheets = {
        "a": sheet("participant,x", [("P1", 1), ("P1", 2), ("P2", 7)]),
        "b": sheet("participant,y", [("P1", 5), ("P2", 6)]),
        "c": sheet("Proband,z", [("P1", 8), ("P2", 3)]),
    }
    path = workbook("a.xlsx", **sheets)
    with pytest.raises(hra.HraError, match=r"skip_sheets=\['c'"):
        hra.read_measures(path)
    with pytest.raises(hra.HraError, match=r"rows 2, 3: P1 has several values of x.*repeats"):
        hra.read_measures(path, hra.Design(skip_sheets=["c"]))
    values = hra.read_measures(path, hra.Design(skip_sheets=["c"], repeats="mean")).values
    assert values.to_dict("list") == {"x": [1.5, 7], "y": [5, 6]}
