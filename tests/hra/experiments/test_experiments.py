import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway
from statsmodels.stats.weightstats import CompareMeans, ttest_ind, ttost_paired

import hra
from benchmarks.recordings import table
from hra.evidence.questionnaire_items import SART_ITEMS

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")
WORKBOOK = "operators/control-room/concatenated_data_zenodo.xlsx"
MERGED = "operators/decision-support/merged_filtered_norm_mean_data.xlsx"


def test_the_raw_items_give_the_workbooks_own_indexes(run, corpus, tmp_path):
    ran = run("experiment", "score", corpus / WORKBOOK, "-o", tmp_path / "s.csv", "--json")
    found = {each["name"]: each for each in ran.json}
    assert {n: f["agreeing"] for n, f in found.items()} == {"TLX": 172, "SPAM": 169, "SART": 171}
    assert [row for each in found.values() for row in each["differing"]] == [
        {"place": "line 9: P08 G3 S2", "stated": 12, "scored": None}
    ]
    first = pd.read_csv(tmp_path / "s.csv").iloc[0]
    assert list(first[["TLX index", "SART index", "SPAM index"]]) == [3, 15, 2]


def test_tlx_reversed_a_missing_code_and_sagat(write):
    header = "Mental demand,Physical demand,Temporal demand,Performance,Effort,Frustration\n"
    (found,) = hra.score_questionnaires(write("t.csv", header + "1,2,3,7,5,6\n1,2,,4,5,6\n"), 8)
    assert found.scales == {"TLX index": [3, None]}
    with pytest.raises(hra.HraError, match="line 2, column Effort: -99 is off the scale"):
        hra.score_questionnaires(write("t.csv", header + "1,2,3,7,-99,6\n"))
    queries = (
        "participant,level,answer,truth,tolerance\n"
        "P1,1,Open,open,\np01,1,52,50,2\nP1,2,53,50,2\nP2,2,,low,\n"
    )
    (found,) = hra.score_questionnaires(write("q.csv", queries))
    assert found.rows == [("P1", 2 / 3, 1, 0), ("P2", 0, None, 0)]


def test_the_papers_groups_against_statsmodels(run, corpus, tmp_path):
    ran = run("compare", corpus / MERGED, "--group", "Group", "--json", "-o", tmp_path / "r.svg")
    data, expected = pd.read_excel(corpus / MERGED, engine="calamine"), {}
    for name in data.columns[2:]:
        first, second = (data[name][data.Group == g].dropna() for g in ("G3", "G4"))
        if len(first):
            expected[name] = ttest_ind(second, first, usevar="unequal")[1]
            own = ran.json["measures"][name]
            assert own["means"] == pytest.approx({"G3": first.mean(), "G4": second.mean()})
            assert own["difference_interval"] == pytest.approx(
                CompareMeans.from_data(second, first).tconfint_diff(usevar="unequal")
            )
    supported, adjusted, *_ = multipletests(list(expected.values()), method="holm")
    assert [ran.json["measures"][name]["p_adjusted"] for name in expected] == pytest.approx(
        adjusted
    )
    assert ran.json["supported"] == list(np.array(list(expected))[supported])
    assert ran.json["measures"]["AI_trust"]["p"] is None
    assert "Recovery_time *" in (tmp_path / "r.svg").read_text("utf-8")
    assert (
        "supports a difference in Recovery_time"
        in run("compare", corpus / MERGED, "--group", "group").out
    )


def test_the_effect_size_and_its_interval_are_the_noncentral_ts(tmp_path):
    first, second = np.random.default_rng(0).normal([[0], [1]], 1, (2, 9))
    rows = [("a", x) for x in first] + [("b", x) for x in second]
    own = hra.compare_groups(table(tmp_path / "a.csv", "g,x", rows), "g").measures["x"]
    t = stats.ttest_ind(second, first).statistic
    scale = (2 / 9) ** 0.5 * (1 - 3 / (4 * 16 - 1))
    assert own.g == pytest.approx(t * scale, rel=2e-4)
    assert stats.nct.cdf(t, 16, np.array(own.g_interval) / scale) == pytest.approx(
        [0.975, 0.025], abs=1e-4
    )


def test_three_groups_and_a_persons_rows_count_once(tmp_path):
    values = np.random.default_rng(0).normal([0, 1, 1], [1, 2, 3], (4, 6, 3))
    rows = [(f"p{g}{p}", "ABC"[g], values[r, p, g], 1) for r, p, g in np.ndindex(values.shape)]
    found = hra.compare_groups(table(tmp_path / "a.csv", "Subject,g,time,same", rows), "g")
    assert found.measures["time"].p == pytest.approx(anova_oneway(list(values.mean(0).T)).pvalue)
    assert (found.groups["A"], found.measures["same"].p) == (6, None)


def test_sheets_are_joined_and_normalised(workbook):
    path = workbook(
        "a.xlsx",
        people=[["Participant", "Group", "Age"], ["P01", "G1", 30], ["P02", "G2", 40]],
        logs=[
            ["Participant ", "Group", "Scenario", "Alarms", "pupil_baseline", "pupil_alarm"],
            ["p2", "Group_2", "S1", 10, 4, 5],
            ["p1", "Group_1", "S1", 20, 2, 3],
            ["p1", "Group_1", "S2", 5, 0, 3],
        ],
        watch=[
            ["participant", "scenario", "pulse"],
            ["P1", "s1", 60],
            ["P2", "S1", 70],
            ["P2", "S1", 80],
        ],
    )
    stated = {"same_group": {"Group_1": "G1", "Group_2": "G2"}, "repeats": "empty"}
    found = hra.read_measures(path, hra.Design(baseline="baseline", **stated))
    assert found.keys.to_numpy().tolist() == [
        ["P02", "S1", "G2"],
        ["P01", "S1", "G1"],
        ["P01", "S2", "G1"],
    ]
    expected = [[40, 10, 1.25, np.nan], [30, 20, 1.5, 60], [30, 5, np.nan, np.nan]]
    np.testing.assert_array_equal(found.values, expected)
    assert any("2 rows of one sheet repeat" in note for note in found.notes)
    scaled = hra.read_measures(path, hra.Design(normalise=True, columns=("alarms",), **stated))
    np.testing.assert_array_equal(scaled.values["Alarms"], [0, 1, np.nan])
    by_first = hra.read_measures(path, hra.Design(baseline="S1", columns=("alarms",), **stated))
    np.testing.assert_array_equal(by_first.values["Alarms"], [0.25])


def test_the_real_workbook_joins_with_the_options_that_its_refusal_prints(run, corpus, tmp_path):
    command = ("experiment", "join", corpus / WORKBOOK, "-o", tmp_path / "j.csv")
    options = " ".join(run(*command).err.split()).partition(", give ")[2].partition(". Or")[0]
    assert options == "--same-group Group_3=G3 --same-group Group_4=G4 --skip-sheet watch_data"
    assert run(*command, *options.split()).code == 0
    joined = pd.read_csv(tmp_path / "j.csv")
    logs = pd.read_excel(corpus / WORKBOOK, "simulator_logs", engine="calamine")
    ours = joined.Recovery_time[joined.group == "G4"]
    assert ours.mean() == pytest.approx(logs.Recovery_time[logs.Group == "Group_4"].mean())
    assert set(joined.group) == {"G1", "G2", "G3", "G4"}
    assert "Pulse_rate" not in joined


def test_times_from_a_log(write):
    rows = [
        "0,0,,,",
        "10,1,,,",
        "20,2,Acknowledge,,",
        "30,2,pump=10,,",
        "40,1,valve=50,50,56",
        "50,1,valve=60,60,58",
        "60,0,pump=20,60,60",
    ]
    log = write("l.csv", "\n".join(["time,alarms,action,setting,advised value", *rows]))
    (found,) = hra.run_times(log, "valve")
    assert (found.reaction, found.response, found.recovery, found.deviation) == (20, 40, 50, 8 / 3)
    (found,) = hra.run_times(write("l.csv", "time,alarm,action\n0,high level,\n5,high level,\n"))
    assert (found.reaction, found.recovery, found.status) == (None, None, "not recovered")


def test_gaze_lands_where_pandas_puts_it(corpus, write):
    path = corpus / "signals/tobii/ivt_right_eye_export_short.tsv"
    data = pd.read_csv(path, sep="\t", low_memory=False)
    data = data[(data.Sensor == "Eye Tracker") & (data["Eye movement type"] == "Fixation")]
    x, y = (data[f"Gaze point {axis} [DACS px]"].dropna() for axis in "XY")
    shares = np.array(hra.gaze_map(path).shares)
    assert (shares[:, :32].sum(), shares[:18].sum()) == pytest.approx(
        ((x < 960).mean(), (y < 540).mean())
    )
    plain = write("g.csv", "time,gaze x,gaze y\n0,90,90\n1,10,90\n2,0,0\n3,,\n4,500,5\n")
    found = hra.gaze_map(plain, start="1", size=(100, 100))
    assert (found.shares[57][6], found.left_out) == (1, 3)


def test_no_difference_is_not_equivalence(tmp_path):
    predicted, measured = np.random.default_rng(1).uniform(0.5, 0.9, (2, 6))
    path = table(tmp_path / "a.csv", "model,sart", zip(predicted, 60 * measured - 14, strict=True))
    found = hra.check_predictions(path, "sart", "model", scale=(-14, 46))
    assert found.p_equivalence == pytest.approx(ttost_paired(predicted, measured, -0.05, 0.05)[0])
    assert found.interval == pytest.approx(
        stats.ttest_rel(predicted, measured).confidence_interval()
    )
    assert found.anova.p == pytest.approx(stats.ttest_ind(predicted, measured).pvalue)
    assert (found.anova.p > 0.05, found.is_equivalent) == (True, False)
    with pytest.raises(hra.HraError, match="outside 0 to 1"):
        hra.check_predictions(path, "sart", "model")


def test_a_network_is_checked_and_the_report_never_has_it_stale(study, write, tmp_path):
    study.networks.import_template("situation-awareness")
    network = study.networks.get()
    path = write("Ada.csv", "slice,Training,stress,sagat\n3,poor,,0.7\n5,good,poor,0.8\n7,,,0.9\n")
    found = hra.check_predictions(path, "sagat", network, "sa=kept")
    expected = network.infer({"training": "good", "stress@5": "poor"})["sa@5"]["kept"]
    assert found.cases[1] == (3, pytest.approx(expected), 0.8)
    name = study.experiments.record(found)
    assert study.experiments.get(name) == found
    report = hra.write_report(study, tmp_path / "r.html").read_text("utf-8")
    assert (f"{found.difference:.4f}" in report, "Ada" in report) == (True, False)
    study.networks.save(network.set_recipe("organization", {"table": [0.8, 0.1, 0.1]}))
    report = hra.write_report(study, tmp_path / "r.html").read_text("utf-8")
    assert (f"{found.difference:.4f}" in report, "has changed since" in report) == (False, True)


@pytest.mark.parametrize("heading", ["ID", "Subj", "participant no", "Name"])
def test_people_are_known_by_their_usual_headings(tmp_path, heading):
    rows = [(n // 3 + 1, "AB"[n // 9], n * 7 % 5 + n // 9) for n in range(18)]
    found = hra.compare_groups(table(tmp_path / "a.csv", f"{heading},group,rt", rows), "group")
    assert (found.groups, list(found.measures)) == ({"A": 3, "B": 3}, ["rt"])


def test_what_would_be_misread_is_refused(write, workbook):
    def refused(words, call, *arguments):
        with pytest.raises(hra.INPUT_ERRORS, match=words):
            call(*arguments)

    coded = write("a.csv", "g,rt\nA,10\nA,11\nA,-999\nB,12\nB,13\n")
    refused("line 4, column rt: -999 .*looks like a code", hra.compare_groups, coded, "g")
    keyed = write("b.csv", "participant,answer,correct\nP1,no,no\nP2,no,yes\n")
    refused("may hold the right answers", hra.score_questionnaires, keyed)
    apart = workbook("c.xlsx", a=[["subject", "x"], ["P1", 1]], b=[["subject", "y"], [1, 2]])
    refused("shares no participant", hra.read_measures, apart)
    alike = workbook("d.xlsx", **{g: [["subject", "group", "x"], [1, g, 1]] for g in "ab"})
    refused("different groups the same names", hra.read_measures, alike)
    mixed = write("e.csv", "time,subject,x\n0,P1,1\n0,P2,20\n")
    refused("several people", hra.generate, "logged-value", mixed, None, {"column": "x", "cuts": 5})


@pytest.mark.parametrize("idle", ["Alarm acknowledged", "alarm ACK", "mute", "no action", "-", "0"])
def test_a_log_in_ordinary_words(write, idle):
    rows = [
        "0,0,,normal",
        "10,2,,leak",
        f"20,,{idle},leak",
        "30,,open V1,leak",
        "50,,V12,leak",
        "90,0,,leak",
    ]
    (found,) = hra.run_times(write("l.csv", "\n".join(["time,alarms,action,fault", *rows])), "V1")
    assert (found.reaction, found.response, found.recovery) == (20, 20, 80)


def test_a_group_may_be_called_average_and_one_may_be_constant(tmp_path):
    first, second = [1.0, 2, 4], [5.1, 5.1, 5.1, 5.1]
    rows = [("average", x, "a") for x in first] + [("expert", x, "b") for x in second]
    found = hra.compare_groups(table(tmp_path / "a.csv", "skill,x,self", rows), "skill")
    assert found.measures["x"].p == pytest.approx(ttest_ind(first, second, usevar="unequal")[1])


@pytest.mark.parametrize("cells", [("2,594.7", "2,240"), ("2.594,7", "2.240"), (5, "2,240")])
def test_thousands_typed_into_a_workbook_are_no_decimals(workbook, cells):
    rows = [["subject", "x"], *zip("ab", cells, strict=True)]
    path = workbook("a.xlsx", a=rows, b=[["subject", "y"], ["a", 1.234], ["b", 2]])
    for sheets in ("a", None):
        with pytest.raises(hra.HraError, match="240 is not a plain number"):
            hra.read_measures(path, hra.Design(sheets=sheets))
    assert hra.read_measures(path, hra.Design(sheets="b")).values["y"][0] == 1.234


def test_what_would_give_a_wrong_figure_is_refused(write):
    def refused(words, call, text, *arguments, **options):
        with pytest.raises(hra.INPUT_ERRORS, match=words):
            call(write("a.csv", text), *arguments, **options)

    groups = "condition,x\nA,1\nA,2\nB,11\nB,12\n"
    refused("remove the differences", hra.compare_groups, groups, "condition", normalise=True)
    refused("3.4e38 is too large", hra.compare_groups, groups + "B,3.4e38\n", "condition")
    score, queries = hra.score_questionnaires, "participant;answer;truth\nP1;1;1\n"
    refused("line 3: participant is empty", score, queries + ";2;3\nP2;1;1\n")
    refused("1,000 is unclear", score, queries + "P1;1,000;1000\n")
    sart = ",".join(SART_ITEMS) + "\n7,0,3,3,3,3,3,3,3,3\n"
    refused("variability: 0 is off the scale", score, sart)
    refused("sum of the scale's ends", score, sart, 0)
    scores = "slice,sa,sagat\n1,kept,0.9\n1,lost,0.2\n1,kept,0.8\n"
    model = hra.template("situation-awareness")
    refused("sa@1 is a finding", hra.check_predictions, scores, "sagat", model, "sa=kept")


def test_rows_without_a_name_are_not_taken_for_one_person(write, workbook, run, tmp_path):
    path = write("a.csv", "subject,g,x\nP1,A,1\n,A,2\nP2,B,3\nP3,B,5\n")
    assert "1 row(s) have no subject" in hra.compare_groups(path, "g").notes[0]
    path = workbook(
        "a.xlsx",
        a=[["group", *SART_ITEMS], ["G1", *[3] * 10]],
        b=[["group", "monitoring", "planning", "intervention"], ["G1", 1, 2, 3]],
    )
    assert run("experiment", "score", path, "-o", tmp_path / "s.csv").code == 0
    assert len(pd.read_csv(tmp_path / "s.csv")) == 2


@pytest.mark.parametrize("well", ["no", "0", "FALSE"])
def test_a_run_that_says_it_has_not_failed_recovers(write, well):
    (found,) = hra.run_times(
        write("l.csv", f"time,alarms,action,failed\n0,1,,{well}\n9,0,,{well}\n")
    )
    assert (found.status, found.recovery) == ("recovered", 9)
