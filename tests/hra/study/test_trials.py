"""A trial tells what a change would do, and leaves no trace. Expected values are by hand."""

import pytest

import hra
import hra.study


def tried(study, change):
    return hra.study.Trials(study).moves(change, lambda *_: None)


def test_a_trial_shows_each_number_and_changes_nothing(study):
    for id_, hep in {"A": "0.04", "B": "0.02"}.items():
        study.failures.set(id_, value=hep, source="Synthetic")
    study.failures.combine(["A", "B"], [{"dependence": "high", "dependence_reason": "Synthetic"}])
    before = study.path.read_bytes()
    moves = tried(study, lambda: study.failures.set("B", value="0.1"))
    # High dependence is (1 + p) / 2.
    assert hra.study.trial_lines(moves) == [
        "HEP of B 2.00e-02 → 1.00e-01 (+400%)",
        "Joint HEP of A > B 2.04e-02 → 2.20e-02 (+7.843%)",
    ]
    assert (study.failures.get("B").hep, study.path.read_bytes()) == (0.02, before)
    assert tried(study, lambda: study.failures.set("B", value="0.02")) is None
    assert tried(study, lambda: study.failures.set("B", description="Other words")) == []


def test_a_trial_writes_no_file(study, tmp_path):
    for write in (
        lambda: hra.export_study(study, tmp_path / "out.xlsx"),
        lambda: hra.create_study(tmp_path / "out.hra"),
    ):
        with pytest.raises(hra.HraError, match="only tried"):
            tried(study, write)
    assert not list(tmp_path.glob("out*"))


def test_a_trial_does_not_use_up_the_warning_of_another_program(study):
    study.failures.set("A", value="0.04", source="Synthetic")
    study.failures.event("A")
    with hra.open_study(study.path) as other:
        other.failures.set("A", value="0.05")
    with pytest.raises(hra.HraError, match="another program"):
        tried(study, lambda: study.failures.set("A", value="0.1"))
    with pytest.raises(hra.HraError, match="another program"):
        study.failures.set("A", value="0.1")
