import re

import numpy as np
import pytest

import hra
from hra.network.recheck import recheck

ISOLATE, COOLDOWN = "SGI-XHE-ISOLATE", "RCS-XHE-COOLDOWN"


def test_a_change_clears_only_the_reviews_that_depend_on_it(demo):
    register = demo.failures
    register.review([ISOLATE, COOLDOWN], "approved")
    demo.judgments.compare("sa", "training", "teamwork", 4, "synthetic A")
    assert register.review_of(ISOLATE).changed == ("the judgment sa",)
    assert [register.review_of(each).status for each in (ISOLATE, COOLDOWN)] == [
        "draft",
        "approved",
    ]
    demo.undo()
    assert register.review_of(ISOLATE).status == "approved"


def test_a_frozen_report_is_printed_again_and_a_later_one_says_what_moved(study, tmp_path, page):
    study.reports.add([hra.Report(id="EV-1", text="The step was unclear.")])
    study.failures.set("A", action_stress="high: alarms")
    study.failures.set("B", value=0.3, source="x")
    assert "Draft" in page(study, tmp_path / "r.html")
    study.freezes.freeze("Issue 1", "preparer P", "checker C", "approver A")
    first = page(study, tmp_path / "r.html")
    assert "Frozen as Issue 1" in first
    assert "Checked by checker C" in first
    assert "Draft" not in first

    study.failures.set("A", "after the drill", action_stress="extreme: a fire")
    study.reports.add([hra.Report(id="EV-2", text="Another.")])
    study.failures.set("B", description="only words")
    later = page(study, tmp_path / "r.html")
    assert "Draft" in later
    assert "Frozen as" not in later
    assert re.search(r"A Change the failure event A: .*after the drill 2.00e-03 5.00e-03", later)
    assert [move.event for move in study.freezes.moves("Issue 1")] == ["A"]
    again = page(study, tmp_path / "r.html", frozen="Issue 1")
    assert re.sub("Printed .*? UTC", "", again) == re.sub("Printed .*? UTC", "", first)
    with study.frozen("Issue 1") as then, pytest.raises(hra.HraError, match="read-only"):
        then.failures.remove("A")
    with pytest.raises(hra.HraError, match="new name"):
        study.freezes.freeze("issue 1")


def test_a_moved_hep_names_the_judgment(demo):
    demo.freezes.freeze("one")
    demo.judgments.compare("sa", "training", "teamwork", 4, "synthetic A")
    moves = {move.event: move for move in demo.freezes.moves("one")}
    moved = {ISOLATE, "HPI-XHE-STOP"}
    assert moves.keys() == moved | {f"{each} > RWS-XHE-REFILL" for each in moved}
    assert "training over teamwork is 4" in moves[ISOLATE].actions[0].summary


def test_check_lists_what_a_reviewer_would(run, study, demo):
    assert run("check", study.path).code == 0
    demo.judgments.compare("stress", "available_time", "training", "1/9", "synthetic A", reason="x")
    demo.judgments.accept("stress", "it stands")
    demo.networks.import_template("situation-awareness", "the template")
    kinds = {each.kind for each in hra.check_study(demo).findings}
    assert kinds >= {"out of date", "inconsistent", "synthetic", "illustrative", "not reviewed"}
    assert run("check", demo.path).code == 1


def test_check_notices_an_engine_that_is_wrong(study, monkeypatch):
    study.networks.import_template("spar-h")
    assert hra.check_study(study).largest_difference < 1e-15
    monkeypatch.setattr("hra.study.checks.recheck", lambda *_: {"fails": 0.0016})
    assert "disagreement" in {each.kind for each in hra.check_study(study).findings}


@pytest.mark.parametrize("mode", ["smooth", "filter"])
def test_pgmpy_agrees_under_policies_interventions_and_likelihoods(mode):
    network = hra.template("operator-relief")
    evidence = [
        "signs@1=seen",
        "task@3=error",
        "fatigue@2=0.2,0.5,0.3",
        "fatigue@2=1,2,3",
        "do(workload=heavy)",
    ]
    ours = network.infer(evidence, mode=mode)["fatigue@2"].to_numpy()
    assert np.array([*recheck(network, "fatigue@2", evidence, mode).values()]) == pytest.approx(
        ours, rel=1e-12
    )


def test_a_sign_off_lets_another_program_write_and_then_signs_what_that_wrote(study, monkeypatch):
    study.failures.set("A", value=0.04, source="Synthetic")
    assess_all, waiting = type(study.failures).all, [0.3]

    def assessed_while_another_writes(register):
        assessed = assess_all(register)
        if waiting:
            with hra.open_study(study.path) as other:
                other.failures.set("B", value=waiting.pop(), source="Synthetic")
        return assessed

    monkeypatch.setattr(type(study.failures), "all", assessed_while_another_writes)
    frozen = study.freezes.freeze("Issue 1")
    assert (frozen.heps, frozen.content) == ({"A": 0.04, "B": 0.3}, study.content_hash())
    assert study.freezes.current() == "Issue 1"
