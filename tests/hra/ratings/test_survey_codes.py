"""Codes on a scale, ids among measures, and tallies among ratings."""

import numpy as np
import pytest

import hra
from benchmarks.recordings import table


def answers(top, seed, cases=80):
    random = np.random.default_rng(seed)
    drawn = random.normal(0, 0.8, (cases, 1)) + random.normal(0, 0.8, (cases, 6))
    return np.clip(np.round((top + 1) / 2 + drawn * top / 5), 1, top).astype(int)


def survey(folder, values):
    return table(folder / "s.csv", ",".join(f"q{n}" for n in range(len(values[0]))), values)


@pytest.mark.parametrize(("top", "shift", "code"), [(5, 0, 8), (5, 2, 9), (7, 0, 9)])
def test_a_code_just_beyond_the_scale_is_asked_about_for_all_items(tmp_path, top, shift, code):
    values = answers(top, 1) + shift
    expected = hra.factor_table(survey(tmp_path, values[8:])).to_dict()["kmo"]
    values[:8] = code
    with pytest.raises(hra.INPUT_ERRORS, match=f"missing='{code}'"):
        hra.factor_table(survey(tmp_path, values))
    declared = hra.factor_table(survey(tmp_path, values), layout=hra.Layout(missing=[code]))
    assert declared.to_dict()["kmo"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_long_scales_and_a_whole_number_measure_are_taken_as_they_are(tmp_path, seed):
    times = np.random.default_rng(seed).normal(2500, 600, (60, 1)).astype(int)
    for values in (
        answers(9, seed, 60),
        answers(7, seed, 60) - 4,
        np.hstack([answers(5, seed, 60), times]),
    ):
        assert hra.factor_table(survey(tmp_path, values)).to_dict()["kmo"]


def test_a_recorded_table_keeps_no_column_of_names(study, tmp_path):
    rows = [
        (f"Madeup {chr(65 + n % 26)}{chr(65 + n // 26)}", *own)
        for n, own in enumerate(answers(5, 2))
    ]
    path = table(tmp_path / "s.csv", "who,a,b,c,d,e,f", rows)
    recorded = study.analyses.factor(table=path, record=True)
    assert recorded.to_dict()["kmo"] == hra.factor_table(path).to_dict()["kmo"]
    assert b"Madeup" not in study.path.read_bytes()


def test_rows_of_tallies_are_not_scored_as_ratings(write):
    path = write(
        "t.csv",
        "person,Mental,Physical,Temporal,Performance,Effort,Frustration\n"
        "P1,60,20,50,30,70,10\nP1,5,0,3,2,4,1\nP2,30,30,30,30,30,30\nP2,4,0,3,2,5,1\n",
    )
    with pytest.raises(hra.HraError, match="skip_rows='3,5'"):
        hra.score_questionnaires(path)
    (scores,) = hra.score_questionnaires(path, layout=hra.Layout(skip_rows="3,5"))
    assert scores.scales["TLX index"] == [40, 30]
