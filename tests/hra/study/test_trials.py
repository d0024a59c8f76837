"""A trial tells what a change would do, and leaves no trace. Expected values are by hand."""

from concurrent.futures import ThreadPoolExecutor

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


def test_a_trial_keeps_nobody_from_writing_and_sees_nothing_of_it(study):
    study.failures.set("A", value="0.04", source="Synthetic")
    trials = hra.study.Trials(study)

    def heps():
        return {each.id: each.hep for each in study.failures.all()}

    def after_another_program():
        with hra.open_study(study.path) as other:
            other.failures.set("B", value="0.3", source="Synthetic")
        return heps()

    def change():
        study.failures.set("A", value="0.1")

    assert trials.after(change, after_another_program) == {"A": 0.1}
    assert heps() == {"A": 0.04, "B": 0.3}
    assert trials.after(change, heps) == {"A": 0.1, "B": 0.3}


def test_another_thread_reads_and_writes_the_study_itself_during_a_trial(study):
    study.failures.set("A", value="0.04", source="Synthetic")

    def meanwhile():
        study.failures.set("B", value="0.3", source="Synthetic")
        return study.failures.get("A").hep

    with ThreadPoolExecutor() as pool:
        seen = hra.study.Trials(study).after(
            lambda: study.failures.set("A", value="0.1"),
            lambda: pool.submit(meanwhile).result(timeout=10),
        )
    assert (seen, study.failures.ids()) == (0.04, ["A", "B"])


def test_a_study_that_is_too_large_to_copy_is_tried_in_place(study, monkeypatch):
    monkeypatch.setattr("hra.store.session._MOST_COPIED_BYTES", 0)
    study.failures.set("A", value="0.04", source="Synthetic")
    (move,) = tried(study, lambda: study.failures.set("A", value="0.1"))
    assert (move.after, study.freezes.freeze("Issue 1").heps) == (0.1, {"A": 0.04})
