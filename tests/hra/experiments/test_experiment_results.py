"""Verdicts on predictions, questionnaires' columns, times and gaze: no quiet wrong figure."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import r2_score

import hra
from benchmarks.recordings import table
from hra.evidence.questionnaire_items import SART_ITEMS

MEASURED = np.linspace(0.3, 0.7, 60)
NOISE = np.resize([1.0, -1, -1, 1], 60)
PREDICTIONS = {
    "reversed": 1 - MEASURED,
    "constant": np.full(60, 0.5),
    "unrelated": 0.5 + NOISE / 10,
    "no better than the mean": MEASURED + NOISE * 0.15,
    "on average only": MEASURED + NOISE * 0.08,
    "offset": MEASURED + NOISE / 100 + 0.07,
    "agree": MEASURED + NOISE / 100,
    "too few": (MEASURED + NOISE / 100)[:4],
}


@pytest.mark.parametrize("verdict", PREDICTIONS)
def test_the_right_average_is_not_a_prediction(verdict, run, tmp_path):
    predicted = PREDICTIONS[verdict]
    measured = MEASURED[: len(predicted)]
    rows = zip(np.arange(len(measured)) + 100, measured, predicted, strict=True)
    path = table(tmp_path / "a.csv", "participant,sagat,model", rows)
    result = hra.check_predictions(path, "sagat", "model")
    assert result.verdict == verdict
    assert result.is_equivalent == (verdict in ("agree", "on average only"))
    assert result.skill == pytest.approx(r2_score(measured, predicted))
    if verdict != "constant":
        assert result.p_correlation == pytest.approx(stats.pearsonr(measured, predicted).pvalue)
    said = run("experiment", "validate", path, "--measured", "sagat", "--predicted", "model").out
    said = " ".join(said.split())
    assert ("agree on average" in said) == (verdict == "agree")
    assert ("do not predict" in said) == (verdict not in ("agree", "offset", "too few"))


def test_a_check_asks_about_people_under_an_unknown_heading(tmp_path):
    rows = zip([f"V{n // 10}" for n in range(60)], MEASURED, MEASURED * 0.9, strict=True)
    path = table(tmp_path / "a.csv", "Proband,sagat,model", rows)
    with pytest.raises(hra.HraError, match="person='Proband'"):
        hra.check_predictions(path, "sagat", "model")
    assert hra.check_predictions(path, "sagat", "model", person="Proband").units == 6


TLX = ("Mental", "Physical", "Temporal", "Performance", "Effort", "Frustration")
RATINGS, TALLIES = (80, 10, 55, 25, 65, 35), (4, 0, 5, 1, 3, 2)
RAW, WEIGHTED = 270 / 6, (320 + 275 + 25 + 195 + 70) / 15


def headed(pattern):
    return [pattern.format(item) for item in TLX]


@pytest.fixture
def score(tmp_path):
    def call(headings, *rows, **options):
        path = table(tmp_path / "t.csv", ",".join(headings), rows)
        (scores,) = hra.score_questionnaires(path, **options)
        return scores

    return call


@pytest.mark.parametrize(
    ("ratings", "tallies"),
    [
        ("{} score", "{}"),
        ("{}", "{} weight"),
        ("TLX {} demand", "w_{}"),
        ("{}", "{} Gewicht"),
        ("{} rating", "TLX {}"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_tallies_are_known_by_their_numbers(score, ratings, tallies, order):
    scores = score((headed(ratings) + headed(tallies))[::order], (RATINGS + TALLIES)[::order])
    assert scores.scales == {"TLX index": [RAW], "TLX weighted": [pytest.approx(WEIGHTED)]}


def test_weights_as_shares_a_row_without_any_and_the_tables_own_weighted_index(score):
    shares = tuple(round(each / 15, 2) for each in TALLIES)
    headings = [*TLX, *headed("{} weight"), "TLX score"]
    scores = score(headings, (*RATINGS, *shares, WEIGHTED), (*RATINGS, *[""] * 7))
    assert scores.scales["TLX weighted"] == [pytest.approx(WEIGHTED), None]
    assert (scores.agreeing, scores.differing) == (1, ())


@pytest.mark.parametrize(
    ("headings", "cells", "words"),
    [
        (headed("{} weight"), (4, 1, 5, 1, 3, 2), "line 2: TLX's tallies .* sum to 15"),
        (headed("{} weight")[:5], TALLIES[:5], "tallies for only some items"),
        (headed("{} Gewicht"), (4, 1, 5, 1, 3, 2), "both fit the TLX item mental"),
        (["Effort 2"], (20,), "Effort and Effort 2 both fit"),
        (list("abcdef"), TALLIES, "a, b, c, d, e, f look like TLX's tallies"),
    ],
)
def test_columns_that_could_change_the_score_are_asked_about(score, headings, cells, words):
    with pytest.raises(hra.HraError, match=words):
        score([*TLX, *headings], RATINGS + cells)


def test_tallies_alone_are_no_ratings_and_named_columns_settle_it(score):
    headings, row = [*"abcdef", *TLX], RATINGS + TALLIES
    with pytest.raises(hra.HraError, match=r"look like TLX's tallies.*`items`"):
        score(headings, row)
    assert score(headings, row, items=list("abcdef")).rows == [("2", RAW, pytest.approx(WEIGHTED))]
    named = score([*TLX, *"abcdef"], row, tallies=list("abcdef"))
    assert named.rows == [("2", RAW, pytest.approx(WEIGHTED))]


def test_a_column_that_is_not_scored_is_listed(score):
    scores = score([*TLX, "Overall performance", "age"], (*RATINGS, 3, 40))
    assert scores.scales == {"TLX index": [RAW]}
    assert scores.notes == ("No part of any score: Overall performance, age.",)


@pytest.mark.parametrize("items", [list(SART_ITEMS), ["monitoring", "planning", "intervention"]])
def test_a_second_set_of_items_is_not_passed_over(score, items):
    later = [f"{item} later" for item in items]
    row = [2] * len(items) + [3] * len(items)
    both = score(items + later, row)
    assert both.keys["condition"] == ["unlabelled", "later"]
    assert next(iter(both.scales.values())) == ([8, 12] if len(items) == 10 else [2, 3])
    assert score(items + later, row, items=later).rows[0][1] == (12 if len(items) == 10 else 3)


def test_sagat_neither_pools_people_nor_passes_over_a_column(score):
    rows = [("Aa", 52, 50, 5), ("Aa", 1, 1, 0), ("Bb", 60, 50, 5), ("Bb", 1, 1, 0)]
    headings = ["Proband", "answer", "truth", "Tolerance (±)"]
    with pytest.raises(hra.HraError, match="person='Proband'"):
        score(headings, *rows)
    assert score(headings, *rows, person="Proband").rows == [("Aa", 1), ("Bb", 0.5)]
    with pytest.raises(hra.HraError, match="correct contradicts answer and truth"):
        score(["answer", "truth", "correct"], ("shut", "closed", 1))


@pytest.mark.parametrize(
    "action", ["open V1 per procedure E-0", "acknowledge alarm and open V1", "ack; open V1"]
)
def test_a_control_action_counts_though_it_mentions_a_procedure(write, action):
    rows = ["0,high,", "5,high,open procedure E-0", f"20,high,{action}", "50,cleared,"]
    (run,) = hra.run_times(write("l.csv", "\n".join(["time,alarms,action", *rows])), "V1")
    assert (run.reaction, run.response, run.recovery) == (20, 20, 50)


def test_named_controls_and_scenarios_on_one_clock(write):
    rows = ["0,1,,S1", "5,1,quittieren,S1", "10,0,V1 auf,S1", "100,1,,S2", "130,0,V1 zu,S2"]
    log = write("l.csv", "\n".join(["time,alarms,action,scenario", *rows]))
    runs = hra.run_times(log, controls=["V1"])
    assert [(run.reaction, run.recovery) for run in runs] == [(10, 10), (30, 30)]


def test_a_code_among_the_counts_does_not_clear_the_alarms(write, run):
    log = write("l.csv", "time,alarms,action\n0,1,\n5,-1,\n9,0,\n")
    with pytest.raises(hra.INPUT_ERRORS, match="missing='-1'"):
        hra.run_times(log)
    assert run("experiment", "times", log, "--missing", "-1", "--json").json[0]["recovery"] == 9


def left_share(gaze):
    return np.array(gaze.shares)[:, :32].sum()


def test_a_fixation_weighs_as_much_as_it_lasted(write):
    path = write("g.csv", "fixation x,fixation y,duration\n10,50,900\n90,50,40\n80,50,60\n")
    assert left_share(hra.gaze_map(path, size=(100, 100))) == pytest.approx(0.9)


def test_each_person_in_one_export_weighs_the_same_and_has_their_own_start(write):
    rows = [f"{t},Aa,{10 if t else 90},50" for t in range(9)] + ["50,Bb,10,50", "51,Bb,90,50"]
    path = write("g.csv", "\n".join(["time,participant,gaze x,gaze y", *rows]))
    gaze = hra.gaze_map(path, start="1", size=(100, 100))
    assert (gaze.recordings, left_share(gaze)) == (2, pytest.approx(0.5))
    with pytest.raises(hra.HraError, match="Most of the gaze lies off"):
        hra.gaze_map(write("h.csv", "gaze x,gaze y\n-40,10\n30,-20\n-10,-30\n20,25\n"))
