"""The eda-stress that comes with hra."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import hra
from benchmarks import stress
from benchmarks.recordings import table


def recording(path, levels, seed=0):
    """Four samples a second, with a sensor's noise."""
    values = np.repeat(levels, 4) * np.random.default_rng(seed).normal(1, 0.004, 4 * len(levels))
    return table(path, "time,eda", zip(np.arange(len(values)) / 4, values, strict=True))


def ratios(path, **settings):
    generated = hra.generate("eda-stress", path, hra.Slicing(seconds=60), settings)
    return np.array([each.likelihood[0] / each.likelihood[1] for each in generated.slices])


def test_tasks_are_told_from_rests_in_people_held_out(corpus, tmp_path):
    phases, judged = stress.phases_of(corpus), []
    assert len(phases) == 23
    for fold in range(2):
        held = list(phases)[fold::2]
        fitted = stress.trained({p: m for p, m in phases.items() if p not in held}, tmp_path)
        judged += (pair for path in held for pair in stress.minutes(fitted, path, phases[path]))
    assert roc_auc_score(*zip(*judged, strict=True)) > 0.66


def test_it_is_calibrated_out_of_the_box_and_says_on_what(tmp_path, study, page):
    study.networks.import_template("situation-awareness")
    study.networks.save(study.networks.get().set_slices(4, 5))
    path = recording(tmp_path / "a.csv", [2] * 600 + [3] * 600)
    name = study.evidence.attach("eda-stress", path, "stress")
    assert study.evidence.stated()[name].generated.standing == "calibrated"
    report = page(study, tmp_path / "r.html")
    assert "trained on laboratory tasks" in report and "Stress-Predict" in report


def test_rest_is_calm_stress_that_lasts_is_not_and_a_recovery_is(tmp_path):
    recovery = 2 + 2 * np.exp(-np.arange(1200) / 400)
    found = ratios(recording(tmp_path / "a.csv", [*[2] * 600, *[4] * 3000, *recovery]))
    assert found[2:10].max() < 1 < found[10:60].min()
    assert found[59] > 1.5 * found[20] and found[63:].max() < 1


def test_neither_the_gain_nor_the_time_since_the_start_counts(tmp_path):
    episode = [*np.linspace(2, 3, 120), *np.linspace(3, 2, 480)]
    early = ratios(recording(tmp_path / "a.csv", [*[2] * 900, *episode]))
    late = ratios(recording(tmp_path / "b.csv", 7 * np.array([*[2] * 2700, *episode])))
    assert late[-10:] == pytest.approx(early[-10:], rel=0.1)


def test_a_heart_rate_beside_an_e4s_file_is_used(write):
    path = write("EDA.csv", "\n".join(["1700000000", "4", *["2"] * 2880]))
    alone = ratios(path)
    write("HR.csv", "\n".join(["1700000010", "1", *["70"] * 590, *["90"] * 120]))
    both = ratios(path)
    assert both[:10] == pytest.approx(alone[:10]) and both[11] > 1.5 * alone[11]


def test_a_plateau_with_many_responses_speaks_for_stress_throughout(tmp_path):
    random, seconds = np.random.default_rng(1), np.arange(1800)
    onsets = random.random(1800) < np.where(seconds < 600, 1, 5) / 60
    response = 0.15 * (np.exp(-np.arange(60) / 8) - np.exp(-np.arange(60) / 1.5))
    levels = np.where(seconds < 600, 2, 3.2) + np.convolve(onsets, 2 * response)[:1800]
    found = ratios(recording(tmp_path / "a.csv", levels))
    assert found[12:].reshape(-1, 3).prod(1).min() > 1 and np.median(found[11:]) > 1.5


def e4(write, levels):
    return write("EDA.csv", "\n".join(["1700000000", "4", *map(str, np.repeat(levels, 4))]))


@pytest.mark.parametrize("is_e4", [True, False])
def test_a_sensor_off_the_skin_gives_no_evidence(tmp_path, write, is_e4):
    levels = [*[2] * 600, *[4] * 300, *[0.01] * 300, *[4] * 60]
    path = e4(write, levels) if is_e4 else recording(tmp_path / "a.csv", levels)
    slices = hra.generate("eda-stress", path, hra.Slicing(seconds=60)).slices
    assert not any(each.likelihood for each in slices[16:20])


def test_a_band_put_on_late_is_no_baseline_and_a_rest_never_recorded_is_no_calm(write):
    def later(levels):
        slices = hra.generate("eda-stress", e4(write, levels), hra.Slicing(seconds=60)).slices
        return [each.likelihood[0] / each.likelihood[1] for each in slices[8:]]

    assert max(later([*[0.02] * 60, *[2] * 900])) < 1 < min(later([*[0] * 400, *[4] * 560]))


def test_a_heart_that_goes_on_racing_is_not_calm(write):
    path = e4(write, [2] * 2400)
    write("HR.csv", "\n".join(["1700000010", "1", *["70"] * 590, *["110"] * 1800]))
    assert ratios(path)[10:].min() > 1


def test_a_fault_in_the_heart_rate_names_its_own_file(write):
    path = e4(write, [2] * 120)
    write("HR.csv", "\n".join(["1700000010", "1", "70", "x", "70"]))
    with pytest.raises(hra.HraError, match=r"HR.csv, line 4.*move it away"):
        ratios(path)
